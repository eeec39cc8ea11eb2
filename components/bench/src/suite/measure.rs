//! Times one trial for as long as a budget allows.

use super::Rig;
use crate::PROFILED_STEPS;
use crate::kernels::Profile;
use crate::trial::{Duty, Trial, temporary_folder, years_per_day};
use exec_space::Space;
use omega_driver::{
    Calendar, Config, CoupledConfig, CoupledOcean, Coupling, Imports, Log, Ranks, Result, Simulation, StartFrom,
};
use omega_physics::Quantity;
use std::path::Path;
use std::time::Instant;

/// The steps in which kernels are built and pages are first touched.
const WARM_STEPS: u32 = 2;
/// Vertical diffusivities, in m²/s. Only convection gives the first, and the background is a tenth of the second.
const MIXING: [f64; 2] = [0.5, 1e-4];

/// When the timing ends: at the first of the two.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub seconds: f64,
    pub steps: u32,
}

#[derive(Clone, Debug)]
pub struct Measurement {
    pub cells: usize,
    pub layers: usize,
    pub wet_points: usize,
    /// Those that were timed.
    pub steps: u32,
    /// For a step, with its output.
    pub seconds: f64,
    pub years_per_day: f64,
    pub startup_seconds: f64,
    pub warm_up_seconds: f64,
    pub peak_bytes: f64,
    /// For a step.
    pub written_bytes: f64,
    pub profile: Profile,
    /// In a stirred ocean with the default physics: the shares of the wet interfaces at which convection, and shear alone, mix at the end.
    pub mixing: Option<[f64; 2]>,
}

enum Driver {
    Alone(Box<Simulation>),
    /// With the stress that it imports.
    Coupled(Box<CoupledOcean>, Vec<f64>),
}

impl Driver {
    fn start(trial: &Trial, rig: Rig, space: Space, folder: &Path, steps: u32) -> Result<Self> {
        let ((name, text), mut config) = (trial.workload.source(), trial.config(rig.overrides)?);
        let (overrides, step) = (trial.overrides(rig.overrides), config.clock(None)?.step);
        if let Duty::Coupling(period) = trial.duty {
            let (calendar, start) = (Calendar::NoLeap, config.clock(None)?.start);
            let (stop, interval) = (start + step * steps.into(), step * period.into());
            let coupling = Coupling { calendar, start, stop, interval, start_from: StartFrom::InitialState };
            let mut coupled = CoupledConfig::parse(name, text, &overrides, coupling)?;
            trial.adapt(&mut coupled.config);
            coupled.config.spare_restart = None;
            let ocean = CoupledOcean::new(&coupled, space, &Ranks::default(), Log::silent())?;
            let stress = vec![0.05; ocean.cells().numbers.len()];
            return Ok(Self::Coupled(ocean.into(), stress));
        }
        let output = output_settings(trial.duty, step.seconds(), folder);
        if let Some((stream, settings)) = output {
            config.outputs = Config::parse(name, text, &[overrides, settings].concat())?.outputs;
            config.outputs.retain(|output| output.name.starts_with(stream));
        }
        config.spare_restart = None;
        config.stop_after(steps);
        Ok(Self::Alone(Simulation::new(&config, space, Default::default(), &mut Log::silent())?.into()))
    }

    fn simulation(&mut self) -> &mut Simulation {
        match self {
            Self::Alone(simulation) => simulation,
            Self::Coupled(ocean, _) => ocean.simulation(),
        }
    }

    /// Takes whole periods until `is_enough` for the steps so far, and waits for the output. Returns the steps.
    fn advance(&mut self, period: u32, is_enough: impl Fn(u32) -> bool) -> Result<u32> {
        let (mut steps, mut log) = (0, Log::silent());
        while steps == 0 || !is_enough(steps) {
            match self {
                Self::Alone(simulation) => (0..period).try_for_each(|_| simulation.advance(&mut log))?,
                Self::Coupled(ocean, stress) => {
                    ocean.import(Imports { eastward_stress: stress, northward_stress: stress })?;
                    ocean.advance()?;
                }
            }
            steps += period;
        }
        self.simulation().model().space().fence()?;
        self.simulation().flush(&mut log).map(|()| steps)
    }
}

