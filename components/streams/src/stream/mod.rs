//! An output stream: some fields, and when and where to write them.

mod schedule;
mod template;

pub use schedule::{LOOKAHEAD, OutputEstimate, Schedule};
pub use template::Template;

use crate::{Encoding, Field};
use omega_calendar::{Instant, Period};
use std::ops::Range;
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct WriteStream {
    pub name: String,
    pub filename: Template,
    /// A file that holds the name of the latest file written.
    pub pointer: Option<PathBuf>,
    pub if_exists: IfExists,
    pub encoding: Encoding,
    pub timing: Timing,
    /// How often a new file begins.
    pub file_period: Option<Period>,
    /// The stream writes only within this span of time.
    pub window: Option<Range<Instant>>,
    /// Whether it also writes at the start of the job, before the first step.
    pub writes_initial_state: bool,
    pub contents: Vec<Field>,
    /// Whether its files are restarts. They may replace the restart that the run began from.
    pub is_restart: bool,
    /// Whether a file of time means is named for the end of their period, and not for its start.
    pub names_means_by_end: bool,
}

impl WriteStream {
    /// A stream of CDF-5 files in double precision that replaces no file.
    pub fn new(name: &str, filename: Template, timing: Timing, contents: Vec<Field>) -> Self {
        Self { name: name.into(), filename, timing, contents, ..Self::default() }
    }

    /// Whether it also writes the restart of a job that stops early. A restart of a fixed time must not be overwritten.
    pub fn takes_any_restart(&self) -> bool {
        self.is_restart && !matches!(self.timing, Timing::OnStartup | Timing::At(_))
    }

    /// Whether a second record under one name is appended to the first.
    pub fn appends(&self) -> bool {
        self.if_exists == IfExists::Append || self.if_exists == IfExists::Keep && !self.is_restart
    }

    pub fn holds_means(&self) -> bool {
        self.contents.iter().any(|field| field.averaged().is_some())
    }

    pub fn holds_mesh(&self) -> bool {
        self.contents.iter().any(|field| !field.has_records())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    Every(Period),
    /// After the first step of the job.
    OnStartup,
    OnShutdown,
    At(Instant),
    /// Only through [`crate::Output::demand`].
    OnDemand,
    /// For a restart that is written only when a job stops early.
    #[default]
    Never,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IfExists {
    #[default]
    Fail,
    Replace,
    Append,
    /// A file that this run did not write is kept under another name. A restart replaces the run's own, and any other
    /// record is appended.
    Keep,
}
