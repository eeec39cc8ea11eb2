//! How much a stream will write.

use super::{LOOKAHEAD, Schedule, WriteStream};
use crate::field::Values;
use crate::{Precision, Result, Shape};
use omega_calendar::Clock;
use std::path::PathBuf;

/// The records of a stream in a job that reaches its end.
#[derive(Clone, Debug)]
pub struct OutputEstimate {
    pub records: u64,
    /// Whether there are more records, which would have taken too long to count.
    pub is_partial: bool,
    pub files: u64,
    pub first_file: PathBuf,
    pub last_file: PathBuf,
    /// The size of the values that the files hold in the end, without compression.
    pub bytes: f64,
}

impl WriteStream {
    /// Whether the schedule has a record in this job.
    pub fn falls_due(&self, clock: Clock) -> bool {
        Schedule::new(self, clock).is_ok_and(|schedule| schedule.first(self).is_some())
    }

    /// `None` unless it [falls due](Self::falls_due).
    pub fn estimate(&self, clock: Clock, shape: Shape) -> Result<Option<OutputEstimate>> {
        let schedule = Schedule::new(self, clock)?;
        let mut steps = schedule.steps(self);
        let mut paths = steps.by_ref().take(LOOKAHEAD).map(|step| schedule.path(self, step));
        let Some(first_file) = paths.next() else { return Ok(None) };
        let (mut records, mut files, mut last_file) = (1, 1, first_file.clone());
        for path in paths {
            (records, files) = (records + 1, files + u64::from(path != last_file));
            last_file = path;
        }
        let kept = if self.appends() { records } else { files };
        let bytes = self.contents.iter().map(|field| {
            let is_narrow = field.values == Values::Integer || self.encoding.precision == Precision::Single;
            let copies = if field.has_records() { kept } else { files };
            copies as f64 * shape.size(field.dimensions) as f64 * if is_narrow { 4.0 } else { 8.0 }
        });
        let is_partial = steps.next().is_some();
        Ok(Some(OutputEstimate { records, is_partial, files, first_file, last_file, bytes: bytes.sum() }))
    }
}
