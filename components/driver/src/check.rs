//! Every check of a run, without the run.

use crate::memory::Memory;
use crate::resume::Start;
use crate::run::prepare;
use crate::simulation::{least_limit, round_down};
use crate::{Config, Log, Ranks, Result, Resumed, Space};
use omega_calendar::Clock;
use omega_physics::{StepLimits, Term};
use omega_streams::OutputEstimate;
use std::fmt;
use std::path::PathBuf;

/// What a run would be.
#[derive(Clone, Debug)]
pub struct Prospect {
    pub device: String,
    pub cells: usize,
    pub layers: usize,
    pub tracers: Vec<String>,
    pub clock: Clock,
    /// The name and the file of each stream that is read.
    pub inputs: Vec<(&'static str, PathBuf)>,
    pub outputs: Vec<(String, Option<OutputEstimate>)>,
    pub memory: Memory,
    /// The steps that are stable for a thousand steps.
    pub step_limits: StepLimits,
    /// The least limit over the whole run, which is lower if the stepper amplifies some mode slowly.
    pub step_limit_of_the_run: Option<(Term, f64)>,
}

/// Does all that [`crate::run()`] does before its first step, and fails or warns as that would. It changes no file,
/// not even that of the `log`, and the model's fields in layers take no memory. Collective.
pub fn check(config: &Config, space: Space, ranks: &Ranks, log: &mut Log) -> Result<Prospect> {
    prospect(config, &Start::default(), space, ranks, log)
}

/// As [`check`], for [`crate::resume()`].
pub fn check_resume(config: &Config, space: Space, ranks: &Ranks, log: &mut Log) -> Result<Resumed<Prospect>> {
    let start = Start::find(config, space.precision(), ranks, log)?;
    if start.is_finished {
        return Ok(Resumed::Finished(config.calendar().date(start.end(config)?)));
    }
    Ok(Resumed::Ran(prospect(config, &start, space, ranks, log)?.into()))
}

fn prospect(config: &Config, start: &Start, space: Space, ranks: &Ranks, log: &mut Log) -> Result<Prospect> {
    let mut simulation = prepare(config, start, space.dry_run(), ranks, log)?.simulation;
    let (device, (cells, layers), clock) = (simulation.device(), simulation.size(), simulation.clock);
    let shape = simulation.decomposition().shape;
    let outputs = simulation.streams.iter().map(|stream| Ok((stream.name.clone(), stream.estimate(clock, shape)?)));
    let prospect = Prospect {
        device,
        cells,
        layers,
        tracers: simulation.tracers().map(str::to_owned).collect(),
        clock,
        inputs: simulation.local.streams.clone(),
        outputs: outputs.collect::<Result<_>>()?,
        memory: simulation.memory,
        step_limits: simulation.step_limits(),
        step_limit_of_the_run: least_limit(&simulation.stability),
    };
    simulation.require_stability(Some(prospect.to_string())).map(|()| prospect)
}

impl fmt::Display for Prospect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { device, cells, layers, tracers, clock, inputs, outputs, memory, step_limits, step_limit_of_the_run } =
            self;
        let mut rows = |title: &str, lines: Vec<String>| {
            let titles = std::iter::once(title).chain(std::iter::repeat(""));
            titles.zip(lines).try_for_each(|(title, line)| writeln!(out, "{title:16}{line}"))
        };
        let or = |lines: Vec<String>, otherwise: &str| if lines.is_empty() { vec![otherwise.into()] } else { lines };
        let (step, start, end) = (clock.step.seconds(), clock.date(0), clock.date(clock.steps));
        rows("Device", vec![device.clone()])?;
        rows("Ocean", vec![format!("{cells} cells, {layers} layers")])?;
        rows("Tracers", vec![or(tracers.clone(), "none").join(", ")])?;
        rows("Steps", vec![format!("{} of {step} s, from {start} to {end}", clock.steps)])?;
        rows("Reads", inputs.iter().map(|(stream, path)| format!("{stream}: {}", path.display())).collect())?;
        let writes = outputs.iter().map(|(stream, files)| format!("{stream}: {}", describe(files)));
        rows("Writes", or(writes.collect(), "no stream"))?;
        rows("Host memory", vec![memory.host.to_string()])?;
        rows("Device memory", memory.device.iter().map(ToString::to_string).collect())?;
        let limits = step_limits.0.iter().enumerate().map(|(n, &(term, step))| {
            format!("{} s{} {term}", round_down(step), if n == 0 { ", set by" } else { " for" })
        });
        let of_the_run = step_limit_of_the_run.filter(|&(_, step)| step < 0.99 * step_limits.longest_step());
        let last = of_the_run.map(|(term, step)| format!("{} s for {term} over all of this run", round_down(step)));
        rows("Stable step", or(limits.chain(last).collect(), "any, since no explicit term limits it"))
    }
}

fn describe(forecast: &Option<OutputEstimate>) -> String {
    let Some(OutputEstimate { records, is_partial, files, first_file, last_file, bytes }) = forecast else {
        return "nothing falls due".into();
    };
    let (first, last) = (first_file.display(), last_file.display());
    let place = if *files == 1 { first.to_string() } else { format!("{files} files, {first} to {last}") };
    let (more, plural) = (if *is_partial { "the first " } else { "" }, if *records == 1 { "" } else { "s" });
    format!("{more}{records} record{plural}, {}, in {place}", indicatif::DecimalBytes(*bytes as u64))
}
