//! Events that recur.

use crate::{Calendar, Date, Error, Instant, Interval};
use std::num::NonZeroU32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        Some(match name.strip_suffix('s').unwrap_or(name) {
            "second" => Self::Second,
            "minute" => Self::Minute,
            "hour" => Self::Hour,
            "day" => Self::Day,
            "month" => Self::Month,
            "year" => Self::Year,
            _ => return None,
        })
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
}

/// Falls due at origin + n × period for n ≥ 1. It has no state, so a restart cannot disturb it.
///
/// A month that lacks the origin's day has its last day in that place: from 31 January, a monthly alarm falls due on
/// 28 February and then on 31 March.
#[derive(Clone, Copy, Debug)]
pub struct Alarm {
    calendar: Calendar,
    origin: Instant,
    stride: Stride,
}

#[derive(Clone, Copy, Debug)]
enum Stride {
    Fixed(Interval),
    Months(i128),
}

impl Alarm {
    /// Fails if the calendar lacks the unit.
    pub fn new(calendar: Calendar, origin: Instant, period: Period) -> Result<Self, Error> {
        let count = i128::from(period.count.get());
        let stride = match period.unit.length() {
            Some(Interval::DAY) if calendar == Calendar::Seconds => return Err(calendar.lacks("days")),
            Some(length) => Stride::Fixed(length * count),
            None if !calendar.has_months() => return Err(calendar.lacks("months or years")),
            None => Stride::Months(if period.unit == Unit::Year { 12 * count } else { count }),
        };
        Ok(Self { calendar, origin, stride })
    }

    /// How often the alarm has fallen due up to and including `time`.
    pub fn count(&self, time: Instant) -> i128 {
        let count = match self.stride {
            Stride::Fixed(length) => (time - self.origin).split(length).0,
            Stride::Months(months) => {
                let (from, to) = (self.calendar.date(self.origin), self.calendar.date(time));
                let unfinished = to < self.anniversary(to.year, to.month);
                (12 * (to.year - from.year) + to.month - from.month - i128::from(unfinished)).div_euclid(months)
            }
        };
        count.max(0)
    }

    /// When the alarm falls due for the `n`th time; 0 gives the origin, and a negative `n` a time before it.
    /// It fails only beyond the calendar's last year.
    pub fn due(&self, n: i128) -> Result<Instant, Error> {
        match self.stride {
            Stride::Fixed(length) => Ok(self.origin + length * n),
            Stride::Months(months) => {
                let from = self.calendar.date(self.origin);
                let months = from.month - 1 + n * months;
                self.calendar.instant(self.anniversary(from.year + months.div_euclid(12), months.rem_euclid(12) + 1))
            }
        }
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
