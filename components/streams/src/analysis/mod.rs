//! The values of the fields that analysis derives: statistics of the present state, and time means.
//!
//! The model keeps every running sum. This module says when a period begins and ends, and names the results.

mod period;

pub use period::add_running_sums;

use crate::field::{Derivation, Field, Source};
use crate::{Error, IoDecomposition, Request, WriteStream};
use itertools::Itertools;
use ndarray::{Array2, arr2};
use omega_calendar::Clock;
use omega_physics::{FILL, Input, Model, Observable, Quantity, RunningSum};
use period::{AveragingPeriod, SavedSums};
use std::collections::HashMap;
use std::path::Path;

type ModelResult<T = ()> = Result<T, omega_physics::Error>;

pub struct Analysis {
    clock: Clock,
    periods: Vec<AveragingPeriod>,
    /// By the name of the field and the position of the tracer, as in [`Request::Analysed`].
    sources: HashMap<(String, usize), ValueSource>,
    /// One for each period whose means cannot continue from the restart.
    pub warnings: Vec<String>,
}

/// Where the values of a derived field come from. A `period` is a position in [`Analysis::periods`], and an `item` one
/// among its [counters](AveragingPeriod::counters). What the model does not compute is fill, in the `shape` of the field.
#[derive(Clone, Copy)]
enum ValueSource {
    Instant(Observable),
    Mean { period: usize, sum: RunningSum, shape: (usize, usize) },
    SumTerm { sum: RunningSum, term: usize },
    Counter { period: usize, item: usize },
    Undefined((usize, usize)),
}

/// What the fields of a job's analysis are made from.
pub struct AnalysisContext<'a> {
    pub model: &'a mut Model,
    pub input: &'a Input,
    pub decomposition: &'a IoDecomposition,
    /// The tracers of the config.
    pub tracers: &'a [String],
}

impl Analysis {
    /// Prepares the analysis that the `streams` hold. Time means continue from the job's `restart`. Collective.
    pub fn new<E: From<Error> + From<omega_physics::Error>>(
        streams: &[WriteStream],
        clock: Clock,
        mut context: AnalysisContext,
        restart: Option<&Path>,
    ) -> Result<Self, E> {
        let (mut periods, mut sources, mut stored) = (Vec::<AveragingPeriod>::new(), HashMap::new(), HashMap::new());
        let restart = restart.filter(|_| streams.iter().any(WriteStream::holds_means));
        let saved = restart.map(|path| SavedSums::open(path, context.decomposition)).transpose()?;
        for field in streams.iter().flat_map(|stream| &stream.contents).filter(|field| field.derivation.is_some()) {
            if sources.contains_key(&(field.name.clone(), 0)) {
                continue;
            }
            let mut declare = |field: &Field, tracer, source| _ = sources.insert((field.name.clone(), tracer), source);
            let parts = context.observables(field.averaged().map_or(field, |(of, _)| of), &mut stored)?;
            let shape = field.part_shape(context.decomposition);
            let Some((_, named)) = field.averaged() else {
                declare(field, 0, parts[0].map_or(ValueSource::Undefined(shape), ValueSource::Instant));
                continue;
            };
            let period = periods.iter().position(|period| period.named == *named).unwrap_or(periods.len());
            if period == periods.len() {
                periods.push(AveragingPeriod::new(named, &clock, saved.as_ref())?);
                let counters = named.progress().into_iter().chain([named.steps()]).enumerate();
                counters.for_each(|(item, counter)| declare(&counter, 0, ValueSource::Counter { period, item }));
            }
            for (tracer, part) in parts.into_iter().enumerate() {
                let mut outputs = [ValueSource::Undefined(shape); 3];
                if let Some(part) = part {
                    let terms = periods[period].saved_terms(field, tracer, shape, saved.as_ref())?;
                    let sum = context.model.start_sum(part, &terms)?;
                    periods[period].sums.push(sum);
                    let term = |term| ValueSource::SumTerm { sum, term };
                    outputs = [ValueSource::Mean { period, sum, shape }, term(0), term(1)];
                }
                let fields = [field, &field.running_sum(0), &field.running_sum(1)];
                fields.into_iter().zip(outputs).for_each(|(field, source)| declare(field, tracer, source));
            }
        }
        let warnings = periods.iter().filter_map(|period| period.warning(&clock, restart?)).collect();
        Ok(Self { clock, periods, sources, warnings })
    }

    /// Adds the state at the end of `step` to the running sums. Call it after each step, before its output. Collective.
    pub fn sample(&mut self, model: &mut Model, step: u64) -> ModelResult {
        let mut sums = Vec::new();
        for period in &mut self.periods {
            let is_first = period.count_step(&self.clock, step);
            sums.extend(period.sums.iter().map(|&sum| (sum, is_first)));
        }
        model.add_to_sums(&sums, self.clock.seconds(step))
    }

    /// What streams ask for at the end of `step`. A mean is fill unless its period has just ended. Collective.
    pub fn read(&self, model: &mut Model, requests: &[Request], step: u64) -> ModelResult<Vec<Array2<f64>>> {
        let sources = requests.iter().map(|request| match request {
            Request::Model(quantity) => ValueSource::Instant(Observable::Field(*quantity)),
            Request::Analysed(name, tracer) => self.sources[&(name.clone(), *tracer)],
        });
        let instants = sources.clone().filter_map(|it| if let ValueSource::Instant(it) = it { Some(it) } else { None });
        let mut instants = model.evaluate(&instants.collect_vec(), self.clock.seconds(step))?.into_iter();
        let value = |source| match source {
            ValueSource::Instant(_) => Ok(instants.next().expect("each has a value")),
            ValueSource::Mean { period, sum, .. } if self.periods[period].is_complete => {
                model.mean(sum, self.periods[period].samples)
            }
            ValueSource::Mean { shape, .. } | ValueSource::Undefined(shape) => Ok(Array2::from_elem(shape, FILL)),
            ValueSource::SumTerm { sum, term } => model.sum_term(sum, term),
            ValueSource::Counter { period, item } => {
                Ok(arr2(&[[self.periods[period].counters(&self.clock, step)[item]]]))
            }
        };
        sources.map(value).collect()
    }
}

impl AnalysisContext<'_> {
    /// What the model computes for each tracer's part of a field or a statistic. A field of the input that has a
    /// statistic is copied to the model's space once, and entered in `stored`.
    fn observables(
        &mut self,
        field: &Field,
        stored: &mut HashMap<String, Quantity>,
    ) -> ModelResult<Vec<Option<Observable>>> {
        let Some((of, Derivation::Statistic { statistic, factor })) = field.derivation.as_deref() else {
            return Ok(field.quantities(self.tracers, self.input).into_iter().map(|it| it.map(Into::into)).collect());
        };
        let given = match of.source {
            _ if stored.contains_key(&of.name) => None,
            Source::Forcing => Some(self.input.forcing_or_zeros(&of.name)),
            Source::Input(values) => Some(values(self.input)),
            Source::Mesh(values) => Some(values(&self.input.mesh, &self.decomposition.shape)),
            _ => None,
        };
        if let Some((values, location)) = given.zip(of.location()) {
            let values = Array2::from_shape_vec(of.part_shape(self.decomposition), values);
            stored.insert(of.name.clone(), self.model.store(location, values.expect("a field has its shape"))?);
        }
        let quantity = stored.get(&of.name).copied().or(of.quantities(self.tracers, self.input)[0]);
        Ok(vec![quantity.map(|quantity| Observable::Statistic(quantity, *statistic, *factor))])
    }
}
