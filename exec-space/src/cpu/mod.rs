//! The CPU back end: it divides each launch among its threads, which call the kernel's host code.

mod memory;

use crate::array::Storage;
use crate::devices::KernelAttributes;
use crate::domain::RangePolicy;
use crate::engine::{Engine, Launch, Packing, Prepared};
use crate::error::{ABORT_CODES, Result};
use crate::layout::BLOCK;
use crate::precision::Precision;
use crate::simd::{HALF_PACK, Instructions, Task, mark_arguments};
use crate::tally::Tally;
use crate::timing::Timer;
use crate::trace::Trace;
use crate::workers::Workers;
pub use memory::HostMemory;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Traced operations times points that make a task worth handing to another thread.
const TASK_WORK: usize = 200_000;
/// Enough tasks to even out dry columns and busy cores.
const TASKS_PER_THREAD: usize = 8;

/// Clones share the threads and the abort status. A clone also serves as a prepared launch.
#[derive(Clone)]
pub struct Cpu {
    instructions: Instructions,
    workers: Workers,
    status: Arc<[AtomicU32; ABORT_CODES]>,
}

impl Cpu {
    /// The `instructions` must be available.
    pub fn new(instructions: Instructions, workers: Workers) -> Self {
        Self { instructions, workers, status: Arc::new([u32::MAX; ABORT_CODES].map(AtomicU32::new)) }
    }

    /// Applies `reduce` to each chunk of the policy's elements, on all threads.
    fn by_pieces<T: Send>(
        &self,
        policy: &RangePolicy<()>,
        field: &Storage,
        reduce: impl Fn(Range<usize>) -> T + Sync,
    ) -> Vec<T> {
        let pieces = Vec::from_iter(policy.given().iter().flat_map(|range| field.layout.shape.pieces(range.clone())));
        self.workers.collect(pieces.len(), &|n| reduce(pieces[n].clone()))
    }
}

impl Prepared for Cpu {
    unsafe fn run(&mut self, launch: &Launch, timer: Timer) -> Result {
        let (&mut Self { instructions, ref workers, ref status }, trace) = (self, launch.trace);
        let (kernel, wet) = launch.host_kernel.expect("only a device repeats a recording");
        let mark = mark_arguments(trace, launch.arguments());
        let worthwhile = TASK_WORK.div_ceil(trace.nodes.len() * trace.shape.stride);
        let tasks = if workers.count() == 1 { 1 } else { workers.count() * TASKS_PER_THREAD };
        let run = |range: &Range<usize>| {
            // Tasks meet at multiples of a block, so that no two share a tile.
            let origin = range.start / BLOCK * BLOCK;
            let size = (range.end - origin).div_ceil(tasks).max(worthwhile).next_multiple_of(BLOCK);
            workers.try_each((range.end - origin).div_ceil(size), &|n| {
                let elements = range.start.max(origin + n * size)..range.end.min(origin + (n + 1) * size);
                kernel.run(&Task { instructions, trace, mark, wet, elements, status });
                Ok(())
            })
        };
        timer.on_host(|| launch.ranges.iter().try_for_each(run))
    }
}

impl Engine for Cpu {
    fn name(&self) -> String {
        match self.workers.count() {
            1 => format!("CPU, 1 thread, {}", self.instructions),
            threads => format!("CPU, {threads} threads, {}", self.instructions),
        }
    }

    fn column_length(&self, layers: usize) -> usize {
        match layers {
            1 => 1,
            ..=HALF_PACK => HALF_PACK.min(layers.next_multiple_of(self.instructions.lanes())),
            _ => layers.next_multiple_of(self.instructions.lanes()),
        }
    }

    fn has_lanes(&self) -> bool {
        self.instructions.lanes() > 1
    }

    fn prepare(&mut self, _: &Trace, _: &[Range<usize>]) -> Result<Box<dyn Prepared>> {
        Ok(Box::new(self.clone()))
    }

    fn team_attributes(&mut self, trace: &Trace) -> Result<KernelAttributes> {
        let values = trace.profiles.len() * trace.shape.layers + trace.totals;
        Ok(KernelAttributes {
            largest_team: None,
            scratch_bytes: (values * trace.precision.bytes()) as u64,
            sub_group_width: None,
            preferred_multiple: Some(self.instructions.lanes()),
        })
    }

    fn fence(&mut self) -> Result<[u32; ABORT_CODES]> {
        let status = self.status.each_ref().map(|offset| offset.load(Relaxed));
        self.status.iter().for_each(|offset| offset.store(u32::MAX, Relaxed));
        Ok(status)
    }

    fn tally(&mut self, policy: &RangePolicy<()>, field: &Storage, timer: Timer) -> Result<Tally> {
        let tally = |elements: Range<usize>| {
            if policy.domain.is_all_wet && elements.len() >= Tally::MANY {
                return Ok(match field.layout.heap.precision {
                    Precision::F32 => Tally::of_many::<f32>(field.on_host(elements)),
                    Precision::F64 => Tally::of_many::<f64>(field.on_host(elements)),
                });
            }
            let mut tally = Tally::default();
            field.visit(elements, |element, column| {
                column[field.layout.wet_layers(element)].iter().for_each(|&value| tally.add(value));
            })?;
            Ok(tally)
        };
        timer.on_host(|| self.by_pieces(policy, field, tally).into_iter().collect())
    }

    fn largest(&mut self, policy: &RangePolicy<()>, field: &Storage, timer: Timer) -> Result<u64> {
        // The bits of magnitudes sort as the magnitudes do, with NaNs last. Dry points hold zero.
        let largest = |elements| match field.layout.heap.precision {
            Precision::F32 => {
                field.on_host(elements).iter().fold(0, |most, x: &f32| x.abs().to_bits().max(most)).into()
            }
            Precision::F64 => field.on_host(elements).iter().fold(0, |most, x: &f64| x.abs().to_bits().max(most)),
        };
        Ok(timer.on_host(|| self.by_pieces(policy, field, largest).into_iter().fold(0, u64::max)))
    }

    unsafe fn pack(&mut self, &Packing { field, list, slot, buffer, is_outward }: &Packing, timer: Timer) -> Result {
        let (values, packed) = (field.host_values(), buffer.buffer.host_start());
        let (stride, size) = (field.layout.shape.stride, field.layout.value_bytes());
        let copy = |column: &[u32; 4]| {
            let [element, layer, count, offset] = column.map(|n| n as usize * size);
            let (here, there) =
                (values.wrapping_add(element * stride + layer), packed.wrapping_add(offset + slot * count));
            // SAFETY: the caller's promise, and the space is borrowed exclusively.
            unsafe { if is_outward { here.copy_to(there, count) } else { there.copy_to(here, count) } }
        };
        timer.on_host(|| list.on_host(0..list.layout.shape.extent).as_chunks().0.iter().for_each(copy));
        Ok(())
    }
}
