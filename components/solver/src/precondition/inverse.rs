//! The factorised sparse approximate inverse of Kolotilina and Yeremin (1993).
//!
//! G is lower triangular, and G K Gᵀ is as near to the identity as its pattern allows. So GᵀG is symmetric and
//! positive, which an approximate inverse of K itself is not.

use super::dense::{Dense, MOST};
use super::factor::{Factor, Neighbourhood, in_chunks};
use crate::Matrix;
use crate::operator::Rows;
use crate::sparse::Sparse;
use exec_space::{Result, Space};
use omega_mesh::Table;

/// G and Gᵀ. The pattern of G is the lower triangle of that of K to the `power`.
pub fn factors(space: &Space, matrix: &Matrix, power: usize, Rows { domain, .. }: &Rows) -> Result<[Sparse; 2]> {
    let factor = Factor(in_chunks(space, 0..matrix.owned(), |rows| {
        let (mut chunk, mut near, mut dense) = (Table::default(), Neighbourhood::new(), Dense::new());
        for row in rows {
            near.search(matrix, row, power);
            near.arrange(|pattern| {
                pattern.retain(|&other| other as usize <= row);
                pattern.truncate(MOST);
                pattern.sort_unstable();
            });
            dense.factorise(matrix, &near.rows, |other| near.position(other));
            chunk.push(near.rows.iter().copied().zip(dense.inverse_row(near.rows.len() - 1).map(|value| value as f32)));
        }
        chunk
    }));
    let transpose = Factor::transpose(space, matrix.owned(), |row| factor.entries(row));
    let on_space = |factor: Factor| Sparse::new(space, "factor", (domain, domain), 0, |row| factor.row(row));
    Ok([on_space(factor)?, on_space(transpose)?])
}
