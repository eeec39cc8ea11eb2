//! The connectivity arrays of a mesh file.

use super::FieldReader;
use super::field_reader::{describe, whole};
use crate::dimension::Dimension;
use crate::fields::EDGE_END;
use crate::{Error, Result};
use omega_mesh::{Cell, Id, Mesh, Table};
use std::marker::PhantomData;

/// An array as the file has it, padding included. A slot is a position in the flat array.
pub(super) struct Connectivity<'a, L> {
    file: &'a FieldReader,
    name: &'static str,
    dimensions: &'static [Dimension],
    numbers: Vec<f64>,
    width: usize,
    /// How many elements of kind `L` there are.
    targets: usize,
    kind: PhantomData<L>,
}

/// Which slots of an array are in use, as opposed to padding.
pub(super) struct Slots {
    are_used: Vec<bool>,
    width: usize,
}

impl<'a, L> Connectivity<'a, L> {
    pub fn read(
        file: &'a FieldReader,
        name: &'static str,
        dimensions: &'static [Dimension],
        target: Dimension,
    ) -> Result<Self> {
        let (width, targets) =
            (file.decomposition.shape.length(dimensions[1]), file.decomposition.shape.length(target));
        Ok(Self { file, name, dimensions, numbers: file.indices(name, dimensions)?, width, targets, kind: PhantomData })
    }

    pub fn all_slots(&self) -> Slots {
        Slots { are_used: vec![true; self.numbers.len()], width: self.width }
    }

    /// The first slots of each row, as many as the variable `counts` says; without it, the slots that are not empty.
    pub fn slots_in_use(&self, counts: &str) -> Result<Slots> {
        let Self { file, width, .. } = *self;
        if !file.has(counts) {
            return Ok(Slots { are_used: (0..self.numbers.len()).map(|slot| !self.is_empty(slot)).collect(), width });
        }
        let mut are_used = vec![false; self.numbers.len()];
        for ((row, count), number) in
            are_used.chunks_mut(width).zip(file.indices(counts, &self.dimensions[..1])?).zip(1..)
        {
            let outside =
                || file.error(format!("{counts} is {} in row {number}, outside 0 to {width}", describe(count)));
            whole(count).and_then(|count| row.get_mut(..count)).ok_or_else(outside)?.fill(true);
        }
        Ok(Slots { are_used, width })
    }

    /// MPAS marks a missing neighbour with 0, or with one more than the last element.
    fn is_empty(&self, slot: usize) -> bool {
        whole(self.numbers[slot]).is_some_and(|number| number == 0 || number == self.targets + 1)
    }

    #[inline]
    pub fn required(&self, slot: usize) -> Result<Id<L>> {
        match whole(self.numbers[slot]) {
            Some(number) if (1..=self.targets).contains(&number) => Ok(Id::new(number - 1)),
            _ => Err(self.out_of_range(slot)),
        }
    }

    #[inline]
    pub fn optional(&self, slot: usize) -> Result<Option<Id<L>>> {
        match whole(self.numbers[slot]) {
            Some(number) if (1..=self.targets).contains(&number) => Ok(Some(Id::new(number - 1))),
            _ if self.is_empty(slot) => Ok(None),
            _ => Err(self.out_of_range(slot)),
        }
    }

    #[cold]
    fn out_of_range(&self, slot: usize) -> Error {
        let (row, column) = (slot / self.width + 1, slot % self.width + 1);
        let (Self { name, targets, .. }, number) = (self, self.numbers[slot]);
        let problem = match number.fract() {
            0.0 => format!("outside 1 to {targets}"),
            _ => "but must be a whole number".into(),
        };
        self.file.error(format!("{name} is {} in row {row}, column {column}, {problem}", describe(number)))
    }
}

impl Slots {
    /// A table with the `entry` of each slot in use, unless that is `None`.
    pub fn gather<T>(&self, entry: impl Fn(usize) -> Result<Option<T>>) -> Result<Table<T>> {
        let (mut table, mut entries) = (Table::default(), Vec::new());
        for first in (0..self.are_used.len()).step_by(self.width) {
            for slot in (first..first + self.width).filter(|&slot| self.are_used[slot]) {
                entries.extend(entry(slot)?);
            }
            table.push(entries.drain(..));
        }
        Ok(table)
    }
}

impl FieldReader {
    /// Checks that its own copy of `CellsOnEdge`, if it has one, is that of the `mesh`.
    pub(super) fn require_connectivity_of(&self, mesh: &Mesh) -> Result {
        let Ok(links) = Connectivity::<Cell>::read(self, "CellsOnEdge", EDGE_END, Dimension::Cells) else {
            return Ok(());
        };
        let edges = &mesh.edges;
        for ((cells, found), edge) in edges.cells.iter().zip(links.numbers.chunks(2)).zip(&edges.points.global) {
            let [Some(first), Some(second)] = *cells else { continue };
            let [first, second] = [first, second].map(|cell| mesh.cells.points.global[cell.index()].index() + 1);
            if [whole(found[0]), whole(found[1])] != [Some(first), Some(second)] {
                return Err(self.error(format!(
                    "it was made for another mesh: row {} of CellsOnEdge is {}, {} here, but {first}, {second} in this run",
                    edge.index() + 1,
                    describe(found[0]),
                    describe(found[1]),
                )));
            }
        }
        Ok(())
    }
}
