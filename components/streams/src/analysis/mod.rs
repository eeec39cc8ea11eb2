//! The values of the fields that analysis makes: statistics of the present state, and running time means.

mod averaging;
mod restart;

pub use restart::carry_running_sums;

use crate::field::{Field, Source};
use crate::fields::analysis::Derivation;
use crate::{Error, Holding, Request, WriteStream};
use averaging::{Averaging, Sum};
use ndarray::{Array2, arr2};
use omega_calendar::Clock;
use omega_physics::{FILL, Input, Model, Quantity, Statistic};
use restart::Saved;
use std::collections::HashMap;
use std::path::Path;

type ModelResult<T = ()> = Result<T, omega_physics::Error>;

pub struct Analysis {
    clock: Clock,
    periods: Vec<Averaging>,
    /// By the name of the field and the position of the tracer, as in [`Request::Analysed`].
    products: HashMap<(String, usize), Product>,
    /// Of the means that cannot continue from the restart.
    pub warnings: Vec<String>,
}

/// A multiple of a statistic.
#[derive(Clone, Copy)]
struct Measure {
    of: (Quantity, Statistic),
    factor: f64,
}

/// The numbers are positions: of a period, and of a sum within it.
#[derive(Clone, Copy)]
enum Product {
    Statistic(Measure),
    Mean(usize, usize),
    Term {
        period: usize,
        sum: usize,
        term: usize,
    },
    /// One of [`crate::NamedPeriod::progress`].
    Progress(usize, usize),
    /// [`crate::NamedPeriod::steps`]
    Steps(usize),
    /// Fill in this shape, for what the model does not compute.
    Undefined((usize, usize)),
}

/// What the fields of a job's analysis are made from.
pub struct Subject<'a> {
    pub model: &'a mut Model,
    pub input: &'a Input,
    pub holding: &'a Holding,
    /// Those of the config.
    pub tracers: &'a [String],
}

impl Analysis {
    /// Prepares the analysis that the `streams` hold. Time means continue from the job's `restart`. Collective.
    pub fn new<E: From<Error> + From<omega_physics::Error>>(
        streams: &[WriteStream],
        clock: Clock,
        mut subject: Subject,
        restart: Option<&Path>,
    ) -> Result<Self, E> {
        let mut analysis = Self { clock, periods: Vec::new(), products: HashMap::new(), warnings: Vec::new() };
        let fields = || streams.iter().flat_map(|stream| &stream.contents).filter(|field| field.derivation.is_some());
        let restart = restart.filter(|_| fields().any(|field| field.averaged().is_some()));
        let saved = restart.map(|path| Saved::open(path, subject.holding)).transpose()?;
        let mut stored = HashMap::new();
        for field in fields() {
            if analysis.products.contains_key(&(field.name.clone(), 0)) {
                continue;
            }
            let measure = subject.measure(field.averaged().map_or(field, |(of, _)| of), &mut stored)?;
            if field.averaged().is_some() {
                analysis.start_mean::<E>(field, measure, &mut subject, saved.as_ref())?;
            } else {
                analysis.declare(field, 0, measure.map_or(Product::Undefined((1, 1)), Product::Statistic));
            }
        }
        analysis.warnings = analysis.periods.iter().filter_map(|period| period.warning(&clock, restart?)).collect();
        Ok(analysis)
    }

    fn declare(&mut self, field: &Field, tracer: usize, product: Product) {
        self.products.insert((field.name.clone(), tracer), product);
    }

    /// The `mean` is of a statistic with this `measure`, or of a whole field.
    fn start_mean<E: From<Error> + From<omega_physics::Error>>(
        &mut self,
        mean: &Field,
        measure: Option<Measure>,
        subject: &mut Subject,
        saved: Option<&Saved>,
    ) -> Result<(), E> {
        let (of, named) = mean.averaged().expect("the field is a mean");
        let period = self.periods.iter().position(|period| period.named == *named).unwrap_or(self.periods.len());
        if period == self.periods.len() {
            self.periods.push(Averaging::new(named, &self.clock, saved)?);
            (0..).zip(named.progress()).for_each(|(n, field)| self.declare(&field, 0, Product::Progress(period, n)));
            self.declare(&named.steps(), 0, Product::Steps(period));
        }
        let shape = mean.part_shape(subject.holding);
        for (tracer, quantity) in of.quantities(subject.tracers, subject.input).into_iter().enumerate() {
            let (sum, averaging) = (self.periods[period].sums.len(), &mut self.periods[period]);
            let mut start = || averaging.saved_terms(mean, (tracer, shape), saved);
            let new = match (measure, quantity) {
                (Some(measure), _) => Some(Sum::Scalar(measure, start()?.first().map_or(0.0, |sum| sum[[0, 0]]))),
                (None, Some(quantity)) => Some(Sum::Field(subject.model.start_sum(quantity, &start()?)?)),
                (None, None) => None,
            };
            let product = |product| if new.is_some() { product } else { Product::Undefined(shape) };
            self.declare(mean, tracer, product(Product::Mean(period, sum)));
            for term in 0..2 {
                self.declare(&mean.running_sum(term), tracer, product(Product::Term { period, sum, term }));
            }
            self.periods[period].sums.extend(new);
        }
        Ok(())
    }

