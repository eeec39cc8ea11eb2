//! Omega's YAML configs.

#![forbid(unsafe_code)]

mod analysis;
mod case;
mod check;
mod coupled;
mod document;
mod edit;
mod error;
mod global;
mod input_streams;
mod keys;
mod kinds;
mod paths;
mod physics;
mod portable;
mod problems;
mod render;
mod resume;
mod scaling;
mod splitting;
mod stored;
mod stream_keys;
mod streams;
mod supply;
mod time;
mod tracers;
mod yaml;

pub use coupled::{CoupledConfig, Coupling, StartFrom};
pub use edit::with_setting;
pub use input_streams::{Location, RESTORING_TARGET, Source};
pub use portable::FILES;
pub use stored::{Difference, StoredConfig};
pub use stream_keys::{INITIAL_STATE, RESTART};

use document::Document;
pub use error::{Error, Result};
pub use global::Global;
use keys::*;
use omega_calendar::{Calendar, Clock, Instant};
use omega_cases::{Idealised, Specimen};
use omega_physics::{MOST_TRACERS, Settings};
use omega_streams::{Catalogue, WriteStream};
use problems::{Problems, both};
use std::fmt::Display;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use stream_keys::{MESH, VERTICAL_GRID};
use streams::Streams;
use supply::Supply;
use time::{Stop, Time};
use yaml::MAX_BYTES;

/// A config that has passed every check that needs no other file.
#[derive(Clone, Debug)]
pub struct Config {
    pub settings: Settings,
    /// In the order of the dimension NTracers.
    pub tracers: Vec<String>,
    pub outputs: Vec<WriteStream>,
    pub warnings: Vec<String>,
    /// The config's own file.
    pub path: Option<PathBuf>,
    pub ocean: Ocean,
    /// In a job that starts from a restart, this may hold the restoring target alone.
    pub initial_state: Option<Source>,
    pub restart: Option<Source>,
    /// Whether that restart must be of this run's own ocean and inputs, since the config has not chosen it.
    pub continues_own_run: bool,
    /// Whether the job resumes a run that this program's first release began, and so keeps that run's physics.
    pub keeps_former_defaults: bool,
    /// Whether the job resumes a run whose first job has judged the scheme up to this stop time.
    pub was_judged: bool,
    /// The file of InitialState, even if this job does not read it.
    pub initial_file: Option<PathBuf>,
    /// Whether a lone rank exchanges halos with itself across the periodic boundary.
    pub wraps_around: bool,
    /// Whether a scheme that amplifies waves gets a warning in place of a refusal, as in a benchmark or a test of it.
    pub accepts_growth: bool,
    /// Writes the restart that is demanded, if none of the `outputs` does.
    pub spare_restart: Option<WriteStream>,
    pub timing: Timing,
    pub wall_clock_limit: Option<std::time::Duration>,
    pub coupling: Option<Coupling>,
    time: Time,
    document: Document,
}

/// The section `Timing`.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub level: u32,
    pub all_ranks: bool,
}

/// Where the mesh, the vertical grid and the forcing come from.
#[derive(Clone, Debug)]
pub enum Ocean {
    Files { mesh: Source, vertical_grid: Source, forcing: Option<Source> },
    Global(Box<Global>),
    Idealised(Idealised),
    Workload(Specimen),
}

impl Config {
    /// Each of `overrides` is `Section.Key=value`, with the value in YAML.
    pub fn load(path: &Path, overrides: &[String]) -> Result<Self> {
        let config = Self::parse(&path.display().to_string(), &read_text(path)?, overrides)?;
        Ok(Self { path: Some(path.into()), ..config })
    }

    /// As [`Self::load`], from text. Messages call it `name`.
    pub fn parse(name: &str, text: &str, overrides: &[String]) -> Result<Self> {
        Self::of_document(Document::parse(name, text, overrides)?, None)
    }

