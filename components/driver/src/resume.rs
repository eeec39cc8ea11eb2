//! Finds the restart from which `--resume` goes on, and refuses a config that is not the run's.

use crate::pointer::{RestartFile, own_restart_on_disk};
use crate::runs::{Overlap, Run, Runs, newest_restart};
use crate::{Config, Error, Log, Precision, Ranks, Result};
use itertools::Itertools;
use omega_calendar::{Instant, Interval};
use omega_config::{Difference, StoredConfig};
use omega_streams::{Journal, Restart, RunHistory, read_pointer, restart_time};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How a job starts. Times are in seconds since StartTime, as in a journal.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Start {
    /// When the run began. `None` if it begins with this job.
    pub began: Option<f64>,
    /// The restart to read, and the time that the clock then shows.
    pub restart: Option<(PathBuf, f64)>,
    /// Whether that is the restart that the run began from, read as the config says.
    pub is_first_restart: bool,
    /// Whether the run has reached its stop time.
    pub is_finished: bool,
    /// Whether the run's first job is known to have had this stop time, or a later one.
    pub is_within_first_stop: bool,
    /// The resolved config of the run, if that began under other defaults.
    pub former_config: Option<String>,
    /// The root alone has this, and only if the run has a journal.
    #[serde(skip)]
    pub earlier: Option<Arc<Earlier>>,
}

/// What the root knows of the earlier jobs.
pub(crate) struct Earlier {
    pub journal: Arc<Journal>,
    pub past: Arc<RunHistory>,
    /// The one that the job starts from, if the run wrote it.
    pub restart: Option<Restart>,
    /// [`omega_streams::RunContext::other_runs`]
    pub other_runs: HashMap<String, PathBuf>,
}

pub(crate) fn precision_name(precision: Precision) -> &'static str {
    if precision == Precision::F32 { "single" } else { "double" }
}

fn instant(config: &Config, seconds: f64) -> Result<Instant> {
    let elapsed = Interval::from_seconds(seconds).map_err(|cause| Error::file(&config.journal_name(), cause));
    Ok(config.origin() + elapsed?)
}

impl Start {
    /// Finds where the run of the config goes on, and notes that in the log. It changes no file. Collective.
    pub fn find(config: &Config, precision: Precision, ranks: &Ranks, log: &mut Log) -> Result<Self> {
        let found = ranks.is_root().then(|| Search { runs: Runs::here(config), precision, log }.start()).transpose()?;
        let start: Self = ranks.broadcast(found);
        match &start.restart {
            _ if start.is_finished => {}
            Some((path, _)) if !start.is_first_restart => log.note(format_args!("resuming from {}", path.display()))?,
            _ => log.note("this run has written no restart yet, so it starts from the beginning")?,
        }
        Ok(start)
    }

    /// The config, with the defaults that the run began under.
    pub fn config_of_run(&self, config: &Config, log: &mut Log) -> Result<Config> {
        let Some(former) = &self.former_config else { return Ok(config.clone()) };
        let own = config.with_defaults_of(&StoredConfig::parse(former)?)?;
        let differences = own.differences(&config.stored());
        let kept = differences.iter().map(|it| format!("{}: {}", it.key, it.values[1])).join(", ");
        if !kept.is_empty() {
            log.note(format_args!("this run began under other defaults, and keeps {kept}"))?;
        }
        Ok(own)
    }

    /// The config of the job, from that of the run.
    pub fn config_of_job(&self, config: &Config) -> Result<Config> {
        Ok(match (&self.restart, self.began) {
            (Some((path, _)), _) if self.is_first_restart => config.beginning_from(path),
            (Some((path, time)), Some(began)) => {
                let mut job = config.resuming_from(path, instant(config, *time)?, instant(config, began)?);
                // The unbroken run would have judged the stability of its first state alone.
                job.accepts_growth |= self.is_within_first_stop;
                job
            }
            _ => config.clone(),
        })
    }

    pub fn end(&self, config: &Config) -> Result<Instant> {
        Ok(config.end(instant(config, self.began.unwrap_or(0.0))?))
    }
}

