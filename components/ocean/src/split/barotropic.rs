//! The fast system, on a grid of one layer:
//!
//! ```text
//! ∂U/∂t = f U⊥ − gₑ ∇x + G        ∂x/∂t = −∇·(H U) + S
//! ```
//!
//! x is the column's pseudo-thickness less that of the working state. G then holds the working state's whole pressure
//! force, and the large steric part of the column's mass never meets a gradient or a tolerance.

use super::baroclinic::Outcome;
use super::implicit::Implicit;
use super::subcycle::Subcycle;
use super::{OWN, Pass};
use crate::exchange::Exchange;
use crate::grid::Grid;
use crate::manufactured::Sources;
use crate::model::{Fixed, Ocean};
use crate::{BarotropicStepper, Error, GRAVITY, Input};
use exec_space::{At, Field, Flat, Output, Real, Space, device, kernel};
use omega_decomp::{Halo, Part};
use omega_mesh::{Cell, Edge};

/// What the layers hand to the barotropic step.
pub struct Slow<'a> {
    pub ocean: &'a Ocean,
    /// Uⁿ
    pub mean_velocity: &'a Flat<Edge>,
    /// Δt G
    pub change: &'a Flat<Edge>,
    /// H
    pub depth: &'a Flat<Edge>,
}

/// What is frozen during one barotropic step. All of it is right in the halo too.
pub struct Fast {
    pub grid: Grid,
    /// Uⁿ
    pub start: Field<Edge>,
    /// G
    pub forcing: Field<Edge>,
    /// H
    pub depth: Field<Edge>,
    /// gₑ, which is g times the mean of ρ₀α over the two columns, or 0 if the terms that are on allow no gravity wave.
    pub gravity: Field<Edge>,
    /// xⁿ
    pub surface: Field<Cell>,
    /// S, if there is a source of mass.
    pub inflow: Option<Field<Cell>>,
}

/// What a barotropic step leaves.
pub struct Results {
    /// F
    pub flux: Field<Edge>,
    /// U*
    pub working: Field<Edge>,
    /// Uⁿ⁺¹
    pub end: Field<Edge>,
}

enum Scheme {
    Subcycle(Box<Subcycle>),
    Implicit(Box<Implicit>),
}

pub struct Barotropic {
    fast: Fast,
    /// Σ hⁿ
    start_thickness: Field<Cell>,
    /// The number of wet layers, if they have a source of mass.
    layers: Option<Flat<Cell>>,
    results: Results,
    halo: Option<Halo>,
    scheme: Scheme,
}

#[device]
impl Fast {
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

#[device]
impl Slow<'_> {
    /// ρ₀α, averaged over a column's mass.
    fn relative_volume(&self, c: At<Cell>) -> Real {
        let Ocean { fixed, auxiliary, .. } = self.ocean;
        (auxiliary.surface_height.at(c) + fixed.coordinate.bottom_depth.at(c)) / auxiliary.column_thickness.at(c)
    }
}

#[kernel]
fn freeze_edges(e: At<Edge>, grid: &Grid, slow: &Slow<'_>, out: [&Output<Field<Edge>>; 4]) {
    let ([start, forcing, depth, gravity], settings) = (out, &slow.ocean.fixed.settings);
    start.set(e, slow.mean_velocity.at(e));
    forcing.set(e, slow.change.at(e) / settings.time_step);
    depth.set(e, slow.depth.at(e));
    if settings.has_gravity_waves() {
        let [c1, c2] = grid.cells_on_edge.pair(e);
        gravity.set(e, 0.5 * GRAVITY * (slow.relative_volume(c1) + slow.relative_volume(c2)));
    }
}

#[kernel]
fn freeze_cells(
    c: At<Cell>,
    (thickness, is_start): (&Flat<Cell>, bool),
    start_thickness: &mut Field<Cell>,
    surface: &mut Field<Cell>,
) {
    if is_start {
        start_thickness.set(c, thickness.at(c));
    }
    surface.set(c, start_thickness.at(c) - thickness.at(c));
}

