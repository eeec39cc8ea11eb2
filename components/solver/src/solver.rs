//! The solver, and the loop that holds every algorithm to the true residual.

use crate::chebyshev::{Chebyshev, Interval};
use crate::krylov::{Criteria, DIVERGED, Krylov, WORK_VECTORS, clear};
use crate::operator::{Operator, Stencil, copy_couplings};
use crate::precondition::Inverse;
use crate::spectrum::SpectralBounds;
use crate::{Algorithm, Convergence, Error, Failure, Matrix, Method, Preconditioner, Stopping, Unconverged, Vector};
use exec_space::{At, Field, Links, Param, Plan, Precision, Real, Space, kernel};
use omega_decomp::Ranks;
use omega_mesh::Cell;

/// The round-off that may be subtracted from a residual, in units of ε Σ |Kᵢⱼ yⱼ|.
const ROUND_OFF: f64 = 4.0;
/// No run of an algorithm aims to reduce its residual below this many ε.
const ATTAINABLE: f64 = 16.0;
/// Chebyshev's bound is not for the maximum norm. It goes on after a miss by less than this, and else starts afresh.
const NEAR_MISS: f64 = 30.0;
/// A solve has stalled once so many checks in a row have not halved its best residual.
const STAGNANT_CHECKS: usize = 3;
/// The cap on iterations that none exceeds unless asked to.
const MOST_ITERATIONS: usize = 100_000;

#[kernel]
fn load_rhs(n: At<Cell>, areas: &Vector, rhs: &Vector, squared: bool, copy: &mut Vector, terms: &mut Vector) {
    let metres = rhs.at(n) / areas.at(n);
    copy.set(n, rhs.at(n));
    terms.set(n, if squared { metres.square() } else { metres });
}

#[kernel]
fn add_correction(n: At<Cell>, restarts: Param, accumulated: &Vector, correction: &Vector, solution: &mut Vector) {
    solution.set(n, Real::from(restarts).gt(0.0).then(|| accumulated.at(n)) + correction.at(n));
}

#[kernel]
fn check_residual(
    n: At<Cell>,
    equation: (&Stencil, &Vector, &Vector),
    round_off: Param,
    squared: bool,
    residual: &mut Vector,
    terms: &mut Vector,
) {
    let (stencil, y, rhs) = equation;
    let (area, own, remainder) = (stencil.areas.at(n), y.at(n).abs(), rhs.at(n) - stencil.times(n, y));
    let size =
        area * own + stencil.couplings.columns.sum(n, &stencil.couplings.values, |other| own + y.at(other).abs());
    let metres = (remainder.abs() - round_off * size).max(0.0) / area;
    residual.set(n, remainder);
    terms.set(n, if squared { metres.square() } else { metres });
}

/// Each run of the algorithm finds a correction from zero. If the true residual then misses, it is the right-hand
/// side of another run.
pub struct Solver {
    method: Method,
    operator: Operator,
    inverse: Inverse,
    bounds: Option<SpectralBounds>,
    /// The right-hand side of the present run of iterations.
    rhs: Vector,
    /// The sum of the earlier runs.
    accumulated: Vector,
    solution: Vector,
    /// Chebyshev's correction is the third. That of the others grows in `solution`.
    work: [Vector; WORK_VECTORS],
}

impl Solver {
    /// A solver for `matrix`. Collective.
    pub fn new(space: &mut Space, matrix: &Matrix, method: Method, ranks: &Ranks) -> Result<Self, Error> {
        check_range(method.preconditioner)?;
        let (operator, spare) = Operator::new(space, matrix, method.preconditioner != Preconditioner::None, ranks)?;
        let inverse = Inverse::new(space, matrix, method.preconditioner, &operator.rows)?;
        let vector = || operator.rows.vector(space);
        let (accumulated, solution) = (vector()?, vector()?);
        let work = [vector()?, vector()?, vector()?, vector()?, vector()?, vector()?, vector()?];
        let mut solver = Self { method, operator, inverse, bounds: None, rhs: spare, accumulated, solution, work };
        solver.set_algorithm(space, matrix, method.algorithm).map(|()| solver)
    }

