//! The arrays behind fields, domains and links, and how values are laid out in them.

use crate::domain::DomainData;
use crate::error::Result;
use crate::halo::Halo;
use crate::opencl::{Buffer, Device, Outcome, Scalar};
use crate::storage::{Allocation, Form, Heap, Row, Storage, unique_id};
use std::cell::Cell;
use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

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
    /// The elements that are stored, ghosts included.
    #[inline(always)]
    pub(crate) fn padded(self) -> usize {
        (self.extent + 1).next_multiple_of(BLOCK)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Reals, on the domain with this number.
    Field { domain: u64 },
    /// A real for each entry of some links.
    Weights,
    /// Integers that only the layer reads: wet ranges, or the entries of a pack list.
    Ranges,
    /// A row's length, and then its indices, which are at most `target`.
    Links { target: usize, rows: RowLengths, stencil: Option<Stencil> },
}

/// How far some links between two domains with halos lead, in rings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stencil {
    /// The most that they lead outward on any rank, as declared.
    pub width: i32,
    /// How far they do lead on this rank.
    pub found: Reach,
    /// The last ring of the domain that they lead to.
    pub depth: i32,
}

/// By how many rings an element lies further out, and further in, than one that reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    pub outward: i32,
    pub inward: i32,
}

impl Reach {
    pub fn max(self, other: Self) -> Self {
        Self { outward: self.outward.max(other.outward), inward: self.inward.max(other.inward) }
    }
}

