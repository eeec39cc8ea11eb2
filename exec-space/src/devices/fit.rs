//! Whether a launch fits the device, and the kernel as it was built.

use super::description::DeviceDescription;
use crate::error::{Error, Result};

/// The properties of a compiled kernel. `None` means unknown, or on a host space unlimited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelAttributes {
    /// May be below the device's limit: programs are built for one team size, and some drivers report no more.
    pub largest_team: Option<usize>,
    /// The local memory that each team uses.
    pub scratch_bytes: u64,
    /// Known if the device has one width only, or the kernel asked for one.
    pub sub_group_width: Option<usize>,
    /// The compiler's hint for team sizes. On a GPU it follows the width that the kernel was compiled for.
    pub preferred_multiple: Option<usize>,
}

fn least(a: Option<usize>, b: Option<usize>) -> Option<usize> {
    a.into_iter().chain(b).min()
}

impl KernelAttributes {
    pub(crate) fn tightest(self, other: Self) -> Self {
        Self {
            largest_team: least(self.largest_team, other.largest_team),
            scratch_bytes: self.scratch_bytes.max(other.scratch_bytes),
            sub_group_width: least(self.sub_group_width, other.sub_group_width),
            preferred_multiple: least(self.preferred_multiple, other.preferred_multiple),
        }
    }
}

/// What a launch asks for each of its teams. A limit that is unknown refuses nothing, but a width must be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TeamNeeds {
    pub kernel: &'static str,
    pub size: usize,
    pub scratch_bytes: u64,
    pub sub_group_width: Option<usize>,
}

impl TeamNeeds {
    /// Checks against the device's limits, before the kernel is built.
    pub fn check_device(&self, device: &DeviceDescription) -> Result {
        self.check_size(device.largest_team, "the device's largest team")?;
        self.check_scratch((self.scratch_bytes, "bytes of scratch"), device)?;
        match (self.sub_group_width, &device.sub_group_widths) {
            (Some(width), Some(widths)) if !widths.contains(&width) => {
                self.refuse_width(width, &format!("the device's widths are {widths:?}"))
            }
            _ => Ok(()),
        }
    }

    /// Checks against the built kernel's limits.
    pub fn check_kernel(&self, device: &DeviceDescription, built: &KernelAttributes) -> Result {
        self.check_size(built.largest_team, "the built kernel's largest team")?;
        self.check_scratch((built.scratch_bytes, "bytes of scratch as built"), device)?;
        match (self.sub_group_width, least(built.sub_group_width, built.preferred_multiple)) {
            (Some(width), Some(found)) if found < width => {
                self.refuse_width(width, &format!("the built kernel's width is {found}"))
            }
            (Some(width), None) => self.refuse_width(width, "the built kernel's width is unknown"),
            _ => Ok(()),
        }
    }

    fn check_size(&self, largest: Option<usize>, limit: &'static str) -> Result {
        let largest = largest.map_or(u64::MAX, |size| size as u64);
        Error::check_size(self.kernel, (self.size as u128, "members in a team"), (largest, limit))
    }

    fn check_scratch(&self, (bytes, unit): (u64, &'static str), device: &DeviceDescription) -> Result {
        let available = device.scratch_bytes.unwrap_or(u64::MAX);
        Error::check_size(self.kernel, (bytes.into(), unit), (available, "the device's scratch for a team"))
    }

    fn refuse_width(&self, width: usize, fact: &str) -> Result {
        Err(Error::Refused { name: self.kernel, reason: format!("needs a sub-group width of {width}, but {fact}") })
    }
}
