//! Times one row of a suite.

use super::{Options, Platform};
use crate::kernels::{PROFILED_STEPS, Profile};
use crate::workload::{Benchmark, Overhead, temporary_folder, years_per_day};
use omega_driver::{Calendar, Config, CoupledConfig, CoupledOcean, Coupling, Imports, Log, Quantity, Ranks, Result};
use omega_driver::{Simulation, Space, StartFrom};
use serde_json::{Value, json};
use std::path::Path;
use std::time::Instant;

/// The steps in which kernels are built and pages are first touched.
const WARM_STEPS: u32 = 2;
/// Vertical diffusivities, in m²/s. Only convection gives the first, and the background is a tenth of the second.
const MIXING: [f64; 2] = [0.5, 1e-4];

enum TimedRun {
    Alone(Box<Simulation>),
    /// A coupled ocean, and the wind stress that it imports.
    Coupled(Box<CoupledOcean>, Vec<f64>),
}

impl TimedRun {
    fn start(benchmark: &Benchmark, platform: Platform, space: Space, folder: &Path, steps: u32) -> Result<Self> {
        let ((name, text), mut config) = (benchmark.workload.source(), benchmark.config(platform.overrides)?);
        let (overrides, step) = (benchmark.overrides(platform.overrides), config.clock(None)?.step);
        if let Overhead::Coupling(period) = benchmark.overhead {
            let (calendar, start) = (Calendar::NoLeap, config.clock(None)?.start);
            let (stop, interval) = (start + step * steps.into(), step * period.into());
            let coupling = Coupling { calendar, start, stop, interval, start_from: StartFrom::InitialState };
            let mut coupled = CoupledConfig::parse(name, text, &overrides, coupling)?;
            benchmark.adapt(&mut coupled.config);
            coupled.config.spare_restart = None;
            let ocean = CoupledOcean::new(&coupled, space, &Ranks::default(), Log::silent())?;
            let stress = vec![0.05; ocean.cells().numbers.len()];
            return Ok(Self::Coupled(ocean.into(), stress));
        }
        let output = output_settings(benchmark.overhead, step.seconds(), folder);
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

/// The start of the name of the overhead's stream, and its settings.
fn output_settings(overhead: Overhead, step: f64, folder: &Path) -> Option<(&'static str, Vec<String>)> {
    // JSON's strings are YAML's too.
    let file = |name: &str| serde_json::Value::from(folder.join(name).to_string_lossy());
    let stream = |name: &'static str| {
        let keys = [
            format!("Filename={}", file("$Y-$M-$D_$h.$m.$s.nc")),
            format!("PointerFilename={}", file("pointer")),
            format!("Freq={}", f64::from(overhead.period()) * step),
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
    match overhead {
        Overhead::History => Some(stream("History")),
        Overhead::Restarts => Some(stream("RestartWrite")),
        Overhead::Statistics => {
            Some(("GlobalStats", statistics.map(|key| format!("Analysis.GlobalStats.{key}")).into()))
        }
        Overhead::None | Overhead::Coupling(_) => None,
    }
}

/// Adds the row's figures to the `report`, and returns how many steps were timed. `triad` is in GB/s.
pub fn measure(
    report: &mut Value,
    benchmark: &Benchmark,
    platform: Platform,
    options: &Options,
    triad: f64,
) -> Result<u32> {
    let period = benchmark.overhead.period();
    let most = [WARM_STEPS, options.steps, PROFILED_STEPS].map(|steps| steps.next_multiple_of(period)).iter().sum();
    let (folder, started) = (temporary_folder()?, Instant::now());
    let space = (platform.open)(benchmark.precision)?;
    let mut run = TimedRun::start(benchmark, platform, space, folder.path(), most)?;
    let startup = started.elapsed();
    run.advance(period, |steps| steps >= WARM_STEPS)?;
    let warm_up = started.elapsed() - startup;

    let (written_before, started) = (bytes_in(folder.path()), Instant::now());
    let is_over = |steps| steps >= 2 && started.elapsed().as_secs_f64() >= options.seconds;
    let steps = run.advance(period, |steps| steps >= options.steps || is_over(steps))?;
    let seconds = started.elapsed().as_secs_f64() / f64::from(steps);
    let written_bytes = (bytes_in(folder.path()) - written_before) / f64::from(steps);
    let peak_bytes = run.simulation().model().space().peak_bytes() as f64;

    // The bytes that the kernels move are counted in further steps, as few as can be unless their times are wanted.
    let started = Profile::start(run.simulation().model().space());
    let profiled = run.advance(period, |taken| !options.profile || taken >= steps.min(PROFILED_STEPS))?;
    let simulation = run.simulation();
    let profile = Profile::since(started, simulation.model().space(), profiled)?;
    let (cells, layers) = simulation.size();
    let (points, wet_points) =
        ((cells * layers) as f64, simulation.input().vertical.wet.iter().map(|wet| wet.len()).sum::<usize>());
    let bytes_per_point = profile.bytes_per_step() / points;
    *report = json!({
        "suite": report["suite"],
        "name": report["name"],
        "cells": cells,
        "layers": layers,
        "wet_points": wet_points,
        "steps": steps,
        "ms_per_step": 1e3 * seconds,
        "ns_per_wet_point_step": 1e9 * seconds / wet_points as f64,
        "bytes_per_wet_point_step": bytes_per_point,
        "triad_percent": 1e-7 * bytes_per_point * wet_points as f64 / seconds / triad,
        "simulated_years_per_day": years_per_day(simulation, seconds),
        "bytes_per_cell_layer": peak_bytes / points,
        "startup_s": startup.as_secs_f64(),
        "warm_up_s": warm_up.as_secs_f64(),
        "written_bytes_per_step": written_bytes,
    });
    if benchmark.is_mixing && benchmark.settings.is_empty() {
        [report["convecting_percent"], report["sheared_percent"]] =
            mixing(simulation)?.map(|share| json!(100.0 * share));
    }
    if options.profile {
        profile.describe(report, points, Some(triad));
    }
    Ok(steps)
}

/// The shares of the wet interfaces at which convection, and shear alone, are mixing.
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
