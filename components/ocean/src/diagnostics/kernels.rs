//! Fields that only output needs.

use super::Normals;
use crate::auxiliary::{Auxiliary, Snapshot};
use crate::grid::Grid;
use crate::operators::Flow;
use crate::transport::vertical::{self, VerticalAdvection};
use crate::{GRAVITY, REFERENCE_DENSITY};
use exec_space::{At, Field, Real, kernel};
use omega_mesh::{Cell, Edge, Vertex};

pub enum OnCells<'a> {
    /// Eastward for 0, northward for 1.
    Velocity(&'a Normals, usize),
    TopPressure,
    BottomPressure,
    TopHeight,
    /// −D in every layer.
    SeaFloor,
    /// h*, for a step of this length.
    Provisional(f64),
    /// Of a tracer, with the thickness that takes it to the interfaces.
    VerticalFlux(VerticalAdvection<'a>, &'a Field<Cell>, &'a Field<Cell>),
    UpwindFlux(&'a Field<Cell>),
}

#[kernel]
pub fn report_cells(c: At<Cell>, state: &Snapshot<'_>, fields: &Auxiliary, what: &OnCells<'_>, out: &mut Field<Cell>) {
    let (Snapshot { flow, coordinate, .. }, thickness) = (state, state.flow.thickness.at(c));
    let half_weight = 0.5 * GRAVITY * REFERENCE_DENSITY * thickness;
    let value = match what {
        OnCells::Velocity(normals, axis) => normals.reconstruct(flow.grid, flow.velocity, c)[*axis],
        OnCells::TopPressure => {
            c.is_top().select(coordinate.surface_pressure.at(c), fields.pressure.at(c) - half_weight)
        }
        OnCells::BottomPressure => fields.pressure.at(c) + half_weight,
        OnCells::TopHeight => {
            let half_height = 0.5 * REFERENCE_DENSITY * fields.specific_volume.at(c) * thickness;
            c.is_top().select(fields.surface_height.at(c), fields.height.at(c) + half_height)
        }
        OnCells::SeaFloor => -coordinate.bottom_depth.at(c),
        OnCells::Provisional(time_step) => {
            let mut outflow = [Real::zero()];
            flow.grid.edges_on_cell.fold(c, &mut outflow, |[total], face| *total = *total + flow.outflow(c, face));
            vertical::provisional(thickness, outflow[0], *time_step)
        }
        OnCells::VerticalFlux(advection, tracer, thickness) => advection.flux(c, tracer, |c| thickness.at(c)),
        OnCells::UpwindFlux(tracer) => {
            c.is_top().select(0.0, vertical::upwind(fields.ascent.at(c), tracer.at(c.above()), tracer.at(c)))
        }
    };
    out.set(c, value);
}

/// ĥ
#[kernel]
pub fn report_edge_thickness(e: At<Edge>, flow: &Flow<'_>, out: &mut Field<Edge>) {
    out.set(e, flow.edge_thickness(e));
}

/// ζ/h, or without `vorticity` f/h.
#[kernel]
pub fn report_vertices(v: At<Vertex>, flow: &Flow<'_>, vorticity: Option<&Field<Vertex>>, out: &mut Field<Vertex>) {
    let rotation = if let Some(vorticity) = vorticity { vorticity.at(v) } else { flow.grid.coriolis.at(v) };
    out.set(v, rotation / flow.grid.mean_around(flow.thickness, v));
}

#[kernel]
pub fn report_mean_of_ends(e: At<Edge>, grid: &Grid, field: &Field<Vertex>, out: &mut Field<Edge>) {
    out.set(e, grid.mean_of_ends(field, e));
}
