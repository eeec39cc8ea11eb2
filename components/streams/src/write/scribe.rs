//! Puts records into their files, on a thread of its own so that the model can go on.
//!
//! The root's thread writes. Those of the other ranks send it their rows.

use super::append::Series;
use super::attributes::CONVENTIONS;
use super::layout::{Layout, close};
use super::record::Record;
use super::{IfExists, WriteStream};
use crate::files::{Draft, keep_old};
use crate::{Context, Holding, RESTART_VERSION, Result, SIMULATION_TIME, replace_text};
use netcdf::AttributeValue;
use omega_calendar::{Clock, Instant};
use omega_mesh::Mesh;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What the streams of a job share.
pub(super) struct Scribe {
    pub clock: Clock,
    /// With ranks of its own, since it works beside the model.
    pub holding: Holding,
    /// On the root, the whole mesh if a stream holds any of it.
    pub mesh: Option<Mesh>,
    pub attributes: Vec<(&'static str, String)>,
    /// The files that this job has appended to and may come back to.
    pub series: HashMap<PathBuf, Series>,
}

/// A record that is to be written.
pub(super) struct Due {
    pub stream: Arc<WriteStream>,
    pub path: PathBuf,
    pub step: u64,
    pub record: Record,
}

/// A record that is now in its file.
#[derive(Debug)]
pub struct Written {
    pub stream: String,
    pub path: PathBuf,
    /// Where the file's earlier version is, if records had to be dropped from it.
    pub old_version: Option<PathBuf>,
}

impl Scribe {
    fn layout<'a>(&self, stream: &'a WriteStream, origin: Instant) -> Layout<'a> {
        let time = Some((self.clock.calendar, origin));
        Layout { fields: &stream.contents, shape: self.holding.shape, encoding: stream.encoding, time }
    }

    /// The file at `path` as a series to append to, if there is such a file and the stream appends.
    pub fn existing(&self, stream: &WriteStream, path: &Path) -> Result<Option<Series>> {
        if stream.if_exists != IfExists::Append || !path.exists() {
            return Ok(None);
        }
        Series::inspect(path, &self.layout(stream, self.clock.origin), &self.clock, stream.writes_initial_state)
            .map(Some)
    }

    /// Collective.
    pub fn write(&mut self, due: Due) -> Result<Written> {
        let mut old_version = None;
        if self.holding.ranks.is_root() {
            old_version = self.write_file(&due)?;
            if let Some(pointer) = &due.stream.pointer {
                replace_text(pointer, &format!("{}\n", due.path.display()))?;
            }
        } else {
            due.record
                .gather(&due.stream.contents, &self.holding, |_, _, _| Ok(()))
                .context(&due.path, "cannot write")?;
        }
        Ok(Written { stream: due.stream.name.clone(), path: due.path, old_version })
    }

    /// Returns the new name of a file whose later records were dropped.
    fn write_file(&mut self, Due { stream, path, step, record }: &Due) -> Result<Option<PathBuf>> {
        let now = self.clock.time(*step);
        let stamp = self.clock.calendar.date(now.rounded()).to_string();
        let series = match self.series.remove(path).filter(|_| path.exists()) {
            Some(series) => Some(series),
            None => self.existing(stream, path)?,
        };
        let (origin, index) = series.as_ref().map_or((self.clock.origin, 0), |series| (series.origin, series.records));
        let (layout, place) = (self.layout(stream, origin), (index, (now - origin).seconds()));

        let mut old_version = None;
        match &series {
            Some(series) if index > 0 && series.superseded == 0 && stamp.len() <= series.stamp_length => series
                .extend(|file| {
                    record.put(file, &layout, &self.holding, place)?;
                    file.add_attribute(SIMULATION_TIME, stamp.as_str()).map(drop)
                })?,
            _ => {
                let mut attributes: Vec<(&str, AttributeValue)> = vec![(SIMULATION_TIME, stamp.as_str().into())];
                attributes.extend(stream.is_restart.then(|| (RESTART_VERSION.0, RESTART_VERSION.1.into())));
                attributes.extend(self.attributes.iter().map(|(name, text)| (*name, text.as_str().into())));
                attributes.push((CONVENTIONS.0, CONVENTIONS.1.into()));
                let draft = Draft::new(path).context(path, "cannot write")?;
                let written = layout.create(draft.path(), self.mesh.as_ref(), &attributes).and_then(|mut file| {
                    series.iter().try_for_each(|series| series.copy_to(&mut file, &layout))?;
                    record.put(&mut file, &layout, &self.holding, place)?;
                    close(file)
                });
                written.context(path, "cannot write")?;
                if series.is_some_and(|series| series.superseded > 0) {
                    old_version = Some(keep_old(path)?);
                }
                draft.publish().context(path, "cannot write")?;
            }
        }
        if stream.if_exists == IfExists::Append {
            let series =
                Series { path: path.clone(), origin, records: index + 1, superseded: 0, stamp_length: stamp.len() };
            self.series.insert(path.clone(), series);
        }
        Ok(old_version)
    }
}
