//! Puts records into their files, on a thread of its own so that the model can go on.
//!
//! The root's thread writes. Those of the other ranks send it their rows.

use super::context::{OutputContext, WriteTask};
use super::existing::ExistingFile;
use super::series::Series;
use crate::commit::{Committer, FileVersion, ShadowCopy, TempFile, WriteEntry, Written, config_hash, keep_old};
use crate::fingerprint::checksum;
use crate::formats::classic;
use crate::names::CONFIG;
use crate::write::Header;
use crate::{Context, IfExists, Result, Timing, WriteStream};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What the thread keeps from step to step.
pub(super) struct WriterThread {
    context: Arc<OutputContext>,
    pub committer: Committer,
    /// The file that each stream last wrote, by the stream's name.
    latest: HashMap<String, LatestFile>,
    /// The header of each stream that has appended, by its name.
    headers: HashMap<String, Header>,
    /// The other files that this job has appended to and may come back to.
    earlier: HashMap<PathBuf, Series>,
    /// The files that this job may write anew under `IfExists: keep`, as it left them.
    replaceable: HashMap<PathBuf, FileVersion>,
}

/// The file that a stream last wrote.
struct LatestFile {
    path: PathBuf,
    series: Option<Series>,
    shadow: Option<ShadowCopy>,
    /// The entry of its last record, which is logged only if a restart follows.
    unlogged: Option<WriteEntry>,
}

impl WriterThread {
    pub fn new(context: Arc<OutputContext>) -> Self {
        let (committer, latest, headers, earlier, replaceable) = Default::default();
        Self { context, committer, latest, headers, earlier, replaceable }
    }

    /// Writes the records of one step, of which the restarts come last. Collective.
    pub fn write(&mut self, tasks: Vec<WriteTask>) -> Result<Vec<Written>> {
        let (context, mut written) = (self.context.clone(), Vec::new());
        if !context.decomposition.ranks.is_root() {
            for WriteTask { stream, path, record, .. } in tasks {
                record.send(&stream.contents, &context.decomposition);
                written.push(Written { stream, path, old_version: None });
            }
            return Ok(written);
        }
        for task in tasks {
            self.committer.begin(context.owner(&task), &task.path, task.stream.is_restart)?;
            let (path, old_version) = if task.takes_free_name {
                let file = context.create(&task, &Series::empty(context.clock.origin))?;
                let entry = self.entry(&task, Some(&file))?;
                (file.commit_numbered(&task.path, |name| self.committer.log(name, &entry))?, None)
            } else {
                (task.path.clone(), self.write_file(&task)?)
            };
            written.push(Written { stream: task.stream, path, old_version });
        }
        if written.iter().any(|file| file.stream.is_restart) {
            // These entries tell a job that resumes from the restart how far each file must reach.
            for LatestFile { path, unlogged, .. } in self.latest.values_mut() {
                unlogged.take().map_or(Ok(()), |entry| self.committer.log(path, &entry))?;
            }
        }
        self.committer.end_step(&context.run.name, &written).map(|()| written)
    }

    /// Returns the stream's last file if that is at `path` and still exists. Otherwise the stream is done with that file.
    fn take_latest(&mut self, stream: &WriteStream, path: &Path) -> Option<LatestFile> {
        let latest = self.latest.remove(&stream.name)?;
        if latest.path == path {
            return Some(latest).filter(|_| path.exists());
        }
        let may_return = !stream.filename.has_whole_time() || stream.file_period.is_some();
        self.earlier.extend(latest.series.filter(|_| may_return).map(|series| (latest.path, series)));
        None
    }

    /// The journal's entry for a record of this job. That of a restart in a `new_file` has its checksum.
    fn entry(&self, task: &WriteTask, new_file: Option<&TempFile>) -> Result<WriteEntry> {
        let WriteTask { stream, path, step, .. } = task;
        let config = self.context.attributes.iter().find(|(name, _)| *name == CONFIG);
        let summed = new_file.filter(|_| stream.is_restart && self.committer.journal.is_some());
        Ok(WriteEntry {
            time: self.context.clock.seconds(*step),
            config_hash: config_hash(config.map(|(_, text)| &text[..])),
            checksum: summed.map(|file| checksum(file.path())).transpose().context(path, "cannot write")?,
            has_wall_time: stream.filename.has_wall_time() && !stream.is_restart,
            is_superseded: false,
        })
    }

