//! The records that a file already has, when a stream is to add one.

use crate::cf::{Dataset, Role, SAME_TIME, Variable};
use crate::commit::{FileVersion, config_hash};
use crate::names::{CONFIG, SIMULATION_TIME, TIME, TIME_BOUNDS};
use crate::write::{Header, NcResult, Writer, failure};
use crate::{Context, Field, Lineage, Result, WriteStream};
use omega_calendar::{Alarm, Clock, Error, Instant, Interval, Period};
use std::path::Path;

/// Writes the time of a `record`, in seconds since the origin of its file's time axis. A snapshot has one of the
/// `times`, and a time mean has its start and its end.
pub fn put_time(file: &mut Writer, header: &Header, record: usize, times: &[f64]) -> NcResult {
    let mut put = |name: &str, values: &[f64]| {
        let variable = header.variables.iter().rfind(|variable| variable.name == name);
        variable.map_or(Ok(()), |variable| file.put(variable, &variable.record(record), values))
    };
    let &[start, end] = times else { return put(TIME, times) };
    put(TIME_BOUNDS, times).and_then(|()| put(TIME, &[start.midpoint(end)]))
}

/// The time series in a file.
#[derive(Default)]
pub struct Series {
    /// The origin of the file's time axis, which an earlier job may have set.
    pub origin: Instant,
    /// The number of records that the job keeps.
    pub records: usize,
    /// How many records after those are later than the start of this job.
    pub superseded: usize,
    /// The [`config_hash`] of the job that made the file.
    pub config_hash: u64,
    /// The file as this job found or left it. `None` if the series has no file yet.
    pub version: Option<FileVersion>,
    pub lineage: Option<Lineage>,
    /// The length of the attribute `SimulationTime`, which cannot grow without moving all the data.
    pub stamp_length: usize,
    /// Whether the file lacks a variable that later releases write, and so must be made anew.
    pub is_outdated: bool,
    /// The bounds of the time means that stay, if the file does not give them.
    pub implied_bounds: Vec<[f64; 2]>,
}

impl Series {
    pub fn empty(origin: Instant) -> Self {
        Self { origin, ..Self::default() }
    }

    /// Reads the series of an earlier job's file, which must suit the `stream` and its `header`. Also returns the time of
    /// the last record that stays, which for a time mean is the end of its period.
    ///
    /// A job that writes its initial state supersedes the record of its start too. One that `is_cold_start` at StartTime
    /// supersedes all the records of a run with the same StartTime.
    pub fn read(
        path: &Path,
        stream: &WriteStream,
        header: &Header,
        clock: &Clock,
        is_cold_start: bool,
    ) -> Result<(Self, Option<Instant>)> {
        let (version, file) = (FileVersion::of(path)?, Dataset::open(path)?);
        let refusal = |problem: String| file.error(format!("cannot append: {problem}; move the file, or name another"));
        let axis = file.time_axis(clock.calendar)?.filter(|it| file.is_unlimited(TIME) && it.unit == Interval::SECOND);
        let axis = axis.ok_or_else(|| refusal("it has no unlimited time axis in seconds".into()))?;
        let is_absent_copy = |field: &Field| field.copied().is_some() && file.named(&field.name).is_none();
        for (_, variable) in stream.contents.iter().zip(&header.variables).filter(|(field, _)| !is_absent_copy(field)) {
            mismatch(&file, variable).map_or(Ok(()), |problem| Err(refusal(problem)))?;
        }
        if let Some(other) = file.variables.iter().find(|it| header.variables.iter().all(|own| own.name != it.name)) {
            return Err(refusal(format!("it holds {}, which Contents does not list", other.name)));
        }

        let latest = if stream.writes_initial_state { -SAME_TIME } else { SAME_TIME };
        let is_begun_again = is_cold_start && axis.origin == clock.origin && clock.start == clock.origin;
        let stays = |time: &&Instant| !is_begun_again && (**time - clock.start).seconds() <= latest;
        let bounded_ends = period_ends(&file, axis.origin, axis.records.len())?;
        let unbounded = stream.contents.iter().find_map(Field::averaged).filter(|_| bounded_ends.is_none());
        let times = bounded_ends.unwrap_or(axis.records);
        let records = times.iter().take_while(stays).count();
        let bounds = unbounded.map(|(_, named)| implied_bounds(&times[..records], named.period, axis.origin, clock));
        let series = Self {
            origin: if records > 0 { axis.origin } else { clock.origin },
            records,
            superseded: times.len() - records,
            config_hash: config_hash(file.text_attribute(&[CONFIG])?.as_deref()),
            version: Some(version),
            lineage: Lineage::of(&file, clock.calendar),
            stamp_length: file.text_attribute(&[SIMULATION_TIME])?.map_or(0, |stamp| stamp.len()),
            is_outdated: unbounded.is_some() || stream.contents.iter().any(is_absent_copy),
            implied_bounds: bounds.transpose().context(path, "cannot append")?.unwrap_or_default(),
        };
        Ok((series, times[..records].last().copied()))
    }

