//! Instants and intervals as people write them.

use crate::interval::MAX_SECONDS;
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

/// The length of a unit, if it is always the same.
type Lengths<'a> = &'a dyn Fn(Unit) -> Option<Interval>;

/// `[[[D_]h:]m:]s[.f]`, MPAS's `0000-00-DD_h:m:s`, numbers with units such as `10 min` or `1h30min`, or ISO 8601's `PT10M`.
impl FromStr for Interval {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        any_form(text, &Unit::length)
    }
}

fn any_form(text: &str, lengths: Lengths) -> Result<Interval, Error> {
    let text = Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase();
    let total = if let Some(iso) = text.strip_prefix('p').filter(|iso| !matches!(*iso, "" | "t")) {
        let (date, time) = iso.split_once('t').unwrap_or((iso, ""));
        unit_form(&(date.replace('y', "year").replace('m', "month") + &time.replace('m', "min")), lengths)
    } else if text.contains(|letter: char| letter.is_alphabetic() && letter != 'e') {
        unit_form(&text, lengths)
    } else {
        clock_form(&text, lengths)
    }?;
    if total.seconds() > MAX_SECONDS { Err(Error::TooLong) } else { Ok(total) }
}

/// Units come from the longest to the shortest. Days may be followed by `h:m:s`, as Python prints them.
fn unit_form(mut text: &str, lengths: Lengths) -> Result<Interval, Error> {
    let (mut total, mut previous) = (Interval::ZERO, None);
    // A lone `m` could be a month or a metre.
    let has_clock_units = text.contains(['h', 's']);
    while !text.is_empty() {
        if previous == Some(Interval::DAY) && text.matches(':').count() == 2 && !text.contains(['_', ' ']) {
            return Ok(total + clock_form(text, lengths)?);
        }
        let start = text.find(|letter: char| letter.is_alphabetic() && letter != 'e').ok_or(Error::NotAnInterval)?;
        let rest = text[start..].trim_start_matches(char::is_alphabetic);
        let count = decimal(text[..start].trim_end()).ok_or(Error::NotAnInterval)?;
        let unit = match &text[start..text.len() - rest.len()] {
            "s" | "sec" | "secs" => Interval::SECOND,
            "min" | "mins" => Interval::MINUTE,
            "m" if has_clock_units => Interval::MINUTE,
            "h" | "hr" | "hrs" => Interval::HOUR,
            "d" => Interval::DAY,
            "w" | "week" | "weeks" => Interval::DAY * 7,
            "y" | "yr" | "yrs" => lengths(Unit::Year).ok_or(Error::NoFixedLength)?,
            name => lengths(Unit::named(name).ok_or(Error::NotAnInterval)?).ok_or(Error::NoFixedLength)?,
        };
        if previous.replace(unit).is_some_and(|previous| previous <= unit) {
            return Err(Error::NotAnInterval);
        }
        total = total + Interval::simplest(count * unit.seconds(), DECIMAL_TOLERANCE)?;
        text = rest.trim_start_matches([' ', ',']);
    }
    Ok(total)
}

fn clock_form(text: &str, lengths: Lengths) -> Result<Interval, Error> {
    let mut total = Interval::ZERO;
    let (date, time) = text.split_once(['_', ' ']).map_or((None, text), |(date, time)| (Some(date), time));
    let mut fields: Vec<&str> = time.rsplit(':').collect();
    // In `1_12` the 12 could be hours or seconds.
    if fields.len() > 3 || date.is_some() && fields.len() < 3 {
        return Err(Error::NotAnInterval);
    }
    match date.map(|date| date.split('-').collect::<Vec<_>>()).as_deref() {
        None => {}
        Some(&[days]) => fields.push(days),
        Some(&[years, months, days]) => {
            for (count, unit) in [(years, Unit::Year), (months, Unit::Month)] {
                let count = whole(count).ok_or(Error::NotAnInterval)?;
                let length = if count == 0 { 0.0 } else { lengths(unit).ok_or(Error::NoFixedLength)?.seconds() };
                total = total + Interval::from_seconds(count as f64 * length)?;
            }
            fields.push(days);
        }
        Some(_) => return Err(Error::NotAnInterval),
    }
    total = total + Interval::simplest(decimal(fields[0]).ok_or(Error::NotAnInterval)?, DECIMAL_TOLERANCE)?;
    for (field, seconds) in fields[1..].iter().zip([60, 3600, 86_400]) {
        total = total + Interval::from_seconds((whole(field).ok_or(Error::NotAnInterval)? * seconds) as f64)?;
    }
    Ok(total)
}

impl Calendar {
    /// Reads an [`Interval`] that may also be in years, or in months, if this calendar's are all alike.
    pub fn parse_duration(self, text: &str) -> Result<Interval, Error> {
        any_form(text, &|unit| match (unit, self) {
            (Unit::Year, Self::NoLeap) => Some(Interval::DAY * 365),
            (Unit::Year, Self::Day360) => Some(Interval::DAY * 360),
            (Unit::Month, Self::Day360) => Some(Interval::DAY * 30),
            _ => unit.length(),
        })
    }

    /// Reads `Y-M-D[_h[:m[:s[.f]]]]`, which may be marked as UTC. Fields have any width, and any one character
    /// separates them.
    pub fn parse(self, text: &str) -> Result<Instant, Error> {
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        let zone = ["Z", "z", "UTC", "+00:00", "+0000"].into_iter().find_map(|zone| text.strip_suffix(zone));
        let text = zone.unwrap_or(&text).trim_end();
        let fields: Vec<&str> = text.splitn(6, |c: char| !c.is_ascii_digit()).collect();
        // `12+02` and `12:00-05` end with a time zone, and `12.5` or `12:30.5` with a fraction.
        match Vec::from_iter(text.chars().filter(|c| !c.is_ascii_digit()).skip(3).take(2))[..] {
            [] | [':' | '_' | 'h'] => {}
            [first, second] if first == second || [first, second] == ['h', 'm'] => {}
            _ => return Err(Error::NotAnInstant),
        }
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