    /// Returns [`Written::old_version`].
    fn write_file(&mut self, task: &WriteTask) -> Result<Option<(PathBuf, &'static str)>> {
        let (context, WriteTask { stream, path, step, .. }) = (self.context.clone(), task);
        let latest = self.take_latest(stream, path).filter(|_| stream.if_exists != IfExists::Fail);
        // The journal needs only the first record of a history file, and the last before each restart.
        let is_logged = latest.is_some() && !stream.is_restart && stream.timing != Timing::OnShutdown;
        let (series, shadow) = latest.map_or((None, None), |latest| (latest.series, latest.shadow));
        let is_new = !path.exists();
        let is_as_left = |version: &FileVersion| version.require(path, false).is_ok();
        let ExistingFile { series, kept } = match series.or(self.earlier.remove(path).filter(|_| !is_new)) {
            Some(series) => {
                series.version.map(|version| version.require(path, false)).transpose()?;
                ExistingFile { series: Some(series), kept: None }
            }
            None if self.replaceable.get(path).is_some_and(is_as_left) => ExistingFile::default(),
            None => ExistingFile::of(path, stream, &context)?,
        };
        let (series, stamp) = (series.unwrap_or(Series::empty(context.clock.origin)), context.stamp(*step));
        // A file has the lineage of its last record, so it is made anew when the settings change.
        let has_lineage = series.lineage.is_none() || series.lineage == context.run.lineage;
        let has_right_header = has_lineage && !series.is_outdated && stamp.len() == series.stamp_length;
        let appendable = series.version.filter(|_| has_right_header && series.records > 0 && series.superseded == 0);

        let (entry, old_version, (version, shadow)) = if let Some(version) = appendable {
            let entry = WriteEntry { config_hash: series.config_hash, ..self.entry(task, None)? };
            if !is_logged {
                self.committer.log(path, &entry)?;
            }
            self.committer.will_append(path);
            let header =
                self.headers.entry(stream.name.clone()).or_insert_with(|| context.header(stream, series.origin));
            // Another job that takes the file over also removes the shadow copy, and is then the true cause.
            let with_cause = |fault| version.require(path, true).err().unwrap_or(fault);
            (entry, None, context.append(task, &series, header, version, shadow).map_err(with_cause)?)
        } else {
            let file = context.create(task, &series)?;
            let entry = self.entry(task, Some(&file))?;
            let is_repeated = || classic::have_same_values([path, file.path()]).is_ok_and(|are_same| are_same);
            let kept = kept.filter(|_| stream.if_exists != IfExists::Keep || !is_repeated());
            let old_version = kept.map(|why| keep_old(context.owner(task), path).map(|old| (old, why))).transpose()?;
            if !is_logged || series.version.is_some() {
                self.committer.log(path, &entry)?;
            }
            let version = FileVersion::of(file.path())?;
            self.committer.commit(file, path, !is_new || stream.if_exists == IfExists::Replace)?;
            (entry, old_version, (version, None))
        };
        if stream.if_exists == IfExists::Keep && !stream.appends() && !stream.filename.has_whole_time() {
            self.replaceable.insert(path.clone(), version);
        }
        let series = stream.appends().then(|| Series {
            records: series.records + 1,
            config_hash: entry.config_hash,
            version: Some(version),
            lineage: context.run.lineage.clone(),
            stamp_length: stamp.len(),
            ..Series::empty(series.origin)
        });
        let latest = LatestFile { path: path.clone(), series, shadow, unlogged: is_logged.then_some(entry) };
        self.latest.insert(stream.name.clone(), latest);
        Ok(old_version)
    }
}
