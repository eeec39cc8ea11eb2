//! A device's properties, as plain data.

use crate::precision::Precision;
use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum DeviceKind {
    #[display("GPU")]
    Gpu,
    #[display("CPU")]
    Cpu,
    #[display("neither GPU nor CPU")]
    Other,
}

/// One OpenCL device. A property that the driver does not report is `None`, `false` or "unknown".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceDescription {
    /// The device's index, counting over all platforms.
    pub index: usize,
    pub platform_index: usize,
    pub platform: String,
    pub name: String,
    pub vendor: String,
    pub driver: String,
    pub kind: DeviceKind,
    pub fp64: bool,
    /// Without this, single-precision division and roots may be a few ulp off.
    pub rounds_singles: bool,
    pub memory_bytes: Option<u64>,
    pub largest_buffer_bytes: Option<u64>,
    /// Work-items in a work-group.
    pub largest_team: Option<usize>,
    /// Local memory for each team.
    pub scratch_bytes: Option<u64>,
    /// The limit on the total size of one kernel's arguments.
    pub argument_bytes: Option<usize>,
    pub compute_units: Option<u32>,
    pub sub_group_widths: Option<Vec<usize>>,
    /// Whether a kernel can ask for one of the widths. Otherwise the compiler picks.
    pub width_on_request: bool,
    pub uuid: Option<String>,
    pub pci_address: Option<String>,
    /// How many tiles it splits into: 1 if it does not split.
    pub tiles: usize,
}

impl DeviceDescription {
    pub fn has(&self, precision: Precision) -> bool {
        precision == Precision::F32 || self.fp64
    }
}

/// A heading, and an indented line for each fact. The last line is not ended.
impl Display for DeviceDescription {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let bytes = |bytes: u64| match bytes {
            0x4000_0000.. => format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30)),
            0x10_0000.. => format!("{} MiB", bytes >> 20),
            _ => format!("{} KiB", bytes >> 10),
        };
        let list = |widths: &Vec<usize>| widths.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
        let facts = [
            ("platform", Some(self.platform.clone())),
            ("vendor", Some(self.vendor.clone())),
            ("driver", Some(self.driver.clone())),
            ("type", Some(self.kind.to_string())),
            ("fp64", Some(if self.fp64 { "yes" } else { "no" }.into())),
            ("memory", self.memory_bytes.map(bytes)),
            ("largest buffer", self.largest_buffer_bytes.map(bytes)),
            ("largest team", self.largest_team.map(|items| items.to_string())),
            ("team scratch", self.scratch_bytes.map(bytes)),
            ("compute units", self.compute_units.map(|units| units.to_string())),
            ("sub-group widths", self.sub_group_widths.as_ref().map(list)),
            ("tiles", Some(self.tiles.to_string())),
            ("UUID", self.uuid.clone()),
            ("PCI address", self.pci_address.clone()),
        ];
        write!(formatter, "{}: {}", self.index, self.name)?;
        (facts.iter())
            .try_for_each(|(fact, value)| write!(formatter, "\n   {fact:<18}{}", value.as_deref().unwrap_or("unknown")))
    }
}
