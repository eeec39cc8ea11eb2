//! The one place that names the kinds of device.

use super::Space;
use crate::cpu::{Cpu, HostMemory};
use crate::devices::{DeviceChoice, DeviceDescription, Share};
use crate::error::{Error, Result};
use crate::memory::Heap;
use crate::precision::Precision;
use crate::simd::Instructions;
use crate::workers::Workers;
use std::num::NonZeroUsize;
use std::sync::Arc;

/// Whether the feature `opencl` is on. Without it there are no devices.
pub const HAS_OPENCL: bool = cfg!(feature = "opencl");

/// The OpenCL devices of all platforms. There are none where no driver is installed.
pub fn devices() -> Vec<DeviceDescription> {
    cfg_select! {
        feature = "opencl" => crate::opencl::devices(),
        _ => Vec::new(),
    }
}

impl Space {
    fn cpu(precision: Precision, workers: Workers, instructions: Instructions) -> Self {
        Self::new(Heap::new(precision, Arc::new(HostMemory), None), Cpu::new(instructions, workers.clone()), workers)
    }

    /// One point at a time, on the calling thread. Use it under a debugger.
    pub fn serial(precision: Precision) -> Self {
        Self::cpu(precision, Workers::default(), Instructions::Scalar)
    }

    /// The widest SIMD that the processor has. `None` takes as many threads as the process may use.
    pub fn threads(precision: Precision, threads: Option<NonZeroUsize>) -> Result<Self> {
        Self::threads_with(precision, threads, Instructions::available()[0])
    }

    /// Like [`Self::threads`], with one of [`Instructions::available`].
    pub fn threads_with(
        precision: Precision,
        threads: Option<NonZeroUsize>,
        instructions: Instructions,
    ) -> Result<Self> {
        if !Instructions::available().contains(&instructions) {
            return Err(Error::NoDevice(format!("this processor lacks {instructions}")));
        }
        Ok(Self::cpu(precision, Workers::new(threads)?, instructions))
    }

    /// An OpenCL device, for a process that is alone on its node.
    pub fn opencl(precision: Precision, choice: DeviceChoice) -> Result<Self> {
        Self::opencl_shared(precision, choice, Share::ALONE, None)
    }

    /// The device or tile that [`crate::assign`] gives this process. The host's threads fill fields.
    #[cfg_attr(not(feature = "opencl"), expect(unused_variables))]
    pub fn opencl_shared(
        precision: Precision,
        choice: DeviceChoice,
        share: Share,
        host_threads: Option<NonZeroUsize>,
    ) -> Result<Self> {
        cfg_select! {
            feature = "opencl" => {
                let engine = crate::opencl::OpenCl::open(precision, choice, share)?;
                Ok(Self::new(engine.heap.clone(), engine, Workers::new(host_threads)?))
            }
            _ => Err(Error::NoDevice("this program was built without the Cargo feature opencl, so it can use no GPU".into())),
        }
    }
}
