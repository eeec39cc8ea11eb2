//! What a run has written, so that a later job can tell its files from any others and find its newest restart.
//!
//! Each line is one [`Entry`] in JSON. Lines are only ever added, so a kill can harm no more than the last.

use crate::drafts::{NO_STREAM, folder_of, hash, point, remove_drafts};
use crate::read::Dataset;
use crate::write::POST_MORTEM;
use crate::{Context, Error, Result, Shape, WriteStream, read_pointer, restart_time};
use omega_calendar::{Calendar, Instant};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The global attribute that holds the resolved config of the job that made a file.
pub const CONFIG: &str = "Config";

/// Ranks outlive a launcher that is killed, by a moment.
const PATIENCE: Duration = Duration::from_secs(30);

/// Times are in seconds since StartTime.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Began(Beginning),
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

/// CRC-32
pub(crate) fn checksum(path: &Path) -> io::Result<u32> {
    let (mut bytes, mut hasher) = (BufReader::with_capacity(1 << 18, File::open(path)?), crc32fast::Hasher::new());
    while let piece @ [_, ..] = bytes.fill_buf()? {
        hasher.update(piece);
        let length = piece.len();
        bytes.consume(length);
    }
    Ok(hasher.finalize())
}

/// The journal of the job that is running, which holds a lock on it where the file system has locks.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    /// Takes the place of any earlier run's.
    pub fn create(path: &Path, beginning: Beginning) -> Result<Self> {
        // A job that still has the old file must not add to the new one.
        _ = fs::remove_file(path);
        let file = File::options().append(true).create(true).open(path).context(path, "cannot write")?;
        _ = file.try_lock();
        let journal = Self { path: path.to_owned(), file };
        journal.enter(&Entry::Began(beginning)).map(|()| journal)
    }

    /// `None` if no run has begun one. It changes nothing.
    pub fn open(path: &Path) -> Result<Option<(Self, Past)>> {
        let file = match File::options().read(true).append(true).open(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.context(path, "cannot open the run's journal")?,
        };
        if !file.metadata().is_ok_and(|file| file.is_file()) {
            return Err(Error::new(path, "cannot open the run's journal: not a regular file"));
        }
        let asked = std::time::Instant::now();
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if asked.elapsed() > PATIENCE {
                return Err(Error::new(path, "another job of this run is still going"));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        let mut past: Option<Past> = None;
        for line in BufReader::new(&file).split(b'\n') {
            match (serde_json::from_slice(&line.context(path, "cannot read")?), &mut past) {
                (Ok(Entry::Began(beginning)), _) => {
                    past = Some(Past { beginning, marks: HashMap::new(), restarts: Vec::new(), finished: None });
                }
                (Ok(Entry::Writes(path, mark)), Some(past)) => past.marks.entry(path).or_default().push(mark),
                (Ok(Entry::Saved(restart)), Some(past)) => past.restarts.push(restart),
                (Ok(Entry::Finished(time)), Some(past)) => past.finished = Some(time),
                _ => {}
            }
        }
        Ok(past.map(|past| (Self { path: path.to_owned(), file }, past)))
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
    /// The last stop time that was reached.
    pub finished: Option<f64>,
    marks: HashMap<PathBuf, Vec<Mark>>,
}

impl Past {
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
                fs::remove_file(path).context(path, "cannot remove this record, which is to be written again")?;
            }
        }
        Ok(())
    }
}
