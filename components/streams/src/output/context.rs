//! How one record gets into a file.

use super::record::Record;
use super::series::{Series, put_time};
use crate::cf::Axis;
use crate::commit::{FileVersion, PendingRecord, ShadowCopy, TempFile};
use crate::field::Source;
use crate::names::{INPUTS, LINEAGE, RESTART_VERSION, SIMULATION_TIME, TIME};
use crate::write::{Header, Naming, NcResult, Writer};
use crate::{Context, Format, IoDecomposition, Result, RunContext, WriteStream};
use omega_calendar::{Clock, Instant, Interval};
use omega_mesh::Mesh;
use std::path::PathBuf;
use std::sync::Arc;

/// What the streams of a job share.
pub struct OutputContext {
    pub clock: Clock,
    pub decomposition: IoDecomposition,
    /// On the root, the whole mesh if a stream holds any of it.
    pub mesh: Option<Mesh>,
    /// The tracers of the config.
    pub tracers: Vec<String>,
    /// The global attributes of every new file.
    pub attributes: Vec<(&'static str, String)>,
    pub run: RunContext,
}

/// A record that is to be written.
pub(super) struct WriteTask {
    pub stream: Arc<WriteStream>,
    pub path: PathBuf,
    /// Whether it takes the first of the [numbered](crate::numbered) names of `path` that is free.
    pub takes_free_name: bool,
    pub step: u64,
    pub record: Record,
}

impl OutputContext {
    /// The header of the stream's files without its global attributes, for a time axis that counts from `origin`.
    pub(super) fn header(&self, stream: &WriteStream, origin: Instant) -> Header {
        let mut header = Header::new(stream.encoding, Naming::Omega, self.decomposition.shape, |_| true);
        for field in &stream.contents {
            header.add_field(field, field.has_records().then(|| Axis::new(TIME, 0)));
        }
        header.add_time(self.clock.calendar, origin, stream.holds_means());
        header
    }

    /// The owner of the record's temporary file. Runs that share a folder may ask for the same free name.
    pub(super) fn owner<'a>(&'a self, task: &'a WriteTask) -> &'a str {
        if task.takes_free_name { &self.run.name } else { &task.stream.filename.0 }
    }

    /// The attribute `SimulationTime`.
    pub(super) fn stamp(&self, step: u64) -> String {
        self.clock.calendar.date(self.clock.time(step).rounded()).to_string()
    }

    /// A temporary file with the records of the `series` that stay, and then the record of the `task`.
    pub(super) fn create(&self, task: &WriteTask, series: &Series) -> Result<TempFile> {
        let (WriteTask { stream, path, .. }, stamp) = (task, self.stamp(task.step));
        let mut header = self.header(stream, series.origin);
        header.add_attribute(SIMULATION_TIME, &stamp[..]);
        if stream.is_restart {
            header.add_attribute(RESTART_VERSION.0, RESTART_VERSION.1);
        }
        self.attributes.iter().for_each(|(name, text)| header.add_attribute(name, &text[..]));
        if let Some(lineage) = &self.run.lineage {
            header.add_attribute(LINEAGE, lineage.text(self.clock.calendar));
            if stream.is_restart {
                header.add_attribute(INPUTS, self.run.describe_inputs());
            }
        }
        header.add_attribute("Conventions", "CF-1.8");
        self.mesh.iter().filter(|_| stream.holds_mesh()).for_each(|mesh| header.add_surface(mesh.surface));

        let temporary = TempFile::new(self.owner(task), path).context(path, "cannot write")?;
        let is_classic = matches!(stream.encoding.format, Format::Cdf1 | Format::Cdf5);
        let fill = |file: &mut Writer| {
            for (field, variable) in stream.contents.iter().zip(&header.variables) {
                if let (Source::Mesh(values), Some(mesh)) = (field.source, &self.mesh) {
                    file.put(variable, &variable.extents(), &values(mesh, &self.decomposition.shape))?;
                }
            }
            series.copy_to(file, path, &stream.contents, &header, 0)?;
            if is_classic { Ok(()) } else { self.write_record(file, task, &header, series) }
        };
        Writer::create(&temporary, &header, fill).context(path, "cannot write")?;
        if let Some(record) = PendingRecord::begin(temporary.path(), false).context(path, "cannot write")? {
            let fill = |file: &mut Writer| self.write_record(file, task, &header, series);
            Writer::append_classic(record, &stamp, fill).context(path, "cannot write")?;
        }
        Ok(temporary)
    }

    /// Adds the record to the file of the `series`, which has the variables of this `header` and this `version`.
    /// Returns its new version, and for NetCDF-4 its next `shadow` copy.
    pub(super) fn append(
        &self,
        task: &WriteTask,
        series: &Series,
        header: &Header,
        version: FileVersion,
        shadow: Option<ShadowCopy>,
    ) -> Result<(FileVersion, Option<ShadowCopy>)> {
        let (path, stamp) = (&task.path, self.stamp(task.step));
        let write = |file: &mut Writer| self.write_record(file, task, header, series);
        if let Some(record) = PendingRecord::begin(path, true).context(path, "cannot append")? {
            Writer::append_classic(record, &stamp, write).context(path, "cannot append")?;
            return Ok((version.require(path, true)?, None));
        }
        let shadow = shadow.filter(|shadow| !shadow.is_being_read());
        let shadow = shadow.map_or_else(|| ShadowCopy::new(self.owner(task), path, series.records), Ok)?;
        let fill = |file: &mut Writer| {
            series.copy_to(file, path, &task.stream.contents, header, shadow.records)?;
            write(file)
        };
        Writer::append_netcdf4(shadow.path(), &stamp, fill).context(path, "cannot append")?;
        shadow.commit(path, version, series.records)
    }

    /// Writes the record of the `task` after those of the `series`.
    fn write_record(&self, file: &mut Writer, task: &WriteTask, header: &Header, series: &Series) -> NcResult {
        task.record.write(file, &task.stream.contents, &header.variables, series.records, &self.decomposition)?;
        let end = self.clock.time(task.step) - series.origin;
        let Some(steps) = task.record.steps else { return put_time(file, header, series.records, &[end.seconds()]) };
        // The steps of an earlier job may have had another length, and then leave a fraction.
        let rest = (1e6 * steps.fract() * self.clock.step.seconds()).round() / 1e6;
        let length = self.clock.step * steps as i128 + Interval::from_seconds(rest).unwrap_or_default();
        put_time(file, header, series.records, &[(end - length).seconds(), end.seconds()])
    }
}
