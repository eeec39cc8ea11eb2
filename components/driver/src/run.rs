//! A whole job, with the files that it leaves beside its output.

use crate::pointer::follow_pointer;
use crate::resume::{Earlier, Start, precision_name};
use crate::runs::{Overlap, Run, Runs};
use crate::{Config, Error, Interrupts, Log, Ranks, Result, Simulation, Space, Summary, timing};
use itertools::Itertools;
use omega_calendar::Date;
use omega_config::RESTART;
use omega_streams::{FileRegistry, Fingerprints, Journal, RunStart, StaleFiles, config_of, replace_run_file};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

const RESOLVED_CONFIG: &str = "omega.resolved.yml";

/// What came of [`resume`], or of its check.
#[derive(Clone, Debug, derive_more::Display)]
pub enum Resumed<T = Summary> {
    Ran(Box<T>),
    /// The run had reached this, its stop time, and there was nothing to do.
    #[display("The run has already reached its stop time, {_0}\n")]
    Finished(Date),
}

/// A job that has passed every check, and has changed no file.
pub(crate) struct Prepared {
    pub simulation: Simulation,
    /// The config of the run, with the defaults that it began under.
    config: Config,
    /// The file that the resolved config is to be written to.
    resolved: Option<PathBuf>,
    /// On the root, the journal of an earlier run that this one takes over, and what it would leave of that run's files.
    replaced: Option<(PathBuf, StaleFiles)>,
    fingerprints: Fingerprints,
}

/// Runs a config until its stop time or an interruption. Nothing is overwritten until every check has passed. Collective.
pub fn run(config: &Config, space: Space, ranks: &Ranks, interrupts: &Interrupts, log: &mut Log) -> Result<Summary> {
    job(config, &Start::default(), space, ranks, interrupts, log)
}

/// As [`run`], but from the newest whole restart that the run has written, if it has written any. Collective.
pub fn resume(config: &Config, space: Space, ranks: &Ranks, interrupts: &Interrupts, log: &mut Log) -> Result<Resumed> {
    let start = Start::find(config, space.precision(), ranks, log)?;
    if start.is_finished {
        let end = start.end(config)?;
        let seconds = (end - config.origin()).seconds();
        // The last job may have been killed after its last restart.
        let is_unrecorded = |earlier: &&Earlier| earlier.past.finished.is_none_or(|finished| finished < seconds);
        if let Some(earlier) = start.earlier.as_deref().filter(is_unrecorded) {
            reserve_files(config, ranks, log)?;
            recover(earlier, config, f64::INFINITY, log)?;
            earlier.journal.finish(seconds)?;
        }
        log.confirm_completion()?;
        return Ok(Resumed::Finished(config.calendar().date(end)));
    }
    job(config, &start, space, ranks, interrupts, log).map(|summary| Resumed::Ran(summary.into()))
}

