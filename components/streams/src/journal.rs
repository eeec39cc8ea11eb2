//! What a run has written, so that a later job can tell its files from any others and find its newest restart.
//!
//! Each line is one [`Entry`] in JSON. Lines are only ever added, so a kill can harm no more than the last.

use crate::drafts::{NO_STREAM, folder_of, hash, keep_old, point, remove_drafts};
use crate::fingerprint::{Fingerprint, checksum};
use crate::read::Dataset;
use crate::write::POST_MORTEM;
use crate::{Context, Error, Field, Result, Shape, Timing, WriteStream, read_pointer, restart_time};
use omega_calendar::{Calendar, Clock, Instant};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// The global attribute that holds the resolved config of the job that made a file.
pub const CONFIG: &str = "Config";

/// Ranks outlive a launcher that is killed, by a moment.
const PATIENCE: Duration = Duration::from_secs(30);
/// That of a new run, which is more likely to have been started by mistake.
const SHORT_PATIENCE: Duration = Duration::from_secs(1);

/// How every journal starts.
const FIRST_BYTES: &[u8] = b"\n{\"began\"";

/// Times are in seconds since StartTime.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Began(Beginning),
    /// The start of a job, and the [`signature`] of each of its streams.
    Job(f64, Vec<u64>),
    /// An input that every job reads again.
    Reads(PathBuf, Fingerprint),
    /// Entered before the file changes, so the write may never have happened.
    Writes(PathBuf, Mark),
    /// Entered once all the files of its step are whole.
    Saved(Restart),
    Finished(f64),
}

/// How a run began.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Beginning {
    /// The time from which a duration counts.
    pub start: f64,
    /// The restart that the first job read, and the time on its clock.
    pub restart: Option<(PathBuf, f64)>,
    pub precision: String,
    pub config: String,
}

/// What a file is known by.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    /// Of the record.
    pub time: f64,
    /// The [`maker`] of the file.
    pub maker: u64,
    /// That of a restart that is written as a new file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checksum: Option<u32>,
    /// Whether it is a history file whose name holds the wall time, so that no later job would write over it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_named_once: bool,
    /// Whether a later job has started from before the record.
    #[serde(skip)]
    pub is_superseded: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Restart {
    pub path: PathBuf,
    pub pointer: Option<PathBuf>,
    pub is_single: bool,
}

/// Tells apart the files of jobs with different configs.
pub(crate) fn maker(config: Option<&str>) -> u64 {
    hash(config.unwrap_or_default())
}

/// The config of the job that made a file, if it was a job of this program.
pub fn config_of(path: &Path) -> Result<Option<String>> {
    Dataset::open(path, Shape::default())?.text_attribute(&[CONFIG])
}

/// What tells a stream's records from another's.
fn signature(stream: &WriteStream) -> u64 {
    let fields = Vec::from_iter(stream.contents.iter().map(Field::name));
    hash(&format!("{} {:?} {fields:?}", stream.filename.0, stream.timing))
}

