//! Where a run computes.

use crate::{Log, Result};
use exec_space::{DeviceChoice, DeviceKind, Precision, Share, Space, device_masks};
use itertools::Itertools;
use omega_decomp::{Placement, Ranks, describe_cores};
use std::num::NonZeroUsize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    /// A GPU that has the precision, or else the CPU.
    Auto,
    Cpu,
    OpenCl(DeviceChoice),
}

impl Device {
    /// For a process that is alone. `threads` applies to the CPU; `None` takes all that the process may use.
    pub fn open(self, precision: Precision, threads: Option<NonZeroUsize>) -> Result<Space> {
        self.bind(precision, threads, &Ranks::default(), &mut Log::silent())
    }

    /// Opens this rank's device, by default with its fair share of the cores, and logs where every rank runs. Collective.
    pub fn bind(
        self,
        precision: Precision,
        threads: Option<NonZeroUsize>,
        ranks: &Ranks,
        log: &mut Log,
    ) -> Result<Space> {
        let place = Placement::find(ranks);
        let (threads, share) = (Some(threads.unwrap_or(place.threads)), share(&place));
        let mut fallback = None;
        let space = match self {
            Self::Cpu => Space::threads(precision, threads),
            Self::OpenCl(choice) => Space::opencl_shared(precision, choice, share, threads),
            Self::Auto => match Space::opencl_shared(precision, DeviceChoice::Gpu, share, threads) {
                Err(absent @ exec_space::Error::NoDevice(_)) => {
                    fallback = Some((absent.to_string(), device_masks().contains('=')));
                    Space::threads(precision, threads)
                }
                opened => opened,
            },
        }?;
        report_fallbacks(fallback, ranks, log)?;
        if ranks.count() > 1 {
            report(&space, &place, ranks, log)?;
        }
        Ok(space)
    }
}

fn share(place: &Placement) -> Share {
    Share { local_rank: place.node.rank(), local_ranks: place.node.count() }
}

/// Says which ranks found no GPU. Each of those passes the cause, and whether its devices are masked.
fn report_fallbacks(own: Option<(String, bool)>, ranks: &Ranks, log: &mut Log) -> Result {
    let all = ranks.share(own);
    let without = all.iter().positions(Option::is_some).collect_vec();
    let Some((cause, is_masked)) = all.iter().flatten().min_by_key(|(_, is_masked)| !is_masked) else { return Ok(()) };
    let is_some = without.len() < all.len();
    let who = if is_some { format!("rank(s) {} ", describe_cores(&without)) } else { String::new() };
    let remark = format!("{who}running on the CPU, since {cause}");
    // If devices are masked, or another rank has a GPU, this rank was probably meant to have one too.
    if *is_masked || is_some { log.warn(remark) } else { log.info(remark) }
}

/// The map from rank to host, device and cores, and a warning for ranks that share a GPU.
fn report(space: &Space, place: &Placement, ranks: &Ranks, log: &mut Log) -> Result {
    let device = space.assignment().map_or(space.name(), |taken| {
        let address = taken.identity().or_else(|| taken.device.pci_address.clone());
        format!("{} [{}; {}]", taken.label(), address.as_deref().unwrap_or("no UUID or PCI address"), device_masks())
    });
    let gpu =
        space.assignment().filter(|taken| taken.device.kind == DeviceKind::Gpu).and_then(|taken| taken.identity());
    let all = ranks.share((place.host.clone(), format!("{device}, cores {}", describe_cores(&place.cores)), gpu));
    for (rank, (host, line, _)) in all.iter().enumerate() {
        log.info(format_args!("Rank {rank}: {host}, {line}"))?;
    }
    let gpus = || all.iter().map(|(host, _, gpu)| Some((host, gpu.as_ref()?)));
    let counts = gpus().flatten().counts();
    let Some(shared @ (host, _)) = gpus().flatten().find(|gpu| counts[gpu] > 1) else { return Ok(()) };
    let users = describe_cores(&gpus().positions(|gpu| gpu == Some(shared)).collect_vec());
    let advice = "if another is idle, check the launcher's binding against the log";
    log.warn(format_args!("ranks {users} share one GPU on {host}; {advice}"))
}

/// What `omega devices` prints on the root: the CPU and each OpenCL device, and which rank would take which. Collective.
pub fn describe_devices(precision: Precision, ranks: &Ranks) -> String {
    let (place, devices) = (Placement::find(ranks), exec_space::devices());
    let cpu =
        Space::threads(precision, Some(place.threads)).map_or_else(|error| error.to_string(), |space| space.name());
    let taken = exec_space::assign(&devices, DeviceChoice::Gpu, precision, share(&place))
        .map_or(cpu.clone(), |gpu| gpu.label());
    let takers = ranks.share(format!("on {}, cores {}, would take {taken}", place.host, describe_cores(&place.cores)));
    let mut lines = vec![cpu];
    lines.extend(devices.iter().map(ToString::to_string));
    lines.push(device_masks());
    let features = [("opencl", exec_space::HAS_OPENCL), ("mpi", omega_decomp::HAS_MPI)];
    lines.extend(features.iter().filter(|it| !it.1).map(|(name, _)| format!("Built without the feature {name}")));
    lines.extend(takers.iter().enumerate().map(|(rank, taker)| format!("Rank {rank}, {taker}")));
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

impl std::str::FromStr for Device {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        Ok(match &text.to_ascii_lowercase()[..] {
            "auto" => Self::Auto,
            "cpu" => Self::Cpu,
            "gpu" => Self::OpenCl(DeviceChoice::Gpu),
            "opencl" => Self::OpenCl(DeviceChoice::Any),
            other => {
                let index = other.strip_prefix("opencl:").and_then(|index| index.parse().ok());
                Self::OpenCl(DeviceChoice::Index(index.ok_or("must be auto, cpu, gpu, opencl or opencl:N")?))
            }
        })
    }
}
