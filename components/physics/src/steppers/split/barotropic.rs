//! The fast system, on a grid of one layer:
//!
//! ```text
//! ∂U/∂t = f U⊥ − gₑ ∇x + G        ∂x/∂t = −∇·(H U) + S
//! ```
//!
//! x is the column's pseudo-thickness less that of the working state. G then holds the working state's whole pressure
//! force, and the large steric part of the column's mass never meets a gradient or a tolerance.

use super::Pass;
use crate::grid::Grid;
use crate::processes::Ocean;
use crate::processes::sources::Sources;
use crate::{Error, GRAVITY, Input};
use exec_space::{AnyField, At, Field, Flat, Output, Plan, Real, Space, device, kernel};
use omega_mesh::{Cell, Edge};

/// A way to take the fast system through one step.
pub trait BarotropicScheme: Send {
    /// Collective.
    fn step(
        &mut self,
        space: &mut Space,
        state: &BarotropicState,
        results: &BarotropicResults,
        pass: Pass,
    ) -> Result<(), Error>;
}

/// What the layers hand to the barotropic step.
#[derive(Clone, Copy)]
pub struct SlowForcing<'a> {
    pub ocean: &'a Ocean,
    /// Uⁿ
    pub barotropic_velocity: &'a Flat<Edge>,
    /// Δt G, the change of U due to the slow forcing.
    pub change: &'a Flat<Edge>,
    /// H = Σ ĥ, the column's thickness on edges.
    pub depth: &'a Flat<Edge>,
    /// Σh of the working state, and its η if there are gravity waves.
    pub column_thickness: &'a Flat<Cell>,
    pub surface_height: Option<&'a Flat<Cell>>,
}

/// What is frozen during one barotropic step.
pub struct BarotropicState {
    pub grid: Grid,
    /// Uⁿ, the barotropic velocity at the start of the step.
    pub start: Field<Edge>,
    /// G, the slow forcing, in m/s².
    pub forcing: Field<Edge>,
    /// H = Σ ĥ, the column's thickness on edges.
    pub depth: Field<Edge>,
    /// gₑ, which is g times the mean of ρ₀α over the two columns, or 0 if the terms that are on allow no gravity wave.
    pub gravity: Field<Edge>,
    /// xⁿ, the column's thickness at the start of the step less that of the working state.
    pub surface: Field<Cell>,
    /// S, if there is a source of mass.
    pub inflow: Option<Field<Cell>>,
}

/// What a barotropic step leaves.
pub struct BarotropicResults {
    /// F, the column's thickness flux, averaged over the step.
    pub flux: Field<Edge>,
    /// U*, the barotropic velocity of the next working state.
    pub working: Field<Edge>,
    /// Uⁿ⁺¹
    pub end: Field<Edge>,
}

pub struct Barotropic {
    pub state: BarotropicState,
    /// Σ hⁿ
    start_thickness: Field<Cell>,
    pub results: BarotropicResults,
}

#[device]
impl BarotropicState {
    /// G − gₑ ∇x
    pub fn force(&self, surface: &Field<Cell>, e: At<Edge>) -> Real {
        self.forcing.at(e) - self.gravity.at(e) * self.grid.grad(surface, e)
    }

    /// S − ∇·F
    pub fn rise(&self, c: At<Cell>, flux: impl Fn(At<Edge>) -> Real) -> Real {
        let convergence = -self.grid.edges_on_cell.sum(c, &self.grid.outward_length, flux);
        if let Some(inflow) = &self.inflow { convergence + inflow.at(c) } else { convergence }
    }
}

#[kernel]
fn freeze_edges(e: At<Edge>, slow: &SlowForcing<'_>, state: &BarotropicState) {
    let BarotropicState { grid, start, forcing, depth, gravity, .. } = state;
    Output::new(start).set(e, slow.barotropic_velocity.at(e));
    Output::new(forcing).set(e, slow.change.at(e) / slow.ocean.settings.time_step);
    Output::new(depth).set(e, slow.depth.at(e));
    if let Some(surface_height) = slow.surface_height {
        // ρ₀α, averaged over a column's mass.
        let relative_volume = |c: At<Cell>| {
            (surface_height.at(c) + slow.ocean.coordinate.bottom_depth.at(c)) / slow.column_thickness.at(c)
        };
        let [c1, c2] = grid.cells_on_edge.pair(e);
        Output::new(gravity).set(e, 0.5 * GRAVITY * (relative_volume(c1) + relative_volume(c2)));
    }
}

#[kernel]
fn freeze_cells(
    c: At<Cell>,
    thickness: &Flat<Cell>,
    is_start: bool,
    start_thickness: &mut Field<Cell>,
    surface: &mut Field<Cell>,
) {
    if is_start {
        start_thickness.set(c, thickness.at(c));
    }
    surface.set(c, start_thickness.at(c) - thickness.at(c));
}

#[kernel]
fn freeze_inflow(c: At<Cell>, sources: Sources<'_>, inflow: &mut Field<Cell>) {
    if let Some(source) = sources.column_thickness(c) {
        inflow.set(c, source);
    }
}

impl Barotropic {
    pub fn new(space: &Space, ocean: &Ocean, Input { mesh, .. }: &Input) -> exec_space::Result<Self> {
        let grid = ocean.grid.flattened(space, mesh)?;
        let (on_edges, on_cells) = (|name| grid.edges.zeros(space, name), |name| grid.cells.zeros(space, name));
        let inflow = ocean.sources.add_water().then(|| on_cells("inflow")).transpose()?;
        Ok(Self {
            start_thickness: on_cells("start_thickness")?,
            results: BarotropicResults {
                flux: on_edges("flux")?,
                working: on_edges("working")?,
                end: on_edges("end")?,
            },
            state: BarotropicState {
                start: on_edges("start")?,
                forcing: on_edges("forcing")?,
                depth: on_edges("depth")?,
                gravity: on_edges("gravity")?,
                surface: on_cells("surface")?,
                inflow,
                grid,
            },
        })
    }

    /// Sets the state for the barotropic step of a pass.
    pub fn freeze<'a>(&'a self, plan: &mut Plan<'a>, slow: SlowForcing<'a>, pass: Pass<'a>) {
        let BarotropicState { grid, surface, inflow, .. } = &self.state;
        plan.parallel_for(&grid.edges, freeze_edges(plan.keep(slow), &self.state));
        let on_cells = freeze_cells(slow.column_thickness, pass.is_first, &self.start_thickness, surface);
        plan.parallel_for(&grid.cells, on_cells);
        if let Some(inflow) = inflow {
            plan.parallel_for(&grid.cells, freeze_inflow(slow.ocean.sources.at(pass.time), inflow));
        }
    }
}

impl BarotropicResults {
    pub fn listed(&self) -> [&dyn AnyField; 3] {
        [&self.flux, &self.working, &self.end]
    }

    pub fn outputs(&self) -> [&Output<Field<Edge>>; 3] {
        [&self.flux, &self.working, &self.end].map(Output::new)
    }
}
