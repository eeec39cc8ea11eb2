//! The memory that a run needs, before it is allocated, and whether the machine has it.

mod estimate;

pub(crate) use estimate::{Extent, require_room_for_case};

use crate::{Config, Error, Log, Ranks, Result, Space};
use estimate::{Estimator, Needs, host_peak};
use indicatif::DecimalBytes;
use omega_mesh::Mesh;
use omega_physics::MOST_LAYERS;
use omega_streams::IoDecomposition;
use std::fmt;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// By how much each estimate may be too high. A run that exceeds what there is by less is warned of, not refused.
const HOST_MARGIN: f64 = 1.1;
const DEVICE_MARGIN: f64 = 1.02;

/// The peak of a run beside what there is, in bytes.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Usage {
    pub needed: f64,
    /// Infinite if the system does not tell.
    pub available: f64,
    /// How many share it.
    pub ranks: usize,
}

/// On the node and on the device that are the fullest.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub host: Usage,
    pub device: Option<Usage>,
    /// What this rank's [`Space::peak_bytes`] will be. On a CPU it is a part of the host's.
    pub arrays: f64,
}

/// What a rank's node and device had to give before the run took any.
pub(crate) struct Budget<'a> {
    estimator: Estimator<'a>,
    ranks: &'a Ranks,
    node: Ranks,
    /// In bytes, what the ranks of the node held, and what was free beside that.
    resident: f64,
    free: f64,
}

impl<'a> Budget<'a> {
    /// Refuses a run that the size of its mesh alone shows not to fit. Collective.
    pub fn new(config: &'a Config, space: &'a Space, ranks: &'a Ranks) -> Result<Self> {
        let whole = ranks.broadcast(ranks.is_root().then(|| Extent::of_config(config)));
        // Too many layers are left for the reader of the vertical grid to refuse.
        let whole = Extent { layers: if whole.layers > MOST_LAYERS { 1 } else { whole.layers.max(1) }, ..whole };
        let (estimator, node) = (Estimator::new(config, space, whole)?, ranks.on_this_node());
        let (resident, free): (Vec<_>, Vec<_>) = node.share(host_memory()).into_iter().unzip();
        let (resident, free) = (resident.iter().sum(), free.into_iter().fold(0.0, f64::max));
        let budget = Self { estimator, ranks, node, resident, free };
        budget.admit(budget.estimator.even_needs(ranks.count() as f64, ranks.is_root())).map(|_| budget)
    }

    /// Refuses a run that does not fit, now that each rank has its `mesh`. Collective.
    pub fn admit_part(mut self, mesh: &Mesh, decomposition: &IoDecomposition) -> Result<Memory> {
        let [cells, edges, layers] = decomposition.shape.extents();
        let (estimator, part) = (&mut self.estimator, Extent::of(mesh, layers));
        // The number of vertices follows from Euler's formula.
        let counts = [cells, edges, edges.saturating_sub(cells)].map(|count| count as f64);
        let whole = Extent { counts, peak_cells: estimator.whole.peak_cells, ..part };
        if (estimator.whole.layers > 1) != (layers > 1) {
            *estimator = Estimator::new(estimator.config, estimator.space, whole)?;
        }
        estimator.whole = whole;
        self.admit(self.estimator.needs(&part, mesh.cells.points.owned as f64, self.ranks.is_root()))
    }

    /// Refuses the run if any node or device cannot meet the needs of its ranks. Collective.
    fn admit(&self, own: Needs) -> Result<Memory> {
        let space = self.estimator.space;
        // Without an identity, ranks cannot be known to share a device.
        let identity = space.assignment().and_then(|taken| taken.identity());
        let node = self.node.share((own, identity.clone()));
        let needed = self.resident + host_peak(node.iter().map(|rank| rank.0));
        let host = Usage { needed, available: self.resident + self.free, ranks: node.len() };
        let sharing = node.iter().filter(|rank| identity.is_some() && rank.1 == identity).map(|rank| rank.0.device);
        let device = space.assignment().map(|_| Usage {
            needed: sharing.clone().sum::<f64>().max(own.device),
            available: space.free_bytes().map_or(f64::INFINITY, |bytes| bytes as f64),
            ranks: sharing.count().max(1),
        });
        let of_device = device.filter(|it| it.load() > DEVICE_MARGIN).map(|device| self.device_refusal(device));
        let of_host = (host.load() > HOST_MARGIN).then(|| self.host_refusal(host));
        let all = self.ranks.share((host, device, Vec::from_iter(of_device.into_iter().chain(of_host))));
        if let Some((.., refusals)) = all.iter().find(|(.., refusals)| !refusals.is_empty()) {
            return Err(Error::Memory(refusals.join("\n")));
        }
        let fullest = |a: &Usage, b: &Usage| a.load().total_cmp(&b.load());
        let host = all.iter().map(|rank| rank.0).max_by(fullest).unwrap_or(host);
        Ok(Memory { host, device: all.iter().filter_map(|rank| rank.1).max_by(fullest), arrays: own.device })
    }

