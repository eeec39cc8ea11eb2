//! The OpenCL back end: builds, caches and enqueues the programs that traces are printed as.

mod binding;
mod cache;
mod compiler;
mod description;
mod device;
mod layout;
mod queue;
mod services;
mod source;
mod staging;

pub use binding::{Assignment, DeviceChoice, Share, assign, device_masks};
pub use description::{DeviceDescription, DeviceKind};
pub use device::{Buffer, Device, OnDevice, devices};
pub use layout::{ALIGNMENT, Tuning};
pub use staging::Staging;

use crate::array::Parts;
use crate::error::{ABORT_CODES, Error, Result};
use crate::space::Precision;
use crate::storage::{Heap, Storage};
use crate::trace::{Node, Trace};
use compiler::Compiler;
use layout::{Layout, Limits, Scratch};
use ocl::core::{self, ArgVal};
use queue::KernelQueue;
use services::Services;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// More programs than this for one kernel mean that a changing number is being compiled in.
const MAX_VARIANTS: usize = 512;
/// Scratch in global memory takes about this many bytes, which sets the groups of one enqueue.
const GLOBAL_SCRATCH_BYTES: usize = 64 << 20;

/// A built program, with all that its source depends on.
struct Variant {
    nodes: Vec<Node>,
    arrays: Vec<(usize, Parts)>,
    layout: Layout,
    source: String,
    kernel: core::Kernel,
}

pub struct Engine {
    pub device: Arc<Device>,
    pub tuning: Tuning,
    pub queue: KernelQueue,
    compiler: Compiler,
    services: Option<Services>,
    limits: Limits,
    status: ocl::Buffer<u32>,
    scratch: Option<Storage>,
    programs: HashMap<&'static str, Vec<Variant>>,
}

impl Engine {
    pub fn new(device: Arc<Device>) -> Result<Self> {
        let status = ocl::Buffer::builder().queue(device.queue.clone()).len(ABORT_CODES).fill_val(u32::MAX).build();
        Ok(Self {
            tuning: Tuning::for_device(&device.description)?,
            queue: KernelQueue::new(device.clone()),
            compiler: Compiler::new(device.clone()),
            services: None,
            limits: Limits::of(&device.description),
            status: status.on(&device)?,
            scratch: None,
            programs: HashMap::new(),
            device,
        })
    }

    pub fn source(&self, kernel: &str) -> Option<&str> {
        Some(&self.programs.get(kernel)?.last()?.source)
    }

    fn build(&self, trace: &Trace, layout: Layout) -> Result<Variant> {
        let buffers: usize = trace.arguments.iter().map(|argument| argument.parts.count).sum();
        let bytes = 8 * (buffers + trace.parameters.len() + 3) as u128;
        Error::check_size(
            trace.name,
            (bytes, "bytes of arguments"),
            (self.limits.argument_bytes as u64, "the device's limit"),
        )?;
        let source = source::kernel(trace, layout);
        let rounded = trace.heap.precision == Precision::F32 && self.device.description.rounds_singles;
        let options = if rounded { "-w -cl-fp32-correctly-rounded-divide-sqrt" } else { "-w" };
        let program = self.compiler.build(&(source::prelude(trace, layout) + &source), options)?;
        let kernel = core::create_kernel(program.as_core(), source::entry(trace)).on(&self.device)?;
        Ok(Variant { nodes: trace.nodes.clone(), arrays: arrays(trace).collect(), layout, source, kernel })
    }

    /// The position of the program for `trace` among its kernel's variants. It is built on first use.
    fn variant(&mut self, trace: &Trace, layout: Layout) -> Result<usize> {
        let variants = self.programs.get(trace.name).map_or(&[][..], Vec::as_slice);
        let same =
            |v: &Variant| v.layout == layout && v.nodes == trace.nodes && v.arrays.iter().copied().eq(arrays(trace));
        if let Some(position) = variants.iter().position(same) {
            return Ok(position);
        }
        assert!(variants.len() < MAX_VARIANTS, "`{}` keeps changing: should an `f64` be a `Param`?", trace.name);
        let (position, variant) = (variants.len(), self.build(trace, layout)?);
        self.programs.entry(trace.name).or_default().push(variant);
        Ok(position)
    }

    pub fn launch(&mut self, heap: &Arc<Heap>, trace: &Trace, ranges: impl Iterator<Item = Range<usize>>) -> Result {
        let layout = Layout::choose(trace, self.tuning, self.limits);
        let variant = self.variant(trace, layout)?;
        // Generated code counts the items of one enqueue in 32 bits.
        let mut most_elements = i32::MAX as usize / layout.stride;
        if layout.scratch == Scratch::Global {
            let for_each_group = layout.scratch_len(trace) * heap.precision.bytes();
            let groups = GLOBAL_SCRATCH_BYTES.div_ceil(for_each_group);
            let bytes = groups * for_each_group;
            if self.scratch.as_ref().is_none_or(|scratch| scratch.bytes < bytes) {
                self.scratch = Some(heap.storage("scratch", bytes)?);
            }
            most_elements = groups * layout.columns;
        }

        // In the order of `source::kernel`. The first two are the range of elements.
        let kernel = &self.programs[trace.name][variant].kernel;
        let mut positions = 2..;
        let mut pass = |value: ArgVal| self.queue.bind(kernel, positions.next().unwrap_or_default(), [value]);
        let scratch = self.scratch.as_ref().filter(|_| layout.scratch == Scratch::Global);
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

        for range in ranges {
            for start in range.clone().step_by(most_elements) {
                let count = most_elements.min(range.end - start);
                self.queue.bind(kernel, 0, [start as i32, (start + count) as i32].iter().map(ArgVal::scalar))?;
                // SAFETY: the trace has checked every access, as for the CPU.
                unsafe { self.queue.run(trace.name, kernel, layout.groups(count), layout.group) }?;
            }
        }
        Ok(())
    }

    /// The layer's own kernels, which are built on first use, and the queue for them.
    pub fn services(&mut self, precision: Precision) -> Result<(&Services, &mut KernelQueue)> {
        let services =
            self.services.take().map_or_else(|| Services::build(&self.compiler, &self.queue, precision), Ok)?;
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

/// The stride and the parts of each argument.
fn arrays(trace: &Trace) -> impl Iterator<Item = (usize, Parts)> {
    trace.arguments.iter().map(|argument| (argument.shape.stride, argument.parts))
}
