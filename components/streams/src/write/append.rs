//! A file that exists and is to have further records.

use super::layout::{Layout, Slab, variable};
use crate::journal::{CONFIG, maker};
use crate::read::Dataset;
use crate::{Result, SIMULATION_TIME};
use netcdf::FileMut;
use omega_calendar::{Clock, Instant, Interval};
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
    /// The file's [`maker`].
    pub maker: u64,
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
            maker: maker(file.text_attribute(&[CONFIG])?.as_deref()),
        })
    }

    /// Copies the records that stay into a file that has those before the `first`.
    pub fn copy_to(&self, file: &mut FileMut, layout: &Layout, first: usize) -> netcdf::Result<()> {
        if self.records == first {
            return Ok(());
        }
        crate::hdf5::silence();
        let old = netcdf::open(crate::files::resolve(&self.path))?;
        let source = |name: &str| old.variable(name).ok_or_else(|| netcdf::Error::NotFound(name.to_owned()));
        for record in first..self.records {
            for field in layout.fields.iter().filter(|field| field.has_records()) {
                for extents in Slab::all(field, &layout.shape).map(|slab| layout.extents(field, record, &slab)) {
                    layout.put(file, field, &extents[..], &source(&field.name)?.get_values(&extents[..])?)?;
                }
            }
            variable(file, "time")?.put_value(source("time")?.get_value::<f64, _>(record)?, record)?;
        }
        Ok(())
    }
}
