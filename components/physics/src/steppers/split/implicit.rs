//! The semi-implicit barotropic step. With a = θΔt, the values V and z at that time satisfy
//!
//! ```text
//! V = Uⁿ + a (C(V) − gₑ ∇z + G)        z = xⁿ + a (S − ∇·(H V))
//! ```
//!
//! Two sweeps of the first equation take care of the Coriolis force C. The change y of z that then satisfies the
//! second solves A y − A a² ∇·(gₑ H ∇y) = r, which is symmetric and positive definite.

use super::Pass;
use super::barotropic::{BarotropicResults, BarotropicScheme, BarotropicState};
use crate::grid::Grid;
use crate::processes::Ocean;
use crate::stability::greatest_coriolis;
use crate::stepping::{RELATIVE_TOLERANCE, TIME_STEP};
use crate::{Error, GRAVITY, ImplicitStep, Input};
use exec_space::{Arena, At, Field, Flat, Output, Plan, Precision, Real, Space, Weights, device, kernel};
use omega_decomp::Part;
use omega_mesh::{Cell, Edge, Id};
use omega_solver::{Algorithm, Matrix, Solver, Stopping};

/// What a solve leaves undone becomes noise in the surface, which the next step can multiply by μ. So each solve must
/// reduce its error by this over μ.
const STABLE_GAIN: f64 = 0.1;
/// The tolerance of Chebyshev's iteration, which bounds every mode, and of the others, which bound only a norm.
const EVERY_MODE: f64 = 1e-4;
const NORM_ONLY: f64 = 1e-8;

pub struct Implicit {
    choice: ImplicitStep,
    /// a = θΔt
    interval: f64,
    /// W (f + f′)/2
    coriolis: Option<Weights<Edge>>,
    area: Flat<Cell>,
    /// V, after both sweeps.
    velocity: Field<Edge>,
    /// z − xⁿ, which a later pass starts from.
    displacement: Field<Cell>,
    residual: Field<Cell>,
    solver: Solver,
}

struct ThetaStep<'a> {
    state: &'a BarotropicState,
    coriolis: Option<&'a Weights<Edge>>,
    /// z − xⁿ, unless it is zero.
    displacement: Option<&'a Field<Cell>>,
    interval: f64,
}

#[device]
impl ThetaStep<'_> {
    /// C(V) = Σ W (f + f′)/2 min(H, H′) V′/H, which does no work even where H jumps.
    fn coriolis_force(&self, velocity: &Field<Edge>, e: At<Edge>) -> Option<Real> {
        let (weights, BarotropicState { grid, depth, .. }) = (self.coriolis?, self.state);
        Some(grid.edges_on_edge.sum(e, weights, |n| depth.at(e).min(depth.at(n)) * velocity.at(n)) / depth.at(e))
    }

    fn force_of_displacement(&self, e: At<Edge>) -> Option<Real> {
        Some(-self.state.gravity.at(e) * self.state.grid.grad(self.displacement?, e))
    }
}

#[kernel]
fn iterate_velocity(e: At<Edge>, step: &ThetaStep<'_>, last: &Field<Edge>, next: &mut Field<Edge>) {
    let tendency =
        step.state.force(&step.state.surface, e) + step.force_of_displacement(e) + step.coriolis_force(last, e);
    next.set(e, tendency.mul_add(step.interval, step.state.start.at(e)));
}

/// Recovers V from the velocity at the `end` of the step.
#[kernel]
fn recover_velocity(e: At<Edge>, state: &BarotropicState, end: &Field<Edge>, theta: f64, velocity: &mut Field<Edge>) {
    velocity.set(e, (end.at(e) - state.start.at(e)).mul_add(theta, state.start.at(e)));
}

/// k = a² gₑ H l/d. A column without water has none.
#[kernel]
fn couple_columns(e: At<Edge>, state: &BarotropicState, interval: f64, couplings: &mut Field<Edge>) {
    let BarotropicState { grid, gravity, depth, .. } = state;
    let stiffness = gravity.at(e) * depth.at(e) * grid.inverse_spacing.at(e) / grid.inverse_length.at(e);
    couplings.set(e, depth.at(e).gt(0.0).select(interval * interval * stiffness, f64::NAN));
}

/// r = A (xⁿ − z + a (S − ∇·(H V)))
#[kernel]
fn find_imbalance(c: At<Cell>, step: &ThetaStep<'_>, area: &Flat<Cell>, velocity: &Field<Edge>, out: &mut Field<Cell>) {
    let mut missing = step.interval * step.state.rise(c, |e| step.state.depth.at(e) * velocity.at(e));
    if let Some(displacement) = step.displacement {
        missing = missing - displacement.at(c);
    }
    out.set(c, area.at(c) * missing);
}

#[kernel]
fn correct_velocity(
    e: At<Edge>,
    state: &BarotropicState,
    velocity: &Field<Edge>,
    change: &Field<Cell>,
    [interval, theta]: [f64; 2],
    [flux, working, end]: [&Output<Field<Edge>>; 3],
) {
    let weighted = (-interval * state.gravity.at(e)).mul_add(state.grid.grad(change, e), velocity.at(e));
    let (start, gain) = (state.start.at(e), (weighted - state.start.at(e)) / theta);
    flux.set(e, state.depth.at(e) * weighted);
    working.set(e, gain.mul_add(0.5, start));
    end.set(e, start + gain);
}

#[kernel]
fn correct_surface(c: At<Cell>, change: &Field<Cell>, is_first: bool, displacement: &mut Field<Cell>) {
    displacement.set(c, if is_first { change.at(c) } else { displacement.at(c) + change.at(c) });
}

