//! Events that recur.

use crate::{Calendar, Date, Error, Instant, Interval};
use std::num::NonZeroU32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Month,
    Year,
}

impl Unit {
    /// Reads `day`, `days`, `nday` or `ndays` and so on, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let name = name.strip_prefix('n').unwrap_or(&name);
        name.strip_suffix('s').unwrap_or(name).parse().ok()
    }

    /// The unit's length, or `None` for those whose length varies.
    pub fn length(self) -> Option<Interval> {
        match self {
            Self::Second => Some(Interval::SECOND),
            Self::Minute => Some(Interval::MINUTE),
            Self::Hour => Some(Interval::HOUR),
            Self::Day => Some(Interval::DAY),
            Self::Month | Self::Year => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub count: NonZeroU32,
    pub unit: Unit,
}

impl Period {
    /// Reads a count and a [unit](Unit::named), as in `6Hours` or `1Month`.
    pub fn named(name: &str) -> Option<Self> {
        let (count, unit) = name.split_at(name.find(|letter: char| !letter.is_ascii_digit())?);
        Some(Self { count: count.parse().ok()?, unit: Unit::named(unit)? })
    }

    /// `None` if it is in months or years.
    pub fn length(self) -> Option<Interval> {
        Some(self.unit.length()? * i128::from(self.count.get()))
    }

    /// The number of months in a period that has no fixed length.
    pub fn months(self) -> i128 {
        i128::from(self.count.get()) * if self.unit == Unit::Year { 12 } else { 1 }
    }
}

/// Falls due at origin + n × period for n ≥ 1. It has no state, so a restart cannot disturb it.
///
/// A month that lacks the origin's day has its last day in that place: from 31 January, a monthly alarm falls due on
/// 28 February and then on 31 March.
#[derive(Clone, Copy, Debug)]
pub struct Alarm {
    calendar: Calendar,
    origin: Instant,
    period: Period,
}

impl Alarm {
    /// Fails if the calendar lacks the unit.
    pub fn new(calendar: Calendar, origin: Instant, period: Period) -> Result<Self, Error> {
        match period.unit {
            Unit::Day if calendar == Calendar::Seconds => Err(calendar.lacks("days")),
            Unit::Month | Unit::Year if !calendar.has_months() => Err(calendar.lacks("months or years")),
            _ => Ok(Self { calendar, origin, period }),
        }
    }

    /// How often the alarm has fallen due up to and including `time`.
    pub fn count(&self, time: Instant) -> i128 {
        if let Some(length) = self.period.length() {
            return (time - self.origin).split(length).0.max(0);
        }
        let (from, to) = (self.calendar.date(self.origin), self.calendar.date(time));
        let unfinished = to < self.anniversary(to.year, to.month);
        (12 * (to.year - from.year) + to.month - from.month - i128::from(unfinished)).max(0) / self.period.months()
    }

    /// When the alarm falls due for the `n`th time; 0 gives the origin, and a negative `n` a time before it.
    /// It fails only beyond the calendar's last year.
    pub fn due(&self, n: i128) -> Result<Instant, Error> {
        if let Some(length) = self.period.length() {
            return Ok(self.origin + length * n);
        }
        let from = self.calendar.date(self.origin);
        let months = from.month - 1 + n * self.period.months();
        self.calendar.instant(self.anniversary(from.year + months.div_euclid(12), months.rem_euclid(12) + 1))
    }

    /// The start of the period that holds `time`.
    pub fn latest(&self, time: Instant) -> Instant {
        self.due(self.count(time)).unwrap_or(time)
    }

    /// The origin's day and time of day, in another month.
    fn anniversary(&self, year: i128, month: i128) -> Date {
        let from = self.calendar.date(self.origin);
        Date { year, month, day: from.day.min(self.calendar.month_lengths(year)[month as usize - 1]), ..from }
    }
}
