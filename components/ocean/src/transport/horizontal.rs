//! What a cell exchanges with its neighbours in the same layer.

use super::{BATCH, Tracer, Transport};
use crate::TracerTerms;
use crate::band::Band;
use crate::grid::Grid;
use exec_space::{At, Backend, Field, Lanes, Real, Result, Slot, Space, device, kernel};
use omega_mesh::{Cell, Edge};

/// A face's weight in ∇·(h∇φ) and in ∇²φ. Both are zero on a wall, where the neighbour has no thickness.
#[device]
fn conductances(grid: &Grid, thickness: &Field<Cell>, c: At<Cell>, face: Slot<Cell>) -> [Real; 2] {
    let beyond = thickness.at(grid.cells_on_cell.at(face));
    let open = beyond.equals(0.0).select(0.0, grid.conductance.at(face));
    [open * (0.5 * (thickness.at(c) + beyond)), open]
}

/// An edge, as one of its cells sees it.
pub(super) struct Face<B: Backend> {
    pub own: At<B, Cell>,
    pub beyond: At<B, Cell>,
    pub edge: At<B, Edge>,
}

/// The weights with which a face lets every tracer through. A term that is off has none.
pub(super) struct Opening<V> {
    inflow: Option<Real<V>>,
    diffusion: Option<Real<V>>,
    hyperdiffusion: Real<V>,
}

#[device]
impl<V: Lanes> Opening<V> {
    /// From the flux of water into the cell, and the face's [`conductances`].
    pub fn new(terms: &TracerTerms, inflow: Real<V>, [weighted, plain]: [Real<V>; 2]) -> Self {
        Self {
            inflow: terms.horizontal_advection.then_some(inflow),
            diffusion: (terms.diffusivity != 0.0).then_some(terms.diffusivity * weighted),
            hyperdiffusion: terms.hyperdiffusivity * plain,
        }
    }

    /// `sum`, and what advection and diffusion bring into the cell.
    pub fn add_gain<B: Backend<Value = V>>(&self, tracer: &Tracer, face: Face<B>, mut sum: Real<V>) -> Real<V> {
        let (own, beyond) = (tracer.values.at(face.own), tracer.values.at(face.beyond));
        if let Some(inflow) = self.inflow {
            let on_edge = match tracer.on_edges {
                Some(values) => values.at(face.edge),
                None => 0.5 * (own + beyond),
            };
            sum = inflow.mul_add(on_edge, sum);
        }
        if let Some(diffusion) = self.diffusion {
            sum = diffusion.mul_add(beyond - own, sum);
        }
        if let Some(laplacian) = tracer.laplacian {
            sum = self.hyperdiffusion.mul_add(laplacian.at(face.own) - laplacian.at(face.beyond), sum);
        }
        sum
    }
}

/// Adds each tracer's advection and diffusion to its place in `sums`, and ∇·(ĥu) to the last.
#[device]
pub(super) fn exchange(transport: &Transport, tracers: &[Tracer], c: At<Cell>, sums: &mut [Real; BATCH + 1]) {
    let (flow, grid) = (transport.flow, transport.flow.grid);
    grid.edges_on_cell.fold(c, sums, |sums, face| {
        let (beyond, edge, outflow) = (grid.cells_on_cell.at(face), grid.edges_on_cell.at(face), flow.outflow(c, face));
        let opening = Opening::new(transport.terms, -outflow, conductances(grid, flow.thickness, c, face));
        sums[BATCH] = sums[BATCH] + outflow;
        for (tracer, sum) in tracers.iter().zip(sums) {
            *sum = opening.add_gain(tracer, Face { own: c, beyond, edge }, *sum);
        }
    });
}

#[kernel]
fn diagnose_tracers(
    c: At<Cell>,
    grid: &Grid,
    thickness: &Field<Cell>,
    tracers: &[&Field<Cell>],
    out: &mut [Field<Cell>],
) {
    let mut sums = [Real::zero(); BATCH];
    grid.cells_on_cell.fold(c, &mut sums, |sums, face| {
        let ([weight, _], neighbour) = (conductances(grid, thickness, c, face), grid.cells_on_cell.at(face));
        for (tracer, sum) in tracers.iter().zip(sums) {
            *sum = weight.mul_add(tracer.at(neighbour) - tracer.at(c), *sum);
        }
    });
    for (laplacian, &sum) in out.each().iter().zip(&sums) {
        laplacian.set(c, sum);
    }
}

/// Λ = ∇·(h∇φ) for at most [`BATCH`] tracers.
pub fn tracer_laplacians(
    space: &mut Space,
    grid: &Grid,
    thickness: &Field<Cell>,
    tracers: &[&Field<Cell>],
    laplacians: &mut [Field<Cell>],
    band: Band,
) -> Result {
    space.parallel_for(
        grid.cells.within(band),
        diagnose_tracers(grid, thickness, tracers, &mut laplacians[..tracers.len()]),
    )
}
