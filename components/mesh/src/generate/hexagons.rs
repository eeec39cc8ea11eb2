//! Planes of regular hexagons.

use super::{points, require_room, trisk};
use crate::error::{ensure, require_length};
use crate::{Cell, Cells, Edge, Edges, Error, Id, Mesh, Surface, Table, Vertex, Vertices};
use glam::DVec3;
use ndarray::Array1;
use std::f64::consts::PI;

/// `ny` rows of `nx` hexagons whose centres are `spacing` metres apart, periodic in x and y, with f = 0.
///
/// Cell c = J nx + I lies at x = (I + ½ (J mod 2)) d, y = J d √3/2. Its neighbour m lies in the direction m · 60°.
/// Edges 3c, 3c + 1 and 3c + 2 lead to the first three, and vertices 2c and 2c + 1 are its corners at 30° and 90°.
pub fn hexagons(nx: usize, ny: usize, spacing: f64) -> Result<Mesh, Error> {
    // On a smaller plane, a cell would meet the same neighbour across two edges.
    ensure(nx >= 3, "the number of cells along x", nx, "at least 3")?;
    let fits = ny >= 4 && ny.is_multiple_of(2);
    ensure(fits, "the number of cells along y", ny, "at least 4, and even, as the rows alternate")?;
    require_length("the spacing", spacing)?;
    require_room(nx as f64 * ny as f64)?;

    let lattice = Lattice { nx, ny };
    let count = nx * ny;
    let (row_height, side) = (spacing * 3_f64.sqrt() / 2.0, spacing / 3_f64.sqrt());
    let area = spacing * row_height;
    let surface = Surface::Plane { x_period: Some(nx as f64 * spacing), y_period: Some(ny as f64 * row_height) };

    let centre = |cell: Id<Cell>| {
        let (half_steps, row) = lattice.place(cell);
        DVec3::new(half_steps as f64 / 2.0 * spacing, row as f64 * row_height, 0.0)
    };
    let to_edge = [(0.5, 0.0), (0.25, 0.5), (-0.25, 0.5)].map(|(x, y)| DVec3::new(x * spacing, y * row_height, 0.0));
    let to_vertex = [DVec3::new(spacing / 2.0, side / 2.0, 0.0), DVec3::new(0.0, side, 0.0)];

    // Each element as a cell and a direction from it.
    let cells = || (0..count).map(Id::new);
    let edges = || (0..3 * count).map(|edge| (Id::new(edge / 3), edge % 3));
    let vertices = || (0..2 * count).map(|vertex| (Id::new(vertex / 2), vertex % 2));

    let mut mesh = Mesh {
        surface,
        cells: Cells {
            points: points(surface, &Vec::from_iter(cells().map(centre))),
            area: Array1::from_elem(count, area),
            density: Array1::ones(count),
            edges: cells().map(|cell| (0..6).map(move |m| lattice.edge(cell, m))).collect(),
            neighbours: cells().map(|cell| (0..6).map(move |m| Some(lattice.neighbour(cell, m)))).collect(),
            vertices: cells().map(|cell| (0..6).map(move |m| lattice.corner(cell, m))).collect(),
        },
        edges: Edges {
            points: points(surface, &Vec::from_iter(edges().map(|(cell, m)| centre(cell) + to_edge[m]))),
            spacing: Array1::from_elem(3 * count, spacing),
            length: Array1::from_elem(3 * count, side),
            angle: edges().map(|(_, m)| PI / 3.0 * m as f64).collect(),
            cells: edges().map(|(cell, m)| [cell, lattice.neighbour(cell, m)].map(Some)).collect(),
            vertices: edges().map(|(cell, m)| [(m + 5) % 6, m].map(|end| lattice.corner(cell, end))).collect(),
            neighbours: Table::default(),
        },
        vertices: Vertices {
            points: points(surface, &Vec::from_iter(vertices().map(|(cell, m)| centre(cell) + to_vertex[m]))),
            area: Array1::from_elem(2 * count, area / 2.0),
            cells: vertices()
                .map(|(cell, m)| [cell, lattice.neighbour(cell, m), lattice.neighbour(cell, m + 1)])
                .map(|corners| corners.map(|cell| (Some(cell), area / 6.0)))
                .collect(),
            edges: vertices()
                .map(|(cell, m)| [(cell, m + 1), (cell, m), (lattice.neighbour(cell, m), m + 2)])
                .map(|sides| sides.map(|(cell, m)| Some(lattice.edge(cell, m))))
                .collect(),
        },
    };
    mesh.edges.neighbours = trisk::stencils(&mesh);
    Ok(mesh)
}

