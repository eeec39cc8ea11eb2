//! The state of a run as its journal gives it, and recovery after a killed job.

use super::entry::{Entry, Restart, RunStart, WriteEntry, config_hash, signature, starts_as_journal};
use super::paths::{folder_of, read_pointer};
use super::temp_file::{keep_old, remove_leftovers, write_pointer};
use crate::fingerprint::{Fingerprint, Fingerprints, checksum};
use crate::{Context, Error, Result, Shape, Template, Timing, WriteStream, config_of, restart_time};
use omega_calendar::{Calendar, Clock, Instant};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

/// What a journal says of the earlier jobs of a run.
#[derive(Debug, Default)]
pub struct RunHistory {
    pub beginning: RunStart,
    /// In the order in which they were written.
    pub restarts: Vec<Restart>,
    /// The last stop time that was reached, unless a job has written since.
    pub finished: Option<f64>,
    /// The [key](crate::Template::key) of each stream that falls due. The first release did not log them.
    pub files: Option<BTreeSet<String>>,
    pub(crate) writes: HashMap<PathBuf, Vec<WriteEntry>>,
    /// The files that have not changed since a job reached its stop time.
    pub(crate) completed: HashSet<PathBuf>,
    /// The [`signature`] of each stream that a job has had.
    streams: HashSet<u64>,
    pub(super) inputs: HashMap<PathBuf, Fingerprint>,
}

impl RunHistory {
    /// Reads a journal without waiting for its lock. Returns `None` if the file is no journal.
    pub fn of(journal: &Path) -> Option<Self> {
        Self::read(&journal.is_file().then(|| File::open(journal))?.ok().filter(starts_as_journal)?).ok()?
    }

    pub(super) fn read(journal: &File) -> std::io::Result<Option<Self>> {
        let mut history: Option<Self> = None;
        for line in BufReader::new(journal).split(b'\n') {
            match (serde_json::from_slice(&line?), &mut history) {
                (Ok(Entry::Began(beginning)), _) => history = Some(Self { beginning, ..Self::default() }),
                (Ok(Entry::Job(start, streams)), Some(history)) => {
                    history.streams.extend(streams);
                    history.writes.values_mut().flatten().for_each(|write| write.is_superseded |= write.time > start);
                }
                (Ok(Entry::Files(files)), Some(history)) => history.files.get_or_insert_default().extend(files),
                (Ok(Entry::Reads(path, fingerprint)), Some(history)) => _ = history.inputs.insert(path, fingerprint),
                (Ok(Entry::Writes(path, write)), Some(history)) => {
                    history.finished = None;
                    history.completed.remove(&path);
                    history.writes.entry(path).or_default().push(write);
                }
                (Ok(Entry::Saved(restart)), Some(history)) => history.restarts.push(restart),
                (Ok(Entry::Finished(time)), Some(history)) => {
                    history.finished = Some(time);
                    history.completed.extend(history.writes.keys().cloned());
                }
                _ => {}
            }
        }
        Ok(history)
    }

    /// The fingerprints that the run has taken of its inputs.
    pub fn fingerprints(&self) -> Fingerprints {
        Fingerprints { known: self.inputs.clone(), ..Fingerprints::default() }
    }

    /// Whether a job of this run had this resolved config.
    pub fn has_had(&self, config: &str) -> bool {
        let made_by = config_hash(Some(config));
        config == self.beginning.config || self.writes.values().flatten().any(|write| write.config_hash == made_by)
    }

    pub fn has_written(&self, path: &Path) -> bool {
        self.writes.contains_key(path)
    }

    /// Whether the run has written a file with one of these names.
    pub fn has_written_any(&self, names: &Template) -> bool {
        self.writes.keys().any(|path| names.matches(path))
    }

