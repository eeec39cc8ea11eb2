//! The section `TimeIntegration`: when a run starts and stops.

use crate::Result;
use crate::document::Scope;
use crate::error::both;
use crate::kinds::*;
use omega_calendar::{Calendar, Clock, Instant, Interval};
use omega_keys::{spelling::letters, *};
use omega_physics::keys::TIME_STEP;
use strum::VariantNames;

keys! { KEYS;
    CALENDAR: Calendar = "TimeIntegration.CalendarType", Lacking(CALENDARS, &["Custom"]), ["No Leap"], "The calendar of every date";
    START_TIME: String = "TimeIntegration.StartTime", INSTANT, ["0001-01-01_00:00:00"], "The origin of the time axis and of all periodic output";
    STOP_TIME: Option<String> = "TimeIntegration.StopTime", OrNone(INSTANT), ["0001-01-01_02:00:00"], "The run ends with the first step that reaches this";
    RUN_DURATION: Option<String> = "TimeIntegration.RunDuration", OrNone(Text("a duration above 0")), ["none"], "Overrides StopTime; counts from StartTime, even after a restart. It may be in years with No Leap or 360 Day, and in months with 360 Day";
    WALL_CLOCK_LIMIT: Option<Interval> = "TimeIntegration.WallClockLimit", OrNone(Duration), ["none"], "The first step that ends this long after the program started writes a restart and ends the job";
    START_TYPE: StartType = "TimeIntegration.StartType", START_TYPES, [], "StartUp reads InitialState, and the others RestartRead. Continue takes only a restart of the same run, Branch takes any restart, and Hybrid takes any and starts the clock at StartTime";
    STOP_TYPE: StopType = "TimeIntegration.StopType", Choice(&[("AtTime", StopType::AtTime), ("AfterDuration", StopType::AfterDuration)]), [], "With StopCriterion, in place of StopTime and RunDuration";
    STOP_CRITERION: String = "TimeIntegration.StopCriterion", Text("an instant or a duration"), [], "When to stop; a duration counts from the start of this job, or with --resume from that of the job it resumes";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, VariantNames)]
#[strum(ascii_case_insensitive)]
pub enum StartType {
    StartUp,
    Continue,
    Branch,
    Hybrid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopType {
    AtTime,
    AfterDuration,
}

const fn named(calendar: Calendar) -> (&'static str, Calendar) {
    (calendar.name(), calendar)
}

const CALENDARS: Choice<Calendar> = Choice(&[
    named(Calendar::NoLeap),
    named(Calendar::Gregorian),
    named(Calendar::Julian),
    named(Calendar::Day360),
    named(Calendar::JulianDay),
    named(Calendar::ModifiedJulianDay),
    named(Calendar::Seconds),
]);
const START_TYPES: Parsed<StartType> = Parsed("one of ", &[StartType::VARIANTS], |text| letters(text).parse().ok());

#[derive(Clone, Copy, Debug)]
pub struct Time {
    pub calendar: Calendar,
    /// StartTime.
    pub origin: Instant,
    pub step: Interval,
    pub stop: Stop,
}

#[derive(Clone, Copy, Debug)]
pub enum Stop {
    At(Instant),
    /// Counted from the start of the job.
    After(Interval),
}

pub fn instant(config: &Scope, calendar: Calendar, key: &Key<String>) -> Result<Instant> {
    calendar.parse(&config.get(key)?).map_err(|cause| config.error(key, cause))
}

/// The `text` of a `key` that gives the length of the run.
fn duration<T>(config: &Scope, calendar: Calendar, key: &Key<T>, text: &str) -> Result<Interval> {
    Duration::positive(text, calendar.parse_duration(text)).map_err(|cause| config.error(key, cause))
}

impl Time {
    pub(crate) fn new(config: &Scope) -> Result<Self> {
        let calendar = config.get(&CALENDAR)?;
        let origin = instant(config, calendar, &START_TIME);
        let stop = Self::stop(config, calendar, origin.as_ref().copied().unwrap_or_default());
        let (origin, stop) = both(origin, stop)?;
        let step = config.get(&TIME_STEP);
        let time = Self { calendar, origin, step: *step.as_ref().unwrap_or(&Interval::DAY), stop };
        both(step, time.clock(config, origin)).map(|_| time)
    }