/// The journal of the job that is running, which holds a lock on it where the file system has locks.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    /// Takes the place of any earlier run's, unless a job of that is still going.
    pub fn create(path: &Path, beginning: Beginning) -> Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path).context(path, "cannot write")?;
        let journal = Self::lock(path, file, SHORT_PATIENCE)?;
        journal.file.set_len(0).context(path, "cannot write")?;
        journal.enter(&Entry::Began(beginning)).map(|()| journal)
    }

    /// `None` if no run has begun one. It changes nothing.
    pub fn open(path: &Path) -> Result<Option<(Self, Past)>> {
        Self::open_within(path, PATIENCE)
    }

    /// Fails as [`Self::create`] would, and returns what that would replace. It changes nothing.
    pub fn foresee(path: &Path) -> Result<Option<Past>> {
        Ok(Self::open_within(path, SHORT_PATIENCE)?.map(|(_, past)| past))
    }

    fn open_within(path: &Path, patience: Duration) -> Result<Option<(Self, Past)>> {
        let file = match File::options().read(true).append(true).open(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.context(path, "cannot open the run's journal")?,
        };
        let journal = Self::lock(path, file, patience)?;
        Ok(Past::read(&journal.file).context(path, "cannot read")?.map(|past| (journal, past)))
    }

    fn lock(path: &Path, mut file: File, patience: Duration) -> Result<Self> {
        if !file.metadata().is_ok_and(|file| file.is_file()) {
            return Err(Error::new(path, "cannot open the run's journal: not a regular file"));
        }
        let asked = std::time::Instant::now();
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if asked.elapsed() > patience {
                return Err(Error::new(path, "another job of this config is still going in this folder"));
            }
            thread::sleep(Duration::from_millis(20));
        }
        let mut start = Vec::new();
        let read = (&file).take(FIRST_BYTES.len() as u64).read_to_end(&mut start);
        read.and_then(|_| file.rewind()).context(path, "cannot read")?;
        if !FIRST_BYTES.starts_with(&start) {
            return Err(Error::new(path, "the run keeps its journal under this name, but this is none; move it away"));
        }
        Ok(Self { path: path.to_owned(), file })
    }

    /// Enters a job that starts at `time`. Its `inputs` follow from a thread, so that no step waits for their checksums.
    pub fn begin_job(
        self: Arc<Self>,
        (time, past): (f64, Option<Arc<Past>>),
        streams: &[WriteStream],
        inputs: Vec<PathBuf>,
    ) -> Result<JoinHandle<()>> {
        self.enter(&Entry::Job(time, streams.iter().map(signature).collect()))?;
        Ok(thread::spawn(move || {
            for path in inputs {
                let known = past.as_ref().and_then(|past| past.inputs.get(&path));
                // What cannot be read or entered now is left to the next job.
                if let Some(found) = Fingerprint::of(&path, known).ok().filter(|found| Some(found) != known) {
                    _ = self.enter(&Entry::Reads(path, found));
                }
            }
        }))
    }

    /// The line ending comes first, since the line before may have been cut short.
    pub(crate) fn enter(&self, entry: &Entry) -> Result {
        let line = format!("\n{}", serde_json::to_string(entry).context(&self.path, "cannot write")?);
        (&self.file).write_all(line.as_bytes()).context(&self.path, "cannot write")
    }

    pub(crate) fn sync(&self) -> Result {
        self.file.sync_data().context(&self.path, "cannot write")
    }

    /// The run has reached its stop time, and all its files are whole.
    pub fn finish(&self, time: f64) -> Result {
        self.enter(&Entry::Finished(time))
    }
}

/// What a journal says of the earlier jobs of a run.
#[derive(Debug)]
pub struct Past {
    pub beginning: Beginning,
    /// In the order in which they were written.
    pub restarts: Vec<Restart>,
    /// The last stop time that was reached, unless a job has written since.
    pub finished: Option<f64>,
    pub(crate) marks: HashMap<PathBuf, Vec<Mark>>,
    /// The files that are as a job left them which reached its stop time.
    pub(crate) completed: HashSet<PathBuf>,
    /// The [`signature`] of each stream that a job has had.
    streams: HashSet<u64>,
    inputs: HashMap<PathBuf, Fingerprint>,
}

impl Past {
    /// That of another run, which may still be going.
    pub fn of_other(journal: &Path) -> Option<Self> {
        Self::read(&journal.is_file().then(|| File::open(journal))?.ok()?).ok()?
    }

    fn read(journal: &File) -> std::io::Result<Option<Self>> {
        let mut past: Option<Self> = None;
        for line in BufReader::new(journal).split(b'\n') {
            match (serde_json::from_slice(&line?), &mut past) {
                (Ok(Entry::Began(beginning)), _) => {
                    let (restarts, finished, marks, completed, streams, inputs) = Default::default();
                    past = Some(Self { beginning, restarts, finished, marks, completed, streams, inputs });
                }
                (Ok(Entry::Job(start, streams)), Some(past)) => {
                    past.streams.extend(streams);
                    past.marks.values_mut().flatten().for_each(|mark| mark.is_superseded |= mark.time > start);
                }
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
        Ok(!self.streams.contains(&signature(stream))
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
    /// The drafts of streams go, and so do those of other files in the folders of `beside`.
    pub fn tidy<'a>(
        &self,
        (time, restart): (f64, Option<&Restart>),
        streams: impl Iterator<Item = &'a WriteStream>,
        beside: &[&Path],
    ) -> Result {
        let (mut owners, mut files) = (vec![NO_STREAM.to_owned(), POST_MORTEM.to_owned()], Vec::from(beside));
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
            point(NO_STREAM, pointer, path)?;
        }
        for (path, marks) in &self.marks {
            let is_repeated = |mark: &Mark| mark.is_named_once && (mark.time > time || restart.is_none());
            if marks.iter().all(is_repeated)
                && config_of(path).is_ok_and(|config| marks[0].maker == maker(config.as_deref()))
            {
                if self.completed.contains(path) {
                    keep_old(path)?;
                }
                fs::remove_file(path).context(path, "cannot remove this record, which is to be written again")?;
            }
        }
        Ok(())
    }
}
