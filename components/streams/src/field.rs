//! What is known of a field, enough to read, write and document it, and the statistics and time means of fields.

pub(crate) use omega_physics::Values;

use crate::IoDecomposition;
use crate::dimension::Dimension::*;
use crate::dimension::{Dimension, SCALAR, Shape};
use omega_calendar::Period;
use omega_mesh::Mesh;
use omega_physics::{Input, Location, Quantity, Statistic, Tracer};
use std::sync::Arc;

/// Ends the names of the copies of the state that Omega's RungeKutta4 requires of a restart.
pub(crate) const PROVISIONAL: &str = "ProvisDefault";

/// A variable that a stream can hold.
#[derive(Clone, Debug, Default)]
pub struct Field {
    pub(crate) name: String,
    pub(crate) description: String,
    /// The units and the standard name as Omega writes them.
    pub(crate) units: &'static str,
    pub(crate) standard_name: &'static str,
    /// The units that UDUNITS parses and the name in CF's table. Each is empty if there is none.
    pub(crate) cf_units: &'static str,
    pub(crate) cf_name: &'static str,
    /// CF's direction of a height or a depth, `up` or `down`, or else empty.
    pub(crate) positive: &'static str,
    /// The dimensions other than `time`.
    pub(crate) dimensions: &'static [Dimension],
    pub(crate) groups: Vec<String>,
    pub(crate) values: Values,
    pub(crate) source: Source,
    /// The field from which analysis derives this one, and how.
    pub(crate) derivation: Option<Arc<(Field, Derivation)>>,
}

/// Where the values come from on output. Arrays are flat, with the last dimension fastest.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Source {
    /// Written once in a file, without `time`.
    Mesh(fn(&Mesh, &Shape) -> Vec<f64>),
    /// A part of the input that the run does not change.
    Input(fn(&Input) -> Vec<f64>),
    /// The forcing of the field's name.
    Forcing,
    Model(Quantity),
    /// The tracer of the field's name.
    Tracer,
    /// One slab for each tracer.
    ModelByTracer(fn(usize) -> Quantity),
    InputByTracer(fn(&Tracer) -> Option<Vec<f64>>),
    /// What [`crate::Analysis`] has under the field's name.
    Analysis,
    /// Fill values, as in Omega, or values that the writer of the file supplies.
    #[default]
    Undefined,
}

/// How a field follows from another.
#[derive(Debug)]
pub(crate) enum Derivation {
    Statistic { statistic: Statistic, factor: f64 },
    TimeMean(NamedPeriod),
}

/// A period, and its text in names, such as `1Day`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedPeriod {
    pub period: Period,
    pub name: String,
}

impl Field {
    pub(crate) fn new(
        name: &str,
        dimensions: &'static [Dimension],
        units: &'static str,
        description: &str,
        source: Source,
    ) -> Self {
        let (name, description) = (name.into(), description.into());
        Self { name, description, units, cf_units: units, dimensions, source, ..Self::default() }
    }

    /// Omega's standard name, then CF's.
    pub(crate) fn standard(self, standard_name: &'static str, cf_name: &'static str) -> Self {
        Self { standard_name, cf_name, ..self }
    }

    /// Sets CF's units, for a field whose units in Omega are wrong or cannot be parsed by UDUNITS.
    pub(crate) fn cf_units(self, cf_units: &'static str) -> Self {
        Self { cf_units, ..self }
    }

    pub(crate) fn positive(self, positive: &'static str) -> Self {
        Self { positive, ..self }
    }

    pub(crate) fn holding(self, values: Values) -> Self {
        Self { values, ..self }
    }

    pub(crate) fn in_groups(mut self, groups: &[&str]) -> Self {
        self.groups.extend(groups.iter().map(|&group| group.to_owned()));
        self
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is in a group of this name.
    pub fn is_in(&self, group: &str) -> bool {
        self.groups.iter().any(|own| own == group)
    }

    /// The name of the field that this one repeats for Omega's RungeKutta4, if it is such a copy.
    pub(crate) fn copied(&self) -> Option<&str> {
        self.name.strip_suffix(PROVISIONAL).filter(|_| matches!(self.source, Source::Model(_)))
    }

    pub(crate) fn has_records(&self) -> bool {
        !matches!(self.source, Source::Mesh(_))
    }

    /// The dimensions of one tracer's part of the field, or of all of it if it has no such parts.
    pub(crate) fn part_dimensions(&self) -> &'static [Dimension] {
        self.dimensions.strip_prefix(&[Dimension::Tracers]).unwrap_or(self.dimensions)
    }

