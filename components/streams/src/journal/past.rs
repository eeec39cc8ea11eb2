//! What the entries of a journal add up to.

use super::entry::{Beginning, Entry, Mark, Restart, config_of, maker, signature, starts_as_journal};
use crate::drafts::{folder_of, keep_old, point, remove_drafts};
use crate::fingerprint::{Fingerprint, Fingerprints, checksum};
use crate::{Context, Error, Result, Shape, Template, Timing, WriteStream, read_pointer, restart_time};
use omega_calendar::{Calendar, Clock, Instant};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

/// What a journal says of the earlier jobs of a run.
#[derive(Debug)]
pub struct Past {
    pub beginning: Beginning,
    /// In the order in which they were written.
    pub restarts: Vec<Restart>,
    /// The last stop time that was reached, unless a job has written since.
    pub finished: Option<f64>,
    /// The [key](crate::Template::key) of each stream that falls due. The first release did not enter them.
    pub files: Option<BTreeSet<String>>,
    pub(crate) marks: HashMap<PathBuf, Vec<Mark>>,
    /// The files that are as a job left them which reached its stop time.
    pub(crate) completed: HashSet<PathBuf>,
    /// The [`signature`] of each stream that a job has had.
    streams: HashSet<u64>,
    pub(super) inputs: HashMap<PathBuf, Fingerprint>,
}

impl Past {
    /// Without waiting for a job of the run that may still be going. `None` if the file is no journal.
    pub fn of(journal: &Path) -> Option<Self> {
        Self::read(&journal.is_file().then(|| File::open(journal))?.ok().filter(starts_as_journal)?).ok()?
    }

    pub(super) fn read(journal: &File) -> std::io::Result<Option<Self>> {
        let mut past: Option<Self> = None;
        for line in BufReader::new(journal).split(b'\n') {
            match (serde_json::from_slice(&line?), &mut past) {
                (Ok(Entry::Began(beginning)), _) => {
                    let (restarts, finished, files, marks, completed, streams, inputs) = Default::default();
                    past = Some(Self { beginning, restarts, finished, files, marks, completed, streams, inputs });
                }
                (Ok(Entry::Job(start, streams)), Some(past)) => {
                    past.streams.extend(streams);
                    past.marks.values_mut().flatten().for_each(|mark| mark.is_superseded |= mark.time > start);
                }
                (Ok(Entry::Files(files)), Some(past)) => past.files.get_or_insert_default().extend(files),
                (Ok(Entry::Reads(path, fingerprint)), Some(past)) => _ = past.inputs.insert(path, fingerprint),
                (Ok(Entry::Writes(path, mark)), Some(past)) => {
                    past.finished = None;
                    past.completed.remove(&path);
                    past.marks.entry(path).or_default().push(mark);
                }
                (Ok(Entry::Saved(restart)), Some(past)) => past.restarts.push(restart),
                (Ok(Entry::Finished(time)), Some(past)) => {
                    past.finished = Some(time);
                    past.completed.extend(past.marks.keys().cloned());
                }
                _ => {}
            }
        }
        Ok(past)
    }

    /// What the run has found of its inputs.
    pub fn fingerprints(&self) -> Fingerprints {
        Fingerprints::knowing(self.inputs.clone())
    }

    /// Whether a job of this run had this resolved config.
    pub fn has_had(&self, config: &str) -> bool {
        let made_by = maker(Some(config));
        config == self.beginning.config || self.marks.values().flatten().any(|mark| mark.maker == made_by)
    }

    pub fn has_written(&self, path: &Path) -> bool {
        self.marks.contains_key(path)
    }

    /// Whether the run has written a file with one of these names.
    pub fn has_written_any(&self, names: &Template) -> bool {
        self.marks.keys().any(|path| names.matches(path))
    }

    /// Whether an input now has other contents than when the run read it.
    pub fn has_changed(&self, input: &Path) -> bool {
        let differs = |known| Fingerprint::of(input, Some(known)).is_ok_and(|found| !found.has_contents_of(known));
        self.inputs.get(input).is_some_and(differs)
    }

    /// Whether a run that has passed the end of its `clock` has still not written the `stream`.
    pub fn lacks(&self, stream: &WriteStream, clock: Clock) -> Result<bool> {
        let Some(forecast) = stream.forecast(clock, Shape::default())? else { return Ok(false) };
        let is_last_file = |path: &PathBuf| *path == forecast.last_file || stream.filename.has_wall_time();
        let mut marks = self.marks.iter().filter(|(path, _)| is_last_file(path)).flat_map(|(_, marks)| marks);
        let is_due_at_end =
            stream.timing == Timing::OnShutdown && stream.window.as_ref().is_none_or(|it| it.contains(&clock.end()));
        Ok(![true, false].iter().any(|&with_copies| self.streams.contains(&signature(stream, with_copies)))
            || is_due_at_end && !marks.any(|mark| mark.time == clock.seconds(clock.steps)))
    }

    pub(crate) fn marks(&self, path: &Path) -> &[Mark] {
        self.marks.get(path).map_or(&[], Vec::as_slice)
    }

    /// The time of a restart, if it is whole and just as this run wrote it.
    pub fn verify(&self, path: &Path, calendar: Calendar, origin: Instant) -> Result<Instant> {
        let (time, made_by) = (restart_time(path, calendar)?, maker(config_of(path)?.as_deref()));
        let fits =
            |mark: &&Mark| Some(mark.time) == time.map(|time| (time - origin).seconds()) && mark.maker == made_by;
        let checksums = Vec::from_iter(self.marks(path).iter().filter(fits).map(|mark| mark.checksum));
        let Some(time) = time.filter(|_| !checksums.is_empty()) else {
            return Err(Error::new(path, "it is not the file that this run wrote"));
        };
        if checksums.contains(&None) || checksums.contains(&Some(checksum(path).context(path, "cannot read")?)) {
            Ok(time)
        } else {
            Err(Error::new(path, "it has been damaged or changed since this run wrote it"))
        }
    }

    /// Clears up after a killed job, for one that goes on at `time`, perhaps from one of the [`Self::restarts`].
    /// The drafts of streams go, and so do those of the `run` of this [name](crate::RunContext::name), also in the
    /// folders of `beside`.
    pub fn tidy<'a>(
        &self,
        run: &str,
        (time, restart): (f64, Option<&Restart>),
        streams: impl Iterator<Item = &'a WriteStream>,
        beside: &[&Path],
    ) -> Result {
        let (mut owners, mut files) = (vec![run.to_owned()], Vec::from(beside));
        for stream in streams {
            owners.push(stream.filename.0.clone());
            files.extend(stream.pointer.as_deref());
        }
        let in_each_folder: HashMap<_, _> = self.marks.keys().map(|path| (path.parent(), path.as_path())).collect();
        let folders: HashSet<_> = in_each_folder.into_values().chain(files).map(folder_of).collect();
        folders.iter().for_each(|folder| remove_drafts(folder, &owners));

        if let Some(Restart { path, pointer: Some(pointer), .. }) = restart
            && !read_pointer(pointer).is_ok_and(|named| named == *path)
        {
            point(run, pointer, path)?;
        }
        for (path, marks) in &self.marks {
            let is_repeated = |mark: &Mark| mark.is_named_once && (mark.time > time || restart.is_none());
            if marks.iter().all(is_repeated)
                && config_of(path).is_ok_and(|config| marks[0].maker == maker(config.as_deref()))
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
