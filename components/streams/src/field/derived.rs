//! The fields that analysis derives from other fields: statistics and time means.

use super::{Field, Source};
use crate::dimension::Dimension::*;
use crate::dimension::SCALAR;
use omega_calendar::Period;
use omega_physics::{Location, Statistic};
use std::sync::Arc;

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

impl From<Period> for NamedPeriod {
    fn from(period: Period) -> Self {
        Self { period, name: format!("{}{:?}", period.count, period.unit) }
    }
}

impl Field {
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
