//! The axes of fields, under Omega's names and MPAS's.

use crate::names::with_either_initial;
use omega_mesh::Mesh;
use omega_physics::{MOST_LAYERS, MOST_TRACERS};
use strum::{EnumCount, EnumIter, IntoEnumIterator};

/// The dimensions of a statistic of the whole ocean.
pub(crate) const SCALAR: &[Dimension] = &[Dimension::Scalar];

/// In the byte order of Omega's names, which is their order in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, EnumIter)]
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
pub struct Shape([usize; Dimension::COUNT]);

impl Shape {
    pub fn new(mesh: &Mesh, layers: usize, tracers: usize) -> Self {
        let cell_sides = mesh.cells.edges.width().max(mesh.edges.neighbours.width().div_ceil(2));
        let length = |dimension| match dimension {
            Dimension::EdgeEnds => 2,
            Dimension::CellSides => cell_sides,
            Dimension::EdgeStencil => 2 * cell_sides,
            Dimension::Cells => mesh.cells.points.count(),
            Dimension::Edges => mesh.edges.points.count(),
            Dimension::Tracers => tracers,
            Dimension::Layers => layers,
            Dimension::Interfaces => layers + 1,
            Dimension::Vertices => mesh.vertices.points.count(),
            // Only a run with analysis has this dimension, with the length 1.
            Dimension::Scalar => 0,
            Dimension::VertexDegree => mesh.vertices.cells.width(),
        };
        Dimension::iter().fold(Self::default(), |shape, dimension| shape.with(dimension, length(dimension)))
    }

    pub(crate) fn with(mut self, dimension: Dimension, length: usize) -> Self {
        self.0[dimension as usize] = length;
        self
    }

    /// The numbers of cells, of edges and of layers.
    pub fn extents(&self) -> [usize; 3] {
        [Dimension::Cells, Dimension::Edges, Dimension::Layers].map(|dimension| self.length(dimension))
    }

    pub(crate) fn length(&self, dimension: Dimension) -> usize {
        self.0[dimension as usize]
    }

    pub(crate) fn size(&self, dimensions: &[Dimension]) -> usize {
        dimensions.iter().map(|&dimension| self.length(dimension)).product()
    }
}
