//! The time and the bytes that each kernel takes.

use crate::space::{Engine, Space};
use std::time::Instant;

const MOST_ON_RECORD: usize = 4096;
/// A sampled profile times this many launches of each kernel, and then one in each period. That is a prime, so that
/// every place in a cycle of launches has its turn.
const ALL_TIMED: u64 = 256;
const PERIOD: u64 = 61;

/// The cost of all launches of one kernel.
#[derive(Clone, Debug)]
pub struct KernelProfile {
    pub name: &'static str,
    pub launches: u64,
    pub seconds: f64,
    /// The bytes of every array that the launches read, plus those of every array that they wrote.
    pub bytes: u64,
}

fn record(kernels: &mut Vec<KernelProfile>, launch: KernelProfile) {
    match kernels.iter_mut().find(|kernel| kernel.name == launch.name) {
        Some(kernel) => {
            kernel.launches += launch.launches;
            kernel.seconds += launch.seconds;
            kernel.bytes += launch.bytes;
        }
        None => kernels.push(launch),
    }
}

impl Space {
    /// From now on, times each launch. A device times its own, so the host does not wait for them.
    pub fn start_profile(&mut self) {
        (self.timings, self.samples_timings) = (Some(Vec::new()), false);
        if let Engine::OpenCl(engine) = &mut self.engine {
            engine.queue.start_timing();
        }
    }

    /// Like [`Self::start_profile`], for a long run. Timing a launch on a device costs as much as a small kernel, so
    /// it times only a sample of them, and the seconds are estimates.
    pub fn start_sampled_profile(&mut self) {
        self.start_profile();
        self.samples_timings = true;
    }

    /// Counts `launch` in the profile, if there is one.
    pub(crate) fn timed<T>(&mut self, name: &'static str, bytes: usize, launch: impl FnOnce(&mut Self) -> T) -> T {
        let start = (self.timings.is_some() && matches!(self.engine, Engine::Cpu(_))).then(Instant::now);
        if let (Engine::OpenCl(engine), Some(timings)) = (&mut self.engine, &self.timings) {
            let earlier = timings.iter().find(|kernel| kernel.name == name).map_or(0, |kernel| kernel.launches);
            let is_sampled = self.samples_timings && earlier >= ALL_TIMED;
            engine.queue.weight =
                if is_sampled { PERIOD * u64::from((earlier - ALL_TIMED) % PERIOD == PERIOD / 2) } else { 1 };
        }
        let result = launch(self);
        if let Some(timings) = &mut self.timings {
            let seconds = start.map_or(0.0, |start| start.elapsed().as_secs_f64());
            record(timings, KernelProfile { name, launches: 1, seconds, bytes: bytes as u64 });
        }
        result
    }

    /// After a fence, frees the device's records of its launches if there are many. It idles meanwhile.
    pub(crate) fn collect_device_times(&mut self) {
        if matches!(&self.engine, Engine::OpenCl(engine) if engine.queue.launches_on_record() > MOST_ON_RECORD) {
            let (so_far, is_sampled) = (self.profile(), self.samples_timings);
            self.start_profile();
            (self.timings, self.samples_timings) = (Some(so_far), is_sampled);
        }
    }

    /// The launches from [`Self::start_profile`] to the last [`Self::fence`], by kernel, the slowest first.
    pub fn profile(&self) -> Vec<KernelProfile> {
        let mut kernels = self.timings.clone().unwrap_or_default();
        if let Engine::OpenCl(engine) = &self.engine {
            for (name, seconds) in engine.queue.times() {
                record(&mut kernels, KernelProfile { name, launches: 0, seconds, bytes: 0 });
            }
        }
        kernels.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        kernels
    }
}
