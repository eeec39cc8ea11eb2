//! What a model reports of its present state.

use super::Model;
use crate::analysis::{Scope, Stored, Wanted, Workspace, product};
use crate::diagnostics::{Observer, computation, observe};
use crate::fields::{Parts, Sample};
use crate::steppers::Integrator;
use crate::{Error, FILL, Observable, Quantity, REFERENCE_DENSITY, Statistic};
use exec_space::Space;
use ndarray::{Array2, arr2};

/// Sums over the whole ocean. They have the same bits on every space and for any number of ranks.
#[derive(Clone, Debug, PartialEq)]
pub struct Totals {
    /// ρ₀ Σ A h, in kg.
    pub mass: f64,
    /// For each tracer ρ₀ Σ A h φ, and ρ₀ Σ A h |φ| as the scale of its drift.
    pub tracers: Vec<[f64; 2]>,
}

impl Model {
    /// The quantities of the present state, which is that of `time`, each by element and layer in the
    /// order of the mesh, with [`crate::FILL`] where undefined. Interface fields have one more column;
    /// `SshCell` has one. Reading never changes what later steps give.
    pub fn read(&mut self, quantities: &[Quantity], time: f64) -> Result<Vec<Array2<f64>>, Error> {
        let mut results = vec![Array2::zeros((0, 0)); quantities.len()];
        self.check_quantities(quantities)?;
        let (Integrator { ocean, state, .. }, stored) = (&self.integrator, &self.workspace.stored);
        self.space.batch(|space| {
            let download: &mut Observer = &mut |space, position, sample| {
                sample.download(space, &ocean.grid).map(|values| results[position] = values)
            };
            show_stored(space, stored, quantities, download)?;
            observe(space, ocean, state, quantities, time, download)
        })?;
        Ok(results)
    }

    /// Refuses a quantity that names a field or a tracer which this model lacks.
    pub(super) fn check_quantities(&self, quantities: &[Quantity]) -> Result<(), Error> {
        use Quantity::*;
        let tracers = self.integrator.state.tracers.len();
        let is_absent = |quantity: &&Quantity| match **quantity {
            Tracer(n) | Del2TracerCell(n) | VertFlux(n) | LowOrderVertFlux(n) | TracerTend(n) => n >= tracers,
            Stored(number, term) => self.workspace.stored.get(number).is_none_or(|stored| term >= stored.terms()),
            other => computation(other).is_none(),
        };
        quantities.iter().find(is_absent).map_or(Ok(()), |&quantity| Err(Error::NoQuantity { quantity, tracers }))
    }

    /// As [`Self::read`], with one row and one column for a statistic.
    pub fn evaluate(&mut self, observables: &[Observable], time: f64) -> Result<Vec<Array2<f64>>, Error> {
        let (mut quantities, mut requests) = (Vec::new(), Vec::new());
        for observable in observables {
            match *observable {
                Observable::Field(quantity) => quantities.push(quantity),
                Observable::Statistic(quantity, statistic, _) => requests.push((quantity, statistic)),
            }
        }
        let mut fields = if quantities.is_empty() { Vec::new() } else { self.read(&quantities, time)? }.into_iter();
        let mut scalars = if requests.is_empty() { Vec::new() } else { self.statistics(&requests, time)? }.into_iter();
        let value = |observable: &Observable| match *observable {
            Observable::Field(_) => fields.next(),
            Observable::Statistic(.., factor) => {
                scalars.next().map(|value| arr2(&[[if value == FILL { FILL } else { factor * value }]]))
            }
        };
        Ok(observables.iter().filter_map(value).collect())
    }

    /// Each statistic of the present state, which is that of `time`, or [`FILL`] if its quantity has no point.
    pub fn statistics(&mut self, requests: &[(Quantity, Statistic)], time: f64) -> Result<Vec<f64>, Error> {
        let (mut results, mut wanted) = (vec![FILL; requests.len()], Vec::<Wanted>::new());
        for (&(quantity, statistic), result) in requests.iter().zip(&mut results) {
            match wanted.iter_mut().find(|wanted| wanted.quantity == quantity) {
                Some(wanted) => wanted.statistics.push((statistic, result)),
                None => wanted.push(Wanted { quantity, statistics: vec![(statistic, result)] }),
            }
        }
        let quantities = Vec::from_iter(wanted.iter().map(|wanted| wanted.quantity));
        self.check_quantities(&quantities)?;
        let (Integrator { ocean, state, .. }, Workspace { reducers, stored, .. }) =
            (&self.integrator, &mut self.workspace);
        let flow = ocean.flow(&state.thickness, &state.velocity);
        self.space.batch(|space| {
            if requests.iter().any(|&(_, statistic)| statistic == Statistic::VolumeMean) {
                observe(space, ocean, state, &[Quantity::SpecVol], time, &mut |space, _, sample| {
                    let Sample::Cells(Parts { layers: Some(alpha), .. }) = sample else {
                        unreachable!("α is on cells")
                    };
                    space.parallel_for(&ocean.grid.cells, product(alpha, flow.thickness, &reducers.volume))
                })?;
            }
            let reduce: &mut Observer = &mut |space, position, sample| {
                reducers.reduce(space, &ocean.ranks, &flow, &sample, &mut wanted[position])
            };
            show_stored(space, stored, &quantities, reduce)?;
            observe(space, ocean, state, &quantities, time, reduce)
        })?;
        Ok(results)
    }

    pub fn totals(&mut self) -> Result<Totals, Error> {
        let (Integrator { ocean, state, .. }, reducer) = (&self.integrator, &mut self.workspace.reducers.cells);
        self.space.batch(|space| {
            let (scope, thickness) =
                (&mut Scope { space, ranks: &ocean.ranks, elements: &ocean.grid.cells }, &state.thickness);
            let [depth] = reducer.integrals(scope, &thickness.into(), Some(thickness))?;
            let tracers = state.tracers.iter().map(|tracer| {
                let [_, signed, absolute] = reducer.integrals(scope, &tracer.into(), Some(thickness))?;
                Ok([REFERENCE_DENSITY * signed, REFERENCE_DENSITY * absolute])
            });
            Ok(Totals { mass: REFERENCE_DENSITY * depth, tracers: tracers.collect::<Result<_, Error>>()? })
        })
    }
}

/// Shows `observer` the stored fields among the `quantities`.
fn show_stored(
    space: &mut Space,
    stored: &[Stored],
    quantities: &[Quantity],
    observer: &mut Observer,
) -> exec_space::Result {
    quantities.iter().enumerate().try_for_each(|(position, quantity)| match *quantity {
        Quantity::Stored(number, term) => observer(space, position, stored[number].sample(term)),
        _ => Ok(()),
    })
}
