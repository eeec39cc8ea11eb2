//! Model time, held exactly so that steps add up without drift.
//!
//! ```
//! use omega_calendar::{Calendar, Interval};
//!
//! let start = Calendar::NoLeap.parse("0001-02-28_23:50:00")?;
//! let step: Interval = "00:10:00".parse()?;
//! assert_eq!(Calendar::NoLeap.date(start + step).to_string(), "0001-03-01_00:00:00");
//! # Ok::<(), omega_calendar::Error>(())
//! ```

#![forbid(unsafe_code)]

mod alarm;
mod calendar;
mod clock;
mod interval;
mod parse;

pub use alarm::{Alarm, Period, Unit};
pub use calendar::{Calendar, Date, Instant};
pub use clock::Clock;
pub use interval::Interval;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(
        "not a duration; write [[[days_]hours:]minutes:]seconds, such as 0000_00:10:00, or a number and a unit, such as 10 min"
    )]
    NotAnInterval,
    #[error("not a date and time; write year-month-day_hours:minutes:seconds, such as 0001-01-01_00:00:00")]
    NotAnInstant,
    #[error("months or years have no fixed length here; give the duration in days")]
    NoFixedLength,
    #[error("more than a billion years")]
    TooLong,
    #[error("the {calendar} calendar has no {what}")]
    NotInCalendar { calendar: Calendar, what: String },
}
