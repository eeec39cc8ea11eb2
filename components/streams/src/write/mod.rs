//! The output of a run.

mod append;
mod attributes;
mod carried;
mod classic_record;
mod desk;
mod forecast;
mod input;
mod layout;
mod mesh;
mod output;
mod post_mortem;
mod predecessor;
mod record;
mod schedule;
mod scribe;
mod strays;
mod twin;

pub use forecast::{Forecast, request_records};
pub use input::write_input;
pub use mesh::{MeshFile, write_mesh};
pub use output::Output;
pub use record::Request;
pub use scribe::Written;
pub use strays::Strays;

use crate::{Field, Template};
use omega_calendar::{Instant, Period};
use std::ops::Range;
use std::path::PathBuf;

/// Some fields, and when and where to write them.
#[derive(Clone, Debug)]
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
    /// The stream writes only within this.
    pub window: Option<Range<Instant>>,
    /// Whether it also writes at the start of the job, before the first step.
    pub writes_initial_state: bool,
    pub contents: Vec<Field>,
    /// Whether its files are restarts. They may replace the restart that the run began from.
    pub is_restart: bool,
    /// Whether a file of time means is named for the end of their period, and not for its middle.
    pub names_means_by_end: bool,
}

impl WriteStream {
    /// Whether it writes restarts that may be of any time. One that is tied to a moment must not be overwritten.
    pub fn takes_any_restart(&self) -> bool {
        self.is_restart && !matches!(self.timing, Timing::OnStartup | Timing::At(_))
    }

    /// Whether a second record under one name joins the first.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Every(Period),
    /// After the first step of the job.
    OnStartup,
    OnShutdown,
    At(Instant),
    /// Only through [`Output::demand`].
    OnDemand,
    /// A restart that has no schedule, and so is always off it.
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfExists {
    Fail,
    Replace,
    Append,
    /// A file that this run did not write is kept under another name. A restart replaces the run's own, and any other
    /// record is appended.
    Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub format: Format,
    pub precision: Precision,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Cdf1,
    Cdf5,
    NetCdf4,
    /// NetCDF-4 with shuffle and deflate.
    Compressed,
}

/// Of real fields; `time` is always double.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Single,
    Double,
}
