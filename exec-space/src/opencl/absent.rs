//! What stands in for the OpenCL back end without the feature `opencl`. No device opens, so nothing else is reached.

mod binding;
mod description;
mod failure;
mod fit;
mod layout;

pub use binding::{Assignment, DeviceChoice, Share, assign, device_masks};
pub use description::{DeviceDescription, DeviceKind};
pub use failure::OnDevice;
pub use fit::{KernelAttributes, TeamNeeds};
pub use layout::{ALIGNMENT, Tuning};
pub use std::marker::Copy as Scalar;

use crate::array::Array;
use crate::error::{ABORT_CODES, Error, Result};
use crate::reduce::Tally;
use crate::space::Precision;
use crate::storage::Allocation;
use crate::trace::Trace;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::{Arc, Mutex};

pub type Outcome<T> = std::result::Result<T, Infallible>;
#[derive(Clone)]
pub struct Buffer;

pub enum Prepared {}

pub enum Services {}

pub struct Device {
    pub assignment: Assignment,
    pub description: DeviceDescription,
    pub queue: Infallible,
    pub copying: Mutex<()>,
}

pub struct Engine {
    pub device: Arc<Device>,
    pub programs: Programs,
    pub queue: KernelQueue,
}

pub struct KernelQueue {
    pub weight: u64,
}

pub struct Programs {
    pub tuning: Tuning,
}

pub struct Variant {
    pub source: String,
    pub attributes: KernelAttributes,
}

pub struct Staging {
    pub device: Buffer,
}

pub fn devices() -> Vec<DeviceDescription> {
    Vec::new()
}

impl Device {
    pub fn open(_: Precision, _: DeviceChoice, _: Share) -> Result<Self> {
        Err(Error::NoDevice("this program was built without the Cargo feature opencl, so it can use no GPU".into()))
    }
}

macro_rules! unreached {
    ($($kind:ident { $($([$qualifier:tt])? $name:ident $parameters:tt -> $result:ty;)* })*) => {
        $(impl $kind { $(pub $($qualifier)? fn $name $parameters -> $result { unreachable!("there is no device") })* })*
    };
}

unreached! {
    Device {
        zeros(&self, _: usize) -> Result<Buffer>;
        write(_: &Buffer, _: usize, _: &[u8]) -> Outcome<()>;
        read(_: &Buffer, _: usize, _: &mut [u8]) -> Outcome<()>;
    }
    Engine {
        new(_: Arc<Device>, _: Precision) -> Result<Self>;
        limit_kernels(&mut self, _: usize, _: u64) -> ();
        prepare(&mut self, _: &Trace, _: &[Range<usize>]) -> Result<Vec<Prepared>>;
        enqueue(&mut self, _: &Trace, _: &mut Prepared, _: &mut dyn Iterator<Item = &Allocation>, _: &[f64]) -> Result;
        services(&mut self, _: Precision) -> Result<(&Services, &mut KernelQueue)>;
        take_status(&self) -> Result<[u32; ABORT_CODES]>;
    }
    Programs {
        last(&self, _: &str) -> Option<&Variant>;
        forgo_cache(&mut self) -> ();
        admit(&mut self, _: &Trace) -> Result;
        variant(&mut self, _: &Trace) -> Result<&Variant>;
    }
    KernelQueue {
        start_timing(&mut self) -> ();
        times(&self) -> Vec<(&'static str, f64)>;
        launches_on_record(&self) -> usize;
    }
    Services {
        tally(&self, _: &mut KernelQueue, _: (&Array, &Array, bool), _: Range<usize>) -> Result<Tally>;
        largest(&self, _: &mut KernelQueue, _: &Array, _: Range<usize>) -> Result<u64>;
        [unsafe] carry(&self, _: &mut KernelQueue, _: (&Array, &Buffer), _: (&Array, usize), _: bool) -> Result;
    }
    Staging {
        new(_: &Infallible, _: Buffer) -> Outcome<Self>;
        host(&mut self) -> Outcome<&mut [u8]>;
        mark_use(&mut self) -> Outcome<()>;
        copy(&mut self, _: usize, _: bool) -> Outcome<()>;
    }
}
