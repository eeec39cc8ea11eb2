//! The barotropic step by predictor–corrector substeps. They span 2Δt, and their means are taken for the step's end,
//! which filters out the waves that Δt cannot resolve and makes the step first order in time.

use super::Pass;
use super::barotropic::{BarotropicResults, BarotropicScheme, BarotropicState};
use crate::grid::Grid;
use crate::processes::Ocean;
use crate::stability::{greatest_coriolis, greatest_gravity_frequency};
use crate::stepping::{BAROTROPIC_STEP, TIME_STEP};
use crate::{Error, FluxThickness, Input};
use exec_space::{Arena, At, Field, Output, Param, Plan, Real, Space, Weights, device, kernel};
use omega_decomp::Ranks;
use omega_mesh::{Cell, Edge};

/// The weight of the predicted values in the corrector.
const AHEAD: f64 = 0.5333;
/// Gravity waves are stable while ω times the substep is less than this, and inertial ones while f times it is below 1.
const STABLE_PHASE: f64 = 1.87;
/// The safety factor on the stability limit of an automatically chosen substep.
const MARGIN: f64 = 0.96;
/// Gershgorin's bound on ω², which holds on any mesh, is this many times the true one on regular hexagons.
const HEXAGON_EXCESS: f64 = 4.0 / 3.0;
/// The most substeps in one step.
const MOST_SUBSTEPS: f64 = 1e5;

/// The substeps in one plan. A step has any number of them, and its plans are replayed.
const IN_ONE_PLAN: usize = 32;

pub struct Subcycle {
    time_step: f64,
    /// The number of substeps per Δt, if the config fixes it.
    substeps: Option<usize>,
    /// The number of substeps per Δt in the present step.
    current: usize,
    /// The fewest substeps per Δt that the Coriolis force allows.
    fewest: f64,
    flux_thickness: FluxThickness,
    /// The TRiSK weights times the Coriolis parameter f.
    coriolis: Option<Weights<Edge>>,
    /// U and x between two plans.
    velocity: Field<Edge>,
    surface: Field<Cell>,
    ranks: Ranks,
}

/// What the predictor and the corrector of a substep share.
struct Substep<'a> {
    state: &'a BarotropicState,
    coriolis: Option<&'a Weights<Edge>>,
    flux_thickness: FluxThickness,
    length: Param,
}

#[device]
impl Substep<'_> {
    /// (H + x̂) U, where `surface` gives x in a cell.
    fn flux(&self, e: At<Edge>, surface: impl Fn(At<Cell>) -> Real, velocity: Real) -> Real {
        let [c1, c2] = self.state.grid.cells_on_edge.pair(e);
        (self.state.depth.at(e) + self.flux_thickness.between(surface(c1), surface(c2), velocity)) * velocity
    }
}

/// Advances `start` by the Coriolis force of `turning` and the slope of `surface`. The flux takes `ahead` of the
/// change.
#[kernel]
fn update_barotropic_velocity(
    e: At<Edge>,
    substep: &Substep<'_>,
    [start, turning]: [&Field<Edge>; 2],
    surface: &Field<Cell>,
    ahead: Param,
    next: &mut Field<Edge>,
    flux: &mut Field<Edge>,
) {
    let mut tendency = substep.state.force(surface, e);
    if let Some(weights) = substep.coriolis {
        tendency = tendency + substep.state.grid.edges_on_edge.sum(e, weights, |n| turning.at(n));
    }
    let change = tendency * substep.length;
    next.set(e, start.at(e) + change);
    flux.set(e, substep.flux(e, |c| surface.at(c), change.mul_add(ahead, start.at(e))));
}

#[kernel]
fn update_surface(
    c: At<Cell>,
    state: &BarotropicState,
    start: &Field<Cell>,
    flux: &Field<Edge>,
    time: Param,
    next: &mut Field<Cell>,
) {
    next.set(c, state.rise(c, |e| flux.at(e)).mul_add(time, start.at(c)));
}

