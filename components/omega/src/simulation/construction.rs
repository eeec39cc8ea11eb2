//! From a config to a simulation that is ready for its first step.

use super::{Simulation, Timers};
use crate::config::Ocean;
use crate::input::Gathered;
use crate::memory::{Budget, Memory};
use crate::{Config, Error, Log, Result, VERSION};
use exec_space::Space;
use ndarray::Array2;
use omega_decomp::{Part, Ranks};
use omega_physics::{Model, RunningSum, StepLimits, Term};
use omega_streams::{Analysis, Claims, Output, Subject, WriteStream, carry_running_sums};
use std::path::PathBuf;
use std::time::Instant;

/// A step of this many times what the flow allows multiplies any tracer's ripples at once, so it is refused. The
/// tracer need have no range that would show it.
const HOPELESS: f64 = 3.0;

/// What setting up has found that the steps do not need.
pub(crate) struct Outline {
    /// Each stream that was read, with its file.
    pub inputs: Vec<(&'static str, PathBuf)>,
    pub outputs: Vec<WriteStream>,
    pub memory: Memory,
}

impl Simulation {
    /// Reads the input, builds the model on `space`, and checks what the streams will write. It changes no file.
    ///
    /// `claims` holds any further files that the streams must leave alone.
    pub fn new(config: &Config, space: Space, claims: Claims, log: &mut Log) -> Result<Self> {
        Self::on_ranks(config, space, &Ranks::default(), claims, log)
    }

    /// One rank's share of a simulation. This and the methods that compute are then collective.
    pub fn on_ranks(config: &Config, space: Space, ranks: &Ranks, claims: Claims, log: &mut Log) -> Result<Self> {
        Ok(Self::outlined(&crate::pointer::with_own_restart(config, ranks, log)?, space, ranks, claims, log)?.0)
    }

    pub(crate) fn outlined(
        config: &Config,
        space: Space,
        ranks: &Ranks,
        mut claims: Claims,
        log: &mut Log,
    ) -> Result<(Self, Outline)> {
        crate::parts::agree(config, space.precision(), ranks)?;
        config.warnings.iter().try_for_each(|warning| log.warn(warning))?;
        log.info(format_args!("Device: {}", space.name()))?;
        let started = Instant::now();
        let (budget, mut memory) = (Budget::new(config, &space, ranks)?, None);
        let admit = |mesh: &_, holding: &_| budget.settle(mesh, holding).map(|settled| memory = Some(settled));
        let mut gathered = Gathered::read(config, ranks, (&mut claims, log), admit)?;
        let memory = memory.expect("the mesh was admitted");
        log.info(format_args!("Host memory: {}", memory.host))?;
        memory.device.iter().try_for_each(|device| log.info(format_args!("Device memory: {device}")))?;
        memory.warnings().try_for_each(|warning| log.warn(warning))?;
        let input_time = started.elapsed();

        let clock = config.clock(gathered.restart_time)?;
        let attributes = vec![("source", VERSION.to_owned()), ("Config", config.resolved())];
        let mut streams = Vec::from_iter(config.outputs.iter().chain(&config.spare_restart).cloned());
        streams.iter_mut().for_each(|stream| stream.writes_initial_state &= gathered.restart.is_none());
        crate::provenance::establish(config, &gathered, (space.precision(), &clock), &mut streams, &mut claims.run)?;
        carry_running_sums(&mut streams, RunningSum::term_count(space.precision()));
        let outline =
            Outline { inputs: gathered.streams.clone(), outputs: streams[..config.outputs.len()].to_vec(), memory };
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
        let step_limits = StepLimits::new(model.space(), ranks, &input, &config.settings);
        let tracers = input.state.tracers.iter_mut().map(|tracer| &mut tracer.values);
        for field in tracers.chain([&mut input.state.thickness, &mut input.state.velocity]) {
            *field = Array2::default((0, 0));
        }
        omega_decomp::release_freed_memory();
        let timers = Timers { input: input_time, model: started.elapsed() - input_time, ..Timers::default() };
        let (holding, part) = (gathered.holding, Part { ranks: ranks.clone(), ..gathered.part });
        let case = if let Ocean::Idealised(case) = &config.ocean { Some(case.kind) } else { None };
        let simulation = Self {
            model,
            clock,
            step: 0,
            output,
            analysis,
            holding,
            part,
            input,
            step_limits,
            excused: None,
            case,
            timers,
        };
        if let Some(advice) = simulation.step_advice() {
            let is_hopeless = |&(term, stable): &(Term, f64)| {
                term == Term::HorizontalAdvection && clock.step.seconds() > HOPELESS * stable
            };
            if simulation.step_limits.0.iter().any(is_hopeless) {
                let state = outline.inputs.iter().rfind(|(stream, _)| ["InitialState", "RestartRead"].contains(stream));
                let source = state.map(|(_, path)| format!("{}: the flow is too fast for the step: ", path.display()));
                return Err(Error::Config(source.unwrap_or_default() + &advice));
            }
            log.warn(advice)?;
        }
        Ok((simulation, outline))
    }

    /// Those of the state that the job starts from.
    pub fn step_limits(&self) -> &StepLimits {
        &self.step_limits
    }

    pub(super) fn step_advice(&self) -> Option<String> {
        let step = self.clock.step.seconds();
        let &(term, stable) = self.step_limits.0.first().filter(|&&(_, stable)| step > stable)?;
        let stable = Rounded(stable);
        Some(format!(
            "TimeIntegration.TimeStep is {step} s, but for {term} the longest stable step is about {stable} s"
        ))
    }
}

/// A stable step to three digits, rounded down so that the step that is named is stable too.
pub(crate) struct Rounded(pub f64);

impl std::fmt::Display for Rounded {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let digit = (self.0.log10().floor() - 2.0).clamp(-12.0, 300.0) as i32;
        let rounded = (self.0 / 10_f64.powi(digit)).floor() * 10_f64.powi(digit);
        if digit > 4 { write!(out, "{rounded:.2e}") } else { write!(out, "{rounded:.*}", (-digit).max(0) as usize) }
    }
}
