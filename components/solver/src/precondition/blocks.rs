//! Block Jacobi. Consecutive rows lie along a Hilbert curve, so each block is a compact patch.

use super::dense::Dense;
use crate::Matrix;
use exec_space::Space;

/// The blocks of one task.
const BATCH: usize = 512;

pub struct Blocks {
    size: usize,
    owned: usize,
    /// For each batch, `size` entries of the inverse for each row.
    inverses: Vec<Vec<f64>>,
}

impl Blocks {
    pub fn new(space: &Space, matrix: &Matrix, size: usize) -> Self {
        let (owned, rows) = (matrix.owned(), BATCH * size);
        let batch = |batch: usize| {
            let batch = Vec::from_iter((batch * rows..owned.min((batch + 1) * rows)).map(|row| row as u32));
            let (mut inverses, mut dense) = (vec![0.0; batch.len() * size], Dense::new());
            for (members, inverse) in batch.chunks(size).zip(inverses.chunks_mut(size * size)) {
                let position = |row: usize| row.checked_sub(members[0] as usize).filter(|&place| place < members.len());
                dense.factorise(matrix, members, position);
                // L⁻ᵀL⁻¹, with the same bits on both sides of the diagonal.
                for n in 0..members.len() {
                    let row = &dense.inverse_row(n)[..=n];
                    for (entries, factor) in inverse.chunks_mut(size).zip(row) {
                        entries.iter_mut().zip(row).for_each(|(entry, other)| *entry += factor * other);
                    }
                }
            }
            inverses
        };
        Self { size, owned, inverses: space.on_host(owned.div_ceil(rows), batch) }
    }

    pub fn width(&self) -> usize {
        self.size.min(self.owned)
    }

    /// Those of the halo are empty.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let (size, rows, first) = (self.size, BATCH * self.size, row / self.size * self.size);
        let entries = if row < self.owned { &self.inverses[row / rows][row % rows * size..] } else { &[][..] };
        (first..self.owned.min(first + size)).zip(entries.iter().copied())
    }
}
