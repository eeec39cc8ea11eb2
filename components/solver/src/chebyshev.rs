//! Chebyshev iteration, as a solver and as multigrid's smoother.
//!
//! y' = y + a (y − y_before) + c M⁻¹ (b − K y)

use crate::Vector;
use crate::operator::{Operator, Stencil, find_residual};
use exec_space::{Arena, At, Output, Param, Plan, Real, Result, Space, device, kernel};
use omega_mesh::Cell;

/// The steps in one plan. A solve takes any number of them, and its plans are replayed. Most depths of a halo divide it.
const STEPS_PER_PLAN: usize = 24;

/// Bounds on the eigenvalues of M⁻¹K.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// For the operator's own diagonal, by Gershgorin's theorem.
    pub fn of(operator: &Operator) -> Self {
        let low = 1.0 / (1.0 + 0.5 * operator.stiffness);
        if operator.jacobi { Self { low, high: 2.0 - low } } else { Self { low: 1.0, high: 1.0 + operator.stiffness } }
    }

    pub fn centre(self) -> f64 {
        0.5 * (self.high + self.low)
    }

    /// Half the width, over the centre.
    pub fn spread(self) -> f64 {
        (self.high - self.low) / (self.high + self.low)
    }

    /// The steps from a fresh start that multiply every mode by `reduction` or less.
    pub fn steps(self, reduction: f64) -> usize {
        let steps = libm::acosh((1.0 / reduction).max(1.0)) / libm::acosh(1.0 / self.spread());
        (steps.ceil() as usize).max(1)
    }

    pub fn widened(self, factor: f64) -> Self {
        Self { low: self.low / factor, high: self.high * factor }
    }
}

/// The state of an iteration, but for its two vectors y and y_before.
#[derive(Clone, Copy)]
pub struct Chebyshev {
    interval: Interval,
    /// The ratio of the last two Chebyshev polynomials at 0. There is none before the first step.
    ratio: Option<f64>,
    /// Whether y is zero, and whether y_before is. Such a vector is not stored.
    is_zero: bool,
    follows_zero: bool,
}

#[derive(Clone, Copy)]
struct Step {
    a: Param,
    c: Param,
    follows_zero: bool,
}

/// Leaves y' in place of y_before.
#[device]
fn advance(n: At<Cell>, now: &Vector, before: &Output<Vector>, step: Step, preconditioned: Real) {
    let y = now.at(n);
    let change = if step.follows_zero { y } else { y - before.at(n) };
    before.set(n, y + preconditioned.mul_add(step.c, step.a * change));
}

#[kernel]
fn start_chebyshev(n: At<Cell>, scales: Option<&Vector>, rhs: &Vector, c: Param, now: &mut Vector) {
    now.set(n, c * if let Some(scales) = scales { scales.at(n) * rhs.at(n) } else { rhs.at(n) });
}

#[kernel]
fn step_chebyshev(
    n: At<Cell>,
    stencil: &Stencil,
    scales: &Vector,
    rhs: &Vector,
    step: Step,
    now: &Vector,
    before: &mut Vector,
) {
    advance(n, now, before, step, scales.at(n) * (rhs.at(n) - stencil.times(n, now)));
}

#[kernel]
fn advance_chebyshev(n: At<Cell>, preconditioned: &Vector, step: Step, now: &Vector, before: &mut Vector) {
    advance(n, now, before, step, preconditioned.at(n));
}

/// The `vectors` of the methods are y and y_before, at their start and at their end.
impl Chebyshev {
    pub fn from_zero(interval: Interval) -> Self {
        Self { interval, ratio: None, is_zero: true, follows_zero: false }
    }

    /// The first step makes no use of y_before, which must be finite all the same.
    pub fn from_guess(interval: Interval) -> Self {
        Self { is_zero: false, ..Self::from_zero(interval) }
    }

    fn next(&mut self) -> Step {
        let (centre, spread) = (self.interval.centre(), self.interval.spread());
        let weight = self.ratio.map_or(1.0, |ratio| 2.0 / (2.0 - spread * ratio));
        self.ratio = Some(self.ratio.map_or(spread, |_| 0.5 * weight * spread));
        Step { a: Param(weight - 1.0), c: Param(weight / centre), follows_zero: std::mem::take(&mut self.follows_zero) }
    }

    /// The c of a first step from y = 0.
    fn first(&mut self) -> Param {
        let c = self.next().c;
        (self.is_zero, self.follows_zero) = (false, true);
        c
    }

    /// Adds steps that are preconditioned by the operator's diagonal.
    pub fn add_steps<'a>(
        &mut self,
        plan: &mut Plan<'a>,
        operator: &'a Operator,
        rhs: &'a Vector,
        vectors: [&'a Vector; 2],
        steps: usize,
    ) {
        let (Operator { rows, stencil, scales, .. }, [mut now, mut before]) = (operator, vectors);
        for _ in 0..steps {
            if self.is_zero {
                plan.parallel_for(&rows.domain, start_chebyshev(Some(scales), rhs, self.first(), now));
            } else {
                plan.parallel_for(&rows.domain, step_chebyshev(stencil, scales, rhs, self.next(), now, before));
                (now, before) = (before, now);
            }
        }
        if !std::ptr::eq(now, vectors[0]) {
            plan.swap(now, before);
        }
    }

    /// Takes steps that are preconditioned by the operator's diagonal.
    pub fn run(
        &mut self,
        space: &mut Space,
        operator: &Operator,
        rhs: &Vector,
        vectors: [&Vector; 2],
        mut steps: usize,
    ) -> Result {
        while steps > 0 {
            // The step from zero reads no neighbour, and so uses up no ring.
            let (arena, count) = (Arena::default(), steps.min(STEPS_PER_PLAN + usize::from(self.is_zero)));
            let mut plan = Plan::new(&arena);
            self.add_steps(&mut plan, operator, rhs, vectors, count);
            space.run(plan)?;
            steps -= count;
        }
        Ok(())
    }

    /// Takes one step with any preconditioner. `precondition` sets the second vector of `work` to M⁻¹ of its argument.
    pub fn step_with(
        &mut self,
        space: &mut Space,
        Operator { rows, stencil, .. }: &Operator,
        rhs: &Vector,
        [now, before]: [&mut Vector; 2],
        [residual, preconditioned]: [&Vector; 2],
        mut precondition: impl FnMut(&mut Space, &Vector) -> Result,
    ) -> Result {
        if self.is_zero {
            precondition(space, rhs)?;
            return rows.launch(space, start_chebyshev(None, preconditioned, self.first(), now));
        }
        rows.launch(space, find_residual(stencil, rhs, now, residual))?;
        precondition(space, residual)?;
        rows.launch(space, advance_chebyshev(preconditioned, self.next(), now, before))?;
        std::mem::swap(now, before);
        Ok(())
    }
}
