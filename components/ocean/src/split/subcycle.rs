//! The barotropic step by predictor–corrector substeps. They span 2Δt, and their means are taken for the step's end,
//! which filters out the waves that Δt cannot resolve and makes the step first order in time.

use super::barotropic::{Fast, Results};
use super::{OWN, Pass};
use crate::band::Band;
use crate::exchange::Exchange;
use crate::grid::Grid;
use crate::stability::{greatest_coriolis, greatest_gravity_frequency};
use crate::{Error, FluxThickness, Input, Settings};
use exec_space::{At, Field, Output, Param, Real, Space, Weights, device, kernel};
use omega_decomp::{Halo, Ranks};
use omega_mesh::{Cell, Edge};

/// w, the weight of the predicted values.
const AHEAD: f64 = 0.5333;
/// Gravity waves are stable while ω times the substep is less than this, and inertial ones while f times it is below 1.
const STABLE_PHASE: f64 = 1.87;
/// What a chosen substep leaves of that.
const MARGIN: f64 = 0.96;
/// Gershgorin's bound on ω², which holds on any mesh, is this many times the true one on regular hexagons.
const HEXAGON_EXCESS: f64 = 4.0 / 3.0;
/// The most substeps in one step.
const MOST_SUBSTEPS: f64 = 1e5;

const KEY: &str = "TimeIntegration.ModeSplitShare.BtrTimeStep";

pub struct Subcycle {
    time_step: f64,
    /// M, if it is given.
    substeps: Option<usize>,
    /// That of this step.
    current: usize,
    /// The fewest that the Coriolis force allows.
    fewest: f64,
    flux_thickness: FluxThickness,
    /// W f
    coriolis: Option<Weights<Edge>>,
    /// U, its prediction and its correction.
    velocity: [Field<Edge>; 3],
    /// x, its value within the substep and at the end.
    surface: [Field<Cell>; 3],
    flux: Field<Edge>,
    halo: Option<Halo>,
    ranks: Ranks,
}

/// What both halves of a substep use.
struct Substep<'a> {
    fast: &'a Fast,
    coriolis: Option<&'a Weights<Edge>>,
    flux_thickness: FluxThickness,
    length: Param,
}

#[device]
impl Substep<'_> {
    /// (H + x̂) U, where `surface` gives x in a cell.
    fn flux(&self, e: At<Edge>, surface: impl Fn(At<Cell>) -> Real, velocity: Real) -> Real {
        let [c1, c2] = self.fast.grid.cells_on_edge.pair(e);
        (self.fast.depth.at(e) + self.flux_thickness.between(surface(c1), surface(c2), velocity)) * velocity
    }
}

/// Moves `start` on with the forces of `turning` and `surface`. The flux takes the share `ahead` of that change.
#[kernel]
fn push_column(
    e: At<Edge>,
    substep: &Substep<'_>,
    ([start, turning], surface): ([&Field<Edge>; 2], &Field<Cell>),
    ahead: Param,
    next: &mut Field<Edge>,
    flux: &mut Field<Edge>,
) {
    let mut tendency = substep.fast.force(surface, e);
    if let Some(weights) = substep.coriolis {
        tendency = tendency + substep.fast.grid.edges_on_edge.sum(e, weights, |n| turning.at(n));
    }
    let change = tendency * substep.length;
    next.set(e, start.at(e) + change);
    flux.set(e, substep.flux(e, |c| surface.at(c), change.mul_add(ahead, start.at(e))));
}

#[kernel]
fn lift_surface(
    c: At<Cell>,
    fast: &Fast,
    start: &Field<Cell>,
    flux: &Field<Edge>,
    time: Param,
    next: &mut Field<Cell>,
) {
    next.set(c, fast.rise(c, |e| flux.at(e)).mul_add(time, start.at(c)));
}

/// Adds a substep's flux and velocity to their sums, and multiplies these by `scales`.
#[kernel]
fn add_substep(
    e: At<Edge>,
    substep: &Substep<'_>,
    ([before, after], velocity): ([&Field<Cell>; 2], &Field<Edge>),
    (is_first, scales): (bool, Option<[Param; 2]>),
    [flux, working, end]: [&Output<Field<Edge>>; 3],
) {
    let within = |c: At<Cell>| (after.at(c) - before.at(c)).mul_add(AHEAD, before.at(c));
    let [earlier_flux, earlier] =
        if is_first { [Real::zero(), substep.fast.start.at(e)] } else { [flux.at(e), end.at(e)] };
    let mut sums = [earlier_flux + substep.flux(e, within, velocity.at(e)), earlier + velocity.at(e)];
    if let Some(scales) = scales {
        sums = [sums[0] * scales[0], sums[1] * scales[1]];
        working.set(e, sums[1]);
    }
    flux.set(e, sums[0]);
    end.set(e, sums[1]);
}

/// Gershgorin's bound on ω².
#[kernel]
fn bound_frequency(c: At<Cell>, fast: &Fast, squared: &mut Field<Cell>) {
    let Fast { grid, gravity, depth, .. } = fast;
    squared.set(c, 2.0 * grid.edges_on_cell.sum(c, &grid.conductance, |e| gravity.at(e) * depth.at(e)));
}

