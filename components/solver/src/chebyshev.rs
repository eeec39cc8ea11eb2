//! Chebyshev iteration, as a solver and as multigrid's smoother.
//!
//! y' = y + a (y − y_before) + c M⁻¹ (b − K y)

use crate::Vector;
use crate::operator::{Operator, Rows, Stencil, find_residual};
use crate::precondition::Inverse;
use crate::spectrum::Interval;
use exec_space::{At, Output, Param, Real, Result, Space, device, kernel};
use omega_mesh::Cell;

/// The coefficients of successive steps.
#[derive(Clone, Copy)]
pub struct Recurrence {
    interval: Interval,
    /// The ratio of the last two Chebyshev polynomials at 0. There is none before the first step.
    ratio: Option<f64>,
    /// Whether y_before is zero, which is then not stored.
    follows_zero: bool,
}

impl Recurrence {
    pub fn new(interval: Interval) -> Self {
        Self { interval, ratio: None, follows_zero: false }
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
        self.follows_zero = true;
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
    operator: (&Stencil, &Vector),
    rhs: &Vector,
    step: Step,
    now: &Vector,
    before: &mut Vector,
) {
    let (stencil, scales) = operator;
    advance(n, now, before, step, scales.at(n) * (rhs.at(n) - stencil.times(n, now)));
}

#[kernel]
fn advance_chebyshev(n: At<Cell>, preconditioned: &Vector, step: Step, now: &Vector, before: &mut Vector) {
    advance(n, now, before, step, preconditioned.at(n));
}

/// The last two values of y.
pub struct Iterate<'a> {
    pub now: &'a mut Vector,
    pub before: &'a mut Vector,
    /// The rings in which `now` is right.
    pub rings: usize,
}

impl<'a> Iterate<'a> {
    pub fn new(now: &'a mut Vector, before: &'a mut Vector) -> Self {
        Self { now, before, rings: 0 }
    }

    /// Makes sure of the first ring, by filling all if need be.
    pub fn reach(&mut self, space: &mut Space, rows: &mut Rows) -> Result {
        match (self.rings, rows.depth()) {
            (0, 1) => rows.exchange(space, &mut [self.now])?,
            (0, 2..) => rows.exchange(space, &mut [self.now, self.before])?,
            _ => return Ok(()),
        }
        self.rings = rows.depth();
        Ok(())
    }

    /// The first step from y = 0 with the operator's diagonal. It fills the halo of `rhs` for those that follow.
    pub fn start(
        &mut self,
        space: &mut Space,
        Operator { rows, scales, .. }: &mut Operator,
        rhs: &mut Vector,
        recurrence: &mut Recurrence,
    ) -> Result {
        self.rings = rows.depth().saturating_sub(1);
        if self.rings > 0 {
            rows.exchange(space, &mut [rhs])?;
        }
        let kernel = start_chebyshev(Some(scales), rhs, recurrence.first(), self.now);
        rows.launch_on(space, self.rings, kernel)
    }

    /// Further steps with the diagonal. Each is one kernel, and uses up one ring.
    pub fn step(
        &mut self,
        space: &mut Space,
        Operator { rows, stencil, scales, .. }: &mut Operator,
        rhs: &Vector,
        (recurrence, steps): (&mut Recurrence, usize),
    ) -> Result {
        for _ in 0..steps {
            self.reach(space, rows)?;
            self.rings = self.rings.saturating_sub(1);
            let kernel = step_chebyshev((stencil, scales), rhs, recurrence.next(), self.now, self.before);
            rows.launch_on(space, self.rings, kernel)?;
            std::mem::swap(self.now, self.before);
        }
        Ok(())
    }

    /// Takes at least one step with any preconditioner, from y = 0 if the recurrence is new. One that is no
    /// diagonal needs the `work`, and a `spare` vector.
    pub fn iterate(
        &mut self,
        space: &mut Space,
        (operator, inverse): (&mut Operator, &mut Inverse),
        (rhs, work): (&mut Vector, [&mut Vector; 2]),
        spare: &mut [Vector],
        (recurrence, steps): (&mut Recurrence, usize),
    ) -> Result {
        let is_new = recurrence.ratio.is_none();
        let further = steps - usize::from(is_new);
        if let Inverse::Diagonal = inverse {
            if is_new {
                self.start(space, operator, rhs, recurrence)?;
            }
            return self.step(space, operator, rhs, (recurrence, further));
        }
        let ([residual, preconditioned], spare) = (work, &mut spare[0]);
        if is_new {
            inverse.apply(space, operator, rhs, [preconditioned, spare])?;
            let kernel = start_chebyshev(None, preconditioned, recurrence.first(), self.now);
            operator.rows.launch(space, kernel)?;
        }
        for _ in 0..further {
            operator.rows.exchange_near(space, self.now)?;
            operator.rows.launch(space, find_residual(&operator.stencil, rhs, self.now, residual))?;
            inverse.apply(space, operator, residual, [preconditioned, spare])?;
            let kernel = advance_chebyshev(preconditioned, recurrence.next(), self.now, self.before);
            operator.rows.launch(space, kernel)?;
            std::mem::swap(self.now, self.before);
        }
        Ok(())
    }
}
