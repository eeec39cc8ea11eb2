//! Gathers a model's input from the streams, the case or the arrays of a config.

mod arrays;
mod columns;
mod water;

pub use columns::check as check_columns;

use crate::global::{self, Bathymetry};
use crate::parts::{MeshPart, WholeMesh, share};
use crate::{Config, Error, Log, Result};
use ndarray::Array1;
use omega_calendar::Instant;
use omega_config::{Location, Ocean, RESTORING_TARGET, Source, StoredConfig};
use omega_decomp::{Part, Ranks};
use omega_mesh::Mesh;
use omega_physics::{Forcing, Input, Settings, State, Tracer};
use omega_streams::{
    FileRegistry, IoDecomposition, PartialState, ReadRules, ReadStream, Scales, config_of, read_forcing,
    read_mesh_with_notes, read_vertical_grid, read_wet_layers, require_same_order, restart_time,
};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// What a state is taken for.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Initial,
    /// A state that a run has reached, which may have drifted out of the bounds of an initial one.
    Restart,
}

pub struct RankInput {
    /// On this rank's part of the mesh.
    pub input: Input,
    pub part: Part,
    pub decomposition: IoDecomposition,
    /// The root keeps the whole mesh if a stream is to write any of it.
    pub whole_mesh: Option<Mesh>,
    /// The time of the restart that the run continues.
    pub restart_time: Option<Instant>,
    /// The file of that restart.
    pub restart: Option<PathBuf>,
    /// By name, the states of the stepper and the processes that a stream supplies.
    pub restored: BTreeMap<String, Array1<f64>>,
    /// Each stream that was read, with its file.
    pub streams: Vec<(&'static str, PathBuf)>,
    /// The file that each variable came from.
    files: HashMap<String, PathBuf>,
}

impl RankInput {
    /// Reads this rank's rows of everything, and enters each file in `registry`. `admit` may refuse the rank's mesh
    /// before any field in layers is read or made. Collective.
    pub fn read(
        config: &Config,
        ranks: &Ranks,
        registry: &mut FileRegistry,
        log: &mut Log,
        admit: impl FnOnce(&Mesh, &IoDecomposition) -> Result,
    ) -> Result<Self> {
        let reading = config.reading();
        let mut reader = Reader { registry, log, reading, files: HashMap::new(), streams: Vec::new() };
        let streams = match &config.ocean {
            Ocean::Files { mesh, vertical_grid, .. } => {
                Some([reader.open(mesh, FileRegistry::read)?, reader.open(vertical_grid, FileRegistry::read)?])
            }
            _ => None,
        };
        let streams = || streams.as_ref().expect("opened above");
        for path in config.case_files() {
            reader.registry.read(path, "the section Case")?;
        }
        let restart_file = config.restart.as_ref().and_then(|source| Some(source.locate().ok()?.path));
        let (mut bathymetry, mut notes) = (None, Vec::new());
        let MeshPart { mesh, part, decomposition, whole_mesh } =
            share(config, ranks, || match whole_case(config, ranks.count(), restart_file.as_deref())? {
                Some((whole, found)) => {
                    notes = found.notes.clone();
                    bathymetry = Some(found);
                    Ok(whole)
                }
                None => {
                    let mesh;
                    (mesh, notes) = read_mesh_with_notes(streams()[0].file())?;
                    let (layers, wet) = read_wet_layers(&streams()[1], &mesh)?;
                    Ok(WholeMesh { mesh, layers, wet })
                }
            })?;
        notes.iter().try_for_each(|note| reader.log.note(note))?;
        omega_decomp::release_freed_memory();
        admit(&mesh, &decomposition)?;
        let (mesh, vertical, mut state, mut forcing) = match &config.ocean {
            Ocean::Files { forcing, .. } => {
                let vertical = read_vertical_grid(&streams()[1], &decomposition)?;
                let forcing = match forcing {
                    Some(source) => reader.forcing(
                        source,
                        &decomposition,
                        &config.settings,
                        restart_file.is_some() && config.takes_restart_time,
                    )?,
                    None => Forcing::default(),
                };
                (mesh, vertical, PartialState::default(), forcing)
            }
            _ => {
                let bathymetry = ranks.broadcast(bathymetry);
                let Input { mesh, vertical, state, forcing } = case_on(config, mesh, bathymetry, reader.log)?;
                (mesh, vertical, PartialState::from(state), forcing)
            }
        };
        if config.coupling.is_some() {
            forcing.calm_by_default(mesh.cells.points.count());
        }

        if let Some(source) = &config.initial_state {
            state.read_initial(&reader.open(source, FileRegistry::read)?, &decomposition, &config.tracers)?;
        }
        let (mut time, mut restart) = (None, None);
        if let Some(source) = &config.restart {
            let stream = reader.open(source, FileRegistry::read_restart)?;
            state.read_restart(&stream, &decomposition, &config.tracers)?;
            if config.takes_restart_time {
                time = restart_time(&stream.path, config.calendar())?;
                restart = time.map(|_| stream.path.clone());
                if time.is_none() {
                    let path = stream.path.display();
                    reader.log.warn(format_args!("{path} gives no time, so the clock starts at StartTime"))?;
                }
            }
        }
        let Reader { mut files, streams, .. } = reader;
        files.extend(std::mem::take(&mut state.files));
        for path in BTreeSet::from_iter(files.values().filter(|_| reading == ReadRules::Present)) {
            require_same_order(path, &decomposition, &mesh, files.get("AreaCell").map(PathBuf::as_path))?;
        }
        let (restored, scales) = (std::mem::take(&mut state.restored), state.scales);
        let state = complete(state, mesh.cells.points.count(), config, log)?;
        let mut gathered = Self {
            input: Input { mesh, vertical, state, forcing },
            part,
            decomposition,
            whole_mesh,
            restart_time: time,
            restart,
            restored,
            streams,
            files,
        };
        let is_built_in =
            config.initial_state.is_none() && config.restart.is_none() && !matches!(config.ocean, Ocean::Arrays(_));
        if reading == ReadRules::Present && !is_built_in {
            let start = restart_file.map_or(Start::Initial, |path| start_from(&path, config));
            accept(&mut gathered.input, scales, &config.settings, start, ranks)
                .and_then(|()| check_columns(&gathered.input, &config.settings, start, ranks))
                .map_err(|error| gathered.explain(error, config))?;
        }
        Ok(gathered)
    }

