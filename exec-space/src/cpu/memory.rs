//! Host memory.

use crate::error::{Error, Result};
use memmap2::{MmapOptions, MmapRaw};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Below this many bytes, an array gets few huge pages, and it matters little which thread touches it first.
#[cfg(target_os = "linux")]
const SMALL: usize = 4 << 20;

/// Zeroed pages, which the system supplies to the thread that first touches them.
pub struct Memory {
    pages: MmapRaw,
    offset: usize,
}

impl Memory {
    pub fn new(name: &'static str, bytes: usize) -> Result<Self> {
        // Kernels walk many arrays in step. If all began on a page, all would want the same cache sets.
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let offset = COUNT.fetch_add(1, Ordering::Relaxed) % 64 * 23 * 64;
        let pages = MmapOptions::new().len(offset + bytes).map_anon();
        let pages = pages.map_err(|cause| Error::Memory { name, bytes, cause })?;
        // Gathers miss the TLB less. It is only advice: a system without huge pages refuses it.
        #[cfg(target_os = "linux")]
        pages.advise(memmap2::Advice::HugePage).ok();
        Ok(Self { pages: pages.into(), offset })
    }

    /// Takes all the pages of a small array in one call, which is several times quicker than a fault for each.
    pub fn commit(&self) {
        #[cfg(target_os = "linux")]
        if self.pages.len() < SMALL {
            // It is only advice, which older systems refuse.
            self.pages.advise(memmap2::Advice::PopulateWrite).ok();
        }
    }

    pub fn start(&self) -> *mut u8 {
        self.pages.as_mut_ptr().wrapping_add(self.offset)
    }
}
