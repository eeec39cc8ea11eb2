//! Finding a device, and its limits and memory.

use crate::error::{Error, Result};
use crate::space::Precision;
use ocl::enums::{DeviceInfo, DeviceInfoResult};
use ocl::flags::{CommandQueueProperties, DeviceFpConfig, DeviceType};
use ocl::{Context, Device, Platform, Queue};
use std::sync::Mutex;

pub type Buffer = ocl::Buffer<u8>;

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

/// The value of one of a device's properties, if it tells.
macro_rules! query {
    ($device:expr, $property:ident) => {
        match $device.info(DeviceInfo::$property) {
            Ok(DeviceInfoResult::$property(value)) => Some(value),
            _ => None,
        }
    };
}

/// Where the device does not say, these are the least that OpenCL 1.2 allows.
#[derive(Clone, Copy)]
pub struct Limits {
    pub gpu: bool,
    pub group: usize,
    pub local_bytes: usize,
    pub argument_bytes: usize,
    /// Without this, single-precision division and roots may be a few ulp off.
    pub rounds_singles: bool,
}

impl Limits {
    pub fn of(device: Device) -> Self {
        let rounding = DeviceFpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT;
        Self {
            gpu: is_gpu(device),
            group: query!(device, MaxWorkGroupSize).unwrap_or(1),
            local_bytes: query!(device, LocalMemSize).map_or(32 << 10, |bytes| bytes as usize),
            argument_bytes: query!(device, MaxParameterSize).unwrap_or(1024),
            rounds_singles: query!(device, SingleFpConfig).is_some_and(|config| config.contains(rounding)),
        }
    }
}

fn is_gpu(device: Device) -> bool {
    query!(device, Type).is_some_and(|kind| kind.contains(DeviceType::GPU))
}

fn has(device: Device, precision: Precision) -> bool {
    precision == Precision::F32 || query!(device, DoubleFpConfig).is_some_and(|config| !config.is_empty())
}

/// The devices of all platforms. With no driver installed, the loader fails or reports no platform.
fn all_devices() -> Vec<(Platform, Device)> {
    use ocl::ffi::{CL_SUCCESS, clGetPlatformIDs};
    let mut count = 0;
    // `ocl` would retry for seconds where there is no platform, as on any machine without a GPU.
    // SAFETY: with no list to fill, the call writes the count alone.
    if unsafe { clGetPlatformIDs(0, std::ptr::null_mut(), &mut count) } != CL_SUCCESS || count == 0 {
        return Vec::new();
    }
    let platforms = Platform::list_from_core(ocl::core::get_platform_ids().unwrap_or_default());
    let devices = |platform| Device::list_all(platform).unwrap_or_default().into_iter().map(move |d| (platform, d));
    platforms.into_iter().flat_map(devices).collect()
}

pub fn open(precision: Precision, choice: DeviceChoice) -> Result<Queue> {
    // Opened from two threads at once, PoCL 3.1 can hand out a device that refuses all buffers.
    static OPENING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = OPENING.lock();
    let devices = all_devices();
    let suits = |&&(_, device): &&(Platform, Device)| has(device, precision);
    // PoCL is often listed before the real GPU.
    let gpu = devices.iter().filter(suits).find(|&&(_, device)| is_gpu(device));
    let (found, wanted) = match choice {
        DeviceChoice::Gpu => (gpu, "OpenCL GPU".into()),
        DeviceChoice::Any => (gpu.or_else(|| devices.iter().find(suits)), "OpenCL device".into()),
        DeviceChoice::Index(index) => (devices.get(index).filter(suits), format!("OpenCL device {index}")),
    };
    let Some(&(platform, device)) = found else {
        let describe = |(index, &(_, device)): (usize, &(Platform, Device))| {
            let kind = if is_gpu(device) { "GPU" } else { "not a GPU" };
            let lack = if has(device, precision) { "" } else { ", no double precision" };
            format!("{index}: {} ({kind}{lack})", device.name().unwrap_or_default())
        };
        let present: Vec<_> = devices.iter().enumerate().map(describe).collect();
        let present = if present.is_empty() { "none".into() } else { present.join("; ") };
        let need = if precision == Precision::F64 { " with double precision" } else { "" };
        return Err(Error::NoDevice(format!("there is no {wanted}{need}. Devices found: {present}")));
    };
    let context = Context::builder().platform(platform).devices(device).build()?;
    Ok(Queue::new(&context, device, Some(CommandQueueProperties::PROFILING_ENABLE))?)
}

/// A device's global memory.
pub struct Memory {
    queue: Queue,
    largest_buffer: u64,
    capacity: u64,
}

impl Memory {
    pub fn of(queue: &Queue) -> Self {
        Self {
            queue: queue.clone(),
            largest_buffer: query!(queue.device(), MaxMemAllocSize).unwrap_or(u64::MAX),
            capacity: query!(queue.device(), GlobalMemSize).unwrap_or(u64::MAX),
        }
    }

    /// A zeroed buffer, if it fits beside the bytes that are `held`.
    pub fn allocate(&self, name: &'static str, bytes: usize, held: u64) -> Result<Buffer> {
        let needed = (bytes as u128, "bytes");
        Error::check_size(name, needed, (self.largest_buffer, "the device's largest buffer"))?;
        Error::check_size(name, needed, (self.capacity.saturating_sub(held), "what is left of the device's memory"))?;
        let buffer = Buffer::builder().queue(self.queue.clone()).len(bytes).build()?;
        buffer.cmd().fill(0, None).enq()?;
        Ok(buffer)
    }
}