/// All that a run and its check have in common. Collective.
pub(crate) fn prepare(config: &Config, start: &Start, space: Space, ranks: &Ranks, log: &mut Log) -> Result<Prepared> {
    let (config, earlier) = (start.config_of_run(config, log)?, start.earlier.as_deref());
    let (mut registry, resolved) = reserve_files(&config, ranks, log)?;
    let runs = (earlier.is_none() && ranks.is_root()).then(|| Runs::here(&config));
    let (own, continued) = follow_pointer(&start.config_of_job(&config)?, runs.as_ref(), ranks, log)?;
    let restart = own.restart.as_ref().map(|source| source.locate()).transpose()?.map(|stream| stream.path);
    let replaced = runs.as_ref().and_then(|runs| replaced_run(runs, continued, restart.as_deref()));
    if let Some(runs) = &runs {
        Journal::require_none_or_journal(&config.journal_name())?;
        replaced.iter().try_for_each(|run| Journal::require_available(&run.journal))?;
        registry.run.other_runs = runs.others(replaced)?;
    }
    if let Some(earlier) = earlier {
        (registry.run.history, registry.run.other_runs) = (Some(earlier.past.clone()), earlier.other_runs.clone());
    }
    let past = earlier.map(|earlier| &*earlier.past).or(continued.map(|run| &run.past));
    let fingerprints = past.map(|past| past.fingerprints()).unwrap_or_default();
    registry.run.fingerprints = fingerprints.clone();
    // The name comes from the config of the run, since that of a resumed job lacks the `OnStartup` streams.
    registry.run.name = config.run_name();

    let mut simulation = Simulation::set_up(&own, space, ranks, registry, log)?;
    let clock = simulation.clock;
    if let Some((path, _)) = start.restart.as_ref().filter(|(_, time)| *time != clock.seconds(0)) {
        return Err(Error::file(path, "cannot resume: it is not the restart that this run began from"));
    }
    if clock.steps > 1 {
        simulation.output.check_restarts()?.iter().try_for_each(|warning| log.warn(warning))?;
    }
    let replaced = replaced.map(|run| (run.journal.clone(), simulation.output.stale_files(&run.past)));
    if let Some((_, StaleFiles { foreign, staying })) = &replaced {
        warn_of_stale_files(foreign, "be kept as NAME.old", log)?;
        warn_of_stale_files(staying, "stay among those of this run", log)?;
    }
    if simulation.output.is_finished() && start.restart.is_none() {
        log.warn("no output stream falls due in this run")?;
    }
    drop(runs);
    Ok(Prepared { simulation, config, resolved, replaced, fingerprints })
}

/// The run whose journal a new one takes over: the one that it has `continued`, if it goes on with its files.
fn replaced_run<'r>(runs: &'r Runs, continued: Option<&'r Run>, restart: Option<&Path>) -> Option<&'r Run> {
    let source = restart.and_then(|path| config_of(path).ok()?);
    let superseded = || runs.all.iter().rfind(|run| runs.supersedes(run, source.as_deref()));
    continued.filter(|run| runs.overlap_with(run) > Overlap::None).or_else(superseded)
}

fn warn_of_stale_files(paths: &[PathBuf], fate: &str, log: &mut Log) -> Result {
    let list = match paths {
        [] => return Ok(()),
        [first, _, _, _, .., last] => format!("{} files, {} to {}", paths.len(), first.display(), last.display()),
        _ => paths.iter().map(|path| path.display()).join(", "),
    };
    log.warn(format_args!("an earlier run's files will {fate}: {list}"))
}

