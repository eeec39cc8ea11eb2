//! The quantities that the scheme conserves.

use super::reducer::Scope;
use crate::{Error, Model, REFERENCE_DENSITY};

/// Sums over the whole ocean. They have the same bits on every space and for any number of ranks.
#[derive(Clone, Debug, PartialEq)]
pub struct Totals {
    /// ρ₀ Σ A h, in kg.
    pub mass: f64,
    /// For each tracer ρ₀ Σ A h φ, and ρ₀ Σ A h |φ| as the scale of its drift.
    pub tracers: Vec<[f64; 2]>,
}

impl Model {
    pub fn totals(&mut self) -> Result<Totals, Error> {
        let (ocean, ranks, reducer) = (&self.ocean, &self.exchange.ranks, &mut self.workspace.reducers.cells);
        self.space.batch(|space| {
            let (scope, thickness) =
                (&mut Scope { space, ranks, elements: &ocean.fixed.grid.cells }, ocean.state.thickness.state());
            let [depth] = reducer.integrals(scope, &thickness.into(), Some(thickness))?;
            let tracers = ocean.state.tracers.iter().map(|tracer| {
                let [_, signed, absolute] = reducer.integrals(scope, &tracer.state().into(), Some(thickness))?;
                Ok([REFERENCE_DENSITY * signed, REFERENCE_DENSITY * absolute])
            });
            Ok(Totals { mass: REFERENCE_DENSITY * depth, tracers: tracers.collect::<Result<_, Error>>()? })
        })
    }
}
