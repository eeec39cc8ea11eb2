//! When a file's records are (CF, sections 4.4 and 7.1).

use super::{Coordinate, Dataset, Packing, Role, Storage, Unit, Variable};
use crate::names::LINEAGE;
use crate::{Context, Result};
use netcdf::types::NcVariableType;
use omega_calendar::{Alarm, Calendar, Date, Instant, Interval, Period};

/// The first day of the Gregorian calendar. Before it, CF's `standard` calendar is the Julian one.
const REFORM: &str = "1582-10-15";

/// Bounds the search for the period of a mean that has lost its bounds.
const MOST_MONTHS: i128 = 1 << 16;

/// Times within this many seconds are equal, as in Omega. A double resolves no finer after a few thousand years.
pub const SAME_TIME: f64 = 1e-5;

/// The times of a file's records.
#[derive(Clone, Debug)]
pub struct Timeline {
    /// The variables that it comes from.
    pub names: Vec<String>,
    /// The time of each record since the origin. For a mean it is the middle of its period.
    pub seconds: Vec<f64>,
    /// The start and the end of each record's period, if the records are means.
    pub periods: Option<Vec<[f64; 2]>>,
    pub origin: Option<(Calendar, Instant)>,
}

/// A time coordinate as it is written.
pub(crate) struct TimeCoordinate<'a> {
    pub variable: &'a Variable,
    /// The length of its unit in s.
    pub unit: f64,
    pub seconds: Vec<f64>,
    /// `None` if the units name no date, and an error if that date or its calendar cannot be read.
    pub origin: Option<Result<(Calendar, Instant), String>>,
}

/// A time coordinate in the calendar of a run.
pub(crate) struct TimeAxis {
    pub origin: Instant,
    pub unit: Interval,
    pub records: Vec<Instant>,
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

    /// A year, a month or a day by its own name, as in `2001-01`, and any other period by its first and its last.
    pub fn describe_period(&self, [start, end]: [f64; 2]) -> String {
        let [from, to] = [start, end].map(|seconds| self.describe(seconds));
        let last = self.describe(end - 1.0);
        for beginning in ["-01-01 00:00:00", "-01 00:00:00", " 00:00:00"] {
            if let (Some(first), true) = (from.strip_suffix(beginning), to.ends_with(beginning) && end - start >= 1.0) {
                let last = &last[..last.len() - beginning.len()];
                return if first == last { first.into() } else { format!("{first} to {last}") };
            }
        }
        format!("{from} to {to}")
    }

    /// The seconds from its origin to that of `other`; 0 if either has none, and `None` if the calendars differ.
    pub fn offset(&self, other: &Self) -> Option<f64> {
        let Some(((calendar, origin), (others, later))) = self.origin.zip(other.origin) else { return Some(0.0) };
        (calendar == others).then(|| (later - origin).seconds())
    }

    /// When each record was complete.
    pub fn ends(&self) -> Vec<f64> {
        self.periods.as_ref().map_or(self.seconds.clone(), |periods| periods.iter().map(|&[_, end]| end).collect())
    }

    fn with_periods(self, periods: Option<Vec<[f64; 2]>>) -> Self {
        let middles = periods.as_ref().map(|periods| periods.iter().map(|&[start, end]| start.midpoint(end)).collect());
        Self { seconds: middles.unwrap_or(self.seconds), periods, ..self }
    }

    /// The bounds of the period that ends at `end`.
    fn period_until(&self, end: f64, period: Period) -> Option<[f64; 2]> {
        if let Some(length) = period.length() {
            return Some([end - length.seconds(), end]);
        }
        let (calendar, origin) = self.origin?;
        let start = Alarm::new(calendar, origin + Interval::from_seconds(end).ok()?, period).ok()?.due(-1).ok()?;
        Some([(start - origin).seconds(), end])
    }

    /// The bounds of the period that has this `middle`.
    fn period_around(&self, middle: f64, period: Period) -> Option<[f64; 2]> {
        let lengths = match (period.length(), period.months()) {
            (Some(length), _) => vec![length.seconds()],
            (None, months) if months > MOST_MONTHS => return None,
            (None, months) => Vec::from_iter((28 * months..=31 * months).map(|days| 86_400.0 * days as f64)),
        };
        let periods = lengths.into_iter().filter_map(|length| self.period_until(middle + 0.5 * length, period));
        let periods = periods.filter(|[start, end]| (start.midpoint(*end) - middle).abs() < 1e-3);
        periods.min_by_key(|&[start, _]| !self.is_regular(start, period))
    }

    /// Whether a period would begin at `start` if the first had begun at the origin, or with a month.
    fn is_regular(&self, start: f64, period: Period) -> bool {
        let begins_a_month = || self.describe(start).ends_with("-01 00:00:00");
        period.length().map_or_else(begins_a_month, |length| start % length.seconds() == 0.0)
    }