fn job(
    config: &Config,
    start: &Start,
    space: Space,
    ranks: &Ranks,
    interrupts: &Interrupts,
    log: &mut Log,
) -> Result<Summary> {
    let (started, earlier, precision) = (Instant::now(), start.earlier.as_deref(), space.precision());
    let Prepared { mut simulation, config, resolved, replaced, fingerprints } =
        prepare(config, start, space, ranks, log)?;
    simulation.require_stability(None)?;
    let (before, restart) = (simulation.model.totals()?, simulation.local.file_of(RESTART).map(PathBuf::from));
    let (config, clock, run_name) = (&config, simulation.clock, config.run_name());
    interrupts.begin_stepping();
    // The journal's lock comes before any other file changes.
    let journal = match earlier {
        Some(earlier) => Some(recover(earlier, config, clock.seconds(0), log).map(|()| earlier.journal.clone())?),
        None if ranks.is_root() => {
            let beginning = RunStart {
                start: start.began.unwrap_or(clock.seconds(0)),
                restart: restart.clone().map(|path| (path, clock.seconds(0))),
                precision: precision_name(precision).into(),
                config: config.resolved(),
                wall_time: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64(),
                has_present_defaults: !config.keeps_former_defaults,
            };
            // Another job of the same run may have begun since this one looked.
            let supersedes =
                |path: &Path, past| Run::new(path, past).is_some_and(|run| Runs::none(config).supersedes(&run, None));
            Some(Arc::new(match &replaced {
                Some((journal, _)) => Journal::replace(journal, beginning)?,
                None => Journal::create(&config.journal_name(), beginning, supersedes)?,
            }))
        }
        None => None,
    };
    log.begin(clock.steps)?;
    replaced.iter().try_for_each(|(_, stale)| stale.set_aside(&run_name))?;
    let mut logging_inputs = None;
    if let Some(journal) = &journal {
        let files = config.due_streams().into_iter().map(|stream| stream.filename.key().to_owned());
        journal.begin_job(clock.seconds(0), &config.outputs, files.collect())?;
        let branched_from = restart.filter(|_| !config.continues_own_run && start.restart.is_none());
        let inputs = config.input_files().into_iter().chain(branched_from);
        let past = earlier.map(|earlier| earlier.past.clone());
        logging_inputs = Some(journal.clone().log_inputs(inputs.collect(), fingerprints, past));
        simulation.output.keep_journal(journal.clone());
    }
    if let Some(path) = resolved.filter(|_| ranks.is_root()) {
        replace_run_file(&run_name, &log.numbered_alike(&path), config.resolved())?;
    }
    if config.timing_level >= timing::KERNEL_LEVEL {
        simulation.model().space().start_sampled_profile();
    }

    let initialised = Instant::now();
    let interruption = simulation.advance_until(log, || interrupts.poll(config.wall_clock_limit, ranks));
    let interruption = interruption.map_err(|error| simulation.with_post_mortem(error, log))?;
    simulation.model().space().fence()?;
    let (finished, kernels) = (Instant::now(), simulation.model().space().profile());

    let summary = Summary::new(&mut simulation, &before, finished - initialised, interruption)?;
    let timers = simulation.timers();
    let phases = [
        (0, "Omega:Init", initialised - started),
        (1, "Input", timers.input),
        (1, "Model", timers.model),
        (0, "Omega:RunLoop", finished - initialised),
        (1, "FirstStep", timers.first_step),
        (1, "LaterSteps", timers.later_steps),
        (1, "Output", timers.output),
        (0, "Omega:Finalize", finished.elapsed()),
    ];
    // This removes the shadow copies of NetCDF-4 files, which no later job would once the run is logged as finished.
    drop(simulation);
    logging_inputs.map(std::thread::JoinHandle::join);
    timing::write(config, &phases, &kernels, ranks)?;
    log.info(&summary)?;
    if let Some(cause) = interruption {
        let end = summary.end;
        log.warn(format_args!("OMEGA stopped at {end} because of {cause}, with a restart; go on with --resume"))?;
    } else {
        log.info(crate::log::COMPLETED)?;
        journal.iter().try_for_each(|journal| journal.finish(clock.seconds(clock.steps)))?;
    }
    log.release();
    Ok(summary)
}

/// Cleans up after a killed job of the run, for one that continues at this `time`.
fn recover(Earlier { past, restart, .. }: &Earlier, config: &Config, time: f64, log: &Log) -> Result {
    let beside = Vec::from_iter(log.file_path().into_iter().chain([Path::new(RESOLVED_CONFIG)]));
    Ok(past.recover(&config.run_name(), time, restart.as_ref(), config.all_streams(), &beside)?)
}

/// The files of a job other than those of its streams, and where the resolved config is to go.
fn reserve_files(config: &Config, ranks: &Ranks, log: &Log) -> Result<(FileRegistry, Option<PathBuf>)> {
    let mut registry = reserve_config_and_log(config, log)?;
    // The resolved config goes beside the log, unless that is the config being run.
    let resolved =
        log.file_path().map(|log| log.with_file_name(RESOLVED_CONFIG)).filter(|path| !registry.is_read(path));
    resolved.iter().try_for_each(|path| registry.write(path, "the resolved config"))?;
    if ranks.is_root() {
        timing::files(config, ranks).try_for_each(|path| registry.write(&path, "the timers"))?;
        registry.write(&config.journal_name(), "the journal")?;
    }
    Ok((registry, resolved))
}

pub(crate) fn reserve_config_and_log(config: &Config, log: &Log) -> Result<FileRegistry> {
    let mut registry = FileRegistry::default();
    config.path.iter().try_for_each(|path| registry.read(path, "the config"))?;
    log.file_path().map_or(Ok(()), |path| registry.write_text(path, "the log"))?;
    Ok(registry)
}