/// Adds a substep's flux and velocity to their sums, and multiplies these by `scales`.
#[kernel]
fn add_substep(
    e: At<Edge>,
    substep: &Substep<'_>,
    [before, after]: [&Field<Cell>; 2],
    velocity: &Field<Edge>,
    is_first: bool,
    scales: Option<[Param; 2]>,
    [flux, working, end]: [&Output<Field<Edge>>; 3],
) {
    let within = |c: At<Cell>| (after.at(c) - before.at(c)).mul_add(AHEAD, before.at(c));
    let [earlier_flux, earlier] =
        if is_first { [Real::zero(), substep.state.start.at(e)] } else { [flux.at(e), end.at(e)] };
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
fn bound_frequency(c: At<Cell>, state: &BarotropicState, squared: &mut Field<Cell>) {
    let BarotropicState { grid, gravity, depth, .. } = state;
    squared.set(c, 2.0 * grid.edges_on_cell.sum(c, &grid.conductance, |e| gravity.at(e) * depth.at(e)));
}

impl Subcycle {
    /// `step` is the longest substep, if one is given. Collective.
    pub fn new(
        space: &Space,
        grid: &Grid,
        Ocean { settings, ranks, .. }: &Ocean,
        input: &Input,
        step: Option<f64>,
    ) -> Result<Self, Error> {
        let (ranks, time_step) = (ranks.clone(), settings.time_step);
        let inertial = ranks.largest(greatest_coriolis(input, settings));
        let gravity = ranks.largest(greatest_gravity_frequency(input, settings)) / HEXAGON_EXCESS.sqrt();
        let (substeps, longest) =
            (step.map(|step| (time_step / step).ceil()), (STABLE_PHASE / gravity).min(1.0 / inertial));
        if substeps.is_some_and(|substeps| time_step / substeps > longest) {
            let problem = format!(
                "the longest that is stable here is about {:.3} s; leave it out to have one chosen",
                0.999 * longest
            );
            return Err(Error::settings(BAROTROPIC_STEP.path, problem));
        }
        if substeps.unwrap_or(time_step / longest) > MOST_SUBSTEPS {
            let key = if step.is_some() { BAROTROPIC_STEP.path } else { TIME_STEP.path };
            return Err(Error::settings(key, format!("a step may have at most {MOST_SUBSTEPS} barotropic substeps")));
        }
        let coriolis = || grid.coriolis_weights(space, &input.mesh, 0.0);
        Ok(Self {
            time_step,
            substeps: substeps.map(|substeps| substeps as usize),
            current: 0,
            fewest: (inertial * time_step / MARGIN).max(1.0),
            flux_thickness: settings.thickness.flux_thickness,
            coriolis: settings.momentum.vorticity_flux.is_on.then(coriolis).transpose()?,
            velocity: grid.edges.zeros(space, "velocity")?,
            surface: grid.cells.zeros(space, "surface")?,
            ranks,
        })
    }

    /// The fewest stable substeps for the present state, so that a restart chooses the same.
    fn choose_substeps(&self, space: &mut Space, state: &BarotropicState) -> Result<usize, Error> {
        let (cells, squared) = (&state.grid.cells, &self.surface);
        space.parallel_for(cells, bound_frequency(state, squared))?;
        let mut tallies = [space.reduce(cells, squared)?];
        self.ranks.merge(&mut tallies);
        let squared = tallies[0].max();
        let substeps = squared.max(0.0).sqrt() * self.time_step / (MARGIN * STABLE_PHASE);
        if squared.is_nan() || substeps > 2.0 * MOST_SUBSTEPS {
            return Err(Error::Collapsed);
        }
        Ok(substeps.max(self.fewest).ceil() as usize)
    }
}

impl BarotropicScheme for Subcycle {
    fn step(
        &mut self,
        space: &mut Space,
        state: &BarotropicState,
        results: &BarotropicResults,
        pass: Pass,
    ) -> Result<(), Error> {
        if pass.is_first {
            self.current = self.substeps.map_or_else(|| self.choose_substeps(space, state), Ok)?;
        }
        let (Grid { cells, edges, .. }, count, length) =
            (&state.grid, 2 * self.current, self.time_step / self.current as f64);
        let (coriolis, sums, one) = (self.coriolis.as_ref(), results.outputs(), Param(1.0));
        let substep = &Substep { state, coriolis, flux_thickness: self.flux_thickness, length: Param(length) };
        for first in (1..=count).step_by(IN_ONE_PLAN) {
            let arena = Arena::default();
            let mut plan = Plan::new(&arena);
            let (mut velocity, mut surface) =
                if first == 1 { (&state.start, &state.surface) } else { (&self.velocity, &self.surface) };
            let [predicted, flux] = ["predicted_velocity", "flux"].map(|name| edges.scratch(&plan, name));
            let within = cells.scratch(&plan, "predicted_surface");
            for number in (first..=count).take(IN_ONE_PLAN) {
                let (corrected, end) = (edges.scratch(&plan, "velocity"), cells.scratch(&plan, "surface"));
                let predict =
                    update_barotropic_velocity(substep, [velocity; 2], surface, Param(AHEAD), predicted, flux);
                plan.parallel_for(edges, predict);
                plan.parallel_for(cells, update_surface(state, surface, flux, Param(AHEAD * length), within));
                let correct = update_barotropic_velocity(substep, [velocity, predicted], within, one, corrected, flux);
                plan.parallel_for(edges, correct);
                plan.parallel_for(cells, update_surface(state, surface, flux, Param(length), end));
                let scales = (number == count).then(|| [count, count + 1].map(|terms| Param(1.0 / terms as f64)));
                plan.parallel_for(edges, add_substep(substep, [surface, end], corrected, number == 1, scales, sums));
                (velocity, surface) = (corrected, end);
            }
            plan.swap(&self.velocity, velocity);
            plan.swap(&self.surface, surface);
            space.run(plan)?;
        }
        Ok(())
    }
}
