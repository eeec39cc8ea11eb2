//! The pinned host copy of a device's buffer, which is copied in a queue of its own while kernels run.

use super::buffer::Part;
use super::{Device, OnDevice};
use crate::error::Result;
use crate::memory::Staging;
use ocl::core::{self, MemMap};
use ocl::flags::{MapFlags, MemFlags};
use ocl::{Event, Queue};
use std::sync::Arc;

pub struct Pinned {
    device: Arc<Device>,
    on_device: Part,
    copies: Queue,
    /// Drivers pin the memory of a buffer that is allocated on the host, and copy to its mapping by DMA.
    on_host: Part,
    mapping: MemMap<u8>,
    /// The last copy.
    pending: Option<Event>,
    last_use: Option<Event>,
}

impl Pinned {
    pub fn new(device: Arc<Device>, on_device: Part) -> Result<Self> {
        let copies = Queue::new(&device.queue.context(), device.queue.device(), None).on(&device)?;
        let (bytes, flags) = (on_device.len(), MemFlags::READ_WRITE | MemFlags::ALLOC_HOST_PTR);
        let on_host = Part::builder().queue(copies.clone()).flags(flags).len(bytes).build().on(&device)?;
        let access = MapFlags::READ | MapFlags::WRITE;
        // SAFETY: this is the buffer's only mapping and only use, and it lasts until the buffer is dropped.
        let mapping =
            unsafe { core::enqueue_map_buffer(&copies, &on_host, true, access, 0, bytes, None::<Event>, None::<()>) };
        let mut mapping = mapping.on(&device)?;
        // SAFETY: the mapping has that many bytes.
        unsafe { mapping.as_slice_mut(bytes) }.fill(0);
        let mut pinned = Self { device, on_device, copies, on_host, mapping, pending: None, last_use: None };
        // The buffer is still being zeroed.
        pinned.mark_use()?;
        Ok(pinned)
    }
}

impl Staging for Pinned {
    fn host(&mut self) -> Result<&mut [u8]> {
        // The device should be busy while the host waits, and a queue that another waits for must be flushed.
        self.device.queue.flush().on(&self.device)?;
        self.pending.take().map_or(Ok(()), |copy| copy.wait_for()).on(&self.device)?;
        // SAFETY: the mapping has that many bytes, and no copy is using them.
        Ok(unsafe { self.mapping.as_slice_mut(self.on_device.len()) })
    }

    fn mark_use(&mut self) -> Result {
        self.last_use = Some(self.device.queue.enqueue_marker(None::<&Event>).on(&self.device)?);
        Ok(())
    }

    fn copy(&mut self, bytes: usize, to_host: bool) -> Result {
        let (queue, part, last_use) = (self.copies.clone(), self.on_device.clone(), self.last_use.take());
        let (host, mut copy) = (&mut self.host()?[..bytes], Event::empty());
        // SAFETY: the host's bytes are not touched or unmapped until `pending` has been waited for.
        unsafe {
            if to_host {
                core::enqueue_read_buffer(&queue, &part, false, 0, host, last_use.as_ref(), Some(&mut copy))
            } else {
                core::enqueue_write_buffer(&queue, &part, false, 0, host, last_use.as_ref(), Some(&mut copy))
            }
        }
        .on(&self.device)?;
        let copy = self.pending.insert(copy);
        queue.flush().on(&self.device)?;
        if !to_host {
            core::enqueue_barrier_with_wait_list(&self.device.queue, Some(&*copy), None::<()>, None).on(&self.device)?;
        }
        Ok(())
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        core::enqueue_unmap_mem_object(&self.copies, &self.on_host, &self.mapping, None::<Event>, None::<()>).ok();
        self.copies.finish().ok();
    }
}
