//! The write-ahead log of a run, by which a later job tells the run's files from others and finds its newest restart.

use super::entry::{Entry, RunStart, signature, starts_as_journal};
use super::{RunHistory, numbered};
use crate::{Context, Fingerprints, Result, WriteStream};
use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// How long a resuming job waits for the lock. The ranks of a killed job outlive their launcher by a moment.
const TIMEOUT: Duration = Duration::from_secs(30);
/// How long a new run waits. If it finds the lock taken, it has probably been started by mistake.
const SHORT_TIMEOUT: Duration = Duration::from_secs(1);

/// Whether `is_met` comes to hold within the `timeout`.
fn wait_until(timeout: Duration, mut is_met: impl FnMut() -> bool) -> bool {
    let asked = std::time::Instant::now();
    while !is_met() {
        if asked.elapsed() > timeout {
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
    /// Replaces the journal of any earlier run, unless a job of that run is still going.
    pub fn replace(path: &Path, start: RunStart) -> Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path).context(path, "cannot write")?;
        let journal = Self::lock(path, file, SHORT_TIMEOUT)?;
        journal.file.set_len(0).context(path, "cannot write")?;
        journal.log(&Entry::Began(start)).map(|()| journal)
    }

    /// Takes the first of the [`numbered`] names that is free, or whose run this one `replaces`. Other jobs may be
    /// choosing a name at the same time.
    pub fn create(name: &Path, start: RunStart, replaces: impl Fn(&Path, RunHistory) -> bool) -> Result<Self> {
        for path in numbered(name) {
            let mut history = None;
            if File::create_new(&path).is_err() {
                // Its job may be about to write the first entry, or have been killed before it could.
                wait_until(SHORT_TIMEOUT, || history.insert(RunHistory::of(&path)).is_some());
            }
            let is_free = match history.flatten() {
                Some(history) => replaces(&path, history),
                None => !Self::is_held(&path),
            };
            if is_free {
                return Self::replace(&path, start);
            }
        }
        unreachable!("the numbers have no end")
    }

    /// Whether a job of its run is still going.
    pub fn is_held(path: &Path) -> bool {
        let is_locked = |file: &File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        path.is_file() && File::open(path).is_ok_and(|file| !wait_until(SHORT_TIMEOUT, || !is_locked(&file)))
    }

    /// Locks and reads a journal without changing it. Returns `None` if no run has begun one.
    pub fn open(path: &Path) -> Result<Option<(Self, RunHistory)>> {
        Self::open_within(path, TIMEOUT)
    }

    /// Fails where [`Self::replace`] would, but changes nothing.
    pub fn require_available(path: &Path) -> Result {
        Self::open_within(path, SHORT_TIMEOUT).map(drop)
    }

    /// Fails if `path` names something other than a journal.
    pub fn require_none_or_journal(path: &Path) -> Result {
        refuse_if!(path.exists() && !path.is_file(), path, "cannot open the run's journal: not a regular file");
        let is_other_file = File::open(path).is_ok_and(|file| !starts_as_journal(&file));
        refuse_if!(is_other_file, path, "the run keeps its journal under this name, but this is none; move it away");
        Ok(())
    }

    fn open_within(path: &Path, timeout: Duration) -> Result<Option<(Self, RunHistory)>> {
        let file = match File::options().read(true).append(true).open(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.context(path, "cannot open the run's journal")?,
        };
        let journal = Self::lock(path, file, timeout)?;
        Ok(RunHistory::read(&journal.file).context(path, "cannot read")?.map(|history| (journal, history)))
    }

    fn lock(path: &Path, file: File, timeout: Duration) -> Result<Self> {
        Self::require_none_or_journal(path)?;
        let is_locked = wait_until(timeout, || !matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
        refuse_if!(!is_locked, path, "another job of this config is still going in this folder");
        Ok(Self { path: path.to_owned(), file })
    }

    /// Logs a job that starts at `time`, with its streams and the `files` of those that fall due in the run.
    pub fn begin_job(&self, time: f64, streams: &[WriteStream], files: BTreeSet<String>) -> Result {
        self.log(&Entry::Job(time, streams.iter().map(|stream| signature(stream, true)).collect()))?;
        self.log(&Entry::Files(files))
    }

    /// Logs the `inputs` that the `history` lacks. A thread does this, so that no step waits for their checksums.
    pub fn log_inputs(
        self: Arc<Self>,
        inputs: Vec<PathBuf>,
        fingerprints: Fingerprints,
        history: Option<Arc<RunHistory>>,
    ) -> JoinHandle<()> {
        thread::spawn(move || {
            for path in inputs {
                let logged = history.as_ref().and_then(|history| history.inputs.get(&path));
                // What cannot be read or logged now is left to the next job.
                if let Some(found) = fingerprints.of(&path).filter(|found| Some(found) != logged) {
                    _ = self.log(&Entry::Reads(path, found));
                }
            }
        })
    }

    /// The line ending comes first, since the line before may have been cut short.
    pub(super) fn log(&self, entry: &Entry) -> Result {
        let line = format!("\n{}", serde_json::to_string(entry).context(&self.path, "cannot write")?);
        (&self.file).write_all(line.as_bytes()).context(&self.path, "cannot write")
    }

    pub(super) fn sync(&self) -> Result {
        self.file.sync_data().context(&self.path, "cannot write")
    }

    /// Logs that the run has reached its stop time, and that all its files are whole.
    pub fn finish(&self, time: f64) -> Result {
        self.log(&Entry::Finished(time))
    }
}
