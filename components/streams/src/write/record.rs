//! The values of a stream's fields at one time.

use super::layout::{Layout, RecordTime, Slab};
use super::{Precision, WriteStream};
use crate::Holding;
use crate::field::{Field, Source};
use crate::fields::SCALAR;
use ndarray::Array2;
use netcdf::FileMut;
use omega_decomp::{gather_rows, slabs};
use omega_physics::{FILL, Input, Quantity};
use std::collections::HashMap;
use std::sync::Arc;

/// This rank's rows of a field, or of one tracer's part of it. `None` is fill.
type Values = Option<Arc<Vec<f64>>>;

/// Values that a stream needs of the running model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    Model(Quantity),
    /// The name of a field of [`crate::Analysis`], and the position in the config of the tracer whose part is meant.
    Analysed(String, usize),
}

pub(super) struct Record {
    /// For each of a stream's fields that has records, its values: for each tracer, or once.
    fields: Vec<Vec<Values>>,
    /// The greatest magnitude that may be written, unless even NaN may.
    largest: Option<f64>,
    /// The steps in its time means, if it holds any.
    pub steps: Option<f64>,
}

/// What the records of one moment are made from.
pub(super) struct Moment<'a> {
    input: &'a Input,
    /// The tracers of the config. Those that the input lacks are written as fill.
    tracers: &'a [String],
    computed: HashMap<Request, Arc<Vec<f64>>>,
}

impl<'a> Moment<'a> {
    /// Asks `compute` once for all that the fields need of the model.
    pub fn new<'f, E>(
        fields: impl Iterator<Item = &'f Field>,
        input: &'a Input,
        tracers: &'a [String],
        compute: impl FnOnce(&[Request]) -> Result<Vec<Array2<f64>>, E>,
    ) -> Result<Self, E> {
        let mut moment = Self { input, tracers, computed: HashMap::new() };
        let mut requests = Vec::new();
        for request in fields.flat_map(|field| moment.requests(field).into_iter().chain([steps_in(field)])).flatten() {
            if !requests.contains(&request) {
                requests.push(request);
            }
        }
        let flat = |array: Array2<f64>| {
            let array = if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() };
            Arc::new(array.into_raw_vec_and_offset().0)
        };
        moment.computed = requests.iter().cloned().zip(compute(&requests)?.into_iter().map(flat)).collect();
        Ok(moment)
    }

    /// What makes up a field, one part after another.
    fn requests(&self, field: &Field) -> Vec<Option<Request>> {
        let request = |(part, quantity): (usize, Option<Quantity>)| match field.source {
            Source::Analysis => Some(Request::Analysed(field.name.clone(), part)),
            _ => quantity.map(Request::Model),
        };
        field.quantities(self.tracers, self.input).into_iter().enumerate().map(request).collect()
    }

    fn values(&self, field: &Field, largest: f64) -> Vec<Values> {
        // The input may hold anything at dry points.
        let tamed = |mut values: Vec<f64>| {
            values.iter_mut().filter(|value| !fits(**value, largest)).for_each(|value| *value = FILL);
            Arc::new(values)
        };
        match field.source {
            Source::Input(values) => vec![Some(tamed(values(self.input)))],
            Source::InputByTracer(values) => {
                let state = &self.input.state;
                let of_tracer = |name: &String| values(&state.tracers[state.tracer_position(name)?]).map(tamed);
                self.tracers.iter().map(of_tracer).collect()
            }
            _ => self.requests(field).into_iter().map(|request| Some(self.computed[&request?].clone())).collect(),
        }
    }

    pub fn record(&self, stream: &WriteStream) -> Record {
        let largest = if stream.encoding.precision == Precision::Single { f32::MAX.into() } else { f64::MAX };
        let fields = stream.contents.iter().filter(|field| field.has_records());
        let steps = stream.contents.iter().find_map(steps_in).map(|request| self.computed[&request][0]);
        Record { fields: fields.map(|field| self.values(field, largest)).collect(), largest: Some(largest), steps }
    }
}

/// Asks for the number of steps in a field that is a time mean.
fn steps_in(field: &Field) -> Option<Request> {
    field.averaged().map(|(_, period)| Request::Analysed(period.steps().name, 0))
}

/// NaN does not.
fn fits(value: f64, largest: f64) -> bool {
    value.abs() <= largest
}

impl Record {
    pub fn with_any_values(self) -> Self {
        Self { largest: None, ..self }
    }

    /// Refuses what would be NaN or infinite in the file. The `values` are rows of this `width`, from the `first`.
    pub fn check(&self, field: &Field, first: usize, width: usize, values: &[f64]) -> Result<(), String> {
        // Without a branch for each value, the compiler uses SIMD.
        let unfit = |&largest: &f64| !values.iter().fold(true, |all, &value| all & fits(value, largest));
        let Some(largest) = self.largest.filter(unfit) else { return Ok(()) };
        let position = values.iter().take_while(|&&value| fits(value, largest)).count();
        let (value, indices) = (values[position], [first + position / width, position % width]);
        let axes = field.part_dimensions().iter().zip(indices).filter(|_| field.dimensions != SCALAR);
        let place = String::from_iter(axes.map(|(axis, index)| format!("[{} {}]", axis.name(), index + 1)));
        let advice = if value.is_finite() { ", which is too large for Precision: single" } else { "" };
        Err(format!("{}{place} is {value:?}{advice}", field.name))
    }

    /// Brings the values to the root slab by slab, and shows them to `visit` there. Collective.
    pub fn gather<E>(
        &self,
        fields: &[Field],
        holding: &Holding,
        mut visit: impl FnMut(&Field, Slab, &[f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        for (field, parts) in fields.iter().filter(|field| field.has_records()).zip(&self.fields) {
            let (by_tracer, axis, width) = Slab::axes(field, &holding.shape);
            for (tracer, values) in parts.iter().enumerate() {
                let mut put =
                    |rows, values: &[f64]| visit(field, Slab { tracer: by_tracer.then_some(tracer), rows }, values);
                let total = holding.shape.length(axis);
                match (values, holding.rows(axis)) {
                    (Some(values), Some(held)) => {
                        gather_rows(&holding.ranks, (&held.all[..held.owned], total), (values, width), put)?;
                    }
                    (Some(values), None) => put(0..total, values)?,
                    (None, _) => {
                        slabs(total, width).try_for_each(|rows| put(rows.clone(), &vec![FILL; rows.len() * width]))?
                    }
                }
            }
        }
        Ok(())
    }

    /// Writes this as record `index`. The root's part of [`Self::gather`].
    pub fn put(
        &self,
        file: &mut FileMut,
        layout: &Layout,
        holding: &Holding,
        (index, time): (usize, RecordTime),
    ) -> netcdf::Result<()> {
        self.gather(layout.fields, holding, |field, slab, values| {
            self.check(field, slab.rows.start, Slab::axes(field, &layout.shape).2, values)?;
            layout.put(file, field, layout.extents(field, index, &slab), values)
        })?;
        time.put(file, index)
    }
}
