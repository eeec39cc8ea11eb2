//! How one record gets into a file.

use super::append::{Footprint, Series};
use super::attributes::CONVENTIONS;
use super::classic_record::ClassicFile;
use super::layout::{Layout, RecordTime, close};
use super::predecessor::Predecessor;
use super::record::Record;
use super::twin::Twin;
use super::{Format, WriteStream};
use crate::drafts::Draft;
use crate::journal::{CONFIG, maker};
use crate::lineage::{INPUTS, LINEAGE};
use crate::{Context, Holding, RESTART_VERSION, Result, RunContext, SIMULATION_TIME, classic};
use netcdf::AttributeValue;
use omega_calendar::{Clock, Interval};
use omega_mesh::Mesh;
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What the streams of a job share. It never changes.
pub(super) struct Desk {
    pub clock: Clock,
    /// With ranks of its own, since the scribe works beside the model.
    pub holding: Holding,
    /// On the root, the whole mesh if a stream holds any of it.
    pub mesh: Option<Mesh>,
    pub attributes: Vec<(&'static str, String)>,
    pub run: RunContext,
}

/// A record that is to be written.
pub(super) struct Due {
    pub stream: Arc<WriteStream>,
    pub path: PathBuf,
    /// Whether it takes the first of the [numbered](crate::numbered) names of `path` that is free.
    pub takes_free_name: bool,
    pub step: u64,
    pub record: Record,
}

impl Desk {
    /// That of the stream's new file, or of the `series`.
    fn layout<'a>(&self, stream: &'a WriteStream, series: Option<&Series>) -> Layout<'a> {
        let time = Some((self.clock.calendar, series.map_or(self.clock.origin, |series| series.origin)));
        Layout { fields: &stream.contents, shape: self.holding.shape, encoding: stream.encoding, time }
    }

    /// The index of the record in such a file, and its time.
    fn place(&self, Due { step, record, .. }: &Due, series: Option<&Series>) -> (usize, RecordTime) {
        let (origin, index) = series.map_or((self.clock.origin, 0), |series| (series.origin, series.records));
        let end = self.clock.time(*step) - origin;
        let Some(steps) = record.steps else { return (index, RecordTime::of_snapshot(end.seconds())) };
        // The steps of an earlier job may have had another length, and then leave a fraction.
        let rest = (1e6 * steps.fract() * self.clock.step.seconds()).round() / 1e6;
        let length = self.clock.step * steps as i128 + Interval::from_seconds(rest).unwrap_or_default();
        (index, RecordTime::of_mean([(end - length).seconds(), end.seconds()]))
    }

    /// Who owns the draft of the record. Runs that share a folder may ask for the same free name.
    pub fn owner<'a>(&'a self, due: &'a Due) -> &'a str {
        if due.takes_free_name { &self.run.name } else { &due.stream.filename.0 }
    }

    pub fn predecessor(&self, stream: &WriteStream, path: &Path) -> Result<Predecessor> {
        Predecessor::of(path, stream, &self.layout(stream, None), self)
    }

    /// The attribute `SimulationTime`.
    pub fn stamp(&self, step: u64) -> String {
        self.clock.calendar.date(self.clock.time(step).rounded()).to_string()
    }

    /// That of this job's new files.
    pub fn maker(&self) -> u64 {
        maker(self.attributes.iter().find(|(name, _)| *name == CONFIG).map(|(_, config)| &config[..]))
    }

    /// A new file with the records of `series` that stay, and then the one that is due.
    pub fn draft(&self, due: &Due, series: Option<&Series>) -> Result<Draft> {
        let Due { stream, path, step, record, .. } = due;
        let (layout, place, stamp) = (self.layout(stream, series), self.place(due, series), self.stamp(*step));
        let mut attributes: Vec<(&str, AttributeValue)> = vec![(SIMULATION_TIME, stamp.as_str().into())];
        attributes.extend(stream.is_restart.then(|| (RESTART_VERSION.0, RESTART_VERSION.1.into())));
        attributes.extend(self.attributes.iter().map(|(name, text)| (*name, text.as_str().into())));
        if let Some(lineage) = &self.run.lineage {
            attributes.push((LINEAGE, lineage.text(self.clock.calendar).into()));
            attributes.extend(stream.is_restart.then(|| (INPUTS, self.run.describe_inputs().into())));
        }
        attributes.push((CONVENTIONS.0, CONVENTIONS.1.into()));
        let draft = Draft::owned_by(self.owner(due), path).context(path, "cannot write")?;
        let created = layout.create(draft.path(), self.mesh.as_ref(), &attributes).and_then(|mut file| {
            series.iter().try_for_each(|series| series.copy_to(&mut file, &layout, 0))?;
            if matches!(stream.encoding.format, Format::NetCdf4 | Format::Compressed) {
                record.put(&mut file, &layout, &self.holding, place)?;
            }
            close(file)
        });
        created.map_err(crate::hdf5::with_cause).context(path, "cannot write")?;
        if let Some(file) = ClassicFile::open(draft.path()).context(path, "cannot write")? {
            let written = file.put(record, &layout, &self.holding, place.1);
            written.and_then(|()| file.count_record(&stamp)).context(path, "cannot write")?;
            classic::trim(draft.path()).context(path, "cannot write")?;
        }
        Ok(draft)
    }

    /// Adds the record to the `series`, whose stamp must be as long as the record's. A NetCDF-4 file has a new `twin`
    /// after that.
    pub fn append(&self, due: &Due, series: &Series, twin: Option<Twin>) -> Result<(Footprint, Option<Twin>)> {
        let Due { stream, path, step, record, .. } = due;
        let (layout, place) = (self.layout(stream, Some(series)), self.place(due, Some(series)));
        if let Some(file) = ClassicFile::open(path).context(path, "cannot append")? {
            let written = file.put(record, &layout, &self.holding, place.1).and_then(|()| file.sync());
            written.and_then(|()| file.count_record(&self.stamp(*step))).context(path, "cannot append")?;
            return series.require_undisturbed(true).map(|footprint| (footprint, None));
        }
        let twin = twin.filter(|twin| !twin.is_being_read());
        twin.map_or_else(|| Twin::copy_of(series, &stream.filename.0), Ok)?.overtake(series, &layout, |file| {
            record.put(file, &layout, &self.holding, place)?;
            file.add_attribute(SIMULATION_TIME, self.stamp(*step)).map(drop)
        })
    }

    /// The part of a rank that is not the root.
    pub fn send(&self, due: &Due) {
        let Ok(()) = due.record.gather(&due.stream.contents, &self.holding, |_, _, _| Ok::<_, Infallible>(()));
    }
}
