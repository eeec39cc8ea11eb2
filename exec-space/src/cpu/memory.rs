//! Host memory.

use crate::error::{Error, Result};
use crate::memory::{Buffer, Heap, MemorySpace, Staging};
use memmap2::{MmapOptions, MmapRaw};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Below this many bytes, an array gets few huge pages, and it matters little which thread touches it first.
#[cfg(target_os = "linux")]
const SMALL: usize = 4 << 20;

pub struct HostMemory;

/// Zeroed pages, which the system supplies to the thread that first touches them.
struct Pages {
    pages: MmapRaw,
    offset: usize,
}

impl MemorySpace for HostMemory {
    fn reserve(self: Arc<Self>, name: &'static str, sizes: Vec<usize>) -> Result<Box<dyn Buffer>> {
        // Kernels walk many arrays in step. If all began on a page, all would want the same cache sets.
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let (bytes, offset) = (sizes[0], COUNT.fetch_add(1, Ordering::Relaxed) % 64 * 23 * 64);
        let pages = MmapOptions::new().len(offset + bytes).map_anon();
        let pages = pages.map_err(|cause| Error::Memory { name, bytes, cause })?;
        // Gathers miss the TLB less. It is only advice: a system without huge pages refuses it.
        #[cfg(target_os = "linux")]
        pages.advise(memmap2::Advice::HugePage).ok();
        Ok(Box::new(Pages { pages: pages.into(), offset }))
    }
}

impl Buffer for Pages {
    fn host_start(&self) -> *mut u8 {
        self.pages.as_mut_ptr().wrapping_add(self.offset)
    }

    /// Takes all the pages of a small array in one call, which is several times quicker than a fault for each.
    fn commit(&self, _: &Heap) -> Result {
        #[cfg(target_os = "linux")]
        if self.pages.len() < SMALL {
            // Older kernels refuse this advice, which is harmless.
            self.pages.advise(memmap2::Advice::PopulateWrite).ok();
        }
        Ok(())
    }

    unsafe fn write(&self, _: usize, start: usize, bytes: &[u8]) -> Result {
        // SAFETY: the caller has these bytes of the mapping to itself.
        unsafe { self.host_start().add(start).copy_from(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    unsafe fn read(&self, _: usize, start: usize, bytes: &mut [u8]) -> Result {
        // SAFETY: the caller has these bytes of the mapping to itself.
        unsafe { self.host_start().add(start).copy_to(bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    fn staging(&self) -> Result<Option<Box<dyn Staging>>> {
        Ok(None)
    }
}
