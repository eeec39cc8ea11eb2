//! The fields that follow from a state and that the tendencies need at neighbouring points.

use crate::band::Band;
use crate::friction::{Derivatives, OpenWater, Viscosity};
use crate::grid::Grid;
use crate::hydrostatics::{ColumnFields, Coordinate, diagnose_columns};
use crate::operators::Flow;
use crate::{BottomDrag, Eos, PressureForce, Settings};
use exec_space::{At, Field, Flat, Output, Param, Real, Result, Space, device, kernel};
use omega_mesh::{Cell, Edge, Mesh, Vertex};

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
    /// B = K + g z, or K + g η in shallow water, of the terms that are on.
    pub bernoulli: Field<Cell>,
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
    /// χ and ψ of [`crate::friction`].
    pub divergent_stress: Field<Cell>,
    pub rotational_stress: Field<Vertex>,
    open_water: OpenWater,
}

/// Which of the [`Auxiliary`] fields to compute.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub kinetic_energy: bool,
    /// B, with K if this is set, and with the height of the `potential` force.
    pub bernoulli_energy: bool,
    pub potential: Option<PressureForce>,
    /// δ and ζ.
    pub friction: bool,
    /// δ, ζ, χ and ψ.
    pub stress: Option<Viscosity>,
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
    /// N², in the place of χ.
    pub stratification: bool,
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
            kinetic_energy: matches!(terms.bottom_drag, Some(BottomDrag::Explicit(_))),
            bernoulli_energy: terms.kinetic_energy_gradient,
            potential: terms.pressure,
            friction: terms.viscosity != 0.0,
            stress: terms.biharmonic_viscosity(),
            vorticity_flux: terms.vorticity_flux,
            pressure: hydrostatics,
            specific_volume: hydrostatics,
            ascent,
            ..Self::default()
        }
    }
}

fn wanted<T>(needed: bool, field: &mut T) -> Option<&Output<T>> {
    needed.then(|| Output::new(field))
}

impl Auxiliary {
    pub fn new(space: &Space, grid: &Grid, mesh: &Mesh) -> Result<Self> {
        let Grid { cells, edges, vertices, .. } = grid;
        Ok(Self {
            kinetic_energy: cells.zeros(space, "kinetic_energy")?,
            bernoulli: cells.zeros(space, "bernoulli")?,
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
            divergent_stress: cells.zeros(space, "divergent_stress")?,
            rotational_stress: vertices.zeros(space, "rotational_stress")?,
            open_water: OpenWater::new(space, grid, mesh)?,
        })
    }

    /// Computes the fields that are needed, in one sweep for each kind of element and level of dependency.
    /// They are right on `band`, but for ψ, which is one ring short.
    pub fn evaluate(&mut self, space: &mut Space, state: &Snapshot, needs: Needs, band: Band) -> Result {
        let (flow, grid, friction) = (&state.flow, state.flow.grid, needs.friction || needs.stress.is_some());
        self.evaluate_columns(space, state, false, needs, band)?;
        if needs.stress.is_some() {
            // χ needs δ one ring further out.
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
        if let Some(viscosity) = needs.stress {
            self.evaluate_stress(space, grid, viscosity, band)?;
        }
        if !needs.vorticity_flux {
            return Ok(());
        }
        let kernel =
            diagnose_edges(flow, &self.vertex_potential_vorticity, &mut self.potential_vorticity, &mut self.flux);
        space.parallel_for(grid.edges.within(band), kernel)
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
            bernoulli: wanted(needs.bernoulli_energy || needs.potential.is_some(), &mut self.bernoulli),
            bernoulli_energy: needs.bernoulli_energy,
            potential: needs.potential,
            divergence: wanted(needs.friction || needs.stress.is_some(), &mut self.divergence),
            pressure: wanted(needs.pressure, &mut self.pressure),
            specific_volume: wanted(needs.specific_volume, &mut self.specific_volume),
            height: wanted(needs.height, &mut self.height),
            surface_height: wanted(needs.surface_height, &mut self.surface_height),
            column_thickness: wanted(needs.column_thickness, &mut self.column_thickness),
            target_thickness: wanted(needs.target_thickness, &mut self.target_thickness),
            stratification: wanted(needs.stratification, &mut self.divergent_stress),
            ascent: wanted(needs.ascent.is_some(), &mut self.ascent),
        };
        let projection = needs.ascent.map_or([0.0; 2], |interval| [interval, interval.recip()]).map(Param);
        let state = Snapshot { flow: Flow { given_flux: flux_is_given.then_some(&self.flux), ..state.flow }, ..*state };
        space.for_columns(state.flow.grid.cells.within(band), diagnose_columns(&state, &columns, projection))
    }

    /// The part of [`Self::evaluate`] that starts from δ and ζ.
    pub fn evaluate_stress(&mut self, space: &mut Space, grid: &Grid, viscosity: Viscosity, band: Band) -> Result {
        let derivatives = Derivatives { grid, divergence: &self.divergence, vorticity: &self.vorticity };
        let stress = (&mut self.divergent_stress, &mut self.rotational_stress);
        derivatives.find_stress(space, (&self.open_water, viscosity), stress, band)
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
        potential_vorticity.set(v, flow.per_thickness(absolute, v));
    }
}

#[kernel]
fn diagnose_edges(
    e: At<Edge>,
    flow: &Flow<'_>,
    at_ends: &Field<Vertex>,
    potential_vorticity: &mut Field<Edge>,
    flux: &mut Field<Edge>,
) {
    potential_vorticity.set(e, flow.grid.mean_of_ends(at_ends, e));
    flux.set(e, flow.flux(e));
}

#[kernel]
fn divergence_of(c: At<Cell>, grid: &Grid, field: &Field<Edge>, divergence: &mut Field<Cell>) {
    divergence.set(c, grid.div(field, c));
}
