//! Checks that the lists of neighbours all describe the same mesh.

use super::require;
use crate::{Cell, Edge, Error, Id, Mesh};

pub(super) fn check(mesh: &Mesh) -> Result<(), Error> {
    let Mesh { cells, edges, vertices, .. } = mesh;
    let (cell_count, edge_count, vertex_count) = (cells.points.count(), edges.points.count(), vertices.points.count());
    let edges_on_cell = List::new("edgesOnCell", cell_count, |row| cells.edges[row].iter().map(|id| id.index()));
    let vertices_on_cell =
        List::new("verticesOnCell", cell_count, |row| cells.vertices[row].iter().map(|id| id.index()));
    let cells_on_edge =
        List::new("cellsOnEdge", edge_count, |row| edges.cells[row].iter().flatten().map(|id| id.index()));
    let cells_on_vertex =
        List::new("cellsOnVertex", vertex_count, |row| vertices.kites(row).map(|kite| kite.0.index()));
    // The circulation round a vertex has no part from an edge on land or on the coast.
    let vertices_on_edge = List::new("verticesOnEdge", edge_count, |row| {
        edges.vertices[row].iter().filter(move |_| edges.is_interior(Id::new(row))).map(|id| id.index())
    });
    let edges_on_vertex = List::new("edgesOnVertex", vertex_count, |row| {
        vertices.edges[row].iter().flatten().filter(|&&edge| edges.is_interior(edge)).map(|id| id.index())
    });

    edges_on_cell.is_mirrored_by(&cells_on_edge)?;
    cells_on_edge.is_mirrored_by(&edges_on_cell)?;
    vertices_on_cell.is_mirrored_by(&cells_on_vertex)?;
    cells_on_vertex.is_mirrored_by(&vertices_on_cell)?;
    vertices_on_edge.is_mirrored_by(&edges_on_vertex)?;
    edges_on_vertex.is_mirrored_by(&vertices_on_edge)?;
    cells.points.ids().try_for_each(|cell| check_polygon(mesh, cell))?;
    edges.points.ids().filter(|&edge| edges.is_interior(edge)).try_for_each(|edge| check_stencil(mesh, edge))
}

/// A connectivity variable, as the indices that each row holds.
struct List<Row> {
    name: &'static str,
    count: usize,
    row: Row,
}

impl<Entries: Iterator<Item = usize>, Row: Fn(usize) -> Entries> List<Row> {
    fn new(name: &'static str, count: usize, row: Row) -> Self {
        Self { name, count, row }
    }

    /// Checks that each row lists an element once at most, and only if that element lists it in return.
    fn is_mirrored_by<Back: Iterator<Item = usize>>(&self, other: &List<impl Fn(usize) -> Back>) -> Result<(), Error> {
        let mut last_listed_by = vec![usize::MAX; other.count];
        for row in 0..self.count {
            for entry in (self.row)(row) {
                let (value, name) = (entry + 1, other.name);
                require!(last_listed_by[entry] != row, self.name, row, "{value} is listed twice");
                last_listed_by[entry] = row;
                let mirrored = (other.row)(entry).any(|back| back == row);
                require!(mirrored, self.name, row, "{value} is listed, but row {value} of {name} lacks {}", row + 1);
            }
        }
        Ok(())
    }
}

/// Checks that neighbour j lies across edge j, and that the edges join head to tail, on which the sign of the curl rests.
fn check_polygon(Mesh { cells, edges, .. }: &Mesh, cell: Id<Cell>) -> Result<(), Error> {
    let row = cell.index();
    let ring = &cells.edges[row];
    // Which of an edge's two cells is the other one, and which of its two ends comes last going anticlockwise.
    let far = |edge: Id<Edge>| usize::from(edges.outward_sign(cell, edge) > 0.0);
    let number = |cell: Option<Id<Cell>>| cell.map_or(0, |cell| cell.index() + 1);

    for (slot, (&edge, &neighbour)) in ring.iter().zip(&cells.neighbours[row]).enumerate() {
        let (listed, across) = (number(neighbour), number(edges.cells[edge.index()][far(edge)]));
        let (entry, this, agree) = (slot + 1, edge.index() + 1, listed == across);
        require!(agree, "cellsOnCell", row, "entry {entry} is {listed}, but across edge {this} lies {across}");
        if !edges.is_interior(edge) {
            continue;
        }
        let ends = edges.vertices[edge.index()];
        for end in ends {
            let (is_corner, end) = (cells.vertices[row].contains(&end), end.index() + 1);
            require!(is_corner, "verticesOnEdge", edge.index(), "{end} is not a corner of the edge's cell {}", row + 1);
        }
        let next = ring[(slot + 1) % ring.len()];
        let [head, tail] = [ends[far(edge)], edges.vertices[next.index()][1 - far(next)]].map(|end| end.index() + 1);
        require!(
            head == tail || !edges.is_interior(next),
            "edgesOnCell",
            row,
            "edge {this} ends at vertex {head}, but the next, edge {}, starts at vertex {tail}; the edges must run \
             anticlockwise, and verticesOnEdge from right to left of the normal",
            next.index() + 1
        );
    }
    Ok(())
}

/// Checks that an edge's TRiSK stencil stays within its two cells, which is as far as a halo provides for.
fn check_stencil(Mesh { edges, .. }: &Mesh, edge: Id<Edge>) -> Result<(), Error> {
    let row = edge.index();
    for (other, _) in &edges.neighbours[row] {
        let shares_a_cell = edges.cells[other.index()].iter().any(|cell| edges.cells[row].contains(cell));
        require!(shares_a_cell, "edgesOnEdge", row, "{} is not an edge of either of its cells", other.index() + 1);
    }
    Ok(())
}
