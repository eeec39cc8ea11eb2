//! The arrays behind fields, domains and links, and how values are laid out in them.

use crate::error::{Error, Result};
use crate::opencl::{Buffer, Device, Outcome, Scalar};
use crate::storage::{Form, Heap, Row, Storage};
use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;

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

    /// The bytes of one value.
    fn size(self, heap: &Heap) -> usize {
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

pub struct Array {
    /// The first value in host memory. It means nothing on a device.
    pub(crate) base: *mut u8,
    pub(crate) shape: Shape,
    pub(crate) parts: Parts,
    pub(crate) contents: Contents,
    pub(crate) storage: Arc<Storage>,
}

// SAFETY: `base` points into `storage`, which is written only under an exclusive borrow of the array's owner.
unsafe impl Send for Array {}
unsafe impl Sync for Array {}

impl Heap {
    /// An array of zeros. On a device it is split between columns into as many buffers as it takes.
    pub fn array(self: &Arc<Self>, name: &'static str, shape: Shape, contents: Contents) -> Result<Array> {
        let size = contents.size(self);
        let padded = shape.padded();
        Error::check_size(name, (padded as u128, "elements"), (i32::MAX as u64, "the most that one array can hold"))?;
        // Generated code counts the values of a buffer in 32 bits.
        let room = (self.largest_buffer() / size).min(i32::MAX as usize).saturating_sub(2 * GUARD);
        let fitting = (room / shape.stride / shape.block).max(1) * shape.block;
        let elements = if self.device.is_some() { fitting } else { padded };
        let bytes = |first: usize| (elements.min(padded - first) * shape.stride + 2 * GUARD) * size;
        let sizes: Vec<_> = (0..padded).step_by(elements).map(bytes).collect();
        let parts = Parts { count: sizes.len(), elements };
        let has_columns = matches!(contents, Contents::Field { .. }) && shape.layers > 1;
        let row = if has_columns { Row::Column } else { Row::Slots(shape.stride) };
        let storage =
            Arc::new(self.storage_in_parts(name, Some(Form { elements: shape.extent, row, bytes: size }), sizes)?);
        let base = storage.host_start().wrapping_add(GUARD * size);
        Ok(Array { base, shape, parts, contents, storage })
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

impl Array {
    /// The device's buffers that hold some `elements`, each with its first element and those that it holds,
    /// counted from that.
    pub(crate) fn buffers(
        &self,
        elements: Range<usize>,
    ) -> Result<impl Iterator<Item = (&Buffer, usize, Range<usize>)>> {
        let (buffers, size) = (self.storage.commit()?, self.parts.elements);
        let elements = if self.storage.is_hollow { 0..0 } else { elements };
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
        if self.storage.is_hollow {
            return Ok(());
        }
        let buffers = self.storage.commit()?;
        self.copy_runs::<T>((offset, values.len()), |part, start, run| {
            // SAFETY: OpenCL scalars have no padding.
            let bytes = unsafe { from_raw_parts(values[run.clone()].as_ptr().cast(), run.len() * size_of::<T>()) };
            match buffers.get(part) {
                Some(buffer) => Device::write(buffer, start, bytes)?,
                // SAFETY: `copy_runs` checked the range, and the caller has it to itself.
                None => unsafe { self.storage.host_start().add(start).copy_from(bytes.as_ptr(), bytes.len()) },
            }
            Ok(())
        })
    }

    pub(crate) fn read<T: Scalar + Default>(&self, offset: usize, values: &mut [T]) -> Result {
        if self.storage.is_hollow {
            values.fill(T::default());
            return Ok(());
        }
        let buffers = self.storage.commit()?;
        self.copy_runs::<T>((offset, values.len()), |part, start, run| {
            // SAFETY: any bits are a valid OpenCL scalar.
            let bytes =
                unsafe { from_raw_parts_mut(values[run.clone()].as_mut_ptr().cast(), run.len() * size_of::<T>()) };
            match buffers.get(part) {
                Some(buffer) => Device::read(buffer, start, bytes)?,
                // SAFETY: `copy_runs` checked the range, and a launch that writes it borrows its field exclusively.
                None => unsafe { self.storage.host_start().add(start).copy_to(bytes.as_mut_ptr(), bytes.len()) },
            }
            Ok(())
        })
    }
}
