//! The time and the bytes that each kernel takes.

use crate::space::Space;

/// The cost of all launches of one kernel.
#[derive(Clone, Debug)]
pub struct KernelProfile {
    pub name: &'static str,
    pub launches: u64,
    pub seconds: f64,
    /// The bytes of every array that the launches read, plus those of every array that they wrote.
    pub bytes: u64,
}

pub(crate) fn record(kernels: &mut Vec<KernelProfile>, launch: KernelProfile) {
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
    /// From now on, times each launch. This makes the host wait for every kernel.
    pub fn start_profile(&mut self) {
        self.timings = Some(Vec::new());
    }

    /// The launches since [`Self::start_profile`], by kernel, the slowest first.
    pub fn profile(&self) -> Vec<KernelProfile> {
        let mut kernels = self.timings.clone().unwrap_or_default();
        kernels.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        kernels
    }
}
