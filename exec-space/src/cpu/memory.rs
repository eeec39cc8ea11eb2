//! Host memory, and unchecked access to it.

use super::pack::Pack;
use crate::array::{Array, position};
use crate::device;
use crate::error::{Error, Result};
use memmap2::{MmapOptions, MmapRaw};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Below this many bytes, an array gets few huge pages, and it matters little which thread touches it first.
#[cfg(target_os = "linux")]
const SMALL: usize = 4 << 20;
const PREFETCH_BYTES: usize = 192;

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

// SAFETY, here and in the two back ends: see the parent module.
#[device]
impl Array {
    pub(super) fn pointer<T>(&self, offset: usize) -> *mut T {
        self.base.cast::<T>().wrapping_add(offset)
    }
    pub(super) fn get<T>(&self, offset: usize) -> T {
        unsafe { self.pointer::<T>(offset).read() }
    }
    /// One slot of an element's list, which is stored in blocks of `block` elements.
    pub(super) fn entry<T>(&self, block: usize, element: usize, slot: usize) -> T {
        self.get(position(block, self.shape.stride, element, slot))
    }
    /// The first wet layer, or with `slot` 1 the layer after the last.
    pub(super) fn bound(&self, block: usize, element: usize, slot: usize) -> i32 {
        self.get(position(block, 2, element, slot))
    }
    pub(super) fn pack<V: Pack>(&self, offset: usize) -> V {
        unsafe { V::read(self.pointer(offset)) }
    }
    /// Asks for what lies a little further down the column, or at the top of the next. A kernel gathers from too
    /// many short columns at once for the processor to foresee that.
    pub(super) fn prefetch<V: Pack>(&self, offset: usize) {
        let _ahead = self.pointer::<V::Scalar>(offset).cast::<i8>().wrapping_add(PREFETCH_BYTES);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch may name any address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_ahead)
        };
    }
    pub(super) fn set_pack<V: Pack>(&self, offset: usize, value: V) {
        unsafe { value.write(self.pointer(offset)) }
    }
}
