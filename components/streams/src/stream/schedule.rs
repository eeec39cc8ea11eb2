//! At which steps a stream writes, under which name, and how much.
//!
//! All follow from the clock alone, so a restarted job writes just what an unbroken run would.

use super::{IfExists, Timing, WriteStream};
use crate::field::Values;
use crate::{Context, Precision, Result, Shape};
use omega_calendar::{Alarm, Clock, Instant};
use std::iter::successors;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// How many writes of each stream are counted and checked before the first step. Later ones are checked as they come.
pub const LOOKAHEAD: usize = 100_000;

pub struct Schedule {
    clock: Clock,
    trigger: Trigger,
    window: Range<Instant>,
    new_file: Option<Alarm>,
}

enum Trigger {
    Periodic(Alarm),
    Once(Instant),
    Never,
}

impl Schedule {
    pub fn new(stream: &WriteStream, clock: Clock) -> Result<Self> {
        let alarm = |period, key| {
            let action = format_args!("IOStreams.{}.{key} cannot be kept", stream.name);
            Alarm::new(clock.calendar, clock.origin, period).context(Path::new(&stream.filename.0), action)
        };
        let trigger = match stream.timing {
            Timing::Every(period) => Trigger::Periodic(alarm(period, "FreqUnits")?),
            Timing::OnStartup => Trigger::Once(clock.time(1)),
            Timing::OnShutdown => Trigger::Once(clock.end()),
            Timing::At(time) if time <= clock.origin => Trigger::Once(clock.origin + clock.step),
            Timing::At(time) => Trigger::Once(time),
            Timing::OnDemand | Timing::Never => Trigger::Never,
        };
        let mut window = stream.window.clone().unwrap_or(clock.origin..clock.end() + clock.step);
        // A mean exists at the end of its period only, so it cannot be written as the window opens.
        if let Trigger::Periodic(alarm) = &trigger
            && stream.holds_means()
        {
            let count = alarm.count(window.start);
            let is_due = alarm.due(count).is_ok_and(|due| due >= window.start);
            window.start = alarm.due(count + i128::from(!is_due)).unwrap_or(window.end);
        }
        let new_file = stream.file_period.map(|period| alarm(period, "FileFreqUnits")).transpose()?;
        Ok(Self { clock, trigger, window, new_file })
    }

    /// The first step at which the stream writes, which is 0 for the initial state.
    pub fn first(&self, stream: &WriteStream) -> Option<u64> {
        if stream.writes_initial_state && self.window.contains(&self.clock.start) { Some(0) } else { self.next(0) }
    }

    /// Every step at which the stream writes.
    pub fn steps(&self, stream: &WriteStream) -> impl Iterator<Item = u64> {
        successors(self.first(stream), |&step| self.next(step))
    }

    /// The first step after `step` at which the stream writes.
    pub fn next(&self, step: u64) -> Option<u64> {
        let now = self.clock.time(step);
        let due = match &self.trigger {
            Trigger::Never => return None,
            Trigger::Once(time) => *time,
            // What falls due before the window is written as it opens.
            Trigger::Periodic(alarm) if now < self.window.start => alarm.due(1).ok()?.max(self.window.start),
            Trigger::Periodic(alarm) => alarm.due(alarm.count(now) + 1).ok()?,
        };
        let next = u64::try_from(self.clock.step_reaching(due)).ok()?;
        (step < next && next <= self.clock.steps && self.window.contains(&self.clock.time(next))).then_some(next)
    }

    /// When the stream last wrote before `step`, in this job or an earlier one.
    fn previous_write(&self, step: u64) -> Option<Instant> {
        let Trigger::Periodic(alarm) = &self.trigger else { return None };
        let before = self.clock.time(step.checked_sub(1)?);
        let count = alarm.count(before);
        let due = alarm.due(count).ok()?.max(self.window.start);
        (count > 0 && due <= before).then(|| self.clock.start + self.clock.step * self.clock.step_reaching(due))
    }

    /// The name holds the start of the file's period. As in Omega, the first write of each later period
    /// puts its own time there. A time mean counts as a record of the start of its own period, since the middles of two
    /// months can lie in one.
    pub fn path(&self, stream: &WriteStream, step: u64) -> PathBuf {
        let now = self.clock.time(step);
        if let Trigger::Periodic(alarm) = &self.trigger
            && stream.holds_means()
            && !stream.names_means_by_end
        {
            let start = alarm.latest(self.clock.time(step.saturating_sub(1)));
            return stream.filename.expand(self.clock.calendar, self.new_file.map_or(start, |it| it.latest(start)));
        }
        let period_start = self.new_file.and_then(|alarm| {
            let period = alarm.count(now);
            let previous = self.previous_write(step).map_or(0, |time| alarm.count(time));
            alarm.due(period).ok().filter(|_| period == previous)
        });
        stream.filename.expand(self.clock.calendar, period_start.unwrap_or(now))
    }

