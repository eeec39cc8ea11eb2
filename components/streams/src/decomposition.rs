//! The I/O decomposition: which rows of the variables in a file each rank holds.

use crate::dimension::{Dimension, Shape};
use omega_decomp::Ranks;
use omega_mesh::{Mesh, Points};
use std::sync::Arc;

/// The lengths of the dimensions in the files, and this rank's share of them. A bare [`Shape`] holds everything.
#[derive(Clone, Default)]
pub struct IoDecomposition {
    pub shape: Shape,
    pub ranks: Ranks,
    /// The rank's rows of cells, of edges and of vertices, unless it holds them all.
    part: Option<Arc<[Rows; 3]>>,
}

/// For each element of a rank's mesh, its row in the files. The owned ones come first, in ascending order.
pub(crate) struct Rows {
    pub all: Vec<u32>,
    pub owned: usize,
}

impl From<Shape> for IoDecomposition {
    fn from(shape: Shape) -> Self {
        Self { shape, ..Self::default() }
    }
}

impl Rows {
    fn of<L: Copy>(points: &Points<L>) -> Self {
        Self { all: points.global.iter().map(|id| id.index() as u32).collect(), owned: points.owned }
    }
}

impl IoDecomposition {
    /// The decomposition of a rank whose part of the whole `shape` is `mesh`.
    pub fn of_part(shape: Shape, ranks: &Ranks, mesh: &Mesh) -> Self {
        let part = [Rows::of(&mesh.cells.points), Rows::of(&mesh.edges.points), Rows::of(&mesh.vertices.points)];
        Self { shape, ranks: ranks.clone(), part: Some(Arc::new(part)) }
    }

    /// `None` where the rank holds all of the dimension.
    pub(crate) fn rows(&self, dimension: Dimension) -> Option<&Rows> {
        let position = [Dimension::Cells, Dimension::Edges, Dimension::Vertices].iter().position(|&it| it == dimension);
        Some(&self.part.as_ref()?[position?])
    }

    /// The length of the dimension on this rank.
    pub(crate) fn length(&self, dimension: Dimension) -> usize {
        self.rows(dimension).map_or(self.shape.length(dimension), |rows| rows.all.len())
    }
}
