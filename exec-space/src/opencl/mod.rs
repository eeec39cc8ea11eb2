//! The OpenCL back end: enqueues the programs that traces are printed as.
//!
//! `absent.rs` mirrors what the rest of the crate uses of it; `cargo check -p exec-space --no-default-features` checks that.

mod answers;
mod binding;
mod cache;
mod compiler;
mod description;
mod device;
mod failure;
mod fit;
mod layout;
mod programs;
mod queue;
mod services;
mod source;
mod staging;

pub use binding::{Assignment, DeviceChoice, Share, assign, device_masks};
pub use description::{DeviceDescription, DeviceKind};
pub use device::{Buffer, Device, devices};
pub use failure::OnDevice;
pub use fit::{KernelAttributes, TeamNeeds};
pub use layout::{ALIGNMENT, Tuning};
pub use ocl::{OclScl as Scalar, Result as Outcome};
pub use programs::Variant;
pub use staging::Staging;

use crate::error::{ABORT_CODES, Result};
use crate::space::Precision;
use crate::storage::{Heap, Storage};
use crate::trace::Trace;
use layout::Scratch;
use ocl::core::ArgVal;
use programs::Programs;
use queue::KernelQueue;
use services::Services;
use std::ops::Range;
use std::sync::Arc;

/// Scratch in global memory takes up to about this many bytes, which sets the groups of one enqueue.
const GLOBAL_SCRATCH_BYTES: usize = 64 << 20;

pub struct Engine {
    pub device: Arc<Device>,
    pub programs: Programs,
    pub queue: KernelQueue,
    services: Option<Services>,
    status: ocl::Buffer<u32>,
    scratch: Option<Storage>,
    /// The launches so far, while they are being recorded.
    pub recorded: Option<Vec<Prepared>>,
}

/// An enqueue with a kernel object of its own, which holds its arguments.
pub struct Prepared {
    pub name: &'static str,
    pub bytes: usize,
    kernel: ocl::core::Kernel,
    groups: usize,
    group: usize,
    arrays: Vec<Arc<Storage>>,
}

impl Prepared {
    pub fn is_on(&self, heap: &Arc<Heap>) -> bool {
        Arc::ptr_eq(&self.arrays[0].heap, heap)
    }
}

impl Engine {
    pub fn new(device: Arc<Device>, precision: Precision) -> Result<Self> {
        let status = ocl::Buffer::builder().queue(device.queue.clone()).len(ABORT_CODES).fill_val(u32::MAX).build();
        Ok(Self {
            programs: Programs::new(&device, precision)?,
            queue: KernelQueue::new(device.clone()),
            services: None,
            status: status.on(&device)?,
            scratch: None,
            recorded: None,
            device,
        })
    }

    pub fn limit_kernels(&mut self, team: usize, scratch_bytes: u64) {
        self.programs.compiler.limit_kernels(team, scratch_bytes);
        self.programs.clear();
        self.services = None;
    }

    pub fn launch(&mut self, heap: &Arc<Heap>, trace: &Trace, ranges: impl Iterator<Item = Range<usize>>) -> Result {
        let &Variant { layout, ref program, ref kernel, .. } = self.programs.variant(trace)?;
        self.recorded.take_if(|_| trace.aborts || layout.scratch == Scratch::Global);
        // Generated code counts the items of one enqueue in 32 bits.
        let mut most_elements = i32::MAX as usize / layout.stride;
        if layout.scratch == Scratch::Global {
            let for_each_group = layout.scratch_len(trace) * heap.precision.bytes();
            let groups = GLOBAL_SCRATCH_BYTES.div_ceil(for_each_group).min(layout.groups(trace.shape.extent));
            let bytes = groups * for_each_group;
            if self.scratch.as_ref().is_none_or(|scratch| scratch.bytes < bytes) {
                self.scratch = Some(heap.storage("scratch", bytes)?);
            }
            most_elements = groups * layout.columns;
        }

        let scratch = self.scratch.as_ref().filter(|_| layout.scratch == Scratch::Global);
        for range in ranges {
            for start in range.clone().step_by(most_elements) {
                let count = most_elements.min(range.end - start);
                let own = self.recorded.as_ref().map(|_| ocl::core::create_kernel(program, source::entry(trace)));
                let own = own.transpose().on(&self.device)?;
                let (kernel, groups, group) = (own.as_ref().unwrap_or(kernel), layout.groups(count), layout.group);

                // In the order of `source::kernel`.
                let mut positions = 0..;
                let mut pass = |value: ArgVal| self.queue.bind(kernel, positions.next().unwrap_or_default(), [value]);
                [start as i32, (start + count) as i32].iter().try_for_each(|bound| pass(ArgVal::scalar(bound)))?;
                for storage in trace.arguments.iter().map(|argument| &*argument.storage).chain(scratch) {
                    storage.commit()?.iter().try_for_each(|buffer| pass(ArgVal::mem(buffer)))?;
                }
                for &value in &trace.parameters {
                    match heap.precision {
                        Precision::F32 => pass(ArgVal::scalar(&(value as f32)))?,
                        Precision::F64 => pass(ArgVal::scalar(&value))?,
                    }
                }
                if trace.aborts {
                    pass(ArgVal::mem(&self.status))?;
                }
                // SAFETY: the trace has checked every access, as for the CPU.
                unsafe { self.queue.run(trace.name, kernel, groups, group) }?;

                if let Some((recorded, kernel)) = self.recorded.as_mut().zip(own) {
                    let arrays = trace.arguments.iter().map(|argument| argument.storage.clone()).collect();
                    let bytes = (count as f64 / trace.shape.extent as f64 * trace.bytes() as f64) as usize;
                    recorded.push(Prepared { name: trace.name, bytes, kernel, groups, group, arrays });
                }
            }
        }
        Ok(())
    }

    pub fn repeat(&mut self, launch: &Prepared) -> Result {
        // SAFETY: it has run before, and its arrays are alive. The host holds no reference into a device's memory.
        unsafe { self.queue.run(launch.name, &launch.kernel, launch.groups, launch.group) }
    }

    /// The layer's own kernels, which are built on first use, and the queue for them.
    pub fn services(&mut self, precision: Precision) -> Result<(&Services, &mut KernelQueue)> {
        let services = self
            .services
            .take()
            .map_or_else(|| Services::build(&self.programs.compiler, &self.queue, precision), Ok)?;
        Ok((self.services.insert(services), &mut self.queue))
    }

    /// Waits for the queue. For each code, gives the lowest offset that aborted with it, or `u32::MAX`.
    pub fn take_status(&self) -> Result<[u32; ABORT_CODES]> {
        let (mut status, clear) = ([0; ABORT_CODES], [u32::MAX; ABORT_CODES]);
        self.status.read(&mut status[..]).enq().on(&self.device)?;
        if status != clear {
            self.status.write(&clear[..]).enq().on(&self.device)?;
        }
        Ok(status)
    }
}
