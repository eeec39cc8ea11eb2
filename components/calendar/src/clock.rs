//! The steps of one job.

use crate::{Calendar, Date, Instant, Interval};

/// Step n, counted from 1, ends at `start` + n × `step`.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub calendar: Calendar,
    /// Where the simulation began: the zero of the time axis and of every alarm.
    pub origin: Instant,
    /// Where this job begins: the origin, or the time of a restart.
    pub start: Instant,
    /// The length of a step, which is positive.
    pub step: Interval,
    pub steps: u64,
}

impl Clock {
    /// The end of step `n`; 0 gives the start.
    pub fn time(&self, n: u64) -> Instant {
        self.start + self.step * n.into()
    }

    pub fn date(&self, n: u64) -> Date {
        self.calendar.date(self.time(n))
    }

    /// The seconds from the origin to the end of step `n`.
    pub fn seconds(&self, n: u64) -> f64 {
        (self.time(n) - self.origin).seconds()
    }

    pub fn end(&self) -> Instant {
        self.time(self.steps)
    }

    /// The first step that ends at or after `time`. Steps before this job have numbers below 1.
    pub fn step_reaching(&self, time: Instant) -> i128 {
        (time - self.start).div_ceil(self.step)
    }
}
