//! A model with its clock and its output streams.

mod construction;
mod failure;
mod stability;

pub(crate) use stability::{least_limit, round_down};

use crate::input::RankInput;
use crate::{Error, Log, Memory, Problem, Result};
use ndarray::Array2;
use omega_calendar::Clock;
use omega_physics::{Input, Model, Quantity, Stability};
use omega_streams::{Analysis, IoDecomposition, Output, WriteStream, Written};
use std::time::{Duration, Instant};

pub struct Simulation {
    pub(crate) model: Model,
    pub(crate) clock: Clock,
    /// How many steps have been taken.
    step: u64,
    pub(crate) output: Output,
    /// The config's streams, as the `output` writes them.
    pub(crate) streams: Vec<WriteStream>,
    analysis: Analysis,
    /// This rank's mesh, layers and forcing. Only the model holds the prognostic fields.
    pub(crate) local: RankInput,
    pub(crate) memory: Memory,
    /// The stability of the scheme in the state that the job starts from.
    pub(crate) stability: Stability,
    /// Why no step may be taken, if the scheme is unstable.
    refusal: Option<Problem>,
    /// If the step may be too long: the fields that were out of range from the start.
    out_of_range_at_start: Option<Vec<String>>,
    /// The idealised case, if the ocean is one.
    case: Option<omega_cases::Kind>,
    timers: Timers,
}

/// Wall-clock time by phase.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timers {
    /// Reading or generating the input.
    pub input: Duration,
    /// Checking it and copying it to the device.
    pub model: Duration,
    /// On OpenCL this includes compiling the kernels.
    pub first_step: Duration,
    pub later_steps: Duration,
    pub output: Duration,
}

impl Simulation {
    /// Takes one step, and starts to write the streams that are then due.
    pub fn advance(&mut self, log: &mut Log) -> Result {
        self.advance_and(log, |_| Ok(false))
    }

    /// As [`Self::advance`], with a call between the step and its output, which says whether to write a restart.
    pub(crate) fn advance_and(&mut self, log: &mut Log, after: impl FnOnce(&mut Self) -> Result<bool>) -> Result {
        if self.step == 0 {
            self.watch_for_instability()?;
            self.write_due(log)?;
        }
        let started = Instant::now();
        let findings = self.model.step(self.clock.seconds(self.step)).map_err(|error| self.explain(error))?;
        self.refuse_instability(&findings)?;
        self.step += 1;
        if after(self)? {
            self.output.demand(self.step);
        }
        let stepped = Instant::now();
        *(if self.step == 1 { &mut self.timers.first_step } else { &mut self.timers.later_steps }) += stepped - started;

        for finding in findings.iter().filter(|finding| !self.is_expected(finding)) {
            log.warn(format_args!("{}; this is not reported again", self.describe(finding, self.step)))?;
        }
        self.refuse_broken_state()?;
        self.analysis.sample(&mut self.model, self.step)?;
        self.write_due(log)?;
        self.timers.output += stepped.elapsed();
        log.step(self.step, self.clock.date(self.step))
    }

    fn write_due(&mut self, log: &mut Log) -> Result {
        let Self { model, analysis, output, local, step, .. } = self;
        let written = output.write_due::<Error>(*step, &local.input, |due| Ok(analysis.read(model, due, *step)?));
        report(written?, log)
    }

    /// Advances to the end of the job.
    pub fn finish(&mut self, log: &mut Log) -> Result {
        self.advance_until(log, || None::<()>).map(drop)
    }

    /// Advances to the end of the job, or else until `poll` finds a reason to write a restart and stop.
    pub(crate) fn advance_until<T>(&mut self, log: &mut Log, poll: impl Fn() -> Option<T>) -> Result<Option<T>> {
        let mut reason = None;
        while self.step < self.clock.steps && reason.is_none() {
            self.advance_and(log, |this| {
                reason = if this.step < this.clock.steps { poll() } else { None };
                Ok(reason.is_some())
            })?;
        }
        log.end_progress();
        self.flush(log).map(|()| reason)
    }

    /// Waits until every record that has fallen due is in its file.
    pub fn flush(&mut self, log: &mut Log) -> Result {
        let started = Instant::now();
        report(self.output.flush()?, log)?;
        self.timers.output += started.elapsed();
        Ok(())
    }

    /// Quantities of the present state, each by element and layer.
    pub fn read(&mut self, quantities: &[Quantity]) -> Result<Vec<Array2<f64>>> {
        Ok(self.model.read(quantities, self.clock.seconds(self.step))?)
    }

    pub fn model(&mut self) -> &mut Model {
        &mut self.model
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn timers(&self) -> Timers {
        self.timers
    }

    /// The tracers that take part, in the order of [`Quantity::Tracer`].
    pub fn tracers(&self) -> impl Iterator<Item = &str> {
        self.local.input.state.tracers.iter().map(|tracer| tracer.name.as_str())
    }

    /// The thickness, the velocity and each tracer, by the names that they have in files.
    pub fn prognostic_fields(&self) -> Vec<(String, Quantity)> {
        let fields = [("PseudoThickness", Quantity::PseudoThickness), ("NormalVelocity", Quantity::NormalVelocity)];
        let all = fields.into_iter().chain(self.tracers().zip((0..).map(Quantity::Tracer)));
        all.map(|(name, quantity)| (name.to_owned(), quantity)).collect()
    }

    /// For a quantity on cells, the normal velocity or its tendency: the position in the whole mesh of each element that
    /// this rank owns, and the number of elements in the whole mesh.
    pub fn owned_rows(&self, quantity: Quantity) -> (Vec<u32>, usize) {
        fn rows<L: Copy>(points: &omega_mesh::Points<L>) -> Vec<u32> {
            points.global[..points.owned].iter().map(|id| id.index() as u32).collect()
        }
        let (mesh, [cells, edges, _]) = (&self.local.input.mesh, self.local.decomposition.shape.extents());
        match quantity {
            Quantity::NormalVelocity | Quantity::NormalVelocityTend => (rows(&mesh.edges.points), edges),
            _ => (rows(&mesh.cells.points), cells),
        }
    }

    /// The numbers of cells and of layers in the whole ocean.
    pub fn size(&self) -> (usize, usize) {
        let [cells, _, layers] = self.local.decomposition.shape.extents();
        (cells, layers)
    }

    pub fn decomposition(&self) -> &IoDecomposition {
        &self.local.decomposition
    }

    /// The space, and how many ranks there are if there are several.
    pub fn device(&mut self) -> String {
        match (self.model.space().name(), self.local.decomposition.ranks.count()) {
            (name, 1) => name,
            (name, ranks) => format!("{ranks} ranks, the first on {name}"),
        }
    }

    /// The mean wall-clock time of a step without its output. The first step counts only if it is the only one.
    pub fn time_per_step(&self) -> Duration {
        if self.step > 1 { self.timers.later_steps.div_f64((self.step - 1) as f64) } else { self.timers.first_step }
    }

    pub fn steps_taken(&self) -> u64 {
        self.step
    }

    pub fn input(&self) -> &Input {
        &self.local.input
    }
}

fn report(records: Vec<Written>, log: &mut Log) -> Result {
    for Written { stream, path, old_version } in records {
        let path = path.display();
        if let Some((old, reason)) = old_version {
            log.warn(format_args!("{path} {reason}; it is kept as {}", old.display()))?;
        }
        log.info(format_args!("Wrote stream {} to {path}", stream.name))?;
    }
    Ok(())
}