    fn device_refusal(&self, device: Usage) -> String {
        let label = self.estimator.space.assignment().map(|taken| taken.label()).unwrap_or_default();
        let fits = |ranks| self.estimator.even_needs(ranks, false).device <= device.available;
        let advice = match self.fewest(self.ranks.count() / device.ranks + 1, 1, fits) {
            Some(ranks) => format!("it would fit on {ranks} ranks, each with such a device"),
            None => "no number of ranks would fit".into(),
        };
        format!("the run does not fit in the memory of {label}: {device}; {advice}")
    }

    fn host_refusal(&self, host: Usage) -> String {
        let on_node = |ranks, count| {
            let [root, other] = [true, false].map(|is_root| self.estimator.even_needs(ranks, is_root));
            host_peak(std::iter::repeat_n(other, count - 1).chain([root]))
        };
        let (nodes, each) = (self.ranks.count().div_ceil(host.ranks), host.ranks);
        let advice = match self.fewest(nodes + 1, each, |ranks| on_node(ranks, each) <= self.free) {
            Some(nodes) => format!("it would fit on {} ranks, {each} on each of {nodes} such nodes", nodes * each),
            None => {
                let least = DecimalBytes(on_node(self.estimator.whole.counts[0].max(2.0), 1) as u64);
                format!("no number of ranks would fit, since the first needs {least} for the whole mesh")
            }
        };
        format!("the run does not fit in the host's memory: {host}; {advice}")
    }

    /// The fewest groups of `each` ranks, from `least` on, for whose number of ranks the run `fits`.
    fn fewest(&self, least: usize, each: usize, fits: impl Fn(f64) -> bool) -> Option<usize> {
        let fits = |groups: usize| fits((groups * each) as f64);
        let most = (self.estimator.whole.counts[0].min(i32::MAX.into()) as usize / each).max(least);
        let (mut low, mut high) = (least, fits(most).then_some(most)?);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if fits(middle) { (low, middle) } else { (middle + 1, high) };
        }
        Some(high)
    }
}

/// What this process holds, and what the system and its control group leave free, swap included. Cached files count
/// as free.
fn host_memory() -> (f64, f64) {
    let survey = || {
        let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
        system.refresh_memory();
        let only_memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, only_memory);
        let process = system.process(own).filter(|_| system.available_memory() > 0)?;
        let in_group = process.cgroup_limits().map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
        Some((process.memory() as f64, (system.available_memory().min(in_group) + system.free_swap()) as f64))
    };
    survey().unwrap_or((0.0, f64::INFINITY))
}

impl Usage {
    fn load(&self) -> f64 {
        self.needed / self.available
    }
}

impl Memory {
    /// Logs the estimate, and warns of memory that is tight.
    pub(crate) fn report(&self, log: &mut Log) -> Result {
        for (place, usage) in std::iter::once(("Host", self.host)).chain(self.device.map(|usage| ("Device", usage))) {
            log.info(format_args!("{place} memory: {usage}"))?;
            if usage.load() > 1.0 {
                log.warn(format_args!("the run may not fit in the {}'s memory: {usage}", place.to_lowercase()))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} needed", DecimalBytes(self.needed as u64))?;
        if self.ranks > 1 {
            write!(out, " by {} ranks", self.ranks)?;
        }
        if self.available.is_finite() {
            write!(out, ", {} available", DecimalBytes(self.available as u64))
        } else {
            Ok(())
        }
    }
}
