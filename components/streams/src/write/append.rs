//! A file that exists and is to have further records.

use super::layout::{Layout, Slab, variable};
use crate::journal::{CONFIG, maker};
use crate::read::Dataset;
use crate::{Context, Error, Result, SIMULATION_TIME};
use netcdf::FileMut;
use omega_calendar::{Clock, Instant, Interval};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Times within this many seconds are equal: a double resolves no finer after a few thousand years.
pub(super) const SAME_TIME: f64 = 1e-5;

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
    /// As this job found or left it.
    pub footprint: Footprint,
}

/// It changes when a file is replaced or gains a record, and not when it is only touched.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Footprint {
    inode: u64,
    length: u64,
}

impl Footprint {
    pub fn of(path: &Path) -> Result<Self> {
        path.metadata().map(|file| Self { inode: file.ino(), length: file.len() }).context(path, "cannot write")
    }
}

impl Series {
    /// Checks that an earlier job's file holds what `layout` would write. A job that `writes_start` supersedes
    /// the record of its start too, and one that `is_cold` all of a run with the same StartTime.
    /// Also returns the time of the last record that stays.
    pub fn inspect(
        path: &Path,
        layout: &Layout,
        clock: &Clock,
        [writes_start, is_cold]: [bool; 2],
    ) -> Result<(Self, Option<Instant>)> {
        let footprint = Footprint::of(path)?;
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
        let is_begun_again = is_cold && axis.origin == clock.origin && clock.start == clock.origin;
        let stays = |time: &&Instant| !is_begun_again && (**time - clock.start).seconds() <= latest;
        let records = axis.records.iter().take_while(stays).count();
        let series = Self {
            path: path.to_owned(),
            origin: if records > 0 { axis.origin } else { clock.origin },
            records,
            superseded: axis.records.len() - records,
            stamp_length: file.text_attribute(&[SIMULATION_TIME])?.map_or(0, |stamp| stamp.len()),
            maker: maker(file.text_attribute(&[CONFIG])?.as_deref()),
            footprint,
        };
        Ok((series, axis.records[..records].last().copied()))
    }

    /// Fails unless the file is as this job left it, but for its length if it `has_grown` since.
    pub fn require_undisturbed(&self, has_grown: bool) -> Result<Footprint> {
        let (found, left) = (Footprint::of(&self.path)?, self.footprint);
        if found == left || has_grown && found.inode == left.inode {
            return Ok(found);
        }
        Err(Error::new(&self.path, "cannot append: another job or program is writing this file"))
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
