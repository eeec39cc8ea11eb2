//! Finds what a run allocates by running it on a tiny ocean, so that no list of its fields has to be kept up.

use super::extent::Extent;
use crate::{Config, Error, Precision, Result};
use exec_space::{Form, Row, Space};
use omega_cases::Workload;
use omega_physics::{BarotropicStepper, Eos, Input, Model, RunningSum, SALINITY, Settings, Tracer, Validation};
use omega_streams::{Analysis, AnalysisContext, IoDecomposition, Shape, StepValues, add_running_sums};
use std::num::NonZeroU32;

/// The cells along each side. Fewer would meet themselves in the stencil of order 3.
const SIDE: usize = 6;
/// With more than one layer, their number decides nothing but the length of a column.
const LAYERS: usize = 3;

/// The arrays of the tiny ocean.
#[derive(Clone, Default)]
pub struct Inventory(Vec<(Form, usize)>);

/// The run, for one step on the tiny ocean.
pub struct DryRun {
    pub tracers: usize,
    /// On the space, once the model is built and once it has stepped and written.
    pub built: Inventory,
    pub running: Inventory,
    /// On the host, if all streams write at once.
    pub records: Inventory,
}

impl Inventory {
    /// For an ocean of this `extent`, whose columns take `column_length` values.
    pub fn bytes(&self, extent: &Extent, column_length: usize) -> f64 {
        let cells = SIDE * SIDE;
        let bytes = |&(Form { elements, row, bytes }, count): &(Form, usize)| {
            let elements = match [cells, 3 * cells, 2 * cells].iter().position(|&own| own == elements) {
                Some(kind) => extent.counts[kind],
                None => extent.counts[0] * elements as f64 / cells as f64,
            };
            let values = match row {
                Row::Column => column_length as f64,
                // Only the lists that go round a cell are this long.
                Row::Slots(length @ 6..) => (length * extent.sides) as f64 / 6.0,
                Row::Slots(length) => length as f64,
            };
            elements * values * (bytes * count) as f64
        };
        self.0.iter().map(bytes).sum()
    }
}

impl DryRun {
    pub fn new(config: &Config, precision: Precision, is_layered: bool) -> Result<Self> {
        let (layers, clock, tracers) = (if is_layered { LAYERS } else { 1 }, config.clock(None)?, &config.tracers);
        let input = &tiny_ocean(config, layers)?;
        let mut model = Model::new(Space::serial(precision), input, &harmless(&config.settings))?;
        let decomposition = &IoDecomposition::from(Shape::new(&input.mesh, layers, tracers.len()));
        let context = AnalysisContext { model: &mut model, input, decomposition, tracers };
        let mut analysis = Analysis::new::<Error>(&config.outputs, clock, context, None)?;
        let built = Inventory(model.space().inventory());

        model.totals()?;
        // Coefficients that suit another mesh may break this ocean, which has then taken its memory all the same.
        model.step(0.0).ok();
        analysis.sample(&mut model, 1)?;
        let (mut streams, mut records) = (config.outputs.clone(), Inventory::default());
        add_running_sums(&mut streams, RunningSum::term_count(precision));
        let due = streams.iter().filter(|stream| stream.falls_due(clock));
        StepValues::new(due, input, tracers, |requests| {
            let values = analysis.read(&mut model, requests, 1)?;
            for (elements, columns) in values.iter().map(|values| values.dim()).filter(|&(rows, _)| rows > 1) {
                let has_column = is_layered && columns >= layers;
                let rest = Row::Slots(if has_column { columns - layers } else { columns });
                let rows = has_column.then_some(Row::Column).into_iter().chain([rest]);
                records.0.extend(rows.map(|row| (Form { elements, row, bytes: size_of::<f64>() }, 1)));
            }
            Ok::<_, Error>(values)
        })?;
        let running = Inventory(model.space().inventory());
        Ok(Self { tracers: input.state.tracers.len(), built, running, records })
    }
}

/// With the run's tracers, and with the forcing of every term.
fn tiny_ocean(config: &Config, layers: usize) -> Result<Input> {
    let mut workload = Workload::Tiny.ocean(Some(SIDE));
    (workload.layers, workload.is_mixing) = (layers, true);
    let input = workload.mesh().and_then(|mesh| workload.input_on(mesh, Eos::Constant));
    let mut input = input.map_err(|cause| Error::Memory(format!("cannot estimate the memory: {cause}")))?;
    let water = std::mem::take(&mut input.state.tracers);
    let tracer = |name: &String| Tracer { name: name.clone(), ..water[usize::from(name == SALINITY)].clone() };
    input.state.tracers = config.expected_tracers().map(tracer).collect();
    input.forcing.zero_by_default(omega_physics::needed_forcing(&config.settings), SIDE * SIDE);
    Ok(input)
}

/// The same terms, without the numbers that the tiny ocean could refuse or take long over.
fn harmless(settings: &Settings) -> Settings {
    let validation = Validation { abort_on_nan: false, abort_on_out_of_range: false };
    let mut settings = Settings { time_step: 60.0, validation, ..settings.clone() };
    let (splitting, few) = (&mut settings.splitting, NonZeroU32::MIN.saturating_add(2));
    (splitting.passes, splitting.coriolis_repeats) = (splitting.passes.min(few), splitting.coriolis_repeats.min(few));
    match &mut splitting.barotropic {
        BarotropicStepper::Subcycled { step } => *step = None,
        BarotropicStepper::Implicit(step) => {
            (step.relative_tolerance, step.absolute_tolerance, step.max_iterations) = (None, 0.0, None);
        }
    }
    settings
}
