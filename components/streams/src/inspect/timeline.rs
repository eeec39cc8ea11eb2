//! When a file's records are.

use super::{Archive, Role, Storage};
use crate::Result;
use crate::read::text;
use omega_calendar::{Calendar, Date, Instant, Interval, Unit};

const CALENDARS: [Calendar; 7] = {
    use Calendar::*;
    [NoLeap, Gregorian, Julian, Day360, JulianDay, ModifiedJulianDay, Seconds]
};

#[derive(Clone, Debug)]
pub struct Timeline {
    /// The variable that it comes from.
    pub name: String,
    /// Of each record, since the origin.
    pub seconds: Vec<f64>,
    pub origin: Option<(Calendar, Instant)>,
}

impl Timeline {
    pub fn date(&self, seconds: f64) -> Option<Date> {
        let (calendar, origin) = self.origin.filter(|(calendar, _)| calendar.has_months())?;
        Some(calendar.date(origin + Interval::from_seconds(seconds).ok()?))
    }

    /// The date, or else the seconds.
    pub fn describe(&self, seconds: f64) -> String {
        self.date(seconds).map_or_else(|| format!("{seconds} s"), |date| format!("{date:#}"))
    }

    /// The seconds from its origin to that of `other`; 0 if either has none, and `None` if the calendars differ.
    pub fn offset(&self, other: &Self) -> Option<f64> {
        match (self.origin, other.origin) {
            (Some((calendar, origin)), Some((others, later))) => {
                (calendar == others).then(|| (later - origin).seconds())
            }
            _ => Some(0.0),
        }
    }
}

impl Archive {
    /// From CF's `time`, or else from MPAS's `xtime`.
    pub fn timeline(&self) -> Result<Option<Timeline>> {
        if let Some(timeline) = self.counted_times()? { Ok(Some(timeline)) } else { self.written_times() }
    }

    fn counted_times(&self) -> Result<Option<Timeline>> {
        let Some(time) = self.variable("time") else { return Ok(None) };
        let is_numeric = !matches!(time.storage, Storage::Characters | Storage::Other);
        let stored = self.dataset.file.variable(&time.name);
        let attribute = |name| stored.as_ref()?.attribute_value(name)?.ok().and_then(text);
        // With a calendar that CF lacks, only Omega's own attribute has the origin.
        let units = attribute("Units").filter(|_| time.units == "s").unwrap_or(time.units.clone());
        let (unit, origin) = units.split_once(" since ").unwrap_or((&units, ""));
        let unit = if matches!(unit, "" | "s") { Unit::named("seconds") } else { Unit::named(unit) };
        let Some(unit) = unit.and_then(Unit::length) else { return Ok(None) };
        if !is_numeric || time.axes.len() != 1 || time.axes[0].role != Role::Time {
            return Ok(None);
        }
        let name = attribute("calendar").unwrap_or_default();
        let calendar = CALENDARS.into_iter().find(|calendar| calendar.answers_to(&name));
        let calendar = calendar.unwrap_or(Calendar::Gregorian);
        let seconds = Vec::from_iter(self.read_whole(time)?.iter().map(|count| count * unit.seconds()));
        let origin = calendar.parse(origin).ok().map(|origin| (calendar, origin));
        let is_sound = seconds.iter().all(|seconds| seconds.abs() < 1e18);
        Ok(is_sound.then(|| Timeline { name: time.name.clone(), seconds, origin }))
    }

    fn written_times(&self) -> Result<Option<Timeline>> {
        let Some(xtime) = self.variable("xtime").or(self.variable("xtime_endMonthly")) else { return Ok(None) };
        let (Storage::Characters, [records, letters]) = (xtime.storage, &xtime.axes[..]) else { return Ok(None) };
        let is_gregorian = self.attribute("config_calendar_type").is_some_and(|name| name == "gregorian");
        let calendar = if is_gregorian { Calendar::Gregorian } else { Calendar::NoLeap };
        let codes = self.read_whole(xtime)?;
        let dates = codes.chunks(letters.length.max(1)).map(|codes| {
            calendar.parse(String::from_iter(codes.iter().map(|&code| char::from(code as u8))).trim_matches('\0')).ok()
        });
        let instants = dates.collect::<Option<Vec<_>>>().filter(|_| records.role == Role::Time).unwrap_or_default();
        Ok(instants.first().map(|&origin| Timeline {
            name: xtime.name.clone(),
            seconds: instants.iter().map(|&instant| (instant - origin).seconds()).collect(),
            origin: Some((calendar, origin)),
        }))
    }
}
