//! The axes of fields, under Omega's names and MPAS's.

use crate::names::with_either_initial;
use omega_mesh::Mesh;
use omega_physics::{MOST_LAYERS, MOST_TRACERS};
use strum::{EnumIter, IntoEnumIterator};

/// The dimensions of a statistic of the whole ocean.
pub(crate) const SCALAR: &[Dimension] = &[Dimension::Scalar];

/// In the byte order of Omega's names, which is their order in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub(crate) enum Dimension {
    EdgeEnds,
    CellSides,
    EdgeStencil,
    Cells,
    Edges,
    Tracers,
    Layers,
    Interfaces,
    Vertices,
    Scalar,
    VertexDegree,
}

impl Dimension {
    /// Omega's name, then MPAS's.
    pub fn names(self) -> [&'static str; 2] {
        match self {
            Self::EdgeEnds => ["MaxCellsOnEdge", "TWO"],
            Self::CellSides => ["MaxEdges", "maxEdges"],
            Self::EdgeStencil => ["MaxEdges2", "maxEdges2"],
            Self::Cells => ["NCells", "nCells"],
            Self::Edges => ["NEdges", "nEdges"],
            Self::Tracers => ["NTracers", "nTracers"],
            Self::Layers => ["NVertLayers", "nVertLevels"],
            Self::Interfaces => ["NVertLayersP1", "nVertLevelsP1"],
            Self::Vertices => ["NVertices", "nVertices"],
            Self::Scalar => ["Scalar", "scalar"],
            Self::VertexDegree => ["VertexDegree", "vertexDegree"],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// The dimension of this name, whose first letter may have either case.
    pub fn named(name: &str) -> Option<Self> {
        let spellings = with_either_initial(name);
        Self::iter().find(|dimension| spellings.iter().any(|name| dimension.names().contains(&&name[..])))
    }

    /// The greatest length that a file may give it.
    pub fn longest(self) -> usize {
        // MPAS's indices have 32 bits and a sign, and one past the last element must be among them.
        let elements = i32::MAX as usize - 1;
        match self {
            Self::Cells => elements / 3,
            Self::Layers => MOST_LAYERS,
            Self::Interfaces => MOST_LAYERS + 1,
            Self::Tracers => MOST_TRACERS,
            _ => elements,
        }
    }
}

/// The length of every dimension of a run.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Shape {
    pub(crate) cells: usize,
    pub(crate) edges: usize,
    pub(crate) vertices: usize,
    pub(crate) cell_sides: usize,
    pub(crate) edge_stencil: usize,
    pub(crate) vertex_degree: usize,
    pub(crate) layers: usize,
    pub(crate) tracers: usize,
    /// 1 in a run with analysis, and otherwise 0.
    pub(crate) scalar: usize,
}

impl Shape {
    pub fn new(mesh: &Mesh, layers: usize, tracers: usize) -> Self {
        let cell_sides = mesh.cells.edges.width().max(mesh.edges.neighbours.width().div_ceil(2));
        Self {
            cells: mesh.cells.points.count(),
            edges: mesh.edges.points.count(),
            vertices: mesh.vertices.points.count(),
            cell_sides,
            edge_stencil: 2 * cell_sides,
            vertex_degree: mesh.vertices.cells.width(),
            layers,
            tracers,
            scalar: 0,
        }
    }

    /// The numbers of cells, of edges and of layers.
    pub fn extents(&self) -> [usize; 3] {
        [self.cells, self.edges, self.layers]
    }

    pub(crate) fn length(&self, dimension: Dimension) -> usize {
        match dimension {
            Dimension::EdgeEnds => 2,
            Dimension::CellSides => self.cell_sides,
            Dimension::EdgeStencil => self.edge_stencil,
            Dimension::Cells => self.cells,
            Dimension::Edges => self.edges,
            Dimension::Tracers => self.tracers,
            Dimension::Layers => self.layers,
            Dimension::Interfaces => self.layers + 1,
            Dimension::Vertices => self.vertices,
            Dimension::Scalar => self.scalar,
            Dimension::VertexDegree => self.vertex_degree,
        }
    }

    pub(crate) fn size(&self, dimensions: &[Dimension]) -> usize {
        dimensions.iter().map(|&dimension| self.length(dimension)).product()
    }
}
