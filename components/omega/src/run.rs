//! A whole job, with the files that it leaves beside its output.

use crate::{Config, Interruption, Interrupts, Log, Ranks, Result, Simulation, Summary};
use exec_space::Space;
use omega_streams::{Claims, replace_text};

use std::time::Instant;

const RESOLVED_CONFIG: &str = "omega.resolved.yml";

/// Runs a config until its stop time or an interruption. Nothing is overwritten until every check has passed. Collective.
pub fn run(config: &Config, space: Space, ranks: &Ranks, interrupts: &Interrupts, log: &mut Log) -> Result<Summary> {
    let started = Instant::now();
    let mut claims = claim_config_and_log(config, log)?;
    // The resolved config goes beside the log, unless that is the config being run.
    let resolved = log.file_path().map(|log| log.with_file_name(RESOLVED_CONFIG)).filter(|path| !claims.is_read(path));
    resolved.iter().try_for_each(|path| claims.write(path, "the resolved config"))?;
    config.timing.claim(&mut claims, ranks)?;
    let mut simulation = Simulation::on_ranks(config, space, ranks, claims, log)?;
    if !simulation.writes_more() {
        log.warn("no output stream falls due in this run")?;
    }
    let before = simulation.model().totals()?;
    interrupts.begin_stepping();
    log.begin(simulation.clock().steps)?;
    if let Some(path) = resolved.filter(|_| ranks.is_root()) {
        replace_text(&path, &config.resolved())?;
    }
    if config.timing.times_kernels() {
        simulation.model().space().start_sampled_profile();
    }

    let initialised = Instant::now();
    let interruption = step_to_the_end(&mut simulation, log, || interrupts.poll(config.wall_clock_limit, ranks))?;
    simulation.model().space().fence()?;
    let (finished, kernels) = (Instant::now(), simulation.model().space().profile());

    let summary = Summary::new(&mut simulation, &before, finished - initialised, interruption)?;
    let timers = simulation.timers();
    let phases = [
        (0, "Omega:Init", initialised - started),
        (1, "Input", timers.input),
        (1, "Model", timers.model),
        (0, "Omega:RunLoop", finished - initialised),
        (1, "FirstStep", timers.first_step),
        (1, "LaterSteps", timers.later_steps),
        (1, "Output", timers.output),
        (0, "Omega:Finalize", finished.elapsed()),
    ];
    config.timing.write(&phases, &kernels, ranks)?;
    log.info(&summary)?;
    match interruption {
        Some(cause) => log.warn(format_args!("OMEGA stopped at {} because of {cause}, with a restart", summary.end)),
        None => log.completed(),
    }?;
    Ok(summary)
}

/// Steps until the stop time, or else until `poll` finds a reason to write a restart and end.
fn step_to_the_end(
    simulation: &mut Simulation,
    log: &mut Log,
    poll: impl Fn() -> Option<Interruption>,
) -> Result<Option<Interruption>> {
    let (last, mut interruption) = (simulation.clock().steps, None);
    while simulation.steps_taken() < last && interruption.is_none() {
        simulation.advance_and(log, |simulation| {
            interruption = (simulation.steps_taken() < last).then(&poll).flatten();
            if interruption.is_some() {
                simulation.demand_restart();
            }
            Ok(())
        })?;
    }
    log.end_progress();
    simulation.flush(log).map(|()| interruption)
}

pub(crate) fn claim_config_and_log(config: &Config, log: &Log) -> Result<Claims> {
    let mut claims = Claims::default();
    config.path.iter().try_for_each(|path| claims.read(path, "the config"))?;
    log.file_path().map_or(Ok(()), |path| claims.write(path, "the log"))?;
    Ok(claims)
}
