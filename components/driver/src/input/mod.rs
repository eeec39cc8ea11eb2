//! Gathers a model's input from the streams, the case or the arrays of a config.

mod arrays;
mod columns;
mod water;

pub use columns::check as check_columns;
pub use water::accept;

use crate::global::{self, Bathymetry};
use crate::memory::{Extent, require_room_for_case};
use crate::parts::{MeshPart, WholeMesh, distribute};
use crate::pointer::RestartFile;
use crate::{Config, Error, Log, Result};
use ndarray::Array1;
use omega_calendar::Instant;
use omega_config::{Location, Ocean, RESTART, Source};
use omega_decomp::{Part, Ranks};
use omega_mesh::Mesh;
use omega_physics::{Error as ModelError, Forcing, Input, RESTORING_TARGET, State, Tracer};
use omega_streams::{
    FileRegistry, IoDecomposition, PartialState, ReadRules, ReadStream, read_forcing, read_mesh_with_notes,
    read_vertical_grid, read_wet_layers, require_same_order, restart_time,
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
    /// The restart whose clock the run continues, and its time.
    pub restart: Option<(PathBuf, Instant)>,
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
        let (reading, mut streams, mut files) = (config.reading(), Vec::new(), HashMap::<String, _>::new());
        let mut open = |source: &Source, registry: &mut FileRegistry, log: &mut Log| {
            let (stream, name) = (ReadStream { reading, ..source.locate()? }, source.name);
            let reserve = if name == RESTART { FileRegistry::read_restart } else { FileRegistry::read };
            reserve(registry, &stream.path, &format!("stream {name}"))?;
            if let Location::Pointer(pointer) = &source.location {
                reserve(registry, pointer, &format!("the pointer of stream {name}"))?;
            }
            for field in &stream.contents {
                files.entry(field.name().into()).or_insert_with(|| stream.path.clone());
            }
            streams.push((name, stream.path.clone()));
            log.info(format_args!("Reading stream {name} from {}", stream.path.display())).map(|()| stream)
        };
        let mut grids = None;
        if let Ocean::Files { mesh, vertical_grid, .. } = &config.ocean {
            grids = Some([open(mesh, registry, log)?, open(vertical_grid, registry, log)?]);
        }
        config.case_files().into_iter().try_for_each(|path| registry.read(path, "the section Case"))?;
        let restart_file = config.restart.as_ref().and_then(|source| Some(source.locate().ok()?.path));
        let (whole, bathymetry) = match &grids {
            _ if !ranks.is_root() => (None, None),
            Some([mesh, vertical_grid]) => {
                let (mesh, notes) = read_mesh_with_notes(mesh.file())?;
                let (layers, wet) = read_wet_layers(vertical_grid, &mesh)?;
                notes.iter().try_for_each(|note| log.note(note))?;
                (Some(WholeMesh { mesh, layers, wet }), None)
            }
            None => whole_case(config, ranks.count(), restart_file.as_deref())?.unzip(),
        };
        bathymetry.iter().flat_map(|it| &it.notes).try_for_each(|note| log.note(note))?;
        let MeshPart { mesh, part, decomposition, whole_mesh } = distribute(config, ranks, whole)?;
        omega_decomp::release_freed_memory();
        admit(&mesh, &decomposition)?;

        let (mesh, vertical, mut state, mut forcing) = if let Some([_, vertical_grid]) = &grids {
            (mesh, read_vertical_grid(vertical_grid, &decomposition)?, PartialState::default(), Forcing::default())
        } else {
            let Input { mesh, vertical, state, forcing } = case_on(config, mesh, ranks.broadcast(bathymetry), log)?;
            (mesh, vertical, PartialState::from(state), forcing)
        };
        if let Ocean::Files { forcing: Some(source), .. } = &config.ocean {
            forcing = steady_forcing(&open(source, registry, log)?, &decomposition, config, log)?;
        }
        if config.coupling.is_some() {
            forcing.zero_by_default(omega_physics::WIND_STRESS, mesh.cells.points.count());
        }
        if let Some(source) = &config.initial_state {
            state.read_initial(&open(source, registry, log)?, &decomposition, &config.tracers)?;
        }
        let mut restart = None;
        if let Some(source) = &config.restart {
            let stream = open(source, registry, log)?;
            state.read_restart(&stream, &decomposition, &config.tracers)?;
            let path = stream.path.display();
            match config.takes_restart_time.then(|| restart_time(&stream.path, config.calendar())).transpose()? {
                Some(None) => log.warn(format_args!("{path} gives no time, so the clock starts at StartTime"))?,
                time => restart = time.flatten().map(|time| (stream.path, time)),
            }
        }
        files.extend(std::mem::take(&mut state.files));
        for path in BTreeSet::from_iter(files.values().filter(|_| reading == ReadRules::Present)) {
            require_same_order(path, &decomposition, &mesh, files.get("AreaCell").map(PathBuf::as_path))?;
        }
        let (restored, scales) = (std::mem::take(&mut state.restored), state.scales);
        let input = Input { state: complete(state, mesh.cells.points.count(), config, log)?, mesh, vertical, forcing };
        let mut this = Self { input, part, decomposition, whole_mesh, restart, restored, streams, files };
        let is_built_in =
            config.initial_state.is_none() && config.restart.is_none() && !matches!(config.ocean, Ocean::Arrays(_));
        if reading == ReadRules::Present && !is_built_in {
            let start = restart_file.map_or(Start::Initial, |path| start_from(&path, config));
            accept(&mut this.input, scales, &config.settings, start, ranks)
                .and_then(|()| check_columns(&this.input, &config.settings, start, ranks))
                .map_err(|error| this.explain(error, config))?;
        }
        Ok(this)
    }

    /// The file of the input stream with this name, if that was read.
    pub(crate) fn file_of(&self, stream: &str) -> Option<&Path> {
        self.streams.iter().find(|(name, _)| *name == stream).map(|(_, path)| path.as_path())
    }

    /// Adds the file, or the config's line, to a refusal by the model.
    pub fn explain(&self, error: ModelError, config: &Config) -> Error {
        // The mesh gives its variables MPAS's names, which differ in letter case.
        let of_mesh = |variable| self.files.iter().find(|(name, _)| name.eq_ignore_ascii_case(variable));
        match &error {
            ModelError::Input { variable, .. } => match self.files.get_key_value(variable).or(of_mesh(variable)) {
                Some((_, path)) => Error::Input { path: path.clone(), cause: error.into() },
                None => error.into(),
            },
            ModelError::Settings { key, problem } => config.error(key, problem),
            _ => error.into(),
        }
    }
}