    /// The periods of means that lack bounds. This program gives each the time of its period's middle, and Omega that of its end.
    fn periods_of(&self, span: Period, are_surely_middles: bool) -> Option<Vec<[f64; 2]>> {
        let all = |period: fn(&Self, f64, Period) -> _| self.seconds.iter().map(move |&time| period(self, time, span));
        let are_regular =
            || all(Self::period_around).all(|it| it.is_some_and(|[start, _]| self.is_regular(start, span)));
        all(if are_surely_middles || are_regular() { Self::period_around } else { Self::period_until }).collect()
    }
}

impl Dataset {
    /// The times from CF's time coordinate, or else from MPAS's `xtime`.
    pub fn timeline(&self) -> Result<Option<Timeline>> {
        let is_sound = |seconds: &f64| seconds.abs() < 1e18;
        let counts = self.time_coordinate(Calendar::Gregorian)?.filter(|counts| counts.seconds.iter().all(is_sound));
        let Some(counts) = counts else { return self.xtime_timeline() };
        let (variable, bounds) = (counts.variable, self.bounds(counts.variable));
        let names = [variable].into_iter().chain(bounds).map(|variable| variable.name.clone()).collect();
        let periods = bounds.map(|bounds| self.periods(&counts, bounds)).transpose()?.flatten();
        let origin = counts.origin.and_then(std::result::Result::ok);
        let timeline = Timeline { names, seconds: counts.seconds, periods: None, origin };
        // A selection of variables leaves the bounds behind, but a mean has its period in its name.
        let periods = periods.or_else(|| {
            let (_, period) = self.variables.iter().find_map(|mean| mean.name.split_once("_TimeMean"))?;
            let had_bounds = variable.attribute("bounds").is_some() || self.attribute(LINEAGE).is_some();
            timeline.periods_of(Period::named(period)?, had_bounds)
        });
        let is_whole = |periods: &Vec<[f64; 2]>| {
            periods.len() == timeline.seconds.len() && periods.as_flattened().iter().all(is_sound)
        };
        let periods = periods.filter(is_whole);
        Ok(Some(timeline.with_periods(periods)))
    }

    /// `None` unless the file counts its records in a unit of time since some date.
    pub(crate) fn time_axis(&self, calendar: Calendar) -> Result<Option<TimeAxis>> {
        let Some(TimeCoordinate { variable, unit, seconds, origin: Some(origin) }) = self.time_coordinate(calendar)?
        else {
            return Ok(None);
        };
        let name = variable.text("calendar");
        let origin = match origin {
            Ok((own, origin)) if own == calendar => origin,
            Ok(_) => refuse!(self, "its calendar is {name}, but CalendarType is {calendar}"),
            Err(problem) => return Err(self.error(problem)),
        };
        let interval = |seconds: f64| {
            Interval::from_seconds(seconds)
                .map_err(|_| self.error(format!("time holds {:e}, which is no time", seconds / unit)))
        };
        let records = seconds.into_iter().map(|seconds| Ok(origin + interval(seconds)?)).collect::<Result<_>>()?;
        Ok(Some(TimeAxis { origin, unit: interval(unit)?, records }))
    }

    /// The variable that holds the bounds of each cell of a coordinate.
    pub(crate) fn bounds(&self, coordinate: &Variable) -> Option<&Variable> {
        self.named(&coordinate.text("bounds")).filter(|bounds| {
            let fits = |(two, own): (&super::Axis, _)| two.length == 2 && coordinate.axes == own;
            bounds.holds_numbers() && bounds.axes.split_last().is_some_and(fits)
        })
    }

    /// The periods in s since the origin of `time`. The `bounds` have its units and its calendar, unless they give their own.
    fn periods(&self, time: &TimeCoordinate, bounds: &Variable) -> Result<Option<Vec<[f64; 2]>>> {
        let mut bounds = bounds.clone();
        let is_inherited = |name: &str| name == "calendar" || name == "Units" && bounds.units.is_empty();
        let inherited = Vec::from_iter(time.variable.attributes.iter().filter(|(name, _)| is_inherited(name)).cloned());
        bounds.attributes.extend(inherited);
        if Unit::is_unstated(&bounds.units) {
            bounds.units = time.variable.units.clone();
        }
        let Some(TimeCoordinate { seconds, origin, .. }) = self.decode_time(&bounds, Calendar::Gregorian)? else {
            return Ok(None);
        };
        let offset = match (origin, &time.origin) {
            (Some(Ok((calendar, own))), Some(Ok((times, origin)))) if calendar == *times => (own - *origin).seconds(),
            (Some(_), _) if bounds.units != time.variable.units => return Ok(None),
            _ => 0.0,
        };
        Ok(Some(seconds.chunks(2).map(|ends| [ends[0].min(ends[1]) + offset, ends[0].max(ends[1]) + offset]).collect()))
    }

