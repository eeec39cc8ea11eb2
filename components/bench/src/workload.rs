//! What a benchmark runs.

use exec_space::Precision;
use omega_config::Ocean;
use omega_driver::{Config, Error, Result, Simulation};
use tempfile::TempDir;

/// With these settings Omega's timers cost it as little as they can. They change nothing in this model.
const TIMERS: [&str; 2] = ["Timing.Level=1", "Timing.AutoFence=false"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Workload {
    /// 64 layers and the default physics
    Layered,
    /// As layered, with the split stepper and a step of 30 minutes
    Split,
    /// 96 shallow-water layers and five tracers
    Stacked,
    /// As layered, on 800 cells and 20 layers
    Tiny,
    /// One shallow-water layer
    Single,
}

impl Workload {
    /// The name, and the config.
    pub(crate) fn source(self) -> (&'static str, &'static str) {
        match self {
            Self::Layered => ("layered", include_str!("../configs/bench/layered.yml")),
            Self::Split => ("split", include_str!("../configs/bench/split.yml")),
            Self::Stacked => ("stacked", include_str!("../configs/bench/stacked.yml")),
            Self::Tiny => ("tiny", include_str!("../configs/bench/tiny.yml")),
            Self::Single => ("single", include_str!("../configs/bench/single.yml")),
        }
    }
}

/// A workload, and how it is varied.
#[derive(Clone, Debug)]
pub struct Benchmark {
    pub workload: Workload,
    pub size: Option<usize>,
    pub settings: Vec<String>,
    pub layers: Option<usize>,
    pub passive_tracers: Option<usize>,
    pub is_irregular: bool,
    pub is_mixing: bool,
    pub precision: Precision,
    pub overhead: Overhead,
}

/// What a run does besides stepping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overhead {
    None,
    /// The default history, at every tenth step.
    History,
    /// A restart at every step.
    Restarts,
    /// The default statistics, at every step.
    Statistics,
    /// Imports and exports at intervals of this many steps.
    Coupling(u32),
}

impl Overhead {
    /// The steps after which it repeats.
    pub fn period(self) -> u32 {
        match self {
            Self::History => 10,
            Self::Coupling(steps) => steps,
            Self::None | Self::Restarts | Self::Statistics => 1,
        }
    }
}

impl Benchmark {
    pub fn of(workload: Workload, size: Option<usize>) -> Self {
        let (settings, precision, overhead) = (Vec::new(), Precision::F64, Overhead::None);
        let (layers, passive_tracers, is_irregular, is_mixing) = (None, None, false, false);
        Self { workload, size, settings, layers, passive_tracers, is_irregular, is_mixing, precision, overhead }
    }

    pub fn with(mut self, settings: &[&str]) -> Self {
        self.settings.extend(settings.iter().map(ToString::to_string));
        self
    }

    /// The config, without output. The benchmark's own settings prevail over the user's `overrides`.
    pub fn config(&self, overrides: &[String]) -> Result<Config> {
        let (name, text) = self.workload.source();
        let mut config = Config::parse(name, text, &self.overrides(overrides))?;
        self.adapt(&mut config);
        Ok(config)
    }

    pub fn overrides(&self, users: &[String]) -> Vec<String> {
        let names = |count| Vec::from_iter((1..=count).map(|n| format!("Debug{n}"))).join(", ");
        let size = self.size.map(|size| format!("Case.Size={size}"));
        let tracers = self.passive_tracers.map(|count| format!("Tracers.Debug=[{}]", names(count)));
        let all = TIMERS.map(String::from).into_iter().chain(size).chain(users.to_vec()).chain(tracers);
        all.chain(self.settings.clone()).collect()
    }

    /// Varies the ocean, drops the output, and lets any stepper be timed.
    pub fn adapt(&self, config: &mut Config) {
        config.outputs.clear();
        config.accepts_growth = true;
        if let Ocean::Workload(ocean) = &mut config.ocean {
            ocean.layers = self.layers.unwrap_or(ocean.layers);
            ocean.passive_tracers = self.passive_tracers.unwrap_or(ocean.passive_tracers);
            (ocean.is_irregular, ocean.is_mixing) = (self.is_irregular, self.is_mixing);
        }
    }
}

/// Years of 365 days, if a step takes that many `seconds`.
pub fn years_per_day(simulation: &Simulation, seconds: f64) -> f64 {
    simulation.clock().step.seconds() / seconds / 365.0
}

pub fn temporary_folder() -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("omega-bench-").tempdir();
    folder.map_err(|cause| Error::file(&std::env::temp_dir(), cause))
}
