//! The fields that follow from a state and that the tendencies need at neighbouring points.

use crate::band::Band;
use crate::grid::Grid;
use crate::hydrostatics::{ColumnFields, Coordinate, diagnose_columns};
use crate::operators::Flow;
use crate::{BottomDrag, Eos, PressureForce, Settings};
use exec_space::{At, Field, Flat, Output, Param, Real, Result, Space, device, kernel};
use omega_mesh::{Cell, Edge, Vertex};

/// The state at one moment, as far as it acts on the flow.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub flow: Flow<'a>,
    pub coordinate: &'a Coordinate,
    pub eos: Eos,
    /// Θ and S, unless the density is constant.
    pub water: Option<[&'a Field<Cell>; 2]>,
    /// hⁿ, in a pass. W then takes the layers from that to the targets of the column's mass after the step.
    pub start_thickness: Option<&'a Field<Cell>>,
}

#[device]
impl Snapshot<'_> {
    pub fn temperature_and_salinity(&self, c: At<Cell>) -> [Real; 2] {
        match self.water {
            Some([temperature, salinity]) => [temperature.at(c), salinity.at(c)],
            None => [Real::zero(); 2],
        }
    }
}

/// A field that is never needed takes no memory. Those on interfaces are held at the top of each layer.
pub struct Auxiliary {
    /// K
    pub kinetic_energy: Field<Cell>,
    /// δ = ∇·u
    pub divergence: Field<Cell>,
    /// p, in the middle of the layer.
    pub pressure: Field<Cell>,
    /// α
    pub specific_volume: Field<Cell>,
    /// z, in the middle of the layer.
    pub height: Field<Cell>,
    /// η
    pub surface_height: Flat<Cell>,
    /// Σh
    pub column_thickness: Flat<Cell>,
    /// hᵀ
    pub target_thickness: Field<Cell>,
    /// W, the upward flow through an interface.
    pub ascent: Field<Cell>,
    /// ζ = ẑ·∇×u
    pub vorticity: Field<Vertex>,
    /// q = (ζ + f)/h
    pub vertex_potential_vorticity: Field<Vertex>,
    pub potential_vorticity: Field<Edge>,
    /// F = ĥu
    pub flux: Field<Edge>,
    /// L = ∇²u
    pub laplacian: Field<Edge>,
    /// δ₂ = ∇·L
    pub laplacian_divergence: Field<Cell>,
    /// ζ₂ = ẑ·∇×L
    pub laplacian_vorticity: Field<Vertex>,
}

/// Which of the [`Auxiliary`] fields to compute.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub kinetic_energy: bool,
    /// δ and ζ.
    pub friction: bool,
    /// δ, ζ, L, δ₂ and ζ₂.
    pub hyperfriction: bool,
    /// q and F.
    pub vorticity_flux: bool,
    /// Leaves f out of q.
    pub without_coriolis: bool,
    pub pressure: bool,
    pub specific_volume: bool,
    pub height: bool,
    pub surface_height: bool,
    pub column_thickness: bool,
    pub target_thickness: bool,
    /// W, for which the layers reach their targets in this time τ.
    pub ascent: Option<f64>,
}

impl Needs {
    /// For the terms that are on. `momentum` says whether the velocity's tendency is wanted.
    pub fn of_tendencies(settings: &Settings, layers: usize, momentum: bool, projection_interval: f64) -> Self {
        let terms = &settings.momentum;
        let vertical = settings.thickness.vertical_advection
            || settings.tracers.vertical_advection
            || momentum && terms.vertical_advection;
        let ascent = (vertical && layers > 1).then_some(projection_interval);
        if !momentum {
            return Self { ascent, ..Self::default() };
        }
        let hydrostatics = terms.pressure == Some(PressureForce::Centered);
        Self {
            kinetic_energy: terms.kinetic_energy_gradient || matches!(terms.bottom_drag, Some(BottomDrag::Explicit(_))),
            friction: terms.viscosity != 0.0,
            hyperfriction: terms.hyperviscosity != 0.0,
            vorticity_flux: terms.vorticity_flux,
            pressure: hydrostatics,
            specific_volume: hydrostatics,
            height: hydrostatics,
            surface_height: terms.pressure == Some(PressureForce::SurfaceSlope),
            ascent,
            ..Self::default()
        }
    }
}

fn wanted<T>(needed: bool, field: &mut T) -> Option<&Output<T>> {
    needed.then(|| Output::new(field))
}

impl Auxiliary {
    pub fn new(space: &Space, Grid { cells, edges, vertices, .. }: &Grid) -> Result<Self> {
        Ok(Self {
            kinetic_energy: cells.zeros(space, "kinetic_energy")?,
            divergence: cells.zeros(space, "divergence")?,
            pressure: cells.zeros(space, "pressure")?,
            specific_volume: cells.zeros(space, "specific_volume")?,
            height: cells.zeros(space, "height")?,
            surface_height: cells.zeros(space, "surface_height")?,
            column_thickness: cells.zeros(space, "column_thickness")?,
            target_thickness: cells.zeros(space, "target_thickness")?,
            ascent: cells.zeros(space, "ascent")?,
            vorticity: vertices.zeros(space, "vorticity")?,
            vertex_potential_vorticity: vertices.zeros(space, "vertex_potential_vorticity")?,
            potential_vorticity: edges.zeros(space, "potential_vorticity")?,
            flux: edges.zeros(space, "flux")?,
            laplacian: edges.zeros(space, "laplacian")?,
            laplacian_divergence: cells.zeros(space, "laplacian_divergence")?,
            laplacian_vorticity: vertices.zeros(space, "laplacian_vorticity")?,
        })
    }

