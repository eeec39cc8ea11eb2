//! The values of a stream's fields at one time.

use crate::cf::Variable;
use crate::dimension::SCALAR;
use crate::field::{Field, Source};
use crate::write::{NcResult, Writer};
use crate::{IoDecomposition, Precision, WriteStream};
use itertools::Itertools;
use ndarray::Array2;
use omega_decomp::{gather_rows, slabs};
use omega_physics::{FILL, Input, Quantity};
use std::collections::HashMap;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;

/// This rank's rows of a field, or of one tracer's part of it. `None` stands for fill values.
type Values = Option<Arc<Vec<f64>>>;

/// Values that a stream needs of the running model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    Model(Quantity),
    /// The name of a field of [`crate::Analysis`], and the position in the config of the tracer whose part is meant.
    Analysed(String, usize),
}

pub(super) struct Record {
    /// For each field of the stream, its values for each tracer, or once. A field of the mesh has none.
    fields: Vec<Vec<Values>>,
    /// The greatest magnitude that may be written. With `None` even NaN may be.
    pub largest: Option<f64>,
    /// The number of steps in its time means, if it holds any.
    pub steps: Option<f64>,
}

/// The values that the records of one step are made from.
pub struct StepValues<'a> {
    input: &'a Input,
    /// The tracers of the config. Those that the input lacks are written as fill.
    tracers: &'a [String],
    computed: HashMap<Request, Arc<Vec<f64>>>,
}

impl<'a> StepValues<'a> {
    /// Asks `compute` once for all that the `streams` need of the model.
    pub fn new<'s, E>(
        streams: impl Iterator<Item = &'s WriteStream>,
        input: &'a Input,
        tracers: &'a [String],
        compute: impl FnOnce(&[Request]) -> Result<Vec<Array2<f64>>, E>,
    ) -> Result<Self, E> {
        let mut values = Self { input, tracers, computed: HashMap::new() };
        let fields = streams.flat_map(|stream| &stream.contents);
        let requests = fields.flat_map(|field| values.requests(field).into_iter().chain([steps_in(field)]));
        let requests = requests.flatten().unique().collect_vec();
        let flat = |array: Array2<f64>| {
            let array = if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() };
            Arc::new(array.into_raw_vec_and_offset().0)
        };
        values.computed = requests.iter().cloned().zip(compute(&requests)?.into_iter().map(flat)).collect();
        Ok(values)
    }

    /// The request for each part of a field.
    fn requests(&self, field: &Field) -> Vec<Option<Request>> {
        let request = |(part, quantity): (usize, Option<Quantity>)| match field.source {
            Source::Analysis => Some(Request::Analysed(field.name.clone(), part)),
            _ => quantity.map(Request::Model),
        };
        field.quantities(self.tracers, self.input).into_iter().enumerate().map(request).collect()
    }

    fn values(&self, field: &Field, largest: f64) -> Vec<Values> {
        // The input may hold anything at dry points.
        let cleaned = |mut values: Vec<f64>| {
            values.iter_mut().filter(|value| !fits(**value, largest)).for_each(|value| *value = FILL);
            Arc::new(values)
        };
        match field.source {
            Source::Mesh(_) => Vec::new(),
            Source::Forcing => vec![Some(cleaned(self.input.forcing_or_zeros(&field.name)))],
            Source::Input(values) => vec![Some(cleaned(values(self.input)))],
            Source::InputByTracer(values) => {
                let state = &self.input.state;
                let of_tracer = |name: &String| values(&state.tracers[state.tracer_position(name)?]).map(cleaned);
                self.tracers.iter().map(of_tracer).collect()
            }
            _ => self.requests(field).into_iter().map(|request| Some(self.computed[&request?].clone())).collect(),
        }
    }

    pub(super) fn record(&self, stream: &WriteStream) -> Record {
        let largest = if stream.encoding.precision == Precision::Single { f32::MAX.into() } else { f64::MAX };
        let steps = stream.contents.iter().find_map(steps_in).map(|request| self.computed[&request][0]);
        let fields = stream.contents.iter().map(|field| self.values(field, largest)).collect();
        Record { fields, largest: Some(largest), steps }
    }
}

/// The request for the number of steps in a field that is a time mean.
fn steps_in(field: &Field) -> Option<Request> {
    field.averaged().map(|(_, period)| Request::Analysed(period.steps().name, 0))
}

/// False for NaN.
fn fits(value: f64, largest: f64) -> bool {
    value.abs() <= largest
}

impl Record {
    /// Refuses what would be NaN or infinite in the file. The `values` are rows of this `width`, from the `first`.
    fn check(&self, field: &Field, first: usize, width: usize, values: &[f64]) -> Result<(), String> {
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

    /// Gathers the values on the root, a slab of rows at a time, so that no whole field is needed in one place. There
    /// `visit` is given the position of the field, that of the tracer, the rows and their values. Collective.
    fn gather<E>(
        &self,
        fields: &[Field],
        decomposition: &IoDecomposition,
        mut visit: impl FnMut(usize, usize, Range<usize>, &[f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        for (position, (field, parts)) in fields.iter().zip(&self.fields).enumerate() {
            let (IoDecomposition { shape, ranks, .. }, dimensions) = (decomposition, field.part_dimensions());
            let (total, width) = (shape.length(dimensions[0]), shape.size(&dimensions[1..]));
            for (tracer, values) in parts.iter().enumerate() {
                let mut put = |rows, values: &[f64]| visit(position, tracer, rows, values);
                match (values, decomposition.rows(dimensions[0])) {
                    (Some(values), Some(held)) => {
                        gather_rows(ranks, (&held.all[..held.owned], total), (values, width), put)?;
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

    /// Sends this rank's rows to the root, which calls [`Self::write`].
    pub fn send(&self, fields: &[Field], decomposition: &IoDecomposition) {
        let Ok(()) = self.gather(fields, decomposition, |_, _, _, _| Ok::<_, Infallible>(()));
    }

    /// Writes the `fields` as record `index` of the `variables`, which have the same order.
    pub fn write(
        &self,
        file: &mut Writer,
        fields: &[Field],
        variables: &[Variable],
        index: usize,
        decomposition: &IoDecomposition,
    ) -> NcResult {
        self.gather(fields, decomposition, |position, tracer, rows, values| {
            let (field, variable) = (&fields[position], &variables[position]);
            let (mut ranges, width) = (variable.record(index), decomposition.shape.size(&field.part_dimensions()[1..]));
            let (axis, step) = (ranges.len() - field.part_dimensions().len(), file.best_size().div_ceil(width));
            ranges[1..axis].fill(tracer..tracer + 1);
            for (first, values) in rows.step_by(step).zip(values.chunks(step.saturating_mul(width))) {
                self.check(field, first, width, values)?;
                ranges[axis] = first..first + values.len() / width;
                file.put(variable, &ranges, values)?;
            }
            Ok(())
        })
    }
}
