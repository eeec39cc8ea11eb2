//! A whole job, with the files that it leaves beside its output.

use crate::resume::{Earlier, Start, all_streams, journal_path, precision_name};
use crate::simulation::Outline;
use crate::{Config, Error, Interruption, Interrupts, Log, Ranks, Result, Simulation, Summary};
use exec_space::Space;
use omega_calendar::Date;
use omega_physics::Totals;
use omega_streams::{Beginning, Claims, Journal, replace_text};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

const RESOLVED_CONFIG: &str = "omega.resolved.yml";

/// What came of [`resume`], or of its check.
#[derive(Clone, Debug)]
pub enum Resumed<T = Summary> {
    Ran(Box<T>),
    /// The run had reached this, its stop time, and there was nothing to do.
    Finished(Date),
}

impl<T: fmt::Display> fmt::Display for Resumed<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ran(report) => report.fmt(out),
            Self::Finished(end) => writeln!(out, "The run has already reached its stop time, {end}"),
        }
    }
}

/// A job that has passed every check, and has changed no file.
pub(crate) struct Prepared {
    pub simulation: Simulation,
    pub outline: Outline,
    /// The config of this job, and where the run's resolved one is to go.
    own: Config,
    resolved: Option<PathBuf>,
    before: Totals,
}

/// Runs a config until its stop time or an interruption. Nothing is overwritten until every check has passed. Collective.
pub fn run(config: &Config, space: Space, ranks: &Ranks, interrupts: &Interrupts, log: &mut Log) -> Result<Summary> {
    job(config, (&Start::default(), None), space, ranks, interrupts, log)
}

/// As [`run`], but from the newest whole restart that the run has written, if it has written any. Collective.
pub fn resume(config: &Config, space: Space, ranks: &Ranks, interrupts: &Interrupts, log: &mut Log) -> Result<Resumed> {
    let (start, earlier) = Start::find(config, space.precision(), ranks, log)?;
    if start.is_finished {
        let end = start.end(config)?;
        let seconds = (end - config.origin()).seconds();
        // The last job may have been killed after its last restart.
        if let Some(earlier) = earlier.filter(|it| it.past.finished.is_none_or(|finished| finished < seconds)) {
            claim_files(config, ranks, log)?;
            tidy(&earlier, config, f64::INFINITY, log)?;
            earlier.journal.finish(seconds)?;
        }
        log.confirm_completion()?;
        return Ok(Resumed::Finished(config.calendar().date(end)));
    }
    start.announce(log)?;
    job(config, (&start, earlier.as_ref()), space, ranks, interrupts, log).map(|summary| Resumed::Ran(summary.into()))
}

/// Collective.
pub(crate) fn prepare(
    config: &Config,
    (start, earlier): (&Start, Option<&Earlier>),
    space: Space,
    ranks: &Ranks,
    log: &mut Log,
) -> Result<Prepared> {
    let own = start.apply(config)?;
    let (mut claims, resolved) = claim_files(config, ranks, log)?;
    let begins_journal = earlier.is_none() && ranks.is_root();
    let replaced = begins_journal.then(|| Journal::foresee(&journal_path(config))).transpose()?.flatten();
    claims.past = earlier.map(|earlier| earlier.past.clone());
    let (mut simulation, outline) = Simulation::outlined(&own, space, ranks, claims, log)?;
    let clock = *simulation.clock();
    if let Some((path, _)) = start.restart.as_ref().filter(|(_, time)| *time != clock.seconds(0)) {
        return Err(
            omega_streams::Error::new(path, "cannot resume: it is not the restart that this run began from").into()
        );
    }
    if clock.steps > 1 {
        simulation.output().foresee_restarts()?.iter().try_for_each(|warning| log.warn(warning))?;
    }
    if let strays @ [_, ..] = &replaced.map(|past| simulation.output().strays(&past)).unwrap_or_default()[..] {
        log.warn(format_args!("an earlier run's files will stay among those of this run: {}", list(strays)))?;
    }
    if !simulation.writes_more() && start.restart.is_none() {
        log.warn("no output stream falls due in this run")?;
    }
    let before = simulation.model().totals()?;
    Ok(Prepared { simulation, outline, own, resolved, before })
}

fn list(paths: &[PathBuf]) -> String {
    match paths {
        [first, _, _, _, .., last] => format!("{} files, {} to {}", paths.len(), first.display(), last.display()),
        _ => Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join(", "),
    }
}

