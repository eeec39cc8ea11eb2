//! What is known of a field: enough to read it, write it and document it.

mod derived;

pub(crate) use derived::Derivation;
pub use derived::NamedPeriod;
pub(crate) use omega_physics::Values;

use crate::IoDecomposition;
use crate::dimension::{Dimension, Shape};
use omega_mesh::Mesh;
use omega_physics::{Input, Quantity, Tracer};
use std::sync::Arc;

/// Ends the names of the copies of the state that Omega's RungeKutta4 requires of a restart.
pub(crate) const PROVISIONAL: &str = "ProvisDefault";

/// A variable that a stream can hold.
#[derive(Clone, Debug)]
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
#[derive(Clone, Copy, Debug)]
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
    Undefined,
}

impl Field {
    pub(crate) fn new(
        name: &str,
        dimensions: &'static [Dimension],
        units: &'static str,
        description: &str,
        source: Source,
    ) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            units,
            standard_name: "",
            cf_units: units,
            cf_name: "",
            positive: "",
            dimensions,
            groups: Vec::new(),
            values: Values::Real,
            source,
            derivation: None,
        }
    }

    /// Omega's standard name, then CF's.
    pub(crate) fn standard(self, standard_name: &'static str, cf_name: &'static str) -> Self {
        Self { standard_name, cf_name, ..self }
    }

    /// For a field whose units in Omega are none to UDUNITS, or are wrong.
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
}
