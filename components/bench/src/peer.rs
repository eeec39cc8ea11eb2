//! Omega's time for a workload, from an executable that runs the same inputs or else from the records.

use crate::recorded::{self, Hardware};
use crate::workload::temporary_folder;
use omega_driver::{Config, Error, Log, Precision, Result};
use omega_streams::replace_file;
use omega_tools::init::files;
use serde_json::{Value, json};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const TIMING_FILE: &str = "omega.timing.0";
const TIMER: &str = "Omega:RunLoop";
/// What the peer prints.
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
        recorded::find(config, precision, hardware).map(|(seconds, on)| (seconds, format!("recorded on {on}")));
    if let Some(peer) = peer {
        time = match peer.time(config, steps)? {
            Ok(seconds) => Some((seconds, format!("{}, timed in this run", peer.0.display()))),
            Err(lack) => {
                report["peer"] = json!(format!("skipped: {lack}"));
                None
            }
        };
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
