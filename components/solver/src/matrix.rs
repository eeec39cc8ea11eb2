//! The operator on the host.

use omega_decomp::Source;
use omega_mesh::{Cell, Table};

/// One rank's rows of (K y)ᵢ = Aᵢ yᵢ + Σ k (yᵢ − yⱼ): those that it owns, then each ring of its halo.
/// Rows that are close in this order should be close on the mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    /// A, which is positive.
    pub areas: Vec<f64>,
    /// Each j with its k, which is not negative, and is the same from both sides. A row may list a neighbour twice.
    /// The rows of the last ring need not be whole.
    pub couplings: Table<(u32, f64)>,
    /// The end of the owned rows, then that of each ring. All ranks have as many.
    pub rings: Vec<usize>,
    /// For each row of the halo, its owner and its row there.
    pub sources: Vec<Source<Cell>>,
}

impl Matrix {
    pub fn owned(&self) -> usize {
        self.rings[0]
    }

    /// Kᵢᵢ, but for any coupling of a row to itself.
    pub(crate) fn diagonal(&self, row: usize) -> f64 {
        self.areas[row] + self.couplings[row].iter().map(|&(_, coupling)| coupling).sum::<f64>()
    }

    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.couplings[row].iter().map(|&(other, coupling)| (other as usize, coupling))
    }

    /// The couplings of an owned row to others that are owned.
    pub(crate) fn local_row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let owned = self.owned();
        self.row(row).filter(move |&(other, _)| other < owned && other != row)
    }
}
