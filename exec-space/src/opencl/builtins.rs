//! Launches this crate's built-in kernels, from `builtins.cl`.

use super::buffer::{self, Part};
use super::compiler::Compiler;
use super::{Device, OnDevice};
use crate::array::Storage;
use crate::devices::TeamNeeds;
use crate::domain::RangePolicy;
use crate::engine::Packing;
use crate::error::{Error, Result};
use crate::layout::{GUARD, Shape, cut};
use crate::precision::Precision;
use crate::tally::{DIGITS, Tally};
use crate::timing::Timer;
use ocl::core::{self, ArgVal};
use std::ops::Range;
use std::slice::from_ref;
use std::sync::Arc;

/// Each item of a tally has its own digits in local memory.
const TALLY_GROUP: usize = 32;
const MOST_GROUPS: usize = 1024;
/// A group's sum is worth reading back once each item has this many values.
const VALUES_PER_ITEM: usize = 64;
/// A search for the largest magnitude leaves one word for each group, so it can have many short ones.
const MOST_SEARCHES: usize = 4096;
const VALUES_PER_SEARCH: usize = 8;
const PACK_GROUP: usize = 64;

pub struct Builtins {
    device: Arc<Device>,
    pack: core::Kernel,
    pack_group: usize,
    tally: core::Kernel,
    largest: core::Kernel,
    /// The work-group size of both reductions.
    group: usize,
    results: ocl::Buffer<i64>,
}

impl Builtins {
    /// Work-groups are made smaller until they fit the device.
    pub fn build(compiler: &Compiler, precision: Precision) -> Result<Self> {
        let device = &compiler.device;
        let buffer = ocl::Buffer::builder().queue(device.queue.clone()).len(MOST_GROUPS * Tally::WORDS).build();
        let results = buffer.on(device)?;
        let build = |group: usize| {
            let scratch_bytes = (Tally::WORDS * group * size_of::<i64>()) as u64;
            let needs = TeamNeeds { kernel: "tally", size: group, scratch_bytes, sub_group_width: None };
            needs.check_device(&compiler.target)?;
            let sizes = [("BITS", 8 * precision.bytes()), ("GUARD", GUARD), ("DIGITS", DIGITS), ("GROUP", group)];
            let program = compiler.build(&(super::source::definitions(&sizes) + include_str!("builtins.cl")), "-w")?;
            let reduction = |name| {
                let (kernel, built) = compiler.kernel(&program, name, None)?;
                needs.check_kernel(&compiler.target, &built).map(|()| kernel)
            };
            let (tally, largest) = (reduction("tally")?, reduction("largest")?);
            let (pack, built) = compiler.kernel(&program, "pack_columns", None)?;
            let pack_group = built.largest_team.unwrap_or(group).min(PACK_GROUP);
            Ok(Self { device: device.clone(), pack, pack_group, tally, largest, group, results: results.clone() })
        };
        let mut group = TALLY_GROUP;
        loop {
            match build(group) {
                Err(Error::TooLarge { .. }) if group > 1 => group /= 2,
                outcome => return outcome,
            }
        }
    }

    /// Waits for the first `words` that a reduction leaves.
    fn results(&self, words: usize) -> Result<Vec<i64>> {
        let mut words = vec![0; words];
        self.results.read(&mut words).enq().on(&self.device).map(|()| words)
    }

    pub fn tally(&self, policy: &RangePolicy<()>, field: &Storage, mut timer: Timer) -> Result<Tally> {
        let (Shape { layers, stride, block, .. }, mut total) = (field.layout.shape, Tally::default());
        for (values, origin, held) in parts_holding(field, policy.given())? {
            let elements = origin + held.start..origin + held.end;
            for (bounds, bounds_origin, within) in parts_holding(&policy.domain.ranges, &[elements])? {
                let groups = (within.len() * stride).div_ceil(self.group * VALUES_PER_ITEM).clamp(1, MOST_GROUPS);
                let shift = origin as i32 - bounds_origin as i32;
                let [start, stop] = [within.start, within.end].map(|element| element as i32 - shift);
                let numbers = [start, stop, shift, stride as i32, block as i32, (layers == 1).into()];
                let buffers = [ArgVal::mem(values), ArgVal::mem(bounds), ArgVal::mem(&self.results)];
                self.device.bind(&self.tally, 0, buffers.into_iter().chain(numbers.iter().map(ArgVal::scalar)))?;
                // SAFETY: both buffers hold these elements, and the results hold the most groups.
                unsafe { self.device.enqueue(&self.tally, groups, self.group, &mut timer) }?;
                let (words, precision) = (self.results(groups * Tally::WORDS)?, field.layout.heap.precision);
                words.as_chunks().0.iter().for_each(|words| total.merge(&Tally::from_device(words, precision)));
            }
        }
        Ok(total)
    }

    pub fn largest(&self, policy: &RangePolicy<()>, field: &Storage, mut timer: Timer) -> Result<u64> {
        let (stride, mut most) = (field.layout.shape.stride, 0);
        for (values, _, held) in parts_holding(field, policy.given())? {
            let bounds = [held.start, held.end].map(|element| (element * stride) as i32);
            let groups = (held.len() * stride).div_ceil(self.group * VALUES_PER_SEARCH).min(MOST_SEARCHES);
            let buffers = [ArgVal::mem(values), ArgVal::mem(&self.results)];
            self.device.bind(&self.largest, 0, buffers.into_iter().chain(bounds.iter().map(ArgVal::scalar)))?;
            // SAFETY: the buffer holds these elements, and the results hold more words than there are groups.
            unsafe { self.device.enqueue(&self.largest, groups, self.group, &mut timer) }?;
            most = self.results(groups)?.into_iter().fold(most, i64::max);
        }
        Ok(most as u64)
    }

    /// # Safety
    ///
    /// The same contract as [`crate::engine::Engine::pack`].
    pub unsafe fn pack(
        &self,
        &Packing { field, list, slot, buffer, is_outward }: &Packing,
        mut timer: Timer,
    ) -> Result {
        let (Shape { extent, layers, stride, .. }, packed) = (field.layout.shape, &buffer::parts(buffer)?[0]);
        for (columns, _, entries) in parts_holding(list, from_ref(&(0..list.layout.shape.extent)))? {
            for (values, origin, held) in parts_holding(field, from_ref(&(0..extent)))? {
                let numbers =
                    [entries.len(), layers, stride, origin, held.len(), slot, is_outward.into()].map(|n| n as i32);
                let buffers = [values, packed, columns].map(|buffer| ArgVal::mem(buffer));
                self.device.bind(&self.pack, 0, buffers.into_iter().chain(numbers.iter().map(ArgVal::scalar)))?;
                let groups = (entries.len() * layers).div_ceil(self.pack_group);
                // SAFETY: the caller's promise, and the kernel skips the columns of other parts.
                unsafe { self.device.enqueue(&self.pack, groups, self.pack_group, &mut timer) }?;
            }
        }
        Ok(())
    }
}

/// The parts of an array that hold some `elements`, each with its first element and its own range of them.
fn parts_holding<'a>(
    array: &'a Storage,
    elements: &[Range<usize>],
) -> Result<impl Iterator<Item = (&'a Part, usize, Range<usize>)>> {
    let (parts, size) = (buffer::parts(array.allocation())?, array.layout.parts.elements);
    let pieces = elements.iter().flat_map(move |range| cut(range.clone(), size));
    Ok(pieces.filter_map(move |(part, within)| Some((parts.get(part)?, part * size, within))))
}
