//! A whole job, with the files that it leaves beside its output.

use crate::{Config, Log, Ranks, Result, Simulation, Summary};
use exec_space::Space;
use omega_streams::{Claims, replace_text};
use std::path::{Path, PathBuf};
use std::time::Instant;

const TIMING_FILES: [&str; 2] = ["omega.summary", "omega.timing.0"];
const RESOLVED_CONFIG: &str = "omega.resolved.yml";

/// Runs a config from start to end. Nothing is overwritten until every check has passed. Collective.
pub fn run(config: &Config, space: Space, ranks: &Ranks, log: &mut Log) -> Result<Summary> {
    let started = Instant::now();
    let (claims, resolved) = claim_own_files(config, log)?;
    let mut simulation = Simulation::on_ranks(config, space, ranks, claims, log)?;
    if !simulation.writes_more() {
        log.warn("no output stream falls due in this run")?;
    }
    let before = simulation.model().totals()?;
    log.begin(simulation.clock().steps)?;
    if let Some(path) = resolved.filter(|_| ranks.is_root()) {
        replace_text(&path, &config.resolved())?;
    }

    let initialised = Instant::now();
    simulation.finish(log)?;
    let finished = Instant::now();

    let summary = Summary::new(&mut simulation, &before, finished - initialised)?;
    let timers = simulation.timers();
    let phases = [
        ("Omega:Init", initialised - started),
        ("  Input", timers.input),
        ("  Model", timers.model),
        ("Omega:RunLoop", finished - initialised),
        ("  FirstStep", timers.first_step),
        ("  LaterSteps", timers.later_steps),
        ("  Output", timers.output),
        ("Omega:Finalize", finished.elapsed()),
    ];
    let table = String::from_iter(phases.map(|(name, time)| format!("{name:16}{:12.6} s\n", time.as_secs_f64())));
    TIMING_FILES.iter().filter(|_| ranks.is_root()).try_for_each(|name| replace_text(Path::new(name), &table))?;
    log.info(&summary)?;
    log.info("OMEGA successfully completed")?;
    Ok(summary)
}

/// Also returns where the resolved config goes, which is beside the log unless that is the config being run.
fn claim_own_files(config: &Config, log: &Log) -> Result<(Claims, Option<PathBuf>)> {
    let mut claims = Claims::default();
    if let Some(path) = &config.path {
        claims.read(path, "the config")?;
    }
    let resolved = log.file_path().map(|log| log.with_file_name(RESOLVED_CONFIG)).filter(|path| !claims.is_read(path));
    log.file_path().map_or(Ok(()), |path| claims.write(path, "the log"))?;
    resolved.iter().try_for_each(|path| claims.write(path, "the resolved config"))?;
    TIMING_FILES.iter().try_for_each(|name| claims.write(Path::new(name), "the timers"))?;
    Ok((claims, resolved))
}
