//! Listing the devices, opening one, and enqueueing kernels on it.

use super::OnDevice;
use crate::devices::{Assignment, DeviceChoice, DeviceDescription, Share, assign, device_masks};
use crate::error::{Error, Result};
use crate::precision::Precision;
use crate::timing::Timer;
use ocl::core::{self, ArgVal, DeviceId, Kernel};
use ocl::enums::ProfilingInfo;
use ocl::flags::CommandQueueProperties;
use ocl::{Context, Event, Platform, Queue, ffi};
use std::ptr::null_mut;
use std::sync::Mutex;

/// Started from two threads at once, PoCL 3.1 can hand out a device that refuses all buffers.
static STARTING: Mutex<()> = Mutex::new(());

pub fn devices() -> Vec<DeviceDescription> {
    let _one_at_a_time = STARTING.lock();
    list_devices().0
}

fn describe(device: ocl::Device, index: usize, platform: (usize, &str)) -> DeviceDescription {
    DeviceDescription::from_answers(index, platform, &|query| core::get_device_info_raw(device, query).ok())
}

fn list_devices() -> (Vec<DeviceDescription>, Vec<(Platform, ocl::Device)>) {
    let (mut descriptions, mut handles, mut count) = (Vec::new(), Vec::new(), 0);
    // `ocl` would retry for seconds where there is no platform, as on any machine without a GPU.
    // SAFETY: with no list to fill, the call writes the count alone.
    if unsafe { ffi::clGetPlatformIDs(0, null_mut(), &mut count) } != ffi::CL_SUCCESS || count == 0 {
        return (descriptions, handles);
    }
    let platforms = Platform::list_from_core(core::get_platform_ids().unwrap_or_default());
    for (position, platform) in platforms.into_iter().enumerate() {
        let name = platform.name().unwrap_or_else(|_| "unknown".into());
        for device in ocl::Device::list_all(platform).unwrap_or_default() {
            descriptions.push(describe(device, handles.len(), (position, &name)));
            handles.push((platform, device));
        }
    }
    (descriptions, handles)
}

/// One of the `tiles` of a card, for the life of the process. `ocl` does not wrap this call.
fn split(card: ocl::Device, tiles: usize, tile: usize) -> ocl::Result<ocl::Device> {
    let by_memory = [ffi::CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN as _, ffi::CL_DEVICE_AFFINITY_DOMAIN_NUMA as _, 0];
    let mut parts = vec![null_mut(); tiles];
    // SAFETY: the properties end with zero, and the list has room for `tiles` handles.
    let status = unsafe {
        ffi::clCreateSubDevices(card.as_raw(), by_memory.as_ptr(), tiles as _, parts.as_mut_ptr(), null_mut())
    };
    if status != ffi::CL_SUCCESS || parts[tile].is_null() {
        return Err(format!("clCreateSubDevices gave no such tile, with status {status}").into());
    }
    // SAFETY: the driver has just made this handle, and it is never released.
    Ok(unsafe { DeviceId::from_raw(parts[tile]) }.into())
}

/// An open device or tile.
#[derive(derive_more::Deref)]
pub struct Device {
    #[deref]
    pub assignment: Assignment,
    /// Describes the tile, if one was opened: a tile has less memory than its card.
    pub description: DeviceDescription,
    /// For kernels, and for the copies that are ordered with them.
    pub queue: Queue,
    /// Held for each copy by the host's threads. The queue takes them in turn anyway, and Oclgrind crashes
    /// if two threads use it at once.
    pub copying: Mutex<()>,
}

impl Device {
    pub fn open(precision: Precision, choice: DeviceChoice, share: Share) -> Result<Self> {
        let _one_at_a_time = STARTING.lock();
        let (descriptions, handles) = list_devices();
        let assignment = assign(&descriptions, choice, precision, share)
            .map_err(|error| Error::NoDevice(format!("{error}. Masks: {}", device_masks())))?;
        let (whole, (platform, card)) = (&assignment.device, handles[assignment.device.index]);
        let device = assignment.tile.map_or(Ok(card), |tile| split(card, whole.tiles, tile)).on(&assignment)?;
        let description = describe(device, whole.index, (whole.platform_index, &whole.platform));
        let context = Context::builder().platform(platform).devices(device).build().on(&assignment)?;
        let queue = Queue::new(&context, device, Some(CommandQueueProperties::PROFILING_ENABLE)).on(&assignment)?;
        Ok(Self { assignment, description, queue, copying: Mutex::new(()) })
    }

    /// Sets the arguments from the one at `first` on.
    pub fn bind<'a>(&self, kernel: &Kernel, first: u32, values: impl IntoIterator<Item = ArgVal<'a>>) -> Result {
        (first..).zip(values).try_for_each(|(position, value)| core::set_kernel_arg(kernel, position, value)).on(self)
    }

    /// # Safety
    ///
    /// With its arguments, the kernel must stay within its buffers.
    pub unsafe fn enqueue(&self, kernel: &Kernel, groups: usize, group: usize, timer: &mut Timer) -> Result {
        let (global, local) = ([groups * group, 1, 1], Some([group, 1, 1]));
        let mut event = timer.wants_events().then(Event::empty);
        unsafe { core::enqueue_kernel(&self.queue, kernel, 1, None, &global, local, None::<Event>, event.as_mut()) }
            .on(self)?;
        event.into_iter().for_each(|event| timer.add(Box::new(move || seconds(&event))));
        Ok(())
    }
}

fn seconds(event: &Event) -> Option<f64> {
    let nanoseconds = |moment| event.profiling_info(moment).ok()?.time().ok();
    Some(nanoseconds(ProfilingInfo::End)?.saturating_sub(nanoseconds(ProfilingInfo::Start)?) as f64 * 1e-9)
}