    /// Adds the file, or the config's line, to a refusal by the model.
    pub fn explain(&self, error: omega_physics::Error, config: &Config) -> Error {
        match &error {
            omega_physics::Error::Input { variable, .. } => {
                // The mesh gives its variables MPAS's names.
                let of_mesh = || self.files.iter().find(|(name, _)| name.eq_ignore_ascii_case(variable));
                match self.files.get_key_value(variable).or_else(of_mesh) {
                    Some((_, path)) => Error::Input { path: path.clone(), cause: error.into() },
                    None => error.into(),
                }
            }
            omega_physics::Error::Settings { key, problem } => config.error(key, problem),
            _ => error.into(),
        }
    }
}

/// Under another equation of state, the same masses have other heights, so the restart must fit as a new state does.
fn start_from(restart: &Path, config: &Config) -> Start {
    let earlier =
        config_of(restart).ok().flatten().and_then(|text| StoredConfig::parse(&text).ok()?.without_streams().ok());
    let has_other_eos = earlier.is_some_and(|earlier| earlier.settings.eos != config.settings.eos);
    if has_other_eos { Start::Initial } else { Start::Restart }
}

/// Refuses values that no water has, and makes the temperature and the salinity the model's. Collective.
pub fn accept(
    input: &mut Input,
    scales: Scales,
    settings: &Settings,
    start: Start,
    ranks: &Ranks,
) -> std::result::Result<(), omega_physics::Error> {
    water::check(input, scales, settings, start, ranks).map(|()| water::convert(input, scales, settings.eos))
}

fn refusal(variable: &str, problem: String) -> omega_physics::Error {
    omega_physics::Error::Input { variable: variable.into(), problem }
}

/// The mesh of a built-in case or of the arrays, if the config has one. A file that was `stored` on it may settle its coast.
pub fn whole_case(config: &Config, ranks: usize, stored: Option<&Path>) -> Result<Option<(WholeMesh, Bathymetry)>> {
    let refused = |problem: omega_cases::Error| config.error("Case", problem);
    let whole = match &config.ocean {
        Ocean::Global(ocean) => return global::whole(ocean, config, ranks, stored).map(Some),
        Ocean::Idealised(case) => {
            let mesh = case.mesh(ranks).map_err(refused)?;
            let wet = case.wet_layers(&mesh, &config.settings).map_err(refused)?;
            WholeMesh { mesh, layers: case.layers(), wet }
        }
        Ocean::Workload(workload) => {
            let mesh = workload.mesh(ranks).map_err(refused)?;
            WholeMesh { wet: workload.wet_layers(&mesh), layers: workload.layers, mesh }
        }
        Ocean::Arrays(input) => {
            WholeMesh { mesh: input.mesh.clone(), layers: input.vertical.layers(), wet: input.vertical.wet.clone() }
        }
        Ocean::Files { .. } => return Ok(None),
    };
    Ok(Some((whole, Bathymetry::default())))
}

/// The config's built-in case or its arrays, on the mesh of [`whole_case`] or on a part of that.
pub fn case_on(config: &Config, mesh: Mesh, bathymetry: Bathymetry, log: &mut Log) -> Result<Input> {
    let input = match &config.ocean {
        Ocean::Global(ocean) => return global::input_on(ocean, mesh, bathymetry, config, log),
        Ocean::Idealised(case) => case.input_on(mesh, &config.settings),
        Ocean::Workload(workload) => workload.input_on(mesh, config.settings.eos),
        Ocean::Arrays(whole) => return Ok(arrays::rows_on(mesh, whole, &config.settings)),
        Ocean::Files { .. } => return Err(config.error("Case", "no case is named")),
    };
    input.map_err(|problem| config.error("Case", problem))
}

struct Reader<'a> {
    registry: &'a mut FileRegistry,
    log: &'a mut Log,
    reading: ReadRules,
    files: HashMap<String, PathBuf>,
    streams: Vec<(&'static str, PathBuf)>,
}

impl Reader<'_> {
    /// A run that `has_begun` with the first of several records, as in Omega, keeps that one.
    fn forcing(
        &mut self,
        source: &Source,
        decomposition: &IoDecomposition,
        settings: &omega_physics::Settings,
        has_begun: bool,
    ) -> Result<Forcing> {
        let stream = self.open(source, FileRegistry::read)?;
        let (forcing, varies) = read_forcing(&stream, decomposition, settings)?;
        let problem = "the forcing changes from record to record, but the model's is steady";
        if varies && (has_begun || self.reading == ReadRules::FirstRelease) {
            self.log.warn(format_args!("{}: {problem}, so the run goes on with the first", stream.path.display()))?;
        } else if varies {
            let remedy = "take one record, as with ncks -d time,0, or their mean, as with ncra";
            return Err(Error::file(&stream.path, format!("{problem}; {remedy}")));
        }
        Ok(forcing)
    }

