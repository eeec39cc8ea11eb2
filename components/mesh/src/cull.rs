//! Removing land.

use crate::{Cell, Edge, Id, Mesh, Subset};
use std::f64::consts::PI;

impl Mesh {
    /// The whole mesh of the cells that `keep` accepts, with their edges and vertices, all in the order they had.
    ///
    /// The coast is as MPAS-Tools leaves it. A coastal edge has its one cell first, so its normal points at the
    /// land, and its TRiSK stencil holds the edges of that cell. A coastal vertex has the area of its remaining kites.
    pub fn cull(&self, mut keep: impl FnMut(Id<Cell>) -> bool) -> Self {
        let cells: Vec<_> = self.cells.points.ids().filter(|&cell| keep(cell)).collect();
        let (edges, vertices) = (self.cells.edges.union(&cells), self.cells.vertices.union(&cells));
        let mut mesh = Subset::new(self).take(&cells, &edges, &vertices);
        mesh.cells.points.global = mesh.cells.points.ids().collect();
        mesh.edges.points.global = mesh.edges.points.ids().collect();
        mesh.vertices.points.global = mesh.vertices.points.ids().collect();
        mesh.orient_coastal_edges();

        let vertices = &mut mesh.vertices;
        vertices.cells.entries_mut().filter(|kite| kite.0.is_none()).for_each(|kite| kite.1 = 0.0);
        for row in 0..vertices.points.count() {
            if !vertices.is_interior(row) {
                vertices.area[row] = vertices.cells[row].iter().map(|kite| kite.1).sum();
            }
        }
        mesh
    }

    fn orient_coastal_edges(&mut self) {
        let edges = &mut self.edges;
        let sides = |edge: Id<Edge>| edges.cells[edge.index()];
        let sign = |edge| if sides(edge)[0].is_none() { -1.0 } else { 1.0 };
        let stencil = |edge: Id<Edge>| {
            edges.neighbours[edge.index()].iter().filter_map(move |&(other, weight)| {
                let shares_a_cell = sides(other).iter().any(|cell| cell.is_some() && sides(edge).contains(cell));
                shares_a_cell.then(|| (other, sign(edge) * sign(other) * weight))
            })
        };
        edges.neighbours = edges.points.ids().map(stencil).collect();
        for edge in 0..edges.points.count() {
            if edges.cells[edge][0].is_none() {
                edges.cells[edge].reverse();
                edges.vertices[edge].reverse();
                edges.angle[edge] += if edges.angle[edge] > 0.0 { -PI } else { PI };
            }
        }
    }

    /// The largest set of cells that are joined through edges, without the lakes and inland seas.
    pub fn largest_sea(&self) -> Self {
        let (sea_of, sizes) = self.seas(|_| true);
        let largest = first_largest(&sizes);
        self.cull(|cell| sea_of[cell.index()] == largest)
    }

    /// Groups the wet cells that are joined through edges. Returns each cell's sea, and the cells in each sea.
    pub(crate) fn seas(&self, is_wet: impl Fn(Id<Cell>) -> bool) -> (Vec<Option<usize>>, Vec<usize>) {
        let (mut sea_of, mut sizes) = (vec![None; self.cells.points.count()], Vec::new());
        for first in self.cells.points.ids() {
            let (mut front, mut size) = (vec![first], 0);
            while let Some(cell) = front.pop() {
                if sea_of[cell.index()].is_none() && is_wet(cell) {
                    sea_of[cell.index()] = Some(sizes.len());
                    size += 1;
                    front.extend(self.cells.neighbours[cell.index()].iter().flatten());
                }
            }
            sizes.extend((size > 0).then_some(size));
        }
        (sea_of, sizes)
    }
}

pub(crate) fn first_largest(sizes: &[usize]) -> Option<usize> {
    (0..sizes.len()).rev().max_by_key(|&sea| sizes[sea])
}
