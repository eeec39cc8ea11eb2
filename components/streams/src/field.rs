//! What is known of a field: enough to read it, write it and document it.

use crate::dimension::{Dimension, Shape};
use omega_mesh::Mesh;
use omega_physics::{Input, Quantity, Tracer};

/// A variable that a stream can hold.
#[derive(Clone, Debug)]
pub struct Field {
    pub(crate) name: String,
    pub(crate) description: &'static str,
    pub(crate) units: &'static str,
    pub(crate) standard_name: &'static str,
    /// Without `time`.
    pub(crate) dimensions: &'static [Dimension],
    pub(crate) groups: Vec<String>,
    pub(crate) values: Values,
    pub(crate) source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Values {
    Real,
    NonNegative,
    Integer,
}

/// Where the values come from on output. Arrays are flat, with the last dimension fastest.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    /// Written once in a file, without `time`.
    Mesh(fn(&Mesh, &Shape) -> Vec<f64>),
    /// A part of the input that the run does not change.
    Input(fn(&Input) -> Vec<f64>),
    Model(Quantity),
    /// The tracer of the field's name.
    Tracer,
    /// One slab for each tracer.
    ModelByTracer(fn(usize) -> Quantity),
    InputByTracer(fn(&Tracer) -> Option<Vec<f64>>),
    /// A name of Omega's that holds fill values there too.
    Undefined,
}

impl Field {
    pub(crate) fn new(
        name: &str,
        dimensions: &'static [Dimension],
        units: &'static str,
        description: &'static str,
        source: Source,
    ) -> Self {
        let (name, groups) = (name.to_owned(), Vec::new());
        Self { name, description, units, standard_name: "", dimensions, groups, values: Values::Real, source }
    }

    pub(crate) fn standard(self, standard_name: &'static str) -> Self {
        Self { standard_name, ..self }
    }

    pub(crate) fn non_negative(self) -> Self {
        Self { values: Values::NonNegative, ..self }
    }

    pub(crate) fn integer(self) -> Self {
        Self { values: Values::Integer, ..self }
    }

    pub(crate) fn in_groups(mut self, groups: &[&str]) -> Self {
        self.groups.extend(groups.iter().map(|&group| group.to_owned()));
        self
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn has_records(&self) -> bool {
        !matches!(self.source, Source::Mesh(_))
    }
}

/// MPAS's spelling of one of Omega's names: `MaxLayerCell` is `maxLevelCell`.
pub(crate) fn mpas_name(name: &str) -> String {
    let mut letters = name.chars();
    let first = letters.next().map(|first| first.to_ascii_lowercase());
    first.into_iter().chain(letters).collect::<String>().replacen("Layer", "Level", 1)
}
