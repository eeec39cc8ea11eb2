//! OpenCL as a kind of device: it prints each trace as a program, and enqueues that.

mod buffer;
mod builtins;
mod cache;
mod compiler;
mod device;
mod failure;
mod launch;
mod layout;
mod programs;
mod queries;
mod source;
mod staging;

pub use device::devices;

use crate::array::Storage;
use crate::devices::{Assignment, DeviceChoice, KernelAttributes, Share, Tuning};
use crate::domain::RangePolicy;
use crate::engine::{Engine, Packing, Prepared};
use crate::error::{ABORT_CODES, Result};
use crate::memory::Heap;
use crate::precision::Precision;
use crate::tally::Tally;
use crate::timing::Timer;
use crate::trace::Trace;
use builtins::Builtins;
use compiler::Compiler;
use device::Device;
use failure::OnDevice;
use launch::{GlobalScratch, PreparedLaunch};
use layout::{ALIGNMENT, Limits};
use programs::Variant;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

pub struct OpenCl {
    pub heap: Arc<Heap>,
    device: Arc<Device>,
    tuning: Tuning,
    limits: Limits,
    compiler: Compiler,
    /// The programs of each kernel.
    built: HashMap<&'static str, Vec<Variant>>,
    builtins: Option<Builtins>,
    status: ocl::Buffer<u32>,
    scratch: GlobalScratch,
}

impl OpenCl {
    pub fn open(precision: Precision, choice: DeviceChoice, share: Share) -> Result<Self> {
        let device = Arc::new(Device::open(precision, choice, share)?);
        let status = ocl::Buffer::builder().queue(device.queue.clone()).len(ABORT_CODES).fill_val(u32::MAX).build();
        Ok(Self {
            heap: Heap::new(precision, device.clone(), Some(&device.description)),
            tuning: Tuning::for_device(&device.description, precision)?,
            limits: Limits::of(&device.description),
            compiler: Compiler::new(device.clone()),
            built: HashMap::new(),
            builtins: None,
            status: status.on(&device)?,
            scratch: GlobalScratch::default(),
            device,
        })
    }

    /// The built-in kernels, which are compiled on first use.
    fn builtins(&mut self) -> Result<&Builtins> {
        match &mut self.builtins {
            Some(builtins) => Ok(builtins),
            none => Ok(none.insert(Builtins::build(&self.compiler, self.heap.precision)?)),
        }
    }
}

impl Engine for OpenCl {
    fn name(&self) -> String {
        format!("{} (OpenCL)", self.device.description.name)
    }

    fn column_length(&self, layers: usize) -> usize {
        if layers < ALIGNMENT { layers } else { layers.next_multiple_of(ALIGNMENT) }
    }

    fn has_lanes(&self) -> bool {
        true
    }

    fn prepare(&mut self, trace: &Trace, ranges: &[Range<usize>]) -> Result<Box<dyn Prepared>> {
        Ok(Box::new(PreparedLaunch::new(self, trace, ranges)?))
    }

    fn team_attributes(&mut self, trace: &Trace) -> Result<KernelAttributes> {
        Ok(self.variant(trace)?.attributes)
    }

    fn fence(&mut self) -> Result<[u32; ABORT_CODES]> {
        let (mut status, clear) = ([0; ABORT_CODES], [u32::MAX; ABORT_CODES]);
        self.status.read(&mut status[..]).enq().on(&self.device)?;
        if status != clear {
            self.status.write(&clear[..]).enq().on(&self.device)?;
        }
        Ok(status)
    }

    fn tally(&mut self, policy: &RangePolicy<()>, field: &Storage, timer: Timer) -> Result<Tally> {
        self.builtins()?.tally(policy, field, timer)
    }

    fn largest(&mut self, policy: &RangePolicy<()>, field: &Storage, timer: Timer) -> Result<u64> {
        self.builtins()?.largest(policy, field, timer)
    }

    unsafe fn pack(&mut self, packing: &Packing, timer: Timer) -> Result {
        // SAFETY: the caller makes the same promise.
        unsafe { self.builtins()?.pack(packing, timer) }
    }

    fn assignment(&self) -> Option<&Assignment> {
        Some(&self.device.assignment)
    }

    fn check_teams(&mut self, trace: &Trace) -> Result {
        let &Variant { layout, attributes, .. } = self.variant(trace)?;
        layout.needs(trace).check_kernel(&self.compiler.target, &attributes)
    }

    fn last_built(&self, kernel: &str) -> Option<(&str, KernelAttributes)> {
        self.built.get(kernel)?.last().map(|variant| (&*variant.source, variant.attributes))
    }

    fn tune(&mut self, tuning: Tuning) -> Result {
        tuning.checked().map(|tuning| self.tuning = tuning)
    }

    fn limit_kernels(&mut self, team: usize, scratch_bytes: u64) {
        self.compiler.limit_kernels(team, scratch_bytes);
        self.built.clear();
        self.builtins = None;
    }

    fn disable_disk_cache(&mut self) {
        self.compiler.cache = None;
    }
}

impl Drop for OpenCl {
    /// A driver's threads may crash if the process ends while they still compile or run a kernel.
    fn drop(&mut self) {
        self.device.queue.finish().ok();
    }
}
