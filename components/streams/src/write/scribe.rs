//! Puts records into their files, on a thread of its own so that the model can go on.
//!
//! The root's thread writes. Those of the other ranks send it their rows.

use super::append::{Footprint, Series};
use super::desk::{Desk, Due};
use super::predecessor::Predecessor;
use super::twin::Twin;
use super::{IfExists, Precision, Timing, WriteStream};
use crate::drafts::{Draft, folder_of, keep_old, point, remove_drafts, sync};
use crate::fingerprint::checksum;
use crate::journal::{Entry, Journal, Mark, Restart};
use crate::{Context, Error, Result, classic};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// For a run that writes many files between two restarts.
const MOST_UNSYNCED: usize = 100;

pub(super) struct Scribe {
    desk: Arc<Desk>,
    pub journal: Option<Arc<Journal>>,
    /// By the name of the stream.
    latest: HashMap<String, Latest>,
    /// The other files that this job has appended to and may come back to.
    earlier: HashMap<PathBuf, Series>,
    /// The files that this job may write anew under `IfExists: keep`, as it left them.
    replaceable: HashMap<PathBuf, Footprint>,
    /// The folders in which each owner of drafts has written, and so has removed the drafts of killed jobs.
    tidied: HashSet<(String, PathBuf)>,
    /// The folders with new names, and the files with new counts of records, that may not be on the disk yet.
    unsynced: HashSet<PathBuf>,
}

/// The file that a stream last wrote.
struct Latest {
    path: PathBuf,
    series: Option<Series>,
    twin: Option<Twin>,
    /// That of the last record, until the journal has it.
    unentered: Option<Mark>,
}

/// A record that is now in its file.
#[derive(Debug)]
pub struct Written {
    pub stream: String,
    pub path: PathBuf,
    /// Where the file's earlier version is, if that had to make way, and why.
    pub old_version: Option<(PathBuf, &'static str)>,
}

impl Scribe {
    pub fn new(desk: Arc<Desk>) -> Self {
        let (latest, earlier, replaceable, tidied, unsynced) = Default::default();
        Self { desk, journal: None, latest, earlier, replaceable, tidied, unsynced }
    }

    /// Writes the records of one step. Collective.
    ///
    /// Whatever leads to a restart follows it to the disk, and the restart follows every earlier record.
    pub fn write(&mut self, records: Vec<Due>) -> Result<Vec<Written>> {
        let (mut written, mut streams) = (Vec::new(), Vec::new());
        for mut due in records {
            let mut old_version = None;
            if self.desk.holding.ranks.is_root() {
                if due.stream.is_restart || self.unsynced.len() > MOST_UNSYNCED {
                    self.sync()?;
                }
                if due.takes_free_name {
                    due.path = self.write_under_free_name(&due)?;
                } else {
                    old_version = self.write_file(&due)?;
                }
                streams.push((due.stream.clone(), due.path.clone()));
            } else {
                self.desk.send(&due);
            }
            written.push(Written { stream: due.stream.name.clone(), path: due.path, old_version });
        }
        // Of the restarts of one time, a job resumes from the one that is entered last.
        streams.sort_by_key(|(stream, _)| stream.encoding.precision == Precision::Double);
        let restarts = Vec::from_iter(streams.iter().filter(|(stream, _)| stream.is_restart));
        if !restarts.is_empty() {
            // These tell a job that resumes how far each file must reach.
            let entry = |latest: &mut Latest| Some(Entry::Writes(latest.path.clone(), latest.unentered.take()?));
            let entries = Vec::from_iter(self.latest.values_mut().filter_map(entry));
            entries.iter().try_for_each(|entry| self.enter(entry))?;
        }
        for (stream, path) in &restarts {
            let (pointer, is_single) = (stream.pointer.clone(), stream.encoding.precision == Precision::Single);
            self.enter(&Entry::Saved(Restart { path: path.clone(), pointer, is_single }))?;
        }
        if streams.iter().any(|(stream, _)| stream.is_restart || stream.pointer.is_some()) {
            self.sync()?;
        }
        self.journal.iter().filter(|_| !restarts.is_empty()).try_for_each(|journal| journal.sync())?;
        for (stream, path) in &streams {
            if let Some(pointer) = &stream.pointer {
                let owner = self.desk.run.name.clone();
                self.visit_folder(&owner, pointer);
                point(&owner, pointer, path)?;
            }
        }
        Ok(written)
    }

    fn enter(&self, entry: &Entry) -> Result {
        self.journal.iter().try_for_each(|journal| journal.enter(entry))
    }

    fn visit_folder(&mut self, owner: &str, path: &Path) -> PathBuf {
        let folder = folder_of(path);
        if self.tidied.insert((owner.into(), folder.clone())) {
            remove_drafts(&folder, &[owner.into()]);
        }
        folder
    }

    fn sync(&mut self) -> Result {
        self.unsynced.drain().try_for_each(|path| sync(&path))
    }

    /// Ends the stream's work on its last file, unless that is at `path` and still there.
    fn take_latest(&mut self, stream: &WriteStream, path: &Path) -> Option<Latest> {
        let latest = self.latest.remove(&stream.name)?;
        if latest.path == path {
            return Some(latest).filter(|_| path.exists());
        }
        let may_return = !stream.filename.has_whole_time() || stream.file_period.is_some();
        self.earlier.extend(latest.series.filter(|_| may_return).map(|series| (latest.path, series)));
        None
    }

