//! One run, whose fields every rank sees whole, beside a reference run on one core.

use super::metric::length;
use super::verifier::largest;
use indicatif::{ProgressBar, ProgressStyle};
use ndarray::{Array1, Array2, ArrayView1, Axis};
use omega_cases::Idealised;
use omega_config::Ocean;
use omega_driver::{Config, Error, Log, Precision, Quantity, Ranks, Result, Simulation, Space, Summary};
use omega_mesh::Mesh;
use omega_physics::{Settings, Totals, is_number};
use std::thread::JoinHandle;

/// The reference run takes as many steps as make this many cells times layers, but at least [`LEAST_REFERENCE_STEPS`].
const REFERENCE_WORK: u64 = 200_000;
const LEAST_REFERENCE_STEPS: u64 = 10;

/// The prognostic fields, by name.
type State = Vec<(String, Array2<f64>)>;

/// The size of the relative change of a total.
#[derive(Clone, Copy, Debug)]
pub struct Drift {
    pub mass: f64,
    /// The largest of any tracer, over the run and for each step.
    pub tracers: f64,
    pub per_step: f64,
}

pub struct CaseRun {
    pub case: Idealised,
    pub settings: Settings,
    /// The whole mesh, on every rank.
    pub mesh: Mesh,
    simulation: Simulation,
    at_start: Totals,
    reference_steps: u64,
    /// On the root, the state that the serial CPU reaches in those steps.
    reference: Option<JoinHandle<Result<State>>>,
    /// This run's state after the steps of the reference run.
    to_compare: State,
    progress: ProgressBar,
}

impl CaseRun {
    /// Collective, as are the methods that compute.
    pub fn start(mut config: Config, space: Space, ranks: &Ranks) -> Result<Self> {
        let Ocean::Idealised(case) = config.ocean else {
            return Err(config.error("Case.Name", "omega verify runs only its own cases"));
        };
        let precision = space.precision();
        config.accepts_growth = true;
        let mut simulation = Simulation::on_ranks(&config, space, ranks, Default::default(), &mut Log::silent())?;
        let ((cells, layers), steps) = (simulation.size(), simulation.clock().steps);
        let reference_steps = (REFERENCE_WORK / (cells * layers) as u64).max(LEAST_REFERENCE_STEPS).min(steps);
        let mesh = match ranks.count() {
            1 => simulation.input().mesh.clone(),
            _ => case.mesh().map_err(|problem| config.error("Case", problem))?,
        };
        let style = ProgressStyle::with_template("{msg} {wide_bar} {eta} left").expect("the template is valid");
        let progress = if ranks.is_root() { ProgressBar::new(steps) } else { ProgressBar::hidden() };
        let settings = config.settings.clone();
        config.outputs.clear();
        let progress = progress.with_style(style).with_message(length(case.spacing));
        let (at_start, to_compare) = (simulation.model().totals()?, State::new());
        let reference = move || reference(&config, precision, reference_steps);
        let reference = ranks.is_root().then(|| std::thread::spawn(reference));
        Ok(Self { case, settings, mesh, simulation, at_start, reference_steps, reference, to_compare, progress })
    }

    /// The time since the start, in s.
    pub fn time(&self) -> f64 {
        self.simulation.clock().seconds(self.simulation.steps_taken())
    }

    pub fn end_time(&self) -> f64 {
        self.simulation.clock().seconds(self.simulation.clock().steps)
    }

