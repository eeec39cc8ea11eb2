//! The preconditioners. Each is symmetric and positive, is designed on the host, and is applied by kernels.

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
use crate::sparse::{Footprint, Sparse, multiply_sparse};
use crate::{Matrix, Preconditioner, Vector};
use aggregates::Coarsening;
use blocks::Blocks;
use cholesky::{Factorisation, Substitution};
use exec_space::{At, Result, Space, kernel};
use factor::Factor;
use multigrid::Multigrid;
use omega_decomp::Ranks;
use omega_mesh::Cell;

pub use factor::tabulate;

#[kernel]
fn scale(n: At<Cell>, scales: &Vector, r: &Vector, z: &mut Vector) {
    z.set(n, scales.at(n) * r.at(n));
}

/// A preconditioner on the host.
pub enum Design {
    Diagonal,
    Blocks(Blocks),
    Cholesky(Factorisation),
    /// G and Gᵀ.
    Factored([Factor; 2]),
    Multigrid(Vec<Coarsening>),
}

/// A preconditioner on a space.
pub enum Inverse {
    /// The operator's own.
    Diagonal,
    Blocks(Box<Sparse>),
    Cholesky(Box<Substitution>),
    /// G and Gᵀ.
    Factored(Box<[Sparse; 2]>),
    Multigrid(Multigrid),
}

impl Design {
    /// Collective.
    pub fn new(space: &Space, matrix: &Matrix, preconditioner: Preconditioner, ranks: &Ranks) -> Self {
        match preconditioner {
            Preconditioner::None | Preconditioner::Jacobi => Self::Diagonal,
            Preconditioner::BlockJacobi { size } => Self::Blocks(Blocks::new(space, matrix, size)),
            Preconditioner::IncompleteCholesky => Self::Cholesky(Factorisation::new(space, matrix, 1)),
            Preconditioner::ThresholdCholesky => Self::Cholesky(Factorisation::new(space, matrix, 2)),
            Preconditioner::ApproximateInverse { power } => Self::Factored(inverse::factors(space, matrix, power)),
            Preconditioner::Multigrid => Self::Multigrid(Coarsening::hierarchy(space, matrix, ranks)),
        }
    }

    pub fn footprint(&self, matrix: &Matrix) -> Footprint {
        let rows = matrix.areas.len();
        match self {
            Self::Diagonal => Footprint::default(),
            Self::Blocks(blocks) => Footprint::sparse(rows, blocks.width()),
            Self::Cholesky(factorisation) => Substitution::footprint(factorisation, rows),
            Self::Factored([factor, transpose]) => {
                Footprint::sparse(rows, factor.width()) + Footprint::sparse(rows, transpose.width())
            }
            Self::Multigrid(hierarchy) => Multigrid::footprint(hierarchy, rows),
        }
    }

    /// Collective.
    pub fn build(self, space: &mut Space, rows: &Rows) -> Result<Inverse> {
        let domains = (&rows.domain, &rows.domain);
        Ok(match self {
            Self::Diagonal => Inverse::Diagonal,
            Self::Blocks(blocks) => {
                Inverse::Blocks(Sparse::new(space, "blocks", domains, 0, |n| blocks.row(n))?.into())
            }
            Self::Cholesky(factorisation) => Inverse::Cholesky(Substitution::new(space, &factorisation, rows)?.into()),
            Self::Factored(factors) => {
                let [factor, transpose] =
                    factors.map(|factor| Sparse::new(space, "factor", domains, 0, |n| factor.row(n)));
                Inverse::Factored([factor?, transpose?].into())
            }
            Self::Multigrid(hierarchy) => Inverse::Multigrid(Multigrid::new(space, hierarchy, rows)?),
        })
    }
}

impl Inverse {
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
            Self::Multigrid(multigrid) => multigrid.apply(space, operator, r, [z, spare]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Lattice;
    use exec_space::Precision;

    #[test]
    fn each_is_symmetric_and_positive() {
        let (mut space, ranks) = (Space::serial(Precision::F64), Ranks::default());
        let (matrix, _) = Lattice::new(&space, 14).unwrap().matrix(&space, 42.0, 0, 1);
        for preconditioner in Preconditioner::SELECTION {
            let (operator, mut r) = Operator::new(&mut space, &matrix, true, &ranks).unwrap();
            let design = Design::new(&space, &matrix, preconditioner, &ranks);
            let mut inverse = design.build(&mut space, &operator.rows).unwrap();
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
