//! The host-side interface of the execution layer.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    F32,
    F64,
}

/// Which OpenCL device to open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    /// The first GPU that has the precision.
    Gpu,
    /// That GPU if there is one, or else the first device of any type that has the precision.
    Any,
    /// The device at this position, counting over all platforms.
    Index(usize),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NoDevice(String),
}

pub type Result<T = ()> = std::result::Result<T, Error>;

/// Where arrays live and kernels run.
pub struct Space;

#[allow(unused_variables)]
impl Space {
    pub fn serial(precision: Precision) -> Self {
        unimplemented!()
    }
    /// `None` takes as many threads as the process may use.
    pub fn threads(precision: Precision, threads: Option<std::num::NonZeroUsize>) -> Result<Self> {
        unimplemented!()
    }
    pub fn opencl(precision: Precision, choice: DeviceChoice) -> Result<Self> {
        unimplemented!()
    }
    /// Such as "CPU, 2 threads, AVX2" or "NVIDIA H100 80GB HBM3 (OpenCL)".
    pub fn name(&self) -> String {
        unimplemented!()
    }
    /// The most bytes that this space's arrays have held at once.
    pub fn peak_bytes(&self) -> u64 {
        unimplemented!()
    }
    /// Measures the triad `a = b + s c` on arrays far larger than the caches, in GB/s.
    pub fn triad_bandwidth(&mut self) -> Result<f64> {
        unimplemented!()
    }
    /// From now on, times each launch. This makes the host wait for every kernel.
    pub fn start_profile(&mut self) {
        unimplemented!()
    }
    /// The launches since [`Self::start_profile`], by kernel, the slowest first.
    pub fn profile(&self) -> Vec<KernelProfile> {
        unimplemented!()
    }
}

/// The cost of all launches of one kernel.
#[derive(Clone, Debug)]
pub struct KernelProfile {
    pub name: &'static str,
    pub launches: u64,
    pub seconds: f64,
    /// The bytes of every array that the launches read, plus those of every array that they wrote.
    pub bytes: u64,
}
