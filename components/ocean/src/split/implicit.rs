//! The semi-implicit barotropic step. With a = θΔt, the values V and z at that time satisfy
//!
//! ```text
//! V = Uⁿ + a (C(V) − gₑ ∇z + G)        z = xⁿ + a (S − ∇·(H V))
//! ```
//!
//! Two sweeps of the first equation take care of the Coriolis force C. The change y of z that then satisfies the
//! second solves A y − A a² ∇·(gₑ H ∇y) = r, which is symmetric and positive definite.

use super::barotropic::{Fast, Results};
use super::{OWN, Pass};
use crate::band::Band;
use crate::exchange::Exchange;
use crate::grid::Grid;
use crate::stability::greatest_coriolis;
use crate::{Error, GRAVITY, ImplicitStep, Input, Settings};
use exec_space::{At, Field, Flat, Output, Precision, Real, Space, Weights, device, kernel};
use omega_decomp::{HostHalo, Part, Source};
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
    /// a
    interval: f64,
    /// W (f + f′)/2
    coriolis: Option<Weights<Edge>>,
    area: Flat<Cell>,
    /// V, after each sweep.
    velocity: [Field<Edge>; 2],
    /// z − xⁿ, which a later pass starts from.
    rise: Field<Cell>,
    couplings: Field<Edge>,
    residual: Field<Cell>,
    solver: Solver,
}

struct Weighted<'a> {
    fast: &'a Fast,
    coriolis: Option<&'a Weights<Edge>>,
    /// z − xⁿ, unless it is zero.
    rise: Option<&'a Field<Cell>>,
    interval: f64,
}

#[device]
impl Weighted<'_> {
    /// C(V) = Σ W (f + f′)/2 min(H, H′) V′/H, which does no work even where H jumps.
    fn coriolis_force(&self, velocity: &Field<Edge>, e: At<Edge>) -> Option<Real> {
        let (weights, Fast { grid, depth, .. }) = (self.coriolis?, self.fast);
        Some(grid.edges_on_edge.sum(e, weights, |n| depth.at(e).min(depth.at(n)) * velocity.at(n)) / depth.at(e))
    }

    fn force_of_rise(&self, e: At<Edge>) -> Option<Real> {
        Some(-self.fast.gravity.at(e) * self.fast.grid.grad(self.rise?, e))
    }
}

#[kernel]
fn sweep_column(e: At<Edge>, step: &Weighted<'_>, last: &Field<Edge>, next: &mut Field<Edge>) {
    let tendency = step.fast.force(&step.fast.surface, e) + step.force_of_rise(e) + step.coriolis_force(last, e);
    next.set(e, tendency.mul_add(step.interval, step.fast.start.at(e)));
}

/// The V that led to `end`.
#[kernel]
fn recall_column(e: At<Edge>, fast: &Fast, end: &Field<Edge>, theta: f64, velocity: &mut Field<Edge>) {
    velocity.set(e, (end.at(e) - fast.start.at(e)).mul_add(theta, fast.start.at(e)));
}

/// k = a² gₑ H l/d. A column without water has none.
#[kernel]
fn couple_columns(e: At<Edge>, fast: &Fast, interval: f64, couplings: &mut Field<Edge>) {
    let Fast { grid, gravity, depth, .. } = fast;
    let stiffness = gravity.at(e) * depth.at(e) * grid.inverse_spacing.at(e) / grid.inverse_length.at(e);
    couplings.set(e, depth.at(e).gt(0.0).select(interval * interval * stiffness, f64::NAN));
}

/// r = A (xⁿ − z + a (S − ∇·(H V)))
#[kernel]
fn find_imbalance(c: At<Cell>, step: &Weighted<'_>, area: &Flat<Cell>, velocity: &Field<Edge>, out: &mut Field<Cell>) {
    let mut missing = step.interval * step.fast.rise(c, |e| step.fast.depth.at(e) * velocity.at(e));
    if let Some(rise) = step.rise {
        missing = missing - rise.at(c);
    }
    out.set(c, area.at(c) * missing);
}

#[kernel]
fn correct_column(
    e: At<Edge>,
    fast: &Fast,
    (velocity, change): (&Field<Edge>, &Field<Cell>),
    [interval, theta]: [f64; 2],
    [flux, working, end]: [&Output<Field<Edge>>; 3],
) {
    let weighted = (-interval * fast.gravity.at(e)).mul_add(fast.grid.grad(change, e), velocity.at(e));
    let (start, gain) = (fast.start.at(e), (weighted - fast.start.at(e)) / theta);
    flux.set(e, fast.depth.at(e) * weighted);
    working.set(e, gain.mul_add(0.5, start));
    end.set(e, start + gain);
}

#[kernel]
fn correct_surface(c: At<Cell>, change: &Field<Cell>, is_first: bool, rise: &mut Field<Cell>) {
    rise.set(c, if is_first { change.at(c) } else { rise.at(c) + change.at(c) });
}

