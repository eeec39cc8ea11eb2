//! A config that has been read and checked.

use crate::defaults::complete_document;
use crate::document::{Document, read_text};
use crate::error::Problems;
use crate::ocean::{Location, Ocean, Source};
use crate::sections::{PRINT_ALL_RANKS, TIMING_LEVEL};
use crate::stream_keys::{INITIAL_STATE, POINTER, RESTART};
use crate::streams::Streams;
use crate::time::{Coupling, START_TIME, START_TYPE, StartFrom, StartType, Stop, Time, WALL_CLOCK_LIMIT};
use crate::{Error, Problem, Result, analysis, case, check, input_streams, physics, render, state, tracers};
use omega_calendar::{Calendar, Clock, Instant};
use omega_physics::{Input, MOST_TRACERS, STEPPERS, Settings};
use omega_streams::{Catalogue, LatLonField, WriteStream};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// A config that has passed every check that needs no other file.
#[derive(Clone, Debug)]
pub struct Config {
    pub settings: Settings,
    /// The tracers' names, in the order of the dimension NTracers.
    pub tracers: Vec<String>,
    pub outputs: Vec<WriteStream>,
    pub warnings: Vec<String>,
    /// The config's own file.
    pub path: Option<PathBuf>,
    pub ocean: Ocean,
    /// In a job that starts from a restart, this may hold the restoring target alone.
    pub initial_state: Option<Source>,
    pub restart: Option<Source>,
    /// Whether that restart must be of this run's own ocean and inputs, since the config has not named its file.
    pub continues_own_run: bool,
    /// Whether the clock continues from the time in the restart file.
    pub takes_restart_time: bool,
    /// Whether the job resumes a run that this program's first release began, and so keeps that run's physics.
    pub keeps_former_defaults: bool,
    /// The file of InitialState, even if this job does not read it.
    pub initial_file: Option<PathBuf>,
    /// Whether a lone rank exchanges halos with itself across the periodic boundary.
    pub wraps_around: bool,
    /// Whether a scheme that amplifies waves gets a warning in place of a refusal, as in a benchmark or a resumed job.
    pub accepts_growth: bool,
    /// Writes the restart that an interruption or a coupler asks for, if none of the `outputs` does.
    pub spare_restart: Option<WriteStream>,
    pub timing_level: u32,
    /// Whether every rank writes a timing file.
    pub times_all_ranks: bool,
    pub wall_clock_limit: Option<Duration>,
    pub coupling: Option<Coupling>,
    pub(crate) time: Time,
    pub(crate) document: Document,
    /// The text of [`Self::resolved`], which the copies of a config share.
    pub(crate) resolved: Arc<OnceLock<String>>,
}

impl Config {
    /// Each of `overrides` is `Section.Key=value`, with the value in YAML.
    pub fn load(path: &Path, overrides: &[String]) -> Result<Self> {
        let config = Self::parse(&path.display().to_string(), &read_text(path)?, overrides)?;
        Ok(Self { path: Some(path.into()), ..config })
    }

    /// As [`Self::load`], from text. Messages call it `name`.
    pub fn parse(name: &str, text: &str, overrides: &[String]) -> Result<Self> {
        Self::of_document(complete_document(name, text, overrides)?, None, None)
    }

    /// As [`Self::parse`], for a run whose mesh, layers, state and forcing are the `input`, and come from no file.
    /// Every rank passes the same whole ocean.
    pub fn with_arrays(name: &str, text: &str, overrides: &[String], input: Input) -> Result<Self> {
        Self::of_document(complete_document(name, text, overrides)?, None, Some(input.into()))
    }

    pub(crate) fn of_document(
        mut document: Document,
        coupling: Option<Coupling>,
        input: Option<Arc<Input>>,
    ) -> Result<Self> {
        let mut problems = Problems::default();
        let mut warnings = check::check(&mut document, &mut problems)?;
        input_streams::prefer_named_restart(&mut document);
        let case = problems.take(case::ocean(&document.scope(), input));
        problems.take(case::scale_time_step(&mut document, case.iter().flatten().next(), &mut warnings));
        let config = document.scope();
        let groups = tracers::groups(&document, &mut problems)?;
        let tracers: Vec<String> = groups.iter().flat_map(|group| group.tracers.clone()).collect();
        let (settings, remarks) = physics::checked_settings(&document, &tracers, &mut problems);
        warnings.extend(remarks);
        let time = problems.take(Time::new(&config)).unwrap_or_else(|| Time::fallback(&config));
        if tracers.len() > MOST_TRACERS {
            problems.refuse(&document.name)?;
        }

        let (catalogue, is_coupled) = (Catalogue::new(&groups, &settings), coupling.is_some());
        let streams =
            Streams { document: &document, settings: &settings, tracers: &tracers, time, catalogue, is_coupled };
        let has_case = !matches!(case, Some(None));
        let ocean = case.and_then(|case| problems.take(streams.ocean(case, &mut warnings)));
        let state = problems.take(streams.state(has_case));
        let mut outputs = streams.outputs(&mut problems, &mut warnings);
        outputs.extend(problems.take(streams.global_stats(&mut warnings)).into_iter().flatten());
        problems.refuse(&document.name)?;
        let (ocean, [initial_state, restart]) = ocean.zip(state).expect("each failure is a problem");
        if let Ocean::Arrays(input) = &ocean {
            state::check_arrays(input, &settings)?;
        }
        let spare_restart = streams.spare_restart(&outputs)?;
        let is_own_pointer = |source: &Source| {
            let Location::Pointer(read) = &source.location else { return false };
            let here = |path| Path::new(".").join(path);
            let mut written = outputs.iter().chain(&spare_restart).flat_map(|it| &it.pointer);
            input_streams::is_as_default(&document, RESTART, &POINTER) || written.any(|own| here(own) == here(read))
        };
        let start_type = config.given(&START_TYPE)?;
        let takes_any = matches!(start_type, Some(StartType::Branch | StartType::Hybrid));
        Ok(Self {
            continues_own_run: !takes_any && restart.as_ref().is_some_and(is_own_pointer),
            takes_restart_time: start_type != Some(StartType::Hybrid),
            keeps_former_defaults: false,
            initial_file: match streams.location(INITIAL_STATE) {
                Ok(Location::File(path)) if !has_case => Some(path),
                _ => None,
            },
            spare_restart,
            timing_level: config.get(&TIMING_LEVEL)?,
            times_all_ranks: config.get(&PRINT_ALL_RANKS)?,
            wall_clock_limit: config.get(&WALL_CLOCK_LIMIT)?.map(|limit| Duration::from_secs_f64(limit.seconds())),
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
            resolved: Arc::default(),
        })
    }

