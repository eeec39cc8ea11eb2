//! The one estimate of a rank's memory. A dry run on a tiny ocean finds the space's arrays and the output records, so no
//! list of fields has to be kept up. What the host holds beside them is counted here, and a test compares the sum with
//! the peak of real runs.

use crate::{Config, Error, Result, Space};
use exec_space::{DeviceKind, Form, Row};
use omega_cases::Workload;
use omega_config::{Ocean, Source};
use omega_mesh::{Mesh, generate::geodesic_cells};
use omega_physics::{BarotropicStepper, Eos, Input, Model, Order, RunningSum, SALINITY, Settings, Tracer, Validation};
use omega_streams::inspect::{Dataset, Role};
use omega_streams::{Analysis, AnalysisContext, IoDecomposition, Shape, StepValues, add_running_sums};
use serde::{Deserialize, Serialize};
use std::num::NonZeroU32;

/// The cells along each side of the tiny ocean. With fewer, the stencil of order 3 would wrap round onto itself.
const SIDE: usize = 6;
/// The layers of the tiny ocean. With more than one, their number decides nothing but the length of a column.
const LAYERS: usize = 3;
/// The share of the globe's cells that the idealised continents leave.
const IDEALISED_SEA: f64 = 0.72;

// The host's bytes for each cell, edge and vertex.
/// An `omega_mesh::Mesh` of hexagons.
const MESH: [f64; 3] = [164.0, 260.0, 136.0];
/// The model's numbering and wet layers. The barotropic step has a second set.
const NUMBERING: [f64; 3] = [90.0, 45.0, 35.0];
/// The weights of the tracer fluxes of orders 3 and 4, while they are fitted.
const FITTING: [f64; 3] = [380.0, 500.0, 0.0];
/// The largest variable of a mesh, while it is written.
const WRITING: [f64; 3] = [0.0, 144.0, 0.0];
/// The graph and the tables of the partition.
const PARTITION: [f64; 3] = [250.0, 0.0, 0.0];

/// The code that a process has yet to touch, and the buffers through which large fields are copied.
const PROGRAM: f64 = 4e6;
const BUFFERS: f64 = 12e6;
/// The most that a rank's messages take, and the slabs in which the root gathers a record.
const MESSAGES: f64 = 9e6;
const SLABS: f64 = 24e6;
const VALUE: f64 = size_of::<f64>() as f64;

/// The size of a whole mesh, or of a rank's part with its halo. The counts are floats so that no request overflows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Extent {
    /// Cells, edges and vertices.
    pub counts: [f64; 3],
    pub layers: usize,
    /// The most that any cell has.
    pub sides: usize,
    /// While the root reads or generates the mesh, land included, it needs as much as a mesh of this many cells.
    pub peak_cells: f64,
}

impl Extent {
    pub fn of(mesh: &Mesh, layers: usize) -> Self {
        let counts = [mesh.cells.points.count(), mesh.edges.points.count(), mesh.vertices.points.count()];
        let counts = counts.map(|count| count as f64);
        Self { counts, layers, sides: mesh.cells.edges.width(), peak_cells: counts[0] }
    }

    /// From the case's parameters or the files' headers. What they do not tell is taken as small, and a file that
    /// cannot be opened is left for its reader to refuse.
    pub fn of_config(config: &Config) -> Self {
        let made = |cells: f64, sea: f64, layers, copies: f64| {
            let counts = [1.0, 3.0, 2.0].map(|each| each * (sea * cells));
            Self { counts, layers, sides: 6, peak_cells: cells * copies }
        };
        let length = |file: &Option<Dataset>, role| file.as_ref().and_then(|file| file.length(role));
        match &config.ocean {
            Ocean::Workload(workload) => made(workload.cells(), 1.0, workload.layers, 1.0),
            Ocean::Idealised(case) if case.kind.is_spherical() => made(case.cells(), 1.0, case.layers(), 1.2),
            Ocean::Idealised(case) => made(case.cells(), 1.0, case.layers(), 2.6),
            Ocean::Global(ocean) => {
                let (globe, layers) = (geodesic_cells(ocean.idealised.parts), ocean.idealised.layers);
                let file = ocean.mesh.as_ref().map(|path| Dataset::open(path).ok());
                let cells = file.as_ref().map_or(globe, |file| length(file, Role::Cells).unwrap_or(0) as f64);
                match (&ocean.topography, file) {
                    (Some(_), _) => made(cells, 0.0, layers, 2.0),
                    (None, Some(file)) => made(cells, 1.0, length(&file, Role::Layers).unwrap_or(1), 1.3),
                    (None, None) => made(cells, IDEALISED_SEA, layers, 2.9),
                }
            }
            Ocean::Arrays(input) => Self::of(&input.mesh, input.vertical.layers()),
            Ocean::Files { mesh, vertical_grid, .. } => {
                let open = |source: &Source| Dataset::open(&source.locate().ok()?.path).ok();
                let (mesh, layers) = (open(mesh), length(&open(vertical_grid), Role::Layers).unwrap_or(1));
                let counts = Role::HORIZONTAL.map(|role| length(&mesh, role).unwrap_or(0) as f64);
                Self { counts, ..made(counts[0], 1.0, layers, 1.3) }
            }
        }
    }