    /// The name for a record that is off the schedule. It differs from every scheduled name, unless the stream has
    /// just one file and may write to it again.
    pub fn unscheduled_path(&self, stream: &WriteStream, step: u64) -> PathBuf {
        let (name, now) = (&stream.filename, self.clock.time(step));
        if name.has_whole_time() || (!name.has_time() && stream.if_exists != IfExists::Fail) {
            name.expand(self.clock.calendar, now)
        } else {
            name.expand_and_stamp(self.clock.calendar, now)
        }
    }
}

/// The records of a stream in a job that reaches its end.
#[derive(Clone, Debug)]
pub struct OutputEstimate {
    pub records: u64,
    /// Whether there are more records, which would have taken too long to count.
    pub is_partial: bool,
    pub files: u64,
    pub first_file: PathBuf,
    pub last_file: PathBuf,
    /// The size of the values that the files hold in the end, without compression.
    pub bytes: f64,
}

impl WriteStream {
    /// Whether the schedule has a record in this job.
    pub fn falls_due(&self, clock: Clock) -> bool {
        Schedule::new(self, clock).is_ok_and(|schedule| schedule.first(self).is_some())
    }

    /// `None` unless it [falls due](Self::falls_due).
    pub fn estimate(&self, clock: Clock, shape: Shape) -> Result<Option<OutputEstimate>> {
        let schedule = Schedule::new(self, clock)?;
        let mut steps = schedule.steps(self);
        let mut paths = steps.by_ref().take(LOOKAHEAD).map(|step| schedule.path(self, step));
        let Some(first_file) = paths.next() else { return Ok(None) };
        let (mut records, mut files, mut last_file) = (1, 1, first_file.clone());
        for path in paths {
            (records, files) = (records + 1, files + u64::from(path != last_file));
            last_file = path;
        }
        let kept = if self.appends() { records } else { files };
        let bytes = self.contents.iter().map(|field| {
            let is_narrow = field.values == Values::Integer || self.encoding.precision == Precision::Single;
            let copies = if field.has_records() { kept } else { files };
            copies as f64 * shape.size(field.dimensions) as f64 * if is_narrow { 4.0 } else { 8.0 }
        });
        let is_partial = steps.next().is_some();
        Ok(Some(OutputEstimate { records, is_partial, files, first_file, last_file, bytes: bytes.sum() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Template;
    use omega_calendar::{Calendar, Interval, Period, Unit};
    use proptest::prelude::*;

    fn at(seconds: i128) -> Instant {
        Calendar::NoLeap.parse("1-1-1").unwrap() + Interval::SECOND * seconds
    }

    fn seconds(count: u32) -> Period {
        Period { count: count.try_into().unwrap(), unit: Unit::Second }
    }

    fn stream(timing: Timing) -> WriteStream {
        WriteStream::new("History", Template("$m.$s".into()), timing, Vec::new())
    }

    /// The time and the file of each write in a job that takes these steps of 7 s.
    fn writes(stream: &WriteStream, steps: Range<u64>) -> Vec<(f64, String)> {
        let (start, step) = (at(7 * i128::from(steps.start)), Interval::SECOND * 7);
        let clock = Clock { calendar: Calendar::NoLeap, origin: at(0), start, step, steps: steps.end - steps.start };
        let schedule = Schedule::new(stream, clock).unwrap();
        let steps = schedule.steps(stream);
        steps.map(|step| (clock.seconds(step), schedule.path(stream, step).display().to_string())).collect()
    }

    fn times(stream: &WriteStream) -> Vec<f64> {
        writes(stream, 0..6).into_iter().map(|(time, _)| time).collect()
    }

    #[test]
    fn a_record_is_written_at_the_first_step_that_reaches_its_time() {
        assert_eq!(times(&stream(Timing::Every(seconds(10)))), [14.0, 21.0, 35.0, 42.0]);
        assert_eq!(times(&stream(Timing::Every(seconds(2)))), [7.0, 14.0, 21.0, 28.0, 35.0, 42.0]);
        assert_eq!(times(&stream(Timing::OnStartup)), [7.0]);
        assert_eq!(times(&stream(Timing::OnShutdown)), [42.0]);
        assert_eq!(times(&stream(Timing::At(at(15)))), [21.0]);
    }

    #[test]
    fn a_window_opens_with_the_record_that_it_missed() {
        let stream = WriteStream { window: Some(at(25)..at(42)), ..stream(Timing::Every(seconds(10))) };
        assert_eq!(times(&stream), [28.0, 35.0]);
    }

    #[test]
    fn a_record_on_a_boundary_opens_the_new_file() {
        let stream = WriteStream { file_period: Some(seconds(21)), ..stream(Timing::Every(seconds(7))) };
        let names: Vec<_> = writes(&stream, 0..6).into_iter().map(|(_, name)| name).collect();
        assert_eq!(names, ["00.00", "00.00", "00.21", "00.21", "00.21", "00.42"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn two_jobs_write_what_one_does(every in 1..60_u32, files in 1..90_u32, opens in 0..150_i128, split in 1..40_u64) {
            let (window, file_period) = (Some(at(opens)..at(250)), Some(seconds(files)));
            let stream = WriteStream { window, file_period, ..stream(Timing::Every(seconds(every))) };
            prop_assert_eq!([writes(&stream, 0..split), writes(&stream, split..40)].concat(), writes(&stream, 0..40));
        }
    }
}