    /// Whether an input now has other contents than when the run read it.
    pub fn has_changed(&self, input: &Path) -> bool {
        let Some(known) = self.inputs.get(input) else { return false };
        Fingerprint::of(input, Some(known))
            .is_ok_and(|now| (now.length, now.checksum) != (known.length, known.checksum))
    }

    /// Whether a run that has passed the end of its `clock` has still not written the `stream`.
    pub fn lacks(&self, stream: &WriteStream, clock: Clock) -> Result<bool> {
        let Some(estimate) = stream.estimate(clock, Shape::default())? else { return Ok(false) };
        let is_last_file = |path: &PathBuf| *path == estimate.last_file || stream.filename.has_wall_time();
        let mut writes = self.writes.iter().filter(|(path, _)| is_last_file(path)).flat_map(|(_, writes)| writes);
        let is_due_at_end =
            stream.timing == Timing::OnShutdown && stream.window.as_ref().is_none_or(|it| it.contains(&clock.end()));
        Ok(![true, false].iter().any(|&with_copies| self.streams.contains(&signature(stream, with_copies)))
            || is_due_at_end && !writes.any(|write| write.time == clock.seconds(clock.steps)))
    }

    pub(crate) fn writes(&self, path: &Path) -> &[WriteEntry] {
        self.writes.get(path).map_or(&[], Vec::as_slice)
    }

    /// The time of a restart, if it is whole and just as this run wrote it.
    pub fn verify(&self, path: &Path, calendar: Calendar, origin: Instant) -> Result<Instant> {
        let (time, made_by) = (restart_time(path, calendar)?, config_hash(config_of(path)?.as_deref()));
        let fits = |write: &&WriteEntry| {
            Some(write.time) == time.map(|time| (time - origin).seconds()) && write.config_hash == made_by
        };
        let checksums = Vec::from_iter(self.writes(path).iter().filter(fits).map(|write| write.checksum));
        let time = time.filter(|_| !checksums.is_empty());
        let time = time.ok_or_else(|| Error::new(path, "it is not the file that this run wrote"))?;
        let is_whole =
            checksums.contains(&None) || checksums.contains(&checksum(path).map(Some).context(path, "cannot read")?);
        refuse_if!(!is_whole, path, "it has been damaged or changed since this run wrote it");
        Ok(time)
    }

    /// Cleans up after a killed job, for a job that continues at `time`, from `restart` if the run has written one.
    /// It removes the temporary files of the `streams` and of the `run`, also in the folders of the files in `beside`.
    pub fn recover<'a>(
        &self,
        run: &str,
        time: f64,
        restart: Option<&Restart>,
        streams: impl Iterator<Item = &'a WriteStream>,
        beside: &[&Path],
    ) -> Result {
        let (mut owners, mut files) = (vec![run], Vec::from(beside));
        for stream in streams {
            owners.push(&stream.filename.0);
            files.extend(stream.pointer.as_deref());
        }
        let in_each_folder: HashMap<_, _> = self.writes.keys().map(|path| (path.parent(), path.as_path())).collect();
        let folders: HashSet<_> = in_each_folder.into_values().chain(files).map(folder_of).collect();
        folders.iter().for_each(|folder| remove_leftovers(&owners, folder));

        if let Some(Restart { path, pointer: Some(pointer), .. }) = restart
            && !read_pointer(pointer).is_ok_and(|named| named == *path)
        {
            write_pointer(run, pointer, path)?;
        }
        // A record that is written again under another wall time would otherwise exist twice.
        for (path, writes) in &self.writes {
            let is_repeated = |write: &WriteEntry| write.has_wall_time && (write.time > time || restart.is_none());
            if writes.iter().all(is_repeated)
                && config_of(path).is_ok_and(|config| writes[0].config_hash == config_hash(config.as_deref()))
            {
                if self.completed.contains(path) {
                    keep_old(run, path)?;
                }
                fs::remove_file(path).context(path, "cannot remove this record, which is to be written again")?;
            }
        }
        Ok(())
    }
}
