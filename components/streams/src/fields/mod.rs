//! The one declaration of every field.

pub(crate) mod mesh;
pub(crate) mod model;

use crate::dimension::Dimension::{self, *};

pub(crate) const CELL: &[Dimension] = &[Cells];
pub(crate) const EDGE: &[Dimension] = &[Edges];
pub(crate) const VERTEX: &[Dimension] = &[Vertices];
pub(crate) const LAYER: &[Dimension] = &[Layers];
pub(crate) const CELL_SIDE: &[Dimension] = &[Cells, CellSides];
pub(crate) const EDGE_END: &[Dimension] = &[Edges, EdgeEnds];
pub(crate) const EDGE_STENCIL: &[Dimension] = &[Edges, EdgeStencil];
pub(crate) const VERTEX_SIDE: &[Dimension] = &[Vertices, VertexDegree];
pub(crate) const CELL_LAYER: &[Dimension] = &[Cells, Layers];
pub(crate) const EDGE_LAYER: &[Dimension] = &[Edges, Layers];
pub(crate) const TRACER_CELL: &[Dimension] = &[Tracers, Cells];
