//! Making lists of neighbours, and the numbers that go with them.

use super::Space;
use crate::array::Array;
use crate::domain::Domain;
use crate::error::Result;
use crate::layout::{BLOCK, Contents, Layout, Reach, RowLengths, Shape, Stencil, chunks, position};
use crate::view::{Links, Weights};
use std::marker::PhantomData;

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
        let (Shape { extent, block, .. }, ghost) = (from.layout.shape, to.extent());
        let pieces = Vec::from_iter(chunks(0..extent, 1 << 14));
        let length = |element| row(element).into_iter().count() as u32;
        let lengths = self.on_host(pieces.len(), |n| Vec::from_iter(pieces[n].clone().map(length))).concat();
        let rows = row_lengths(&lengths);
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
        // Every row has room for two neighbours, so that `pair` is always in bounds.
        let shape = Shape { stride: 1 + rows.longest.max(2), ..from.layout.shape };
        let array = Array::zeros(name, Layout::new(&self.heap, shape, contents, None))?;
        self.write_pieces(&array, shape.padded(), &|elements| {
            let mut values = vec![ghost as u32; elements.len() * shape.stride];
            for (n, element) in elements.clone().enumerate() {
                values[position(block, shape.stride, n, 0)] = lengths.get(element).copied().unwrap_or(0);
                for (slot, index) in
                    (1..shape.stride).zip((element < extent).then(|| row(element)).into_iter().flatten())
                {
                    assert!(index.is_none_or(|index| index < ghost), "`{name}` has an index out of range");
                    values[position(block, shape.stride, n, slot)] = index.unwrap_or(ghost) as u32;
                }
            }
            // SAFETY: nothing else can reach the new array, and the pieces do not overlap.
            unsafe { array.write(elements.start, &values) }
        })?;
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
        let array = Array::zeros(name, Layout::new(&self.heap, shape, Contents::Weights, None))?;
        self.write_pieces(&array, shape.extent.next_multiple_of(BLOCK), &|elements| {
            let mut values = vec![0.0; elements.len() * shape.stride];
            for (n, element) in elements.clone().take_while(|&element| element < shape.extent).enumerate() {
                let mut weights = row(element).into_iter();
                for slot in 0..links.lengths[element] as usize {
                    let weight = weights.next().unwrap_or_else(|| panic!("row {element} of `{name}` is too short"));
                    values[position(shape.block, shape.stride, n, slot)] = weight;
                }
            }
            // SAFETY: nothing else can reach the new array, and the pieces do not overlap.
            unsafe { array.write_reals(elements.start, &values) }
        })?;
        Ok(Weights { array, location: PhantomData })
    }
}

fn row_lengths(lengths: &[u32]) -> RowLengths {
    let mut sorted = lengths.to_vec();
    sorted.sort_unstable();
    let length = |position: usize| sorted.get(position).map_or(0, |&length| length as usize);
    RowLengths { shortest: length(0), median: length(sorted.len() / 2), longest: length(sorted.len().wrapping_sub(1)) }
}
