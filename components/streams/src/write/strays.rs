//! The files that an earlier run has left under the names of this job's streams, and that this job will not write.

use super::desk::Desk;
use super::{IfExists, WriteStream};
use crate::drafts::set_aside;
use crate::{Claims, Past, Provenance, Result};
use std::path::PathBuf;

/// History files that are later than the start of the job, in the order of their names.
#[derive(Default)]
pub struct Strays {
    /// Those of another ocean, which would pass for this job's.
    pub foreign: Vec<PathBuf>,
    /// Those of the same ocean, or of a stream that is to replace files as Omega does.
    pub staying: Vec<PathBuf>,
}

impl Strays {
    pub(super) fn find(earlier: &Past, streams: &[&WriteStream], desk: &Desk, claims: &Claims) -> Self {
        let (mut strays, start) = (Self::default(), desk.clock.seconds(0));
        for (path, marks) in &earlier.marks {
            let names_it = |it: &&&WriteStream| !it.is_restart && it.filename.has_time() && it.filename.matches(path);
            let Some(stream) = streams.iter().find(names_it) else { continue };
            let is_later = marks.iter().all(|mark| mark.time > start || !desk.run.is_continued);
            if !is_later || !path.exists() || claims.is_written(path) || claims.is_read(path) {
                continue;
            }
            let is_foreign =
                || Provenance::of(path, desk.clock.calendar).is_ok_and(|it| it.lineage != desk.run.lineage);
            let stays = stream.if_exists == IfExists::Replace || !is_foreign();
            if stays { &mut strays.staying } else { &mut strays.foreign }.push(path.clone());
        }
        strays.foreign.sort();
        strays.staying.sort();
        strays
    }

    /// Renames the foreign ones to `NAME.old`, for the run of this [name](crate::RunContext::name).
    pub fn set_aside(&self, run: &str) -> Result {
        self.foreign.iter().try_for_each(|path| set_aside(run, path).map(drop))
    }
}