    /// Copies the records that stay, from the `first` on, from the file at `path` to one with these `fields`.
    pub fn copy_to(&self, file: &mut Writer, path: &Path, fields: &[Field], header: &Header, first: usize) -> NcResult {
        if self.records == first {
            return Ok(());
        }
        let old = Dataset::reopen(path)?;
        for record in first..self.records {
            for (field, variable) in fields.iter().zip(&header.variables).filter(|(field, _)| field.has_records()) {
                // An outdated file lacks the copies of the state, which are then made from the state itself.
                let original = field.copied().filter(|_| self.is_outdated && old.stored(variable).is_err());
                let original = original.map(|name| Variable { name: name.into(), ..variable.clone() });
                file.copy(variable, &variable.record(record), &old, original.as_ref().unwrap_or(variable))?;
            }
            let stored = header.variables.last().expect("the last variable is the time, or else its bounds");
            let times = match self.implied_bounds.get(record) {
                Some(bounds) => bounds.to_vec(),
                None => old.read_packed(stored, &stored.record(record)).map_err(failure)?,
            };
            put_time(file, header, record, &times)?;
        }
        Ok(())
    }
}

/// How the file's variable differs from the one that is `needed`, if it does.
fn mismatch(file: &Dataset, needed: &Variable) -> Option<String> {
    let name = &needed.name;
    let Some(found) = file.named(name) else { return Some(format!("it lacks {name}, which Contents lists")) };
    let has_same_axes = found.axes.iter().map(|axis| &axis.name).eq(needed.axes.iter().map(|axis| &axis.name));
    match found.axes.iter().zip(&needed.axes).find(|(a, b)| a.role != Role::Time && a != b) {
        _ if found.kind != needed.kind => Some(format!("its {name} has another Precision")),
        _ if !has_same_axes => Some(format!("its {name} has other dimensions")),
        pair => pair.map(|(own, run)| format!("its {} is {}, but {} in this run", own.name, own.length, run.length)),
    }
}

/// The upper bound of each of the file's `records`, if it has bounds.
fn period_ends(file: &Dataset, origin: Instant, records: usize) -> Result<Option<Vec<Instant>>> {
    let Some(bounds) = file.named(TIME_BOUNDS) else { return Ok(None) };
    let action = format!("cannot read {TIME_BOUNDS}");
    refuse_if!(bounds.extents() != [0..records, 0..2], file, "{action}: it does not have two values for each record");
    let seconds = file.read_packed(bounds, &bounds.extents())?;
    let ends = seconds.iter().skip(1).step_by(2).map(|&end| Interval::from_seconds(end).map(|end| origin + end));
    ends.collect::<Result<_, _>>().map(Some).context(file.path(), &action)
}

/// The bounds, in seconds since the `origin`, of time means that a file stamps with their `ends`, as those of Omega and
/// of this program's first release do. Each began with the step that ended the one before.
fn implied_bounds(ends: &[Instant], period: Period, origin: Instant, clock: &Clock) -> Result<Vec<[f64; 2]>, Error> {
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
