//! What a cell exchanges with its neighbours in the same layer.

use super::{BATCH, Tracer, Transport};
use crate::TracerTerms;
use crate::band::Band;
use crate::grid::Grid;
use exec_space::{At, Field, Real, Result, Slot, Space, device, kernel};
use omega_mesh::Cell;

/// A face's weight in ∇·(h∇φ) and in ∇²φ. Both are zero on a wall, where the neighbour has no thickness.
#[device]
fn conductances(grid: &Grid, thickness: &Field<Cell>, c: At<Cell>, face: Slot<Cell>) -> [Real; 2] {
    let beyond = thickness.at(grid.cells_on_cell.at(face));
    let open = beyond.equals(0.0).select(0.0, grid.conductance.at(face));
    [open * (0.5 * (thickness.at(c) + beyond)), open]
}

/// Adds each tracer's advection and diffusion to its place in `sums`, and ∇·(ĥu) to the last.
#[device]
pub(super) fn exchange(transport: &Transport, tracers: &[Tracer], c: At<Cell>, sums: &mut [Real; BATCH + 1]) {
    let (flow, grid) = (transport.flow, transport.flow.grid);
    let &TracerTerms { horizontal_advection, diffusivity, hyperdiffusivity, .. } = transport.terms;
    grid.edges_on_cell.fold(c, sums, |sums, face| {
        let (neighbour, outflow) = (grid.cells_on_cell.at(face), flow.outflow(c, face));
        let [weighted, plain] = conductances(grid, flow.thickness, c, face);
        let (inflow, diffusion, hyperdiffusion) = (-outflow, diffusivity * weighted, hyperdiffusivity * plain);
        sums[BATCH] = sums[BATCH] + outflow;
        for (tracer, sum) in tracers.iter().zip(sums) {
            let (own, beyond) = (tracer.values.at(c), tracer.values.at(neighbour));
            if horizontal_advection {
                let on_edge = match tracer.on_edges {
                    Some(values) => values.at(grid.edges_on_cell.at(face)),
                    None => 0.5 * (own + beyond),
                };
                *sum = inflow.mul_add(on_edge, *sum);
            }
            if diffusivity != 0.0 {
                *sum = diffusion.mul_add(beyond - own, *sum);
            }
            if let Some(laplacian) = tracer.laplacian {
                *sum = hyperdiffusion.mul_add(laplacian.at(c) - laplacian.at(neighbour), *sum);
            }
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
