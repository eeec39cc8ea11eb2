//! Where a run takes up its work again.

use crate::config::Difference;
use crate::{Config, Error, Log, Precision, Ranks, Result};
use omega_calendar::{Instant, Interval};
use omega_streams::{Beginning, Journal, Past, Restart, WriteStream, config_of, read_pointer, restart_time};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How a job starts. Times are in seconds since StartTime, as in a journal.
#[derive(Clone, Default)]
pub(crate) struct Start {
    /// When the run began. `None` if it begins with this job.
    pub began: Option<f64>,
    /// The restart to read, and the time that the clock then shows.
    pub restart: Option<(PathBuf, f64)>,
    /// Whether that is the restart that the run began from, read as the config says.
    pub is_first_restart: bool,
    /// Whether the run has reached its stop time.
    pub is_finished: bool,
}

/// What the root knows of the earlier jobs.
pub(crate) struct Earlier {
    pub journal: Arc<Journal>,
    pub past: Arc<Past>,
    /// The one that the job starts from, if the run wrote it.
    pub restart: Option<Restart>,
}

/// It is named after the config, so that runs of different configs can share a folder.
pub(crate) fn journal_path(config: &Config) -> PathBuf {
    let mut name = config.path.as_deref().and_then(Path::file_stem).unwrap_or("omega".as_ref()).to_owned();
    name.push(".journal");
    name.into()
}

pub(crate) fn precision_name(precision: Precision) -> &'static str {
    if precision == Precision::F32 { "single" } else { "double" }
}

pub(crate) fn all_streams(config: &Config) -> impl Iterator<Item = &WriteStream> {
    config.outputs.iter().chain(&config.spare_restart)
}

fn instant(config: &Config, seconds: f64) -> Result<Instant> {
    let elapsed =
        Interval::from_seconds(seconds).map_err(|cause| omega_streams::Error::new(&journal_path(config), cause));
    Ok(config.origin() + elapsed?)
}

impl Start {
    /// It changes no file. Collective.
    pub fn find(
        config: &Config,
        precision: Precision,
        ranks: &Ranks,
        log: &mut Log,
    ) -> Result<(Self, Option<Earlier>)> {
        let found = ranks.is_root().then(|| Search { config, precision, log }.start()).transpose()?;
        let (start, earlier) = found.unzip();
        let (began, restart, is_first_restart, is_finished) = ranks.scatter(
            start.map(|start| move |_| (start.began, start.restart.clone(), start.is_first_restart, start.is_finished)),
        );
        Ok((Self { began, restart, is_first_restart, is_finished }, earlier.flatten()))
    }

    pub fn announce(&self, log: &mut Log) -> Result {
        match &self.restart {
            Some((path, _)) if !self.is_first_restart => log.note(format_args!("resuming from {}", path.display())),
            _ => log.note("this run has written no restart yet, so it starts from the beginning"),
        }
    }

    /// The config of the job.
    pub fn apply(&self, config: &Config) -> Result<Config> {
        Ok(match (&self.restart, self.began) {
            (Some((path, _)), _) if self.is_first_restart => config.beginning_from(path),
            (Some((path, time)), Some(began)) => {
                config.resuming_from(path, instant(config, *time)?, instant(config, began)?)
            }
            _ => config.clone(),
        })
    }

    pub fn end(&self, config: &Config) -> Result<Instant> {
        Ok(config.end(instant(config, self.began.unwrap_or(0.0))?))
    }
}

struct Search<'a> {
    config: &'a Config,
    precision: Precision,
    log: &'a mut Log,
}

