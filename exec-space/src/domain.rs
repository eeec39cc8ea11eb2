//! The points that exist, and the part of them that a launch covers.

use crate::array::{Array, BLOCK, Contents, Shape, position};
use crate::error::Result;
use crate::halo::Halo;
use crate::plan::{Channel, Manifest};
use crate::space::Space;
use crate::storage::{Allocation, unique_id};
use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

/// What the fields of a domain share with it.
pub struct DomainData {
    pub id: u64,
    /// Each element's wet layers.
    pub wet: Box<[Range<u32>]>,
    pub halo: Option<Arc<Halo>>,
    /// Of the exchanges that start with one of its fields.
    pub channels: Mutex<HashMap<Manifest, Arc<Channel>>>,
    /// The stride and the elements in a buffer of each layout that its fields have, with the number of that.
    layouts: Mutex<Vec<([usize; 2], u64)>>,
    /// The buffers that no scratch field holds just now, by layout and age.
    spare: Mutex<BTreeMap<[u64; 2], Allocation>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under these locks")
}

impl DomainData {
    pub fn layout(&self, stride: usize, elements_in_buffer: usize) -> u64 {
        let (mut layouts, sizes) = (locked(&self.layouts), [stride, elements_in_buffer]);
        layouts
            .iter()
            .find(|layout| layout.0 == sizes)
            .map(|layout| layout.1)
            .unwrap_or_else(|| layouts.push_mut((sizes, unique_id())).1)
    }

    /// The oldest, so that a replayed plan finds the same buffers again.
    pub fn take_spare(&self, layout: u64) -> Option<Allocation> {
        let mut spare = locked(&self.spare);
        let (&oldest, _) = spare.range([layout, 0]..=[layout, u64::MAX]).next()?;
        spare.remove(&oldest)
    }

    pub fn put_spare(&self, layout: u64, allocation: Allocation) {
        locked(&self.spare).insert([layout, allocation.id], allocation);
    }
}

/// Elements of kind `L`, each a column with a range of wet layers.
#[repr(C)]
pub struct Domain<L> {
    pub(crate) ranges: Array,
    /// That of a field on this domain.
    pub(crate) shape: Shape,
    pub(crate) data: Arc<DomainData>,
    /// Whether it has one layer, which is wet everywhere. Kernels then need not read `ranges`.
    pub(crate) solid: bool,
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

    pub(crate) fn erased(&self) -> RangePolicy<'a, ()> {
        RangePolicy { domain: self.domain.erased(), ranges: self.ranges }
    }
}

impl<L> Domain<L> {
    pub fn extent(&self) -> usize {
        self.shape.extent
    }

    pub fn layers(&self) -> usize {
        self.shape.layers
    }

    pub fn wet_layers(&self, element: usize) -> Range<usize> {
        self.data.wet[element].start as usize..self.data.wet[element].end as usize
    }

    pub fn halo(&self) -> Option<&Arc<Halo>> {
        self.data.halo.as_ref()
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
        self.domain_with_halo(name, layers, wet, None)
    }

    /// One rank's part of a domain. Launches on it keep their results right by exchanging halos as they need them.
    ///
    /// # Panics
    ///
    /// Like [`Self::domain`], and if the rings are not in order within the elements or lack ring 0.
    pub fn domain_with_halo<L>(
        &self,
        name: &'static str,
        layers: usize,
        wet: impl IntoIterator<Item = Range<usize>>,
        halo: Option<Arc<Halo>>,
    ) -> Result<Domain<L>> {
        // Kernels compare layers as reals.
        crate::Error::check_size(name, (layers as u128, "layers"), (1 << 24, "the most that a column can have"))?;
        assert!(layers > 0, "`{name}` needs a layer");
        let narrow = |range: Range<usize>| {
            assert!(range.is_empty() || range.end <= layers, "`{name}` has a wet layer below its last");
            if range.is_empty() { 0..0 } else { range.start as u32..range.end as u32 }
        };
        let wet: Box<[_]> = wet.into_iter().map(narrow).collect();
        let extent = wet.len();
        let has_rings = |halo: &Arc<Halo>| {
            halo.innermost <= 0 && halo.depth() >= 0 && halo.ring_ends.iter().chain([&extent]).is_sorted()
        };
        assert!(halo.iter().all(has_rings), "the rings of `{name}` do not fit it");
        let (stride, block) = (self.column_length(layers), if layers == 1 && self.alignment() > 1 { BLOCK } else { 1 });

        let mut bounds = vec![0; 2 * extent.next_multiple_of(BLOCK)];
        for (element, range) in wet.iter().enumerate() {
            bounds[position(block, 2, element, 0)] = range.start;
            bounds[position(block, 2, element, 1)] = range.end;
        }
        let ranges = self.heap.array_of(name, Shape { extent, layers, stride: 2, block }, Contents::Ranges, &bounds)?;
        let (channels, layouts, spare) = Default::default();
        Ok(Domain {
            ranges,
            shape: Shape { extent, layers, stride, block },
            solid: layers == 1 && wet.iter().all(|range| !range.is_empty()),
            own: halo.as_ref().map_or(0..extent, |halo| halo.elements(i32::MIN, 0)),
            data: Arc::new(DomainData { id: unique_id(), wet, halo, channels, layouts, spare }),
            location: PhantomData,
        })
    }
}
