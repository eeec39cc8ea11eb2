//! What a job does about a file that is there before it first writes under that name.

use super::append::{SAME_TIME, Series};
use super::desk::Desk;
use super::layout::Layout;
use super::{IfExists, Timing, WriteStream};
use crate::journal::{Mark, config_of, maker};
use crate::{Error, Provenance, Result};
use omega_calendar::Instant;
use std::path::Path;

#[derive(Default)]
pub(super) struct Predecessor {
    /// If the stream appends to it.
    pub series: Option<Series>,
    /// Why it must be kept as `NAME.old`, if it must.
    pub kept: Option<&'static str>,
}

const HAS_LATER_RECORDS: &str = "had records after the start of this job";
const IS_ANOTHER_RUNS: &str = "was written by another run";

impl Predecessor {
    fn kept(reason: &'static str) -> Self {
        Self { series: None, kept: Some(reason) }
    }

    /// What a run that this job resumes wrote after the job's start is written again.
    pub fn of(path: &Path, stream: &WriteStream, layout: &Layout, desk: &Desk) -> Result<Self> {
        let (clock, past) = (&desk.clock, desk.run.past.as_deref());
        if stream.if_exists == IfExists::Replace || !path.exists() {
            return Ok(Self::default());
        }
        let (marks, start) = (past.map_or(&[][..], |past| past.marks(path)), clock.seconds(0));
        let is_later = |mark: &Mark| mark.time > start || stream.writes_initial_state;
        let is_own = |made_by: u64| marks.iter().any(|mark| mark.maker == made_by);
        let is_own_file = || !marks.is_empty() && config_of(path).is_ok_and(|config| is_own(maker(config.as_deref())));
        let is_completed = past.is_some_and(|past| past.completed.contains(path));
        let is_written_again = !marks.is_empty() && marks.iter().all(is_later);
        if is_written_again && config_of(path).is_err() {
            return Ok(Self::kept("was damaged"));
        }
        match stream.if_exists {
            IfExists::Fail if is_written_again && is_own_file() => {
                // Any other record comes again as it is.
                let is_lost = is_completed && stream.timing == Timing::OnShutdown;
                return Ok(Self { series: None, kept: is_lost.then_some(HAS_LATER_RECORDS) });
            }
            IfExists::Fail => {
                return Err(Error::new(
                    path,
                    format!("the file exists, and stream {} has IfExists: fail", stream.name),
                ));
            }
            IfExists::Keep if is_own_file() && stream.is_restart => {
                return Ok(Self {
                    series: None,
                    kept: (is_completed && is_written_again).then_some(HAS_LATER_RECORDS),
                });
            }
            IfExists::Keep if !is_own_file() => {
                refuse_file_of_other_run(path, stream, desk)?;
                if stream.is_restart {
                    return Ok(Self::kept("was there before this run"));
                }
            }
            _ => {}
        }

        let found = Series::inspect(path, layout, clock, [stream.writes_initial_state, !desk.run.is_continued]);
        let (series, last) = match found {
            Err(_) if stream.if_exists == IfExists::Keep => return Ok(Self::kept("does not suit the stream")),
            found => found?,
        };
        if !is_own(series.maker) && !marks.iter().all(is_later) {
            return Err(Error::new(path, "cannot append: another run has written this file since; move it away"));
        }
        if last.is_some_and(|last| !is_own(series.maker) && !has_same_ocean(&series, last, stream, desk)) {
            if desk.run.is_continued && stream.if_exists == IfExists::Append {
                let problem =
                    "cannot append: its records are of another run than the restart that this job starts from";
                return Err(Error::new(path, format!("{problem}; move the file, or name another")));
            }
            return Ok(Self::kept(IS_ANOTHER_RUNS));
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

/// Whether the records of the `series`, up to the `last`, lead to the state that the job starts from.
fn has_same_ocean(series: &Series, last: Instant, stream: &WriteStream, desk: &Desk) -> bool {
    match series.lineage.as_ref().zip(desk.run.lineage.as_ref()) {
        Some((found, own)) => found.agrees_with(own, last),
        None => desk.run.may_have_written(&stream.filename),
    }
}

/// Another run of the folder could not go on if its files were set aside.
fn refuse_file_of_other_run(path: &Path, stream: &WriteStream, desk: &Desk) -> Result {
    let Some(journal) = desk.run.other_runs.get(stream.filename.key()) else { return Ok(()) };
    if Provenance::of(path, desk.clock.calendar).is_ok_and(|file| file.lineage == desk.run.lineage) {
        return Ok(());
    }
    let (journal, stream) = (journal.display(), &stream.name);
    let advice = "give the stream another Filename, use another folder, or set its IfExists to replace";
    Err(Error::new(path, format!("stream {stream} would write over this file of the run in {journal}; {advice}")))
}
