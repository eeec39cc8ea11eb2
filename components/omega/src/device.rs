//! Where a run computes.

use crate::Result;
use exec_space::{DeviceChoice, Precision, Space};
use std::num::NonZeroUsize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    /// A GPU that has the precision, or else the CPU.
    Auto,
    Cpu,
    OpenCl(DeviceChoice),
}

impl Device {
    /// `threads` applies to the CPU; `None` takes all that the process may use.
    pub fn open(self, precision: Precision, threads: Option<NonZeroUsize>) -> Result<Space> {
        Ok(match self {
            Self::Auto => Space::opencl(precision, DeviceChoice::Gpu).or_else(|_| Space::threads(precision, threads)),
            Self::Cpu => Space::threads(precision, threads),
            Self::OpenCl(choice) => Space::opencl(precision, choice),
        }?)
    }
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