impl Contents {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Field { .. } | Self::Weights)
    }

    /// The bytes of one value.
    pub fn size(self, heap: &Heap) -> usize {
        if self.is_real() { heap.precision.bytes() } else { size_of::<u32>() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowLengths {
    pub shortest: usize,
    pub median: usize,
    pub longest: usize,
}

/// Each buffer of an array has guards of its own, and `elements` elements unless it is the last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Parts {
    pub count: usize,
    pub elements: usize,
}

/// A clone has the same storage. Only the original is for kernels, since only its `base` follows a change of memory.
#[derive(Clone)]
pub struct Array {
    /// The first value in host memory. It means nothing on a device.
    pub(crate) base: Cell<*mut u8>,
    pub(crate) shape: Shape,
    pub(crate) parts: Parts,
    pub(crate) contents: Contents,
    pub(crate) storage: Arc<Storage>,
}

// SAFETY: `base` and the memory that it points to change only under an exclusive borrow of the array or of its space, and
// are read only under a borrow of the space.
unsafe impl Send for Array {}
unsafe impl Sync for Array {}

impl Heap {
    /// An array that has no memory yet. On a device it is split between columns into as many buffers as it takes.
    pub fn array_without_memory(
        self: &Arc<Self>,
        name: &'static str,
        (shape, contents): (Shape, Contents),
        domain: Option<&Arc<DomainData>>,
    ) -> Array {
        // Generated code counts the values of a buffer in 32 bits.
        let room = (self.largest_buffer() / contents.size(self)).min(i32::MAX as usize).saturating_sub(2 * GUARD);
        let fitting = (room / shape.stride / shape.block).max(1) * shape.block;
        let elements = if self.device.is_some() { fitting.min(shape.padded()) } else { shape.padded() };
        let parts = Parts { count: shape.padded().div_ceil(elements), elements };
        let layout = domain.map_or_else(unique_id, |domain| domain.layout(shape.stride, elements));
        let storage = Arc::new(Storage::new(name, self, layout, domain.cloned()));
        Array { base: Cell::new(std::ptr::null_mut()), shape, parts, contents, storage }
    }

    /// An array of zeros that is no field.
    pub fn array(self: &Arc<Self>, name: &'static str, shape: Shape, contents: Contents) -> Result<Array> {
        let padded = (shape.padded() as u128, "elements");
        crate::Error::check_size(name, padded, (i32::MAX as u64, "the most that one array can hold"))?;
        self.array_without_memory(name, (shape, contents), None).with_memory()
    }

    /// An array that holds `values`, which start with the first element.
    pub fn array_of<T: Scalar>(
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

/// Cuts `range` at the multiples of `size`. Each piece has the number of its part, and its place in that.
fn cut(range: Range<usize>, size: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let piece = move |part: usize| (part, range.start.saturating_sub(part * size)..size.min(range.end - part * size));
    (range.start / size..range.end.div_ceil(size)).map(piece).filter(|(_, piece)| !piece.is_empty())
}

/// The memory behind an array.
impl Array {
    fn allocate(&self) -> Result<Allocation> {
        let (Self { shape, parts, contents, storage, .. }, padded) = (self, self.shape.padded());
        let size = contents.size(&storage.heap);
        let bytes = |first: usize| (parts.elements.min(padded - first) * shape.stride + 2 * GUARD) * size;
        let has_columns = matches!(contents, Contents::Field { .. }) && shape.layers > 1;
        let form = Form {
            elements: shape.extent,
            row: if has_columns { Row::Column } else { Row::Slots(shape.stride) },
            bytes: size,
        };
        storage.heap.allocate(storage.name, Some(form), (0..padded).step_by(parts.elements).map(bytes).collect())
    }

    /// The first value in the host's memory, also for a clone.
    pub(crate) fn host_values(&self) -> *mut u8 {
        self.storage.allocation().host_start().wrapping_add(GUARD * self.contents.size(&self.storage.heap))
    }

    /// # Safety
    ///
    /// That of [`Storage::replace`], here and in the functions below.
    unsafe fn replace(&self, allocation: Option<Allocation>) -> Option<Allocation> {
        let has_memory = allocation.is_some();
        let old = unsafe { self.storage.replace(allocation) };
        self.base.set(if has_memory { self.host_values() } else { std::ptr::null_mut() });
        old
    }

    /// A new array with zeros of its own.
    pub(crate) fn with_memory(self) -> Result<Self> {
        // SAFETY: nothing else can reach it yet.
        unsafe { self.replace(Some(self.allocate()?)) };
        Ok(self)
    }

    fn domain(&self) -> &DomainData {
        self.storage.domain.as_ref().expect("it is a field")
    }

    /// Gives a field a spare buffer of its domain, or else a new one. Either holds zero at the dry points.
    pub(crate) unsafe fn acquire(&self) -> Result {
        let allocation = self.domain().take_spare(self.storage.layout).map_or_else(|| self.allocate(), Ok)?;
        unsafe { self.replace(Some(allocation)) };
        Ok(())
    }

    pub(crate) unsafe fn release(&self) {
        unsafe { self.replace(None) }.into_iter().for_each(|spare| self.domain().put_spare(self.storage.layout, spare));
    }

    /// The two must have the same layout.
    pub(crate) unsafe fn swap(&self, other: &Self) {
        unsafe { self.replace(other.replace(self.replace(None))) };
        let [own, others] = [self, other].map(|array| &array.storage.valid_rings);
        own.store(others.swap(own.load(Relaxed), Relaxed), Relaxed);
    }

    /// That of a field's domain.
    pub(crate) fn halo(&self) -> Option<&Halo> {
        self.storage.domain.as_ref()?.halo.as_deref()
    }

    /// The layers of a field's `element` that hold values: one, or none in a dry column, if the field is flat.
    pub(crate) fn wet_layers(&self, element: usize) -> Range<usize> {
        let wet = &self.domain().wet[element];
        if self.shape.layers == 1 { 0..usize::from(!wet.is_empty()) } else { wet.start as usize..wet.end as usize }
    }

    /// The device's buffers that hold some `elements`, each with its first element and those that it holds,
    /// counted from that.
    pub(crate) fn buffers(
        &self,
        elements: Range<usize>,
    ) -> Result<impl Iterator<Item = (&Buffer, usize, Range<usize>)>> {
        let (buffers, size) = (self.storage.allocation().commit()?, self.parts.elements);
        let elements = if self.storage.allocation().is_skipped { 0..0 } else { elements };
        Ok(cut(elements, size).map(move |(part, within)| (&buffers[part], part * size, within)))
    }

    /// Calls `copy` for each run of some values, with the number of its part, the byte at which it starts there,
    /// and its place among the values. They start `offset` values after the first element.
    fn copy_runs<T>(
        &self,
        (offset, len): (usize, usize),
        mut copy: impl FnMut(usize, usize, Range<usize>) -> Outcome<()>,
    ) -> Result {
        let (name, stride) = (self.storage.name, self.shape.stride);
        let fits =
            size_of::<T>() == self.contents.size(&self.storage.heap) && offset + len <= self.shape.padded() * stride;
        assert!(fits, "a copy overruns `{name}`");
        let _in_turn = self.storage.heap.device.as_ref().map(|device| device.copying.lock());
        let mut done = 0;
        for (part, within) in cut(offset..offset + len, self.parts.elements * stride) {
            let start = (GUARD + within.start) * size_of::<T>();
            self.storage.heap.report(copy(part, start, done..done + within.len()))?;
            done += within.len();
        }
        Ok(())
    }

    /// # Safety
    ///
    /// Nothing else may be reading or writing these values.
    pub(crate) unsafe fn write<T: Scalar>(&self, offset: usize, values: &[T]) -> Result {
        let allocation = self.storage.allocation();
        if allocation.is_skipped {
            return Ok(());
        }
        let buffers = allocation.commit()?;
        self.copy_runs::<T>((offset, values.len()), |part, start, run| {
            // SAFETY: OpenCL scalars have no padding.
            let bytes = unsafe { from_raw_parts(values[run.clone()].as_ptr().cast(), run.len() * size_of::<T>()) };
            match buffers.get(part) {
                Some(buffer) => Device::write(buffer, start, bytes)?,
                // SAFETY: `copy_runs` checked the range, and the caller has it to itself.
                None => unsafe { allocation.host_start().add(start).copy_from(bytes.as_ptr(), bytes.len()) },
            }
            Ok(())
        })
    }

    pub(crate) fn read<T: Scalar + Default>(&self, offset: usize, values: &mut [T]) -> Result {
        let allocation = self.storage.allocation();
        if allocation.is_skipped {
            values.fill(T::default());
            return Ok(());
        }
        let buffers = allocation.commit()?;
        self.copy_runs::<T>((offset, values.len()), |part, start, run| {
            // SAFETY: any bits are a valid OpenCL scalar.
            let bytes =
                unsafe { from_raw_parts_mut(values[run.clone()].as_mut_ptr().cast(), run.len() * size_of::<T>()) };
            match buffers.get(part) {
                Some(buffer) => Device::read(buffer, start, bytes)?,
                // SAFETY: `copy_runs` checked the range, and a launch that writes it borrows the space exclusively.
                None => unsafe { allocation.host_start().add(start).copy_to(bytes.as_mut_ptr(), bytes.len()) },
            }
            Ok(())
        })
    }
}
