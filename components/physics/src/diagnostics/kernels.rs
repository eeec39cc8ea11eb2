//! Fields that only output needs.

use crate::fields::{Flow, Parts, Sample, Walls, separate_velocity};
use crate::grid::{Grid, Normals};
use crate::processes::transport::vertical::{self, VerticalAdvection};
use crate::processes::{Coordinate, Diagnosis, Snapshot};
use crate::{FILL, FluxThickness, GRAVITY, REFERENCE_DENSITY};
use exec_space::{At, Column, Field, Flat, Output, Real, device, kernel};
use omega_mesh::{Cell, Edge, Vertex};

#[derive(Clone, Copy)]
pub enum OnCells<'a> {
    Constant(f64),
    Held(&'a Field<Cell>),
    /// Eastward for 0, northward for 1.
    Velocity(&'a Normals, usize),
    /// The pressure at the top of each layer, from the mid-layer pressure.
    TopPressure(&'a Field<Cell>),
    BottomPressure(&'a Field<Cell>),
    TopHeight {
        height: &'a Field<Cell>,
        specific_volume: &'a Field<Cell>,
        surface_height: &'a Flat<Cell>,
    },
    /// The height of the sea floor, −D, in every layer.
    SeaFloor,
    /// The provisional thickness h*, for a step of this length in s.
    Provisional(f64),
    /// A tracer's vertical flux, from the scheme, the tracer and the thickness used to interpolate it.
    VerticalFlux(VerticalAdvection<'a>, &'a Field<Cell>, &'a Field<Cell>),
    /// A tracer's upwind flux, from the vertical transport W and the tracer.
    UpwindFlux(&'a Field<Cell>, &'a Field<Cell>),
    /// `inner`, but at the surface the value of `ends` one interface down, or `alone` in a column of one layer.
    ExtendedUp {
        inner: &'a Field<Cell>,
        ends: &'a Field<Cell>,
        alone: f64,
    },
    /// For the sea floor: the value of `ends` one interface up, or `alone` in a column of one layer.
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
            Self::TopPressure(pressure) => {
                c.is_top().select(coordinate.surface_pressure.at(c), pressure.at(c) - half_weight)
            }
            Self::BottomPressure(pressure) => pressure.at(c) + half_weight,
            Self::TopHeight { height, specific_volume, surface_height } => {
                let half_height = 0.5 * REFERENCE_DENSITY * specific_volume.at(c) * thickness;
                c.is_top().select(surface_height.at(c), height.at(c) + half_height)
            }
            Self::SeaFloor => -coordinate.bottom_depth.at(c),
            Self::Provisional(time_step) => {
                let mut outflow = [Real::zero()];
                flow.grid.edges_on_cell.fold(c, &mut outflow, |[total], face| *total = *total + flow.outflow(c, face));
                vertical::provisional(thickness, outflow[0], *time_step)
            }
            Self::VerticalFlux(advection, tracer, thickness) => advection.flux(c, tracer, |c| thickness.at(c)),
            Self::UpwindFlux(transport, tracer) => {
                c.is_top().select(0.0, vertical::upwind(transport.at(c), tracer.at(c.above()), tracer.at(c)))
            }
            Self::ExtendedUp { inner, ends, alone } => {
                c.is_top().select(c.is_bottom().select(*alone, ends.at(c.below())), inner.at(c))
            }
            Self::ExtendedDown { ends, alone } => c.is_top().select(*alone, ends.at(c)),
        }
    }
}

#[kernel]
fn report_cells(c: At<Cell>, state: &Snapshot<'_>, what: &OnCells<'_>, out: &mut Field<Cell>) {
    out.set(c, what.at(state, c));
}

/// The value in the bottom layer.
#[kernel]
fn report_floor(column: Column<Cell>, state: &Snapshot<'_>, what: &OnCells<'_>, out: &mut Flat<Cell>) {
    let values = column.profile();
    column.for_layers(|c| values.set(c, what.at(state, c)));
    let [last] = column.down(|level, _| [values.at(level)]);
    column.for_layers(|c| out.set(c, last.at(c)));
}

#[kernel]
fn report_edge_thickness(e: At<Edge>, flow: &Flow<'_>, out: &mut Field<Edge>) {
    out.set(e, flow.edge_thickness(e));
}

#[derive(Clone, Copy)]
pub enum OnVertices<'a> {
    Held(&'a Field<Vertex>),
    OverThickness(&'a Field<Vertex>),
    CoriolisOverThickness,
}

/// Between one cell's sea floor and another's ice, a vertex has layers without water.
#[kernel]
fn report_vertices(v: At<Vertex>, flow: &Flow<'_>, what: &OnVertices<'_>, out: &mut Field<Vertex>) {
    let thickness = flow.grid.mean_around(flow.thickness, v);
    let value = match what {
        OnVertices::Held(field) => field.at(v),
        OnVertices::OverThickness(field) => flow.per_thickness(field.at(v), v),
        OnVertices::CoriolisOverThickness => flow.per_thickness(flow.grid.coriolis.at(v), v),
    };
    out.set(v, thickness.equals(0.0).select(FILL, value));
}

#[kernel]
fn report_mean_of_ends(e: At<Edge>, grid: &Grid, field: &Field<Vertex>, out: &mut Field<Edge>) {
    out.set(e, grid.mean_of_ends(field, e));
}

/// The barotropic pressure anomaly ρ₀ g (Σh − D).
#[kernel]
fn report_anomaly(c: At<Cell>, coordinate: &Coordinate, column_thickness: &Flat<Cell>, out: &mut Flat<Cell>) {
    out.set(c, REFERENCE_DENSITY * GRAVITY * (column_thickness.at(c) - coordinate.bottom_depth.at(c)));
}

impl<'a> OnCells<'a> {
    pub fn evaluate(self, Diagnosis { plan, state, .. }: &mut Diagnosis<'a>) -> &'a Field<Cell> {
        if let Self::Held(field) = self {
            return field;
        }
        let (cells, values) = (&state.flow.grid.cells, state.flow.grid.cells.scratch(plan, "output"));
        plan.parallel_for(cells, report_cells(plan.keep(*state), plan.keep(self), values));
        values
    }

    /// A quantity on interfaces: `self` at the top of each layer and `bottom` on the sea floor.
    pub fn on_interfaces(self, diagnosis: &mut Diagnosis<'a>, bottom: Self) -> Sample<'a> {
        let (layers, Diagnosis { plan, state, .. }) = (self.evaluate(diagnosis), diagnosis);
        let (cells, floor) = (&state.flow.grid.cells, state.flow.grid.cells.scratch(plan, "floor"));
        plan.for_columns(cells, report_floor(plan.keep(*state), plan.keep(bottom), floor));
        Sample::Cells(Parts { layers: Some(layers), flat: Some(floor) })
    }

    /// A quantity on interfaces that is zero on the sea floor.
    pub fn flux(self, diagnosis: &mut Diagnosis<'a>) -> Sample<'a> {
        self.on_interfaces(diagnosis, Self::Constant(0.0))
    }
}

/// The surface and the sea floor take the value that `ends` has at the interface next to them, or else `alone`.
pub fn extended<'a>(
    diagnosis: &mut Diagnosis<'a>,
    inner: &'a Field<Cell>,
    ends: &'a Field<Cell>,
    alone: f64,
) -> Sample<'a> {
    OnCells::ExtendedUp { inner, ends, alone }.on_interfaces(diagnosis, OnCells::ExtendedDown { ends, alone })
}

impl<'a> OnVertices<'a> {
    fn evaluate(self, Diagnosis { plan, state, .. }: &mut Diagnosis<'a>) -> &'a Field<Vertex> {
        let (vertices, values) = (&state.flow.grid.vertices, state.flow.grid.vertices.scratch(plan, "output"));
        plan.parallel_for(vertices, report_vertices(plan.keep(state.flow), plan.keep(self), values));
        values
    }

    pub fn on_vertices(self, diagnosis: &mut Diagnosis<'a>) -> Sample<'a> {
        Sample::Vertices(self.evaluate(diagnosis).into())
    }

    /// The mean of the two ends of each edge, walls included.
    pub fn on_edges(self, diagnosis: &mut Diagnosis<'a>) -> Sample<'a> {
        let (at_ends, grid, plan) = (self.evaluate(diagnosis), &diagnosis.ocean.grid, &mut diagnosis.plan);
        let values: &Field<Edge> = plan.scratch("output", &grid.edges_with_walls);
        plan.parallel_for(&grid.edges_with_walls, report_mean_of_ends(grid, at_ends, values));
        Sample::Edges(values.into(), Walls::Included)
    }
}

pub fn edge_thickness<'a>(
    Diagnosis { plan, state, .. }: &mut Diagnosis<'a>,
    flux_thickness: FluxThickness,
) -> Sample<'a> {
    let (edges, values) = (&state.flow.grid.edges, state.flow.grid.edges.scratch(plan, "output"));
    plan.parallel_for(edges, report_edge_thickness(plan.keep(Flow { flux_thickness, ..state.flow }), values));
    Sample::Edges(values.into(), Walls::Undefined)
}

/// The barotropic velocity U (from the state if it is kept, else the depth mean of u), or the baroclinic u − U.
pub fn velocity_mode<'a>(
    Diagnosis { plan, state, barotropic_velocity, .. }: &mut Diagnosis<'a>,
    is_barotropic: bool,
) -> Sample<'a> {
    let edges = &state.flow.grid.edges;
    let (mean, rest): (&Flat<Edge>, &Field<Edge>) = (edges.scratch(plan, "output"), edges.scratch(plan, "output"));
    let outputs = (is_barotropic.then(|| Output::new(mean)), (!is_barotropic).then(|| Output::new(rest)));
    plan.for_columns(edges, separate_velocity(plan.keep(state.flow), *barotropic_velocity, outputs.0, outputs.1));
    if is_barotropic { Sample::Edges(mean.into(), Walls::Undefined) } else { rest.into() }
}

pub fn pressure_anomaly<'a>(diagnosis: &mut Diagnosis<'a>) -> Sample<'a> {
    let (column_thickness, Diagnosis { plan, ocean, .. }) = (diagnosis.column_thickness(), diagnosis);
    let anomaly: &Flat<Cell> = ocean.grid.cells.scratch(plan, "output");
    plan.parallel_for(&ocean.grid.cells, report_anomaly(&ocean.coordinate, column_thickness, anomaly));
    anomaly.into()
}
