//! The operator on a space.

use crate::sparse::Sparse;
use crate::{Matrix, Vector};
use exec_space::{At, Domain, Field, Links, Real, Result, Space, Weights, device, kernel};
use omega_decomp::Ranks;
use omega_mesh::{Cell, Id};

/// What kernels read of K.
pub struct Stencil {
    pub areas: Vector,
    pub couplings: Sparse,
}

#[device]
impl Stencil {
    /// (K y)ᵢ. As differences, the couplings lose no digits on a smooth y.
    pub fn times(&self, n: At<Cell>, y: &Vector) -> Real {
        let (own, Sparse { columns, values }) = (y.at(n), &self.couplings);
        self.areas.at(n).mul_add(own, columns.sum(n, values, |other| own - y.at(other)))
    }
}

#[kernel]
pub fn copy_couplings<L>(n: At<Cell>, faces: &Links<Cell, L>, given: &Field<L>, couplings: &mut Weights<Cell>) {
    faces.fold(n, &mut [], |_, slot| couplings.set(slot, given.at(faces.at(slot))));
}

#[kernel]
fn find_diagonal(n: At<Cell>, stencil: &Stencil, jacobi: bool, scales: &mut Vector, stiffness: &mut Vector) {
    let (area, mut total) = (stencil.areas.at(n), [Real::zero()]);
    let Sparse { columns, values } = &stencil.couplings;
    columns.fold(n, &mut total, |[total], slot| *total = *total + values.at(slot));
    scales.set(n, 1.0 / if jacobi { area + total[0] } else { area });
    stiffness.set(n, 2.0 * total[0] / area);
}

#[kernel]
pub fn find_residual(n: At<Cell>, stencil: &Stencil, rhs: &Vector, y: &Vector, residual: &mut Vector) {
    residual.set(n, rhs.at(n) - stencil.times(n, y));
}

/// One rank's rows, with their halo.
pub struct Rows {
    pub domain: Domain<Cell>,
    pub ranks: Ranks,
}

impl Rows {
    /// Collective.
    fn new(space: &Space, matrix: &Matrix, ranks: &Ranks) -> Result<Self> {
        let sources = (matrix.owned()..).zip(matrix.sources.iter().copied());
        let halo = (matrix.rings.len() > 1).then(|| ranks.connect(0, matrix.rings.clone(), sources, Id::index));
        let domain = space.domain_with_halo("solver rows", 1, std::iter::repeat_n(0..1, matrix.areas.len()), halo)?;
        Ok(Self { domain, ranks: ranks.clone() })
    }

    pub fn vector(&self, space: &Space) -> Result<Vector> {
        space.field("solver vector", &self.domain)
    }

    pub fn launch(&self, space: &mut Space, kernel: impl exec_space::Kernel<Cell>) -> Result {
        space.parallel_for(&self.domain, kernel)
    }

    /// The largest magnitude on any rank, or NaN.
    pub fn largest(&self, space: &mut Space, vector: &Vector) -> Result<f64> {
        Ok(self.ranks.largest(space.largest(&self.domain, vector)?))
    }

    /// Exact sums over all ranks, in one reduction.
    pub fn sums<const N: usize>(&self, space: &mut Space, terms: [&Vector; N]) -> Result<[f64; N]> {
        let mut tallies = [Default::default(); N];
        for (tally, terms) in tallies.iter_mut().zip(terms) {
            *tally = space.reduce(&self.domain, terms)?;
        }
        Ok(self.ranks.sums(tallies))
    }
}

pub struct Operator {
    pub rows: Rows,
    pub stencil: Stencil,
    /// 1/Kᵢᵢ if `jacobi`, or else 1/Aᵢ.
    pub scales: Vector,
    pub jacobi: bool,
    /// μ = 2 max (Kᵢᵢ/Aᵢ − 1) over all ranks.
    pub stiffness: f64,
}

impl Operator {
    /// Also gives a vector on its rows. Collective.
    pub fn new(space: &mut Space, matrix: &Matrix, jacobi: bool, ranks: &Ranks) -> Result<(Self, Vector)> {
        let rows = Rows::new(space, matrix, ranks)?;
        let stencil = Stencil {
            areas: space.field_from("solver areas", &rows.domain, |row, _| matrix.areas[row])?,
            couplings: Sparse::new(space, "solver couplings", (&rows.domain, &rows.domain), 1, |row| matrix.row(row))?,
        };
        let (scales, spare) = (rows.vector(space)?, rows.vector(space)?);
        let mut operator = Self { rows, stencil, scales, jacobi, stiffness: 0.0 };
        operator.measure(space, &spare)?;
        Ok((operator, spare))
    }

    /// Finds the diagonal and μ of the present couplings. Collective.
    pub fn measure(&mut self, space: &mut Space, spare: &Vector) -> Result {
        space.parallel_for(&self.rows.domain, find_diagonal(&self.stencil, self.jacobi, &self.scales, spare))?;
        self.stiffness = self.rows.largest(space, spare)?;
        Ok(())
    }
}
