//! The lines of a journal, each in JSON. Lines are only ever added, so a kill can harm no more than the last.

use crate::fingerprint::Fingerprint;
use crate::{Field, WriteStream, hash};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::PathBuf;

/// How every journal starts.
const FIRST_BYTES: &[u8] = b"\n{\"began\"";

/// Times are in seconds since StartTime.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Began(RunStart),
    /// The start of a job, and the [`signature`] of each of its streams.
    Job(f64, Vec<u64>),
    /// The [key](crate::Template::key) of each stream that falls due in the run, by the config of a job.
    Files(BTreeSet<String>),
    /// An input of the run.
    Reads(PathBuf, Fingerprint),
    /// Logged before the file changes, so the write may never have happened.
    Writes(PathBuf, WriteEntry),
    /// Logged once all the files of the restart's step are whole.
    Saved(Restart),
    Finished(f64),
}

/// How a run began.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunStart {
    /// The time from which a duration counts.
    pub start: f64,
    /// The restart that the first job read, and the time on its clock.
    pub restart: Option<(PathBuf, f64)>,
    pub precision: String,
    pub config: String,
    /// In seconds since 1970, to tell which of two runs is the later.
    #[serde(default)]
    pub wall_time: f64,
    /// False for a run that this program's first release began, which had other defaults.
    #[serde(default)]
    pub has_present_defaults: bool,
}

/// The write of one record, with what identifies its file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WriteEntry {
    pub time: f64,
    /// The [`config_hash`] of the job that made the file.
    #[serde(rename = "maker")]
    pub config_hash: u64,
    /// The CRC-32 of a restart that is written as a new file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checksum: Option<u32>,
    /// Whether it is a history file whose name holds the wall time, so that no later job would write over it.
    #[serde(rename = "is_named_once", default, skip_serializing_if = "std::ops::Not::not")]
    pub has_wall_time: bool,
    /// Whether a later job has started from before the record.
    #[serde(skip)]
    pub is_superseded: bool,
}

/// A restart that the run has written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Restart {
    pub path: PathBuf,
    pub pointer: Option<PathBuf>,
    pub is_single: bool,
}

/// Tells apart the files of jobs with different configs.
pub fn config_hash(config: Option<&str>) -> u64 {
    hash(config.unwrap_or_default())
}

/// A hash of a stream's file name, timing and fields. Old journals leave out the `ProvisDefault` copies of the state.
pub fn signature(stream: &WriteStream, with_copies: bool) -> u64 {
    let fields = stream.contents.iter().filter(|field| with_copies || field.copied().is_none());
    hash(&format!("{} {:?} {:?}", stream.filename.0, stream.timing, Vec::from_iter(fields.map(Field::name))))
}

/// True also of an empty file, and of a journal that a kill has cut short.
pub fn starts_as_journal(mut file: &File) -> bool {
    let mut start = Vec::new();
    let read = file.take(FIRST_BYTES.len() as u64).read_to_end(&mut start).and_then(|_| file.rewind());
    read.is_ok() && FIRST_BYTES.starts_with(&start)
}