    /// The bytes of the thickness, the velocity and that many `tracers` on the host.
    fn state(&self, tracers: usize) -> f64 {
        self.bytes([1.0 + tracers as f64, 1.0, 0.0]) * self.layers as f64 * VALUE
    }

    /// The bytes of an `inventory` of the tiny ocean at this extent, if a column takes `column_length` values.
    fn scale(&self, inventory: &Inventory, column_length: usize) -> f64 {
        let cells = SIDE * SIDE;
        let bytes = |&(Form { elements, row, bytes }, count): &(Form, usize)| {
            let kind = [cells, 3 * cells, 2 * cells].iter().position(|&own| own == elements);
            let elements = kind.map_or(self.counts[0] * elements as f64 / cells as f64, |kind| self.counts[kind]);
            let values = match row {
                Row::Column => column_length as f64,
                // Only the lists that go round a cell are this long.
                Row::Slots(length @ 6..) => (length * self.sides) as f64 / 6.0,
                Row::Slots(length) => length as f64,
            };
            elements * values * (bytes * count) as f64
        };
        inventory.iter().map(bytes).sum()
    }

    /// An even share among that many `ranks`, with `rings` of halo around a compact patch.
    fn part(self, ranks: f64, rings: usize) -> Self {
        if ranks == 1.0 || self.counts[0] == 0.0 {
            return self;
        }
        // A hexagonal patch of radius r has about 3r² cells.
        let radius = (self.counts[0] / ranks / 3.0).sqrt() + rings as f64;
        let share = (3.0 * radius * radius / self.counts[0]).min(1.0);
        Self { counts: self.counts.map(|count| share * count), ..self }
    }

    /// The total of so many bytes for `each` cell, edge and vertex.
    fn bytes(&self, each: [f64; 3]) -> f64 {
        self.counts.iter().zip(each).map(|(count, each)| count * each).sum()
    }
}

/// In bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Needs {
    /// Beyond what the process holds already: while the root has the mesh, while the model is built, and while it runs.
    pub host: [f64; 3],
    /// The arrays of the space.
    pub device: f64,
}

/// The peak of the `ranks` of one node, which go through the phases together.
pub fn host_peak(ranks: impl Iterator<Item = Needs> + Clone) -> f64 {
    (0..3).map(|phase| ranks.clone().map(|rank| rank.host[phase]).sum()).fold(0.0, f64::max)
}

/// How many arrays of each form the tiny ocean has.
type Inventory = Vec<(Form, usize)>;

pub struct Estimator<'a> {
    pub config: &'a Config,
    pub space: &'a Space,
    pub whole: Extent,
    tracers: usize,
    /// The space's arrays once the model is built, and once it has stepped and written.
    arrays: [Inventory; 2],
    /// The host's records, if all streams write at once.
    records: Inventory,
}

