//! Instants, and the calendars that give them dates.

use crate::interval::{MAX_SECONDS, write_seconds};
use crate::{Error, Interval};
use std::fmt;
use std::ops::{Add, Sub};

/// A point in time, counted from the start of a calendar's year 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(Interval);

/// It is parsed from a file's `calendar` attribute, and displayed by its name in a config.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display, strum::EnumString, strum::IntoStaticStr)]
#[display("{}", self.name())]
#[strum(serialize_all = "snake_case")]
pub enum Calendar {
    #[strum(to_string = "noleap", serialize = "365_day", serialize = "no_leap", serialize = "gregorian_noleap")]
    NoLeap,
    /// Proleptic: its rule for leap years also holds before 1582. Omega writes `gregorian`, which to CF is Julian then.
    #[strum(to_string = "proleptic_gregorian", serialize = "gregorian", serialize = "standard")]
    Gregorian,
    Julian,
    /// Twelve months of 30 days.
    #[strum(to_string = "360_day")]
    Day360,
    /// A count of days; the year and the month are 0.
    JulianDay,
    ModifiedJulianDay,
    /// A count of seconds; every other field is 0.
    #[strum(to_string = "none")]
    Seconds,
}

/// An instant in the fields of a calendar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    pub year: i128,
    pub month: i128,
    pub day: i128,
    pub hour: i128,
    pub minute: i128,
    pub second: Interval,
}

impl Calendar {
    /// The name in a config.
    pub const fn name(self) -> &'static str {
        match self {
            Self::NoLeap => "No Leap",
            Self::Gregorian => "Gregorian",
            Self::Julian => "Julian",
            Self::Day360 => "360 Day",
            Self::JulianDay => "Julian Day",
            Self::ModifiedJulianDay => "Modified Julian Day",
            Self::Seconds => "No Calendar",
        }
    }

    /// The value of a file's `calendar` attribute.
    pub fn attribute(self) -> &'static str {
        self.into()
    }

    pub fn has_months(self) -> bool {
        matches!(self, Self::NoLeap | Self::Gregorian | Self::Julian | Self::Day360)
    }

    pub(crate) fn lacks(self, what: impl Into<String>) -> Error {
        Error::NotInCalendar { calendar: self, what: what.into() }
    }

    fn days_before_year(self, year: i128) -> i128 {
        let multiples_of = |n: i128| (year + n - 1).div_euclid(n);
        match self {
            Self::Day360 => 360 * year,
            Self::Julian => 365 * year + multiples_of(4),
            Self::Gregorian => 365 * year + multiples_of(4) - multiples_of(100) + multiples_of(400),
            _ => 365 * year,
        }
    }

    pub(crate) fn month_lengths(self, year: i128) -> [i128; 12] {
        match self.days_before_year(year + 1) - self.days_before_year(year) {
            360 => [30; 12],
            days => [31, days - 337, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31],
        }
    }

    /// The days from the start of the calendar to `date`.
    fn day_number(self, Date { year, month, day, .. }: Date) -> Result<i128, Error> {
        if !self.has_months() {
            let has_only_days = (year, month) == (0, 0);
            return has_only_days.then_some(day).ok_or_else(|| self.lacks("years or months; write 0 for both"));
        }
        if !(1..=12).contains(&month) {
            return Err(self.lacks(format!("month {month}")));
        }
        let (lengths, earlier_months) = (self.month_lengths(year), month as usize - 1);
        if !(1..=lengths[earlier_months]).contains(&day) {
            return Err(self.lacks(format!("day {day} in month {month} of year {year}")));
        }
        Ok(self.days_before_year(year) + lengths[..earlier_months].iter().sum::<i128>() + day - 1)
    }

    /// The instant of `date`, which must exist. `24:00:00` is the next midnight.
    pub fn instant(self, date: Date) -> Result<Instant, Error> {
        let Date { year, day, hour, minute, second, .. } = date;
        if (year as f64).abs() * 3.2e7 + (day as f64).abs() * 86_400.0 > MAX_SECONDS {
            return Err(Error::TooLong);
        }
        if self == Self::Seconds {
            let only_seconds = date == Date { second, ..Date::default() };
            let lacking = || self.lacks("field but seconds; write 0 for the others");
            return only_seconds.then_some(Instant(second)).ok_or_else(lacking);
        }
        // Second 60 is what a script prints when it rounds 59.9996 to three decimals.
        if !(0..=24).contains(&hour) || !(0..60).contains(&minute) || second > Interval::MINUTE {
            return Err(self.lacks(format!("time of day {hour:02}:{minute:02}:{:02}", second.seconds())));
        }
        Ok(Instant(Interval::DAY * self.day_number(date)? + Interval::HOUR * hour + Interval::MINUTE * minute + second))
    }

    pub fn date(self, instant: Instant) -> Date {
        if self == Self::Seconds {
            return Date { second: instant.0, ..Date::default() };
        }
        let (days, rest) = instant.0.split(Interval::DAY);
        let (hour, rest) = rest.split(Interval::HOUR);
        let (minute, second) = rest.split(Interval::MINUTE);
        if !self.has_months() {
            return Date { year: 0, month: 0, day: days, hour, minute, second };
        }
        // Every calendar repeats after 400 years, so its mean year finds the year to within one.
        let mut year = (400 * days).div_euclid(self.days_before_year(400)) + 1;
        while self.days_before_year(year) > days {
            year -= 1;
        }
        let (mut month, mut day) = (1, days - self.days_before_year(year) + 1);
        for length in self.month_lengths(year) {
            if day <= length {
                break;
            }
            (month, day) = (month + 1, day - length);
        }
        Date { year, month, day, hour, minute, second }
    }
}

impl Instant {
    /// The nearest whole second.
    pub fn rounded(self) -> Self {
        Self(self.0.rounded())
    }
}

impl Add<Interval> for Instant {
    type Output = Self;

    fn add(self, interval: Interval) -> Self {
        Self(self.0 + interval)
    }
}

impl Sub for Instant {
    type Output = Interval;

    fn sub(self, earlier: Self) -> Interval {
        self.0 - earlier.0
    }
}

/// `YYYY-MM-DD_hh:mm:ss[.f]`; with `{:#}` a blank stands for the `_`, as in CF units.
impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { year, month, day, hour, minute, second } = *self;
        let separator = if out.alternate() { ' ' } else { '_' };
        write!(out, "{year:04}-{month:02}-{day:02}{separator}{hour:02}:{minute:02}:")?;
        write_seconds(out, second)
    }
}
