//! Block Jacobi. Consecutive rows lie along a Hilbert curve, so each block is a compact patch.

use super::dense::Dense;
use crate::Matrix;
use crate::operator::Rows;
use crate::sparse::Sparse;
use exec_space::{Result, Space};

/// The blocks of one task.
const BATCH: usize = 512;

/// The inverses of the diagonal blocks of that `size`. The rows of the halo are empty.
pub fn inverse(space: &Space, matrix: &Matrix, size: usize, Rows { domain, .. }: &Rows) -> Result<Sparse> {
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
    // For each batch, `size` entries of the inverse for each row.
    let inverses = space.on_host(owned.div_ceil(rows), batch);
    Sparse::new(space, "blocks", (domain, domain), 0, |row| {
        let first = row / size * size;
        let entries = if row < owned { &inverses[row / rows][row % rows * size..] } else { &[][..] };
        (first..owned.min(first + size)).zip(entries.iter().copied())
    })
}