    /// What the streams are checked with if [`Self::new`] has failed.
    pub(crate) fn fallback(config: &Scope) -> Self {
        let calendar = config.get(&CALENDAR).unwrap_or(Calendar::Gregorian);
        let origin = instant(config, calendar, &START_TIME).unwrap_or_default();
        Self { calendar, origin, step: Interval::DAY, stop: Stop::After(Interval::DAY) }
    }

    fn stop(config: &Scope, calendar: Calendar, origin: Instant) -> Result<Stop> {
        let stop_time = config.get(&STOP_TIME)?.map(|text| calendar.parse(&text));
        let stop_time = stop_time.transpose().map_err(|cause| config.error(&STOP_TIME, cause))?;
        match (config.given(&STOP_TYPE)?, config.get(&RUN_DURATION)?, stop_time) {
            (Some(StopType::AtTime), None, None) => instant(config, calendar, &STOP_CRITERION).map(Stop::At),
            (Some(StopType::AfterDuration), None, None) => {
                duration(config, calendar, &STOP_CRITERION, &config.get(&STOP_CRITERION)?).map(Stop::After)
            }
            (Some(_), ..) => Err(config.error(&STOP_TYPE, "StopTime or RunDuration is given too; keep one form")),
            _ if config.given(&STOP_CRITERION)?.is_some() => Err(config.error(&STOP_CRITERION, "it needs StopType")),
            // RunDuration counts from StartTime, even after a restart.
            (None, Some(text), _) => Ok(Stop::At(origin + duration(config, calendar, &RUN_DURATION, &text)?)),
            (None, None, Some(time)) => Ok(Stop::At(time)),
            (None, None, None) => Err(config.error(&STOP_TIME, "so is RunDuration, and the run would never end")),
        }
    }

    /// The stop time of a job that begins at `start`.
    pub(crate) fn end(&self, start: Instant) -> Instant {
        match self.stop {
            Stop::At(time) => time,
            Stop::After(duration) => start + duration,
        }
    }

    /// The steps of a job that begins at `start`.
    pub(crate) fn clock(&self, config: &Scope, start: Instant) -> Result<Clock> {
        let length = self.end(start) - start;
        if length <= Interval::ZERO {
            let from = if start == self.origin { "StartTime" } else { "the time of the restart" };
            let problem = format!("the run would end at or before {from}, which is {}", self.calendar.date(start));
            return Err(match (config.given(&STOP_TYPE)?, config.get(&RUN_DURATION)?) {
                (Some(_), _) => config.error(&STOP_CRITERION, problem),
                (None, Some(_)) => config.error(&RUN_DURATION, format!("it counts from StartTime, so {problem}")),
                (None, None) => config.error(&STOP_TIME, problem),
            });
        }
        let steps = length.div_ceil(self.step).try_into();
        let steps = steps.map_err(|_| config.error(&TIME_STEP, "the run has too many steps"))?;
        Ok(Clock { calendar: self.calendar, origin: self.origin, start, step: self.step, steps })
    }
}

/// What the coupler decides. It takes the place of the config's calendar, start and stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coupling {
    pub calendar: Calendar,
    /// When the case began, in this job or an earlier one: the origin of the time axis and of all periodic output.
    pub start: Instant,
    pub stop: Instant,
    /// A whole number of the config's time steps.
    pub interval: Interval,
    pub start_from: StartFrom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartFrom {
    /// The stream InitialState or the built-in case, at the start time.
    InitialState,
    /// The initial state, one interval after the start time. That is E3SM's startup run, in which the ocean lags.
    InitialStateLagged,
    /// The stream RestartRead, at the time in its file. That is E3SM's continue run and its branch run.
    Restart,
}
