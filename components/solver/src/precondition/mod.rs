//! The preconditioners. Each is symmetric and positive, is built on the host, and is applied by kernels.

mod aggregates;
mod blocks;
mod cholesky;
mod colouring;
mod dense;
mod factor;
mod inverse;
mod multigrid;
mod pairing;

use crate::operator::{Operator, Rows};
use crate::sparse::{Sparse, multiply_sparse};
use crate::{Matrix, Preconditioner, Vector};
use cholesky::Substitution;
use exec_space::{At, Result, Space, kernel};
use omega_mesh::Cell;

pub use factor::tabulate;

#[kernel]
fn scale(n: At<Cell>, scales: &Vector, r: &Vector, z: &mut Vector) {
    z.set(n, scales.at(n) * r.at(n));
}

/// M⁻¹, on a space.
pub enum Inverse {
    /// The operator's own.
    Diagonal,
    Blocks(Box<Sparse>),
    Cholesky(Box<Substitution>),
    /// G and Gᵀ.
    Factored(Box<[Sparse; 2]>),
    /// The coarse levels.
    Multigrid(Vec<multigrid::Level>),
}

impl Inverse {
    /// Collective.
    pub fn new(space: &mut Space, matrix: &Matrix, preconditioner: Preconditioner, rows: &Rows) -> Result<Self> {
        Ok(match preconditioner {
            Preconditioner::None | Preconditioner::Jacobi => Self::Diagonal,
            Preconditioner::BlockJacobi { size } => Self::Blocks(blocks::inverse(space, matrix, size, rows)?.into()),
            Preconditioner::IncompleteCholesky => Self::Cholesky(Substitution::new(space, matrix, 1, rows)?.into()),
            Preconditioner::ThresholdCholesky => Self::Cholesky(Substitution::new(space, matrix, 2, rows)?.into()),
            Preconditioner::ApproximateInverse { power } => {
                Self::Factored(inverse::factors(space, matrix, power, rows)?.into())
            }
            Preconditioner::Multigrid => Self::Multigrid(multigrid::levels(space, matrix, rows)?),
        })
    }

    /// z = M⁻¹ r on the owned rows. It may use the `spare` vector. Collective.
    pub fn apply(&mut self, space: &mut Space, operator: &Operator, r: &Vector, [z, spare]: [&Vector; 2]) -> Result {
        let rows = &operator.rows;
        match self {
            Self::Diagonal => rows.launch(space, scale(&operator.scales, r, z)),
            Self::Blocks(blocks) => rows.launch(space, multiply_sparse(blocks, r, z)),
            Self::Cholesky(substitution) => substitution.apply(space, rows, r, z),
            Self::Factored(parts) => {
                let [factor, transpose] = &**parts;
                rows.launch(space, multiply_sparse(factor, r, spare))?;
                rows.launch(space, multiply_sparse(transpose, spare, z))
            }
            Self::Multigrid(levels) => multigrid::cycle(space, operator, multigrid::FINEST, r, [z, spare], levels),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Lattice;
    use exec_space::Precision;
    use omega_decomp::Ranks;

    #[test]
    fn each_is_symmetric_and_positive() {
        let (mut space, ranks) = (Space::serial(Precision::F64), Ranks::default());
        let (matrix, _) = Lattice::new(&space, 14).unwrap().matrix(&space, 42.0, 0, 1);
        for preconditioner in Preconditioner::SELECTION {
            let (operator, mut r) = Operator::new(&mut space, &matrix, true, &ranks).unwrap();
            let mut inverse = Inverse::new(&mut space, &matrix, preconditioner, &operator.rows).unwrap();
            let [z, spare] = [(); 2].map(|()| operator.rows.vector(&space).unwrap());
            let mut dense = Vec::from_iter((0..matrix.owned()).map(|column| {
                space.fill(&mut r, |row, _| f64::from(row == column)).unwrap();
                inverse.apply(&mut space, &operator, &r, [&z, &spare]).unwrap();
                Vec::from_iter(space.mirror(&z).unwrap())
            }));
            for (i, j) in (0..dense.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
                let scale = (dense[i][i] * dense[j][j]).sqrt();
                assert!((dense[i][j] - dense[j][i]).abs() <= 1e-12 * scale, "{preconditioner}: {i}, {j}");
            }
            while let Some(last) = dense.pop() {
                let pivot = last[dense.len()];
                assert!(pivot > 0.0, "{preconditioner}");
                for (row, factor) in dense.iter_mut().zip(&last) {
                    row.iter_mut().zip(&last).for_each(|(entry, other)| *entry -= factor * other / pivot);
                }
            }
        }
    }
}
