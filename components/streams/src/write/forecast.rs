//! What a stream will write, before anything is.

use super::record::Moment;
use super::schedule::Schedule;
use super::{Precision, Request, WriteStream};
use crate::field::Values;
use crate::{Result, Shape};
use omega_calendar::Clock;
use omega_physics::Input;
use std::iter::successors;
use std::path::PathBuf;

/// The records of a stream in a job that reaches its end.
#[derive(Clone, Debug)]
pub struct Forecast {
    pub records: u64,
    /// Whether there are more, which would have taken too long to count.
    pub is_partial: bool,
    pub files: u64,
    pub first_file: PathBuf,
    pub last_file: PathBuf,
    /// Of the values that the files hold in the end, without compression.
    pub bytes: f64,
}

impl WriteStream {
    /// Whether the schedule has a record in this job.
    pub fn falls_due(&self, clock: Clock) -> bool {
        Schedule::new(self, clock).is_ok_and(|schedule| schedule.first(self).is_some())
    }

    /// `None` unless it [falls due](Self::falls_due).
    pub fn forecast(&self, clock: Clock, shape: Shape) -> Result<Option<Forecast>> {
        const MOST_COUNTED: usize = 100_000;
        let schedule = Schedule::new(self, clock)?;
        let mut steps = successors(schedule.first(self), |&step| schedule.next(step));
        let mut paths = steps.by_ref().take(MOST_COUNTED).map(|step| schedule.path(self, step));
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
        Ok(Some(Forecast {
            records,
            is_partial: steps.next().is_some(),
            files,
            first_file,
            last_file,
            bytes: bytes.sum(),
        }))
    }
}

/// Asks `compute` for the values that records of all the `streams` at one moment would need.
pub fn request_records<'a, E>(
    streams: impl Iterator<Item = &'a WriteStream>,
    (input, tracers): (&Input, &[String]),
    compute: impl FnOnce(&[Request]) -> std::result::Result<Vec<ndarray::Array2<f64>>, E>,
) -> std::result::Result<(), E> {
    Moment::new(streams.flat_map(|stream| &stream.contents), input, tracers, compute).map(drop)
}
