//! What a simulation says and leaves when a step goes wrong.

use super::Simulation;
use crate::places::{describe_place, place};
use crate::{Error, Log, Result};
use omega_mesh::Id;
use omega_physics::{CourantNumbers, Error as ModelError, Violation};

impl Simulation {
    /// Adds the time, the place and the likely cause to a failure of the next step. Collective.
    pub(super) fn explain(&self, error: ModelError) -> Error {
        let date = self.clock.date(self.step + 1);
        match error {
            ModelError::State(violation) => self.stopped(&violation).unwrap_or_else(|error| error),
            ModelError::Solver(cause) => Error::Stopped { rank: 0, account: format!("in the step to {date}, {cause}") },
            other => other.into(),
        }
    }

    pub(super) fn stopped(&self, violation: &Violation) -> Result<Error> {
        let event =
            if violation.broken { "the state blew up" } else { "the state left its range, and AbortOnOOB is true" };
        let mut account = format!("{event}: {}", self.describe(violation, self.step + 1));
        if let Some([least, greatest]) = self.model.validator().lost_bounds(violation) {
            account += &format!(
                "\nit began between {least} and {greatest}, but its Courant number has passed 1; shorten TimeIntegration.TimeStep"
            );
        }
        let numbers = self.local.decomposition.ranks.share(self.model.courant_numbers(self.input(), violation)?);
        for CourantNumbers { horizontal, vertical, gravity_wave } in numbers.into_iter().flatten() {
            let [horizontal, vertical, gravity_wave] = [horizontal, vertical, gravity_wave].map(three_digits);
            account += &format!(
                "\nthe Courant numbers there were {horizontal} for horizontal and {vertical} for vertical advection, \
                 and {gravity_wave} for gravity waves"
            );
        }
        account.extend(self.step_advice().map(|advice| format!("\n{advice}")));
        Ok(Error::Stopped { rank: violation.rank, account })
    }

    /// Whether the idealised case is meant to have this value out of range.
    pub(crate) fn is_expected(&self, violation: &Violation) -> bool {
        self.case.is_some_and(|case| case.intends(violation))
    }

    /// A value out of range at the end of `step`, with its place and time. Collective.
    pub(crate) fn describe(&self, violation: &Violation, step: u64) -> String {
        let (surface, points) = (self.input().mesh.surface, &self.input().mesh.cells.points);
        let cell = violation.owned_cell(&self.input().mesh);
        let own = cell.map(|cell| describe_place(surface, place(surface, points.position(Id::new(cell)).to_array())));
        let place = String::from_iter(self.local.decomposition.ranks.share(own).into_iter().flatten());
        let Violation { field, value, cell, layer, step: count, .. } = violation;
        let date = self.clock.date(step);
        format!("{field} is {value:?} at cell {cell}, layer {layer} ({place}), after step {count}, at {date}")
    }

    /// With `AbortOnNan: false` the steps go on from a broken state, but it is not written, and no job ends in it.
    /// Collective.
    pub(super) fn refuse_broken_state(&mut self) -> Result {
        if !self.model.validator().has_been_broken() || !self.output.is_due(self.step) && self.step < self.clock.steps {
            return Ok(());
        }
        let Some(violation) = self.model.violations()?.into_iter().find(|it| it.broken) else { return Ok(()) };
        self.step -= 1;
        Err(self.stopped(&violation)?)
    }

    /// If the next step has failed with `error`, writes the state that it has left, and adds the file's name. Collective.
    pub(crate) fn with_post_mortem(&mut self, error: Error, log: &mut Log) -> Error {
        let Error::Stopped { rank, account } = error else { return error };
        // The root must not wait for the others after a failure of its own, since they may be waiting for it.
        let outcome = self.flush(log).and_then(|()| {
            let path = self.output.write_post_mortem::<Error>(self.step + 1, &self.local.input, &mut self.model)?;
            Ok(self.local.decomposition.ranks.share(path).swap_remove(0))
        });
        let remark = match outcome {
            Ok(path) => format!("the state is in {}, which omega plot draws", path.display()),
            Err(cause) => format!("nor could the state be saved: {cause}"),
        };
        Error::Stopped { rank, account: format!("{account}\n{remark}") }
    }
}

fn three_digits(number: f64) -> String {
    match number.log10().floor() {
        digits @ -2.0..=2.0 => format!("{number:.*}", (2.0 - digits) as usize),
        _ if number == 0.0 => "0".into(),
        _ => format!("{number:.2e}"),
    }
}