    /// The config as YAML, with every default filled in.
    pub fn resolved(&self) -> String {
        self.resolved.get_or_init(|| render::yaml(&self.document, false)).clone()
    }

    /// Makes the job this long, whatever the config says.
    pub fn stop_after(&mut self, steps: u32) {
        self.time.stop = Stop::After(self.time.step * steps.into());
    }

    pub fn calendar(&self) -> Calendar {
        self.time.calendar
    }

    /// The steps of a job that begins at the time of a restart, or else at StartTime.
    pub fn clock(&self, restart: Option<Instant>) -> Result<Clock> {
        let lagged = self.coupling.filter(|coupling| coupling.start_from == StartFrom::InitialStateLagged);
        let lagged = lagged.map(|coupling| coupling.start + coupling.interval);
        let (config, start) = (self.document.scope(), restart.or(lagged).unwrap_or(self.time.origin));
        let problem = format!("that is after the time of the restart, {}", self.time.calendar.date(start));
        config.require(start >= self.time.origin, &START_TIME, problem)?;
        let clock = self.time.clock(&config, start)?;
        // The start of a job that reads a restart is known only with that.
        if restart.is_some() || self.restart.is_none() {
            input_streams::require_whole_job(&self.document, &clock)?;
        }
        analysis::check_periods(&config, &clock).map(|()| clock)
    }

    /// Blames the key or section at `path`, with its line and value.
    pub fn problem(&self, path: &str, problem: impl Display) -> Problem {
        self.document.blame(path, problem)
    }

    /// [`Self::problem`] as an error.
    pub fn error(&self, path: &str, problem: impl Display) -> Error {
        self.problem(path, problem).into()
    }

    /// The stepper, as a config spells it.
    pub fn stepper_name(&self) -> &'static str {
        STEPPERS.0.iter().find(|(_, stepper)| *stepper == self.settings.stepper).expect("each has a name").0
    }

    /// The files that the section `Case` names.
    pub fn case_files(&self) -> Vec<&Path> {
        let Ocean::Global(ocean) = &self.ocean else { return Vec::new() };
        let sources = [&ocean.mesh, &ocean.topography, &ocean.temperature, &ocean.salinity].into_iter().flatten();
        sources.chain(ocean.wind_stress.iter().flatten()).map(|source| LatLonField::split(source).0).collect()
    }

    /// Refuses each field of the state that the run needs, and of which `has` says no.
    pub fn require_state(&self, has: impl Fn(&str) -> bool) -> Result {
        let last = self.restart.as_ref().or(self.initial_state.as_ref());
        state::require_state(&self.document, &self.settings, &self.tracers, last, has)
    }

    /// The tracers that take part, as far as the config tells.
    pub fn expected_tracers(&self) -> impl Iterator<Item = &String> {
        let is_read = |name: &str| state::is_listed(&self.initial_state, name) || state::is_listed(&self.restart, name);
        self.tracers.iter().filter(move |name| !matches!(self.ocean, Ocean::Files { .. }) || is_read(name))
    }

    /// The names of the forcing that the run needs, and that no coupler brings.
    pub fn own_forcing(&self) -> Vec<&'static str> {
        input_streams::own_forcing(&self.settings, self.coupling.is_some())
    }

    pub fn has_wind(&self) -> bool {
        self.settings.momentum.wind.is_on
    }
}

/// The manual's tables of fields: those of the default config.
pub fn field_tables() -> Result<String> {
    let config = Config::parse("Default.yml", "Omega:", &[])?;
    let groups = tracers::groups(&config.document, &mut Problems::default())?;
    Ok(Catalogue::new(&groups, &config.settings).markdown())
}
