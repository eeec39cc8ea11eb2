//! The fields that follow from a state and that several terms need.
//!
//! A term asks for what it reads. All that was asked for is then computed in one sweep over the columns and one over the
//! vertices, ahead of any launches that the terms have added.

use super::hydrostatics::{ColumnFields, diagnose_columns};
use super::{Ocean, Snapshot};
use crate::fields::{Flow, Time, Variables};
use exec_space::{At, Field, Flat, Output, Param, Plan, kernel};
use omega_mesh::{Cell, Edge, Vertex};

pub struct Diagnosis<'a> {
    /// For launches that read the fields which have been asked for.
    pub plan: Plan<'a>,
    pub ocean: &'a Ocean,
    pub variables: Variables<'a>,
    /// The barotropic velocity U, for output, if the state keeps it.
    pub barotropic_velocity: Option<&'a Flat<Edge>>,
    pub state: Snapshot<'a>,
    pub time: Time<'a>,
    /// τ, in s: the time in which the vertical transport takes the layers to their targets.
    pub projection_interval: f64,
    /// Whether f is part of the potential vorticity.
    pub has_coriolis: bool,
    columns: ColumnFields<'a>,
    vorticity: Option<&'a Field<Vertex>>,
    vertex_potential_vorticity: Option<&'a Field<Vertex>>,
    potential_vorticity_and_flux: Option<[&'a Field<Edge>; 2]>,
}

macro_rules! column_fields {
    ($($(#[$doc:meta])* $name:ident: $Kind:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self) -> &'a $Kind<Cell> {
            self.columns.$name.get_or_insert_with(|| self.ocean.grid.cells.scratch(&self.plan, stringify!($name)))
        }
    )*};
}

impl<'a> Diagnosis<'a> {
    pub fn new(plan: &Plan<'a>, ocean: &'a Ocean, variables: Variables<'a>, time: Time<'a>) -> Self {
        Self {
            plan: plan.for_later(),
            ocean,
            variables,
            barotropic_velocity: None,
            state: ocean.snapshot(variables),
            time,
            projection_interval: ocean.settings.time_step,
            has_coriolis: true,
            columns: ColumnFields::default(),
            vorticity: None,
            vertex_potential_vorticity: None,
            potential_vorticity_and_flux: None,
        }
    }

    column_fields! {
        kinetic_energy: Field,
        /// B = K + g z, or K + g η in shallow water, of the terms that are on.
        bernoulli: Field,
        /// δ = ∇·u
        divergence: Field,
        /// p, in the middle of the layer.
        pressure: Field,
        specific_volume: Field,
        /// z, in the middle of the layer.
        height: Field,
        surface_height: Flat,
        column_thickness: Flat,
        target_thickness: Field,
        /// N², at the top of each layer. It is zero at the surface.
        stratification: Field,
        /// W, the upward flow through the top of each layer.
        vertical_transport: Field,
    }

    /// ζ = ẑ·∇×u
    pub fn vorticity(&mut self) -> &'a Field<Vertex> {
        self.vorticity.get_or_insert_with(|| self.ocean.grid.vertices.scratch(&self.plan, "vorticity"))
    }

    /// q = (ζ + f)/h and F = ĥu, on edges. They are set last, after the launches that the terms have added.
    pub fn potential_vorticity_and_flux(&mut self) -> [&'a Field<Edge>; 2] {
        let (plan, grid) = (&self.plan, &self.ocean.grid);
        self.vertex_potential_vorticity.get_or_insert_with(|| grid.vertices.scratch(plan, "potential_vorticity"));
        let on_edges = || ["potential_vorticity", "flux"].map(|name| grid.edges.scratch(plan, name));
        *self.potential_vorticity_and_flux.get_or_insert_with(on_edges)
    }

    /// The thickness flux F = ĥu, if a term has asked for it.
    pub fn known_flux(&self) -> Option<&'a Field<Edge>> {
        self.potential_vorticity_and_flux.map(|[_, flux]| flux)
    }

    /// Adds the sweeps to `plan`, and then the launches that read their results.
    pub fn finish(self, plan: &mut Plan<'a>) {
        let (state, grid, terms) = (plan.keep(self.state), &self.ocean.grid, &self.ocean.settings.momentum);
        let mut columns = self.columns;
        if columns.bernoulli.is_some() {
            (columns.bernoulli_energy, columns.potential) = (terms.bernoulli_gradient, terms.pressure_gradient);
        }
        let projection = [self.projection_interval, self.projection_interval.recip()].map(Param);
        plan.for_columns(&grid.cells, diagnose_columns(state, plan.keep(columns), projection));
        let [vorticity, potential] = [self.vorticity, self.vertex_potential_vorticity].map(|it| it.map(Output::new));
        plan.parallel_for(&grid.vertices, diagnose_vertices(&state.flow, self.has_coriolis, vorticity, potential));
        plan.append(self.plan);
        if let Some((at_ends, [on_edges, flux])) =
            self.vertex_potential_vorticity.zip(self.potential_vorticity_and_flux)
        {
            plan.parallel_for(&grid.edges, diagnose_edges(&state.flow, at_ends, on_edges, flux));
        }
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
