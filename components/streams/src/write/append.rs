//! A file that exists and is to have further records.

use super::layout::{Layout, RecordTime, Slab};
use crate::dimension::TIME_BOUNDS;
use crate::journal::{CONFIG, maker};
use crate::read::Dataset;
use crate::{Context, Error, Field, Lineage, Result, SIMULATION_TIME};
use netcdf::FileMut;
use omega_calendar::{Alarm, Clock, Instant, Interval, Period};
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
    pub lineage: Option<Lineage>,
    /// Whether it lacks a variable that files have gained since it was made, and so must be made anew.
    pub is_outdated: bool,
    /// The bounds of the time means that stay, if the file does not give them.
    pub implied_bounds: Vec<[f64; 2]>,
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
    /// Also returns the time of the last record that stays, which for a time mean is the end of its period.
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
        let is_absent_copy = |field: &&Field| field.copied().is_some() && file.file.variable(&field.name).is_none();
        for field in layout.fields.iter().filter(|field| !is_absent_copy(field)) {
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
        let period = layout.mean_period();
        let is_time = |name: &str| name == "time" || name == TIME_BOUNDS && period.is_some();
        let is_written = |name: &String| is_time(name) || layout.fields.iter().any(|field| field.name == *name);
        if let Some(other) = file.file.variables().map(|variable| variable.name()).find(|name| !is_written(name)) {
            return Err(refuse(format!("it holds {other}, which Contents does not list")));
        }
        let latest = if writes_start { -SAME_TIME } else { SAME_TIME };
        let is_begun_again = is_cold && axis.origin == clock.origin && clock.start == clock.origin;
        let stays = |time: &&Instant| !is_begun_again && (**time - clock.start).seconds() <= latest;
        let bounded_ends = period_ends(&file, axis.origin, axis.records.len())?;
        let unbounded_period = period.filter(|_| bounded_ends.is_none());
        let times = bounded_ends.unwrap_or(axis.records);
        let records = times.iter().take_while(stays).count();
        let series = Self {
            path: path.to_owned(),
            origin: if records > 0 { axis.origin } else { clock.origin },
            records,
            superseded: times.len() - records,
            stamp_length: file.text_attribute(&[SIMULATION_TIME])?.map_or(0, |stamp| stamp.len()),
            maker: maker(file.text_attribute(&[CONFIG])?.as_deref()),
            footprint,
            lineage: Lineage::of(&file, clock.calendar),
            is_outdated: unbounded_period.is_some() || layout.fields.iter().any(|field| is_absent_copy(&field)),
            implied_bounds: unbounded_period
                .map(|period| implied_bounds(&times[..records], period, axis.origin, clock))
                .transpose()
                .context(path, "cannot append")?
                .unwrap_or_default(),
        };
        Ok((series, times[..records].last().copied()))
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
                let values = source(&field.name).or_else(|missing| field.copied().map_or(Err(missing), source))?;
                for extents in Slab::all(field, &layout.shape).map(|slab| layout.extents(field, record, &slab)) {
                    layout.put(file, field, &extents[..], &values.get_values(&extents[..])?)?;
                }
            }
            let time = match (self.implied_bounds.get(record), old.variable(TIME_BOUNDS)) {
                (Some(&bounds), _) => RecordTime::of_mean(bounds),
                (None, Some(bounds)) => {
                    RecordTime::of_mean([bounds.get_value((record, 0))?, bounds.get_value((record, 1))?])
                }
                (None, None) => RecordTime::of_snapshot(source("time")?.get_value(record)?),
            };
            time.put(file, record)?;
        }
        Ok(())
    }
}

/// The upper bound of each of the file's `records`, if it has bounds.
fn period_ends(file: &Dataset, origin: Instant, records: usize) -> Result<Option<Vec<Instant>>> {
    let Some(bounds) = file.file.variable(TIME_BOUNDS) else { return Ok(None) };
    let action = format!("cannot read {TIME_BOUNDS}");
    if !bounds.dimensions().iter().map(netcdf::Dimension::len).eq([records, 2]) {
        return Err(file.error(format!("{action}: it does not have two values for each record")));
    }
    let seconds: Vec<f64> = bounds.get_values(..).context(&file.path, &action)?;
    let ends = seconds.iter().skip(1).step_by(2).map(|&end| Interval::from_seconds(end).map(|end| origin + end));
    ends.collect::<std::result::Result<_, _>>().map(Some).context(&file.path, &action)
}

/// The bounds, in seconds since the `origin`, of time means that a file stamps with their `ends`, as those of Omega and
/// of this program's first release do. Each began with the step that ended the one before.
fn implied_bounds(
    ends: &[Instant],
    period: Period,
    origin: Instant,
    clock: &Clock,
) -> std::result::Result<Vec<[f64; 2]>, omega_calendar::Error> {
    let alarm = Alarm::new(clock.calendar, origin, period)?;
    let bounds = ends.iter().enumerate().map(|(record, &end)| {
        // A period may be shorter than a step, and the step may since have been shortened.
        let due = alarm.latest(end + clock.step * -1).min(alarm.due((alarm.count(end) - 1).max(0))?);
        let previous = record.checked_sub(1).map(|record| ends[record]).filter(|&previous| previous >= due);
        let has_same_step = (end - origin).split(clock.step).1 == Interval::ZERO;
        let start = previous.unwrap_or(if has_same_step { due + (end - due).split(clock.step).1 } else { due });
        Ok([start, end].map(|time| (time - origin).seconds()))
    });
    bounds.collect()
}
