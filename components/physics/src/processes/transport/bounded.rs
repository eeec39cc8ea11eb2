//! Flux-corrected transport in three dimensions (Zalesak 1979).
//!
//! A stepper sums its stages' fluxes through each face. The tracers then take the upwind flux of their initial values,
//! and as much of the antidiffusive flux, diffusion included, as keeps each point within the initial range of itself
//! and its neighbours. That holds while no point takes in more water in a step than it ends with.

use super::correction::StepTransport;
use super::horizontal::edge_flux;
use super::vertical::VerticalAdvection;
use super::{Stage, Tracer, Transport};
use crate::fields::{Update, Variables};
use crate::grid::Grid;
use crate::processes::Ocean;
use exec_space::{At, Field, Output, Param, Plan, Real, device, kernel};
use omega_mesh::{Cell, Edge};

/// Fluxes integrated over a step.
#[derive(Clone, Copy)]
pub struct IntegratedFlux<'a> {
    /// Along the normal, for each metre of the edge.
    pub(super) horizontal: &'a Field<Edge>,
    /// Upward through the top of each layer. At the surface it is minus the input from the sources.
    pub(super) vertical: &'a Field<Cell>,
}

impl<'a> From<&'a (Field<Edge>, Field<Cell>)> for IntegratedFlux<'a> {
    fn from((horizontal, vertical): &'a (Field<Edge>, Field<Cell>)) -> Self {
        Self { horizontal, vertical }
    }
}

/// What the stages of a step have sent through each face so far.
#[derive(Clone, Copy)]
pub struct FluxSums<'a> {
    water: IntegratedFlux<'a>,
    tracers: &'a [IntegratedFlux<'a>],
    is_empty: bool,
}

/// One stage's contribution to the flux sums.
#[derive(Clone, Copy)]
struct Share {
    /// In s.
    weight: Param,
    /// Whether this is the first contribution, which overwrites the sums.
    is_first: bool,
}

#[device]
impl Share {
    fn add<L>(self, point: At<L>, flux: Real, sum: &Output<Field<L>>) {
        sum.set(point, if self.is_first { flux * self.weight } else { flux.mul_add(self.weight, sum.at(point)) });
    }
}

/// The flux sums of a batch of tracers, followed in the first batch by the thickness flux sum.
type Sums<'a, L> = &'a [&'a Output<Field<L>>];

#[kernel]
fn sum_horizontal_fluxes(
    e: At<Edge>,
    transport: &Transport<'_>,
    tracers: &[Tracer<'_>],
    share: Share,
    sums: Sums<'_, Edge>,
) {
    for (tracer, sum) in tracers.iter().zip(sums) {
        share.add(e, edge_flux(transport, tracer, e), sum);
    }
    if let Some(sum) = sums.get(tracers.len()) {
        share.add(e, transport.flow.flux(e), sum);
    }
}

#[kernel]
fn sum_vertical_fluxes(
    c: At<Cell>,
    transport: &Transport<'_>,
    tracers: &[Tracer<'_>],
    share: Share,
    sums: Sums<'_, Cell>,
) {
    let advecting = transport.vertical_transport.filter(|_| transport.terms.vertical_advection);
    for (tracer, sum) in tracers.iter().zip(sums) {
        let mut flux = -(Real::zero() + transport.surface_flux(c, tracer));
        if let Some(vertical_transport) = advecting {
            let advection = VerticalAdvection::new(transport.terms, vertical_transport, false);
            flux = flux + advection.flux(c, tracer.water.values, |c| transport.flow.thickness.at(c));
        }
        share.add(c, flux, sum);
    }
    if let (Some(sum), Some(vertical_transport)) = (sums.get(tracers.len()), transport.vertical_transport) {
        share.add(c, vertical_transport.at(c), sum);
    }
}

impl<'a> FluxSums<'a> {
    /// For the tracers of `state`. The sums of the `water` outlast the step.
    pub fn new(plan: &Plan<'a>, Grid { cells, edges, .. }: &Grid, water: IntegratedFlux<'a>, state: Variables) -> Self {
        let flux = |_| IntegratedFlux {
            horizontal: edges.scratch(plan, "horizontal_flux"),
            vertical: cells.scratch(plan, "vertical_flux"),
        };
        Self { water, tracers: plan.keep_all(state.tracers.iter().map(flux)), is_empty: true }
    }

    /// Adds `weight` seconds of the fluxes of the tracers from `first` on. The first batch adds the thickness flux too.
    pub(super) fn add(
        &self,
        plan: &mut Plan<'a>,
        transport: &'a Transport,
        first: usize,
        tracers: &'a [Tracer],
        weight: f64,
    ) {
        if weight == 0.0 {
            return;
        }
        let (grid, share) = (transport.flow.grid, Share { weight: Param(weight), is_first: self.is_empty });
        let sums = self.tracers[first..][..tracers.len()].iter().chain((first == 0).then_some(&self.water));
        let horizontal = plan.keep_all(sums.clone().map(|sum| Output::new(sum.horizontal)));
        let vertical = plan.keep_all(sums.map(|sum| Output::new(sum.vertical)));
        plan.parallel_for(&grid.edges, sum_horizontal_fluxes(transport, tracers, share, horizontal));
        plan.parallel_for(&grid.cells, sum_vertical_fluxes(transport, tracers, share, vertical));
    }

    /// After the last stage, which has updated the thickness alone, ends the step of the tracers.
    pub(super) fn end_stage(&mut self, plan: &mut Plan<'a>, ocean: &'a Ocean, stage: Stage<'a>) {
        self.is_empty &= stage.weight == 0.0;
        let (start, end) = match stage.update {
            Update::Euler { start, next } if stage.is_last => (start, next),
            Update::End { state } => (state, state),
            _ => return,
        };
        StepTransport::new(ocean, self.water, end.thickness).limit(plan, self.tracers, start.tracers, end.tracers);
    }
}