    /// Steps until the `time` in s is reached, or the end.
    pub fn advance_to(&mut self, time: f64) -> Result {
        while self.time() < time.min(self.end_time()) {
            self.simulation.advance(&mut Log::silent())?;
            if self.simulation.steps_taken() == self.reference_steps {
                self.to_compare = self.state()?;
            }
            self.progress.inc(1);
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result {
        self.advance_to(f64::INFINITY)
    }

    /// A quantity on cells or the edges' velocity or its tendency, by element and layer. Dry points hold NaN.
    pub fn read(&mut self, quantity: Quantity) -> Result<Array2<f64>> {
        whole(&mut self.simulation, quantity)
    }

    pub fn top_layer(&mut self, quantity: Quantity) -> Result<Array1<f64>> {
        Ok(self.read(quantity)?.column(0).to_owned())
    }

    pub fn tracer(&self, name: &str) -> Result<Quantity> {
        let position = self.simulation.tracers().position(|tracer| tracer == name);
        position.map(Quantity::Tracer).ok_or_else(|| Error::Usage(format!("this case needs the tracer {name}")))
    }

    pub fn state(&mut self) -> Result<State> {
        state(&mut self.simulation)
    }

    /// Ends the run. Returns its drift, and how the bits differ from the reference's, if they do.
    pub fn conclude(&mut self) -> Result<(Drift, Option<String>)> {
        self.finish()?;
        self.simulation.flush(&mut Log::silent())?;
        self.progress.finish_and_clear();
        let drifts = Summary::new(&mut self.simulation, &self.at_start, Default::default(), None)?.drifts;
        let serial = self.reference.take().map(|thread| thread.join().expect("the reference does not panic"));
        let difference =
            serial.transpose()?.and_then(|serial| differences(&self.to_compare, &serial).1).map(|difference| {
                format!("After {} steps at {}, {difference}", self.reference_steps, length(self.case.spacing))
            });
        let difference = self.simulation.decomposition().ranks.share(difference).swap_remove(0);
        let tracers = largest(drifts[1..].iter().map(|(_, drift)| drift.abs()).chain([0.0]));
        let per_step = tracers / self.simulation.steps_taken() as f64;
        Ok((Drift { mass: drifts[0].1.abs(), tracers, per_step }, difference))
    }

    /// Gives the space back for the next run, after which this one cannot step.
    pub fn swap_space(&mut self, other: &mut Space) {
        std::mem::swap(self.simulation.model().space(), other);
    }
}

/// How many values differ in their bits, and an account of the first.
pub fn differences(found: &State, expected: &State) -> (usize, Option<String>) {
    let mut differing = found.iter().zip(expected).flat_map(|((name, found), (_, expected))| {
        let pairs = found.indexed_iter().zip(expected);
        let differing = pairs.filter(|((_, found), expected)| found.to_bits() != expected.to_bits());
        differing.map(move |((at, found), expected)| (name, at, found, expected))
    });
    let first = differing.next().map(|(name, (row, layer), found, expected)| {
        format!("{name} is {found:e} and not {expected:e} in row {}, layer {}", row + 1, layer + 1)
    });
    (usize::from(first.is_some()) + differing.count(), first)
}

fn reference(config: &Config, precision: Precision, steps: u64) -> Result<State> {
    let log = &mut Log::silent();
    let mut simulation = Simulation::new(config, Space::serial(precision), Default::default(), log)?;
    (0..steps).try_for_each(|_| simulation.advance(log))?;
    state(&mut simulation)
}

fn state(simulation: &mut Simulation) -> Result<State> {
    let fields = simulation.prognostic_fields().into_iter();
    fields.map(|(name, quantity)| Ok((name, whole(simulation, quantity)?))).collect()
}

fn whole(simulation: &mut Simulation, quantity: Quantity) -> Result<Array2<f64>> {
    let own = simulation.read(&[quantity])?.remove(0);
    let (rows, count) = simulation.owned_rows(quantity);
    let values = own.slice_axis(Axis(0), (..rows.len()).into());
    let values = Vec::from_iter(values.iter().map(|&value| if is_number(value) { value } else { f64::NAN }));
    let mut whole = Array2::zeros((count, own.ncols()));
    for (rows, values) in simulation.decomposition().ranks.share((rows, values)) {
        for (row, values) in rows.into_iter().zip(values.chunks(own.ncols())) {
            whole.row_mut(row as usize).assign(&ArrayView1::from(values));
        }
    }
    Ok(whole)
}
