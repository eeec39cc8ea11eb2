//! A config whose clock is a coupler's.

use crate::analysis::STATS_FIELDS;
use crate::defaults::complete_document;
use crate::document::{Document, read_text};
use crate::time::*;
use crate::yaml::Node;
use crate::{Config, Error, Result};
use omega_calendar::Interval;
use omega_physics::Input;
use omega_physics::keys::{TIME_STEP, WIND};
use std::path::Path;

/// What a coupled ocean is built from.
#[derive(Clone, Debug)]
pub struct CoupledConfig {
    pub config: Config,
    pub coupling: Coupling,
}

impl CoupledConfig {
    /// As [`Config::load`]. The surface stress is on unless the config turns it off, and needs no stream Forcing.
    pub fn load(path: &Path, overrides: &[String], coupling: Coupling) -> Result<Self> {
        let mut this = Self::parse(&path.display().to_string(), &read_text(path)?, overrides, coupling)?;
        this.config.path = Some(path.into());
        Ok(this)
    }

    /// As [`Self::load`], from text. Messages call it `name`.
    pub fn parse(name: &str, text: &str, overrides: &[String], coupling: Coupling) -> Result<Self> {
        Self::of_document(complete_document(name, text, overrides)?, coupling, None)
    }

    /// As [`Self::parse`], with the ocean of [`Config::with_arrays`].
    pub fn with_arrays(name: &str, text: &str, overrides: &[String], coupling: Coupling, input: Input) -> Result<Self> {
        Self::of_document(complete_document(name, text, overrides)?, coupling, Some(input))
    }

    fn of_document(mut document: Document, coupling: Coupling, mut input: Option<Input>) -> Result<Self> {
        let Coupling { calendar, interval, start_from, .. } = coupling;
        let [start, stop] = [coupling.start, coupling.stop].map(|time| calendar.date(time));
        if coupling.stop <= coupling.start {
            return Err(Error::Coupling(format!("the stop time, {stop}, is not after the start time, {start}")));
        }
        let start_type = match (start_from, document.scope().given(&START_TYPE)) {
            (StartFrom::Restart, Ok(Some(StartType::Branch))) => "Branch",
            (StartFrom::Restart, _) => "Continue",
            _ => "StartUp",
        };
        let clock = [
            (CALENDAR.path, calendar.name()),
            (START_TYPE.path, start_type),
            (START_TIME.path, &start.to_string()),
            (STOP_TYPE.path, "AtTime"),
            (STOP_CRITERION.path, &stop.to_string()),
            (STOP_TIME.path, "none"),
            (RUN_DURATION.path, "none"),
        ];
        clock.iter().try_for_each(|(key, value)| document.set(&format!("{key}={value}")))?;
        document.root.set_default(WIND.path, Node::builtin("true"));
        // Arrays without a stress are calm until the first import.
        if let (Some(input), Ok(true)) = (&mut input, document.scope().get(&WIND)) {
            input.forcing.zero_by_default(omega_physics::WIND_STRESS, input.mesh.cells.points.count());
        }
        let config = Config::of_document(document, Some(coupling), input.map(Into::into))?;
        let is_whole = interval > Interval::ZERO && interval.split(config.time.step).1 == Interval::ZERO;
        let problem = format!("the coupling interval, {interval}, must be one or more whole steps");
        config.document.scope().require(is_whole, &TIME_STEP, problem).map(|()| Self { config, coupling })
    }

    /// Why the model cannot take a surface stress, if it cannot.
    pub fn stress_refusal(&self) -> Option<String> {
        let remark = || self.config.document.scope().remark(&WIND, "the imported stress would have no effect");
        let mut fields = self.config.outputs.iter().flat_map(|stream| &stream.contents).map(|field| field.name());
        let has_statistics = fields.any(|name| name.starts_with("SfcStress") && name.contains("_Spatial"));
        let stale = || self.config.document.scope().remark(&STATS_FIELDS, "an imported stress can have no statistics");
        (!self.config.settings.momentum.wind.is_on).then(remark).or_else(|| has_statistics.then(stale))
    }
}