    /// That of the record, if it goes into a new file.
    fn mark(&self, Due { stream, step, .. }: &Due) -> Mark {
        Mark {
            time: self.desk.clock.seconds(*step),
            maker: self.desk.maker(),
            checksum: None,
            is_named_once: stream.filename.has_wall_time() && !stream.is_restart,
            is_superseded: false,
        }
    }

    /// The journal has the checksum of a restart.
    fn checksum(&self, Due { stream, path, .. }: &Due, draft: &Draft) -> Result<Option<u32>> {
        let is_entered = stream.is_restart && self.journal.is_some();
        is_entered.then(|| checksum(draft.path())).transpose().context(path, "cannot write")
    }

    /// Returns that name.
    fn write_under_free_name(&mut self, due: &Due) -> Result<PathBuf> {
        let desk = self.desk.clone();
        let (folder, draft) = (self.visit_folder(desk.owner(due), &due.path), desk.draft(due, None)?);
        self.unsynced.insert(folder);
        let mark = Mark { checksum: self.checksum(due, &draft)?, ..self.mark(due) };
        draft.publish_numbered(&due.path, |name| self.enter(&Entry::Writes(name.into(), mark.clone())))
    }

    /// What is at `path`, where this job has no series of its own.
    fn predecessor(&self, stream: &WriteStream, path: &Path) -> Result<Predecessor> {
        match self.replaceable.get(path) {
            Some(&left) if Footprint::of(path).is_ok_and(|found| found == left) => Ok(Predecessor::default()),
            _ => self.desk.predecessor(stream, path),
        }
    }

    /// Returns [`Written::old_version`].
    fn write_file(&mut self, due @ Due { stream, path, step, .. }: &Due) -> Result<Option<(PathBuf, &'static str)>> {
        let desk = self.desk.clone();
        let folder = self.visit_folder(desk.owner(due), path);
        let latest = self.take_latest(stream, path).filter(|_| stream.if_exists != IfExists::Fail);
        let is_entered = latest.is_some() && !stream.is_restart && stream.timing != Timing::OnShutdown;
        let (series, twin) = latest.map_or((None, None), |latest| (latest.series, latest.twin));
        let is_new = !path.exists();
        let Predecessor { series, kept } = match series.or(self.earlier.remove(path).filter(|_| !is_new)) {
            Some(series) => {
                series.require_undisturbed(false).map(|_| Predecessor { series: Some(series), kept: None })?
            }
            None => self.predecessor(stream, path)?,
        };
        let (stamp, mut mark) = (desk.stamp(*step), self.mark(due));
        // A file says which ocean its last record is of, so it is made anew when the settings change.
        let has_right_header = |series: &Series| {
            let has_lineage = series.lineage.is_none() || series.lineage == desk.run.lineage;
            !series.is_outdated && has_lineage && stamp.len() == series.stamp_length
        };

        let (old_version, (footprint, twin)) = match &series {
            Some(series) if series.records > 0 && series.superseded == 0 && has_right_header(series) => {
                mark.maker = series.maker;
                if !is_entered {
                    self.enter(&Entry::Writes(path.clone(), mark.clone()))?;
                }
                self.unsynced.extend([folder, path.clone()]);
                // Another job that takes the file over removes the twin too.
                let with_cause = |fault| series.require_undisturbed(true).err().unwrap_or(fault);
                (None, desk.append(due, series, twin).map_err(with_cause)?)
            }
            _ => {
                let draft = desk.draft(due, series.as_ref())?;
                mark.checksum = self.checksum(due, &draft)?;
                let is_repeated = || classic::have_same_values([path, draft.path()]).is_ok_and(|are_same| are_same);
                let kept = kept.filter(|_| stream.if_exists != IfExists::Keep || !is_repeated());
                let old_version = kept.map(|why| keep_old(desk.owner(due), path).map(|old| (old, why))).transpose()?;
                if !is_entered || series.is_some() {
                    self.enter(&Entry::Writes(path.clone(), mark.clone()))?;
                }
                let footprint = Footprint::of(draft.path())?;
                if !is_new || stream.if_exists == IfExists::Replace {
                    draft.publish().context(path, "cannot write")?;
                } else if draft.publish_new(path).context(path, "cannot write")?.is_some() {
                    return Err(Error::new(path, "cannot write: another job or program is writing this file"));
                }
                self.unsynced.insert(folder);
                (old_version, (footprint, None))
            }
        };
        if stream.if_exists == IfExists::Keep && !stream.appends() && !stream.filename.has_whole_time() {
            self.replaceable.insert(path.clone(), footprint);
        }
        let (origin, records) = series.map_or((desk.clock.origin, 1), |series| (series.origin, series.records + 1));
        let series = stream.appends().then(|| Series {
            path: path.clone(),
            origin,
            records,
            superseded: 0,
            stamp_length: stamp.len(),
            maker: mark.maker,
            footprint,
            lineage: desk.run.lineage.clone(),
            is_outdated: false,
            implied_bounds: Vec::new(),
        });
        self.latest.insert(
            stream.name.clone(),
            Latest { path: path.clone(), series, twin, unentered: is_entered.then_some(mark) },
        );
        Ok(old_version)
    }
}
