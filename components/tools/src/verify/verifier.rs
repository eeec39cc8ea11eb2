//! Runs the cases of a study, and gathers its metrics and plots.

use super::case_run::{CaseRun, Drift, differences};
use super::metric::{Criterion, Metric};
use crate::init::catalogue;
use omega_driver::{Config, Error, Ranks, Result, Space};
use omega_plot::Picture;
use std::path::Path;

const CONSERVED: Criterion = Criterion::AtMost(1e-14);
/// No history, and the physics of Omega, whose figures the criteria hold. To give the vertical limiter's key leaves
/// tracers unbounded, unless the case's own config bounds them.
const BASELINE: [&str; 4] = [
    "IOStreams.History.FreqUnits=Never",
    "Advection.VerticalTracerFluxLimiterEnable=true",
    "Tendencies.PVWetAreaEnable=false",
    "SfcStress.ProjectVectors=false",
];

pub type Study = fn(&mut Verifier) -> Result;

/// Over what time the drift of a study's tracers is limited. Where all cells are alike, their round-off does not cancel,
/// and a steady profile repeats it at every step.
#[derive(Clone, Copy)]
pub enum Conservation {
    PerRun,
    PerStep,
    Unchecked,
}

pub struct Verifier<'a> {
    /// One space serves all runs, so that each kernel is built once.
    space: Space,
    pub ranks: &'a Ranks,
    overrides: &'a [String],
    is_quick: bool,
    draws: bool,
    /// How many runs have been compared with the serial CPU, and how many of them differed.
    pub runs: usize,
    pub differing: usize,
    /// The case of the present study, whose results the next three fields hold.
    case: &'static str,
    drifts: Vec<Drift>,
    metrics: Vec<Metric>,
    panels: Vec<Picture>,
}

impl<'a> Verifier<'a> {
    pub fn new(space: Space, ranks: &'a Ranks, overrides: &'a [String], is_quick: bool, draws: bool) -> Self {
        let (drifts, metrics, panels) = Default::default();
        Self { space, ranks, overrides, is_quick, draws, runs: 0, differing: 0, case: "", drifts, metrics, panels }
    }

    /// A run that blows up fails its study, and no other.
    pub fn study(
        &mut self,
        case: &'static str,
        study: Study,
        conservation: Conservation,
    ) -> Result<(Vec<Metric>, Vec<Picture>)> {
        (self.case, self.drifts) = (case, Vec::new());
        match study(self) {
            Err(Error::Stopped { account, .. }) => {
                self.check("Runs that stopped", 1.0, Criterion::AtMost(0.0)).remark = account
            }
            other => other.map(|()| self.check_conservation(conservation))?,
        }
        Ok((std::mem::take(&mut self.metrics), std::mem::take(&mut self.panels)))
    }

    pub fn quick_or_full<T>(&self, quick: T, full: T) -> T {
        if self.is_quick { quick } else { full }
    }

    /// The case's config with the [`BASELINE`] and then the `settings`.
    pub fn config(&self, settings: &[&str]) -> Result<Config> {
        let entry = catalogue::find(self.case)?;
        let settings = BASELINE.iter().chain(settings).map(|&setting| setting.to_owned());
        Config::parse(entry.name, entry.text, &Vec::from_iter(settings.chain(self.overrides.iter().cloned())))
    }

    /// Starts the case with `settings`, and lets `observe` step it. The run is then taken to its end.
    pub fn run<T>(&mut self, settings: &[&str], observe: impl FnOnce(&mut CaseRun) -> Result<T>) -> Result<T> {
        let spare = Space::serial(self.space.precision());
        let mut run = CaseRun::start(self.config(settings)?, std::mem::replace(&mut self.space, spare), self.ranks)?;
        let outcome = observe(&mut run).and_then(|observed| Ok((observed, run.conclude()?)));
        run.swap_space(&mut self.space);
        let (observed, (drift, difference)) = outcome?;
        self.drifts.push(drift);
        self.runs += 1;
        if let Some(difference) = difference {
            self.differing += 1;
            self.check("Runs without the serial CPU's bits", 1.0, Criterion::AtMost(0.0)).remark = difference;
        }
        Ok(observed)
    }

    pub fn check(&mut self, measure: impl Into<String>, value: f64, criterion: Criterion) -> &mut Metric {
        self.metrics.push(Metric::new(self.case, measure, value, criterion));
        self.metrics.last_mut().expect("one was pushed")
    }

    /// Checks the drift of the totals over the study's runs.
    fn check_conservation(&mut self, conservation: Conservation) {
        let worst = |part: fn(&Drift) -> f64| largest(self.drifts.iter().map(part));
        let (mass, tracers, per_step) = (worst(|it| it.mass), worst(|it| it.tracers), worst(|it| it.per_step));
        match conservation {
            Conservation::PerRun => {
                _ = self.check("Relative drift of the mass and of any tracer", largest([mass, tracers]), CONSERVED)
            }
            Conservation::PerStep => {
                self.check("Relative drift of the mass", mass, CONSERVED);
                self.check("Relative drift of any tracer, for each step", per_step, Criterion::AtMost(1e-16));
            }
            Conservation::Unchecked => {}
        }
    }

    pub fn plot(&mut self, draw: impl FnOnce() -> Picture) {
        self.panels.extend(self.draws.then(draw));
    }
}

/// The largest of the values, or NaN if any of them is NaN.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NEG_INFINITY, |most, value| if value > most || value.is_nan() { value } else { most })
}

/// Two steps against one and one.
pub fn check_restart(verifier: &mut Verifier, stepper: &str, settings: &[&str]) -> Result {
    // In the working directory, since all the ranks must see it.
    let make = || tempfile::Builder::new().prefix(".omega-").tempdir_in(".");
    let folder =
        verifier.ranks.is_root().then(make).transpose().map_err(|cause| super::cannot_write(Path::new("."), cause))?;
    let name = folder.as_ref().and_then(|folder| folder.path().file_name()).map(|name| name.display().to_string());
    let name = verifier.ranks.share(name).swap_remove(0).unwrap_or_default();
    let file = format!("Filename: {name}/restart.nc, UsePointerFile: false");

    let step = verifier.config(settings)?.settings.time_step;
    let mut state_after = |steps: f64, more: &[&str]| {
        let length = format!("TimeIntegration.RunDuration={}", steps * step);
        verifier.run(&[settings, &[&length[..]][..], more].concat(), |run| run.finish().and_then(|()| run.state()))
    };
    let unbroken = state_after(2.0, &[])?;
    state_after(1.0, &[&format!("IOStreams.RestartWrite={{{file}, FreqUnits: OnShutdown}}")])?;
    let restarted =
        state_after(2.0, &[&format!("IOStreams.RestartRead={{{file}}}"), "TimeIntegration.StartType=Continue"])?;
    let (count, first) = differences(&restarted, &unbroken);
    let measure = format!("Values that a restart changes, with {stepper}");
    verifier.check(measure, count as f64, Criterion::AtMost(0.0)).remark = first.unwrap_or_default();
    Ok(())
}
