//! What a job does about a file that is there before it first writes under that name.

use super::append::{SAME_TIME, Series};
use super::desk::Desk;
use super::layout::Layout;
use super::{IfExists, Timing, WriteStream};
use crate::journal::{Mark, config_of, maker};
use crate::{Error, Result};
use std::path::Path;

#[derive(Default)]
pub(super) struct Predecessor {
    /// If the stream appends to it.
    pub series: Option<Series>,
    /// Why it must be kept as `NAME.old`, if it must.
    pub kept: Option<&'static str>,
}

const HAS_LATER_RECORDS: &str = "had records after the start of this job";

impl Predecessor {
    /// What a run that this job resumes wrote after the job's start is written again.
    pub fn of(path: &Path, stream: &WriteStream, layout: &Layout, desk: &Desk) -> Result<Self> {
        let (clock, past) = (&desk.clock, desk.past.as_deref());
        if stream.if_exists == IfExists::Replace || !path.exists() {
            return Ok(Self::default());
        }
        let (marks, start) = (past.map_or(&[][..], |past| past.marks(path)), clock.seconds(0));
        let is_later = |mark: &Mark| mark.time > start || stream.writes_initial_state;
        let is_own = |made_by: u64| marks.iter().any(|mark| mark.maker == made_by);
        let is_completed = past.is_some_and(|past| past.completed.contains(path));
        if !marks.is_empty() && marks.iter().all(is_later) {
            match (config_of(path), stream.if_exists) {
                (Err(_), _) => return Ok(Self { series: None, kept: Some("was damaged") }),
                (Ok(config), IfExists::Fail) if is_own(maker(config.as_deref())) => {
                    // Any other record comes again as it is.
                    let is_lost = is_completed && stream.timing == Timing::OnShutdown;
                    return Ok(Self { series: None, kept: is_lost.then_some(HAS_LATER_RECORDS) });
                }
                _ => {}
            }
        }
        if stream.if_exists == IfExists::Fail {
            return Err(Error::new(path, format!("the file exists, and stream {} has IfExists: fail", stream.name)));
        }
        let (series, last) = Series::inspect(path, layout, clock, [stream.writes_initial_state, !desk.is_continued])?;
        if !is_own(series.maker) && !marks.iter().all(is_later) {
            return Err(Error::new(path, "cannot append: another run has written this file since; move it away"));
        }
        let written = marks.iter().rfind(|mark| !mark.is_superseded && !is_later(mark));
        if let Some((last, written)) = last.zip(written)
            && (last - clock.origin).seconds() < written.time - SAME_TIME
        {
            let last = clock.calendar.date(last);
            let problem = format!("cannot append: it ends at {last}, and lacks later records that this run wrote");
            return Err(Error::new(path, problem + "; put the whole file back, or move this one away"));
        }
        let is_kept = series.superseded > 0 && (is_completed || !is_own(series.maker));
        Ok(Self { kept: is_kept.then_some(HAS_LATER_RECORDS), series: Some(series) })
    }
}