/// Every one of the `layers` has the same source.
#[kernel]
fn freeze_inflow(c: At<Cell>, sources: Sources<'_>, layers: &Flat<Cell>, inflow: &mut Field<Cell>) {
    inflow.set(c, layers.at(c) * sources.thickness(c));
}

impl Barotropic {
    /// Collective.
    pub fn new(space: &mut Space, fixed: &Fixed, exchange: &Exchange, input: (&Input, &Part)) -> Result<Self, Error> {
        let (Input { mesh, vertical, .. }, settings) = (input.0, &fixed.settings);
        let grid = fixed.grid.flattened(space, mesh)?;
        let (on_edges, on_cells) = (|name| grid.edges.zeros(space, name), |name| grid.cells.zeros(space, name));
        let layers = || grid.cells.flat(space, "layers", |cell| vertical.wet[cell].len() as f64);
        let source = || -> exec_space::Result<_> { Ok((layers()?, on_cells("inflow")?)) };
        let (layers, inflow) = fixed.wave.as_ref().map(|_| source()).transpose()?.unzip();
        let results = Results { flux: on_edges("flux")?, working: on_edges("working")?, end: on_edges("end")? };
        let (start_thickness, rings) = (on_cells("start_thickness")?, input.1.rings as i32);
        let halo = exchange.channel(space, &grid, (1, rings), (5, rings - 1))?;
        let fast = Fast {
            start: on_edges("start")?,
            forcing: on_edges("forcing")?,
            depth: on_edges("depth")?,
            gravity: on_edges("gravity")?,
            surface: on_cells("surface")?,
            inflow,
            grid,
        };
        let scheme = match settings.splitting.barotropic {
            BarotropicStepper::Subcycled { step } => {
                Scheme::Subcycle(Box::new(Subcycle::new(space, (&fast.grid, exchange), (input.0, settings), step)?))
            }
            BarotropicStepper::Implicit(choice) => {
                Scheme::Implicit(Box::new(Implicit::new(space, (&fast.grid, exchange), (input, settings), choice)?))
            }
        };
        Ok(Self { fast, start_thickness, layers, results, halo, scheme })
    }

    /// Collective.
    pub fn step(&mut self, space: &mut Space, slow: &Slow, pass: Pass) -> Result<(), Error> {
        let Fast { grid, start, forcing, depth, gravity, surface, inflow } = &mut self.fast;
        let frozen = [&mut *start, forcing, depth, gravity].map(Output::new);
        space.parallel_for(grid.edges.within(OWN), freeze_edges(grid, slow, frozen))?;
        let thickness = (&slow.ocean.auxiliary.column_thickness, pass.first);
        space.parallel_for(grid.cells.within(OWN), freeze_cells(thickness, &mut self.start_thickness, surface))?;
        if let (Some(wave), Some(layers), Some(inflow)) = (&slow.ocean.fixed.wave, &self.layers, inflow) {
            space.parallel_for(&grid.cells.domain, freeze_inflow(wave.at_time(pass.time), layers, inflow))?;
        }
        if let Some(halo) = &mut self.halo {
            halo.exchange(space, &mut [surface], &mut [start, forcing, depth, gravity, &mut self.results.end])?;
        }
        match &mut self.scheme {
            Scheme::Subcycle(scheme) => scheme.step(space, &self.fast, &mut self.results, pass),
            Scheme::Implicit(scheme) => scheme.step(space, &self.fast, &mut self.results, pass),
        }
    }

    /// Uⁿ
    pub fn start(&self) -> &Flat<Edge> {
        self.fast.start.flat()
    }

    pub fn outcome(&self) -> Outcome<'_> {
        let Results { flux, working, end } = &self.results;
        Outcome { flux: flux.flat(), working: working.flat(), end: end.flat() }
    }
}