/// Under another equation of state, the same masses have other heights, so the restart must fit as a new state does.
fn start_from(restart: &Path, config: &Config) -> Start {
    let earlier = RestartFile::at(restart, config).ok().flatten().and_then(|it| it.config.without_streams().ok());
    let has_other_eos = earlier.is_some_and(|earlier| earlier.settings.eos != config.settings.eos);
    if has_other_eos { Start::Initial } else { Start::Restart }
}

fn refusal(variable: &str, problem: String) -> ModelError {
    ModelError::Input { variable: variable.into(), problem }
}

/// The mesh of a built-in case or of the arrays, if the config has one. A file that was `stored` on it decides between
/// the coast of this release and that of the first.
pub fn whole_case(config: &Config, ranks: usize, stored: Option<&Path>) -> Result<Option<(WholeMesh, Bathymetry)>> {
    let refused = |problem: omega_cases::Error| config.error("Case", problem);
    require_room_for_case(config, Extent::of_config(config), ranks)?;
    let whole = match &config.ocean {
        Ocean::Global(ocean) => {
            // Only now is it known how many cells a topography leaves.
            let (whole, bathymetry) = global::whole(ocean, config, stored)?;
            require_room_for_case(config, Extent::of(&whole.mesh, whole.layers), ranks)?;
            return Ok(Some((whole, bathymetry)));
        }
        Ocean::Idealised(case) => {
            let mesh = case.mesh().map_err(refused)?;
            let wet = case.wet_layers(&mesh, &config.settings).map_err(refused)?;
            WholeMesh { mesh, layers: case.layers(), wet }
        }
        Ocean::Workload(workload) => {
            let mesh = workload.mesh().map_err(refused)?;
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

/// Refuses forcing that varies in time. A run that has begun with the first record, as in Omega, keeps that one.
fn steady_forcing(stream: &ReadStream, rows: &IoDecomposition, config: &Config, log: &mut Log) -> Result<Forcing> {
    let (forcing, varies) = read_forcing(stream, rows, &config.settings)?;
    let problem = "the forcing changes from record to record, but the model's is steady";
    let has_begun = config.restart.is_some() && config.takes_restart_time;
    if varies && (has_begun || stream.reading == ReadRules::FirstRelease) {
        log.warn(format_args!("{}: {problem}, so the run goes on with the first", stream.path.display()))?;
    } else if varies {
        let remedy = "take one record, as with ncks -d time,0, or their mean, as with ncra";
        return Err(Error::file(&stream.path, format!("{problem}; {remedy}")));
    }
    Ok(forcing)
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
        let names = left_out.join(", ");
        log.warn(format_args!("left out of the run and written as fill, for want of initial values: {names}"))?;
    }
    let (thickness, velocity) = state.thickness.zip(state.velocity).expect("both are required above");
    let surface_pressure = state.surface_pressure.unwrap_or_else(|| Array1::zeros(cells));
    Ok(State { thickness, velocity, surface_pressure, tracers })
}