    fn of_document(mut document: Document, coupling: Option<Coupling>) -> Result<Self> {
        let mut problems = Problems::default();
        let mut warnings = check::check(&mut document, &mut problems)?;
        input_streams::prefer_named_restart(&mut document);
        let case = problems.take(case::ocean(&document.scope()));
        problems.take(case::supply_time_step(&mut document, case.iter().flatten().next(), &mut warnings));
        let config = document.scope();
        let groups = tracers::groups(&document, &mut problems)?;
        let tracers: Vec<String> = groups.iter().flat_map(|group| group.tracers.clone()).collect();
        let settings = physics::checked_settings(&document, &tracers, &mut problems, &mut warnings)?;
        let time = problems.take(Time::new(&config)).unwrap_or_else(|| Time::stand_in(&config));
        if tracers.len() > MOST_TRACERS {
            problems.refuse(&document.name)?;
        }

        let streams = Streams {
            document: &document,
            time,
            catalogue: Catalogue::new(&groups, &settings),
            is_coupled: coupling.is_some(),
        };
        let has_case = !matches!(case, Some(None));
        let ocean = problems.take(match case {
            Some(Some(case)) => streams.refuse_input_beside_case().map(|()| Some(case)),
            Some(None) => files(&streams, &settings, &mut warnings).map(Some),
            None => Ok(None),
        });
        let state = problems.take(streams.state(has_case).and_then(|[mut initial_state, restart]| {
            if let (None, Some(restart), Some(_), false) =
                (&initial_state, &restart, &settings.tracers.restoring, has_case)
            {
                initial_state = streams.restoring_target(restart)?;
            }
            Ok([initial_state, restart])
        }));
        if let (Some(sources), false) = (&state, has_case) {
            let supply =
                Supply { document: &document, settings: &settings, tracers: &tracers, sources: sources.each_ref() };
            problems.take(supply.require(|name| supply.lists(name)));
        }
        let outputs = problems.take(both(streams.outputs(&mut warnings), streams.global_stats(&mut warnings)));
        problems.refuse(&document.name)?;
        let ((ocean, [initial_state, restart]), outputs) =
            ocean.flatten().zip(state).zip(outputs).expect("each failure is a problem");
        let outputs = [outputs.0, outputs.1].concat();
        let spare_restart = streams.spare_restart(&outputs)?;
        let is_own_pointer = |source: &Source| match &source.location {
            Location::Pointer(read) => {
                let here = |path| Path::new(".").join(path);
                let mut written = outputs.iter().chain(&spare_restart).flat_map(|it| &it.pointer);
                input_streams::is_as_default(&document, RESTART, &stream_keys::POINTER)
                    || written.any(|own| here(own) == here(read))
            }
            Location::File(_) => false,
        };
        let takes_any = matches!(config.given(&START_TYPE)?, Some(StartType::Branch | StartType::Hybrid));
        Ok(Self {
            continues_own_run: !takes_any && restart.as_ref().is_some_and(is_own_pointer),
            keeps_former_defaults: false,
            was_judged: false,
            initial_file: match streams.location(INITIAL_STATE) {
                Ok(Location::File(path)) if !has_case => Some(path),
                _ => None,
            },
            spare_restart,
            timing: Timing { level: config.get(&TIMING_LEVEL)?, all_ranks: config.get(&PRINT_ALL_RANKS)? },
            wall_clock_limit: config
                .get(&WALL_CLOCK_LIMIT)?
                .map(|limit| std::time::Duration::from_secs_f64(limit.seconds())),
            coupling,
            settings,
            tracers,
            outputs,
            warnings,
            path: None,
            ocean,
            initial_state,
            restart,
            wraps_around: false,
            accepts_growth: false,
            time,
            document,
        })
    }

    /// The config as YAML, with every default filled in.
    pub fn resolved(&self) -> String {
        render::yaml(&self.document, false)
    }

    /// Makes the job this long, whatever the config says.
    pub fn stop_after(&mut self, steps: u32) {
        self.time.stop = Stop::After(self.time.step * steps.into());
    }

    pub fn calendar(&self) -> Calendar {
        self.time.calendar
    }

    /// Whether the clock continues from the time in the restart file.
    pub fn takes_restart_time(&self) -> Result<bool> {
        Ok(self.document.scope().given(&START_TYPE)? != Some(StartType::Hybrid))
    }

    /// The steps of a job that begins at the time of a restart, or else at StartTime.
    pub fn clock(&self, restart: Option<Instant>) -> Result<Clock> {
        let lagged = self.coupling.and_then(|coupling| coupling.lagged_start());
        let (config, start) = (self.document.scope(), restart.or(lagged).unwrap_or(self.time.origin));
        if start < self.time.origin {
            let problem = format!("that is after the time of the restart, {}", self.time.calendar.date(start));
            return Err(config.error(&START_TIME, problem));
        }
        let clock = self.time.clock(&config, start)?;
        // The start of a job that reads a restart is known only with that.
        if restart.is_some() || self.restart.is_none() {
            input_streams::require_lasting(&self.document, &clock)?;
        }
        analysis::check_periods(&config, &clock).map(|()| clock)
    }

    /// Blames the key or section at `path`, with its line and value.
    pub fn error(&self, path: &str, problem: impl Display) -> Error {
        Error::Config(self.document.describe(path, self.document.root.at(path), problem))
    }
}

fn read_text(path: &Path) -> Result<String> {
    let (name, mut bytes) = (path.display(), Vec::new());
    std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)).map_err(
        |cause| {
            let hint = if cause.kind() == ErrorKind::NotFound { "; omega init writes one" } else { "" };
            Error::Config(format!("{name}: cannot read the config: {cause}{hint}"))
        },
    )?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::Config(format!("{name}: not a config: it is larger than {} MiB", MAX_BYTES >> 20)));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn files(streams: &Streams, settings: &Settings, warnings: &mut Vec<String>) -> Result<Ocean> {
    let reason = "every run without a Case needs this stream";
    let grids = both(streams.required(MESH, reason), streams.required(VERTICAL_GRID, reason));
    let ((mesh, vertical_grid), forcing) =
        both(grids, streams.forcing(settings.momentum.wind_stress.is_some(), warnings))?;
    Ok(Ocean::Files { mesh, vertical_grid, forcing })
}

/// `configs/Default.yml`: every key with its default and its line of help.
pub fn default_yaml() -> Result<String> {
    Ok(render::yaml(&Document::parse("Default.yml", "Omega:", &[])?, true))
}

/// The manual's tables of keys.
pub fn key_tables() -> String {
    render::markdown()
}

/// The manual's tables of fields: those of the default config.
pub fn field_tables() -> Result<String> {
    let config = Config::parse("Default.yml", "Omega:", &[])?;
    let groups = tracers::groups(&config.document, &mut Problems::default())?;
    Ok(Catalogue::new(&groups, &config.settings).markdown())
}

/// A length with its unit, as a key takes it, in m.
pub fn parse_length(text: &str) -> std::result::Result<f64, String> {
    kinds::Kind::parse(&kinds::Length, text)
}
