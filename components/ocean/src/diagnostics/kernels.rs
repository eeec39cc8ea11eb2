//! Fields that only output needs.

use super::Normals;
use crate::auxiliary::{Auxiliary, Snapshot};
use crate::grid::Grid;
use crate::hydrostatics::Coordinate;
use crate::operators::Flow;
use crate::transport::vertical::{self, VerticalAdvection};
use crate::{FILL, GRAVITY, REFERENCE_DENSITY};
use exec_space::{At, Column, Field, Flat, Real, device, kernel};
use omega_mesh::{Cell, Edge, Vertex};

pub enum OnCells<'a> {
    Constant(f64),
    Held(&'a Field<Cell>),
    /// Eastward for 0, northward for 1.
    Velocity(&'a Normals, usize),
    TopPressure(&'a Auxiliary),
    BottomPressure(&'a Auxiliary),
    TopHeight(&'a Auxiliary),
    /// −D in every layer.
    SeaFloor,
    /// h*, for a step of this length.
    Provisional(f64),
    /// Of a tracer, with the thickness that takes it to the interfaces.
    VerticalFlux(VerticalAdvection<'a>, &'a Field<Cell>, &'a Field<Cell>),
    /// From W and a tracer.
    UpwindFlux(&'a Field<Cell>, &'a Field<Cell>),
    /// `inner`, but at the surface what `ends` has below it, or `alone` in a column of one layer.
    ExtendedUp {
        inner: &'a Field<Cell>,
        ends: &'a Field<Cell>,
        alone: f64,
    },
    /// The same for the sea floor.
    ExtendedDown {
        ends: &'a Field<Cell>,
        alone: f64,
    },
}

#[device]
impl OnCells<'_> {
    fn at(&self, state: &Snapshot<'_>, c: At<Cell>) -> Real {
        let (Snapshot { flow, coordinate, .. }, thickness) = (state, state.flow.thickness.at(c));
        let half_weight = 0.5 * GRAVITY * REFERENCE_DENSITY * thickness;
        match self {
            Self::Constant(value) => Real::from(*value),
            Self::Held(field) => field.at(c),
            Self::Velocity(normals, axis) => normals.reconstruct(flow.grid, flow.velocity, c)[*axis],
            Self::TopPressure(fields) => {
                c.is_top().select(coordinate.surface_pressure.at(c), fields.pressure.at(c) - half_weight)
            }
            Self::BottomPressure(fields) => fields.pressure.at(c) + half_weight,
            Self::TopHeight(fields) => {
                let half_height = 0.5 * REFERENCE_DENSITY * fields.specific_volume.at(c) * thickness;
                c.is_top().select(fields.surface_height.at(c), fields.height.at(c) + half_height)
            }
            Self::SeaFloor => -coordinate.bottom_depth.at(c),
            Self::Provisional(time_step) => {
                let mut outflow = [Real::zero()];
                flow.grid.edges_on_cell.fold(c, &mut outflow, |[total], face| *total = *total + flow.outflow(c, face));
                vertical::provisional(thickness, outflow[0], *time_step)
            }
            Self::VerticalFlux(advection, tracer, thickness) => advection.flux(c, tracer, |c| thickness.at(c)),
            Self::UpwindFlux(ascent, tracer) => {
                c.is_top().select(0.0, vertical::upwind(ascent.at(c), tracer.at(c.above()), tracer.at(c)))
            }
            Self::ExtendedUp { inner, ends, alone } => {
                c.is_top().select(c.is_bottom().select(*alone, ends.at(c.below())), inner.at(c))
            }
            Self::ExtendedDown { ends, alone } => c.is_top().select(*alone, ends.at(c)),
        }
    }
}

#[kernel]
pub fn report_cells(c: At<Cell>, state: &Snapshot<'_>, what: &OnCells<'_>, out: &mut Field<Cell>) {
    out.set(c, what.at(state, c));
}

/// The value in the bottom layer.
#[kernel]
pub fn report_floor(column: Column<Cell>, state: &Snapshot<'_>, what: &OnCells<'_>, out: &mut Flat<Cell>) {
    let values = column.profile();
    column.for_layers(|c| values.set(c, what.at(state, c)));
    let [last] = column.down(|level, _| [values.at(level)]);
    column.for_layers(|c| out.set(c, last.at(c)));
}

/// ĥ
#[kernel]
pub fn report_edge_thickness(e: At<Edge>, flow: &Flow<'_>, out: &mut Field<Edge>) {
    out.set(e, flow.edge_thickness(e));
}

pub enum OnVertices<'a> {
    Held(&'a Field<Vertex>),
    OverThickness(&'a Field<Vertex>),
    CoriolisOverThickness,
}

/// Between one cell's sea floor and another's ice, a vertex has layers without water.
#[kernel]
pub fn report_vertices(v: At<Vertex>, flow: &Flow<'_>, what: &OnVertices<'_>, out: &mut Field<Vertex>) {
    let thickness = flow.grid.mean_around(flow.thickness, v);
    let value = match what {
        OnVertices::Held(field) => field.at(v),
        OnVertices::OverThickness(field) => flow.per_thickness(field.at(v), v),
        OnVertices::CoriolisOverThickness => flow.per_thickness(flow.grid.coriolis.at(v), v),
    };
    out.set(v, thickness.equals(0.0).select(FILL, value));
}

#[kernel]
pub fn report_mean_of_ends(e: At<Edge>, grid: &Grid, field: &Field<Vertex>, out: &mut Field<Edge>) {
    out.set(e, grid.mean_of_ends(field, e));
}

/// ρ₀ g (Σh − D)
#[kernel]
pub fn report_anomaly(c: At<Cell>, coordinate: &Coordinate, column_thickness: &Flat<Cell>, out: &mut Flat<Cell>) {
    out.set(c, REFERENCE_DENSITY * GRAVITY * (column_thickness.at(c) - coordinate.bottom_depth.at(c)));
}
