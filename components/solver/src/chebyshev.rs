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
}

impl Recurrence {
    pub fn new(interval: Interval) -> Self {
        Self { interval, ratio: None }
    }

    /// a and c.
    fn next(&mut self) -> [Param; 2] {
        let (centre, spread) = (self.interval.centre(), self.interval.spread());
        let weight = self.ratio.map_or(1.0, |ratio| 2.0 / (2.0 - spread * ratio));
        self.ratio = Some(self.ratio.map_or(spread, |_| 0.5 * weight * spread));
        [Param(weight - 1.0), Param(weight / centre)]
    }
}

/// Leaves y' in place of y_before.
#[device]
fn advance(n: At<Cell>, now: &Vector, before: &Output<Vector>, [a, c]: [Param; 2], preconditioned: Real) {
    let y = now.at(n);
    before.set(n, y + preconditioned.mul_add(c, a * (y - before.at(n))));
}

#[kernel]
fn start_chebyshev(
    n: At<Cell>,
    scales: Option<&Vector>,
    rhs: &Vector,
    c: Param,
    now: &mut Vector,
    before: &mut Vector,
) {
    now.set(n, c * if let Some(scales) = scales { scales.at(n) * rhs.at(n) } else { rhs.at(n) });
    before.set(n, Real::zero());
}

#[kernel]
fn step_chebyshev(
    n: At<Cell>,
    operator: (&Stencil, &Vector),
    rhs: &Vector,
    coefficients: [Param; 2],
    now: &Vector,
    before: &mut Vector,
) {
    let (stencil, scales) = operator;
    advance(n, now, before, coefficients, scales.at(n) * (rhs.at(n) - stencil.times(n, now)));
}

#[kernel]
fn advance_chebyshev(
    n: At<Cell>,
    preconditioned: &Vector,
    coefficients: [Param; 2],
    now: &Vector,
    before: &mut Vector,
) {
    advance(n, now, before, coefficients, preconditioned.at(n));
}

/// The last two values of y.
pub struct Iterate {
    pub now: Vector,
    pub before: Vector,
    /// The rings in which `now` is right.
    pub rings: usize,
}

impl Iterate {
    pub fn new(space: &Space, rows: &Rows) -> Result<Self> {
        Ok(Self { now: rows.vector(space)?, before: rows.vector(space)?, rings: 0 })
    }

    /// Makes sure of the first ring, by filling all if need be.
    pub fn reach(&mut self, space: &mut Space, rows: &mut Rows) -> Result {
        match (self.rings, rows.depth()) {
            (0, 1) => rows.exchange(space, &mut [&mut self.now])?,
            (0, 2..) => rows.exchange(space, &mut [&mut self.now, &mut self.before])?,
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
        let kernel = start_chebyshev(Some(scales), rhs, recurrence.next()[1], &mut self.now, &mut self.before);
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
            let kernel = step_chebyshev((stencil, scales), rhs, recurrence.next(), &self.now, &mut self.before);
            rows.launch_on(space, self.rings, kernel)?;
            std::mem::swap(&mut self.now, &mut self.before);
        }
        Ok(())
    }

    /// Takes at least one step with any preconditioner, from y = 0 if the recurrence is new. One that is no
    /// diagonal needs two vectors of `work`.
    pub fn iterate(
        &mut self,
        space: &mut Space,
        (operator, inverse): (&mut Operator, &mut Inverse),
        (rhs, work): (&mut Vector, &mut [Vector]),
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
        let [residual, preconditioned, ..] = work else { unreachable!("the plan counts the vectors") };
        if is_new {
            inverse.apply(space, operator, rhs, preconditioned)?;
            let kernel = start_chebyshev(None, preconditioned, recurrence.next()[1], &mut self.now, &mut self.before);
            operator.rows.launch(space, kernel)?;
        }
        for _ in 0..further {
            operator.rows.exchange_near(space, &mut self.now)?;
            operator.rows.launch(space, find_residual(&operator.stencil, rhs, &self.now, residual))?;
            inverse.apply(space, operator, residual, preconditioned)?;
            let kernel = advance_chebyshev(preconditioned, recurrence.next(), &self.now, &mut self.before);
            operator.rows.launch(space, kernel)?;
            std::mem::swap(&mut self.now, &mut self.before);
        }
        Ok(())
    }
}
