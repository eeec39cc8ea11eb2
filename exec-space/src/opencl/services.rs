//! Launches the layer's own kernels, those of `services.cl`.

use super::OnDevice;
use super::compiler::Compiler;
use super::queue::KernelQueue;
use crate::array::{Array, GUARD};
use crate::error::Result;
use crate::reduce::{DIGITS, Tally};
use crate::space::Precision;
use ocl::core::{self, ArgVal};
use std::ops::Range;

/// Each item of a tally has its own digits in local memory.
const GROUP: usize = 32;
const MOST_GROUPS: usize = 1024;
/// A group's sum is worth reading back once each item has this many values.
const VALUES_PER_ITEM: usize = 64;
const CARRY_GROUP: usize = 64;

pub struct Services {
    carry: core::Kernel,
    tally: core::Kernel,
    results: ocl::Buffer<i64>,
}

fn buffer(array: &Array) -> Result<ArgVal<'_>> {
    Ok(ArgVal::mem(array.storage.commit()?.expect("the caller checked the space")))
}

impl Services {
    pub fn build(compiler: &Compiler, queue: &KernelQueue, precision: Precision) -> Result<Self> {
        let sizes = [("BITS", 8 * precision.bytes()), ("GUARD", GUARD), ("DIGITS", DIGITS), ("GROUP", GROUP)];
        let program = compiler.build(&(super::source::definitions(&sizes) + include_str!("services.cl")), "-w")?;
        Ok(Self {
            carry: core::create_kernel(program.as_core(), "carry").on(&queue.device)?,
            tally: core::create_kernel(program.as_core(), "tally").on(&queue.device)?,
            results: ocl::Buffer::builder()
                .queue(queue.device.queue.clone())
                .len(MOST_GROUPS * Tally::WORDS)
                .build()
                .on(&queue.device)?,
        })
    }

    /// `ranges` are those of the field's domain.
    pub fn tally(
        &self,
        queue: &mut KernelQueue,
        (field, ranges, flat): (&Array, &Array, bool),
        elements: Range<usize>,
    ) -> Result<Tally> {
        let groups = (elements.len() * field.shape.stride).div_ceil(GROUP * VALUES_PER_ITEM).clamp(1, MOST_GROUPS);
        let numbers =
            [elements.start, elements.end, field.shape.stride, ranges.shape.block, flat.into()].map(|n| n as i32);
        let buffers = [buffer(field)?, buffer(ranges)?, ArgVal::mem(&self.results)];
        queue.bind(&self.tally, 0, buffers.into_iter().chain(numbers.iter().map(ArgVal::scalar)))?;
        // SAFETY: the elements are the field's and the ranges', and the results hold the most groups.
        unsafe { queue.run("tally", &self.tally, groups, GROUP) }?;
        let mut words = vec![0; groups * Tally::WORDS];
        self.results.read(&mut words).enq().on(&queue.device)?;
        let precision = field.storage.heap.precision;
        Ok(words.as_chunks().0.iter().map(|words| Tally::from_device(words, precision)).collect())
    }

    /// # Safety
    ///
    /// The route's entries must lie within the field and, in `slot`, within the mailbox.
    pub unsafe fn carry(
        &self,
        queue: &mut KernelQueue,
        (field, mailbox): (&Array, &super::Buffer),
        (route, slot): (&Array, usize),
        outward: bool,
    ) -> Result {
        let (entries, layers) = (route.shape.extent, field.shape.layers);
        let numbers = [entries, layers, slot, outward.into()].map(|n| n as i32);
        let buffers = [buffer(field)?, ArgVal::mem(mailbox), buffer(route)?];
        queue.bind(&self.carry, 0, buffers.into_iter().chain(numbers.iter().map(ArgVal::scalar)))?;
        let groups = (entries * layers).div_ceil(CARRY_GROUP);
        unsafe { queue.run(if outward { "pack" } else { "unpack" }, &self.carry, groups, CARRY_GROUP) }
    }
}
