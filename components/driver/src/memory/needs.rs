//! The memory of one rank. The space's arrays and the records are scaled up from a dry run. What the host holds
//! beside them is counted here, and a test compares the sum with the peak of real runs.

use super::dry_run::DryRun;
use super::extent::Extent;
use crate::{Config, Result, Space};
use exec_space::DeviceKind;
use omega_config::Ocean;
use omega_physics::Order;
use omega_streams::WriteStream;
use serde::{Deserialize, Serialize};

/// These are in bytes for each cell, edge and vertex: an `omega_mesh::Mesh` of hexagons,
const MESH: [f64; 3] = [164.0, 260.0, 136.0];
/// the model's numbering and wet layers, once more for the barotropic step,
const NUMBERING: [f64; 3] = [90.0, 45.0, 35.0];
/// the weights of orders 3 and 4 while they are fitted,
const FITTING: [f64; 3] = [380.0, 500.0, 0.0];
/// the largest variable of a mesh while it is written,
const WRITING: [f64; 3] = [0.0, 144.0, 0.0];
/// and the graph and the tables of the partition.
const PARTITION: [f64; 3] = [250.0, 0.0, 0.0];
/// The code that a process has yet to touch, and the buffers through which large fields are copied.
const PROGRAM: f64 = 4e6;
const BUFFERS: f64 = 12e6;
/// The most that a rank's messages take, and the slabs in which the root gathers a record.
const MESSAGES: f64 = 9e6;
const SLABS: f64 = 24e6;
const VALUE: f64 = size_of::<f64>() as f64;

/// In bytes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Needs {
    /// Beyond what the process holds already: while the root has the mesh, while the model is built, and while it runs.
    pub host: [f64; 3],
    /// The arrays of the space.
    pub device: f64,
}

pub struct Estimator<'a> {
    pub config: &'a Config,
    pub space: &'a Space,
    pub dry_run: DryRun,
    pub whole: Extent,
    /// The second result of [`Extent::of_config`].
    pub peak_cells: f64,
}

impl Estimator<'_> {
    /// Those of a rank that has this part, of which `owned` cells are no halo.
    pub fn needs(&self, part: &Extent, owned: f64, is_root: bool) -> Needs {
        let Self { config, space, dry_run, whole, peak_cells } = self;
        let (settings, layers) = (&config.settings, part.layers as f64);
        let [cell_field, edge_field, _] = part.counts.map(|count| count * layers * VALUE);
        let (state, is_alone) = (state_bytes(part, dry_run.tracers), owned == whole.counts[0]);
        // One halo buffer for each direction, of the state in all but the last ring.
        let rings = settings.halo_rings() as f64;
        let halo = 2.0 * state * (1.0 - owned / part.counts[0].max(1.0)) * (rings - 1.0) / rings;
        let halo = halo * space.precision().bytes() as f64 / VALUE;
        let column_length = space.column_length(part.layers);
        let [built, running] = [&dry_run.built, &dry_run.running].map(|it| it.bytes(part, column_length) + halo);

        let device = space.assignment().map(|taken| taken.device.kind);
        let on_host = |bytes| if device.is_none_or(|kind| kind == DeviceKind::Cpu) { bytes } else { halo };
        let only = |holds: bool, bytes: f64| if holds { bytes } else { 0.0 };
        let keeps_whole = is_root && config.outputs.iter().any(WriteStream::holds_mesh);
        let numberings = if settings.splits() { 2.0 } else { 1.0 };
        // Of the fields in layers, the host keeps only the reference thickness.
        let lasting =
            part.bytes(MESH) + numberings * part.bytes(NUMBERING) + only(keeps_whole, whole.bytes(MESH)) + cell_field;
        let is_high_order = settings.tracers.horizontal_advection && settings.tracers.horizontal_order != Order::Second;
        let fitting = only(is_high_order && dry_run.tracers > 0, part.bytes(FITTING));
        let generating = peak_cells * (MESH[0] + 3.0 * MESH[1] + 2.0 * MESH[2]);
        let partitioning = only(!is_alone, whole.bytes(MESH) + whole.bytes(PARTITION) + 2.0 * part.bytes(MESH));
        // A case makes its own state, which a restart then replaces field by field.
        let replacing = only(config.restart.is_some() && !matches!(config.ocean, Ocean::Files { .. }), edge_field);
        let records = dry_run.records.bytes(part, part.layers);
        let slabs = only(is_root && records > 0.0, SLABS.min(3.0 * whole.counts[1] * layers * VALUE));
        let messages = only(!is_alone, MESSAGES.min(part.bytes(MESH) + state) + slabs);
        let host = [
            only(is_root, generating.max(partitioning)),
            lasting + state + (on_host(built) + fitting).max(replacing),
            lasting + on_host(running) + records + messages + only(keeps_whole, whole.bytes(WRITING)),
        ];
        Needs { host: host.map(|bytes| PROGRAM + BUFFERS.min(2.0 * cell_field) + bytes), device: running }
    }

    /// Those of the root or of another rank, if the ocean were shared evenly among that many `ranks`.
    pub fn even_needs(&self, ranks: f64, is_root: bool) -> Needs {
        let part = self.whole.part(ranks, self.config.settings.halo_rings());
        self.needs(&part, self.whole.counts[0] / ranks, is_root)
    }
}

/// The thickness, the velocity and that many `tracers` on the host.
fn state_bytes(extent: &Extent, tracers: usize) -> f64 {
    extent.bytes([1.0 + tracers as f64, 1.0, 0.0]) * extent.layers as f64 * VALUE
}

/// Refuses a built-in case if its mesh and state alone do not fit on that many `ranks`. Tools make cases without a run.
pub fn require_room_for_case(config: &Config, ranks: usize) -> Result {
    let part @ Extent { counts: [cells, ..], layers, .. } = Extent::of_config(config).0.part(ranks as f64, 0);
    let bytes = part.bytes(MESH) + state_bytes(&part, config.tracers.len());
    let room = omega_mesh::require_memory(format_args!("an ocean of {cells:.0} cells and {layers} layers"), bytes);
    room.map_err(|problem| config.error("Case", problem))
}

impl Needs {
    /// Of ranks that share a node and a device.
    pub fn together(ranks: impl IntoIterator<Item = Self>) -> Self {
        ranks.into_iter().fold(Self::default(), |sum, own| Self {
            host: [0, 1, 2].map(|phase| sum.host[phase] + own.host[phase]),
            device: sum.device + own.device,
        })
    }

    pub fn host_peak(&self) -> f64 {
        self.host.into_iter().fold(0.0, f64::max)
    }
}
