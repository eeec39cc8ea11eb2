//! The weights that give the velocity along an edge from the velocities across its neighbours.

use crate::{Cell, Edge, Id, Mesh, Table};

/// `edgesOnEdge` and `weightsOnEdge`, after Thuburn, Ringler, Skamarock and Klemp (2009).
///
/// For edges e and e′ of cell i, with R the share of the cell in the kites passed on the way anticlockwise from e to e′,
///
/// ```text
/// w(e,e′) = n(i,e) n(i,e′) (½ − R) l_e′ / d_e
/// ```
pub(super) fn stencils(mesh: &Mesh) -> Table<(Id<Edge>, f64)> {
    let Mesh { cells, edges, vertices, .. } = mesh;
    let kite = |cell, row| vertices.kites(row).filter(|kite| kite.0 == cell).map(|kite| kite.1).sum::<f64>();
    let kites_of = |cell: Id<Cell>| cells.vertices[cell.index()].iter().map(move |vertex| kite(cell, vertex.index()));
    let kites: Table<f64> = cells.points.ids().map(kites_of).collect();

    let round_cell = |edge: Id<Edge>, cell: Id<Cell>| {
        let (ring, kites) = (&cells.edges[cell.index()], &kites[cell.index()]);
        let start = ring.iter().position(|&side| side == edge).expect("an edge is a side of its cells");
        let from_edge = kites[start..].iter().chain(&kites[..start]);
        ring[start + 1..].iter().chain(&ring[..start]).zip(1..).map(move |(&other, steps)| {
            // As a difference of two sums, ½ − R is exactly 0 for the opposite side of a regular hexagon.
            let passed: f64 = from_edge.clone().take(steps).sum();
            let ahead: f64 = from_edge.clone().skip(steps).sum();
            let sign = edges.outward_sign(cell, edge) * edges.outward_sign(cell, other);
            let aspect = edges.length[other.index()] / edges.spacing[edge.index()];
            (other, sign * 0.5 * (ahead - passed) / (ahead + passed) * aspect)
        })
    };
    (edges.points.ids())
        .map(|edge| edges.cells[edge.index()].into_iter().flatten().flat_map(move |cell| round_cell(edge, cell)))
        .collect()
}
