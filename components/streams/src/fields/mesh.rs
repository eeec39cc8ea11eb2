//! The fields of the horizontal mesh.

use super::*;
use crate::field::Values::{Integer, NonNegative};
use crate::field::{Field, Source};
use omega_mesh::{Id, Table};
use std::iter::repeat;

/// The geometry, which is Omega's group `HorzMeshIn`, and the connectivity. Together they are the group `Mesh`.
pub(crate) fn fields() -> Vec<Field> {
    let geometry = geometry().into_iter().map(|field| field.in_groups(&["HorzMeshIn"]));
    geometry
        .chain(connectivity().into_iter().map(|field| field.holding(Integer)))
        .map(|field| field.in_groups(&["Mesh"]))
        .collect()
}

/// The fields that cells, edges and vertices have in common.
macro_rules! points {
    ($kind:literal, $dimensions:expr, $elements:ident) => {{
        let field = |prefix, units, description, standard_name, values| {
            Field::new(&format!("{prefix}{}", $kind), $dimensions, units, description, Source::Mesh(values))
                .standard(standard_name, "")
        };
        [
            field("X", "m", "Cartesian x", "x", |mesh, _| mesh.$elements.points.x.to_vec()),
            field("Y", "m", "Cartesian y", "y", |mesh, _| mesh.$elements.points.y.to_vec()),
            field("Z", "m", "Cartesian z", "z", |mesh, _| mesh.$elements.points.z.to_vec()),
            field("Lat", "radians", "Latitude", "latitude", |mesh, _| mesh.$elements.points.latitude.to_vec()),
            field("Lon", "radians", "Longitude", "longitude", |mesh, _| mesh.$elements.points.longitude.to_vec()),
            field("F", "radians s-1", "Coriolis parameter", "coriolis_parameter", |mesh, _| {
                mesh.$elements.points.coriolis.to_vec()
            })
            .standard("coriolis_parameter", "coriolis_parameter")
            .cf_units("s-1"),
        ]
    }};
}

#[rustfmt::skip]
fn geometry() -> Vec<Field> {
    let field = |name, dimensions, units, description, values| Field::new(name, dimensions, units, description, Source::Mesh(values));
    let measures = [
        field("AreaCell", CELL, "m2", "Area of the cell", |mesh, _| mesh.cells.area.to_vec()).standard("cell_area", "cell_area").holding(NonNegative),
        field("AreaTriangle", VERTEX, "m2", "Area of the dual cell around the vertex", |mesh, _| mesh.vertices.area.to_vec()).standard("cell_area", "cell_area").holding(NonNegative),
        field("KiteAreasOnVertex", VERTEX_SIDE, "m2", "Area in which the dual cell overlaps each cell of CellsOnVertex",
            |mesh, shape| padded(&mesh.vertices.cells, shape.length(VertexDegree), |&(_, area)| area)),
        field("DcEdge", EDGE, "m", "Distance between the centres of the edge's cells", |mesh, _| mesh.edges.spacing.to_vec()).holding(NonNegative),
        field("DvEdge", EDGE, "m", "Length of the edge", |mesh, _| mesh.edges.length.to_vec()).holding(NonNegative),
        field("AngleEdge", EDGE, "radians", "Angle from local east to the edge's normal, anticlockwise", |mesh, _| mesh.edges.angle.to_vec()),
        field("WeightsOnEdge", EDGE_STENCIL, "", "TRiSK weight of each edge of EdgesOnEdge in the tangential velocity",
            |mesh, shape| padded(&mesh.edges.neighbours, shape.length(EdgeStencil), |&(_, weight)| weight)),
        field("MeshDensity", CELL, "", "Density function that generated the mesh", |mesh, _| mesh.cells.density.to_vec()),
    ];
    let points = [points!("Cell", CELL, cells), points!("Edge", EDGE, edges), points!("Vertex", VERTEX, vertices)];
    points.into_iter().flatten().chain(measures).collect()
}

#[rustfmt::skip]
fn connectivity() -> Vec<Field> {
    let field = |name, dimensions, description, values| Field::new(name, dimensions, "", description, Source::Mesh(values));
    vec![
        field("NEdgesOnCell", CELL, "Number of edges of the cell", |mesh, _| row_lengths(&mesh.cells.edges)),
        field("EdgesOnCell", CELL_SIDE, "Edges of the cell, anticlockwise",
            |mesh, shape| padded(&mesh.cells.edges, shape.length(CellSides), |&edge| number(edge))),
        field("CellsOnCell", CELL_SIDE, "Neighbouring cell across each edge of EdgesOnCell",
            |mesh, shape| padded(&mesh.cells.neighbours, shape.length(CellSides), |&cell| cell.map_or(0.0, number))),
        field("VerticesOnCell", CELL_SIDE, "Vertices of the cell, anticlockwise",
            |mesh, shape| padded(&mesh.cells.vertices, shape.length(CellSides), |&vertex| number(vertex))),
        field("CellsOnEdge", EDGE_END, "Cells on both sides of the edge; the normal points from the first to the second",
            |mesh, _| mesh.edges.cells.iter().flatten().map(|cell| cell.map_or(0.0, number)).collect()),
        field("VerticesOnEdge", EDGE_END, "Vertices at the ends of the edge", |mesh, _| mesh.edges.vertices.iter().flatten().copied().map(number).collect()),
        field("NEdgesOnEdge", EDGE, "Number of edges in EdgesOnEdge", |mesh, _| row_lengths(&mesh.edges.neighbours)),
        field("EdgesOnEdge", EDGE_STENCIL, "Edges from which the tangential velocity is reconstructed",
            |mesh, shape| padded(&mesh.edges.neighbours, shape.length(EdgeStencil), |&(edge, _)| number(edge))),
        field("CellsOnVertex", VERTEX_SIDE, "Cells around the vertex",
            |mesh, shape| padded(&mesh.vertices.cells, shape.length(VertexDegree), |&(cell, _)| cell.map_or(0.0, number))),
        field("EdgesOnVertex", VERTEX_SIDE, "Edges that meet at the vertex",
            |mesh, shape| padded(&mesh.vertices.edges, shape.length(VertexDegree), |&edge| edge.map_or(0.0, number))),
        field("IndexToCellID", CELL, "Global index of the cell", |mesh, _| mesh.cells.points.global.iter().copied().map(number).collect()),
        field("IndexToEdgeID", EDGE, "Global index of the edge", |mesh, _| mesh.edges.points.global.iter().copied().map(number).collect()),
        field("IndexToVertexID", VERTEX, "Global index of the vertex", |mesh, _| mesh.vertices.points.global.iter().copied().map(number).collect()),
    ]
}

/// Files count from 1, and 0 is "none".
fn number<L>(id: Id<L>) -> f64 {
    (id.index() + 1) as f64
}

fn row_lengths<T>(table: &Table<T>) -> Vec<f64> {
    table.rows().map(|row| row.len() as f64).collect()
}

fn padded<T>(table: &Table<T>, width: usize, value: fn(&T) -> f64) -> Vec<f64> {
    table.rows().flat_map(|row| row.iter().map(value).chain(repeat(0.0)).take(width)).collect()
}
