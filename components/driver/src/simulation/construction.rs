//! From a config to a simulation that is ready for its first step.

use super::{Simulation, Timers};
use crate::input::RankInput;
use crate::memory::{Budget, Memory};
use crate::{Config, Error, Log, Problem, Result, VERSION};
use exec_space::Space;
use ndarray::Array2;
use omega_config::Ocean;
use omega_decomp::{Part, Ranks};
use omega_physics::{Model, RunningSum, Stability, Steps};
use omega_streams::{
    Analysis, AnalysisContext, FileRegistry, Lineage, Output, OutputContext, WriteStream, add_running_sums,
};
use std::path::PathBuf;
use std::time::Instant;

/// What setting up has found that the steps do not need.
pub(crate) struct SetupReport {
    /// Each stream that was read, with its file.
    pub inputs: Vec<(&'static str, PathBuf)>,
    pub outputs: Vec<WriteStream>,
    pub memory: Memory,
    /// Why the steps may not be taken, if their scheme is unstable.
    pub refusal: Option<Problem>,
}

impl Simulation {
    /// Reads the input, builds the model on `space`, and checks what the streams will write. It changes no file.
    ///
    /// `registry` holds any further files that the streams must leave alone.
    pub fn new(config: &Config, space: Space, registry: FileRegistry, log: &mut Log) -> Result<Self> {
        Self::on_ranks(config, space, &Ranks::default(), registry, log)
    }

    /// One rank's share of a simulation. This and the methods that compute are then collective.
    pub fn on_ranks(
        config: &Config,
        space: Space,
        ranks: &Ranks,
        registry: FileRegistry,
        log: &mut Log,
    ) -> Result<Self> {
        let config = crate::pointer::with_own_restart(config, ranks, log)?;
        let (simulation, setup) = Self::set_up(&config, space, ranks, registry, log)?;
        setup.refusal.map_or(Ok(simulation), |account| Err(Error::Unstable { account: account.into(), report: None }))
    }

    pub(crate) fn set_up(
        config: &Config,
        space: Space,
        ranks: &Ranks,
        mut registry: FileRegistry,
        log: &mut Log,
    ) -> Result<(Self, SetupReport)> {
        crate::parts::agree(config, space.precision(), ranks)?;
        config.warnings.iter().try_for_each(|warning| log.warn(warning))?;
        log.info(format_args!("Device: {}", space.name()))?;
        let started = Instant::now();
        let (budget, mut memory) = (Budget::new(config, &space, ranks)?, None);
        let admit =
            |mesh: &_, decomposition: &_| budget.settle(mesh, decomposition).map(|settled| memory = Some(settled));
        let mut gathered = RankInput::read(config, ranks, &mut registry, log, admit)?;
        let memory = memory.expect("the mesh was admitted");
        log.info(format_args!("Host memory: {}", memory.host))?;
        memory.device.iter().try_for_each(|device| log.info(format_args!("Device memory: {device}")))?;
        memory.warnings().try_for_each(|warning| log.warn(warning))?;
        let input_time = started.elapsed();

        let clock = config.clock(gathered.restart_time)?;
        let attributes = vec![("source", VERSION.to_owned()), ("Config", config.resolved())];
        let mut streams = Vec::from_iter(config.outputs.iter().chain(&config.spare_restart).cloned());
        streams.iter_mut().for_each(|stream| stream.writes_initial_state &= gathered.restart.is_none());
        crate::provenance::record(config, &gathered, space.precision(), &clock, &mut streams, &mut registry.run)?;
        let unchanged_since = registry.run.lineage.as_ref().and_then(Lineage::unchanged_since);
        add_running_sums(&mut streams, RunningSum::term_count(space.precision()));
        let outputs = streams[..config.outputs.len()].to_vec();
        let context = OutputContext {
            clock,
            decomposition: gathered.decomposition.clone(),
            mesh: gathered.whole_mesh.take(),
            tracers: config.tracers.clone(),
            attributes,
            run: std::mem::take(&mut registry.run),
        };
        let output = Output::plan(streams, context, registry)?;
        let mut model = Model::on_part(space, &gathered.input, &config.settings, &gathered.part)
            .map_err(|error| gathered.explain(error, config))?;
        for (name, values) in &gathered.restored {
            model.restore(&gathered.input, name, values).map_err(|error| gathered.explain(error, config))?;
        }
        let subject = AnalysisContext {
            model: &mut model,
            input: &gathered.input,
            decomposition: &gathered.decomposition,
            tracers: &config.tracers,
        };
        let analysis = Analysis::new::<Error>(&config.outputs, clock, subject, gathered.restart.as_deref())?;
        analysis.warnings.iter().try_for_each(|warning| log.warn(warning))?;

        let mut input = gathered.input;
        let part = Part { ranks: ranks.clone(), ..gathered.part };
        let earlier = (clock.start - unchanged_since.unwrap_or(clock.start)).div_ceil(clock.step);
        let steps = Steps { earlier: earlier.try_into().unwrap_or(0), coming: clock.steps };
        let stability = Stability::new(model.space(), &part, &input, &config.settings, steps);
        let tracers = input.state.tracers.iter_mut().map(|tracer| &mut tracer.values);
        for field in tracers.chain([&mut input.state.thickness, &mut input.state.velocity]) {
            *field = Array2::default((0, 0));
        }
        omega_decomp::release_freed_memory();
        let timers = Timers { input: input_time, model: started.elapsed() - input_time, ..Timers::default() };
        let case = if let Ocean::Idealised(case) = &config.ocean { Some(case.kind) } else { None };
        let simulation = Self {
            model,
            clock,
            step: 0,
            output,
            analysis,
            decomposition: gathered.decomposition,
            part,
            input,
            stability,
            out_of_range_at_start: None,
            case,
            timers,
        };
        let inputs = gathered.streams;
        let state = inputs.iter().rfind(|(stream, _)| ["InitialState", "RestartRead"].contains(stream));
        let refusal = simulation.check_stability(config, state.map(|(_, path)| path.as_path()), log)?;
        Ok((simulation, SetupReport { inputs, outputs, memory, refusal }))
    }
}