/// The start of the name of the duty's stream, and its settings.
fn output_settings(duty: Duty, step: f64, folder: &Path) -> Option<(&'static str, Vec<String>)> {
    // JSON's strings are YAML's too.
    let file = |name: &str| serde_json::Value::from(folder.join(name).to_string_lossy());
    let stream = |name: &'static str| {
        let keys = [
            format!("Filename={}", file("$Y-$M-$D_$h.$m.$s.nc")),
            format!("PointerFilename={}", file("pointer")),
            format!("Freq={}", f64::from(duty.period()) * step),
            "FreqUnits=seconds".into(),
        ];
        (name, Vec::from(keys.map(|key| format!("IOStreams.{name}.{key}"))))
    };
    let statistics = [
        "Enable=true".into(),
        "ReductionPeriod=[]".into(),
        format!("SnapshotPeriod=[{step}Seconds]"),
        format!("Filename={}", file("statistics.$Y")),
    ];
    match duty {
        Duty::History => Some(stream("History")),
        Duty::Restarts => Some(stream("RestartWrite")),
        Duty::Statistics => Some(("GlobalStats", statistics.map(|key| format!("Analysis.GlobalStats.{key}")).into())),
        Duty::None | Duty::Coupling(_) => None,
    }
}

/// The bytes come from further steps: up to ten `with_profile`, and otherwise as few as can be.
pub fn measure(trial: &Trial, rig: Rig, budget: Budget, with_profile: bool) -> Result<Measurement> {
    let period = trial.duty.period();
    let most = [WARM_STEPS, budget.steps, PROFILED_STEPS].map(|steps| steps.next_multiple_of(period)).iter().sum();
    let (folder, started) = (temporary_folder()?, Instant::now());
    let space = (rig.open)(trial.precision)?;
    let mut driver = Driver::start(trial, rig, space, folder.path(), most)?;
    let startup_seconds = started.elapsed().as_secs_f64();
    driver.advance(period, |steps| steps >= WARM_STEPS)?;
    let warm_up_seconds = started.elapsed().as_secs_f64() - startup_seconds;

    let (written_before, started) = (bytes_in(folder.path()), Instant::now());
    let is_spent = |steps| steps >= 2 && started.elapsed().as_secs_f64() >= budget.seconds;
    let steps = driver.advance(period, |steps| steps >= budget.steps || is_spent(steps))?;
    let seconds = started.elapsed().as_secs_f64() / f64::from(steps);
    let written_bytes = (bytes_in(folder.path()) - written_before) / f64::from(steps);
    let peak_bytes = driver.simulation().model().space().peak_bytes() as f64;

    let started = Profile::start(driver.simulation().model().space());
    let profiled = driver.advance(period, |taken| !with_profile || taken >= steps.min(PROFILED_STEPS))?;
    let simulation = driver.simulation();
    let profile = Profile::since(started, simulation.model().space(), profiled)?;
    let mixing = (trial.is_stirred && trial.settings.is_empty()).then(|| mixing(simulation)).transpose()?;
    let (cells, layers) = simulation.size();
    Ok(Measurement {
        cells,
        layers,
        wet_points: simulation.input().vertical.wet.iter().map(|wet| wet.len()).sum(),
        steps,
        seconds,
        years_per_day: years_per_day(simulation, seconds),
        startup_seconds,
        warm_up_seconds,
        peak_bytes,
        written_bytes,
        profile,
        mixing,
    })
}

fn mixing(simulation: &mut Simulation) -> Result<[f64; 2]> {
    let diffusivity = simulation.read(&[Quantity::VertDiff])?.remove(0);
    let columns = || diffusivity.rows().into_iter().zip(&simulation.input().vertical.wet);
    let inner = || columns().flat_map(|(column, wet)| wet.clone().skip(1).map(move |layer| column[layer]));
    let share = |least| inner().filter(|&value| value >= least).count() as f64 / inner().count().max(1) as f64;
    let [convecting, mixed] = MIXING.map(share);
    Ok([convecting, mixed - convecting])
}

fn bytes_in(folder: &Path) -> f64 {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum::<u64>() as f64
}

/// How long the disk takes to store a file of that many `bytes` for good, as the streams store theirs.
pub fn disk_seconds(bytes: f64) -> Result<f64> {
    let (folder, contents) = (temporary_folder()?, vec![0x55; bytes as usize]);
    let started = Instant::now();
    omega_streams::replace_file(&folder.path().join("probe"), &contents)?;
    Ok(started.elapsed().as_secs_f64())
}