impl Search<'_> {
    fn start(&mut self) -> Result<(Start, Option<Earlier>)> {
        let path = journal_path(self.config);
        let Some((journal, past)) = Journal::open(&path)? else { return Ok((self.without_journal()?, None)) };
        let Beginning { precision, config, .. } = &past.beginning;
        let precisions = [&precision[..], precision_name(self.precision)].map(String::from);
        let other_precision =
            (precisions[0] != precisions[1]).then(|| Difference { key: "--precision".into(), values: precisions });
        let other_input = || {
            let input = self.config.lasting_inputs().into_iter().find(|input| past.has_changed(input))?;
            Some(format!("{} has changed since that read it", input.display()))
        };
        let other_key = self.config.difference(config)?.or(other_precision);
        if let Some(difference) = other_key.as_ref().map(describe_key).or_else(other_input) {
            let has_restart = !past.restarts.is_empty() || self.pointers().next().is_some();
            if has_restart && self.config.restart.is_none() {
                return Err(another_run(&path, &difference));
            }
            self.log.warn(format_args!("{}, so a new run begins", describe(&path, &difference)))?;
            return Ok((Start::default(), None));
        }
        let (start, restart) = self.within(&past)?;
        if start.is_finished {
            self.require_output(&past)?;
        }
        Ok((start, Some(Earlier { journal: journal.into(), past: past.into(), restart })))
    }

    /// A run that has reached its stop time takes no step, so it cannot make up for a stream that it has not written.
    fn require_output(&self, past: &Past) -> Result {
        let clock = self.config.clock(Some(instant(self.config, past.beginning.start)?))?;
        for stream in &self.config.outputs {
            let writes_initial_state = stream.writes_initial_state && self.config.restart.is_none();
            if past.lacks(&WriteStream { writes_initial_state, ..stream.clone() }, clock)? {
                return Err(Error::Usage(format!(
                    "cannot resume: the run has reached its stop time without writing stream {} as the config now has it\n\
                     move the stop time on, or leave out --resume to begin anew",
                    stream.name
                )));
            }
        }
        Ok(())
    }

    fn within(&mut self, past: &Past) -> Result<(Start, Option<Restart>)> {
        let (config, beginning) = (self.config, &past.beginning);
        let (began, end) = (Some(beginning.start), config.end(instant(config, beginning.start)?));
        let is_finished = past.finished.is_some_and(|finished| finished >= (end - config.origin()).seconds());
        // A job may have replaced the first restart, and been killed before it could enter that.
        let first = beginning.restart.clone().map(|(path, _)| Restart { path, pointer: None, is_single: false });
        let (mut faults, mut seen) = (Vec::new(), HashSet::new());
        let candidates = past.restarts.iter().rev().map(|it| (it, true)).chain(first.iter().map(|it| (it, false)));
        for (restart, was_saved) in candidates.filter(|(restart, _)| seen.insert(&restart.path)) {
            // The files of a finished run may have gone to an archive.
            if is_finished && faults.is_empty() && !restart.path.exists() {
                break;
            }
            match past.verify(&restart.path, config.calendar(), config.origin()) {
                Ok(time) => {
                    faults
                        .iter()
                        .try_for_each(|fault| self.log.warn(format_args!("a restart is passed over: {fault}")))?;
                    let is_finished = time >= end || is_finished && faults.is_empty();
                    if restart.is_single && self.precision == Precision::F64 && !is_finished {
                        let path = restart.path.display();
                        self.log.warn(format_args!(
                            "{path} is in single precision, so the bits will differ from an unbroken run's"
                        ))?;
                    }
                    let named = Some((restart.path.clone(), (time - config.origin()).seconds()));
                    let start = Start { began, restart: named, is_first_restart: false, is_finished };
                    return Ok((start, Some(restart.clone())));
                }
                Err(fault) => faults.extend(was_saved.then_some(fault)),
            }
        }
        if let Some(fault) = faults.first() {
            return Err(Error::Usage(format!(
                "cannot resume: {fault}\nno earlier restart of this run is whole; to begin again, leave out --resume"
            )));
        }
        let is_first_restart =
            config.restart.is_some() && beginning.restart.as_ref().is_some_and(|it| it.1 == beginning.start);
        Ok((Start { began, restart: beginning.restart.clone(), is_first_restart, is_finished }, None))
    }

    /// Those of the streams that write restarts, if they are there and name no restart of another config's run.
    fn pointers(&self) -> impl Iterator<Item = &PathBuf> {
        let own = journal_path(self.config);
        let names =
            std::fs::read_dir(".").into_iter().flatten().flatten().map(|entry| PathBuf::from(entry.file_name()));
        let journals = names.filter(|name| name.extension() == own.extension() && *name != own);
        let others = journals.filter_map(|journal| Past::of_other(&journal)).flat_map(|past| past.restarts);
        let others: HashSet<_> = others.map(|restart| restart.path).collect();
        all_streams(self.config)
            .filter(|it| it.is_restart)
            .flat_map(|it| &it.pointer)
            .filter(move |pointer| pointer.exists() && !read_pointer(pointer).is_ok_and(|path| others.contains(&path)))
    }

    /// A restart may have been brought here with its pointer alone. A config that reads one does as it says.
    fn without_journal(&self) -> Result<Start> {
        let (config, mut newest) = (self.config, None);
        for pointer in self.pointers().filter(|_| config.restart.is_none()) {
            let path = read_pointer(pointer)?;
            let (Some(other), Some(time)) = (config_of(&path)?, restart_time(&path, config.calendar())?) else {
                return Err(Error::Usage(format!(
                    "cannot resume: {} was not written by this program\n{ADVICE}",
                    path.display()
                )));
            };
            if let Some(difference) = config.difference(&other)? {
                return Err(another_run(&path, &describe_key(&difference)));
            }
            newest = newest.max(Some((time, path)));
        }
        Ok(newest.map_or_else(Start::default, |(time, path)| Start {
            began: Some(0.0),
            restart: Some((path, (time - config.origin()).seconds())),
            is_first_restart: false,
            is_finished: time >= config.end(config.origin()),
        }))
    }
}

const ADVICE: &str =
    "to go on from its restart, add --set TimeIntegration.StartType=Continue; to begin anew, leave out --resume";

fn describe_key(Difference { key, values: [then, now] }: &Difference) -> String {
    format!("{key} was {then}, and is now {now}")
}

fn describe(path: &Path, difference: &str) -> String {
    format!("{} is of another run: {difference}", path.display())
}

fn another_run(path: &Path, difference: &str) -> Error {
    Error::Usage(format!("cannot resume: {}\n{ADVICE}", describe(path, difference)))
}