struct Search<'a> {
    runs: Runs<'a>,
    precision: Precision,
    log: &'a mut Log,
}

impl Search<'_> {
    fn start(&mut self) -> Result<Start> {
        let config = self.runs.config;
        let Some(path) = self.runs.resumed().map(|run| run.journal.clone()) else { return self.without_journal() };
        let opened = Journal::open(&path)?.and_then(|(journal, past)| Some((journal, Run::new(&path, past)?)));
        let Some((journal, run)) = opened else { return self.without_journal() };
        let (past, has_present_defaults) = (&run.past, run.past.beginning.has_present_defaults);
        if let Some(difference) = self.difference(&run)? {
            if (!past.restarts.is_empty() || past.beginning.restart.is_some()) && config.restart.is_none() {
                return Err(another_run(&path, difference));
            }
            self.log.warn(format_args!("{} is of another run: {difference}, so a new run begins", path.display()))?;
            return Ok(Start::default());
        }
        let ((mut start, restart), began) = (self.newest_start(past)?, instant(config, past.beginning.start)?);
        start.is_within_first_stop = run.config.without_streams().is_ok_and(|it| it.end(began) >= config.end(began));
        start.former_config = (!has_present_defaults).then(|| past.beginning.config.clone());
        if start.is_finished {
            self.require_output(past)?;
        }
        let other_runs = if start.is_finished { HashMap::new() } else { self.runs.others(Some(&run))? };
        let earlier = Earlier { journal: journal.into(), past: run.past.into(), restart, other_runs };
        Ok(Start { earlier: Some(earlier.into()), ..start })
    }

    /// The first key in which the config differs from that of the `run`. Unless that `has_present_defaults`, the keys that
    /// the config leaves to their defaults take the run's values.
    fn other_key(&self, run: &StoredConfig, has_present_defaults: bool) -> Result<Option<Difference>> {
        let config = self.runs.config;
        let differences =
            if has_present_defaults { config.differences(run) } else { config.with_defaults_of(run)?.differences(run) };
        Ok(differences.into_iter().next())
    }

    /// Why the run is not that of the config, if it is not.
    fn difference(&self, Run { past, config: stored, .. }: &Run) -> Result<Option<String>> {
        let (config, beginning) = (self.runs.config, &past.beginning);
        let values = [&beginning.precision[..], precision_name(self.precision)].map(String::from);
        let other_precision = (values[0] != values[1]).then(|| Difference { key: "--precision".into(), values });
        let other_key = self.other_key(stored, beginning.has_present_defaults)?.or(other_precision);
        let other_input = || {
            // The restart that the run began from is an input too, unless a later restart has since taken its name.
            let first = beginning.restart.clone().filter(|(path, time)| {
                let found = restart_time(path, config.calendar()).ok().flatten().filter(|_| *time == beginning.start);
                !past.has_written(path) && found.is_none_or(|found| (found - config.origin()).seconds() == *time)
            });
            let input = config.input_files().into_iter().chain(first.unzip().0).find(|it| past.has_changed(it))?;
            Some(format!("{} has changed since that read it", input.display()))
        };
        Ok(other_key.map(|key| key.to_string()).or_else(other_input))
    }

    /// A run that has reached its stop time takes no step, so it cannot make up for a stream that it has not written.
    fn require_output(&self, past: &RunHistory) -> Result {
        let config = self.runs.config;
        let clock = config.clock(Some(instant(config, past.beginning.start)?))?;
        for mut stream in config.outputs.iter().cloned() {
            stream.writes_initial_state &= config.restart.is_none();
            if past.lacks(&stream, clock)? {
                let problem = format!("the run has reached its stop time without writing stream {}", stream.name);
                let advice = "move the stop time on, or leave out --resume to begin anew";
                return Err(Error::Usage(format!("cannot resume: {problem} as the config now has it\n{advice}")));
            }
        }
        Ok(())
    }

    /// Where the run with this `past` goes on, and the restart of its own that it reads.
    fn newest_start(&mut self, past: &RunHistory) -> Result<(Start, Option<Restart>)> {
        let (config, beginning) = (self.runs.config, &past.beginning);
        let (began, end) = (Some(beginning.start), config.end(instant(config, beginning.start)?));
        let is_finished = past.finished.is_some_and(|finished| finished >= (end - config.origin()).seconds());
        // The files of a finished run may have gone to an archive.
        let is_archived = is_finished && past.restarts.last().is_some_and(|restart| !restart.path.exists());
        let mut faults = Vec::new();
        if !is_archived
            && let Some((restart, time)) = newest_restart(past, config.calendar(), config.origin(), &mut faults)
        {
            faults.iter().try_for_each(|fault| self.log.warn(format_args!("a restart is passed over: {fault}")))?;
            let is_finished = time >= end || is_finished && faults.is_empty();
            if restart.is_single && self.precision == Precision::F64 && !is_finished {
                let remark = "is in single precision, so the bits will differ from an unbroken run's";
                self.log.warn(format_args!("{} {remark}", restart.path.display()))?;
            }
            let named = Some((restart.path.clone(), (time - config.origin()).seconds()));
            return Ok((Start { began, restart: named, is_finished, ..Start::default() }, Some(restart)));
        }
        if let Some(fault) = faults.first() {
            let advice = "no earlier restart of this run is whole; to begin again, leave out --resume";
            return Err(Error::Usage(format!("cannot resume: {fault}\n{advice}")));
        }
        let restart = beginning.restart.clone();
        let is_first_restart = config.restart.is_some() && restart.as_ref().is_some_and(|it| it.1 == beginning.start);
        Ok((Start { began, restart, is_first_restart, is_finished, ..Start::default() }, None))
    }

    /// The restart of the config's run that the `pointer` leads to, if there is one.
    fn restart_of(&self, pointer: &Path) -> Result<Option<RestartFile>> {
        let (runs, path) = (&self.runs, read_pointer(pointer)?);
        if runs.all.iter().any(|run| run.past.has_written(&path)) {
            return own_restart_on_disk(runs, &path);
        }
        let found = RestartFile::at(&path, runs.config)?.ok_or_else(|| {
            Error::Usage(format!("cannot resume: {} was not written by this program\n{ADVICE}", path.display()))
        })?;
        if runs.overlap_with_job(&found.config) > Overlap::None {
            return Ok(Some(found));
        }
        let is_same_ocean = found.difference(runs.config).is_none();
        Ok(own_restart_on_disk(runs, &path)?.or(is_same_ocean.then_some(found)))
    }

    /// Follows the pointers, since a restart may have been copied here with no journal. If the config reads a restart
    /// itself, the job starts as the config says.
    fn without_journal(&self) -> Result<Start> {
        let (config, mut newest) = (self.runs.config, None);
        let pointers = config.all_streams().filter(|stream| stream.is_restart).flat_map(|stream| &stream.pointer);
        for pointer in pointers.filter(|pointer| pointer.exists() && config.restart.is_none()) {
            let Some(found) = self.restart_of(pointer)? else { continue };
            if let Some(difference) = self.other_key(&found.config, found.has_present_defaults())? {
                return Err(another_run(&found.path, difference));
            }
            let former_config = (!found.has_present_defaults()).then_some(found.text);
            newest =
                newest.max(restart_time(&found.path, config.calendar())?.map(|time| (time, found.path, former_config)));
        }
        Ok(newest.map_or_else(Start::default, |(time, path, former_config)| Start {
            began: Some(0.0),
            restart: Some((path, (time - config.origin()).seconds())),
            is_finished: time >= config.end(config.origin()),
            former_config,
            ..Start::default()
        }))
    }
}

const ADVICE: &str = "to go on from its restart, set TimeIntegration.StartType to Continue, or to Branch if the inputs \
    have changed; to begin anew, leave out --resume";

fn another_run(path: &Path, difference: impl std::fmt::Display) -> Error {
    Error::Usage(format!("cannot resume: {} is of another run: {difference}\n{ADVICE}", path.display()))
}
