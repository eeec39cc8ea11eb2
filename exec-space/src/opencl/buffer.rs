//! A device's memory.

use super::staging::Pinned;
use super::{Device, OnDevice};
use crate::error::{Error, Result};
use crate::memory::{Allocation, Buffer, Heap, MemorySpace, Staging};
use std::any::Any;
use std::sync::{Arc, OnceLock};

pub type Part = ocl::Buffer<u8>;

struct DeviceBuffer {
    device: Arc<Device>,
    name: &'static str,
    sizes: Vec<usize>,
    parts: OnceLock<Vec<Part>>,
}

/// Commits an allocation of a device. One that a dry run skips has no parts.
pub fn parts(allocation: &Allocation) -> Result<&[Part]> {
    allocation.commit()?;
    let buffer: &dyn Any = &*allocation.buffer;
    Ok(buffer.downcast_ref::<DeviceBuffer>().expect("it is this space's").parts())
}

impl MemorySpace for Device {
    fn reserve(self: Arc<Self>, name: &'static str, sizes: Vec<usize>) -> Result<Box<dyn Buffer>> {
        Ok(Box::new(DeviceBuffer { device: self, name, sizes, parts: OnceLock::new() }))
    }
}

impl DeviceBuffer {
    fn parts(&self) -> &[Part] {
        self.parts.get().map_or(&[], Vec::as_slice)
    }

    fn zeros(&self, bytes: usize) -> ocl::Result<Part> {
        let part = Part::builder().queue(self.device.queue.clone()).len(bytes).build()?;
        // NVIDIA's driver faults on a fill that reaches past 2 GiB, so the rest is copied from the start.
        const PIECE: usize = 1 << 30;
        part.cmd().fill(0, Some(PIECE.min(bytes))).enq()?;
        for start in (PIECE..bytes).step_by(PIECE) {
            part.cmd().copy(&part, Some(start), Some(PIECE.min(bytes - start))).enq()?;
        }
        Ok(part)
    }
}

impl Buffer for DeviceBuffer {
    fn host_start(&self) -> *mut u8 {
        std::ptr::null_mut()
    }

    fn commit(&self, heap: &Heap) -> Result {
        let check =
            |bytes: usize, limit| Error::check_size(self.name, (bytes as u128, "bytes"), limit).on(&self.device);
        let (left, largest) = (heap.free().unwrap_or(u64::MAX), heap.account().largest_buffer as u64);
        check(self.sizes[0], (largest, "the device's largest buffer"))?;
        check(self.sizes.iter().sum(), (left, "what is left of the device's memory"))?;
        let parts = self.sizes.iter().map(|&bytes| self.zeros(bytes).on(&self.device)).collect::<Result<_>>()?;
        self.parts.get_or_init(|| parts);
        Ok(())
    }

    unsafe fn write(&self, part: usize, start: usize, bytes: &[u8]) -> Result {
        let _in_turn = self.device.copying.lock();
        self.parts()[part].write(bytes).offset(start).enq().on(&self.device)
    }

    unsafe fn read(&self, part: usize, start: usize, bytes: &mut [u8]) -> Result {
        let _in_turn = self.device.copying.lock();
        self.parts()[part].read(bytes).offset(start).enq().on(&self.device)
    }

    fn staging(&self) -> Result<Option<Box<dyn Staging>>> {
        Ok(Some(Box::new(Pinned::new(self.device.clone(), self.parts()[0].clone())?)))
    }
}
