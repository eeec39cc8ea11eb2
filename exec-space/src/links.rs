//! Lists of neighbours, and numbers that go with them.

use crate::array::{Array, BLOCK, Contents, RowLengths, Shape, position};
use crate::domain::Domain;
use crate::error::Result;
use crate::space::{Precision, Space};
use std::marker::PhantomData;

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
        row: impl Fn(usize) -> Row,
    ) -> Result<Links<From, To>> {
        let (extent, ghost, block) = (from.extent(), to.extent(), from.shape.block);
        let lengths: Vec<u32> = (0..extent).map(|element| row(element).into_iter().count() as u32).collect();
        let rows = row_lengths(&lengths);
        // `pair` is always allowed.
        let slots = 1 + rows.longest.max(2);
        let padded = (extent + 1).next_multiple_of(BLOCK);
        let mut values = vec![ghost as u32; padded * slots];
        for element in 0..padded {
            values[position(block, slots, element, 0)] = lengths.get(element).copied().unwrap_or(0);
        }
        for element in 0..extent {
            for (slot, index) in (1..slots).zip(row(element)) {
                assert!(index.is_none_or(|index| index < ghost), "`{name}` has an index out of range");
                values[position(block, slots, element, slot)] = index.unwrap_or(ghost) as u32;
            }
        }
        let (shape, contents) = (Shape { stride: slots, ..from.shape }, Contents::Links { target: ghost, rows });
        Ok(Links { array: self.heap.array_of(name, shape, contents, &values)?, lengths, locations: PhantomData })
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
        row: impl Fn(usize) -> Row,
    ) -> Result<Weights<From>> {
        let shape = Shape { stride: links.array.shape.stride - 1, ..links.array.shape };
        let mut values = vec![0.0; shape.extent.next_multiple_of(BLOCK) * shape.stride];
        for (element, &length) in links.lengths.iter().enumerate() {
            let mut weights = row(element).into_iter();
            for slot in 0..length as usize {
                let weight = weights.next().unwrap_or_else(|| panic!("row {element} of `{name}` is too short"));
                values[position(shape.block, shape.stride, element, slot)] = weight;
            }
        }
        let array = match self.precision() {
            Precision::F64 => self.heap.array_of(name, shape, Contents::Weights, &values),
            Precision::F32 => {
                let values: Vec<f32> = values.into_iter().map(|value| value as f32).collect();
                self.heap.array_of(name, shape, Contents::Weights, &values)
            }
        };
        Ok(Weights { array: array?, location: PhantomData })
    }
}

fn row_lengths(lengths: &[u32]) -> RowLengths {
    let mut sorted = lengths.to_vec();
    sorted.sort_unstable();
    let length = |position: usize| sorted.get(position).map_or(0, |&length| length as usize);
    RowLengths { shortest: length(0), median: length(sorted.len() / 2), longest: length(sorted.len().wrapping_sub(1)) }
}
