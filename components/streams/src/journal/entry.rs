//! The lines of a journal, each in JSON. They are only ever added, so a kill can harm no more than the last.

use crate::drafts::hash;
use crate::fingerprint::Fingerprint;
use crate::read::Dataset;
use crate::{Field, Result, Shape, WriteStream};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

/// The global attribute that holds the resolved config of the job that made a file.
pub const CONFIG: &str = "Config";

/// How every journal starts.
const FIRST_BYTES: &[u8] = b"\n{\"began\"";

/// Times are in seconds since StartTime.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Began(Beginning),
    /// The start of a job, and the [`signature`] of each of its streams.
    Job(f64, Vec<u64>),
    /// The [key](crate::Template::key) of each stream that falls due in the run, as a job has it.
    Files(BTreeSet<String>),
    /// An input of the run.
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
    /// In seconds since 1970, to tell which of two runs is the later.
    #[serde(default)]
    pub wall_time: f64,
    /// False for a run that this program's first release began, whose defaults were others.
    #[serde(default)]
    pub has_present_defaults: bool,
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

/// What tells a stream's records from another's. Restarts have not always had the copies that Omega needs.
pub(super) fn signature(stream: &WriteStream, with_copies: bool) -> u64 {
    let fields = stream.contents.iter().filter(|field| with_copies || field.copied().is_none());
    hash(&format!("{} {:?} {:?}", stream.filename.0, stream.timing, Vec::from_iter(fields.map(Field::name))))
}

/// An empty file does, and so does one that a kill has cut short.
pub(super) fn starts_as_journal(mut file: &File) -> bool {
    let mut start = Vec::new();
    let read = file.take(FIRST_BYTES.len() as u64).read_to_end(&mut start).and_then(|_| file.rewind());
    read.is_ok() && FIRST_BYTES.starts_with(&start)
}
