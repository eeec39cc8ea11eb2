//! Where arrays live and kernels run.

use crate::cpu::{self, Instructions, Workers};
use crate::error::{Abort, Error, Result};
use crate::opencl::{self, Assignment, DeviceChoice, KernelAttributes, Share, Tuning};
use crate::plan::{HaloBuffers, Schedules};
use crate::storage::Heap;
use crate::timing::KernelProfile;
use std::num::NonZeroUsize;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    F32,
    F64,
}

impl Precision {
    pub fn bytes(self) -> usize {
        if self == Self::F32 { 4 } else { 8 }
    }
}

pub(crate) enum Engine {
    Cpu(cpu::Engine),
    OpenCl(Box<opencl::Engine>),
}

/// An execution space. Launches take effect in order, but may return before they have run.
pub struct Space {
    pub(crate) heap: Arc<Heap>,
    pub(crate) workers: Workers,
    pub(crate) timings: Option<Vec<KernelProfile>>,
    pub(crate) samples_timings: bool,
    pub(crate) engine: Engine,
    pub(crate) schedules: Schedules,
    pub(crate) halo_buffers: HaloBuffers,
    /// The stride of the last launch that could abort.
    pub(crate) abort_stride: usize,
}

impl Space {
    fn new(heap: Arc<Heap>, workers: Workers, engine: Engine) -> Self {
        let (schedules, halo_buffers) = Default::default();
        Self { heap, workers, timings: None, samples_timings: false, engine, schedules, halo_buffers, abort_stride: 0 }
    }

    /// One point at a time, on the calling thread. Use it under a debugger.
    pub fn serial(precision: Precision) -> Self {
        Self::new(Heap::new(precision, None), Workers::default(), Engine::Cpu(cpu::Engine::new(Instructions::Scalar)))
    }

    /// The widest SIMD that the processor has. `None` takes as many threads as the process may use.
    pub fn threads(precision: Precision, threads: Option<NonZeroUsize>) -> Result<Self> {
        Self::threads_with(precision, threads, Instructions::available()[0])
    }

    /// Like [`Self::threads`], with one of [`Instructions::available`].
    pub fn threads_with(
        precision: Precision,
        threads: Option<NonZeroUsize>,
        instructions: Instructions,
    ) -> Result<Self> {
        if !Instructions::available().contains(&instructions) {
            return Err(Error::NoDevice(format!("this processor lacks {instructions}")));
        }
        Ok(Self::new(Heap::new(precision, None), Workers::new(threads)?, Engine::Cpu(cpu::Engine::new(instructions))))
    }

    /// An OpenCL device, for a process that is alone on its node.
    pub fn opencl(precision: Precision, choice: DeviceChoice) -> Result<Self> {
        Self::opencl_shared(precision, choice, Share::ALONE, None)
    }

    /// The device or tile that [`crate::assign`] gives this process. The host's threads fill fields.
    pub fn opencl_shared(
        precision: Precision,
        choice: DeviceChoice,
        share: Share,
        host_threads: Option<NonZeroUsize>,
    ) -> Result<Self> {
        let device = Arc::new(opencl::Device::open(precision, choice, share)?);
        let engine = Engine::OpenCl(Box::new(opencl::Engine::new(device.clone(), precision)?));
        Ok(Self::new(Heap::new(precision, Some(device)), Workers::new(host_threads)?, engine))
    }

    /// What an OpenCL space runs on.
    pub fn assignment(&self) -> Option<&Assignment> {
        Some(&self.heap.device.as_ref()?.assignment)
    }

    /// Such as "CPU, 2 threads, AVX2" or "NVIDIA H100 80GB HBM3 (OpenCL)".
    pub fn name(&self) -> String {
        match (&self.engine, self.workers.count()) {
            (Engine::Cpu(engine), 1) => format!("CPU, 1 thread, {}", engine.instructions),
            (Engine::Cpu(engine), threads) => format!("CPU, {threads} threads, {}", engine.instructions),
            (Engine::OpenCl(engine), _) => format!("{} (OpenCL)", engine.device.description.name),
        }
    }

