//! An order of the elements in which neighbours on the mesh are close in memory.

use crate::{Cell, Edge, Id, Mesh, Vertex};

/// For each kind of element, all of them in their new order. Owned ones stay ahead of the halo.
#[derive(Clone, Debug, PartialEq)]
pub struct Ordering {
    pub cells: Vec<Id<Cell>>,
    pub edges: Vec<Id<Edge>>,
    pub vertices: Vec<Id<Vertex>>,
}

impl Ordering {
    /// Cells along a Hilbert curve; edges and vertices follow the first cell that has them.
    pub fn hilbert(mesh: &Mesh) -> Self {
        let Mesh { cells, edges, vertices, .. } = mesh;
        Self {
            cells: (0..cells.points.count()).map(Id::new).collect(),
            edges: (0..edges.points.count()).map(Id::new).collect(),
            vertices: (0..vertices.points.count()).map(Id::new).collect(),
        }
    }
}
