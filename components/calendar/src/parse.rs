//! Instants and intervals as people write them.

use crate::{Calendar, Date, Error, Instant, Interval, Unit};
use std::str::FromStr;

/// A decimal stands for the simplest fraction that agrees with it to 15 digits, so 0.333333333333333 is ⅓.
const DECIMAL_TOLERANCE: f64 = 2e-15;

fn whole(text: &str) -> Option<i128> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse::<u64>().ok())?.map(i128::from)
}

/// A number without a sign, such as `25.6` or `6e2`.
fn decimal(text: &str) -> Option<f64> {
    text.starts_with(|first: char| first.is_ascii_digit() || first == '.').then(|| text.parse().ok())?
}

/// `[[[D_]h:]m:]s[.f]`, MPAS's `0000-00-DD_h:m:s`, or a number and a unit such as `10 min`.
impl FromStr for Interval {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let number = text.trim_end_matches(char::is_alphabetic);
        if number.len() == text.len() {
            return clock_form(text);
        }
        let count = decimal(number.trim_end()).ok_or(Error::NotAnInterval)?;
        let unit = match &text[number.len()..].to_lowercase()[..] {
            "s" | "sec" | "secs" => Unit::Second,
            "min" | "mins" => Unit::Minute,
            "h" | "hr" | "hrs" => Unit::Hour,
            "d" => Unit::Day,
            name => Unit::named(name).ok_or(Error::NotAnInterval)?,
        };
        Self::simplest(count * unit.length().ok_or(Error::NoFixedLength)?.seconds(), DECIMAL_TOLERANCE)
    }
}

fn clock_form(text: &str) -> Result<Interval, Error> {
    let (date, time) = text.split_once(['_', ' ']).map_or((None, text), |(date, time)| (Some(date), time));
    let mut fields: Vec<&str> = time.rsplit(':').collect();
    // In `1_12` the 12 could be hours or seconds.
    if fields.len() > 3 || date.is_some() && fields.len() < 3 {
        return Err(Error::NotAnInterval);
    }
    match date.map(|date| date.split('-').collect::<Vec<_>>()).as_deref() {
        None => {}
        Some(&[days]) => fields.push(days),
        Some(&[years, months, days]) => match (whole(years), whole(months)) {
            (Some(0), Some(0)) => fields.push(days),
            (Some(_), Some(_)) => return Err(Error::NoFixedLength),
            _ => return Err(Error::NotAnInterval),
        },
        Some(_) => return Err(Error::NotAnInterval),
    }
    let mut total = Interval::simplest(decimal(fields[0]).ok_or(Error::NotAnInterval)?, DECIMAL_TOLERANCE)?;
    for (field, seconds) in fields[1..].iter().zip([60, 3600, 86_400]) {
        total = total + Interval::from_seconds((whole(field).ok_or(Error::NotAnInterval)? * seconds) as f64)?;
    }
    Ok(total)
}

impl Calendar {
    /// Reads `Y-M-D[_h[:m[:s[.f]]]]`. Fields have any width, and any one character separates them.
    pub fn parse(self, text: &str) -> Result<Instant, Error> {
        let text = text.trim();
        let fields: Vec<&str> = text.trim_end_matches('Z').splitn(6, |c: char| !c.is_ascii_digit()).collect();
        // `12:00:00` is no date, and `01/02/03` could be three different ones.
        let after_year = text[fields[0].len()..].chars().next();
        let year_is_clear = after_year == Some('-') || after_year != Some(':') && fields[0].len() >= 4;
        if fields.len() < 3 || !year_is_clear {
            return Err(Error::NotAnInstant);
        }
        let field =
            |position: usize| fields.get(position).map_or(Some(0), |text| whole(text)).ok_or(Error::NotAnInstant);
        let second = fields.get(5).map_or(Some(0.0), |text| decimal(text)).ok_or(Error::NotAnInstant)?;
        self.instant(Date {
            year: field(0)?,
            month: field(1)?,
            day: field(2)?,
            hour: field(3)?,
            minute: field(4)?,
            second: Interval::simplest(second, DECIMAL_TOLERANCE)?,
        })
    }
}
