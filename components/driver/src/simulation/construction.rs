//! From a config to a simulation that is ready for its first step.

use super::{Simulation, Timers};
use crate::input::RankInput;
use crate::memory::Budget;
use crate::runs::Runs;
use crate::{Config, Error, Log, Ranks, Result, Space, VERSION};
use omega_config::Ocean;
use omega_physics::{Model, RunningSum, Stability, Steps};
use omega_streams::{Analysis, AnalysisContext, FileRegistry, Lineage, Output, OutputContext, add_running_sums};
use std::mem::take;
use std::time::Instant;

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
        mut registry: FileRegistry,
        log: &mut Log,
    ) -> Result<Self> {
        registry.run.name = config.run_name();
        let runs = (config.continues_own_run && ranks.is_root()).then(|| Runs::here(config));
        let (config, _) = crate::pointer::follow_pointer(config, runs.as_ref(), ranks, log)?;
        let simulation = Self::set_up(&config, space, ranks, registry, log)?;
        simulation.require_stability(None).map(|()| simulation)
    }

    pub(crate) fn set_up(
        config: &Config,
        space: Space,
        ranks: &Ranks,
        mut registry: FileRegistry,
        log: &mut Log,
    ) -> Result<Self> {
        crate::parts::require_agreement(config, space.precision(), ranks)?;
        config.warnings.iter().try_for_each(|warning| log.warn(warning))?;
        log.info(format_args!("Device: {}", space.name()))?;
        let started = Instant::now();
        let (budget, mut memory) = (Budget::new(config, &space, ranks)?, None);
        let admit = |mesh: &_, shape: &_| budget.admit_part(mesh, shape).map(|needed| memory = Some(needed));
        let mut local = RankInput::read(config, ranks, &mut registry, log, admit)?;
        let memory = memory.expect("the mesh was admitted");
        memory.report(log)?;
        let input_time = started.elapsed();

        let (restart, restart_time) = local.restart.clone().unzip();
        let clock = config.clock(restart_time)?;
        let mut streams = Vec::from_iter(config.all_streams().cloned());
        streams.iter_mut().for_each(|stream| stream.writes_initial_state &= restart.is_none());
        let mut run = take(&mut registry.run);
        crate::provenance::record(config, &local, space.precision(), &clock, &mut streams, &mut run)?;
        let unchanged_since = run.lineage.as_ref().and_then(Lineage::unchanged_since).unwrap_or(clock.start);
        add_running_sums(&mut streams, RunningSum::term_count(space.precision()));
        let (mesh, decomposition) = (local.whole_mesh.take(), local.decomposition.clone());
        let attributes = vec![("source", VERSION.to_owned()), ("Config", config.resolved())];
        let context = OutputContext { clock, decomposition, mesh, tracers: config.tracers.clone(), attributes, run };
        let output = Output::plan(streams.clone(), context, registry)?;
        streams.truncate(config.outputs.len());

        let restored = take(&mut local.restored);
        let (RankInput { input, decomposition, part, .. }, explain) = (&local, |error| local.explain(error, config));
        let mut model = Model::on_part(space, input, &config.settings, part).map_err(explain)?;
        restored.into_iter().try_for_each(|(name, values)| model.restore(input, &name, &values)).map_err(explain)?;
        let context = AnalysisContext { model: &mut model, input, decomposition, tracers: &config.tracers };
        let analysis = Analysis::new::<Error>(&config.outputs, clock, context, restart.as_deref())?;
        analysis.warnings.iter().try_for_each(|warning| log.warn(warning))?;

        local.part.ranks = ranks.clone();
        let earlier = (clock.start - unchanged_since).div_ceil(clock.step).try_into().unwrap_or(0);
        let steps = Steps { earlier, coming: clock.steps };
        let stability = Stability::new(model.space(), &local.part, &local.input, &config.settings, steps);
        let state = &mut local.input.state;
        let tracers = state.tracers.iter_mut().map(|tracer| &mut tracer.values);
        tracers.chain([&mut state.thickness, &mut state.velocity]).for_each(|field| drop(take(field)));
        omega_decomp::release_freed_memory();
        let mut simulation = Self {
            model,
            clock,
            step: 0,
            output,
            streams,
            analysis,
            local,
            memory,
            stability,
            refusal: None,
            out_of_range_at_start: None,
            case: if let Ocean::Idealised(case) = &config.ocean { Some(case.kind) } else { None },
            timers: Timers { input: input_time, model: started.elapsed() - input_time, ..Timers::default() },
        };
        simulation.judge_stability(config, log).map(|()| simulation)
    }
}
