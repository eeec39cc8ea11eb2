//! What a run has written, so that a later job can tell its files from any others and find its newest restart.

mod entry;
mod past;

pub use entry::{Beginning, Restart, config_of};
pub(crate) use entry::{CONFIG, Entry, Mark, maker};
pub use past::Past;

use crate::{Context, Error, Fingerprints, Result, WriteStream, numbered};
use entry::{signature, starts_as_journal};
use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Ranks outlive a launcher that is killed, by a moment.
const PATIENCE: Duration = Duration::from_secs(30);
/// That of a new run, which is more likely to have been started by mistake.
const SHORT_PATIENCE: Duration = Duration::from_secs(1);

/// Whether `is_met` comes to hold within the `patience`.
fn wait_until(patience: Duration, mut is_met: impl FnMut() -> bool) -> bool {
    let asked = std::time::Instant::now();
    while !is_met() {
        if asked.elapsed() > patience {
            return false;
        }
        thread::sleep(Duration::from_millis(20));
    }
    true
}

/// The journal of the job that is running, which holds a lock on it where the file system has locks.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    /// Takes the place of any earlier run's, unless a job of that is still going.
    pub fn replace(path: &Path, beginning: Beginning) -> Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path).context(path, "cannot write")?;
        let journal = Self::lock(path, file, SHORT_PATIENCE)?;
        journal.file.set_len(0).context(path, "cannot write")?;
        journal.enter(&Entry::Began(beginning)).map(|()| journal)
    }

    /// Takes the first of the [`numbered`] names that is free, or whose run this one `replaces`. Other jobs may be
    /// doing the same.
    pub fn create(name: &Path, beginning: Beginning, replaces: impl Fn(&Path, Past) -> bool) -> Result<Self> {
        for path in numbered(name) {
            let mut past = None;
            if File::create_new(&path).is_err() {
                // Its job may be about to write the first entry, or have been killed before it could.
                wait_until(SHORT_PATIENCE, || past.insert(Past::of(&path)).is_some());
            }
            let is_free = match past.flatten() {
                Some(past) => replaces(&path, past),
                None => !Self::is_held(&path),
            };
            if is_free {
                return Self::replace(&path, beginning);
            }
        }
        unreachable!("the numbers have no end")
    }

    /// Whether a job of its run is still going.
    pub fn is_held(path: &Path) -> bool {
        let is_locked = |file: &File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        path.is_file() && File::open(path).is_ok_and(|file| !wait_until(SHORT_PATIENCE, || !is_locked(&file)))
    }

    /// `None` if no run has begun one. It changes nothing.
    pub fn open(path: &Path) -> Result<Option<(Self, Past)>> {
        Self::open_within(path, PATIENCE)
    }

    /// Fails as [`Self::replace`] would. It changes nothing.
    pub fn foresee(path: &Path) -> Result {
        Self::open_within(path, SHORT_PATIENCE).map(drop)
    }

    /// Fails if something is there that is no journal.
    pub fn require_none_or_journal(path: &Path) -> Result {
        if path.exists() && !path.is_file() {
            return Err(Error::new(path, "cannot open the run's journal: not a regular file"));
        }
        if File::open(path).is_ok_and(|file| !starts_as_journal(&file)) {
            return Err(Error::new(path, "the run keeps its journal under this name, but this is none; move it away"));
        }
        Ok(())
    }

    fn open_within(path: &Path, patience: Duration) -> Result<Option<(Self, Past)>> {
        let file = match File::options().read(true).append(true).open(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.context(path, "cannot open the run's journal")?,
        };
        let journal = Self::lock(path, file, patience)?;
        Ok(Past::read(&journal.file).context(path, "cannot read")?.map(|past| (journal, past)))
    }

    fn lock(path: &Path, file: File, patience: Duration) -> Result<Self> {
        Self::require_none_or_journal(path)?;
        if !wait_until(patience, || !matches!(file.try_lock(), Err(TryLockError::WouldBlock))) {
            return Err(Error::new(path, "another job of this config is still going in this folder"));
        }
        Ok(Self { path: path.to_owned(), file })
    }

    /// Enters a job that starts at `time`, with its streams and the `files` of those that fall due in the run.
    pub fn begin_job(&self, time: f64, streams: &[WriteStream], files: BTreeSet<String>) -> Result {
        self.enter(&Entry::Job(time, streams.iter().map(|stream| signature(stream, true)).collect()))?;
        self.enter(&Entry::Files(files))
    }

    /// Enters the `inputs` that the journal's `past` lacks from a thread, so that no step waits for their checksums.
    pub fn enter_inputs(
        self: Arc<Self>,
        inputs: Vec<PathBuf>,
        fingerprints: Fingerprints,
        past: Option<Arc<Past>>,
    ) -> JoinHandle<()> {
        thread::spawn(move || {
            for path in inputs {
                let entered = past.as_ref().and_then(|past| past.inputs.get(&path));
                // What cannot be read or entered now is left to the next job.
                if let Some(found) = fingerprints.of(&path).filter(|found| Some(found) != entered) {
                    _ = self.enter(&Entry::Reads(path, found));
                }
            }
        })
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
