//! The operator on a space, with the exchange of its halo.

use crate::sparse::{self, Footprint, Sparse};
use crate::{Matrix, Vector};
use exec_space::{At, Domain, Field, Kernel, Links, Real, Result, Space, Weights, device, kernel};
use omega_decomp::{Halo, Ranks, Wanted};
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
fn copy_couplings<L>(n: At<Cell>, faces: &Links<Cell, L>, given: &Field<L>, couplings: &mut Weights<Cell>) {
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

/// Some rows with their rings.
pub struct Rows {
    pub domain: Domain<Cell>,
    rings: Vec<usize>,
    pub ranks: Ranks,
    /// For the first ring of one vector, for all rings of one, and for all of two. With one ring there is only the
    /// first, and with none there is none.
    halos: Vec<Halo>,
}

/// The rings and the vectors of each exchange.
fn exchanges(matrix: &Matrix) -> Vec<(usize, usize)> {
    match matrix.rings.len() - 1 {
        0 => vec![],
        1 => vec![(1, 1)],
        depth => vec![(1, 1), (depth, 1), (depth, 2)],
    }
}

impl Rows {
    fn new(space: &Space, matrix: &Matrix, ranks: &Ranks) -> Result<Self> {
        let domain = sparse::rows(space, matrix.areas.len())?;
        let halo = |(ring, fields): (usize, usize)| {
            let halo = (matrix.owned()..matrix.rings[ring]).zip(matrix.sources.iter().copied()).collect();
            Halo::new(space, ranks, Some(&Wanted { domain: &domain, fields, halo, element: &Id::index }), None)
        };
        let halos = exchanges(matrix).into_iter().map(halo).collect::<Result<_>>()?;
        Ok(Self { domain, rings: matrix.rings.clone(), ranks: ranks.clone(), halos })
    }

    /// The number of rings.
    pub fn depth(&self) -> usize {
        self.rings.len() - 1
    }

    pub fn vector(&self, space: &Space) -> Result<Vector> {
        space.field("solver vector", &self.domain)
    }

    /// Launches on the owned rows and so many `rings`.
    pub fn launch_on(&self, space: &mut Space, rings: usize, kernel: impl Kernel<Cell>) -> Result {
        space.parallel_for(self.domain.over(std::slice::from_ref(&(0..self.rings[rings]))), kernel)
    }

    pub fn launch(&self, space: &mut Space, kernel: impl Kernel<Cell>) -> Result {
        self.launch_on(space, 0, kernel)
    }

    /// Fills the first ring, which a product needs.
    pub fn exchange_near(&mut self, space: &mut Space, vector: &mut Vector) -> Result {
        self.halos.first_mut().map_or(Ok(()), |halo| halo.exchange(space, &mut [vector], &mut []))
    }

    /// Fills every ring of one vector or, if there are several rings, of two.
    pub fn exchange(&mut self, space: &mut Space, vectors: &mut [&mut Vector]) -> Result {
        let position = vectors.len().min(self.halos.len().saturating_sub(1));
        self.halos.get_mut(position).map_or(Ok(()), |halo| halo.exchange(space, vectors, &mut []))
    }

    /// The largest magnitude on any rank, or NaN.
    pub fn largest(&self, space: &mut Space, vector: &Vector) -> Result<f64> {
        Ok(self.ranks.largest(space.largest(self.domain.over(std::slice::from_ref(&(0..self.rings[0]))), vector)?))
    }

    /// Exact sums over all ranks, in one reduction.
    pub fn sums<const N: usize>(&self, space: &mut Space, terms: [&Vector; N]) -> Result<[f64; N]> {
        let mut tallies = [Default::default(); N];
        for (tally, terms) in tallies.iter_mut().zip(terms) {
            *tally = space.reduce(self.domain.over(std::slice::from_ref(&(0..self.rings[0]))), terms)?;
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
    pub fn footprint(matrix: &Matrix) -> Footprint {
        let rows = matrix.areas.len();
        let own =
            Footprint::domain(rows) + Footprint::sparse(rows, matrix.couplings.width()) + Footprint::vectors(rows, 2);
        let exchange =
            |(ring, vectors): (usize, usize)| Footprint::exchange(matrix.rings[ring] - matrix.owned(), vectors);
        exchanges(matrix).into_iter().map(exchange).fold(own, std::ops::Add::add)
    }

    /// Also gives a vector on its rows. Collective.
    pub fn new(space: &mut Space, matrix: &Matrix, jacobi: bool, ranks: &Ranks) -> Result<(Self, Vector)> {
        let rows = Rows::new(space, matrix, ranks)?;
        let stencil = Stencil {
            areas: space.field_from("solver areas", &rows.domain, |row, _| matrix.areas[row])?,
            couplings: Sparse::new(space, "solver couplings", (&rows.domain, &rows.domain), |row| matrix.row(row))?,
        };
        let (scales, mut spare) = (rows.vector(space)?, rows.vector(space)?);
        let mut operator = Self { rows, stencil, scales, jacobi, stiffness: 0.0 };
        operator.measure(space, &mut spare)?;
        Ok((operator, spare))
    }

    /// Takes new couplings. Collective.
    pub fn assemble<L>(
        &mut self,
        space: &mut Space,
        (faces, couplings): (&Links<Cell, L>, &Field<L>),
        spare: &mut Vector,
    ) -> Result {
        space.parallel_for(&self.rows.domain, copy_couplings(faces, couplings, &mut self.stencil.couplings.values))?;
        self.measure(space, spare)
    }

    fn measure(&mut self, space: &mut Space, spare: &mut Vector) -> Result {
        space.parallel_for(&self.rows.domain, find_diagonal(&self.stencil, self.jacobi, &mut self.scales, spare))?;
        self.stiffness = self.rows.largest(space, spare)?;
        Ok(())
    }
}
