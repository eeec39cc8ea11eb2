//! Adding records to a file that exists.

use super::layout::{Layout, Slab, close, variable};
use crate::read::Dataset;
use crate::{Context, Result, SIMULATION_TIME, classic};
use netcdf::FileMut;
use omega_calendar::{Clock, Instant, Interval};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

/// Times within this many seconds are equal: a double resolves no finer after a few thousand years.
const SAME_TIME: f64 = 1e-5;

/// A file that a stream appends to.
pub(super) struct Series {
    pub path: PathBuf,
    /// Of the file's time axis, which an earlier job may have set.
    pub origin: Instant,
    /// The records that stay.
    pub records: usize,
    /// The records after those, which are later than the start of this job.
    pub superseded: usize,
    /// The length of the attribute `SimulationTime`, which cannot grow without moving all the data.
    pub stamp_length: usize,
}

impl Series {
    /// Checks that an earlier job's file holds what `layout` would write. A job that `writes_start` supersedes
    /// the record of its start too.
    pub fn inspect(path: &Path, layout: &Layout, clock: &Clock, writes_start: bool) -> Result<Self> {
        let file = Dataset::open(path, layout.shape)?;
        let refuse = |problem: String| file.error(format!("cannot append: {problem}; move the file, or name another"));
        let is_growing = file.file.dimension("time").is_some_and(|time| time.is_unlimited());
        let axis = file.time_axis(clock.calendar)?.filter(|axis| is_growing && axis.unit == Interval::SECOND);
        let axis = axis.ok_or_else(|| refuse("it has no unlimited time axis in seconds".into()))?;
        for field in layout.fields {
            let name = &field.name;
            let variable =
                file.file.variable(name).ok_or_else(|| refuse(format!("it lacks {name}, which Contents lists")))?;
            if variable.vartype() != layout.kind(field) {
                return Err(refuse(format!("its {name} has another Precision")));
            }
            if !variable.dimensions().iter().map(|dimension| dimension.name()).eq(layout.dimensions(field)) {
                return Err(refuse(format!("its {name} has other dimensions")));
            }
            for &dimension in field.dimensions {
                let (found, needed) = (file.length(dimension)?.unwrap_or(0), layout.shape.length(dimension));
                if found != needed {
                    return Err(refuse(format!("its {} is {found}, but {needed} in this run", dimension.name())));
                }
            }
        }
        let is_written = |name: &String| name == "time" || layout.fields.iter().any(|field| field.name == *name);
        if let Some(other) = file.file.variables().map(|variable| variable.name()).find(|name| !is_written(name)) {
            return Err(refuse(format!("it holds {other}, which Contents does not list")));
        }
        let latest = if writes_start { -SAME_TIME } else { SAME_TIME };
        let records = axis.records.iter().take_while(|&&time| (time - clock.start).seconds() <= latest).count();
        Ok(Self {
            path: path.to_owned(),
            origin: if records > 0 { axis.origin } else { clock.origin },
            records,
            superseded: axis.records.len() - records,
            stamp_length: file.text_attribute(&[SIMULATION_TIME])?.map_or(0, |stamp| stamp.len()),
        })
    }

    /// Copies the records that stay into a new file.
    pub fn copy_to(&self, file: &mut FileMut, layout: &Layout) -> netcdf::Result<()> {
        if self.records == 0 {
            return Ok(());
        }
        crate::hdf5::silence();
        let old = netcdf::open(crate::files::resolve(&self.path))?;
        let source = |name: &str| old.variable(name).ok_or_else(|| netcdf::Error::NotFound(name.to_owned()));
        for record in 0..self.records {
            for field in layout.fields.iter().filter(|field| field.has_records()) {
                for extents in Slab::all(field, &layout.shape).map(|slab| layout.extents(field, record, &slab)) {
                    layout.put(file, field, &extents[..], &source(&field.name)?.get_values(&extents[..])?)?;
                }
            }
            variable(file, "time")?.put_value(source("time")?.get_value::<f64, _>(record)?, record)?;
        }
        Ok(())
    }

    /// Lets `write` add a record in place.
    ///
    /// A classic file counts its records in its header, which the library writes after the data. So a killed job
    /// leaves the count as it was. After a failed write the library would still count the record on closing,
    /// so the old header is put back.
    pub fn extend(&self, write: impl FnOnce(&mut FileMut) -> netcdf::Result<()>) -> Result {
        let path = &self.path;
        let bytes = File::options().read(true).write(true).open(path).context(path, "cannot append")?;
        let extent = classic::extent(&bytes).context(path, "cannot append")?;
        let mut header = vec![0; extent.as_ref().map_or(0, |extent| extent.header as usize)];
        bytes.read_exact_at(&mut header, 0).context(path, "cannot append")?;

        crate::hdf5::silence();
        let written = netcdf::append(crate::files::resolve(path)).and_then(|mut file| {
            write(&mut file)?;
            close(file)
        });
        let written =
            written.context(path, "cannot append").and_then(|()| bytes.sync_data().context(path, "cannot append"));
        if let (Err(failure), Some(extent)) = (&written, extent) {
            let restored = bytes.set_len(extent.whole).and_then(|()| bytes.write_all_at(&header, 0));
            restored.context(path, format_args!("{}; nor can the unfinished record be removed", failure.problem))?;
        }
        written
    }
}
