//! Sparse matrices on a space.

use crate::Vector;
use exec_space::{At, Domain, Links, Real, Result, Space, Weights, device, kernel};
use omega_mesh::Cell;

pub struct Sparse {
    pub columns: Links<Cell, Cell>,
    pub values: Weights<Cell>,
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