    /// The rows of such a part that a rank holds, and the values in each.
    pub(crate) fn part_shape(&self, decomposition: &IoDecomposition) -> (usize, usize) {
        match self.part_dimensions() {
            [] | [Dimension::Scalar] => (1, 1),
            [rows, inner @ ..] => (decomposition.length(*rows), decomposition.shape.size(inner)),
        }
    }

    /// The model's quantity for each part. `tracers` are those of the config, some of which the `input` may lack.
    pub(crate) fn quantities(&self, tracers: &[String], input: &Input) -> Vec<Option<Quantity>> {
        let position = |name: &str| input.state.tracer_position(name);
        match self.source {
            Source::Model(quantity) => vec![Some(quantity)],
            Source::Tracer => vec![position(&self.name).map(Quantity::Tracer)],
            Source::ModelByTracer(quantity) => tracers.iter().map(|name| position(name).map(quantity)).collect(),
            _ if self.part_dimensions() != self.dimensions => vec![None; tracers.len()],
            _ => vec![None],
        }
    }

    /// Where its values are, if it has one for each element or for each of an element's layers or interfaces.
    pub(crate) fn location(&self) -> Option<Location> {
        match self.dimensions {
            [Cells] | [Cells, Layers | Interfaces] => Some(Location::Cells),
            [Edges] | [Edges, Layers] => Some(Location::Edges),
            [Vertices] | [Vertices, Layers] => Some(Location::Vertices),
            _ => None,
        }
    }

    pub(crate) fn derived(&self, derivation: Derivation, field: Self) -> Self {
        Self { derivation: Some(Arc::new((self.clone(), derivation))), source: Source::Analysis, ..field }
    }

    /// `None` for a field that is not one on cells, edges or vertices.
    pub fn statistic(&self, statistic: Statistic) -> Option<Self> {
        self.location()?;
        let title = match statistic {
            Statistic::Min => "Spatial minimum",
            Statistic::Max => "Spatial maximum",
            Statistic::Mean => "Spatial mean",
            Statistic::StdDev => "Spatial standard deviation",
            Statistic::AreaMean => "Area-weighted mean",
            Statistic::VolumeMean => "Volume-weighted mean",
            Statistic::MassMean => "Mass-weighted mean",
            Statistic::Content | Statistic::Mass => return None,
        };
        let (name, description) = (format!("{}_Spatial{statistic:?}", self.name), format!("{title} of {}", self.name));
        let field = Self::new(&name, SCALAR, "", &description, Source::Analysis).cf_units(self.cf_units);
        Some(self.derived(Derivation::Statistic { statistic, factor: 1.0 }, field))
    }

    /// A field that no step changes is its own mean.
    pub fn time_mean(&self, period: &NamedPeriod) -> Self {
        if !matches!(self.source, Source::Model(_) | Source::Tracer | Source::ModelByTracer(_) | Source::Analysis) {
            return self.clone();
        }
        let name = format!("{}_TimeMean{}", self.name, period.name);
        let field = Self { name, description: format!("Time average of {}", self.name), ..self.clone() };
        self.derived(Derivation::TimeMean(period.clone()), field)
    }

    /// What this is the time mean of, and over which period.
    pub(crate) fn averaged(&self) -> Option<(&Self, &NamedPeriod)> {
        match self.derivation.as_deref()? {
            (field, Derivation::TimeMean(period)) => Some((field, period)),
            (_, Derivation::Statistic { .. }) => None,
        }
    }

    /// The variable of a restart that holds one term of this mean's running sum.
    pub(crate) fn running_sum(&self, term: usize) -> Self {
        let (suffix, title) = [("Sum", "Running sum"), ("Remainder", "Rounding error of the running sum")][term];
        let (name, description) = (format!("{}_{suffix}", self.name), format!("{title} for {}", self.name));
        Self::new(&name, self.dimensions, self.units, &description, Source::Analysis).cf_units(self.cf_units)
    }
}

impl NamedPeriod {
    fn scalar(&self, suffix: &str, units: &'static str, description: &str) -> Field {
        Field::new(&format!("TimeMean{}_{suffix}", self.name), SCALAR, units, description, Source::Analysis)
    }

    /// The number of steps in the means that have just been completed. No file holds it.
    pub(crate) fn steps(&self) -> Field {
        self.scalar("Steps", "1", "Steps in the means")
    }

    /// The variables of a restart that say how far this period's sums have come.
    pub(crate) fn progress(&self) -> [Field; 3] {
        [
            self.scalar("Samples", "1", "Steps in the running sums"),
            self.scalar("Elapsed", "s", "Time since the period began"),
            self.scalar("TimeStep", "s", "Length of the steps in the running sums"),
        ]
    }
}
