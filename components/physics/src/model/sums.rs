//! The fields that a model keeps for analysis, and its running sums.

use super::Model;
use crate::analysis::Stored;
use crate::diagnostics::observe;
use crate::steppers::Integrator;
use crate::{Error, FILL, Location, Observable, Quantity, RunningSum};
use ndarray::{Array2, arr2};

impl Model {
    /// Copies values to the space, so that they can have statistics. They have a row for each element of the
    /// mesh, and one column or one for each layer.
    pub fn store(&mut self, location: Location, values: Array2<f64>) -> Result<Quantity, Error> {
        self.workspace.stored.push(Stored::new(&self.space, &self.integrator.ocean.grid, location, values)?);
        Ok(Quantity::Stored(self.workspace.stored.len() - 1, 0))
    }

    /// Starts a running sum of an observable, continuing from the `saved` terms of an earlier run.
    pub fn start_sum(&mut self, of: impl Into<Observable>, saved: &[Array2<f64>]) -> Result<RunningSum, Error> {
        let (of, scalar_sums) = (of.into(), &mut self.workspace.scalar_sums);
        let Observable::Field(quantity) = of else {
            scalar_sums.push(saved.first().map_or(0.0, |sum| sum[[0, 0]]));
            return Ok(RunningSum { of, number: scalar_sums.len() - 1, terms: 0 });
        };
        self.check_quantities(&[quantity])?;
        let (Integrator { ocean, state, .. }, stored) = (&self.integrator, &mut self.workspace.stored);
        let (number, terms) = (stored.len(), RunningSum::term_count(self.space.precision()));
        // Only the sample's shape matters, so any time will do.
        observe(&mut self.space, ocean, state, &[quantity], 0.0, &mut |space, _, sample| {
            Stored::sum_like(space, &ocean.grid, sample, terms, saved).map(|sum| stored.push(sum))
        })?;
        Ok(RunningSum { of, number, terms })
    }

    /// One of the terms from which [`Self::start_sum`] continues a sum.
    pub fn sum_term(&mut self, sum: RunningSum, term: usize) -> Result<Array2<f64>, Error> {
        match sum.of {
            Observable::Field(_) => Ok(self.read(&[Quantity::Stored(sum.number, term)], 0.0)?.remove(0)),
            Observable::Statistic(..) => Ok(arr2(&[[self.workspace.scalar_sums[sum.number]]])),
        }
    }

    /// The sum, divided by the number of `samples` in it.
    pub fn mean(&mut self, sum: RunningSum, samples: f64) -> Result<Array2<f64>, Error> {
        let mut total = self.sum_term(sum, 0)?;
        for term in 1..sum.terms {
            total.zip_mut_with(&self.sum_term(sum, term)?, |total, &remainder| *total = plus(*total, remainder));
        }
        Ok(total.mapv_into(|total| if total == FILL { FILL } else { total / samples }))
    }

    /// Adds the present state, at `time`, to each sum. A sum whose flag is set is reset first.
    pub fn add_to_sums(&mut self, sums: &[(RunningSum, bool)], time: f64) -> Result<(), Error> {
        let field = |sum: &RunningSum| if let Observable::Field(quantity) = sum.of { Some(quantity) } else { None };
        let (sums, scalars): (Vec<_>, Vec<_>) = sums.iter().copied().partition(|(sum, _)| field(sum).is_some());
        let values = self.evaluate(&Vec::from_iter(scalars.iter().map(|(sum, _)| sum.of)), time)?;
        for ((sum, afresh), value) in scalars.into_iter().zip(values) {
            let total = &mut self.workspace.scalar_sums[sum.number];
            *total = if afresh { value[[0, 0]] } else { plus(*total, value[[0, 0]]) };
        }
        if sums.is_empty() {
            return Ok(());
        }
        let quantities = Vec::from_iter(sums.iter().filter_map(|(sum, _)| field(sum)));
        self.check_quantities(&Vec::from_iter(sums.iter().flat_map(|(sum, _)| sum.terms().chain(field(sum)))))?;
        let (Integrator { ocean, state, .. }, stored) = (&self.integrator, &mut self.workspace.stored);
        Ok(self.space.batch(|space| {
            observe(space, ocean, state, &quantities, time, &mut |space, position, sample| {
                let (sum, afresh) = sums[position];
                stored[sum.number].add(space, &ocean.grid, sample, afresh)
            })
        })?)
    }
}

fn plus(first: f64, second: f64) -> f64 {
    if first == FILL || second == FILL { FILL } else { first + second }
}
