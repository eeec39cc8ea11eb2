//! The runs that have a journal in the working directory, and which of them a config means.
//!
//! A run is known by its output files. So the members of a sweep keep apart, even if one config file serves them all.

use crate::{Config, Error, Result};
use omega_calendar::{Calendar, Instant};
use omega_config::StoredConfig;
use omega_streams::{IfExists, Journal, Restart, RunHistory, Template, WriteStream};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

pub(crate) struct Run {
    pub journal: PathBuf,
    pub past: RunHistory,
    /// The config of its first job.
    pub config: StoredConfig,
}

impl Run {
    pub fn new(journal: &Path, past: RunHistory) -> Option<Self> {
        Some(Self { journal: journal.into(), config: StoredConfig::parse(&past.beginning.config).ok()?, past })
    }

    /// The [key](Template::key) of each stream that falls due.
    fn files(&self) -> &BTreeSet<String> {
        self.past.files.as_ref().unwrap_or(&self.config.files)
    }

    fn writes(&self, stream: &WriteStream) -> bool {
        let was_added = || self.past.files.is_none() && self.past.has_written_any(&stream.filename);
        self.files().contains(stream.filename.key()) || was_added()
    }
}

/// The newest restart of a run that is whole, and its time. What is wrong with newer ones is added to the `faults`.
pub(crate) fn newest_restart(
    past: &RunHistory,
    calendar: Calendar,
    origin: Instant,
    faults: &mut Vec<omega_streams::Error>,
) -> Option<(Restart, Instant)> {
    // A job may have replaced the first restart, and been killed before it could enter that in the journal.
    let first = past.beginning.restart.clone().map(|(path, _)| Restart { path, pointer: None, is_single: false });
    let candidates = past.restarts.iter().rev().map(|it| (it, true)).chain(first.iter().map(|it| (it, false)));
    let mut seen = HashSet::new();
    candidates.filter(|(restart, _)| seen.insert(&restart.path)).find_map(|(restart, was_saved)| {
        let verified = past.verify(&restart.path, calendar, origin);
        verified.map(|time| (restart.clone(), time)).map_err(|fault| faults.extend(was_saved.then_some(fault))).ok()
    })
}

/// How the output of a run, or of the job that wrote a restart, is related to that of a config.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Overlap {
    None,
    /// Only in a stream of restarts, and the config has other streams too.
    Restarts,
    /// In a history or in statistics, or in all that the config writes.
    Records,
    /// Both have streams of the very same file names.
    Whole,
}

pub(crate) struct Runs<'a> {
    pub config: &'a Config,
    /// The [key](Template::key) of each of the config's streams.
    files: BTreeSet<String>,
    due: Vec<&'a WriteStream>,
    /// From the earliest to the latest.
    pub all: Vec<Run>,
}

/// `a.journal` for `a.journal` itself and for `a.journal.2`.
fn first_name(journal: &Path) -> Option<PathBuf> {
    let is_numbered = journal.extension()?.to_str()?.parse::<u64>().is_ok();
    Some(if is_numbered { journal.with_extension("") } else { journal.into() })
        .filter(|name| name.extension().is_some_and(|ending| ending == "journal"))
}

impl<'a> Runs<'a> {
    /// An empty list, which can still tell how any run is related to the config.
    pub fn none(config: &'a Config) -> Self {
        Self { config, files: config.stored().files, due: config.due_streams(), all: Vec::new() }
    }

    pub fn here(config: &'a Config) -> Self {
        let entries = std::fs::read_dir(".").into_iter().flatten().flatten();
        let journals = entries.map(|entry| PathBuf::from(entry.file_name())).filter(|name| first_name(name).is_some());
        let mut all = Vec::from_iter(journals.filter_map(|journal| Run::new(&journal, RunHistory::of(&journal)?)));
        all.sort_by(|a, b| {
            a.past.beginning.wall_time.total_cmp(&b.past.beginning.wall_time).then(a.journal.cmp(&b.journal))
        });
        Self { all, ..Self::none(config) }
    }

    fn overlap(&self, config: &StoredConfig, writes: impl Fn(&WriteStream) -> bool) -> Overlap {
        let shared = Vec::from_iter(self.due.iter().filter(|stream| writes(stream)));
        match shared.len() {
            _ if config.files == self.files => Overlap::Whole,
            0 => Overlap::None,
            count if count == self.due.len() || shared.iter().any(|stream| !stream.is_restart) => Overlap::Records,
            _ => Overlap::Restarts,
        }
    }