    fn open(
        &mut self,
        source: &Source,
        reserve: fn(&mut FileRegistry, &Path, &str) -> omega_streams::Result,
    ) -> Result<ReadStream> {
        let (stream, name) = (ReadStream { reading: self.reading, ..source.locate()? }, source.name);
        reserve(self.registry, &stream.path, &format!("stream {name}"))?;
        if let Location::Pointer(pointer) = &source.location {
            reserve(self.registry, pointer, &format!("the pointer of stream {name}"))?;
        }
        for field in &stream.contents {
            self.files.entry(field.name().into()).or_insert_with(|| stream.path.clone());
        }
        self.log.info(format_args!("Reading stream {name} from {}", stream.path.display()))?;
        self.streams.push((name, stream.path.clone()));
        Ok(stream)
    }
}

/// Refuses a state that lacks what the run needs.
fn complete(mut state: PartialState, cells: usize, config: &Config, log: &mut Log) -> Result<State> {
    let restored = config.settings.restored_tracers();
    config.require_state(|name| match name {
        "PseudoThickness" => state.thickness.is_some(),
        "NormalVelocity" => state.velocity.is_some(),
        RESTORING_TARGET => restored.iter().all(|name| state.restoring_targets.contains_key(name)),
        tracer => state.tracers.contains_key(tracer),
    })?;
    let (mut tracers, mut left_out) = (Vec::new(), Vec::new());
    for name in &config.tracers {
        let restoring_target = state.restoring_targets.remove(name);
        match state.tracers.remove(name) {
            Some(values) => tracers.push(Tracer { name: name.clone(), values, restoring_target }),
            None => left_out.push(name.as_str()),
        }
    }
    if !left_out.is_empty() {
        log.warn(format_args!(
            "left out of the run and written as fill, for want of initial values: {}",
            left_out.join(", ")
        ))?;
    }
    let (thickness, velocity) = state.thickness.zip(state.velocity).expect("both are required above");
    let surface_pressure = state.surface_pressure.unwrap_or_else(|| Array1::zeros(cells));
    Ok(State { thickness, velocity, surface_pressure, tracers })
}
