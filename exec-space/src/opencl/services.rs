//! Launches the layer's own kernels, those of `services.cl`.

use super::compiler::Compiler;
use super::queue::KernelQueue;
use super::{OnDevice, TeamNeeds};
use crate::array::{Array, GUARD, Shape};
use crate::error::{Error, Result};
use crate::reduce::{DIGITS, Tally};
use crate::space::Precision;
use ocl::core::{self, ArgVal};
use std::ops::Range;

/// Each item of a tally has its own digits in local memory.
const TALLY_GROUP: usize = 32;
const MOST_GROUPS: usize = 1024;
/// A group's sum is worth reading back once each item has this many values.
const VALUES_PER_ITEM: usize = 64;
/// A search for the largest magnitude leaves one word for each group, so it can have many short ones.
const MOST_SEARCHES: usize = 4096;
const VALUES_PER_SEARCH: usize = 8;
const CARRY_GROUP: usize = 64;

pub struct Services {
    carry: core::Kernel,
    carry_group: usize,
    tally: core::Kernel,
    largest: core::Kernel,
    /// Of both reductions.
    tally_group: usize,
    results: ocl::Buffer<i64>,
}

impl Services {
    /// Groups shrink until they fit.
    pub fn build(compiler: &Compiler, queue: &KernelQueue, precision: Precision) -> Result<Self> {
        let buffer = ocl::Buffer::builder().queue(queue.device.queue.clone()).len(MOST_GROUPS * Tally::WORDS).build();
        let results = buffer.on(&queue.device)?;
        let build = |group: usize| {
            let scratch_bytes = (Tally::WORDS * group * size_of::<i64>()) as u64;
            let needs = TeamNeeds { kernel: "tally", size: group, scratch_bytes, sub_group_width: None };
            needs.check_device(&compiler.target)?;
            let sizes = [("BITS", 8 * precision.bytes()), ("GUARD", GUARD), ("DIGITS", DIGITS), ("GROUP", group)];
            let program = compiler.build(&(super::source::definitions(&sizes) + include_str!("services.cl")), "-w")?;
            let (tally, built) = compiler.kernel(&program, "tally", None)?;
            needs.check_kernel(&compiler.target, &built)?;
            let (largest, built) = compiler.kernel(&program, "largest", None)?;
            needs.check_kernel(&compiler.target, &built)?;
            let (carry, built) = compiler.kernel(&program, "carry", None)?;
            let carry_group = built.largest_team.unwrap_or(group).min(CARRY_GROUP);
            Ok(Self { carry, carry_group, tally, largest, tally_group: group, results: results.clone() })
        };
        let mut group = TALLY_GROUP;
        loop {
            match build(group) {
                Err(Error::TooLarge { .. }) if group > 1 => group /= 2,
                outcome => return outcome,
            }
        }
    }

    /// `ranges` are those of the field's domain.
    pub fn tally(
        &self,
        queue: &mut KernelQueue,
        (field, ranges, flat): (&Array, &Array, bool),
        elements: Range<usize>,
    ) -> Result<Tally> {
        let (stride, precision, mut total) = (field.shape.stride, field.storage.heap.precision, Tally::default());
        for (values, origin, held) in field.buffers(elements)? {
            for (bounds, bounds_origin, within) in ranges.buffers(origin + held.start..origin + held.end)? {
                let groups = (within.len() * stride).div_ceil(self.tally_group * VALUES_PER_ITEM).clamp(1, MOST_GROUPS);
                let shift = origin as i32 - bounds_origin as i32;
                let [start, stop] = [within.start, within.end].map(|element| element as i32 - shift);
                let numbers = [start, stop, shift, stride as i32, ranges.shape.block as i32, flat.into()];
                let buffers = [ArgVal::mem(values), ArgVal::mem(bounds), ArgVal::mem(&self.results)];
                queue.bind(&self.tally, 0, buffers.into_iter().chain(numbers.iter().map(ArgVal::scalar)))?;
                // SAFETY: both buffers hold these elements, and the results hold the most groups.
                unsafe { queue.run("tally", &self.tally, groups, self.tally_group) }?;
                let mut words = vec![0; groups * Tally::WORDS];
                self.results.read(&mut words).enq().on(&queue.device)?;
                words.as_chunks().0.iter().for_each(|words| total.merge(&Tally::from_device(words, precision)));
            }
        }
        Ok(total)
    }

    /// The bits of the largest magnitude.
    pub fn largest(&self, queue: &mut KernelQueue, field: &Array, elements: Range<usize>) -> Result<u64> {
        let mut most = 0;
        for (values, _, held) in field.buffers(elements)? {
            let bounds = [held.start, held.end].map(|element| (element * field.shape.stride) as i32);
            let points = held.len() * field.shape.stride;
            let groups = points.div_ceil(self.tally_group * VALUES_PER_SEARCH).min(MOST_SEARCHES);
            let buffers = [ArgVal::mem(values), ArgVal::mem(&self.results)];
            queue.bind(&self.largest, 0, buffers.into_iter().chain(bounds.iter().map(ArgVal::scalar)))?;
            // SAFETY: the buffer holds these elements, and the results hold more words than there are groups.
            unsafe { queue.run("largest", &self.largest, groups, self.tally_group) }?;
            let mut words = vec![0; groups];
            self.results.read(&mut words).enq().on(&queue.device)?;
            most = words.into_iter().fold(most, i64::max);
        }
        Ok(most as u64)
    }

    /// # Safety
    ///
    /// The list's entries must lie within the field and, in `slot`, within the packed buffer.
    pub unsafe fn carry(
        &self,
        queue: &mut KernelQueue,
        (field, packed): (&Array, &super::Buffer),
        (list, slot): (&Array, usize),
        outward: bool,
    ) -> Result {
        let (Shape { layers, stride, .. }, name) = (field.shape, if outward { "pack" } else { "unpack" });
        for (columns, _, entries) in list.buffers(0..list.shape.extent)? {
            for (values, origin, held) in field.buffers(0..field.shape.extent)? {
                let numbers =
                    [entries.len(), layers, stride, origin, held.len(), slot, outward.into()].map(|n| n as i32);
                let buffers = [values, packed, columns].map(|buffer| ArgVal::mem(buffer));
                queue.bind(&self.carry, 0, buffers.into_iter().chain(numbers.iter().map(ArgVal::scalar)))?;
                let groups = (entries.len() * layers).div_ceil(self.carry_group);
                // SAFETY: the caller's promise, and the kernel passes over the columns of other parts.
                unsafe { queue.run(name, &self.carry, groups, self.carry_group) }?;
            }
        }
        Ok(())
    }
}
