//! Lists of neighbours, and numbers that go with them.

use crate::array::{Array, BLOCK, Contents, Reach, RowLengths, Shape, Stencil, position};
use crate::domain::Domain;
use crate::error::Result;
use crate::space::Space;
use crate::storage::unique_id;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

/// For each `From` element, a list of `To` elements. A missing one is dry, and zero in every field.
pub struct Links<From, To> {
    pub(crate) array: Array,
    /// Of each row, for the weights.
    lengths: Vec<u32>,
    locations: PhantomData<fn(From, To)>,
}

/// A number for each entry of some [`Links`].
pub struct Weights<From> {
    pub(crate) array: Array,
    location: PhantomData<fn(From)>,
}

impl<From, To> Links<From, To> {
    /// Declares the stencil's width: the most rings by which a neighbour lies further out than its element, on any rank.
    /// It is 1 otherwise. It counts only if both domains have halos.
    pub fn with_width(mut self, rings: u8) -> Self {
        if let Contents::Links { stencil: Some(stencil), .. } = &mut self.array.contents {
            stencil.width = rings.into();
        }
        // Plans that were made with the old width are not to be replayed.
        Arc::get_mut(&mut self.array.storage).expect("no plan is running").layout = unique_id();
        self
    }
}

impl Space {
    /// Links each element of `from` to `row(element)`. Indices are checked here, once, so that
    /// kernels can gather without checks.
    ///
    /// # Panics
    ///
    /// If an index is not an element of `to`.
    pub fn links<From, To, Row: IntoIterator<Item = Option<usize>>>(
        &self,
        name: &'static str,
        (from, to): (&Domain<From>, &Domain<To>),
        row: impl Fn(usize) -> Row + Sync,
    ) -> Result<Links<From, To>> {
        let (extent, ghost, block) = (from.extent(), to.extent(), from.shape.block);
        let lengths: Vec<u32> = self.workers.map(extent, &|element| row(element).into_iter().count() as u32);
        let rows = row_lengths(&lengths);
        // `pair` is always allowed.
        let slots = 1 + rows.longest.max(2);
        let piece = |elements: Range<usize>| {
            let mut values = vec![ghost as u32; elements.len() * slots];
            for (n, element) in elements.enumerate() {
                values[position(block, slots, n, 0)] = lengths.get(element).copied().unwrap_or(0);
                for (slot, index) in (1..slots).zip((element < extent).then(|| row(element)).into_iter().flatten()) {
                    assert!(index.is_none_or(|index| index < ghost), "`{name}` has an index out of range");
                    values[position(block, slots, n, slot)] = index.unwrap_or(ghost) as u32;
                }
            }
            values
        };
        let stencil = from.halo().zip(to.halo()).map(|(here, there)| {
            let reach = |element: usize| {
                let steps =
                    row(element).into_iter().flatten().map(|index| there.ring_of(index) - here.ring_of(element));
                steps.fold(Reach::default(), |most, step| most.max(Reach { outward: step, inward: -step }))
            };
            let ring = |ring: usize| here.elements(here.innermost + ring as i32 - 1, here.innermost + ring as i32);
            let reaches = self.on_host(here.ring_ends.len(), |n| ring(n).map(reach).fold(Reach::default(), Reach::max));
            Stencil { width: 1, found: reaches.into_iter().fold(Reach::default(), Reach::max), depth: there.depth() }
        });
        let contents = Contents::Links { target: ghost, rows, stencil };
        let array = self.heap.array(name, Shape { stride: slots, ..from.shape }, contents)?;
        // SAFETY: nothing else can reach the new array.
        unsafe { self.write_pieces(&array, (extent + 1).next_multiple_of(BLOCK), &piece) }?;
        Ok(Links { array, lengths, locations: PhantomData })
    }

    /// Gives the entries of each row of `links` the weights `row(element)`.
    ///
    /// # Panics
    ///
    /// If a row has too few.
    pub fn weights<From, To, Row: IntoIterator<Item = f64>>(
        &self,
        name: &'static str,
        links: &Links<From, To>,
        row: impl Fn(usize) -> Row + Sync,
    ) -> Result<Weights<From>> {
        let shape = Shape { stride: links.array.shape.stride - 1, ..links.array.shape };
        let lengths = &links.lengths;
        let piece = |elements: Range<usize>| {
            let mut values = vec![0.0; elements.len() * shape.stride];
            for (n, element) in elements.take_while(|&element| element < shape.extent).enumerate() {
                let mut weights = row(element).into_iter();
                for slot in 0..lengths[element] as usize {
                    let weight = weights.next().unwrap_or_else(|| panic!("row {element} of `{name}` is too short"));
                    values[position(shape.block, shape.stride, n, slot)] = weight;
                }
            }
            values
        };
        let array = self.heap.array(name, shape, Contents::Weights)?;
        // SAFETY: nothing else can reach the new array.
        unsafe { self.write_reals(&array, shape.extent.next_multiple_of(BLOCK), &piece) }?;
        Ok(Weights { array, location: PhantomData })
    }
}

fn row_lengths(lengths: &[u32]) -> RowLengths {
    let mut sorted = lengths.to_vec();
    sorted.sort_unstable();
    let length = |position: usize| sorted.get(position).map_or(0, |&length| length as usize);
    RowLengths { shortest: length(0), median: length(sorted.len() / 2), longest: length(sorted.len().wrapping_sub(1)) }
}
