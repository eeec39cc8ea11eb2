//! From a config to a simulation that is ready for its first step.

use super::{Simulation, Timers};
use crate::input::Gathered;
use crate::{Config, Error, Log, Result, VERSION};
use exec_space::Space;
use ndarray::Array2;
use omega_decomp::{Part, Ranks};
use omega_physics::{Model, RunningSum, stable_time_step};
use omega_streams::{Analysis, Claims, Output, Subject, carry_running_sums};
use std::time::Instant;

impl Simulation {
    /// Reads the input, builds the model on `space`, and checks what the streams will write. It changes no file.
    ///
    /// `claims` holds any further files that the streams must leave alone.
    pub fn new(config: &Config, space: Space, claims: Claims, log: &mut Log) -> Result<Self> {
        Self::on_ranks(config, space, &Ranks::default(), claims, log)
    }

    /// One rank's share of a simulation. This and the methods that compute are then collective.
    pub fn on_ranks(config: &Config, space: Space, ranks: &Ranks, mut claims: Claims, log: &mut Log) -> Result<Self> {
        crate::parts::agree(config, space.precision(), ranks)?;
        config.warnings.iter().try_for_each(|warning| log.warn(warning))?;
        log.info(format_args!("Device: {}", space.name()))?;
        let started = Instant::now();
        let mut gathered = Gathered::read(config, ranks, &mut claims, log)?;
        let input_time = started.elapsed();

        let clock = config.clock(gathered.restart_time)?;
        let attributes = vec![("source", VERSION.to_owned()), ("Config", config.resolved())];
        let mut streams = Vec::from_iter(config.outputs.iter().chain(&config.spare_restart).cloned());
        streams.iter_mut().for_each(|stream| stream.writes_initial_state &= gathered.restart.is_none());
        carry_running_sums(&mut streams, RunningSum::term_count(space.precision()));
        let output = Output::plan(
            streams,
            clock,
            (gathered.holding.clone(), gathered.whole_mesh.take()),
            config.tracers.clone(),
            attributes,
            claims,
        )?;
        let mut model = Model::on_part(space, &gathered.input, &config.settings, &gathered.part)
            .map_err(|error| gathered.explain(error, config))?;
        if let Some(values) = &gathered.mean_velocity {
            model.resume_mean_velocity(&gathered.input, values).map_err(|error| gathered.explain(error, config))?;
        }
        let subject =
            Subject { model: &mut model, input: &gathered.input, holding: &gathered.holding, tracers: &config.tracers };
        let analysis = Analysis::new::<Error>(&config.outputs, clock, subject, gathered.restart.as_deref())?;
        analysis.warnings.iter().try_for_each(|warning| log.warn(warning))?;

        let mut input = gathered.input;
        let stable_step = ranks.tally(stable_time_step(&input, &config.settings)).min();
        let tracers = input.state.tracers.iter_mut().map(|tracer| &mut tracer.values);
        for field in tracers.chain([&mut input.state.thickness, &mut input.state.velocity]) {
            *field = Array2::default((0, 0));
        }
        let timers = Timers { input: input_time, model: started.elapsed() - input_time, ..Timers::default() };
        let (holding, part) = (gathered.holding, Part { ranks: ranks.clone(), ..gathered.part });
        let simulation = Self { model, clock, step: 0, output, analysis, holding, part, input, stable_step, timers };
        if let Some(advice) = simulation.step_advice() {
            log.warn(advice)?;
        }
        Ok(simulation)
    }
}