fn job(
    config: &Config,
    (start, earlier): (&Start, Option<&Earlier>),
    space: Space,
    ranks: &Ranks,
    interrupts: &Interrupts,
    log: &mut Log,
) -> Result<Summary> {
    let started = Instant::now();
    let Prepared { mut simulation, own, resolved, before, .. } = prepare(config, (start, earlier), space, ranks, log)?;
    let clock = *simulation.clock();
    interrupts.begin_stepping();
    // The journal's lock comes before any other file changes.
    let journal = match earlier {
        Some(earlier) => Some(tidy(earlier, config, clock.seconds(0), log).map(|()| earlier.journal.clone())?),
        None if ranks.is_root() => Some(begin_journal([config, &own], start, &mut simulation)?),
        None => None,
    };
    log.begin(clock.steps)?;
    let since = (clock.seconds(0), earlier.map(|earlier| earlier.past.clone()));
    let entering_inputs = journal
        .clone()
        .map(|journal| journal.begin_job(since, &config.outputs, config.lasting_inputs()))
        .transpose()?;
    journal.iter().for_each(|journal| simulation.output().keep_journal(journal.clone()));
    if let Some(path) = resolved.filter(|_| ranks.is_root()) {
        replace_text(&path, &config.resolved())?;
    }
    if config.timing.times_kernels() {
        simulation.model().space().start_sampled_profile();
    }

    let initialised = Instant::now();
    let interruption = step_to_the_end(&mut simulation, log, || interrupts.poll(config.wall_clock_limit, ranks))
        .map_err(|error| simulation.with_post_mortem(error, log))?;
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
    // This removes the twins of NetCDF-4 files, which no later job would once the run is entered as finished.
    drop(simulation);
    entering_inputs.map(std::thread::JoinHandle::join);
    config.timing.write(&phases, &kernels, ranks)?;
    log.info(&summary)?;
    if let Some(cause) = interruption {
        let end = summary.end;
        log.warn(format_args!("OMEGA stopped at {end} because of {cause}, with a restart; go on with --resume"))?;
    } else {
        log.completed()?;
        journal.iter().try_for_each(|journal| journal.finish(clock.seconds(clock.steps)))?;
    }
    Ok(summary)
}

/// The first config is the run's, and the second that of this job.
fn begin_journal([config, own]: [&Config; 2], start: &Start, simulation: &mut Simulation) -> Result<Arc<Journal>> {
    let (now, precision) = (simulation.clock().seconds(0), simulation.model().space().precision());
    let beginning = Beginning {
        start: start.began.unwrap_or(now),
        restart: own.restart.as_ref().map(|source| Ok::<_, Error>((source.locate()?.path, now))).transpose()?,
        precision: precision_name(precision).into(),
        config: config.resolved(),
    };
    Ok(Journal::create(&journal_path(config), beginning)?.into())
}

fn tidy(Earlier { past, restart, .. }: &Earlier, config: &Config, time: f64, log: &Log) -> Result {
    let beside = Vec::from_iter(log.file_path().into_iter().chain([Path::new(RESOLVED_CONFIG)]));
    Ok(past.tidy((time, restart.as_ref()), all_streams(config), &beside)?)
}

/// Steps until the stop time, or else until `poll` finds a reason to write a restart and end.
fn step_to_the_end(
    simulation: &mut Simulation,
    log: &mut Log,
    poll: impl Fn() -> Option<Interruption>,
) -> Result<Option<Interruption>> {
    let (last, mut interruption) = (simulation.clock().steps, None);
    while simulation.steps_taken() < last && interruption.is_none() {
        simulation.advance_and(log, |simulation| {
            interruption = (simulation.steps_taken() < last).then(&poll).flatten();
            if interruption.is_some() {
                simulation.demand_restart();
            }
            Ok(())
        })?;
    }
    log.end_progress();
    simulation.flush(log).map(|()| interruption)
}

/// The files of a job other than those of its streams, and where the resolved config is to go.
fn claim_files(config: &Config, ranks: &Ranks, log: &Log) -> Result<(Claims, Option<PathBuf>)> {
    let mut claims = claim_config_and_log(config, log)?;
    // The resolved config goes beside the log, unless that is the config being run.
    let resolved = log.file_path().map(|log| log.with_file_name(RESOLVED_CONFIG)).filter(|path| !claims.is_read(path));
    resolved.iter().try_for_each(|path| claims.write(path, "the resolved config"))?;
    config.timing.claim(&mut claims, ranks)?;
    if ranks.is_root() {
        claims.write(&journal_path(config), "the journal")?;
    }
    Ok((claims, resolved))
}

pub(crate) fn claim_config_and_log(config: &Config, log: &Log) -> Result<Claims> {
    let mut claims = Claims::default();
    config.path.iter().try_for_each(|path| claims.read(path, "the config"))?;
    log.file_path().map_or(Ok(()), |path| claims.write(path, "the log"))?;
    Ok(claims)
}