    pub fn overlap_with(&self, run: &Run) -> Overlap {
        self.overlap(&run.config, |stream| run.writes(stream))
    }

    /// How the output of the job that had this `config` is related to the present config's.
    pub fn overlap_with_job(&self, config: &StoredConfig) -> Overlap {
        self.overlap(config, |stream| config.files.contains(stream.filename.key()))
    }

    /// Whether the run began from a config file of the same name.
    pub fn has_same_name(&self, run: &Run) -> bool {
        first_name(&run.journal) == Some(self.config.journal_name())
    }

    pub fn has_same_physics(&self, run: &Run) -> bool {
        self.config.physical_difference(&run.config, run.past.beginning.has_present_defaults).is_none()
    }

    /// Whether its files are told from the config's by their dates, as in an ensemble of start times.
    fn is_of_other_time(&self, run: &Run) -> bool {
        run.config.origin() != Some(self.config.origin())
            && !run.files().is_empty()
            && run.files().iter().all(|name| Template(name.clone()).has_year())
    }

    /// The run whose job had the resolved config that a file holds.
    pub fn writer_of(&self, config: &str) -> Option<&Run> {
        self.all.iter().rfind(|run| run.past.has_had(config))
    }

    /// The run that `--resume` goes on with, unless its settings prove to be others.
    pub fn resumed(&self) -> Option<&Run> {
        let ranked = self.all.iter().filter_map(|run| {
            let (overlap, has_same_name) = (self.overlap_with(run), self.has_same_name(run));
            let is_related = overlap == Overlap::Whole || has_same_name && overlap > Overlap::None;
            let has_same_physics = (is_related && !self.is_of_other_time(run)).then(|| self.has_same_physics(run))?;
            (has_same_name || has_same_physics)
                .then_some(((overlap == Overlap::Whole, has_same_physics, has_same_name), run))
        });
        ranked.max_by_key(|&(rank, _)| rank).map(|(_, run)| run)
    }

    /// The run that `Continue` goes on from, whose settings may be others.
    pub fn continued(&self) -> Option<&Run> {
        let ranked = self.all.iter().filter_map(|run| {
            let (overlap, has_same_name) = (self.overlap_with(run), self.has_same_name(run));
            let has_same_physics = (has_same_name || overlap > Overlap::None).then(|| self.has_same_physics(run))?;
            let rank = (overlap.max(Overlap::Restarts), !self.is_of_other_time(run), has_same_physics, has_same_name);
            (overlap >= Overlap::Records || has_same_physics && has_same_name).then_some((rank, run))
        });
        ranked.max_by_key(|&(rank, _)| rank).map(|(_, run)| run)
    }

    /// Whether a new run of the config writes all that this one did, and so takes over its journal. The new one may
    /// begin from a restart with the config `source`.
    pub fn supersedes(&self, run: &Run, source: Option<&str>) -> bool {
        let has_same_files = run.config.files == self.files;
        let has_all_files = match run.files().is_empty() {
            // Only its journal leads to the restarts of a run that has written nothing else.
            true => has_same_files && (run.past.restarts.is_empty() || self.has_same_physics(run)),
            false => has_same_files || run.files().is_subset(&self.files),
        };
        let is_next_leg = source.is_some_and(|config| run.past.has_had(config));
        self.has_same_name(run) && has_all_files && (is_next_leg || !self.is_of_other_time(run))
    }

    /// [`omega_streams::RunContext::other_runs`], for a job with the journal of `own` or a new one. It is refused if a
    /// job of another run is writing one of its files.
    pub fn others(&self, own: Option<&Run>) -> Result<HashMap<String, PathBuf>> {
        let mut files = HashMap::new();
        for run in self.all.iter().filter(|run| own.is_none_or(|own| own.journal != run.journal)) {
            let is_shared = |stream: &&&WriteStream| stream.if_exists != IfExists::Replace && run.writes(stream);
            if let Some(stream) = self.due.iter().find(is_shared)
                && !self.is_of_other_time(run)
                && Journal::is_held(&run.journal)
            {
                let (journal, name) = (run.journal.display(), &stream.filename.0);
                return Err(Error::Usage(format!(
                    "{journal}: a job of this run is still going, and it writes {name} too; give stream {} another Filename",
                    stream.name
                )));
            }
            let not_own = run.files().iter().filter(|name| own.is_none_or(|own| !own.files().contains(*name)));
            files.extend(not_own.map(|name| (name.clone(), run.journal.clone())));
        }
        Ok(files)
    }
}
