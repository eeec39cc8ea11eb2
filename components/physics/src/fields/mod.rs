//! The prognostic variables, the flow derived from them, and their update in a stage of a step.

mod flow;
mod sample;
mod time;
mod update;

pub use flow::{Flow, FluxThickness, VertexThickness, separate_velocity};
pub use sample::{Parts, Sample, Walls};
pub use time::Time;
pub use update::{Mass, Target, Update};

use crate::grid::Grid;
use exec_space::{AnyField, Field, Flat, Plan, Result, Space};
use omega_mesh::{Cell, Edge};

/// The state of the ocean between two steps.
pub struct Prognostic {
    pub thickness: Field<Cell>,
    pub velocity: Field<Edge>,
    pub tracers: Vec<Field<Cell>>,
    /// The barotropic velocity U, if [`crate::Settings::keeps_barotropic_velocity`].
    pub barotropic_velocity: Option<Flat<Edge>>,
}

/// h, u and the tracers at one time: the state, a provisional state within a step, or their tendencies.
#[derive(Clone, Copy)]
pub struct Variables<'a> {
    pub thickness: &'a Field<Cell>,
    pub velocity: &'a Field<Edge>,
    pub tracers: &'a [&'a Field<Cell>],
}

impl Prognostic {
    pub fn new(space: &Space, Grid { cells, edges, .. }: &Grid, state: &crate::State) -> Result<Self> {
        let tracers = state.tracers.iter().map(|tracer| cells.upload(space, "tracer", tracer.values.view()));
        Ok(Self {
            thickness: cells.upload(space, "thickness", state.thickness.view())?,
            velocity: edges.upload(space, "velocity", state.velocity.view())?,
            tracers: tracers.collect::<Result<_>>()?,
            barotropic_velocity: None,
        })
    }

    pub fn variables<'a>(&'a self, plan: &Plan<'a>) -> Variables<'a> {
        Variables { thickness: &self.thickness, velocity: &self.velocity, tracers: plan.keep_all(&self.tracers) }
    }
}

impl<'a> Variables<'a> {
    /// A set of variables of the same shape, in scratch fields.
    pub fn scratch(self, plan: &Plan<'a>, Grid { cells, edges, .. }: &Grid) -> Self {
        Self {
            thickness: cells.scratch(plan, "thickness"),
            velocity: edges.scratch(plan, "velocity"),
            tracers: plan.keep_all(self.tracers.iter().map(|_| cells.scratch(plan, "tracer"))),
        }
    }

    /// The thickness and the tracers.
    pub fn on_cells(self) -> impl Iterator<Item = &'a Field<Cell>> {
        [self.thickness].into_iter().chain(self.tracers.iter().copied())
    }

    /// The thickness and the tracers, as the list of fields that a plan's host call reads or writes.
    pub fn listed(self) -> Vec<&'a dyn AnyField> {
        self.on_cells().map(|field| field as _).collect()
    }

    /// Swaps the thickness and the tracers with those of `other`.
    pub fn swap_cells(self, plan: &mut Plan<'a>, other: Self) {
        self.on_cells().zip(other.on_cells()).for_each(|(own, other)| plan.swap(own, other));
    }
}
