//! A device buffer with a pinned copy on the host, copied in a queue of its own while kernels run.

use super::Buffer;
use ocl::core::{self, MemMap};
use ocl::flags::{MapFlags, MemFlags};
use ocl::{Event, Queue, Result};

pub struct Staging {
    pub device: Buffer,
    kernels: Queue,
    copies: Queue,
    /// Drivers pin the memory of a buffer that is allocated on the host, and copy to its mapping by DMA.
    pinned: (Buffer, MemMap<u8>),
    /// The last copy.
    pending: Option<Event>,
    last_use: Option<Event>,
}

impl Staging {
    pub fn new(kernels: &Queue, device: Buffer) -> Result<Self> {
        let (bytes, copies) = (device.len(), Queue::new(&kernels.context(), kernels.device(), None)?);
        let flags = MemFlags::READ_WRITE | MemFlags::ALLOC_HOST_PTR;
        let host = Buffer::builder().queue(copies.clone()).flags(flags).len(bytes).build()?;
        // SAFETY: this is the buffer's only mapping and only use, and it lasts until the buffer is dropped.
        let mut mapping = unsafe {
            core::enqueue_map_buffer(
                &copies,
                &host,
                true,
                MapFlags::READ | MapFlags::WRITE,
                0,
                bytes,
                None::<Event>,
                None::<()>,
            )
        }?;
        // SAFETY: the mapping has that many bytes.
        unsafe { mapping.as_slice_mut(bytes) }.fill(0);
        let mut staging =
            Self { device, kernels: kernels.clone(), copies, pinned: (host, mapping), pending: None, last_use: None };
        // The buffer is still being zeroed.
        staging.mark_use()?;
        Ok(staging)
    }

    /// The host's bytes, once the last copy has ended.
    pub fn host(&mut self) -> Result<&mut [u8]> {
        // The device should be busy while the host waits, and a queue that another waits for must be flushed.
        self.kernels.flush()?;
        self.pending.take().map_or(Ok(()), |copy| copy.wait_for())?;
        // SAFETY: the mapping has that many bytes, and no copy is using them.
        Ok(unsafe { self.pinned.1.as_slice_mut(self.device.len()) })
    }

    /// Makes the next copy wait for the kernels launched so far, and for no later one.
    pub fn mark_use(&mut self) -> Result<()> {
        self.last_use = Some(self.kernels.enqueue_marker(None::<&Event>)?);
        Ok(())
    }

    /// Starts a copy of the first `bytes`. Later kernels wait for one that is to the device.
    pub fn copy(&mut self, bytes: usize, to_host: bool) -> Result<()> {
        let (queue, device, last_use) = (self.copies.clone(), self.device.clone(), self.last_use.take());
        let (host, mut copy) = (&mut self.host()?[..bytes], Event::empty());
        // SAFETY: the host's bytes are not touched or unmapped until `pending` has been waited for.
        unsafe {
            if to_host {
                core::enqueue_read_buffer(&queue, &device, false, 0, host, last_use.as_ref(), Some(&mut copy))
            } else {
                core::enqueue_write_buffer(&queue, &device, false, 0, host, last_use.as_ref(), Some(&mut copy))
            }
        }?;
        let copy = self.pending.insert(copy);
        queue.flush()?;
        if !to_host {
            core::enqueue_barrier_with_wait_list(&self.kernels, Some(&*copy), None::<()>, None)?;
        }
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        core::enqueue_unmap_mem_object(&self.copies, &self.pinned.0, &self.pinned.1, None::<Event>, None::<()>).ok();
        self.copies.finish().ok();
    }
}
