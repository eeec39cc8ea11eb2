//! Listing the devices, opening one, and its memory.

use super::binding::{Assignment, DeviceChoice, Share, assign, device_masks};
use super::description::DeviceDescription;
use super::failure::OnDevice;
use crate::error::{Error, Result};
use crate::space::Precision;
use ocl::core::{self, DeviceId};
use ocl::flags::CommandQueueProperties;
use ocl::{Context, Platform, Queue, ffi};
use std::ptr::null_mut;
use std::sync::Mutex;

pub type Buffer = ocl::Buffer<u8>;

/// Started from two threads at once, PoCL 3.1 can hand out a device that refuses all buffers.
static STARTING: Mutex<()> = Mutex::new(());

/// The OpenCL devices of all platforms. There are none where no driver is installed.
pub fn devices() -> Vec<DeviceDescription> {
    let _one_at_a_time = STARTING.lock();
    survey().0
}

fn answer(device: ocl::Device, query: u32) -> Option<Vec<u8>> {
    core::get_device_info_raw(device, query).ok()
}

fn survey() -> (Vec<DeviceDescription>, Vec<(Platform, ocl::Device)>) {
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
            let answers = |query| answer(device, query);
            descriptions.push(DeviceDescription::from_answers(handles.len(), (position, &name), &answers));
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
pub struct Device {
    pub assignment: Assignment,
    /// Of what was opened. A tile has less memory than its card.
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
        let (descriptions, handles) = survey();
        let assignment = assign(&descriptions, choice, precision, share)
            .map_err(|error| Error::NoDevice(format!("{error}. Masks: {}", device_masks())))?;
        let (whole, (platform, card)) = (&assignment.device, handles[assignment.device.index]);
        let device = assignment.tile.map_or(Ok(card), |tile| split(card, whole.tiles, tile)).on(&assignment)?;
        let answers = |query| answer(device, query);
        let description =
            DeviceDescription::from_answers(whole.index, (whole.platform_index, &whole.platform), &answers);
        let context = Context::builder().platform(platform).devices(device).build().on(&assignment)?;
        let queue = Queue::new(&context, device, Some(CommandQueueProperties::PROFILING_ENABLE)).on(&assignment)?;
        Ok(Self { assignment, description, queue, copying: Mutex::new(()) })
    }

    pub fn zeros(&self, bytes: usize) -> Result<Buffer> {
        let buffer = Buffer::builder().queue(self.queue.clone()).len(bytes).build().on(self)?;
        // NVIDIA's driver faults on a fill that reaches past 2 GiB, so the rest is copied from the start.
        const PIECE: usize = 1 << 30;
        buffer.cmd().fill(0, Some(PIECE.min(bytes))).enq().on(self)?;
        for start in (PIECE..bytes).step_by(PIECE) {
            buffer.cmd().copy(&buffer, Some(start), Some(PIECE.min(bytes - start))).enq().on(self)?;
        }
        Ok(buffer)
    }

    /// From the byte at `start` on. Like [`Self::read`], it waits for the copy.
    pub fn write(buffer: &Buffer, start: usize, bytes: &[u8]) -> ocl::Result<()> {
        buffer.write(bytes).offset(start).enq()
    }

    pub fn read(buffer: &Buffer, start: usize, bytes: &mut [u8]) -> ocl::Result<()> {
        buffer.read(bytes).offset(start).enq()
    }
}

impl std::ops::Deref for Device {
    type Target = Assignment;

    fn deref(&self) -> &Assignment {
        &self.assignment
    }
}
