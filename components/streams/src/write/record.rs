//! The values of a stream's fields at one time.

use super::layout::{Layout, variable};
use crate::field::{Field, Source};
use ndarray::Array2;
use netcdf::FileMut;
use omega_physics::{FILL, Input, Quantity};
use std::borrow::Cow;
use std::collections::HashMap;

pub(super) struct Record<'a> {
    pub input: &'a Input,
    /// The tracers of the config. Those that the input lacks are written as fill.
    tracers: &'a [String],
    computed: HashMap<Quantity, Array2<f64>>,
}

impl<'a> Record<'a> {
    /// Asks `compute` once for all that the fields need of the model.
    pub fn new<E>(
        fields: &[Field],
        input: &'a Input,
        tracers: &'a [String],
        compute: impl FnOnce(&[Quantity]) -> Result<Vec<Array2<f64>>, E>,
    ) -> Result<Self, E> {
        let mut record = Self { input, tracers, computed: HashMap::new() };
        let mut quantities = Vec::new();
        for quantity in fields.iter().flat_map(|field| record.slabs(field)).flatten() {
            if !quantities.contains(&quantity) {
                quantities.push(quantity);
            }
        }
        record.computed = quantities.iter().copied().zip(compute(&quantities)?).collect();
        Ok(record)
    }

    fn position(&self, tracer: &str) -> Option<usize> {
        self.input.state.tracers.iter().position(|active| active.name == tracer)
    }

    /// The model's quantities that make up a field, one after another.
    fn slabs(&self, field: &Field) -> Vec<Option<Quantity>> {
        match field.source {
            Source::Model(quantity) => vec![Some(quantity)],
            Source::Tracer => vec![self.position(&field.name).map(Quantity::Tracer)],
            Source::ModelByTracer(quantity) => {
                self.tracers.iter().map(|name| self.position(name).map(quantity)).collect()
            }
            Source::Mesh(_) | Source::Input(_) | Source::InputByTracer(_) | Source::Undefined => vec![None],
        }
    }

    fn values(&self, field: &Field, size: usize) -> Cow<'_, [f64]> {
        let mut slabs: Vec<Option<Cow<[f64]>>> = match field.source {
            Source::Input(values) => return values(self.input).into(),
            Source::InputByTracer(values) => {
                let slab = |name: &String| values(&self.input.state.tracers[self.position(name)?]).map(Cow::from);
                self.tracers.iter().map(slab).collect()
            }
            _ => self.slabs(field).into_iter().map(|quantity| Some(flat(&self.computed[&quantity?]))).collect(),
        };
        let slab_size = size / slabs.len();
        let mut slabs = slabs.drain(..).map(|slab| slab.unwrap_or_else(|| vec![FILL; slab_size].into()));
        let mut values = slabs.next().unwrap_or_default();
        slabs.for_each(|slab| values.to_mut().extend_from_slice(&slab));
        values
    }

    /// Writes this as record `index`, `seconds` after the origin of the file's time axis.
    pub fn put(&self, file: &mut FileMut, layout: &Layout, index: usize, seconds: f64) -> netcdf::Result<()> {
        for field in layout.fields.iter().filter(|field| field.has_records()) {
            layout.put(file, field, index, &self.values(field, layout.shape.size(field.dimensions)))?;
        }
        variable(file, "time")?.put_value(seconds, index)
    }
}

fn flat(array: &Array2<f64>) -> Cow<'_, [f64]> {
    array.as_slice().map_or_else(|| array.iter().copied().collect(), Cow::from)
}
