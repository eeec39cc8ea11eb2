//! The rules for a step that is too long. The physics gives a lower and an upper estimate of the growth of each mode.
//!
//! 1. If even the lower estimate is excessive, the run is refused. A resumed job and a benchmark only get a warning.
//! 2. If the upper estimate alone is, the run gets a warning that names the stable step.
//! 3. After either warning, the job stops as soon as a field leaves its range, since the blow-up has then begun.

use super::Simulation;
use crate::{Config, Error, Log, Problem, Result};
use omega_config::{INITIAL_STATE, RESTART};
use omega_physics::keys::{STEPPER, TIME_STEP};
use omega_physics::{Estimate, Growth, Stability, StepLimits, Stepper, Term, Violation};

impl Simulation {
    /// The steps that are stable for a thousand steps, from the state that the job starts from.
    pub fn step_limits(&self) -> StepLimits {
        self.stability.limits()
    }

    /// Names the stable step, if the config's is longer.
    pub(super) fn step_advice(&self) -> Option<String> {
        let step = self.clock.step.seconds();
        let limit = least_limit(&self.stability).filter(|&(_, stable)| step > stable)?;
        Some(format!("{} is {step} s, but {}", TIME_STEP.path, stable_step(limit)))
    }

    /// Applies rules 1 and 2. The refusal is left to [`Self::require_stability`], so that a check can first report.
    pub(super) fn judge_stability(&mut self, config: &Config, log: &mut Log) -> Result {
        let Some(possible) = self.stability.growth(Estimate::Upper) else { return Ok(()) };
        match self.stability.growth(Estimate::Lower) {
            Some(certain) if config.accepts_growth => log.warn(self.describe_growth(config, certain))?,
            Some(certain) => self.refusal = Some(self.describe_growth(config, certain)),
            None if possible.term == Term::Convergence => log.warn(self.describe_growth(config, possible))?,
            None => self.step_advice().iter().try_for_each(|advice| log.warn(advice))?,
        }
        Ok(())
    }

    /// Fails, with the `report` of a check, if rule 1 refuses the run.
    pub(crate) fn require_stability(&self, report: Option<String>) -> Result {
        self.refusal.clone().map_or(Ok(()), |problem| Err(Error::Unstable { account: problem.into(), report }))
    }

    /// Before the first step: if rule 3 applies, notes which fields are out of range already. Collective.
    pub(super) fn watch_for_instability(&mut self) -> Result {
        if self.stability.growth(Estimate::Upper).is_some() {
            self.out_of_range_at_start = Some(self.model.violations()?.into_iter().map(|it| it.field).collect());
        }
        Ok(())
    }

    /// Applies rule 3 to what a step has found out of range. Collective.
    pub(super) fn refuse_instability(&self, findings: &[Violation]) -> Result {
        let known = self.out_of_range_at_start.as_ref().filter(|_| !self.model.validator().has_been_broken());
        let new = known.and_then(|known| findings.iter().find(|finding| !known.contains(&finding.field)));
        new.map_or(Ok(()), |finding| Err(self.stopped(&Violation { broken: true, ..finding.clone() })?))
    }

    /// What grows, and what would be stable.
    fn describe_growth(&self, config: &Config, Growth { term, factor }: Growth) -> Problem {
        let (stepper, step) = (config.settings.stepper, self.clock.step.seconds());
        let growth = if factor < 1e6 { format!("{}-fold", round_down(factor)) } else { "over a millionfold".into() };
        let is_of_flow = matches!(term, Term::HorizontalAdvection | Term::VerticalAdvection | Term::Convergence);
        let state = self.local.file_of(RESTART).or(self.local.file_of(INITIAL_STATE));
        let source = state.filter(|_| is_of_flow).map(|path| format!(" of {}", path.display())).unwrap_or_default();
        if term == Term::Convergence {
            let problem = format!(
                "with no gravity waves to spread it, a pattern of the thickness would grow {growth} in this run where the \
                 flow{source} converges, at any step; make this Upwind, or set State.PrescribeThicknessType to Init"
            );
            return config.problem("Advection.FluxThicknessType", problem);
        }
        let mode = match term {
            Term::SurfaceWaves | Term::InternalWaves | Term::CoastalWaves => term.to_string(),
            Term::Coriolis => "inertial currents".into(),
            _ if is_of_flow => format!("the patterns that the flow{source} carries"),
            _ => format!("the noise that {term} should damp"),
        };
        let fourth_order = least_limit(&self.stability.with_runge_kutta_4()).map_or(f64::INFINITY, |limit| limit.1);
        let is_the_stepper = fourth_order >= step && stepper != Stepper::RungeKutta4;
        let (key, other) = match is_the_stepper {
            true => (STEPPER.path, format!("a TimeStep of {step} s")),
            false => (TIME_STEP.path, config.stepper_name().into()),
        };
        let mut advice = format!("with {other}, {mode} would grow {growth} in this run");
        let own = least_limit(&self.stability);
        let has_better_stepper = own.is_none_or(|(_, stable)| fourth_order > 1.01 * stable);
        advice.extend(own.map(|limit| format!("; {}", stable_step(limit))));
        if stepper != Stepper::RungeKutta4 && has_better_stepper {
            advice += &match fourth_order {
                longest if longest >= step => "; TimeStepper: RungeKutta4 is stable with this step".into(),
                longest => format!("; TimeStepper: RungeKutta4 is stable up to {} s", round_down(longest)),
            };
        }
        if config.settings.splits() && config.settings.splitting.passes.get() != 2 {
            advice += "; the split stepper is most stable with an NTimeStepIteration of 2";
        }
        if term == Term::CoastalWaves {
            advice += "; a greater Theta damps these waves";
        }
        if term == Term::SurfaceWaves && fourth_order < step {
            advice += "; with TimeStepper: SplitExplicitRK2 these waves set no limit";
        }
        config.problem(key, advice)
    }
}

/// The term that allows the shortest step over the whole run, or a thousand steps if that is longer, with that step.
pub(crate) fn least_limit(stability: &Stability) -> Option<(Term, f64)> {
    stability.limits_of_the_run().0.into_iter().find(|&(_, step)| step > 0.0)
}

fn stable_step((term, step): (Term, f64)) -> String {
    format!("for {term} the longest stable step is about {} s", round_down(step))
}

/// A number to three digits, rounded down so that a step that is named is stable too.
pub(crate) fn round_down(number: f64) -> String {
    let digit = (number.log10().floor() - 2.0).clamp(-12.0, 300.0) as i32;
    let rounded = (number / 10_f64.powi(digit)).floor() * 10_f64.powi(digit);
    if digit > 4 { format!("{rounded:.2e}") } else { format!("{rounded:.*}", (-digit).max(0) as usize) }
}
