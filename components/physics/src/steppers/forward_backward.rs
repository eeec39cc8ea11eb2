//! Omega's Forward-Backward stepper. The velocity goes first, and then carries the thickness and the tracers.

use super::{Step, TimeStepper};
use crate::fields::Update;
use crate::processes::transport::Stage;

pub struct ForwardBackward;

impl TimeStepper for ForwardBackward {
    fn advance<'a>(&'a mut self, step: &mut Step<'a>) {
        let Step { ocean, time, state, early: next, .. } = *step;
        let (time_step, update) = (ocean.settings.time_step, Update::Euler { start: state, next });
        step.prescribe_velocity(time);
        // The momentum sources are evaluated at the end of the step, and W from the old velocity.
        let tendencies =
            ocean.tendencies(&mut step.plan, state, time + time_step, time_step, ocean.settings.computes_velocity());
        if let Some(momentum) = tendencies.momentum {
            momentum.advance(&mut step.plan, update.target(|variables| variables.velocity), time_step);
        }
        step.prescribe_velocity(time + time_step);

        let mut transport = tendencies.transport;
        transport.flow = ocean.flow(state.thickness, next.velocity);
        (transport.sources, transport.interpolates_with_next) = (ocean.sources.at(time), true);
        let stage = Stage { update, step: time_step, weight: time_step, is_last: true };
        transport.advance(&mut step.plan, stage, step.flux_sums.as_mut());
        state.swap_cells(&mut step.plan, next);
        if ocean.settings.computes_velocity() {
            step.plan.swap(state.velocity, next.velocity);
        }
    }
}
