//! Omega's time for a workload, from an executable that runs the same inputs or else from the recorded times.
//! `docs/benchmarks.md` says how those were measured.

use crate::workload::{Benchmark, Workload, temporary_folder};
use exec_space::{DeviceKind, Space};
use omega_config::Ocean;
use omega_driver::{Config, Error, Log, Precision, Result};
use omega_streams::replace_file;
use omega_tools::init::files;
use serde::Deserialize;
use serde_json::{Value, json};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const TIMING_FILE: &str = "omega.timing.0";
const TIMER: &str = "Omega:RunLoop";
/// The file that takes the peer's standard output and error.
const OUTPUT_FILE: &str = "output.txt";
const LINES_SHOWN: usize = 8;

/// Adds Omega's time to a `report` that has `ms_per_step`, if there is one. A `peer` is timed for that many `steps`.
pub fn compare_with_omega(
    report: &mut Value,
    config: &Config,
    precision: Precision,
    hardware: Hardware,
    peer: Option<&Peer>,
    steps: u32,
) -> Result {
    let mut time =
        recorded_time(config, precision, hardware).map(|(seconds, on)| (seconds, format!("recorded on {on}")));
    if let Some(peer) = peer {
        let timed = peer.time(config, steps)?.inspect_err(|lack| report["peer"] = json!(format!("skipped: {lack}")));
        time = timed.ok().map(|seconds| (seconds, format!("{}, timed in this run", peer.0.display())));
    }
    if let Some((seconds, source)) = time {
        report["omega_ms_per_step"] = json!(1e3 * seconds);
        report["ratio_to_omega"] = json!(report["ms_per_step"].as_f64().map(|own| 1e3 * seconds / own));
        report["omega_source"] = json!(source);
    }
    Ok(())
}

/// The path of an Omega executable.
pub struct Peer(PathBuf);

impl Peer {
    /// A link is not followed, since a program may act on its name.
    pub fn at(path: &Path) -> Result<Self> {
        let found = path.metadata().and_then(|_| std::path::absolute(path));
        found.map(Self).map_err(|cause| Error::Usage(format!("--peer {}: {cause}", path.display())))
    }

    /// The mean seconds of that many `steps` after the first, from runs of two lengths; or else what Omega lacks for it.
    fn time(&self, config: &Config, steps: u32) -> Result<std::result::Result<f64, &'static str>> {
        let portable = |steps| {
            let mut config = config.clone();
            config.stop_after(steps);
            config.portable(config.clock(None)?.step)
        };
        let long = match portable(steps + 1) {
            _ if !config.has_portable_stepper() => return Ok(Err("Omega lacks this stepper")),
            Ok((text, differences)) if differences.is_empty() => text,
            Ok(_) => return Ok(Err("Omega lacks bounded tracers")),
            Err(_) => return Ok(Err("Omega lacks these tracers")),
        };
        let folder = temporary_folder()?;
        files::write_inputs(folder.path(), &long, &files::generate(config, &mut Log::silent())?)?;
        let (long, short) = (self.run(folder.path(), &long)?, self.run(folder.path(), &portable(1)?.0)?);
        if long <= short {
            let problem = format!("took {long} s for {} steps and {short} s for one; time more steps", steps + 1);
            return Err(self.failure(problem));
        }
        Ok(Ok((long - short) / f64::from(steps)))
    }

    /// The seconds in the run loop.
    fn run(&self, folder: &Path, config: &str) -> Result<f64> {
        replace_file(&folder.join("omega.yml"), config)?;
        // So that the other run's time is never taken for this one's.
        replace_file(&folder.join(TIMING_FILE), "")?;
        let status = File::create(folder.join(OUTPUT_FILE)).and_then(|output| {
            let mut command = Command::new(&self.0);
            command.current_dir(folder).env_remove("OMEGA_LOG_FILE").env_remove("OMEGA_LOG_TASKS");
            command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).status()
        });
        let status = status.map_err(|cause| self.failure(format!("cannot be started: {cause}")))?;
        let text = |name| String::from_utf8_lossy(&std::fs::read(folder.join(name)).unwrap_or_default()).into_owned();
        let mut problem = match run_loop_seconds(&text(TIMING_FILE)) {
            _ if !status.success() => format!("failed ({status})"),
            None => format!("left no timer {TIMER} in {TIMING_FILE}"),
            Some(seconds) => return Ok(seconds),
        };
        // Omega gives some causes in its log alone.
        for (name, text) in [("output", text(OUTPUT_FILE)), ("log", text("omega.log"))] {
            let lines = Vec::from_iter(text.trim().lines());
            if !lines.is_empty() {
                let last = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n  ");
                problem += &format!("\nits {name} ends with:\n  {last}");
            }
        }
        Err(self.failure(problem))
    }

    fn failure(&self, problem: String) -> Error {
        Error::Usage(format!("the peer {} {problem}", self.0.display()))
    }
}

