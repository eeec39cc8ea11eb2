//! An order of the elements in which neighbours on the mesh are close in memory.

use crate::{Cell, Edge, Id, Mesh, Points, Surface, Table, Vertex};
use glam::DVec2;

/// For each kind of element, all of them in their new order. Owned ones stay ahead of the halo.
#[derive(Clone, Debug, PartialEq)]
pub struct Ordering {
    pub cells: Vec<Id<Cell>>,
    pub edges: Vec<Id<Edge>>,
    pub vertices: Vec<Id<Vertex>>,
}

impl Ordering {
    /// Cells along a Hilbert curve; edges and vertices follow the first cell that has them.
    ///
    /// Cells that their coordinates do not tell apart keep the order they had.
    pub fn hilbert(mesh: &Mesh) -> Self {
        let points = &mesh.cells.points;
        let distances = match mesh.surface {
            Surface::Plane { .. } => along_plane(points),
            Surface::Sphere { .. } => along_cube(points),
        };
        let mut ranked: Vec<_> = distances.into_iter().zip(points.ids()).collect();
        let (owned, halo) = ranked.split_at_mut(points.owned);
        owned.sort_unstable();
        halo.sort_unstable();
        let cells: Vec<_> = ranked.into_iter().map(|(_, cell)| cell).collect();
        Self {
            edges: following(&cells, &mesh.cells.edges, &mesh.edges.points),
            vertices: following(&cells, &mesh.cells.vertices, &mesh.vertices.points),
            cells,
        }
    }
}

/// Bits in each coordinate within a square. The rest of 64 count the squares.
const ORDER: u8 = 22;
const MOST_SQUARES: u32 = 1 << (64 - 2 * ORDER);

/// The distance along a chain of curves, each of which fills a unit square from (0, 0) to (1, 0). NaN counts as 0.
fn along_squares(square: u64, point: DVec2) -> u64 {
    let last = f64::from((1_u32 << ORDER) - 1);
    let [x, y] = point.to_array().map(|coordinate| (coordinate.clamp(0.0, 1.0) * last) as u32);
    (square << (2 * ORDER)) + fast_hilbert::xy2h(x, y, ORDER)
}

/// A row of near-squares that fills the bounding box. One square stretched over a channel would distort the
/// patches, and one square that overhangs the box would cut slivers from them.
fn along_plane(cells: &Points<Cell>) -> Vec<u64> {
    let points = cells.positions().map(|position| position.truncate());
    let (low, high) = (points.clone().filter(|point| point.is_finite()))
        .fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(low, high), point| (low.min(point), high.max(point)));
    let extent = high - low;
    let squares = ((extent.max_element() / extent.min_element()).round() as u32).clamp(1, MOST_SQUARES);
    let distances = points.map(|point| {
        let share = (point - low) / extent;
        let (along, across) = if extent.x >= extent.y { (share.x, share.y) } else { (share.y, share.x) };
        let along = along * f64::from(squares);
        let square = (along as u32).min(squares - 1);
        along_squares(square.into(), DVec2::new(along - f64::from(square), across))
    });
    distances.collect()
}

/// One closed curve over the six faces of a cube, onto which the sphere is projected from its centre.
///
/// The cube's edges that run in the directions +x, +y, +z, −x, −y, −z, in turn, form a loop. Each is the base of
/// the curve on one face: the face that looks in the direction before it, and rises in the direction after it.
fn along_cube(cells: &Points<Cell>) -> Vec<u64> {
    let distances = cells.positions().map(|position| {
        let component = |direction: usize| if direction % 6 < 3 { position } else { -position }[direction % 3];
        let face = (1..6).fold(0, |best, face| if component(face) > component(best) { face } else { best });
        let on_face = DVec2::new(component(face + 1), component(face + 2)) / component(face);
        along_squares(face as u64, 0.5 * (on_face + 1.0))
    });
    distances.collect()
}

/// The elements in the order in which `cells` first meet them, then those of no cell; but the halo last.
fn following<L: Copy>(cells: &[Id<Cell>], on_cell: &Table<Id<L>>, points: &Points<L>) -> Vec<Id<L>> {
    let mut met = vec![false; points.count()];
    let (mut owned, halo): (Vec<_>, Vec<_>) = (cells.iter().flat_map(|cell| on_cell[cell.index()].iter().copied()))
        .chain(points.ids())
        .filter(|element| !std::mem::replace(&mut met[element.index()], true))
        .partition(|element| element.index() < points.owned);
    owned.extend(halo);
    owned
}