    /// `None` unless the records have a coordinate in a unit of time. A file that names no calendar has `assumed`.
    pub(crate) fn time_coordinate(&self, assumed: Calendar) -> Result<Option<TimeCoordinate<'_>>> {
        let is_time = |variable: &&Variable| match &variable.axes[..] {
            [axis] => axis.role == Role::Time && variable.holds_numbers(),
            // A selection of one record leaves its time without a dimension.
            [] => variable.holds_numbers() && self.variables.iter().all(|other| other.length(Role::Time).is_none()),
            _ => false,
        };
        let coordinates = self.dimensions.iter().filter_map(|dimension| self.coordinate(&dimension.name));
        let by_kind = coordinates.filter(|&(_, kind)| kind == Coordinate::Time).map(|(variable, _)| variable);
        let by_standard_name = self.variables.iter().filter(|variable| variable.standard_name() == "time");
        let variable = self.variable("time").into_iter().chain(by_kind).chain(by_standard_name).find(is_time);
        variable.map_or(Ok(None), |variable| self.decode_time(variable, assumed))
    }

    fn decode_time<'a>(&self, variable: &'a Variable, assumed: Calendar) -> Result<Option<TimeCoordinate<'a>>> {
        // With a calendar that CF lacks, only Omega's own attribute has the origin.
        let spellings = [variable.units.clone(), variable.text("Units")];
        let (unit, date) = spellings.iter().find_map(|units| split_at_date(units)).unwrap_or((&variable.units, ""));
        let name = variable.text("calendar").to_lowercase();
        let calendar = if name.is_empty() { Some(assumed) } else { name.parse().ok() };
        let length = |unit: &str| Some(Unit::parse(unit)?.conversion_to(Unit::parse("s")?)?.of(1.0));
        let length = if Unit::is_unstated(unit) { Some(1.0) } else { length(unit) };
        let months =
            ["month", "year"].into_iter().zip([1.0, 12.0]).find(|(name, _)| unit.to_lowercase().starts_with(name));
        let unit = match (length, months, calendar) {
            (None, ..) => return Ok(None),
            (_, Some((_, months)), Some(Calendar::Day360)) => months * 30.0 * 86_400.0,
            (Some(length), ..) => length,
        };
        let records = variable.axes.first().map_or(1, |axis| axis.length);
        omega_mesh::require_memory("time", 64.0 * records as f64).map_err(|cause| self.error(cause))?;
        let mut seconds = self.read_packed(variable, &variable.extents())?;
        Packing { valid: None, ..self.packing(variable)? }.unpack(&mut seconds);
        seconds.iter_mut().for_each(|count| *count = in_seconds(*count, unit));

        let origin = (!date.is_empty()).then(|| {
            let units = || format!("{}:units is \"{}\"", variable.name, variable.units);
            let calendar = calendar.ok_or_else(|| format!("its calendar is {name}, which is not known here"))?;
            if months.is_some() && calendar != Calendar::Day360 {
                return Err(format!("{}, but months and years have no fixed length", units()));
            }
            let origin = timestamp(calendar, date).map_err(|cause| format!("{}: {cause}", units()))?;
            // Omega's `gregorian` is proleptic. Others count modern dates from a Julian one, as in "hours since 1-1-1".
            let reform = Calendar::Gregorian.parse(REFORM).expect("it is a date");
            let is_mixed = calendar == Calendar::Gregorian && name != "proleptic_gregorian" && !self.is_output();
            let is_modern = seconds.first().is_some_and(|&first| first >= (reform - origin).seconds());
            // The year 0 of the Julian calendar begins two days before that of the Gregorian.
            let julian = timestamp(Calendar::Julian, date).map(|origin| origin + Interval::DAY * -2);
            Ok((calendar, julian.ok().filter(|_| is_mixed && is_modern && origin < reform).unwrap_or(origin)))
        });
        Ok(Some(TimeCoordinate { variable, unit, seconds, origin }))
    }

    /// MPAS's calendar, which is `noleap` unless the file says otherwise.
    pub(crate) fn mpas_calendar(&self) -> Result<Calendar> {
        let name = self.attribute("config_calendar_type").unwrap_or("noleap".into()).to_lowercase();
        name.parse().map_err(|_| self.error(format!("config_calendar_type is {name}, which is not known here")))
    }

    /// The text of each record of a variable such as MPAS's `xtime`.
    pub(crate) fn text_dates(&self, name: &str) -> Result<Vec<String>> {
        let Some(dates) = self.variable(name) else { return Ok(Vec::new()) };
        if dates.kind == NcVariableType::String && dates.axes.iter().all(|axis| axis.role == Role::Time) {
            let (stored, records) = (self.stored(dates)?, dates.length(Role::Time).unwrap_or(1));
            let text =
                |record| stored.get_string(&vec![record; dates.axes.len()][..]).context(self.path(), &dates.name);
            return (0..records).map(|record| Ok(text(record)?.trim().to_owned())).collect();
        } else if dates.storage != Storage::Characters {
            return Ok(Vec::new());
        }
        let text = |codes: &[f64]| String::from_iter(codes.iter().map(|&code| char::from(code as u8)));
        let letters = dates.axes.last().map_or(1, |letters| letters.length.max(1));
        Ok(self.read_whole(dates)?.chunks(letters).map(|codes| text(codes).trim_matches([' ', '\0']).into()).collect())
    }

    fn xtime_timeline(&self) -> Result<Option<Timeline>> {
        let Ok(calendar) = self.mpas_calendar() else { return Ok(None) };
        let instants = |name: &str| -> Result<Option<(String, Vec<Instant>)>> {
            let dates = self.variable(name).filter(|dates| dates.length(Role::Time).is_some());
            let instants =
                self.text_dates(name)?.iter().map(|date| calendar.parse(date).ok()).collect::<Option<Vec<_>>>();
            Ok(dates.map(|dates| dates.name.clone()).zip(instants.filter(|instants| !instants.is_empty())))
        };
        // MPAS's means have a pair such as xtime_startMonthly and xtime_endMonthly.
        let period =
            self.variables.iter().find_map(|variable| variable.name.strip_prefix("xtime_end")).unwrap_or_default();
        let [starts, ends] = ["start", "end"].map(|end| instants(&format!("xtime_{end}{period}")));
        let (starts, ends) = (starts?, ends?.or(instants("xtime")?));
        let Some((name, ends)) = ends else { return Ok(None) };
        let starts = starts.filter(|(_, starts)| starts.len() == ends.len());
        let origin = starts.as_ref().map_or(ends[0], |(_, starts)| starts[0]);
        let since = |instant: &Instant| (*instant - origin).seconds();
        let periods =
            starts.as_ref().map(|(_, starts)| starts.iter().zip(&ends).map(|(a, b)| [a, b].map(since)).collect());
        let names = [name].into_iter().chain(starts.map(|(name, _)| name)).collect();
        let (seconds, origin) = (ends.iter().map(since).collect(), Some((calendar, origin)));
        Ok(Some(Timeline { names, seconds, periods: None, origin }.with_periods(periods)))
    }
}