/// In GPTL's table, which Omega writes, whole counts of calls stand between a timer's name and its wall-clock time.
fn run_loop_seconds(timers: &str) -> Option<f64> {
    let mut words = timers
        .lines()
        .map(str::split_whitespace)
        .find_map(|mut words| words.any(|word| word.trim_matches('"') == TIMER).then_some(words))?;
    words.find(|word| word.contains('.'))?.parse().ok()
}

const TIMES: &str = include_str!("../omega_times.json");

/// What decides which workloads suit a device, and which recorded machine is most like it.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hardware {
    pub gpu: bool,
    pub threads: usize,
    avx512: bool,
}

impl Hardware {
    pub fn of(space: &Space) -> Self {
        let (name, device) = (space.name(), space.assignment().map(|taken| &taken.device));
        let threads = match device {
            Some(device) => device.compute_units.map(|units| units as usize),
            None => name.split(' ').find_map(|word| word.parse().ok()),
        };
        let gpu = device.is_some_and(|device| device.kind == DeviceKind::Gpu);
        Self { gpu, threads: threads.unwrap_or(1), avx512: name.contains("AVX-512") }
    }
}

#[derive(Deserialize)]
struct Machine {
    machine: String,
    /// The least hardware that is compared with this machine. The first machine in the file that fits is taken.
    stands_for: Hardware,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Run {
    workload: Workload,
    size: Option<usize>,
    #[serde(default)]
    settings: Vec<String>,
    ms_per_step: f64,
}

/// The seconds of Omega's step for the same ocean and physics, and the machine that they were recorded on.
fn recorded_time(config: &Config, precision: Precision, own: Hardware) -> Option<(f64, String)> {
    let machines: Vec<Machine> = serde_json::from_str(TIMES).expect("the file of times is valid");
    let Machine { machine, runs, .. } = machines.into_iter().find(|Machine { stands_for: least, .. }| {
        own.gpu == least.gpu && own.threads >= least.threads && own.avx512 >= least.avx512
    })?;
    let is_same = |other: Config| {
        matches!((&config.ocean, &other.ocean), (Ocean::Workload(ours), Ocean::Workload(theirs)) if ours == theirs)
            && (&config.settings, &config.tracers) == (&other.settings, &other.tracers)
    };
    let run = runs.iter().find(|run| {
        precision == Precision::F64 && Benchmark::of(run.workload, run.size).config(&run.settings).is_ok_and(is_same)
    })?;
    Some((1e-3 * run.ms_per_step, machine))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_serves_only_its_own_run_on_like_hardware() {
        let find = |size, settings: &[&str], precision, hardware| {
            recorded_time(
                &Benchmark::of(Workload::Layered, Some(size)).with(settings).config(&[]).unwrap(),
                precision,
                hardware,
            )
        };
        let gpu = Hardware { gpu: true, threads: 132, avx512: false };
        let [second, third] = ["2", "3"]
            .map(|order| find(512, &[&format!("Advection.HorzTracerFluxOrder={order}")], Precision::F64, gpu).unwrap());
        assert!(second.0 < third.0 && second.1 == third.1);
        assert_eq!(find(256, &[], Precision::F64, gpu), None);
        assert_eq!(find(512, &["Eos.EosType=linear"], Precision::F64, gpu), None);
        assert_eq!(find(512, &[], Precision::F32, gpu), None);

        let [one, three, many] = [1, 3, 64].map(|threads| {
            let hardware = Hardware::of(&Space::threads(Precision::F64, threads.try_into().ok()).unwrap());
            assert!(hardware.threads == threads && !hardware.gpu);
            find(128, &[], Precision::F64, hardware).unwrap().0
        });
        assert!(one > three && three > many);
    }
}
