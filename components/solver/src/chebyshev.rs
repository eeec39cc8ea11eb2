//! Chebyshev iteration, as a solver and as multigrid's smoother.
//!
//! y' = y + a (y − y_before) + c M⁻¹ (b − K y)

use crate::Vector;
use crate::operator::{Operator, Stencil, find_residual};
use crate::spectrum::Interval;
use exec_space::{Arena, At, Output, Param, Plan, Real, Result, Space, device, kernel};
use omega_mesh::Cell;

/// The steps in one plan. A solve takes any number of them, and its plans are replayed. Most depths of a halo divide it.
const IN_ONE_PLAN: usize = 24;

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

/// The `vectors` of these methods are y and y_before, at their start and at their end.
impl Chebyshev {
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

    /// Takes such steps.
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
            let (arena, count) = (Arena::default(), steps.min(IN_ONE_PLAN + usize::from(self.is_zero)));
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
