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
use crate::storage::Allocation;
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
    scratch: Option<Allocation>,
}

/// An enqueue with a kernel object of its own, which keeps its arguments from one run of a plan to the next.
pub struct Prepared {
    kernel: ocl::core::Kernel,
    groups: usize,
    group: usize,
    uses_global_scratch: bool,
    /// What each argument was last given: the number of an allocation, or the bits of a parameter.
    bound: Vec<Option<u64>>,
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
            device,
        })
    }

    pub fn limit_kernels(&mut self, team: usize, scratch_bytes: u64) {
        self.programs.compiler.limit_kernels(team, scratch_bytes);
        self.programs.clear();
        self.services = None;
    }

    /// The enqueues that cover the `ranges`, with the arguments that never change. They are in the order of
    /// `source::kernel`: the range, the arrays, any scratch, the parameters and any status.
    pub fn prepare(&mut self, trace: &Trace, ranges: &[Range<usize>]) -> Result<Vec<Prepared>> {
        let &Variant { layout, ref program, .. } = self.programs.variant(trace)?;
        // Generated code counts the items of one enqueue in 32 bits.
        let mut most_elements = i32::MAX as usize / layout.stride;
        let uses_global_scratch = layout.scratch == Scratch::Global;
        if uses_global_scratch {
            let for_each_group = layout.scratch_len(trace) * trace.heap.precision.bytes();
            let groups = GLOBAL_SCRATCH_BYTES.div_ceil(for_each_group).min(layout.groups(trace.shape.extent));
            let bytes = groups * for_each_group;
            if self.scratch.as_ref().is_none_or(|scratch| scratch.bytes < bytes) {
                self.scratch = Some(trace.heap.allocate("scratch", None, vec![bytes])?);
            }
            most_elements = groups * layout.columns;
        }
        let buffers = trace.arguments.iter().map(|argument| argument.parts.count).sum::<usize>();
        let changing = buffers + usize::from(uses_global_scratch) + trace.parameters;
        let prepare = |elements: Range<usize>| {
            let kernel = ocl::core::create_kernel(program, source::entry(trace)).on(&self.device)?;
            self.queue.bind(&kernel, 0, [elements.start as i32, elements.end as i32].iter().map(ArgVal::scalar))?;
            self.queue.bind(&kernel, 2 + changing as u32, trace.aborts.then(|| ArgVal::mem(&self.status)))?;
            let (groups, group) = (layout.groups(elements.len()), layout.group);
            Ok(Prepared { kernel, groups, group, uses_global_scratch, bound: vec![None; changing] })
        };
        let pieces = |range: Range<usize>| {
            range.clone().step_by(most_elements).map(move |start| start..range.end.min(start + most_elements))
        };
        ranges.iter().cloned().flat_map(pieces).map(prepare).collect()
    }

    /// Runs what was prepared for `trace`, with the memory of each of its arguments and its parameters.
    pub fn enqueue(
        &mut self,
        trace: &Trace,
        prepared: &mut Prepared,
        arguments: &mut dyn Iterator<Item = &Allocation>,
        parameters: &[f64],
    ) -> Result {
        let Prepared { kernel, groups, group, uses_global_scratch, bound } = prepared;
        let mut places = (2..).zip(bound);
        let mut pass = |identity: u64, value: ArgVal| {
            let (position, bound) = places.next().expect("they were counted");
            if bound.replace(identity) == Some(identity) { Ok(()) } else { self.queue.bind(kernel, position, [value]) }
        };
        let mut pass_all = |allocation: &Allocation| {
            allocation.commit()?.iter().try_for_each(|buffer| pass(allocation.id, ArgVal::mem(buffer)))
        };
        for allocation in arguments {
            pass_all(allocation)?;
        }
        self.scratch.iter().filter(|_| *uses_global_scratch).try_for_each(pass_all)?;
        for &value in parameters {
            match trace.heap.precision {
                Precision::F32 => pass(value.to_bits(), ArgVal::scalar(&(value as f32)))?,
                Precision::F64 => pass(value.to_bits(), ArgVal::scalar(&value))?,
            }
        }
        // SAFETY: the trace has checked every access, as for the CPU, and these arrays have the layouts of its own.
        unsafe { self.queue.run(trace.name, kernel, *groups, *group) }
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
