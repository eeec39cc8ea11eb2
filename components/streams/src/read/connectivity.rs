//! The connectivity arrays of a mesh file.

use super::FieldReader;
use super::field_reader::{as_index, describe};
use crate::dimension::Dimension;
use crate::fields::EDGE_END;
use crate::{Error, Result};
use itertools::izip;
use omega_mesh::{Id, Mesh, Table};

/// An array as the file has it, padding included. A slot is a position in the flat array.
pub(super) struct Connectivity<'a> {
    file: &'a FieldReader,
    name: &'static str,
    rows: Dimension,
    numbers: Vec<f64>,
    width: usize,
    /// How many elements there are of the kind that it lists.
    targets: usize,
}

impl<'a> Connectivity<'a> {
    pub fn read(file: &'a FieldReader, name: &'static str, dimensions: &[Dimension], to: Dimension) -> Result<Self> {
        let [width, targets] = [dimensions[1], to].map(|dimension| file.decomposition.shape.length(dimension));
        Ok(Self { file, name, rows: dimensions[0], numbers: file.indices(name, dimensions)?, width, targets })
    }

    /// Which slots are no padding: the first of each row, as many as the variable `counts` says, or else those not empty.
    pub fn slots_in_use(&self, counts: &str) -> Result<Vec<bool>> {
        let Self { file, width, .. } = *self;
        if !file.has(counts) {
            return Ok((0..self.numbers.len()).map(|slot| !self.is_empty(slot)).collect());
        }
        let (mut are_used, lengths) = (vec![false; self.numbers.len()], file.indices(counts, &[self.rows])?);
        for (row, count, number) in izip!(are_used.chunks_mut(width), lengths, 1..) {
            let outside = || format!("{counts} is {} in row {number}, outside 0 to {width}", describe(count));
            as_index(count).and_then(|count| row.get_mut(..count)).ok_or_else(|| file.error(outside()))?.fill(true);
        }
        Ok(are_used)
    }

    /// MPAS marks a missing neighbour with 0, or with one more than the last element.
    fn is_empty(&self, slot: usize) -> bool {
        as_index(self.numbers[slot]).is_some_and(|number| number == 0 || number == self.targets + 1)
    }

    #[inline]
    pub fn required<L>(&self, slot: usize) -> Result<Id<L>> {
        self.optional(slot)?.ok_or_else(|| self.out_of_range(slot))
    }

    #[inline]
    pub fn optional<L>(&self, slot: usize) -> Result<Option<Id<L>>> {
        match as_index(self.numbers[slot]) {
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

    /// A table with the `entry` of each of the slots that `are_used`, unless that is `None`.
    pub fn gather<T>(&self, are_used: &[bool], entry: impl Fn(usize) -> Result<Option<T>>) -> Result<Table<T>> {
        let (mut table, mut entries) = (Table::default(), Vec::new());
        for first in (0..are_used.len()).step_by(self.width) {
            for slot in (first..first + self.width).filter(|&slot| are_used[slot]) {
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
        let Ok(numbers) = self.indices("CellsOnEdge", EDGE_END) else { return Ok(()) };
        for (cells, found, edge) in izip!(&mesh.edges.cells, numbers.chunks(2), &mesh.edges.points.global) {
            let [Some(first), Some(second)] = *cells else { continue };
            let [first, second] = [first, second].map(|cell| mesh.cells.points.global[cell.index()].index() + 1);
            if [as_index(found[0]), as_index(found[1])] != [Some(first), Some(second)] {
                let (row, here) = (edge.index() + 1, format!("{}, {}", describe(found[0]), describe(found[1])));
                let problem = format!("row {row} of CellsOnEdge is {here} here, but {first}, {second} in this run");
                refuse!(self, "it was made for another mesh: {problem}");
            }
        }
        Ok(())
    }
}
