//! Horizontal fluxes of thickness and tracers.

use super::{BATCH, Tracer, Transport};
use crate::TracerTerms;
use crate::fields::Flow;
use crate::grid::Grid;
use exec_space::{At, Backend, Field, Lanes, Output, Plan, Real, Slot, device, kernel};
use omega_mesh::{Cell, Edge};

/// A face's weight in ∇·(h∇φ) and in ∇²φ. Both are zero on a wall, where the neighbour has no thickness.
#[device]
fn conductances(grid: &Grid, thickness: &Field<Cell>, c: At<Cell>, face: Slot<Cell>) -> [Real; 2] {
    let beyond = thickness.at(grid.cells_on_cell.at(face));
    let open = beyond.equals(0.0).select(0.0, grid.conductance.at(face));
    [open * (0.5 * (thickness.at(c) + beyond)), open]
}

/// What a tracer's horizontal fluxes depend on.
#[derive(Clone, Copy)]
pub struct Concentration<'a> {
    pub values: &'a Field<Cell>,
    /// Λ = ∇·(h∇φ), for hyperdiffusion.
    pub laplacian: Option<&'a Field<Cell>>,
}

/// The coefficients of the flux through a face, which all tracers share.
pub(super) struct Opening<V> {
    /// The coefficient of the difference between the two cells: diffusion plus second-order advection.
    across: Real<V>,
    hyperdiffusion: Real<V>,
}

#[device]
impl<V: Lanes> Opening<V> {
    /// From the flux of water into the cell, and the face's [`conductances`].
    fn new(terms: &TracerTerms, inflow: Real<V>, [weighted, plain]: [Real<V>; 2]) -> Self {
        let mut across = if terms.diffusivity == 0.0 { Real::zero() } else { terms.diffusivity * weighted };
        if terms.horizontal_advection && !terms.is_high_order() {
            across = inflow.mul_add(0.5, across);
        }
        Self { across, hyperdiffusion: terms.hyperdiffusivity * plain }
    }

    /// The coefficients per metre of an edge, for the flux into its second cell.
    pub fn of_edge<B: Backend<Value = V>>(Transport { terms, flow, .. }: &Transport, e: At<B, Edge>) -> Self {
        let open = flow.grid.inverse_spacing.at(e);
        Self::new(terms, flow.flux(e), [open * flow.grid.mean(flow.thickness, e), open])
    }

    /// Adds to `sum` the flux `from` one cell `into` the other, less the part that [`carried`] gives.
    pub fn add_gain<B: Backend<Value = V>>(
        &self,
        tracer: Concentration,
        [from, into]: [At<B, Cell>; 2],
        sum: Real<V>,
    ) -> Real<V> {
        let mut sum = self.across.mul_add(tracer.values.at(from) - tracer.values.at(into), sum);
        if let Some(laplacian) = tracer.laplacian {
            sum = self.hyperdiffusion.mul_add(laplacian.at(into) - laplacian.at(from), sum);
        }
        sum
    }
}

/// The advective flux of an `inflow` at the receiving cell's own tracer value.
#[device]
fn carried(terms: &TracerTerms, tracer: &Tracer, c: At<Cell>, inflow: Real) -> Real {
    if terms.horizontal_advection { inflow * tracer.water.values.at(c) } else { Real::zero() }
}

/// Φ, the flux of a tracer along an edge's normal.
#[device]
pub(super) fn edge_flux(transport: &Transport, tracer: &Tracer, e: At<Edge>) -> Real {
    if let Some(flux) = tracer.flux {
        return flux.at(e);
    }
    let cells = transport.flow.grid.cells_on_edge.pair(e);
    let carried = carried(transport.terms, tracer, cells[1], transport.flow.flux(e));
    Opening::of_edge(transport, e).add_gain(tracer.water, cells, carried)
}

/// Gives each tracer's −∇·Φ to its place in `sums`, and ∇·(ĥu) to the last.
#[device]
pub(super) fn exchange(transport: &Transport, tracers: &[Tracer], c: At<Cell>, sums: &mut [Real; BATCH + 1]) {
    let (Transport { flow, terms, .. }, grid) = (transport, transport.flow.grid);
    let is_open = terms.horizontal_advection || terms.diffusivity != 0.0 || terms.hyperdiffusivity != 0.0;
    let computed = if is_open && !terms.is_high_order() { tracers } else { &[] };
    grid.edges_on_cell.fold(c, sums, |sums, face| {
        let outflow = flow.outflow(c, face);
        sums[BATCH] = sums[BATCH] + outflow;
        if computed.is_empty() {
            return;
        }
        let opening = Opening::new(terms, -outflow, conductances(grid, flow.thickness, c, face));
        let cells = [grid.cells_on_cell.at(face), c];
        for (tracer, sum) in computed.iter().zip(sums) {
            *sum = opening.add_gain(tracer.water, cells, *sum);
        }
    });
    let inflow = -sums[BATCH];
    for (tracer, sum) in tracers.iter().zip(sums) {
        *sum = if let Some(flux) = tracer.flux { -grid.div(flux, c) } else { *sum + carried(terms, tracer, c, inflow) };
    }
}

#[kernel]
fn diagnose_tracers(c: At<Cell>, grid: &Grid, thickness: &Field<Cell>, tracers: &[&Field<Cell>], out: &[&Field<Cell>]) {
    let mut sums = [Real::zero(); BATCH];
    grid.cells_on_cell.fold(c, &mut sums, |sums, face| {
        let ([weight, _], neighbour) = (conductances(grid, thickness, c, face), grid.cells_on_cell.at(face));
        for (tracer, sum) in tracers.iter().zip(sums) {
            *sum = weight.mul_add(tracer.at(neighbour) - tracer.at(c), *sum);
        }
    });
    for (&laplacian, &sum) in out.iter().zip(&sums) {
        Output::new(laplacian).set(c, sum);
    }
}

/// Λ = ∇·(h∇φ) for at most [`BATCH`] tracers.
pub fn tracer_laplacians<'a>(
    plan: &mut Plan<'a>,
    flow: &Flow<'a>,
    tracers: &'a [&'a Field<Cell>],
) -> &'a [&'a Field<Cell>] {
    let laplacians = plan.keep_all(tracers.iter().map(|_| flow.grid.cells.scratch(plan, "tracer_laplacian")));
    plan.parallel_for(&flow.grid.cells, diagnose_tracers(flow.grid, flow.thickness, tracers, laplacians));
    laplacians
}