impl Implicit {
    /// Collective.
    pub fn new(
        space: &mut Space,
        grid: &Grid,
        Ocean { settings, ranks, .. }: &Ocean,
        input: &Input,
        part: &Part,
        choice: ImplicitStep,
    ) -> Result<Self, Error> {
        let interval = choice.theta * settings.time_step;
        let longest = choice.greatest_turn() / ranks.largest(greatest_coriolis(input, settings));
        if settings.time_step > longest {
            let problem = format!("with Theta {}, the Coriolis force allows at most {longest:.0} s", choice.theta);
            return Err(Error::settings(TIME_STEP.path, problem));
        }
        let factor = if settings.has_gravity_waves() { interval * interval * GRAVITY } else { 0.0 };
        let matrix = resting_matrix(grid, input, part, factor);
        let gain =
            |row: usize| 2.0 * matrix.couplings[row].iter().map(|entry| entry.1).sum::<f64>() / matrix.areas[row];
        let loosest = STABLE_GAIN / ranks.largest((0..matrix.owned()).map(gain).fold(0.0, f64::max));
        if choice.relative_tolerance.is_some_and(|tolerance| tolerance > loosest) {
            let problem = format!(
                "with this TimeStep the loosest that is stable is about {:.2e}; leave it out to have one chosen",
                0.995 * loosest
            );
            return Err(Error::settings(RELATIVE_TOLERANCE.path, problem));
        }
        let coriolis = || grid.coriolis_weights(space, &input.mesh, 0.5);
        Ok(Self {
            choice,
            interval,
            coriolis: settings.momentum.vorticity_flux.is_on.then(coriolis).transpose()?,
            area: grid.cells.flat(space, "area", |cell| input.mesh.cells.area[cell])?,
            velocity: grid.edges.zeros(space, "velocity")?,
            displacement: grid.cells.zeros(space, "displacement")?,
            residual: grid.cells.zeros(space, "residual")?,
            solver: Solver::new(space, &matrix, choice.method, ranks)?,
        })
    }

    /// `gain` is μ. Single precision cannot reach the tolerance of the Krylov methods, so it takes Chebyshev's.
    fn stopping(&self, gain: f64, precision: Precision) -> Stopping {
        let ImplicitStep { relative_tolerance, absolute_tolerance, max_iterations, method, .. } = self.choice;
        let every_mode = method.algorithm == Algorithm::Chebyshev || precision == Precision::F32;
        Stopping {
            relative: relative_tolerance
                .unwrap_or(if every_mode { EVERY_MODE } else { NORM_ONLY })
                .min(STABLE_GAIN / gain),
            absolute: absolute_tolerance,
            max_iterations,
            allow_round_off: relative_tolerance.is_none(),
        }
    }
}

impl BarotropicScheme for Implicit {
    fn step(
        &mut self,
        space: &mut Space,
        state: &BarotropicState,
        results: &BarotropicResults,
        pass: Pass,
    ) -> Result<(), Error> {
        let (Grid { cells, edges, edges_on_cell, .. }, interval, theta) =
            (&state.grid, self.interval, self.choice.theta);
        let displacement = (!pass.is_first).then_some(&self.displacement);
        let (step, arena) =
            (&ThetaStep { state, coriolis: self.coriolis.as_ref(), displacement, interval }, Arena::default());
        let mut plan = Plan::new(&arena);
        let [couplings, recovered, once] = ["couplings", "velocity", "velocity"].map(|name| edges.scratch(&plan, name));
        plan.parallel_for(edges, couple_columns(state, interval, couplings));
        self.solver.set_couplings(&mut plan, edges_on_cell, couplings);
        if !pass.is_first {
            plan.parallel_for(edges, recover_velocity(state, &results.end, theta, recovered));
        }
        plan.parallel_for(edges, iterate_velocity(step, if pass.is_first { &state.start } else { recovered }, once));
        plan.parallel_for(edges, iterate_velocity(step, once, &self.velocity));
        plan.parallel_for(cells, find_imbalance(step, &self.area, &self.velocity, &self.residual));
        space.run(plan)?;

        let gain = self.solver.follow_couplings(space)?;
        if !gain.is_finite() {
            return Err(Error::Collapsed);
        }
        let stopping = self.stopping(gain, space.precision());
        self.solver.solve(space, &self.residual, stopping)?;
        let change = self.solver.solution();
        let correction = correct_velocity(state, &self.velocity, change, [interval, theta], results.outputs());
        space.parallel_for(edges, correction)?;
        if !pass.is_last {
            space.parallel_for(cells, correct_surface(change, pass.is_first, &self.displacement))?;
        }
        Ok(())
    }
}

/// The matrix of the ocean at rest, with k = `factor` H l/d. It does not depend on the state, so a restart builds
/// the same preconditioner. Collective.
fn resting_matrix(grid: &Grid, Input { mesh, vertical, .. }: &Input, part: &Part, factor: f64) -> Matrix {
    let couplings = (0..mesh.edges.points.count()).map(|edge| {
        let (sides, open) = (mesh.edges.cells[edge], vertical.wet_in_all(mesh.edges.cells[edge]));
        let depth = |cell: &Id<Cell>| {
            open.clone().map(|layer| vertical.reference_thickness[[cell.index(), layer]]).sum::<f64>()
        };
        0.5 * sides.iter().flatten().map(depth).sum::<f64>() * factor * mesh.edges.length[edge]
            / mesh.edges.spacing[edge]
    });
    grid.helmholtz_matrix(mesh, part, &Vec::from_iter(couplings))
}
