//! Where arrays live and kernels run.

mod exchange;
mod fields;
mod kinds;
mod links;
mod packing;
mod reduce;
pub(crate) mod schedules;

pub use kinds::{HAS_OPENCL, devices};
pub use packing::{HaloBuffer, PackList};

use crate::array::Storage;
use crate::devices::{Assignment, KernelAttributes, Tuning};
use crate::engine::Engine;
use crate::error::{Abort, Error, Result};
use crate::memory::{Form, Heap};
use crate::precision::Precision;
use crate::timing::{KernelProfile, Profiler};
use crate::workers::Workers;
use exchange::HaloBuffers;
use schedules::Schedules;
use std::sync::Arc;

/// An execution space. Launches take effect in order, but may return before they have run.
pub struct Space {
    pub(crate) heap: Arc<Heap>,
    pub(crate) engine: Box<dyn Engine>,
    workers: Workers,
    pub(crate) profiler: Profiler,
    pub(crate) schedules: Schedules,
    halo_buffers: HaloBuffers,
    /// The stride of the last launch that could abort.
    pub(crate) abort_stride: usize,
}

impl Space {
    fn new(heap: Arc<Heap>, engine: impl Engine + 'static, workers: Workers) -> Self {
        let (profiler, schedules, halo_buffers) = Default::default();
        Self { heap, engine: Box::new(engine), workers, profiler, schedules, halo_buffers, abort_stride: 0 }
    }

    pub(crate) fn assert_own(&self, array: &Storage) {
        assert!(Arc::ptr_eq(&array.layout.heap, &self.heap), "`{}` belongs to another space", array.name);
    }

    /// What an OpenCL space runs on.
    pub fn assignment(&self) -> Option<&Assignment> {
        self.engine.assignment()
    }

    /// Such as "CPU, 2 threads, AVX2" or "NVIDIA H100 80GB HBM3 (OpenCL)".
    pub fn name(&self) -> String {
        self.engine.name()
    }

    pub fn precision(&self) -> Precision {
        self.heap.precision
    }

    /// The most bytes that this space's arrays have held at once.
    pub fn peak_bytes(&self) -> u64 {
        self.heap.account().peak
    }

    /// The bytes that this space's arrays hold now.
    pub fn held_bytes(&self) -> u64 {
        self.heap.account().held
    }

    /// What this space's arrays leave of a device's memory. The host's is unknown.
    pub fn free_bytes(&self) -> Option<u64> {
        self.heap.free()
    }

    /// The arrays that have taken their memory, and how many there are of each form. Scratch fields count with as many
    /// as have been live at once. From the inventory of a small problem follows the memory of a large one.
    pub fn inventory(&self) -> Vec<(Form, usize)> {
        self.heap.account().inventory.clone().into_iter().filter(|&(_, count)| count > 0).collect()
    }

    /// Makes this a space for trying a set-up without most of its memory. Later fields of several layers take none:
    /// they hold zeros whatever is written, and a kernel that touches one is skipped. Nothing goes to the disk cache.
    pub fn dry_run(mut self) -> Self {
        self.heap.account().is_dry_run = true;
        self.engine.disable_disk_cache();
        self
    }

    /// The results of `task(0)` to `task(tasks - 1)`, which run on the host's threads. It is meant for set-up.
    pub fn on_host<T: Send>(&self, tasks: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
        self.workers.collect(tasks, &task)
    }

    /// Changes how later launches are laid out on an OpenCL device. Other spaces ignore it.
    pub fn tune(&mut self, tuning: Tuning) -> Result {
        self.schedules.clear();
        self.engine.tune(tuning)
    }

    /// Makes an OpenCL space treat its device as one with no larger buffers than this. Call it before making a domain.
    /// It changes no result: use it to try what a smaller device would do.
    pub fn limit_buffers(&mut self, bytes: usize) {
        let largest = &mut self.heap.account().largest_buffer;
        *largest = bytes.min(*largest);
    }

    /// Like [`Self::limit_buffers`], for the largest team of each built kernel and the scratch that it may use.
    pub fn limit_kernels(&mut self, team: usize, scratch_bytes: u64) {
        self.schedules.clear();
        self.engine.limit_kernels(team, scratch_bytes);
    }

    /// The OpenCL C last generated for a kernel, without its prelude.
    pub fn source(&self, kernel: &str) -> Option<&str> {
        self.engine.last_built(kernel).map(|(source, _)| source)
    }

    /// The attributes of the OpenCL program last built for a kernel.
    pub fn attributes(&self, kernel: &str) -> Option<KernelAttributes> {
        self.engine.last_built(kernel).map(|(_, attributes)| attributes)
    }

    /// The values that a field stores for a column of that many `layers`, padding included.
    pub fn column_length(&self, layers: usize) -> usize {
        self.engine.column_length(layers)
    }

    /// Runs `work` on one of the space's threads, from where a launch costs 1 µs in place of 20.
    pub fn batch<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        if self.heap.is_on_host { self.workers.clone().enter(|| work(self)) } else { work(self) }
    }

    /// Waits for all launches. Fails with [`Error::Aborted`] if any aborted since the last fence.
    pub fn fence(&mut self) -> Result {
        let (status, stride) = (self.engine.fence()?, self.abort_stride);
        self.profiler.collect_events();
        let aborts: Vec<_> = ((0..).zip(status).filter(|&(_, offset)| offset != u32::MAX))
            .map(|(code, offset)| Abort { code, element: offset as usize / stride, layer: offset as usize % stride })
            .collect();
        if aborts.is_empty() { Ok(()) } else { Err(Error::Aborted(aborts)) }
    }

    /// From now on, times each launch. A device times its own, so the host does not wait for them.
    pub fn start_profile(&mut self) {
        self.profiler = Profiler::started(false);
    }

    /// Like [`Self::start_profile`], for a long run. Timing a launch on a device costs as much as a small kernel, so
    /// it times only a sample of them, and the seconds are estimates.
    pub fn start_sampled_profile(&mut self) {
        self.profiler = Profiler::started(true);
    }

    /// The launches from [`Self::start_profile`] to the last [`Self::fence`], by kernel, the slowest first.
    pub fn profile(&self) -> Vec<KernelProfile> {
        self.profiler.kernels()
    }
}
