//! Which device or tile each of a node's processes takes.

use super::description::{DeviceDescription, DeviceKind};
use crate::error::{Error, Result};
use crate::precision::Precision;

/// Which OpenCL devices to choose from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    /// The GPUs that have the precision, on the first platform with one.
    Gpu,
    /// Those GPUs if there are any, or else the first devices of any type that have the precision.
    Any,
    /// The device at this position, counting over all platforms.
    Index(usize),
}

/// A process's place among those on its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    pub local_rank: usize,
    pub local_ranks: usize,
}

impl Share {
    pub const ALONE: Self = Self { local_rank: 0, local_ranks: 1 };
}

/// The device, or the tile of one, that a process takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    /// The whole device, even if only a tile is taken.
    pub device: DeviceDescription,
    pub tile: Option<usize>,
    /// How many devices or tiles the process chose from.
    pub visible: usize,
}

impl Assignment {
    /// Such as "Intel(R) Data Center GPU Max 1550, device 3, tile 1".
    pub fn label(&self) -> String {
        format!("{}, device {}{}", self.device.name, self.device.index, self.tile_suffix())
    }

    /// Equal for two processes only if they share a device or a tile. Only a UUID can tell: under a mask every process
    /// sees device 0, and the tiles of a card have one PCI address.
    pub fn identity(&self) -> Option<String> {
        Some(self.device.uuid.clone()? + &self.tile_suffix())
    }

    fn tile_suffix(&self) -> String {
        self.tile.map(|tile| format!(", tile {tile}")).unwrap_or_default()
    }
}

/// Assigns the chosen `devices` to the ranks in turn, as tiles if there are more ranks than devices. A launcher's mask
/// only shortens the list, so the rule holds with or without one.
pub fn assign(
    devices: &[DeviceDescription],
    choice: DeviceChoice,
    precision: Precision,
    share: Share,
) -> Result<Assignment> {
    let suitable = || devices.iter().filter(|device| device.has(precision));
    // PoCL is often listed before the real GPU.
    let gpu = suitable().find(|device| device.kind == DeviceKind::Gpu);
    let peers = |first: &DeviceDescription| -> Vec<_> {
        suitable().filter(|device| (device.platform_index, device.kind) == (first.platform_index, first.kind)).collect()
    };
    let cards = match choice {
        DeviceChoice::Gpu => gpu.map(peers),
        DeviceChoice::Any => gpu.or_else(|| suitable().next()).map(peers),
        DeviceChoice::Index(index) => suitable().find(|device| device.index == index).map(|device| vec![device]),
    };
    let cards = cards.ok_or_else(|| no_device(devices, choice, precision))?;
    let mut places = Vec::new();
    for &card in &cards {
        if share.local_ranks > cards.len() && card.tiles > 1 {
            places.extend((0..card.tiles).map(|tile| (card, Some(tile))));
        } else {
            places.push((card, None));
        }
    }
    let (device, tile) = places[share.local_rank % places.len()];
    Ok(Assignment { device: device.clone(), tile, visible: places.len() })
}

fn no_device(devices: &[DeviceDescription], choice: DeviceChoice, precision: Precision) -> Error {
    let wanted = match choice {
        DeviceChoice::Gpu => "GPU".into(),
        DeviceChoice::Any => "device".into(),
        DeviceChoice::Index(index) => format!("device {index}"),
    };
    let describe = |device: &DeviceDescription| {
        let lack = if device.has(precision) { "" } else { ", no double precision" };
        format!("{}: {} ({}{lack})", device.index, device.name, device.kind)
    };
    let present: Vec<_> = devices.iter().map(describe).collect();
    let present = if present.is_empty() { "none".into() } else { present.join("; ") };
    let need = if precision == Precision::F64 { " with double precision" } else { "" };
    Error::NoDevice(format!("there is no OpenCL {wanted}{need}. Devices found: {present}"))
}

/// The environment variables that hide devices from this process, on one line. Intel's two are always named,
/// because a mask such as `3.1` hides every device unless the hierarchy is `COMPOSITE`.
pub fn device_masks() -> String {
    let setting = |name: &str| std::env::var_os(name).map(|value| format!("{name}={}", value.display()));
    let intel = ["ZE_AFFINITY_MASK", "ZE_FLAT_DEVICE_HIERARCHY"]
        .map(|name| setting(name).unwrap_or_else(|| format!("{name} unset")));
    let others =
        ["CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "OCL_ICD_FILENAMES", "OCL_ICD_VENDORS"]
            .into_iter()
            .filter_map(setting);
    intel.into_iter().chain(others).collect::<Vec<_>>().join(", ")
}
