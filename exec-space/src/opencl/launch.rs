//! A launch whose kernel objects keep their arguments from one run of a plan to the next.

use super::layout::Scratch;
use super::{Device, OnDevice, OpenCl, buffer, source};
use crate::engine::{Launch, Prepared};
use crate::error::Result;
use crate::layout::chunks;
use crate::memory::Allocation;
use crate::precision::Precision;
use crate::timing::Timer;
use crate::trace::Trace;
use ocl::core::{self, ArgVal};
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// Scratch in global memory takes up to about this many bytes, which sets the groups of one enqueue.
const GLOBAL_SCRATCH_BYTES: usize = 64 << 20;

/// One buffer serves all launches whose scratch does not fit in local memory.
pub type GlobalScratch = Arc<Mutex<Option<Allocation>>>;

pub struct PreparedLaunch {
    device: Arc<Device>,
    group: usize,
    scratch: Option<GlobalScratch>,
    enqueues: Vec<Enqueue>,
}

struct Enqueue {
    kernel: core::Kernel,
    groups: usize,
    /// The position of each argument that can change, and what it was last given: the number of an allocation, or the
    /// bits of a parameter. An array takes a position for each of its parts.
    bound: Vec<(u32, Option<u64>)>,
}

impl PreparedLaunch {
    /// Sets the arguments that never change. All are in the order of [`source::kernel`]: the range, the arrays, any
    /// scratch, the parameters and any status.
    pub fn new(engine: &mut OpenCl, trace: &Trace, ranges: &[Range<usize>]) -> Result<Self> {
        let (layout, program) = engine.variant(trace).map(|variant| (variant.layout, variant.program.clone()))?;
        let device = engine.device.clone();
        // Generated code counts the items of one enqueue in 32 bits.
        let mut most_elements = i32::MAX as usize / layout.stride;
        let scratch = (layout.scratch == Scratch::Global).then(|| engine.scratch.clone());
        if let Some(mut scratch) = scratch.as_ref().map(|scratch| scratch.lock().expect("one thread uses it")) {
            let for_each_group = layout.scratch_len(trace) * trace.precision.bytes();
            let groups = GLOBAL_SCRATCH_BYTES.div_ceil(for_each_group).min(layout.groups(trace.shape.extent));
            if scratch.as_ref().is_none_or(|scratch| scratch.bytes < groups * for_each_group) {
                *scratch = Some(engine.heap.allocate("scratch", None, vec![groups * for_each_group])?);
            }
            most_elements = groups * layout.columns;
        }
        let (mut bound, mut position) = (Vec::new(), 2);
        let singles = std::iter::repeat_n(1, usize::from(scratch.is_some()) + trace.parameters);
        for count in trace.arguments.iter().map(|argument| argument.parts.count).chain(singles) {
            bound.push((position, None));
            position += count as u32;
        }
        let enqueue = |elements: Range<usize>| {
            let kernel = core::create_kernel(&program, source::entry(trace)).on(&device)?;
            device.bind(&kernel, 0, [elements.start as i32, elements.end as i32].iter().map(ArgVal::scalar))?;
            device.bind(&kernel, position, trace.aborts.then(|| ArgVal::mem(&engine.status)))?;
            Ok(Enqueue { kernel, groups: layout.groups(elements.len()), bound: bound.clone() })
        };
        let enqueues = ranges.iter().flat_map(|range| chunks(range.clone(), most_elements)).map(enqueue);
        Ok(Self { enqueues: enqueues.collect::<Result<_>>()?, device, group: layout.group, scratch })
    }
}

impl Prepared for PreparedLaunch {
    unsafe fn run(&mut self, launch: &Launch, mut timer: Timer) -> Result {
        let scratch = self.scratch.as_ref().map(|scratch| scratch.lock().expect("one thread uses it"));
        let scratch = scratch.as_ref().and_then(|scratch| scratch.as_ref());
        for Enqueue { kernel, groups, bound } in &mut self.enqueues {
            let mut bound = bound.iter_mut();
            let allocations = launch.arguments().map(|array| array.allocation()).chain(scratch);
            for (allocation, (position, last)) in allocations.zip(&mut bound) {
                if last.replace(allocation.id) != Some(allocation.id) {
                    let parts = buffer::parts(allocation)?;
                    self.device.bind(kernel, *position, parts.iter().map(|part| ArgVal::mem(part)))?;
                }
            }
            for (&value, (position, last)) in launch.parameters.iter().zip(bound) {
                if last.replace(value.to_bits()) != Some(value.to_bits()) {
                    match launch.trace.precision {
                        Precision::F32 => self.device.bind(kernel, *position, [ArgVal::scalar(&(value as f32))])?,
                        Precision::F64 => self.device.bind(kernel, *position, [ArgVal::scalar(&value)])?,
                    }
                }
            }
            // SAFETY: the trace has checked every access, and the caller promises arrays with its layouts.
            unsafe { self.device.enqueue(kernel, *groups, self.group, &mut timer) }?;
        }
        Ok(())
    }
}
