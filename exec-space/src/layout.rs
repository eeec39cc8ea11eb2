//! How the values of fields, domains and links are laid out in memory.

use crate::error::Result;
use crate::halo::Halo;
use crate::memory::{Allocation, Form, Heap, Row, unique_id};
use crate::precision::Precision;
use std::cell::UnsafeCell;
use std::ops::Range;
use std::sync::Arc;

/// Spare values at both ends of every array. Reads above or below a column may land there.
pub const GUARD: usize = 32;
/// The most layers by which a read may be shifted.
pub const MAX_SHIFT: usize = 8;
/// Where lanes run across elements, lists of neighbours are stored in blocks of this many elements,
/// slot by slot within a block. Lanes then load consecutive values, and a list is still one stream.
pub const BLOCK: usize = 16;
/// Copies between host and space go in pieces of about this many values, which stay in the cache.
const PIECE: usize = 1 << 17;

/// The offset of one slot of an element's list, in blocks of `block` elements.
#[inline(always)]
pub fn position(block: usize, slots: usize, element: usize, slot: usize) -> usize {
    (element / block * slots + slot) * block + element % block
}

/// Consecutive ranges of that `size` that cover `range`.
pub fn chunks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

/// Cuts `range` at the multiples of `size`. Gives each piece's part number, and its range within that part.
pub fn cut(range: Range<usize>, size: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let piece = move |part: usize| (part, range.start.saturating_sub(part * size)..size.min(range.end - part * size));
    (range.start / size..range.end.div_ceil(size)).map(piece).filter(|(_, piece)| !piece.is_empty())
}

/// After the last element comes the ghost, which stands in for a missing neighbour: it is dry, it has no neighbours,
/// and every field is zero there. More ghosts fill the last block.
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

    /// Consecutive ranges that cover `elements`. Each is whole blocks, if the first is.
    pub fn pieces(self, elements: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        chunks(elements, PIECE.div_ceil(self.stride).next_multiple_of(self.block))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Reals, on the domain with this number.
    Field { domain: u64 },
    /// A real for each entry of some links.
    Weights,
    /// Integers that only this crate reads: wet ranges, or the entries of a pack list.
    Ranges,
    /// A row's length, and then its indices, which are at most `target`.
    Links { target: usize, rows: RowLengths, stencil: Option<Stencil> },
}

/// How far some links between two domains with halos lead, in rings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stencil {
    /// The declared stencil width: the most rings that the links lead outward on any rank.
    pub width: i32,
    /// The actual reach on this rank.
    pub found: Reach,
    /// The last ring of the links' target domain.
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
    pub fn size(self, precision: Precision) -> usize {
        if self.is_real() { precision.bytes() } else { size_of::<u32>() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowLengths {
    pub shortest: usize,
    pub median: usize,
    pub longest: usize,
}

/// Each part of an array has guards of its own, and `elements` elements unless it is the last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Parts {
    pub count: usize,
    pub elements: usize,
}

/// What the fields of a domain share with it.
pub struct DomainData {
    /// Each element's wet layers.
    pub wet: Box<[Range<u32>]>,
    pub halo: Option<Arc<Halo>>,
}

/// Arrays with the same layout can stand in for each other in a launch, and can trade their memory.
pub struct Layout {
    pub id: u64,
    pub heap: Arc<Heap>,
    pub shape: Shape,
    pub parts: Parts,
    pub contents: Contents,
    /// `None` unless the arrays are fields.
    pub domain: Option<Arc<DomainData>>,
    /// The memory that no scratch field holds just now, the oldest last.
    #[expect(clippy::vec_box, reason = "arrays hold the boxes")]
    pub spare: UnsafeCell<Vec<Box<Allocation>>>,
}

// SAFETY: the spare memory is used only under an exclusive borrow of the space.
unsafe impl Sync for Layout {}

impl Layout {
    /// On a device, an array too large for one buffer is split into parts between columns.
    pub fn new(heap: &Arc<Heap>, shape: Shape, contents: Contents, domain: Option<Arc<DomainData>>) -> Arc<Self> {
        // Generated code counts the values of a part in 32 bits.
        let values = (heap.account().largest_buffer / contents.size(heap.precision)).min(i32::MAX as usize);
        let fitting = (values.saturating_sub(2 * GUARD) / shape.stride / shape.block).max(1) * shape.block;
        let elements = if heap.is_on_host { shape.padded() } else { fitting.min(shape.padded()) };
        let parts = Parts { count: shape.padded().div_ceil(elements), elements };
        Arc::new(Self { id: unique_id(), heap: heap.clone(), shape, parts, contents, domain, spare: Vec::new().into() })
    }

    pub fn value_bytes(&self) -> usize {
        self.contents.size(self.heap.precision)
    }

    pub fn halo(&self) -> Option<&Halo> {
        self.domain.as_ref()?.halo.as_deref()
    }

    /// The layers of a field's `element` that hold values: one, or none in a dry column, if the field is flat.
    pub fn wet_layers(&self, element: usize) -> Range<usize> {
        let wet = &self.domain.as_ref().expect("it is a field").wet[element];
        if self.shape.layers == 1 { 0..usize::from(!wet.is_empty()) } else { wet.start as usize..wet.end as usize }
    }

    pub fn allocate(&self, name: &'static str) -> Result<Box<Allocation>> {
        let (shape, bytes) = (self.shape, self.value_bytes());
        let row = if self.domain.is_some() && shape.layers > 1 { Row::Column } else { Row::Slots(shape.stride) };
        let sizes =
            chunks(0..shape.padded(), self.parts.elements).map(|part| (part.len() * shape.stride + 2 * GUARD) * bytes);
        self.heap.allocate(name, Some(Form { elements: shape.extent, row, bytes }), sizes.collect()).map(Box::new)
    }
}