    pub fn precision(&self) -> Precision {
        self.heap.precision
    }

    /// The most bytes that this space's arrays have held at once.
    pub fn peak_bytes(&self) -> u64 {
        self.heap.peak()
    }

    /// The bytes that this space's arrays hold now.
    pub fn held_bytes(&self) -> u64 {
        self.heap.held()
    }

    /// What this space's arrays leave of a device's memory. The host's is unknown.
    pub fn free_bytes(&self) -> Option<u64> {
        self.heap.free()
    }

    /// The results of `task(0)` to `task(tasks - 1)`, which run on the host's threads. It is meant for set-up.
    pub fn on_host<T: Send>(&self, tasks: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
        self.workers.collect(tasks, &task)
    }

    /// Changes how later launches are laid out on an OpenCL device. Other spaces ignore it.
    pub fn tune(&mut self, tuning: Tuning) -> Result {
        if let Engine::OpenCl(engine) = &mut self.engine {
            engine.programs.tuning = tuning.checked()?;
            self.schedules.clear();
        }
        Ok(())
    }

    /// Makes an OpenCL space treat its device as one with no larger buffers than this, for later arrays.
    /// It changes no result: use it to try what a smaller device would do.
    pub fn limit_buffers(&mut self, bytes: usize) {
        self.heap.limit_buffers(bytes);
    }

    /// Like [`Self::limit_buffers`], for the largest team of each built kernel and the scratch that it may use.
    pub fn limit_kernels(&mut self, team: usize, scratch_bytes: u64) {
        if let Engine::OpenCl(engine) = &mut self.engine {
            engine.limit_kernels(team, scratch_bytes);
            self.schedules.clear();
        }
    }

    /// The OpenCL C last generated for a kernel, without its prelude.
    pub fn source(&self, kernel: &str) -> Option<&str> {
        Some(&self.last_built(kernel)?.source)
    }

    /// Those of the OpenCL program last built for a kernel.
    pub fn attributes(&self, kernel: &str) -> Option<KernelAttributes> {
        Some(self.last_built(kernel)?.attributes)
    }

    fn last_built(&self, kernel: &str) -> Option<&opencl::Variant> {
        if let Engine::OpenCl(engine) = &self.engine { engine.programs.last(kernel) } else { None }
    }

    /// All but the shortest columns are padded to a multiple of this many layers.
    pub(crate) fn alignment(&self) -> usize {
        match &self.engine {
            Engine::Cpu(engine) => engine.instructions.lanes(),
            Engine::OpenCl(_) => opencl::ALIGNMENT,
        }
    }

    /// The values that a field stores for a column of that many `layers`, padding included.
    pub fn column_length(&self, layers: usize) -> usize {
        match self.engine {
            Engine::OpenCl(_) if layers < opencl::ALIGNMENT => layers,
            Engine::Cpu(_) if layers == 1 => 1,
            Engine::Cpu(_) if layers <= cpu::HALF_PACK => cpu::HALF_PACK.min(layers.next_multiple_of(self.alignment())),
            _ => layers.next_multiple_of(self.alignment()),
        }
    }

    /// Runs `work` on one of the space's threads, from where a launch costs 1 µs in place of 20.
    pub fn batch<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        match self.engine {
            Engine::Cpu(_) => self.workers.clone().enter(|| work(self)),
            Engine::OpenCl(_) => work(self),
        }
    }

    /// Waits for all launches. Fails with [`Error::Aborted`] if any aborted since the last fence.
    pub fn fence(&mut self) -> Result {
        let status = match &mut self.engine {
            Engine::Cpu(engine) => engine.take_status(),
            Engine::OpenCl(engine) => engine.take_status()?,
        };
        self.collect_device_times();
        let stride = self.abort_stride;
        let aborts: Vec<_> = ((0..).zip(status).filter(|&(_, offset)| offset != u32::MAX))
            .map(|(code, offset)| Abort { code, element: offset as usize / stride, layer: offset as usize % stride })
            .collect();
        if aborts.is_empty() { Ok(()) } else { Err(Error::Aborted(aborts)) }
    }
}
