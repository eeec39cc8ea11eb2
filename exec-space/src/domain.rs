//! The points that exist, and the part of them that a launch covers.

use crate::array::Array;
use crate::error::Result;
use crate::halo::Halo;
use crate::layout::{BLOCK, Contents, DomainData, Layout, Shape, position};
use crate::memory::{Heap, unique_id};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

/// Elements of kind `L`, each a column with a range of wet layers.
#[repr(C)]
pub struct Domain<L> {
    pub(crate) ranges: Array,
    /// The layouts of the domain's layered fields and of its flat fields.
    pub(crate) layout: Arc<Layout>,
    flat_layout: Arc<Layout>,
    /// Whether the domain has one layer, which is wet everywhere. Kernels then need not read `ranges`.
    pub(crate) is_all_wet: bool,
    /// All elements, or with a halo those of the rings up to 0.
    own: Range<usize>,
    location: PhantomData<fn(L)>,
}

/// The wet points of a domain, or of some ranges of its elements.
///
/// If the domain has a halo, the whole of it means the rings up to 0, and in a plan as many more as later launches
/// need. Ranges must then lie within the rings up to 0.
pub struct RangePolicy<'a, L> {
    pub(crate) domain: &'a Domain<L>,
    pub(crate) ranges: Option<&'a [Range<usize>]>,
}

impl<'a, L> RangePolicy<'a, L> {
    pub(crate) fn given(&self) -> &'a [Range<usize>] {
        self.ranges.unwrap_or(std::slice::from_ref(&self.domain.own))
    }

    /// The halo into which a launch may grow.
    pub(crate) fn halo(&self) -> Option<&'a Halo> {
        self.domain.layout.halo().filter(|_| self.ranges.is_none())
    }

    pub(crate) fn erased(&self) -> RangePolicy<'a, ()> {
        RangePolicy { domain: self.domain.erased(), ranges: self.ranges }
    }
}

impl<L> Domain<L> {
    /// The `shape` is that of a field.
    pub(crate) fn new(name: &'static str, heap: &Arc<Heap>, shape: Shape, data: DomainData) -> Result<Self> {
        let mut bounds = vec![0; 2 * shape.extent.next_multiple_of(BLOCK)];
        for (element, range) in data.wet.iter().enumerate() {
            bounds[position(shape.block, 2, element, 0)] = range.start;
            bounds[position(shape.block, 2, element, 1)] = range.end;
        }
        let (data, contents) = (Arc::new(data), Contents::Field { domain: unique_id() });
        let layout = Layout::new(heap, shape, contents, Some(data.clone()));
        let flat = || Layout::new(heap, Shape { layers: 1, stride: 1, ..shape }, contents, Some(data.clone()));
        Ok(Self {
            ranges: Array::of_ranges(name, heap, Shape { stride: 2, ..shape }, &bounds)?,
            flat_layout: if shape.layers == 1 { layout.clone() } else { flat() },
            layout,
            is_all_wet: shape.layers == 1 && data.wet.iter().all(|range| !range.is_empty()),
            own: data.halo.as_ref().map_or(0..shape.extent, |halo| halo.elements(i32::MIN, 0)),
            location: PhantomData,
        })
    }

    pub fn extent(&self) -> usize {
        self.layout.shape.extent
    }

    pub fn layers(&self) -> usize {
        self.layout.shape.layers
    }

    pub fn wet_layers(&self, element: usize) -> Range<usize> {
        self.layout.wet_layers(element)
    }

    pub fn halo(&self) -> Option<&Arc<Halo>> {
        self.layout.domain.as_ref()?.halo.as_ref()
    }

    pub(crate) fn field_layout(&self, is_flat: bool) -> Arc<Layout> {
        if is_flat { self.flat_layout.clone() } else { self.layout.clone() }
    }

    pub(crate) fn erased(&self) -> &Domain<()> {
        // SAFETY: domains of all kinds have the same members in the same order.
        unsafe { &*(&raw const *self).cast() }
    }

    /// A launch covers the ranges in turn, and takes those that adjoin as one.
    ///
    /// # Panics
    ///
    /// If a range reaches beyond the last element, or into the halo.
    pub fn over<'a>(&'a self, ranges: &'a [Range<usize>]) -> RangePolicy<'a, L> {
        assert!(ranges.iter().all(|range| range.end <= self.own.end), "a range is longer than its domain");
        RangePolicy { domain: self, ranges: Some(ranges) }
    }
}

/// The same elements in as few ranges as their order allows.
pub(crate) fn joined(ranges: &[Range<usize>]) -> impl Iterator<Item = Range<usize>> {
    let runs = ranges.chunk_by(|a, b| a.end == b.start && a.start <= a.end && b.start <= b.end);
    runs.map(|run| run[0].start..run[run.len() - 1].end).filter(|range| !range.is_empty())
}

impl<'a, L> From<&'a Domain<L>> for RangePolicy<'a, L> {
    fn from(domain: &'a Domain<L>) -> Self {
        Self { domain, ranges: None }
    }
}