    /// Adds the state at the end of `step` to the running means. Call it after each step, before its output. Collective.
    pub fn sample(&mut self, model: &mut Model, step: u64) -> ModelResult {
        let (mut scalars, mut fields) = (Vec::new(), Vec::new());
        for period in &mut self.periods {
            let afresh = period.count_step(&self.clock, step);
            for sum in &mut period.sums {
                match sum {
                    Sum::Scalar(measure, total) => scalars.push((*measure, total, afresh)),
                    Sum::Field(sum) => fields.push((*sum, afresh)),
                }
            }
        }
        let time = self.clock.seconds(step);
        let values = measure(model, &Vec::from_iter(scalars.iter().map(|scalar| scalar.0)), time)?;
        for ((_, total, afresh), value) in scalars.into_iter().zip(values) {
            *total = if afresh { value } else { plus(*total, value) };
        }
        if fields.is_empty() { Ok(()) } else { model.add_to_sums(&fields, time) }
    }

    /// What streams ask for at the end of `step`. Collective.
    pub fn read(&self, model: &mut Model, requests: &[Request], step: u64) -> ModelResult<Vec<Array2<f64>>> {
        let (mut quantities, mut measures, time) = (Vec::new(), Vec::new(), self.clock.seconds(step));
        let product = |name: &String, tracer: &usize| self.products[&(name.clone(), *tracer)];
        for request in requests {
            match request {
                Request::Model(quantity) => quantities.push(*quantity),
                Request::Analysed(name, tracer) => {
                    measures.extend(if let Product::Statistic(it) = product(name, tracer) { Some(it) } else { None });
                }
            }
        }
        let mut fields = model.read(&quantities, time)?.into_iter();
        let mut scalars = measure(model, &measures, time)?.into_iter();
        let value = |request: &Request| {
            let Request::Analysed(name, tracer) = request else { return Ok(fields.next().expect("one for each")) };
            match product(name, tracer) {
                Product::Statistic(_) => Ok(arr2(&[[scalars.next().expect("one for each")]])),
                Product::Mean(period, sum) => self.periods[period].mean(model, sum),
                Product::Term { period, sum, term } => self.periods[period].sums[sum].term(model, term),
                Product::Progress(period, n) => Ok(arr2(&[[self.periods[period].progress(&self.clock, step)[n]]])),
                Product::Steps(period) => Ok(arr2(&[[self.periods[period].samples]])),
                Product::Undefined(shape) => Ok(Array2::from_elem(shape, FILL)),
            }
        };
        requests.iter().map(value).collect()
    }
}

impl Subject<'_> {
    /// `None` unless the `field` is a statistic of something that has values. A field of the input is copied
    /// to the model's space, and entered in `stored`.
    fn measure(&mut self, field: &Field, stored: &mut HashMap<String, Quantity>) -> ModelResult<Option<Measure>> {
        let Some((of, Derivation::Statistic { statistic, factor })) = field.derivation.as_deref() else {
            return Ok(None);
        };
        let given = match of.source {
            _ if stored.contains_key(&of.name) => None,
            Source::Input(values) => Some(values(self.input)),
            Source::Mesh(values) => Some(values(&self.input.mesh, &self.holding.shape)),
            _ => None,
        };
        if let Some((values, location)) = given.zip(of.location()) {
            let values = Array2::from_shape_vec(of.part_shape(self.holding), values).expect("a field has its shape");
            stored.insert(of.name.clone(), self.model.store(location, values)?);
        }
        let quantity = stored.get(&of.name).copied().or(of.quantities(self.tracers, self.input)[0]);
        Ok(quantity.map(|quantity| Measure { of: (quantity, *statistic), factor: *factor }))
    }
}

fn measure(model: &mut Model, measures: &[Measure], time: f64) -> ModelResult<Vec<f64>> {
    if measures.is_empty() {
        return Ok(Vec::new());
    }
    let values = model.statistics(&Vec::from_iter(measures.iter().map(|measure| measure.of)), time)?;
    Ok(values.into_iter().zip(measures).map(|(value, measure)| defined(value, |it| measure.factor * it)).collect())
}

/// Fill stays fill.
fn defined(value: f64, operation: impl FnOnce(f64) -> f64) -> f64 {
    if value == FILL { FILL } else { operation(value) }
}

fn plus(first: f64, second: f64) -> f64 {
    defined(first, |first| defined(second, |second| first + second))
}
