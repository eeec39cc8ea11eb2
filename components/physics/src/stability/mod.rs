//! Whether a stepper and its step are stable in an ocean, and how long a step each explicit term allows.
//!
//! A [`survey`] of the state finds each term's greatest rate. The [`modes`] of those rates then go through the
//! stepper's [`amplification`]. Rates are known only within bounds, so there are two estimates of any growth: the upper
//! one gives the reported stable step, and the lower one decides whether to refuse a run.

mod amplification;
mod modes;
mod spectrum;
mod stratification;
mod survey;
mod term;

pub use modes::Estimate;
pub(crate) use survey::{greatest_coriolis, greatest_gravity_frequency};
pub use term::Term;

use crate::{Input, Settings, Stepper};
use amplification::{Mode, Rule};
use exec_space::Space;
use modes::Modes;
use omega_decomp::{Part, Ranks};
use survey::Survey;

/// A time step counts as stable if no mode grows beyond its tolerance in this many steps.
const STEPS: f64 = 1000.0;

/// A term whose modes grow by more than its tolerance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Growth {
    pub term: Term,
    /// The growth over the whole run. It may be infinite.
    pub factor: f64,
}

/// The longest stable time step in s for each limiting term, the shortest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepLimits(pub Vec<(Term, f64)>);

impl StepLimits {
    /// [`Stability::limits`] for the state of the `input`. Collective.
    pub fn new(space: &Space, ranks: &Ranks, input: &Input, settings: &Settings) -> Self {
        let survey = Survey::new(space, ranks, input, settings);
        Stability { survey, settings: settings.clone(), steps: Steps::default() }.limits()
    }

    /// Infinite if no term limits the step.
    pub fn longest_step(&self) -> f64 {
        self.0.first().map_or(f64::INFINITY, |&(_, step)| step)
    }
}

/// The length of a run, in steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steps {
    /// The steps already taken with the same settings.
    pub earlier: u64,
    pub coming: u64,
}

/// The linear stability of some settings in one state of an ocean. It is the same on any number of ranks.
#[derive(Clone, Debug)]
pub struct Stability {
    survey: Survey,
    settings: Settings,
    steps: Steps,
}

impl Stability {
    /// Analyses the state of the `input`, on the host's threads. Collective.
    pub fn new(space: &Space, part: &Part, input: &Input, settings: &Settings, steps: Steps) -> Self {
        let mut this =
            Self { survey: Survey::new(space, &part.ranks, input, settings), settings: settings.clone(), steps };
        // The true frequency of the fastest wave takes a power iteration, so skip it if the bound shows stability.
        if settings.has_gravity_waves() && this.growth(Estimate::Upper).is_some() {
            this.survey.find_attained_frequency(part, input, settings);
        }
        this
    }

    /// The same state and terms under RungeKutta4.
    pub fn with_runge_kutta_4(&self) -> Self {
        Self {
            survey: self.survey.unsplit(),
            settings: Settings { stepper: Stepper::RungeKutta4, ..self.settings.clone() },
            steps: self.steps,
        }
    }

    fn terms(&self) -> impl Iterator<Item = Term> {
        Term::CORE.into_iter().chain(self.survey.dampings.iter().map(|damping| Term::Damping(damping.name)))
    }

    fn modes(&self, term: Term, estimate: Estimate) -> Vec<(Rule, Mode)> {
        Modes { survey: &self.survey, settings: &self.settings, estimate }.of(term)
    }

    /// The steps over which a term's modes grow. Earlier ones count only if its rate was then the same.
    fn steps_of(&self, term: Term) -> f64 {
        let follows_the_state = match term {
            Term::HorizontalAdvection | Term::VerticalAdvection => self.settings.computes_velocity(),
            Term::Damping(name) => self.survey.damping(name).follows_the_flow,
            _ => matches!(term, Term::InternalWaves | Term::DensityCurrents),
        };
        let earlier = if follows_the_state { 0 } else { self.steps.earlier };
        earlier as f64 + self.steps.coming as f64
    }

    /// What grows most beyond its tolerance in the run, if anything does. Currents that are yet to arise do not count.
    pub fn growth(&self, estimate: Estimate) -> Option<Growth> {
        let exponent =
            |term| (term, self.steps_of(term) * growth(&self.modes(term, estimate), self.settings.time_step));
        let exponents = self.terms().filter(|&term| term != Term::DensityCurrents).map(exponent);
        let excessive = exponents.filter(|(term, exponent)| *exponent > term.tolerance().ln());
        let (term, exponent) = excessive.reduce(|most, next| if next.1 > 2.0 * most.1 { next } else { most })?;
        Some(Growth { term, factor: exponent.exp() })
    }

    /// The steps at which each term stays within its tolerance for a thousand steps. A limit is zero if no step is short
    /// enough.
    pub fn limits(&self) -> StepLimits {
        Self { steps: Steps::default(), ..self.clone() }.limits_of_the_run()
    }

    /// The steps at which each term stays within its tolerance for the whole run, and for at least a thousand steps.
    pub fn limits_of_the_run(&self) -> StepLimits {
        let limit = |term: Term| {
            let modes = self.modes(term, Estimate::Upper);
            let steps = |step: f64| STEPS.max(self.steps_of(term) * self.settings.time_step / step);
            let rate = modes.iter().map(|(_, mode)| mode.fastest_rate()).fold(0.0, f64::max);
            (term, longest(1.0 / rate, |step| steps(step) * growth(&modes, step) <= term.tolerance().ln()))
        };
        let mut limits = Vec::from_iter(self.terms().map(limit).filter(|(_, step)| step.is_finite()));
        limits.sort_by(|a, b| a.1.total_cmp(&b.1));
        StepLimits(limits)
    }
}

/// The logarithm of the greatest factor by which one step multiplies any of the `modes`.
fn growth(modes: &[(Rule, Mode)], step: f64) -> f64 {
    modes.iter().map(|(rule, mode)| rule.growth(mode, step)).fold(f64::NEG_INFINITY, f64::max)
}

/// The longest step below which every step is stable, for modes of this `period`. Stability can return at longer steps,
/// so the search goes up from a short one before it bisects.
fn longest(period: f64, is_stable: impl Fn(f64) -> bool) -> f64 {
    const RATIO: f64 = 1.25;
    if period.is_infinite() {
        return f64::INFINITY;
    }
    let shortest = 1e-6 * period;
    let mut steps = std::iter::successors(Some(shortest), |step| (*step < 100.0 * period).then_some(RATIO * step));
    match steps.find(|&step| !is_stable(step)) {
        None => f64::INFINITY,
        Some(step) if step == shortest => 0.0,
        Some(step) => {
            let halve = |[stable, unstable]: [f64; 2], _| {
                let middle = 0.5 * (stable + unstable);
                if is_stable(middle) { [middle, unstable] } else { [stable, middle] }
            };
            (0..20).fold([step / RATIO, step], halve)[0]
        }
    }
}
