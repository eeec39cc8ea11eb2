//! The points that exist, and the part of them that a launch covers.

use crate::array::{Array, BLOCK, Contents, Shape, position};
use crate::error::Result;
use crate::space::Space;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

/// Each element's wet layers. Fields share this with their domain, which it also identifies.
pub type WetLayers = Arc<[Range<u32>]>;

/// Elements of kind `L`, each a column with a range of wet layers.
pub struct Domain<L> {
    pub(crate) ranges: Array,
    /// That of a field on this domain.
    pub(crate) shape: Shape,
    pub(crate) wet: WetLayers,
    /// Whether it has one layer, which is wet everywhere. Kernels then need not read `ranges`.
    pub(crate) solid: bool,
    all: Range<usize>,
    location: PhantomData<fn(L)>,
}

/// The wet points of some ranges of elements, such as the owned ones or those beside a halo.
pub struct RangePolicy<'a, L> {
    pub(crate) domain: &'a Domain<L>,
    pub(crate) ranges: &'a [Range<usize>],
}

impl<L> Domain<L> {
    pub fn extent(&self) -> usize {
        self.shape.extent
    }

    pub fn layers(&self) -> usize {
        self.shape.layers
    }

    pub fn wet_layers(&self, element: usize) -> Range<usize> {
        self.wet[element].start as usize..self.wet[element].end as usize
    }

    /// A launch covers the ranges in turn, and takes those that adjoin as one.
    ///
    /// # Panics
    ///
    /// If a range reaches beyond the last element.
    pub fn over<'a>(&'a self, ranges: &'a [Range<usize>]) -> RangePolicy<'a, L> {
        assert!(ranges.iter().all(|range| range.end <= self.extent()), "a range is longer than its domain");
        RangePolicy { domain: self, ranges }
    }
}

/// The same elements in as few ranges as their order allows.
pub(crate) fn joined(ranges: &[Range<usize>]) -> impl Iterator<Item = Range<usize>> {
    let runs = ranges.chunk_by(|a, b| a.end == b.start && a.start <= a.end && b.start <= b.end);
    runs.map(|run| run[0].start..run[run.len() - 1].end).filter(|range| !range.is_empty())
}

impl<'a, L> From<&'a Domain<L>> for RangePolicy<'a, L> {
    fn from(domain: &'a Domain<L>) -> Self {
        domain.over(std::slice::from_ref(&domain.all))
    }
}

impl Space {
    /// A domain with one element for each range of wet layers.
    ///
    /// # Panics
    ///
    /// If there is no layer, or a range reaches beyond the last.
    pub fn domain<L>(
        &self,
        name: &'static str,
        layers: usize,
        wet: impl IntoIterator<Item = Range<usize>>,
    ) -> Result<Domain<L>> {
        // Kernels compare layers as reals.
        crate::Error::check_size(name, (layers as u128, "layers"), (1 << 24, "the most that a column can have"))?;
        assert!(layers > 0, "`{name}` needs a layer");
        let narrow = |range: Range<usize>| {
            assert!(range.is_empty() || range.end <= layers, "`{name}` has a wet layer below its last");
            if range.is_empty() { 0..0 } else { range.start as u32..range.end as u32 }
        };
        let wet: WetLayers = wet.into_iter().map(narrow).collect();
        let extent = wet.len();
        let (stride, block) = (self.column_length(layers), if layers == 1 && self.alignment() > 1 { BLOCK } else { 1 });

        let mut bounds = vec![0; 2 * extent.next_multiple_of(BLOCK)];
        for (element, range) in wet.iter().enumerate() {
            bounds[position(block, 2, element, 0)] = range.start;
            bounds[position(block, 2, element, 1)] = range.end;
        }
        let ranges = self.heap.array_of(name, Shape { extent, layers, stride: 2, block }, Contents::Ranges, &bounds)?;
        Ok(Domain {
            ranges,
            shape: Shape { extent, layers, stride, block },
            solid: layers == 1 && wet.iter().all(|range| !range.is_empty()),
            wet,
            all: 0..extent,
            location: PhantomData,
        })
    }
}
