//! What a job does about a file that is there before it first writes under that name.

use super::append::Series;
use super::layout::Layout;
use super::{IfExists, WriteStream};
use crate::journal::{Mark, Past, config_of, maker};
use crate::{Error, Result};
use omega_calendar::Clock;
use std::path::Path;

#[derive(Default)]
pub(super) struct Predecessor {
    /// If the stream appends to it.
    pub series: Option<Series>,
    /// Whether it holds anything that this run did not write and that must be kept as `NAME.old`.
    pub is_kept: bool,
}

impl Predecessor {
    /// `past` is that of a run which this job resumes. What that wrote after the job's start is written again.
    pub fn of(path: &Path, stream: &WriteStream, layout: &Layout, clock: &Clock, past: Option<&Past>) -> Result<Self> {
        if stream.if_exists == IfExists::Replace || !path.exists() {
            return Ok(Self::default());
        }
        let (marks, start) = (past.map_or(&[][..], |past| past.marks(path)), clock.seconds(0));
        let is_later = |mark: &Mark| mark.time > start || stream.writes_initial_state;
        let is_own = |made_by: u64| marks.iter().any(|mark| mark.maker == made_by);
        if !marks.is_empty() && marks.iter().all(is_later) {
            match (config_of(path), stream.if_exists) {
                (Err(_), _) => return Ok(Self { series: None, is_kept: true }),
                (Ok(config), IfExists::Fail) if is_own(maker(config.as_deref())) => return Ok(Self::default()),
                _ => {}
            }
        }
        if stream.if_exists == IfExists::Fail {
            return Err(Error::new(path, format!("the file exists, and stream {} has IfExists: fail", stream.name)));
        }
        let series = Series::inspect(path, layout, clock, stream.writes_initial_state)?;
        if !is_own(series.maker) && !marks.iter().all(is_later) {
            return Err(Error::new(path, "cannot append: another run has written this file since; move it away"));
        }
        Ok(Self { is_kept: series.superseded > 0 && !is_own(series.maker), series: Some(series) })
    }
}