impl<'a> Estimator<'a> {
    /// Makes the dry run.
    pub fn new(config: &'a Config, space: &'a Space, whole: Extent) -> Result<Self> {
        let (is_layered, precision) = (whole.layers > 1, space.precision());
        let (layers, clock, tracers) = (if is_layered { LAYERS } else { 1 }, config.clock(None)?, &config.tracers);
        let input = &tiny_ocean(config, layers)?;
        let mut model = Model::new(Space::serial(precision), input, &tiny_settings(&config.settings))?;
        let decomposition = &IoDecomposition::from(Shape::new(&input.mesh, layers, tracers.len()));
        let context = AnalysisContext { model: &mut model, input, decomposition, tracers };
        let mut analysis = Analysis::new::<Error>(&config.outputs, clock, context, None)?;
        let built = model.space().inventory();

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
                records.extend(rows.map(|row| (Form { elements, row, bytes: size_of::<f64>() }, 1)));
            }
            Ok::<_, Error>(values)
        })?;
        let (tracers, arrays) = (input.state.tracers.len(), [built, model.space().inventory()]);
        Ok(Self { config, space, whole, tracers, arrays, records })
    }

    /// The needs of a rank that has this `part`, and owns that many of its cells.
    pub fn needs(&self, part: &Extent, owned: f64, is_root: bool) -> Needs {
        let Self { config, space, whole, tracers, arrays, records } = self;
        let (settings, layers) = (&config.settings, part.layers as f64);
        let [cell_field, edge_field, _] = part.counts.map(|count| count * layers * VALUE);
        let (state, is_alone) = (part.state(*tracers), owned == whole.counts[0]);
        // One halo buffer for each direction, of the state in all but the last ring.
        let rings = settings.halo_rings() as f64;
        let halo = 2.0 * state * (1.0 - owned / part.counts[0].max(1.0)) * (rings - 1.0) / rings;
        let halo = halo * space.precision().bytes() as f64 / VALUE;
        let column_length = space.column_length(part.layers);
        let [built, running] = arrays.each_ref().map(|it| part.scale(it, column_length) + halo);

        let device = space.assignment().map(|taken| taken.device.kind);
        let on_host = |bytes| if device.is_none_or(|kind| kind == DeviceKind::Cpu) { bytes } else { halo };
        let only = |holds: bool, bytes: f64| if holds { bytes } else { 0.0 };
        let keeps_whole = is_root && config.outputs.iter().any(|stream| stream.holds_mesh());
        let numberings = if settings.splits() { 2.0 } else { 1.0 };
        // Of the fields in layers, the host keeps only the reference thickness.
        let lasting =
            part.bytes(MESH) + numberings * part.bytes(NUMBERING) + only(keeps_whole, whole.bytes(MESH)) + cell_field;
        let is_high_order = settings.tracers.horizontal_advection && settings.tracers.horizontal_order != Order::Second;
        let fitting = only(is_high_order && *tracers > 0, part.bytes(FITTING));
        let generating = whole.peak_cells * (MESH[0] + 3.0 * MESH[1] + 2.0 * MESH[2]);
        let partitioning = only(!is_alone, whole.bytes(MESH) + whole.bytes(PARTITION) + 2.0 * part.bytes(MESH));
        // A case makes its own state, which a restart then replaces field by field.
        let replacing = only(config.restart.is_some() && !matches!(config.ocean, Ocean::Files { .. }), edge_field);
        let records = part.scale(records, part.layers);
        let slabs = only(is_root && records > 0.0, SLABS.min(3.0 * whole.counts[1] * layers * VALUE));
        let messages = only(!is_alone, MESSAGES.min(part.bytes(MESH) + state) + slabs);
        let host = [
            only(is_root, generating.max(partitioning)),
            lasting + state + (on_host(built) + fitting).max(replacing),
            lasting + on_host(running) + records + messages + only(keeps_whole, whole.bytes(WRITING)),
        ];
        Needs { host: host.map(|bytes| PROGRAM + BUFFERS.min(2.0 * cell_field) + bytes), device: running }
    }

    /// The needs of the root or of another rank, if the ocean were shared evenly among that many `ranks`.
    pub fn even_needs(&self, ranks: f64, is_root: bool) -> Needs {
        let part = self.whole.part(ranks, self.config.settings.halo_rings());
        self.needs(&part, self.whole.counts[0] / ranks, is_root)
    }
}

/// Refuses a built-in case if its mesh and state alone do not fit on that many `ranks`. Tools make cases without a run.
pub fn require_room_for_case(config: &Config, whole: Extent, ranks: usize) -> Result {
    let part @ Extent { counts: [cells, ..], layers, .. } = whole.part(ranks as f64, 0);
    // An idealised case makes five tracers, whichever the config lists. The reference thickness counts as one more.
    let tracers = if let Ocean::Idealised(_) = config.ocean { 5 } else { config.tracers.len() };
    let bytes = part.bytes(MESH) + part.state(tracers + 1);
    let room = omega_mesh::require_memory(format_args!("an ocean of {cells:.0} cells and {layers} layers"), bytes);
    room.map_err(|problem| config.error("Case", problem))
}

/// The tiny ocean, with the run's tracers and with the forcing of every term.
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
fn tiny_settings(settings: &Settings) -> Settings {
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
