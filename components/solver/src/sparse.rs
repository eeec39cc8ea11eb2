//! Sparse matrices on a space, and the bytes that they take.

use crate::Vector;
use exec_space::{At, Domain, Links, Real, Result, Space, Weights, device, kernel};
use omega_mesh::Cell;

pub struct Sparse {
    pub columns: Links<Cell, Cell>,
    pub values: Weights<Cell>,
}

/// A domain of one layer.
pub fn rows(space: &Space, count: usize) -> Result<Domain<Cell>> {
    space.domain("solver rows", 1, std::iter::repeat_n(0..1, count))
}

impl Sparse {
    /// `width` is 1 if an owned row can refer to the halo, and else 0.
    pub fn new<Row: Iterator<Item = (usize, f64)>>(
        space: &Space,
        name: &'static str,
        domains: (&Domain<Cell>, &Domain<Cell>),
        width: u8,
        row: impl Fn(usize) -> Row + Sync,
    ) -> Result<Self> {
        let columns = space.links(name, domains, |n| row(n).map(|(column, _)| Some(column)))?.with_width(width);
        Ok(Self { values: space.weights(name, &columns, |n| row(n).map(|(_, value)| value))?, columns })
    }
}

#[device]
impl Sparse {
    pub fn times(&self, n: At<Cell>, x: &Vector) -> Real {
        self.columns.sum(n, &self.values, |other| x.at(other))
    }
}

#[kernel]
pub fn multiply_sparse(n: At<Cell>, matrix: &Sparse, x: &Vector, product: &mut Vector) {
    product.set(n, matrix.times(n, x));
}

/// The memory of some arrays on a space.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    reals: u64,
    integers: u64,
}

impl Footprint {
    /// Rows beyond the last, and guards.
    const SPARE_ROWS: u64 = 80;

    fn of(rows: usize, reals: usize, integers: usize) -> Self {
        let rows = rows as u64 + Self::SPARE_ROWS;
        Self { reals: rows * reals as u64, integers: rows * integers as u64 }
    }

    pub fn domain(rows: usize) -> Self {
        Self::of(rows, 0, 2)
    }

    pub fn vectors(rows: usize, count: usize) -> Self {
        Self::of(rows, count, 0)
    }

    /// Each row takes the room of the longest, which has `width` entries.
    pub fn links(rows: usize, width: usize) -> Self {
        Self::of(rows, 0, 1 + width.max(2))
    }

    pub fn sparse(rows: usize, width: usize) -> Self {
        Self::links(rows, width) + Self::vectors(rows, width.max(2))
    }

    /// The pack lists of the few kinds of exchange, and buffers for four vectors, if as many rows go out as come in.
    pub fn exchanges(rows: usize) -> Self {
        Self::of(rows, 8, 48)
    }

    pub fn bytes(self, space: &Space) -> u64 {
        self.reals * space.precision().bytes() as u64 + self.integers * size_of::<u32>() as u64
    }
}

impl std::ops::Add for Footprint {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { reals: self.reals + other.reals, integers: self.integers + other.integers }
    }
}
