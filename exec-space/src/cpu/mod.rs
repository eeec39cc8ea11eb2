//! The CPU back ends.
//!
//! Loops in device code are written with `for`: an adaptor such as `fold` may not be inlined, and is
//! then compiled for the baseline instruction set.
//!
//! # Safety
//!
//! The trace of a launch, or of one with the same signature, has checked every array's space, extent, layers and slots.
//! Gathered
//! indices were checked when their links were built, and padding absorbs partial packs and shifts. A task
//! writes only to the tiles of its own elements, in arrays that only the launching space can reach. A kernel
//! whose [`crate::Purity`] is promised makes the accesses of its trace. Any other has each access checked.

mod access;
mod across;
mod along;
mod job;
mod memory;
mod pack;
mod workers;

pub use job::{ColumnJob, Instructions, PointJob, Task};
pub use memory::Memory;
pub use workers::Workers;

use crate::array::{Array, BLOCK};
use crate::error::ABORT_CODES;
use crate::storage::Storage;
use crate::trace::Trace;
use std::ops::Range;
use std::sync::atomic::AtomicU32;

/// Columns of up to this many layers take half a pack. The other lanes read the next column, and store nothing.
pub const HALF_PACK: usize = pack::WIDTH / 2;
/// Traced operations times points that make a task worth handing to another thread.
const TASK_WORK: usize = 200_000;
/// Enough tasks to even out dry columns and busy cores.
const TASKS_PER_THREAD: usize = 8;

pub struct Engine {
    pub instructions: Instructions,
    status: [AtomicU32; ABORT_CODES],
}

impl Engine {
    pub fn new(instructions: Instructions) -> Self {
        Self { instructions, status: [u32::MAX; ABORT_CODES].map(AtomicU32::new) }
    }

    /// Runs `job` on the elements of all `ranges`, with the storage of each argument of its trace.
    pub fn launch<'a>(
        &self,
        workers: &Workers,
        (trace, arguments): (&Trace, impl Iterator<Item = &'a Storage>),
        wet: &Array,
        ranges: &[Range<usize>],
        job: &(dyn Fn(&Task) + Sync),
    ) {
        let mark = access::mark_arguments(trace, arguments);
        for elements in ranges {
            let worthwhile = TASK_WORK.div_ceil(trace.nodes.len() * trace.shape.stride);
            let tasks = if workers.count() == 1 { 1 } else { workers.count() * TASKS_PER_THREAD };
            // Tasks meet at multiples of a block, so that no two share a tile.
            let origin = elements.start / BLOCK * BLOCK;
            let size = (elements.end - origin).div_ceil(tasks).max(worthwhile).next_multiple_of(BLOCK);
            workers.each((elements.end - origin).div_ceil(size), &|n| {
                job(&Task {
                    instructions: self.instructions,
                    trace,
                    mark,
                    wet,
                    elements: elements.start.max(origin + n * size)..elements.end.min(origin + (n + 1) * size),
                    status: &self.status,
                });
            });
        }
    }

    /// For each code, the lowest offset that aborted with it, or `u32::MAX`.
    pub fn take_status(&mut self) -> [u32; ABORT_CODES] {
        self.status.each_mut().map(|offset| std::mem::replace(offset.get_mut(), u32::MAX))
    }
}
