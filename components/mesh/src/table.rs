//! Lists of neighbours.

use crate::Id;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::ops::Index;

/// One row of any length for each element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table<T> {
    /// Row `i` is `entries[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    entries: Vec<T>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { starts: vec![0], entries: Vec::new() }
    }
}

impl<T> Table<T> {
    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.entries.extend(row);
        self.starts.push(self.entries.len());
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.starts.windows(2).map(|bounds| &self.entries[bounds[0]..bounds[1]])
    }

    pub(crate) fn entries_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut()
    }

    /// The length of the longest row.
    pub fn width(&self) -> usize {
        self.rows().map(<[T]>::len).max().unwrap_or(0)
    }
}

impl<T: Copy + Ord> Table<T> {
    /// The entries of these rows, in ascending order and each once.
    pub fn union<L: Copy>(&self, rows: &[Id<L>]) -> Vec<T> {
        rows.iter().flat_map(|row| &self[row.index()]).copied().sorted_unstable().dedup().collect()
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = [T];

    fn index(&self, row: usize) -> &[T] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }
}

impl<T, Row: IntoIterator<Item = T>> FromIterator<Row> for Table<T> {
    fn from_iter<Rows: IntoIterator<Item = Row>>(rows: Rows) -> Self {
        let mut table = Self::default();
        rows.into_iter().for_each(|row| table.push(row));
        table
    }
}
