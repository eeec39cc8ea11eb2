//! When a run starts and stops.

use crate::Result;
use crate::document::Scope;
use crate::keys::*;
use crate::kinds::{Duration, Key};
use crate::problems::both;
use omega_calendar::{Calendar, Clock, Instant, Interval};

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
        let (origin, stop) = both(instant(config, calendar, &START_TIME), Self::stop(config, calendar))?;
        // RunDuration counts from StartTime, even after a restart.
        let stop = match (stop, config.get(&RUN_DURATION)?) {
            (Stop::After(duration), Some(_)) => Stop::At(origin + duration),
            (stop, _) => stop,
        };
        let step = config.get(&TIME_STEP);
        let time = Self { calendar, origin, step: *step.as_ref().unwrap_or(&Interval::DAY), stop };
        both(step, time.clock(config, origin)).map(|_| time)
    }

    /// What the streams are checked with if [`Self::new`] has failed.
    pub(crate) fn stand_in(config: &Scope) -> Self {
        let calendar = config.get(&CALENDAR).unwrap_or(Calendar::Gregorian);
        let origin = instant(config, calendar, &START_TIME).unwrap_or_default();
        Self { calendar, origin, step: Interval::DAY, stop: Stop::After(Interval::DAY) }
    }

    fn stop(config: &Scope, calendar: Calendar) -> Result<Stop> {
        let stop_time = config.get(&STOP_TIME)?.map(|text| calendar.parse(&text));
        let stop_time = stop_time.transpose().map_err(|cause| config.error(&STOP_TIME, cause))?;
        Ok(match (config.given(&STOP_TYPE)?, config.get(&RUN_DURATION)?, stop_time) {
            (Some(StopType::AtTime), None, None) => Stop::At(instant(config, calendar, &STOP_CRITERION)?),
            (Some(StopType::AfterDuration), None, None) => {
                Stop::After(duration(config, calendar, &STOP_CRITERION, &config.get(&STOP_CRITERION)?)?)
            }
            (Some(_), ..) => {
                return Err(config.error(&STOP_TYPE, "StopTime or RunDuration is given too; keep one form"));
            }
            _ if config.given(&STOP_CRITERION)?.is_some() => {
                return Err(config.error(&STOP_CRITERION, "it needs StopType"));
            }
            (None, Some(text), _) => Stop::After(duration(config, calendar, &RUN_DURATION, &text)?),
            (None, None, Some(time)) => Stop::At(time),
            (None, None, None) => {
                return Err(config.error(&STOP_TIME, "so is RunDuration, and the run would never end"));
            }
        })
    }

    /// The steps of a job that begins at `start`.
    pub(crate) fn clock(&self, config: &Scope, start: Instant) -> Result<Clock> {
        let length = match self.stop {
            Stop::At(time) => time - start,
            Stop::After(duration) => duration,
        };
        if length <= Interval::ZERO {
            let from = if start == self.origin { "StartTime" } else { "the time of the restart" };
            let problem = format!("the run would end at or before {from}, which is {}", self.calendar.date(start));
            return Err(match (config.given(&STOP_TYPE)?, config.get(&RUN_DURATION)?) {
                (Some(_), _) => config.error(&STOP_CRITERION, problem),
                (None, Some(_)) => config.error(&RUN_DURATION, format!("it counts from StartTime, so {problem}")),
                (None, None) => config.error(&STOP_TIME, problem),
            });
        }
        let steps = length
            .div_ceil(self.step)
            .try_into()
            .map_err(|_| config.error(&TIME_STEP, "the run has too many steps"))?;
        Ok(Clock { calendar: self.calendar, origin: self.origin, start, step: self.step, steps })
    }
}