    /// Keeps the operator and the preconditioner, which must still be those of `matrix`. Collective.
    pub fn set_algorithm(&mut self, space: &mut Space, matrix: &Matrix, algorithm: Algorithm) -> Result<(), Error> {
        self.method.algorithm = algorithm;
        let needs_bounds = algorithm == Algorithm::Chebyshev && !self.method.preconditioner.is_diagonal();
        self.bounds = needs_bounds.then(|| SpectralBounds::new(space, matrix, self.krylov())).transpose()?;
        Ok(())
    }

    /// Gives each row's couplings the values that `couplings` has at its `faces`, which are as many. Both are on
    /// domains of one layer. [`Self::follow_couplings`] must come between the plan and the next solve.
    pub fn set_couplings<'a, L>(&'a self, plan: &mut Plan<'a>, faces: &'a Links<Cell, L>, couplings: &'a Field<L>) {
        let Operator { rows, stencil, .. } = &self.operator;
        plan.parallel_for(&rows.domain, copy_couplings(faces, couplings, &stencil.couplings.values));
    }

    /// Makes the diagonal and multigrid's finest level those of the new couplings. Other preconditioners stay.
    ///
    /// Returns μ = 2 max (Kᵢᵢ/Aᵢ − 1), or NaN if any coupling is. Collective.
    pub fn follow_couplings(&mut self, space: &mut Space) -> Result<f64, Error> {
        self.operator.measure(space, &self.work[0])?;
        if let Some(bounds) = &mut self.bounds {
            bounds.update(space, &self.operator, &self.work[0])?;
        }
        Ok(self.operator.stiffness)
    }

    /// The answer that the last solve found.
    pub fn solution(&self) -> &Field<Cell> {
        &self.solution
    }

    /// Solves K y = `rhs` from y = 0. It reads the owned rows of `rhs`, which has one layer. Collective.
    pub fn solve(&mut self, space: &mut Space, rhs: &Field<Cell>, stopping: Stopping) -> Result<Convergence, Error> {
        // Below the second number, squares underflow.
        let (epsilon, least) = match space.precision() {
            Precision::F32 => (f32::EPSILON.into(), 1e-17),
            Precision::F64 => (f64::EPSILON, 1e-150),
        };
        let (squared, Operator { rows, stencil, .. }) = (self.is_krylov(), &self.operator);
        rows.launch(space, load_rhs(&stencil.areas, rhs, squared, &self.rhs, &self.work[1]))?;
        let first = self.norm(space)?;
        let target = (stopping.relative * first).max(stopping.absolute).max(least);
        let (method, mut history) = (self.method, vec![(0, first)]);
        let fail =
            |failure, history| Err(Error::Unconverged(Box::new(Unconverged { method, failure, target, history })));
        if !(first + self.operator.stiffness).is_finite() {
            return fail(Failure::NotFinite, history);
        }
        if first <= target {
            space.parallel_for(&self.operator.rows.domain, clear(&self.solution))?;
            return Ok(Convergence { iterations: 0, residual: first });
        }

        let attainable = ATTAINABLE * epsilon;
        let interval = self.bounds.as_ref().map_or(Interval::of(&self.operator), |bounds| bounds.interval);
        let slowest = Interval { low: 1.0, high: 1.0 + self.operator.stiffness };
        let default_cap =
            || (8 * slowest.steps(attainable).max(interval.steps(attainable)).min(MOST_ITERATIONS / 8)).max(100);
        let cap = stopping.max_iterations.unwrap_or_else(default_cap);
        let round_off = Param(if stopping.allow_round_off { ROUND_OFF * epsilon } else { 0.0 });
        let (mut iterations, mut residual, mut best, mut stagnant) = (0, first, first, 0);
        let (mut chebyshev, mut restarts, mut resumes) = (Chebyshev::from_zero(interval), 0, false);
        loop {
            if iterations >= cap {
                return fail(Failure::IterationLimit, history);
            }
            let criteria = Criteria { residual: target, reduction: attainable, iterations: cap - iterations };
            if squared {
                let mut norms = Vec::new();
                match method.algorithm {
                    Algorithm::BiCgStab => self.krylov().bicgstab(space, criteria, &mut norms)?,
                    _ => _ = self.krylov().conjugate_gradients(space, criteria, &mut norms)?,
                }
                history.extend((iterations..).zip(norms.iter().copied()).take(norms.len() - 1).skip(1));
                iterations += norms.len() - 1;
            } else {
                // A fresh start loses a factor of two, which a run that goes on has as its margin.
                let reduction = target / residual;
                let reduction = if restarts > 0 && !resumes { (0.5 * reduction).min(0.1) } else { reduction };
                let steps = interval.steps(reduction.max(attainable)).min(criteria.iterations);
                let Self { operator, inverse, rhs, work, .. } = self;
                let [first, second, now, before, spare, ..] = work;
                if let Inverse::Diagonal = inverse {
                    chebyshev.run(space, operator, rhs, [now, before], steps)?;
                } else {
                    for _ in 0..steps {
                        let precondition =
                            |space: &mut Space, r: &Vector| inverse.apply(space, operator, r, [second, spare]);
                        chebyshev.step_with(space, operator, rhs, [now, before], [first, second], precondition)?;
                    }
                }
                iterations += steps;
            }
            residual = self.check(space, rhs, restarts, round_off)?;
            history.push((iterations, residual));
            if residual <= target {
                return Ok(Convergence { iterations, residual });
            }
            (best, stagnant) = if residual <= 0.5 * best { (residual, 0) } else { (best, stagnant + 1) };
            if residual.is_nan() || residual > DIVERGED * first {
                return fail(Failure::Diverged, history);
            }
            if stagnant >= STAGNANT_CHECKS && iterations < cap {
                return fail(if residual > first { Failure::Diverged } else { Failure::Stalled }, history);
            }
            resumes = !squared && !resumes && residual < NEAR_MISS * target;
            if !resumes {
                std::mem::swap(&mut self.accumulated, &mut self.solution);
                std::mem::swap(&mut self.rhs, &mut self.work[0]);
                (chebyshev, restarts) = (Chebyshev::from_zero(interval), restarts + 1);
            }
        }
    }

    fn is_krylov(&self) -> bool {
        self.method.algorithm != Algorithm::Chebyshev
    }

    fn krylov(&mut self) -> Krylov<'_> {
        let Self { operator, inverse, rhs: residual, solution, work, .. } = self;
        Krylov { operator, inverse, residual, y: solution, work }
    }

    /// Completes the solution, leaves its true residual in the first vector of work, and gives the norm of that.
    fn check(&mut self, space: &mut Space, rhs: &Vector, restarts: u32, round_off: Param) -> exec_space::Result<f64> {
        let squared = self.is_krylov();
        let Self { operator: Operator { rows, stencil, .. }, accumulated, solution, work, .. } = self;
        let [residual, terms, correction, ..] = work;
        if !squared || restarts > 0 {
            if squared {
                std::mem::swap(correction, solution);
            }
            rows.launch(space, add_correction(Param(restarts.into()), accumulated, correction, solution))?;
        }
        rows.launch(space, check_residual((stencil, solution, rhs), round_off, squared, residual, terms))?;
        self.norm(space)
    }

    /// From its terms in the second vector of work.
    fn norm(&self, space: &mut Space) -> exec_space::Result<f64> {
        let (rows, terms) = (&self.operator.rows, &self.work[1]);
        if self.is_krylov() { Ok(rows.sums(space, [terms])?[0].sqrt()) } else { rows.largest(space, terms) }
    }
}

fn check_range(preconditioner: Preconditioner) -> Result<(), Error> {
    let (key, value, range) = match preconditioner {
        Preconditioner::BlockJacobi { size } => ("BlockSize", size, Preconditioner::BLOCK_SIZES),
        Preconditioner::ApproximateInverse { power } => ("SparsityPower", power, Preconditioner::POWERS),
        _ => return Ok(()),
    };
    if range.contains(&value) { Ok(()) } else { Err(Error::Setting { key, value, range }) }
}