    /// Computes the fields that are needed, in one sweep for each kind of element and level of dependency.
    /// They are right on `band`, but for ζ₂, which is one ring short.
    pub fn evaluate(&mut self, space: &mut Space, state: &Snapshot, needs: Needs, band: Band) -> Result {
        let (flow, grid, friction) = (&state.flow, state.flow.grid, needs.friction || needs.hyperfriction);
        self.evaluate_columns(space, state, false, needs, band)?;
        if needs.hyperfriction {
            // L needs δ one ring further out.
            space.parallel_for(
                grid.cells.within(band.next_ring()),
                divergence_of(grid, flow.velocity, &mut self.divergence),
            )?;
        }

        let vorticity = wanted(friction, &mut self.vorticity);
        let potential = wanted(needs.vorticity_flux, &mut self.vertex_potential_vorticity);
        space.parallel_for(
            grid.vertices.within(band),
            diagnose_vertices(flow, !needs.without_coriolis, vorticity, potential),
        )?;
        self.evaluate_edges(space, flow, needs, band)
    }

    /// The part of [`Self::evaluate`] that is on cells. If the `flux_is_given`, W follows from [`Self::flux`].
    pub fn evaluate_columns(
        &mut self,
        space: &mut Space,
        state: &Snapshot,
        flux_is_given: bool,
        needs: Needs,
        band: Band,
    ) -> Result {
        let columns = ColumnFields {
            kinetic_energy: wanted(needs.kinetic_energy, &mut self.kinetic_energy),
            divergence: wanted(needs.friction || needs.hyperfriction, &mut self.divergence),
            pressure: wanted(needs.pressure, &mut self.pressure),
            specific_volume: wanted(needs.specific_volume, &mut self.specific_volume),
            height: wanted(needs.height, &mut self.height),
            surface_height: wanted(needs.surface_height, &mut self.surface_height),
            column_thickness: wanted(needs.column_thickness, &mut self.column_thickness),
            target_thickness: wanted(needs.target_thickness, &mut self.target_thickness),
            ascent: wanted(needs.ascent.is_some(), &mut self.ascent),
        };
        let projection = needs.ascent.map_or([0.0; 2], |interval| [interval, interval.recip()]).map(Param);
        let state = Snapshot { flow: Flow { given_flux: flux_is_given.then_some(&self.flux), ..state.flow }, ..*state };
        space.for_columns(state.flow.grid.cells.within(band), diagnose_columns(&state, &columns, projection))
    }

    /// The part of [`Self::evaluate`] that starts from δ, ζ and the vertices' q.
    pub fn evaluate_edges(&mut self, space: &mut Space, flow: &Flow, needs: Needs, band: Band) -> Result {
        let grid = flow.grid;
        let fields = EdgeFields {
            divergence: &self.divergence,
            vorticity: &self.vorticity,
            vertex_potential_vorticity: &self.vertex_potential_vorticity,
            potential_vorticity: wanted(needs.vorticity_flux, &mut self.potential_vorticity),
            flux: wanted(needs.vorticity_flux, &mut self.flux),
            laplacian: wanted(needs.hyperfriction, &mut self.laplacian),
        };
        space.parallel_for(grid.edges.within(band), diagnose_edges(flow, &fields))?;
        if needs.hyperfriction {
            space.parallel_for(
                grid.cells.within(band),
                divergence_of(grid, &self.laplacian, &mut self.laplacian_divergence),
            )?;
            space.parallel_for(
                grid.vertices.within(band.further(-1)),
                curl_of(grid, &self.laplacian, &mut self.laplacian_vorticity),
            )?;
        }
        Ok(())
    }
}

#[kernel]
fn diagnose_vertices(
    v: At<Vertex>,
    flow: &Flow<'_>,
    rotating: bool,
    vorticity: Option<&Output<Field<Vertex>>>,
    potential_vorticity: Option<&Output<Field<Vertex>>>,
) {
    let grid = flow.grid;
    let relative = grid.curl(flow.velocity, v);
    if let Some(vorticity) = vorticity {
        vorticity.set(v, relative);
    }
    if let Some(potential_vorticity) = potential_vorticity {
        let absolute = relative + rotating.then(|| grid.coriolis.at(v));
        potential_vorticity.set(v, absolute / grid.mean_around(flow.thickness, v));
    }
}

struct EdgeFields<'a> {
    divergence: &'a Field<Cell>,
    vorticity: &'a Field<Vertex>,
    vertex_potential_vorticity: &'a Field<Vertex>,
    potential_vorticity: Option<&'a Output<Field<Edge>>>,
    flux: Option<&'a Output<Field<Edge>>>,
    laplacian: Option<&'a Output<Field<Edge>>>,
}

#[kernel]
fn diagnose_edges(e: At<Edge>, flow: &Flow<'_>, fields: &EdgeFields<'_>) {
    let grid = flow.grid;
    if let Some(potential_vorticity) = fields.potential_vorticity {
        potential_vorticity.set(e, grid.mean_of_ends(fields.vertex_potential_vorticity, e));
    }
    if let Some(flux) = fields.flux {
        flux.set(e, flow.flux(e));
    }
    if let Some(laplacian) = fields.laplacian {
        // The floor keeps very short edges from setting the time step.
        let rotational = grid.difference_along(fields.vorticity, e) * grid.inverse_floored_length.at(e);
        laplacian.set(e, grid.grad(fields.divergence, e) - rotational);
    }
}

#[kernel]
fn divergence_of(c: At<Cell>, grid: &Grid, field: &Field<Edge>, divergence: &mut Field<Cell>) {
    divergence.set(c, grid.div(field, c));
}

#[kernel]
fn curl_of(v: At<Vertex>, grid: &Grid, field: &Field<Edge>, curl: &mut Field<Vertex>) {
    curl.set(v, grid.curl(field, v));
}
