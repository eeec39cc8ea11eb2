//! What a kind of device implements to run launches. Its memory implements the traits of [`crate::memory`].
//!
//! Launches take effect in order. Every array that an engine is given belongs to its space, and but for a
//! field that is reduced, it is committed.

use crate::array::{Array, Storage};
use crate::devices::{Assignment, KernelAttributes, Tuning};
use crate::domain::RangePolicy;
use crate::error::{ABORT_CODES, Result};
use crate::memory::Allocation;
use crate::simd::Task;
use crate::tally::Tally;
use crate::timing::Timer;
use crate::trace::Trace;
use std::ops::Range;
use std::sync::Arc;

pub trait Engine: Send {
    fn name(&self) -> String;
    /// The values that a field stores for a column of that many `layers`, padding included.
    fn column_length(&self, layers: usize) -> usize;
    /// Whether the lanes of a kernel on one layer run across elements, so that its lists are stored in blocks.
    fn has_lanes(&self) -> bool;

    /// Does the one-off work for the launches of a kernel on these `ranges` of elements, such as compiling it.
    fn prepare(&mut self, trace: &Trace, ranges: &[Range<usize>]) -> Result<Box<dyn Prepared>>;
    fn team_attributes(&mut self, trace: &Trace) -> Result<KernelAttributes>;
    /// Waits for all launches. For each code, returns and clears the lowest offset that aborted with it, or `u32::MAX`.
    fn fence(&mut self) -> Result<[u32; ABORT_CODES]>;

    /// Reduces the wet points of the policy in a field on its domain.
    fn tally(&mut self, policy: &RangePolicy<()>, field: &Storage, timer: Timer) -> Result<Tally>;
    /// The bits of the largest magnitude over the policy's wet points, in the space's precision.
    fn largest(&mut self, policy: &RangePolicy<()>, field: &Storage, timer: Timer) -> Result<u64>;
    /// # Safety
    ///
    /// The list's entries must lie within the field and, in their slot, within the buffer.
    unsafe fn pack(&mut self, packing: &Packing, timer: Timer) -> Result;

    // The remaining methods serve devices that compile traces. See the methods of `Space` with the same names.

    fn assignment(&self) -> Option<&Assignment> {
        None
    }
    /// Refuses teams that the device or the built kernel cannot hold.
    fn check_teams(&mut self, _: &Trace) -> Result {
        Ok(())
    }
    /// The source and the attributes of the latest program for a kernel.
    fn last_built(&self, _kernel: &str) -> Option<(&str, KernelAttributes)> {
        None
    }
    fn tune(&mut self, _: Tuning) -> Result {
        Ok(())
    }
    fn limit_kernels(&mut self, _team: usize, _scratch_bytes: u64) {}
    fn disable_disk_cache(&mut self) {}
}

/// A launch of a schedule, which runs at each replay.
pub trait Prepared: Send {
    /// # Safety
    ///
    /// The launch must have the trace and the ranges that were prepared, and arrays with the layouts that were traced.
    unsafe fn run(&mut self, launch: &Launch, timer: Timer) -> Result;
}

pub struct Launch<'a> {
    pub trace: &'a Trace,
    pub ranges: &'a [Range<usize>],
    /// The arrays of the whole plan, and the position among them of each argument.
    pub arrays: &'a [Arc<Storage>],
    pub slots: &'a [usize],
    pub parameters: &'a [f64],
    /// The kernel as Rust has compiled it for the host, and the wet ranges of its domain. A recording has neither.
    pub host_kernel: Option<(&'a dyn HostKernel, &'a Array)>,
}

pub trait HostKernel: Sync {
    fn run(&self, task: &Task);
}

impl Launch<'_> {
    /// In the order of the trace.
    pub fn arguments(&self) -> impl Iterator<Item = &Storage> {
        self.slots.iter().map(|&slot| &*self.arrays[slot])
    }
}

/// A copy of some columns of a field to a halo buffer, or back.
pub struct Packing<'a> {
    pub field: &'a Storage,
    /// For each column: its element, its first wet layer, its number of wet layers, and its offset in the buffer.
    pub list: &'a Storage,
    /// The field's position among the fields packed for each column.
    pub slot: usize,
    pub buffer: &'a Allocation,
    pub is_outward: bool,
}