impl Subcycle {
    /// `step` is the longest substep, if one is given. Collective.
    pub fn new(
        space: &Space,
        (grid, exchange): (&Grid, &Exchange),
        (input, settings): (&Input, &Settings),
        step: Option<f64>,
    ) -> Result<Self, Error> {
        let (ranks, time_step) = (exchange.ranks.clone(), settings.time_step);
        let inertial = ranks.tally(greatest_coriolis(input, settings)).max();
        let gravity = ranks.tally(greatest_gravity_frequency(input, settings)).max() / HEXAGON_EXCESS.sqrt();
        let (substeps, longest) =
            (step.map(|step| (time_step / step).ceil()), (STABLE_PHASE / gravity).min(1.0 / inertial));
        if substeps.is_some_and(|substeps| time_step / substeps > longest) {
            let problem = format!(
                "the longest that is stable here is about {:.3} s; leave it out to have one chosen",
                0.999 * longest
            );
            return Err(Error::settings(KEY, problem));
        }
        if substeps.unwrap_or(time_step / longest) > MOST_SUBSTEPS {
            let key = if step.is_some() { KEY } else { "TimeIntegration.TimeStep" };
            return Err(Error::settings(key, format!("a step may have at most {MOST_SUBSTEPS} barotropic substeps")));
        }
        let coriolis = || grid.coriolis_weights(space, &input.mesh, 0.0);
        let (on_edges, on_cells) = (|name| grid.edges.zeros(space, name), || grid.cells.zeros(space, "surface"));
        Ok(Self {
            time_step,
            substeps: substeps.map(|substeps| substeps as usize),
            current: 0,
            fewest: (inertial * time_step / MARGIN).max(1.0),
            flux_thickness: settings.thickness.flux_thickness,
            coriolis: settings.momentum.vorticity_flux.then(coriolis).transpose()?,
            velocity: [on_edges("velocity")?, on_edges("velocity")?, on_edges("velocity")?],
            surface: [on_cells()?, on_cells()?, on_cells()?],
            flux: on_edges("flux")?,
            halo: exchange.channel(space, grid, (1, 3), (1, 2))?,
            ranks,
        })
    }

    /// The fewest stable substeps for the present state, so that a restart chooses the same.
    fn choose_substeps(&mut self, space: &mut Space, fast: &Fast) -> Result<usize, Error> {
        let (cells, squared) = (&fast.grid.cells, &mut self.surface[0]);
        space.parallel_for(cells.within(OWN), bound_frequency(fast, squared))?;
        let mut tallies = [space.reduce(cells.within(OWN), squared)?];
        self.ranks.merge(&mut tallies);
        let squared = tallies[0].max();
        let substeps = squared.max(0.0).sqrt() * self.time_step / (MARGIN * STABLE_PHASE);
        if squared.is_nan() || substeps > 2.0 * MOST_SUBSTEPS {
            return Err(Error::Collapsed);
        }
        Ok(substeps.max(self.fewest).ceil() as usize)
    }

    /// Collective.
    pub fn step(&mut self, space: &mut Space, fast: &Fast, results: &mut Results, pass: Pass) -> Result<(), Error> {
        if pass.first {
            self.current = self.substeps.map_or_else(|| self.choose_substeps(space, fast), Ok)?;
        }
        let (Grid { cells, edges, .. }, count) = (&fast.grid, 2 * self.current);
        let (length, flux) = (self.time_step / self.current as f64, &mut self.flux);
        let substep = &Substep {
            fast,
            coriolis: self.coriolis.as_ref(),
            flux_thickness: self.flux_thickness,
            length: Param(length),
        };
        // The predictor reads one ring more than the corrector.
        let wide = Band::up_to(1);
        for number in 1..=count {
            let ([velocity, predicted, corrected], [surface, within, lifted]) = (&mut self.velocity, &mut self.surface);
            let (velocity, surface) = if number == 1 { (&fast.start, &fast.surface) } else { (&*velocity, &*surface) };
            let state = ([velocity, velocity], surface);
            space.parallel_for(edges.within(wide), push_column(substep, state, Param(AHEAD), predicted, flux))?;
            space.parallel_for(cells.within(wide), lift_surface(fast, surface, flux, Param(AHEAD * length), within))?;
            let state = ([velocity, &*predicted], &*within);
            space.parallel_for(edges.within(OWN), push_column(substep, state, Param(1.0), corrected, flux))?;
            space.parallel_for(cells.within(OWN), lift_surface(fast, surface, flux, Param(length), lifted))?;
            if let Some(halo) = &mut self.halo {
                halo.exchange(space, &mut [lifted], &mut [corrected])?;
            }

            let scales = (number == count).then(|| [count, count + 1].map(|terms| Param(1.0 / terms as f64)));
            let sums = [&mut results.flux, &mut results.working, &mut results.end].map(Output::new);
            let kernel = add_substep(substep, ([surface, lifted], corrected), (number == 1, scales), sums);
            space.parallel_for(edges.within(OWN), kernel)?;
            self.velocity.swap(0, 2);
            self.surface.swap(0, 2);
        }
        Ok(())
    }
}
