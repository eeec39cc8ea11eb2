//! Small dense pieces of the matrix, and their inverses.

use crate::Matrix;

/// The most rows of a piece. A row's lower pattern in K³ has up to 37 on hexagons.
pub const MOST: usize = 64;

/// The Cholesky factor L of the matrix restricted to some owned rows. Its columns are contiguous.
pub struct Dense {
    columns: Box<[[f64; MOST]; MOST]>,
    size: usize,
}

impl Dense {
    pub fn new() -> Self {
        Self { columns: Box::new([[0.0; MOST]; MOST]), size: 0 }
    }

    /// `position` gives the place of a row among the `members`.
    pub fn factorise(&mut self, matrix: &Matrix, members: &[u32], position: impl Fn(usize) -> Option<usize>) {
        let size = members.len();
        self.size = size;
        for (n, &row) in members.iter().enumerate() {
            let (earlier, rest) = self.columns.split_at_mut(n);
            let column = &mut rest[0][n..size];
            column.fill(0.0);
            column[0] = matrix.diagonal(row as usize);
            for (other, coupling) in matrix.row(row as usize) {
                if let Some(below) = position(other).and_then(|place| place.checked_sub(n)) {
                    column[below] -= coupling;
                }
            }
            for earlier in earlier.iter().map(|earlier| &earlier[n..size]).filter(|earlier| earlier[0] != 0.0) {
                column.iter_mut().zip(earlier).for_each(|(entry, factor)| *entry -= factor * earlier[0]);
            }
            let scale = 1.0 / column[0].sqrt();
            column.iter_mut().for_each(|entry| *entry *= scale);
            // Substitution wants only the reciprocal of the diagonal.
            column[0] = scale;
        }
    }

    /// Row `n` of L⁻¹, which is zero beyond its diagonal.
    pub fn inverse_row(&self, n: usize) -> [f64; MOST] {
        assert!(n < self.size);
        let mut row = [0.0; MOST];
        row[n] = self.columns[n][n];
        for place in (0..n).rev() {
            let known = self.columns[place][place + 1..=n].iter().zip(&row[place + 1..=n]);
            row[place] = -known.map(|(factor, value)| factor * value).sum::<f64>() * self.columns[place][place];
        }
        row
    }
}
