//! Triangular factors on the host, which are built in chunks on all threads.

use crate::Matrix;
use exec_space::Space;
use omega_mesh::Table;
use std::collections::BTreeMap;
use std::ops::Range;

/// The rows of one task. No result may depend on the threads, so this is fixed.
pub const CHUNK: usize = 1 << 14;

/// The results of `task` for consecutive chunks of some `rows`.
pub fn in_chunks<T: Send>(space: &Space, rows: Range<usize>, task: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    space.on_host(rows.len().div_ceil(CHUNK), |n| {
        task(rows.start + n * CHUNK..rows.end.min(rows.start + (n + 1) * CHUNK))
    })
}

/// The rows that `chunk` gives for each of some tasks, which run on all threads. Only a few are held twice.
pub fn tabulate<T: Copy + Send>(space: &Space, tasks: usize, chunk: impl Fn(usize) -> Table<T> + Sync) -> Table<T> {
    const BATCH: usize = 16;
    let mut table = Table::default();
    for first in (0..tasks).step_by(BATCH) {
        let chunks = space.on_host(BATCH.min(tasks - first), |n| chunk(first + n));
        chunks.iter().flat_map(Table::rows).for_each(|row| table.push(row.iter().copied()));
    }
    table
}

/// A column and a value. Rounding a factor leaves its product symmetric and positive, and halves the host's memory.
pub type Entry = (u32, f32);

/// Each chunk but the last has [`CHUNK`] rows.
pub struct Factor(pub Vec<Table<Entry>>);

impl Factor {
    /// Rows beyond the last are empty.
    pub fn entries(&self, row: usize) -> &[Entry] {
        self.0
            .get(row / CHUNK)
            .filter(|chunk| row % CHUNK < chunk.rows().len())
            .map_or(&[], |chunk| &chunk[row % CHUNK])
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.entries(row).iter().map(|&(column, value)| (column as usize, value.into()))
    }

    /// The transpose of a square matrix of `size` rows.
    pub fn transpose<'a>(space: &Space, size: usize, entries: impl Fn(usize) -> &'a [Entry] + Sync) -> Self {
        let buckets_by_chunk = in_chunks(space, 0..size, |rows| {
            let mut buckets = BTreeMap::<usize, Vec<(u32, Entry)>>::new();
            for row in rows {
                for run in entries(row).chunk_by(|a, b| a.0 as usize / CHUNK == b.0 as usize / CHUNK) {
                    let bucket = buckets.entry(run[0].0 as usize / CHUNK).or_default();
                    bucket.extend(run.iter().map(|&(column, value)| (column, (row as u32, value))));
                }
            }
            buckets
        });
        Self(in_chunks(space, 0..size, |rows| {
            let buckets =
                Vec::from_iter(buckets_by_chunk.iter().filter_map(|buckets| buckets.get(&(rows.start / CHUNK))));
            grouped(rows.len(), buckets.iter().copied().flatten().map(|&(row, entry)| (row as usize % CHUNK, entry)))
        }))
    }
}

/// Puts each value in its row, in the order in which they come.
pub fn grouped<T: Copy + Default>(rows: usize, values: impl Iterator<Item = (usize, T)> + Clone) -> Table<T> {
    let mut bounds = vec![0; rows + 2];
    values.clone().for_each(|(row, _)| bounds[row + 2] += 1);
    (2..bounds.len()).for_each(|n| bounds[n] += bounds[n - 1]);
    let mut sorted = vec![T::default(); bounds[rows + 1]];
    values.for_each(|(row, value)| {
        sorted[bounds[row + 1]] = value;
        bounds[row + 1] += 1;
    });
    bounds[..=rows].windows(2).map(|ends| sorted[ends[0]..ends[1]].iter().copied()).collect()
}

/// Finds the owned rows within a few couplings of one, and their places among them.
pub struct Neighbourhood {
    pub rows: Vec<u32>,
    /// A hash table of places in `rows`, which need not be cleared: a place counts if it holds the row.
    places: Box<[u16; Self::SLOTS]>,
}

impl Neighbourhood {
    const SLOTS: usize = 1 << 16;

    pub fn new() -> Self {
        Self { rows: Vec::new(), places: Box::new([0; Self::SLOTS]) }
    }

    pub fn position(&self, row: usize) -> Option<usize> {
        let place = usize::from(self.places[row % Self::SLOTS]);
        match self.rows.get(place).map(|&held| held as usize) {
            Some(held) if held == row => Some(place),
            Some(held) if held % Self::SLOTS == row % Self::SLOTS => {
                self.rows.iter().position(|&held| held as usize == row)
            }
            _ => None,
        }
    }

    /// `row` comes first, and nearer rows before farther ones.
    pub fn search(&mut self, matrix: &Matrix, row: usize, distance: usize) {
        self.rows.clear();
        self.add(row);
        let mut searched = 0;
        for _ in 0..distance {
            for place in std::mem::replace(&mut searched, self.rows.len())..searched {
                for (other, _) in matrix.local_row(self.rows[place] as usize) {
                    if self.position(other).is_none() {
                        self.add(other);
                    }
                }
            }
        }
    }

    fn add(&mut self, row: usize) {
        self.places[row % Self::SLOTS] = self.rows.len() as u16;
        self.rows.push(row as u32);
    }

    /// Filters or reorders the rows.
    pub fn arrange(&mut self, arrange: impl FnOnce(&mut Vec<u32>)) {
        arrange(&mut self.rows);
        self.rows.iter().enumerate().for_each(|(place, &row)| self.places[row as usize % Self::SLOTS] = place as u16);
    }
}
