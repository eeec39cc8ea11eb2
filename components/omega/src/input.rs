//! Gathers a model's input from the streams or the case that a config names.

use crate::config::{Location, Ocean, Source};
use crate::{Config, Error, Log, Result};
use ndarray::Array1;
use omega_calendar::Instant;
use omega_physics::{Eos, Forcing, Input, SALINITY, State, TEMPERATURE, Tracer};
use omega_streams::{
    Claims, PartialState, ReadStream, Shape, read_forcing, read_mesh, read_vertical_grid, restart_time,
};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const RESTORING_TARGET: &str = "TracersMonthlySurfClimoCell";

pub struct Gathered {
    pub input: Input,
    /// The time of the restart that the run continues.
    pub restart_time: Option<Instant>,
    /// The file that each variable came from.
    files: HashMap<String, PathBuf>,
}

impl Gathered {
    /// Reads everything, and enters each file in `claims`.
    pub fn read(config: &Config, claims: &mut Claims, log: &mut Log) -> Result<Self> {
        let mut reader = Reader { claims, log, files: HashMap::new() };
        let of_case = |input: std::result::Result<Input, omega_cases::Error>| -> Result<_> {
            let Input { mesh, vertical, state, forcing } = input.map_err(|problem| config.error("Case", problem))?;
            Ok((mesh, vertical, PartialState::from(state), forcing))
        };
        let (mesh, vertical, mut state, forcing) = match &config.ocean {
            Ocean::Global(ocean) => of_case(ocean.input(config.settings.eos))?,
            Ocean::Workload(workload, size) => of_case(workload.input(*size))?,
            Ocean::Files { mesh, vertical_grid, forcing } => {
                let mesh = read_mesh(&reader.open(mesh, Claims::read)?.path)?;
                let vertical = read_vertical_grid(&reader.open(vertical_grid, Claims::read)?, &mesh)?;
                let forcing = match forcing {
                    Some(source) => read_forcing(&reader.open(source, Claims::read)?, Shape::new(&mesh, 0, 0))?,
                    None => Forcing::default(),
                };
                (mesh, vertical, PartialState::default(), forcing)
            }
        };

        let shape = Shape::new(&mesh, vertical.layers(), config.tracers.len());
        if let Some(source) = &config.initial_state {
            state.read_initial(&reader.open(source, Claims::read)?, shape, &config.tracers)?;
        }
        let mut time = None;
        if let Some(source) = &config.restart {
            let stream = reader.open(source, Claims::read_restart)?;
            state.read_restart(&stream, shape, &config.tracers)?;
            if config.takes_restart_time()? {
                time = restart_time(&stream.path, config.calendar())?;
                if time.is_none() {
                    reader.log.warn(format_args!(
                        "{} gives no time, so the clock starts at StartTime",
                        stream.path.display()
                    ))?;
                }
            }
        }
        let mut files = reader.files;
        files.extend(std::mem::take(&mut state.files));
        let state = complete(state, mesh.cells.points.count(), config, log)?;
        Ok(Self { input: Input { mesh, vertical, state, forcing }, restart_time: time, files })
    }

    /// Adds the file, or the config's line, to a refusal by the model.
    pub fn explain(&self, error: omega_physics::Error, config: &Config) -> Error {
        match &error {
            omega_physics::Error::Input { variable, .. } => match self.files.get(variable) {
                Some(path) => omega_streams::Error::new(path, error).into(),
                None => error.into(),
            },
            omega_physics::Error::Settings { key, problem } => config.error(key, problem),
            _ => error.into(),
        }
    }
}

struct Reader<'a> {
    claims: &'a mut Claims,
    log: &'a mut Log,
    files: HashMap<String, PathBuf>,
}

impl Reader<'_> {
    fn open(
        &mut self,
        source: &Source,
        claim: fn(&mut Claims, &Path, &str) -> omega_streams::Result,
    ) -> Result<ReadStream> {
        let (stream, name) = (source.locate()?, source.name);
        claim(self.claims, &stream.path, &format!("stream {name}"))?;
        if let Location::Pointer(pointer) = &source.location {
            claim(self.claims, pointer, &format!("the pointer of stream {name}"))?;
        }
        for field in &stream.contents {
            self.files.entry(field.name().into()).or_insert_with(|| stream.path.clone());
        }
        self.log.info(format_args!("Reading stream {name} from {}", stream.path.display()))?;
        Ok(stream)
    }
}

/// Refuses a state that lacks what the run needs.
fn complete(mut state: PartialState, cells: usize, config: &Config, log: &mut Log) -> Result<State> {
    let unread = |name: &str, reason: &str| match config.restart.as_ref().or(config.initial_state.as_ref()) {
        Some(source) => {
            config.error(&format!("IOStreams.{}.Contents", source.name), format!("no stream supplies {name}{reason}"))
        }
        None => config.error("Case.Name", format!("this case has no {name}{reason}")),
    };
    let has_constant_density = config.settings.eos == Eos::Constant;
    let is_listed = |name: &&str| config.tracers.iter().any(|tracer| tracer == name);
    if let Some(name) = [TEMPERATURE, SALINITY].iter().find(|name| !has_constant_density && !is_listed(name)) {
        return Err(config.error("Tracers", format!("the equation of state needs {name}")));
    }
    let restored = config.settings.tracers.restoring.as_ref().map_or(&[][..], |restoring| &restoring.tracers);
    let (mut tracers, mut left_out) = (Vec::new(), Vec::new());
    for name in &config.tracers {
        let restoring_target = state.restoring_targets.remove(name);
        match state.tracers.remove(name) {
            None if restored.contains(name) => return Err(unread(name, ", which is to be restored")),
            None if has_constant_density => left_out.push(name.as_str()),
            None => return Err(unread(name, "; a tracer may be left out only if EosType is constant")),
            Some(_) if restored.contains(name) && restoring_target.is_none() => {
                return Err(unread(RESTORING_TARGET, ", which surface restoring needs"));
            }
            Some(values) => tracers.push(Tracer { name: name.clone(), values, restoring_target }),
        }
    }
    let state = State {
        thickness: state.thickness.ok_or_else(|| unread("PseudoThickness", ""))?,
        velocity: state.velocity.ok_or_else(|| unread("NormalVelocity", ""))?,
        surface_pressure: state.surface_pressure.unwrap_or_else(|| Array1::zeros(cells)),
        tracers,
    };
    if !left_out.is_empty() {
        log.warn(format_args!(
            "left out of the run and written as fill, for want of initial values: {}",
            left_out.join(", ")
        ))?;
    }
    Ok(state)
}