/// A count of days is exact only to its last bit, which in the year 2000 is 10 µs.
fn in_seconds(count: f64, unit: f64) -> f64 {
    if unit <= 1.0 { count * unit } else { (1e3 * count * unit).round() / 1e3 }
}

/// The unit and the date of "days since 1990-1-1".
fn split_at_date(units: &str) -> Option<(&str, &str)> {
    let lower = units.to_ascii_lowercase();
    let (at, word) =
        [" since ", " after ", " from ", " ref ", "@"].into_iter().find_map(|word| Some((lower.find(word)?, word)))?;
    Some((units[..at].trim(), units[at + word.len()..].trim()))
}

/// UDUNITS also takes a date that is cut short or has no hyphens, and a time zone after the time of day.
fn timestamp(calendar: Calendar, text: &str) -> Result<Instant, omega_calendar::Error> {
    let (date, clock) = text.split_once([' ', 'T', '_']).unwrap_or((text, ""));
    let date = match (date.matches('-').count(), date.len()) {
        (0, 8) if date.is_ascii() => format!("{}-{}-{}", &date[..4], &date[4..6], &date[6..]),
        (0, ..=4) => format!("{date}-1-1"),
        (1, _) => format!("{date}-1"),
        _ => date.into(),
    };
    let clock = clock.trim().trim_end_matches("GMT");
    let (clock, zone) =
        clock.split_at(clock.find(['+', '-', ' ']).filter(|_| !clock.ends_with("UTC")).unwrap_or(clock.len()));
    let (zone, sign) = (zone.trim().trim_start_matches(['+', '-']), if zone.contains('-') { 1 } else { -1 });
    let packed = zone.split_at_checked(zone.len().saturating_sub(2)).filter(|_| zone.len() > 2);
    let (hours, minutes) = zone.split_once(':').or(packed).unwrap_or((zone, ""));
    let [hours, minutes] = [hours, minutes].map(|digits| format!("0{digits}").parse::<u8>().map(i128::from));
    let minutes = hours.and_then(|hours| Ok(60 * hours + minutes?)).map_err(|_| omega_calendar::Error::NotAnInstant)?;
    Ok(calendar.parse(&format!("{date} {clock}"))? + Interval::MINUTE * (sign * minutes))
}
