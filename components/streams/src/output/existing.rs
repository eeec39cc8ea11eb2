//! What a job does about the files that exist before it first writes under their names.

use super::series::Series;
use super::{Output, OutputContext};
use crate::cf::SAME_TIME;
use crate::commit::{WriteEntry, config_hash, set_aside};
use crate::{Error, IfExists, Provenance, Result, RunHistory, Timing, WriteStream, config_of};
use itertools::Itertools;
use omega_calendar::Instant;
use std::path::{Path, PathBuf};

/// What to do with the file at a stream's path. The default is to write a new file there.
#[derive(Default)]
pub(super) struct ExistingFile {
    /// Its records, if the stream appends to it.
    pub series: Option<Series>,
    /// Why it must be kept as `NAME.old`, if it must.
    pub kept: Option<&'static str>,
}

const HAS_LATER_RECORDS: &str = "had records after the start of this job";

impl ExistingFile {
    /// A new file, for which the old one is kept if there is a `reason`.
    fn replaced(reason: impl Into<Option<&'static str>>) -> Self {
        Self { series: None, kept: reason.into() }
    }

    /// Follows `IfExists`, but a job that resumes a run writes again whatever that run wrote after the job's start.
    pub fn of(path: &Path, stream: &WriteStream, context: &OutputContext) -> Result<Self> {
        let (clock, history) = (&context.clock, context.run.history.as_deref());
        if stream.if_exists == IfExists::Replace || !path.exists() {
            return Ok(Self::default());
        }
        let (writes, start) = (history.map_or(&[][..], |history| history.writes(path)), clock.seconds(0));
        let is_later = |write: &WriteEntry| write.time > start || stream.writes_initial_state;
        let is_own = |made_by: u64| writes.iter().any(|write| write.config_hash == made_by);
        let is_own_file =
            || !writes.is_empty() && config_of(path).is_ok_and(|config| is_own(config_hash(config.as_deref())));
        let is_completed = history.is_some_and(|history| history.completed.contains(path));
        let is_written_again = !writes.is_empty() && writes.iter().all(is_later);
        if is_written_again && config_of(path).is_err() {
            return Ok(Self::replaced("was damaged"));
        }
        match stream.if_exists {
            IfExists::Fail if is_written_again && is_own_file() => {
                // Only the final record of a finished run is not written again when the stop time moves.
                let is_lost = is_completed && stream.timing == Timing::OnShutdown;
                return Ok(Self::replaced(is_lost.then_some(HAS_LATER_RECORDS)));
            }
            IfExists::Fail => refuse!(path, "the file exists, and stream {} has IfExists: fail", stream.name),
            IfExists::Keep if is_own_file() && stream.is_restart => {
                return Ok(Self::replaced((is_completed && is_written_again).then_some(HAS_LATER_RECORDS)));
            }
            IfExists::Keep if !is_own_file() => {
                refuse_file_of_other_run(path, stream, context)?;
                if stream.is_restart {
                    return Ok(Self::replaced("was there before this run"));
                }
            }
            _ => {}
        }

        let found = Series::read(path, stream, &context.header(stream, clock.origin), clock, !context.run.is_continued);
        let (series, last) = match found {
            Err(_) if stream.if_exists == IfExists::Keep => return Ok(Self::replaced("does not suit the stream")),
            found => found?,
        };
        let is_taken_over = !is_own(series.config_hash) && !writes.iter().all(is_later);
        refuse_if!(is_taken_over, path, "cannot append: another run has written this file since; move it away");
        if last.is_some_and(|last| !is_own(series.config_hash) && !is_same_simulation(&series, last, stream, context)) {
            if context.run.is_continued && stream.if_exists == IfExists::Append {
                let problem = "its records are of another run than the restart that this job starts from";
                refuse!(path, "cannot append: {problem}; move the file, or name another");
            }
            return Ok(Self::replaced("was written by another run"));
        }
        let written = writes.iter().rfind(|write| !write.is_superseded && !is_later(write));
        if let Some((last, written)) = last.zip(written)
            && (last - clock.origin).seconds() < written.time - SAME_TIME
        {
            let last = clock.calendar.date(last);
            let problem = format!("cannot append: it ends at {last}, and lacks later records that this run wrote");
            refuse!(path, "{problem}; put the whole file back, or move this one away");
        }
        let is_kept = series.superseded > 0 && (is_completed || !is_own(series.config_hash));
        Ok(Self { kept: is_kept.then_some(HAS_LATER_RECORDS), series: Some(series) })
    }
}

/// Whether the records of the `series`, up to the `last`, lead to the state that the job starts from.
fn is_same_simulation(series: &Series, last: Instant, stream: &WriteStream, context: &OutputContext) -> bool {
    match series.lineage.as_ref().zip(context.run.lineage.as_ref()) {
        Some((found, own)) => found.agrees_with(own, last),
        // A file without a lineage can precede only a restart without one, whose job had this stream.
        None => {
            context.run.lineage.as_ref().is_none_or(|lineage| !lineage.has_root)
                && context.run.earlier_streams.as_ref().is_none_or(|streams| streams.contains(stream.filename.key()))
        }
    }
}

/// Another run of the folder could not go on if its files were set aside.
fn refuse_file_of_other_run(path: &Path, stream: &WriteStream, context: &OutputContext) -> Result {
    let Some(journal) = context.run.other_runs.get(stream.filename.key()) else { return Ok(()) };
    if Provenance::of(path, context.clock.calendar).is_ok_and(|file| file.lineage == context.run.lineage) {
        return Ok(());
    }
    let (journal, stream) = (journal.display(), &stream.name);
    let advice = "give the stream another Filename, use another folder, or set its IfExists to replace";
    Err(Error::new(path, format!("stream {stream} would write over this file of the run in {journal}; {advice}")))
}

/// The history files that an earlier run has left under the names of this job's streams, that are later than the start
/// of this job, and that it will not write. Each list is sorted.
#[derive(Default)]
pub struct StaleFiles {
    /// The files of another simulation, which would pass for this job's.
    pub foreign: Vec<PathBuf>,
    /// The files of the same simulation, or of a stream that is to replace files as Omega does.
    pub staying: Vec<PathBuf>,
}

impl Output {
    /// The files that this job would leave of the `earlier` run, whose journal it takes over. For the root.
    pub fn stale_files(&self, earlier: &RunHistory) -> StaleFiles {
        let (OutputContext { clock, run, .. }, mut stale) = (&*self.context, StaleFiles::default());
        let Some(registry) = &self.registry else { return stale };
        for (path, writes) in earlier.writes.iter().sorted_by_key(|(path, _)| *path) {
            let names_it = |it: &&WriteStream| !it.is_restart && it.filename.has_time() && it.filename.matches(path);
            let Some(stream) = self.streams.iter().map(|it| &*it.stream).find(names_it) else { continue };
            let is_later = writes.iter().all(|write| write.time > clock.seconds(0) || !run.is_continued);
            if !is_later || !path.exists() || registry.is_written(path) || registry.is_read(path) {
                continue;
            }
            let is_foreign = || Provenance::of(path, clock.calendar).is_ok_and(|it| it.lineage != run.lineage);
            let stays = stream.if_exists == IfExists::Replace || !is_foreign();
            if stays { &mut stale.staying } else { &mut stale.foreign }.push(path.clone());
        }
        stale
    }
}

impl StaleFiles {
    /// Renames the foreign ones to `NAME.old`, for the run of this [name](crate::RunContext::name).
    pub fn set_aside(&self, run: &str) -> Result {
        self.foreign.iter().try_for_each(|path| set_aside(run, path))
    }
}
