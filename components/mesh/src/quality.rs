//! How well a mesh is shaped, and how closely it keeps the identities of the scheme.

use crate::{Cell, Edge, Id, Mesh};
use glam::DVec3;
use itertools::Itertools;
use std::collections::BTreeMap;

/// Measures of edges leave out the coast, and those of triangles the ones that touch it.
#[derive(Clone, Debug)]
pub struct Quality {
    /// How many cells have each number of sides.
    pub polygons: BTreeMap<usize, usize>,
    pub coastal_edges: usize,
    /// The number of cells in each set that is joined through edges.
    pub seas: Vec<usize>,
    /// `dcEdge`, `dvEdge` and `areaCell`.
    pub spacing: Statistics,
    pub length: Statistics,
    pub area: Statistics,
    /// `dvEdge` / `dcEdge`, which is 0.577 for regular hexagons.
    pub aspect: Statistics,
    /// The square root of the larger over the smaller area, for the two cells of an edge.
    pub growth: Statistics,
    /// The widest angle of each triangle, in degrees.
    pub widest_angle: Statistics,
    pub obtuse_triangles: usize,
    /// From a cell's centre to its centroid, as a share of the square root of its area.
    pub off_centre: Statistics,
    /// How far an edge is from perpendicular to the line between its cells, in degrees.
    pub skew: Statistics,
    /// The largest relative difference between a cell's area and the sum of its kites.
    pub kite_error: f64,
    /// The largest |d w(e,e′) / l′ + d′ w(e′,e) / l|. If it is 0, the Coriolis force does no work.
    pub weight_error: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Statistics {
    pub least: f64,
    pub most: f64,
    pub sum: f64,
    pub count: usize,
}

impl Statistics {
    pub fn mean(self) -> f64 {
        self.sum / self.count as f64
    }
}

impl FromIterator<f64> for Statistics {
    fn from_iter<Values: IntoIterator<Item = f64>>(values: Values) -> Self {
        let empty = Self { least: f64::INFINITY, most: f64::NEG_INFINITY, sum: 0.0, count: 0 };
        values.into_iter().fold(empty, |Self { least, most, sum, count }, value| Self {
            least: least.min(value),
            most: most.max(value),
            sum: sum + value,
            count: count + 1,
        })
    }
}

impl Quality {
    /// The mesh must be valid.
    pub fn of(mesh: &Mesh) -> Self {
        let Mesh { cells, edges, vertices, surface } = mesh;
        let inner = || edges.points.ids().filter(|&edge| edges.is_interior(edge)).map(Id::index);
        let pair = |edge: usize| edges.cells[edge].map(|cell| cell.expect("the edge is interior"));
        let angles = Vec::from_iter(vertices.cells.rows().filter_map(|kites| match *kites {
            [(Some(a), _), (Some(b), _), (Some(c), _)] => Some(widest_angle(mesh, [a, b, c])),
            _ => None,
        }));
        let growth = inner().map(|edge| {
            let [first, second] = pair(edge).map(|cell| cells.area[cell.index()]);
            (first.max(second) / first.min(second)).sqrt()
        });
        let skew = inner().map(|edge| {
            let [across, along] = [
                pair(edge).map(|cell| cells.points.position(cell)),
                edges.vertices[edge].map(|vertex| vertices.points.position(vertex)),
            ]
            .map(|[from, to]| surface.displacement(from, to));
            (angle(across, along) - 90.0).abs()
        });
        Self {
            polygons: cells.edges.rows().map(<[_]>::len).counts().into_iter().collect(),
            coastal_edges: edges.cells.iter().filter(|cells| cells.iter().flatten().count() == 1).count(),
            seas: mesh.seas(|_| true).1,
            spacing: inner().map(|edge| edges.spacing[edge]).collect(),
            length: inner().map(|edge| edges.length[edge]).collect(),
            area: cells.area.iter().copied().collect(),
            aspect: inner().map(|edge| edges.length[edge] / edges.spacing[edge]).collect(),
            growth: growth.collect(),
            obtuse_triangles: angles.iter().filter(|&&angle| angle > 90.0).count(),
            widest_angle: angles.into_iter().collect(),
            off_centre: cells.points.ids().map(|cell| off_centre(mesh, cell)).collect(),
            skew: skew.collect(),
            kite_error: kite_error(mesh),
            weight_error: inner().map(|edge| weight_error(mesh, Id::new(edge))).fold(0.0, f64::max),
        }
    }
}

/// The angle between two vectors, in degrees.
fn angle(u: DVec3, v: DVec3) -> f64 {
    libm::atan2(u.cross(v).length(), u.dot(v)).to_degrees()
}

fn widest_angle(Mesh { cells, surface, .. }: &Mesh, corners: [Id<Cell>; 3]) -> f64 {
    let corners = corners.map(|cell| cells.points.position(cell));
    let mut sides = [0, 1, 2].map(|slot| surface.displacement(corners[slot], corners[(slot + 1) % 3]));
    sides.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    angle(-sides[0], sides[1])
}

fn off_centre(Mesh { cells, vertices, surface, .. }: &Mesh, cell: Id<Cell>) -> f64 {
    let centre = cells.points.position(cell);
    let up = surface.up(centre);
    let spokes = (cells.vertices[cell.index()].iter())
        .map(|&corner| surface.displacement(centre, vertices.points.position(corner)).reject_from_normalized(up));
    let slices = spokes.clone().zip(spokes.cycle().skip(1)).map(|(u, v)| (u.cross(v).dot(up), (u + v) / 3.0));
    let (area, moment) =
        slices.fold((0.0, DVec3::ZERO), |(area, moment), (slice, centroid)| (area + slice, moment + slice * centroid));
    (moment / area).length() / cells.area[cell.index()].sqrt()
}

fn kite_error(mesh: &Mesh) -> f64 {
    mesh.kite_sums().iter().zip(&mesh.cells.area).map(|(sum, area)| (sum / area - 1.0).abs()).fold(0.0, f64::max)
}

fn weight_error(Mesh { edges, .. }: &Mesh, edge: Id<Edge>) -> f64 {
    let scaled =
        |e: Id<Edge>, other: Id<Edge>| edges.weight(e, other) * edges.spacing[e.index()] / edges.length[other.index()];
    let stencil = edges.neighbours[edge.index()].iter().map(|entry| entry.0).filter(|&other| edges.is_interior(other));
    stencil.map(|other| (scaled(edge, other) + scaled(other, edge)).abs()).fold(0.0, f64::max)
}
