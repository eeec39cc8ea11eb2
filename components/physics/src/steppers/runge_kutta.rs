//! The Runge–Kutta steppers.

use super::{Step, TimeStepper};
use crate::fields::{Update, Variables};
use crate::processes::transport::Stage;

/// The midpoint rule, of second order.
pub struct Midpoint;

/// The classical scheme of fourth order. With xₙ the start of the step and x₁, x₂, x₃ the provisional states, its sum is
///
/// ```text
/// xₙ₊₁ = x̄ + Δt R(x₃)/6        x̄ = xₙ + [(x₁ − xₙ) + 2 (x₂ − xₙ) + (x₃ − xₙ)]/3
/// ```
///
/// so no stage has to read and write a running total.
pub struct Classical;

/// The times of a stage, in units of Δt.
struct Times {
    /// The time of the state at which the tendencies are evaluated.
    elapsed: f64,
    /// The length of the stage.
    step: f64,
    /// τ, the interval in which the layers are to reach their targets.
    projection: f64,
    /// The stage's weight in the fluxes of the whole step.
    weight: f64,
}

impl TimeStepper for Midpoint {
    #[rustfmt::skip]
    fn advance<'a>(&'a mut self, step: &mut Step<'a>) {
        let (x, x1) = (step.state, step.early);
        step.stage(x,  Update::Euler { start: x, next: x1 }, Times { elapsed: 0.0, step: 0.5, projection: 0.5, weight: 0.0 });
        step.stage(x1, Update::End { state: x },             Times { elapsed: 0.5, step: 1.0, projection: 0.5, weight: 1.0 });
    }
}

impl TimeStepper for Classical {
    #[rustfmt::skip]
    fn advance<'a>(&'a mut self, step: &mut Step<'a>) {
        let (x, x1, x2) = (step.state, step.scratch_state(), step.early);
        let (sixth, third) = (1.0 / 6.0, 1.0 / 3.0);
        step.stage(x,  Update::Euler { start: x, next: x1 }, Times { elapsed: 0.0, step: 0.5, projection: 0.5, weight: sixth });
        step.stage(x1, Update::Euler { start: x, next: x2 }, Times { elapsed: 0.5, step: 0.5, projection: 0.5, weight: third });
        let blend = Update::Blend { start: x, first: x1, second: x2 };
        step.stage(x2, blend,                                Times { elapsed: 0.5, step: 1.0, projection: 1.0, weight: third });
        // The blend has made x̄ of x, and x₃ of x₁.
        step.stage(x1, Update::End { state: x },             Times { elapsed: 1.0, step: sixth, projection: 1.0, weight: sixth });
    }
}

impl<'a> Step<'a> {
    /// Makes the `update` with the tendencies `at` a state.
    fn stage(&mut self, at: Variables<'a>, update: Update<Variables<'a>>, times: Times) {
        let (ocean, time_step) = (self.ocean, self.ocean.settings.time_step);
        let [elapsed, step, projection, weight] =
            [times.elapsed, times.step, times.projection, times.weight].map(|fraction| fraction * time_step);
        self.prescribe_velocity(self.time + elapsed);
        let plan = &mut self.plan;
        let tendencies =
            ocean.tendencies(plan, at, self.time + elapsed, projection, ocean.settings.computes_velocity());
        if let Some(momentum) = tendencies.momentum {
            momentum.advance(plan, update.target(|variables| variables.velocity), step);
        }
        let stage = Stage { update, step, weight, is_last: matches!(update, Update::End { .. }) };
        tendencies.transport.advance(plan, stage, self.flux_sums.as_mut());
    }
}
