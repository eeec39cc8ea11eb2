//! The queue that kernels run in, and the device's own timing of them.

use super::{Device, OnDevice};
use crate::error::Result;
use ocl::Event;
use ocl::core::{self, ArgVal};
use ocl::enums::ProfilingInfo;
use std::sync::Arc;

pub struct KernelQueue {
    pub device: Arc<Device>,
    /// The launches whose times have not been taken yet, if they are being timed.
    timed: Option<Vec<(&'static str, Event, u64)>>,
    /// How many launches the next one's time stands for. With 0 it is not timed.
    pub weight: u64,
}

impl KernelQueue {
    pub fn new(device: Arc<Device>) -> Self {
        Self { device, timed: None, weight: 1 }
    }

    /// Sets the arguments from the one at `first` on.
    pub fn bind<'a>(
        &self,
        kernel: &core::Kernel,
        first: u32,
        arguments: impl IntoIterator<Item = ArgVal<'a>>,
    ) -> Result {
        let set = |(position, value)| core::set_kernel_arg(kernel, position, value);
        (first..).zip(arguments).try_for_each(set).on(&self.device)
    }

    /// # Safety
    ///
    /// With its arguments, the kernel must stay within its buffers.
    pub unsafe fn run(&mut self, name: &'static str, kernel: &core::Kernel, groups: usize, group: usize) -> Result {
        let (global, local) = ([groups * group, 1, 1], Some([group, 1, 1]));
        let mut event = self.timed.as_ref().filter(|_| self.weight > 0).map(|_| Event::empty());
        unsafe {
            core::enqueue_kernel(&self.device.queue, kernel, 1, None, &global, local, None::<Event>, event.as_mut())
        }
        .on(&self.device)?;
        self.timed.iter_mut().zip(event).for_each(|(timed, event)| timed.push((name, event, self.weight)));
        Ok(())
    }

    pub fn start_timing(&mut self) {
        self.timed = Some(Vec::new());
    }

    /// The seconds of each launch that is on record. One that has not ended counts as none.
    pub fn times(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.timed.iter().flatten().map(|(name, event, weight)| {
            let nanoseconds = |moment| event.profiling_info(moment).ok()?.time().ok();
            let span = nanoseconds(ProfilingInfo::End).zip(nanoseconds(ProfilingInfo::Start));
            (*name, span.map_or(0.0, |(end, start)| (end.saturating_sub(start) * weight) as f64 * 1e-9))
        })
    }

    pub fn launches_on_record(&self) -> usize {
        self.timed.as_ref().map_or(0, Vec::len)
    }
}

impl Drop for KernelQueue {
    /// A driver's threads may crash if the process ends while they still compile or run a kernel.
    fn drop(&mut self) {
        self.device.queue.finish().ok();
    }
}
