//! How far each element lies from the border between a rank's own cells and its halo.

use crate::{Cell, Id, Mesh};

/// Ring 0 is the owned cells that touch the halo. The halo's rings count up from 1, and the owned
/// ones down to [`Self::INNERMOST`]. An edge or a vertex is in the lowest ring of its cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Rings {
    pub cells: Vec<i32>,
    pub edges: Vec<i32>,
    pub vertices: Vec<i32>,
}

impl Rings {
    /// This ring also holds everything further from the halo, and all of a mesh that has no halo.
    pub const INNERMOST: i32 = -3;

    pub fn of(mesh: &Mesh) -> Self {
        let (count, owned) = (mesh.cells.points.count(), mesh.cells.points.owned);
        let mut cells: Vec<_> = (0..count).map(|cell| if cell < owned { Self::INNERMOST } else { i32::MAX }).collect();
        // Gives `ring` to the neighbours of `from` that still hold `unset`, and returns them.
        let mut spread = |from: &[Id<Cell>], unset: i32, ring: i32| -> Vec<_> {
            let mut assign = |cell: &Id<Cell>| {
                let is_new = cells[cell.index()] == unset;
                cells[cell.index()] = if is_new { ring } else { cells[cell.index()] };
                is_new
            };
            from.iter().flat_map(|&cell| mesh.cells_around(cell)).filter(&mut assign).collect()
        };
        let border = spread(&Vec::from_iter(mesh.cells.points.ids().skip(owned)), Self::INNERMOST, 0);
        (Self::INNERMOST + 1..0).rev().fold(border.clone(), |outer, ring| spread(&outer, Self::INNERMOST, ring));
        let (mut front, mut ring) = (border, 0);
        while !front.is_empty() {
            ring += 1;
            front = spread(&front, i32::MAX, ring);
        }
        // Halo cells that are not connected to any owned cell go to the outermost ring.
        cells.iter_mut().for_each(|cell| *cell = ring.max(1).min(*cell));

        let lowest = |around: &mut dyn Iterator<Item = Option<Id<Cell>>>, is_owned: bool| {
            let orphan = if is_owned { Self::INNERMOST } else { ring.max(1) };
            around.flatten().map(|cell| cells[cell.index()]).min().unwrap_or(orphan)
        };
        let (edges, vertices) = (mesh.edges.cells.iter().enumerate(), mesh.vertices.cells.rows().enumerate());
        Self {
            edges: edges.map(|(e, sides)| lowest(&mut sides.iter().copied(), e < mesh.edges.points.owned)).collect(),
            vertices: vertices
                .map(|(v, kites)| lowest(&mut kites.iter().map(|kite| kite.0), v < mesh.vertices.points.owned))
                .collect(),
            cells,
        }
    }
}

impl Mesh {
    /// The cells that share a vertex with `cell`, itself included, some of them twice.
    pub fn cells_around(&self, cell: Id<Cell>) -> impl Iterator<Item = Id<Cell>> {
        let corners = self.cells.vertices[cell.index()].iter();
        corners.flat_map(|vertex| self.vertices.kites(vertex.index())).map(|(cell, _)| cell)
    }
}