impl Implicit {
    /// Collective.
    pub fn new(
        space: &mut Space,
        (grid, exchange): (&Grid, &Exchange),
        ((input, part), settings): ((&Input, &Part), &Settings),
        choice: ImplicitStep,
    ) -> Result<Self, Error> {
        let (ranks, interval) = (&exchange.ranks, choice.theta * settings.time_step);
        let longest = choice.greatest_turn() / ranks.tally(greatest_coriolis(input, settings)).max();
        if settings.time_step > longest {
            let problem = format!("with Theta {}, the Coriolis force allows at most {longest:.0} s", choice.theta);
            return Err(Error::settings("TimeIntegration.TimeStep", problem));
        }
        let factor = if settings.has_gravity_waves() { interval * interval * GRAVITY } else { 0.0 };
        let matrix = resting_matrix((grid, exchange), (input, part), factor);
        let gain =
            |row: usize| 2.0 * matrix.couplings[row].iter().map(|entry| entry.1).sum::<f64>() / matrix.areas[row];
        let loosest = STABLE_GAIN / ranks.tally((0..matrix.rings[0]).map(gain).fold(0.0, f64::max)).max();
        if choice.relative_tolerance.is_some_and(|tolerance| tolerance > loosest) {
            let problem = format!(
                "with this TimeStep the loosest that is stable is about {:.2e}; leave it out to have one chosen",
                0.995 * loosest
            );
            return Err(Error::settings("TimeIntegration.ModeSplitShare.Barotropic.RelTolerance", problem));
        }
        let coriolis = || grid.coriolis_weights(space, &input.mesh, 0.5);
        Ok(Self {
            choice,
            interval,
            coriolis: settings.momentum.vorticity_flux.then(coriolis).transpose()?,
            area: grid.cells.flat(space, "area", |cell| input.mesh.cells.area[cell])?,
            velocity: [grid.edges.zeros(space, "velocity")?, grid.edges.zeros(space, "velocity")?],
            rise: grid.cells.zeros(space, "rise")?,
            couplings: grid.edges.zeros(space, "couplings")?,
            residual: grid.cells.zeros(space, "residual")?,
            solver: Solver::new(space, &matrix, choice.method, ranks)?,
        })
    }

    /// `gain` is μ. Single precision cannot give the margin that a norm would like.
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

    /// Collective.
    pub fn step(&mut self, space: &mut Space, fast: &Fast, results: &mut Results, pass: Pass) -> Result<(), Error> {
        let (Grid { cells, edges, edges_on_cell, .. }, interval, theta) =
            (&fast.grid, self.interval, self.choice.theta);
        space.parallel_for(&edges.domain, couple_columns(fast, interval, &mut self.couplings))?;
        let gain = self.solver.assemble(space, edges_on_cell, &self.couplings)?;
        if !gain.is_finite() {
            return Err(Error::Collapsed);
        }
        let stopping = self.stopping(gain, space.precision());

        let step =
            &Weighted { fast, coriolis: self.coriolis.as_ref(), rise: (!pass.first).then_some(&self.rise), interval };
        let [once, twice] = &mut self.velocity;
        if !pass.first {
            space.parallel_for(&edges.domain, recall_column(fast, &results.end, theta, twice))?;
        }
        let guess = if pass.first { &fast.start } else { &*twice };
        space.parallel_for(edges.within(Band::up_to(1)), sweep_column(step, guess, once))?;
        space.parallel_for(edges.within(OWN), sweep_column(step, once, twice))?;
        space.parallel_for(cells.within(OWN), find_imbalance(step, &self.area, twice, &mut self.residual))?;

        self.solver.solve(space, &self.residual, stopping)?;
        let change = self.solver.solution();
        let out = [&mut results.flux, &mut results.working, &mut results.end].map(Output::new);
        space.parallel_for(edges.within(OWN), correct_column(fast, (twice, change), [interval, theta], out))?;
        if !pass.last {
            space.parallel_for(&cells.domain, correct_surface(change, pass.first, &mut self.rise))?;
        }
        Ok(())
    }
}

/// The matrix of the ocean at rest, with k = `factor` H l/d. It does not depend on the state, so a restart builds
/// the same preconditioner. Collective.
fn resting_matrix((grid, exchange): (&Grid, &Exchange), (input, part): (&Input, &Part), factor: f64) -> Matrix {
    let (Input { mesh, vertical, .. }, cells) = (input, &grid.cells);
    let couplings = (0..mesh.edges.points.count()).map(|edge| {
        let (sides, open) = (mesh.edges.cells[edge], vertical.wet_in_all(mesh.edges.cells[edge]));
        let depth = |cell: &Id<Cell>| {
            open.clone().map(|layer| vertical.reference_thickness[[cell.index(), layer]]).sum::<f64>()
        };
        0.5 * sides.iter().flatten().map(depth).sum::<f64>() * factor * mesh.edges.length[edge]
            / mesh.edges.spacing[edge]
    });
    let (couplings, rows) = (Vec::from_iter(couplings), 0..cells.domain.extent());
    let entries = |row: usize| {
        let entry = |(edge, across): (Id<Edge>, Id<Cell>)| (cells.element(across) as u32, couplings[edge.index()]);
        grid.open_faces(mesh, row).map(entry)
    };

    let owned = mesh.cells.points.owned;
    let own_rows = Vec::from_iter((0..owned).map(|cell| cells.element(Id::new(cell)) as f64));
    let owners_rows = HostHalo::new(part, &mesh.cells.points).extend(&own_rows);
    let source =
        |cell: usize| Source { rank: part.cell_sources[cell - owned].rank, id: Id::new(owners_rows[cell] as usize) };
    let rings = if exchange.has_halo() { part.rings as i32 } else { 0 };
    Matrix {
        areas: rows.clone().map(|row| mesh.cells.area[cells.index(row)]).collect(),
        couplings: rows.clone().map(entries).collect(),
        rings: (0..rings).map(|ring| cells.span(Band::up_to(ring)).end).chain([rows.end]).collect(),
        sources: (owned..rows.end).map(|row| source(cells.index(row))).collect(),
    }
}
