//! The memory behind fields, domains and links, and how values are laid out in it.

use crate::error::{Error, Result};
use crate::opencl::OnDevice;
use crate::space::Precision;
use crate::{cpu, opencl};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

/// Spare values at both ends of every array. Reads above or below a column may land there.
pub const GUARD: usize = 32;
/// The most layers by which a read may be shifted.
pub const MAX_SHIFT: usize = 8;
/// Where lanes run across elements, lists of neighbours are stored in blocks of this many elements,
/// slot by slot within a block. Lanes then load consecutive values, and a list is still one stream.
pub const BLOCK: usize = 16;

/// The offset of one slot of an element's list, in blocks of `block` elements.
#[inline(always)]
pub fn position(block: usize, slots: usize, element: usize, slot: usize) -> usize {
    (element / block * slots + slot) * block + element % block
}

/// After the last element comes the ghost, which stands in for a missing neighbour: it is dry, it
/// has no neighbours, and every field is zero there. More of its kind fill the last block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub extent: usize,
    pub layers: usize,
    /// The values that each element takes, padding included.
    pub stride: usize,
    /// [`BLOCK`] or 1.
    pub block: usize,
}

impl Shape {
    pub fn len(self) -> usize {
        (self.extent + 1).next_multiple_of(BLOCK).saturating_mul(self.stride).saturating_add(2 * GUARD)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Reals. `domain` is the address of the wet layers, which the field keeps alive.
    Field { domain: usize },
    /// A real for each entry of some links.
    Weights,
    /// Integers that only the layer reads: wet ranges, or the entries of a route.
    Ranges,
    /// A row's length, and then its indices, which are at most `target`.
    Links { target: usize, rows: RowLengths },
}

impl Contents {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Field { .. } | Self::Weights)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowLengths {
    pub shortest: usize,
    pub median: usize,
    pub longest: usize,
}

pub struct Array {
    /// The first value in host memory. It means nothing on a device.
    pub(crate) base: *mut u8,
    pub(crate) shape: Shape,
    pub(crate) contents: Contents,
    pub(crate) storage: Arc<Storage>,
}

// SAFETY: `base` points into `storage`, which is written only under an exclusive borrow of the array's owner.
unsafe impl Send for Array {}
unsafe impl Sync for Array {}

/// Zeroed memory that is taken when it is first used, so a field that no kernel touches costs nothing.
pub struct Storage {
    pub name: &'static str,
    pub bytes: usize,
    pub heap: Arc<Heap>,
    host: Option<cpu::Memory>,
    committed: OnceLock<Option<opencl::Buffer>>,
}

/// A space's memory, and its identity.
pub struct Heap {
    pub precision: Precision,
    pub device: Option<Arc<opencl::Device>>,
    held: AtomicU64,
    peak: AtomicU64,
}

impl Heap {
    pub fn new(precision: Precision, device: Option<Arc<opencl::Device>>) -> Arc<Self> {
        Arc::new(Self { precision, device, held: 0.into(), peak: 0.into() })
    }

    pub fn peak(&self) -> u64 {
        self.peak.load(Ordering::Relaxed)
    }

    /// The outcome of an OpenCL call on this heap's device.
    pub fn report<T>(&self, outcome: ocl::Result<T>) -> Result<T> {
        outcome.on(self.device.as_ref().expect("only a device has buffers"))
    }

    pub fn storage(self: &Arc<Self>, name: &'static str, bytes: usize) -> Result<Storage> {
        let host = if self.device.is_none() { Some(cpu::Memory::new(name, bytes)?) } else { None };
        Ok(Storage { name, bytes, heap: self.clone(), host, committed: OnceLock::new() })
    }

    pub fn array(self: &Arc<Self>, name: &'static str, shape: Shape, contents: Contents) -> Result<Array> {
        let size = if contents.is_real() { self.precision.bytes() } else { size_of::<u32>() };
        Error::check_size(
            name,
            (shape.len() as u128, "values"),
            (i32::MAX as u64, "the most that one array can hold"),
        )?;
        let storage = Arc::new(self.storage(name, shape.len() * size)?);
        let base = storage.host_start().wrapping_add(GUARD * size);
        Ok(Array { base, shape, contents, storage })
    }

    /// An array that holds `values`, which start with the first element.
    pub fn array_of<T: ocl::OclScl>(
        self: &Arc<Self>,
        name: &'static str,
        shape: Shape,
        contents: Contents,
        values: &[T],
    ) -> Result<Array> {
        let array = self.array(name, shape, contents)?;
        // SAFETY: nothing else can reach the new array.
        unsafe { array.write(0, values) }?;
        Ok(array)
    }
}

impl Storage {
    /// Null on a device.
    pub fn host_start(&self) -> *mut u8 {
        self.host.as_ref().map_or(std::ptr::null_mut(), cpu::Memory::start)
    }

    /// Takes the memory, if that is still to do. Returns the buffer if the space is a device.
    pub fn commit(&self) -> Result<Option<&opencl::Buffer>> {
        if self.committed.get().is_none() {
            let Heap { device, held, peak, .. } = &*self.heap;
            let allocate =
                |device: &Arc<opencl::Device>| device.allocate(self.name, self.bytes, held.load(Ordering::Relaxed));
            if self.committed.set(device.as_ref().map(allocate).transpose()?).is_ok() {
                let bytes = self.bytes as u64;
                peak.fetch_max(held.fetch_add(bytes, Ordering::Relaxed) + bytes, Ordering::Relaxed);
            }
        }
        Ok(self.committed.get().and_then(Option::as_ref))
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if self.committed.get().is_some() {
            self.heap.held.fetch_sub(self.bytes as u64, Ordering::Relaxed);
        }
    }
}

impl Array {
    /// The byte at which `values` lie if they start `offset` values after the first element.
    fn locate<T>(&self, offset: usize, values: &[T]) -> usize {
        let start = (GUARD + offset) * size_of::<T>();
        assert!(start + size_of_val(values) <= self.storage.bytes, "a copy overruns `{}`", self.storage.name);
        start
    }

    /// # Safety
    ///
    /// Nothing else may be reading or writing these values.
    pub(crate) unsafe fn write<T: ocl::OclScl>(&self, offset: usize, values: &[T]) -> Result {
        let start = self.locate(offset, values);
        // SAFETY: OpenCL scalars have no padding.
        let bytes = unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) };
        match self.storage.commit()? {
            Some(_) if bytes.is_empty() => {}
            Some(buffer) => self.storage.heap.report(buffer.write(bytes).offset(start).enq())?,
            // SAFETY: `locate` checked the range, and the caller has it to itself.
            None => unsafe { self.base.cast::<T>().add(offset).copy_from(values.as_ptr(), values.len()) },
        }
        Ok(())
    }

    pub(crate) fn read<T: ocl::OclScl>(&self, offset: usize, values: &mut [T]) -> Result {
        let start = self.locate(offset, values);
        // SAFETY: any bits are a valid OpenCL scalar.
        let bytes = unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values)) };
        match self.storage.commit()? {
            Some(_) if bytes.is_empty() => {}
            Some(buffer) => self.storage.heap.report(buffer.read(bytes).offset(start).enq())?,
            // SAFETY: `locate` checked the range, and a launch that writes it borrows its field exclusively.
            None => unsafe { self.base.add(offset * size_of::<T>()).copy_to(bytes.as_mut_ptr(), bytes.len()) },
        }
        Ok(())
    }
}