/// [`hexagons`] that are `periodic` or walled in x and in y, and lie where MPAS-Tools puts them.
///
/// A periodic direction counts its cells from 0 and a walled one from 1, with x = (I + ½ + ½ (J mod 2)) d and
/// y = (J + 1) d √3/2.
pub fn plane(counts: [usize; 2], spacing: f64, periodic: [bool; 2]) -> Result<Mesh, Error> {
    ensure(!counts.contains(&0), "the number of cells along a side", 0, "at least 1")?;
    // Walls are made by taking a margin from a periodic plane, whose number of rows is even.
    let margins = periodic.map(|periodic| usize::from(!periodic));
    let [nx, ny] = [0, 1].map(|axis| counts[axis].saturating_add(2 * margins[axis]));
    let mut mesh = hexagons(nx, if periodic[1] { ny } else { ny.saturating_add(ny % 2) }, spacing)?;
    let offset = DVec3::new(spacing / 2.0, spacing * 3_f64.sqrt() / 2.0, 0.0);
    mesh.cells.points.shift(offset);
    mesh.edges.points.shift(offset);
    mesh.vertices.points.shift(offset);
    if let Surface::Plane { x_period, y_period } = &mut mesh.surface {
        (*x_period, *y_period) = (x_period.filter(|_| periodic[0]), y_period.filter(|_| periodic[1]));
    }
    let is_inside = |axis: usize, place| (margins[axis]..margins[axis] + counts[axis]).contains(&place);
    Ok(mesh.cull(|cell| is_inside(0, cell.index() % nx) && is_inside(1, cell.index() / nx)))
}

/// The even numbers of hexagons, along x and y, that come closest to filling a rectangle; at least 4.
pub fn hexagons_across([width, height]: [f64; 2], spacing: f64) -> [usize; 2] {
    [width / (2.0 * spacing), height / (3_f64.sqrt() * spacing)]
        .map(|pairs| (2.0 * (pairs + 0.5).floor()).max(4.0) as usize)
}

/// The numbering of the elements. Directions count sixths of a turn from +x.
#[derive(Clone, Copy)]
struct Lattice {
    nx: usize,
    ny: usize,
}

impl Lattice {
    /// A cell's x in half spacings, and its row.
    fn place(self, cell: Id<Cell>) -> (usize, usize) {
        let row = cell.index() / self.nx;
        (2 * (cell.index() % self.nx) + row % 2, row)
    }

    fn neighbour(self, cell: Id<Cell>, direction: usize) -> Id<Cell> {
        let (across, up) = [(2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1), (1, -1)][direction];
        let step = |from: usize, by: isize, period: usize| (from + period).wrapping_add_signed(by) % period;
        let (half_steps, row) = self.place(cell);
        Id::new(step(row, up, self.ny) * self.nx + step(half_steps, across, 2 * self.nx) / 2)
    }

    fn edge(self, cell: Id<Cell>, direction: usize) -> Id<Edge> {
        let owner = if direction < 3 { cell } else { self.neighbour(cell, direction) };
        Id::new(3 * owner.index() + direction % 3)
    }

    /// The corner 30° past `direction`.
    fn corner(self, cell: Id<Cell>, direction: usize) -> Id<Vertex> {
        let owner = match direction {
            0 | 1 => cell,
            2 | 3 => self.neighbour(cell, direction + 1),
            _ => self.neighbour(cell, direction),
        };
        Id::new(2 * owner.index() + direction % 2)
    }
}
