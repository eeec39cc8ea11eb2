//! Centroidal Voronoi meshes of the sphere whose resolution varies.

use super::icosahedral::icosahedron;
use super::triangulation::Triangulation;
use super::voronoi::voronoi;
use super::{cells_in, relax, require_room};
use crate::{EARTH_RADIUS, Error, Id, Mesh, Spacing, sphere};
use glam::DVec3;
use ndarray::Array1;
use spade::{DelaunayTriangulation, Point2, Triangulation as _};

/// Lloyd's iterations on the scattered mesh, and after each bisection. A third bisection would leave the cells beside
/// pentagons and heptagons a fifth off their size.
const ITERATIONS: [usize; 3] = [200, 40, 16];

/// The Earth in cells that are `spacing` apart, with f = 2Ω sin(latitude).
///
/// A scattered mesh of a wider spacing is smoothed, then bisected and smoothed again. Bisection adds only hexagons.
pub fn variable(spacing: &Spacing) -> Result<Mesh, Error> {
    let widened = |bisections: usize| move |point: DVec3| spacing.at(point) / EARTH_RADIUS * f64::from(1 << bisections);
    let widest = EARTH_RADIUS * widest_spacing(&widened(0))?;
    let bisections = (1..ITERATIONS.len()).filter(|level| widest * f64::from(1 << level) <= Spacing::COARSEST).count();

    let mut triangulation = scatter(&widened(bisections));
    for (level, &iterations) in ITERATIONS[..=bisections].iter().enumerate() {
        if level > 0 {
            triangulation = triangulation.bisect();
        }
        relax::lloyd(&mut triangulation, &widened(bisections - level), iterations);
    }
    relax::narrow_angles(&mut triangulation);

    let mut mesh = voronoi(&triangulation, EARTH_RADIUS);
    // MPAS's density is 1 where the cells are smallest.
    let wanted = Array1::from_iter(triangulation.nodes.iter().map(|&node| spacing.at(node)));
    let finest = wanted.fold(f64::INFINITY, |least, &spacing| least.min(spacing));
    mesh.cells.density = wanted.mapv(|spacing| libm::pow(finest / spacing, 4.0));
    Ok(mesh)
}

/// Returns about the widest spacing. It refuses one that asks for too many cells as soon as their count shows that.
fn widest_spacing(spacing: &impl Fn(DVec3) -> f64) -> Result<f64, Error> {
    let (mut cells, mut checked, mut widest) = (0.0, 0.0, 0.0_f64);
    for (centre, share) in tiles(spacing, 3.0) {
        (cells, widest) = (cells + share, widest.max(spacing(centre)));
        if cells > 1.1 * checked {
            require_room(cells.ceil())?;
            checked = cells;
        }
    }
    Ok(widest)
}

/// A point wherever the running sum of the tiles' cells passes a whole number. Any part of the sphere thus has its
/// share of points from the start, and smoothing need only move them locally.
fn scatter(spacing: &impl Fn(DVec3) -> f64) -> Triangulation {
    let mut fraction = 0.5;
    let seeds = tiles(spacing, 0.6).filter_map(|(centre, share)| {
        fraction += share;
        (fraction >= 1.0).then(|| {
            fraction -= 1.0;
            centre
        })
    });
    delaunay(seeds.collect())
}

/// The icosahedron's faces, quartered until their sides are under `size` times the spacing, with neighbours in the
/// list close on the sphere. Each gives its centre, and the number of cells that it has room for.
fn tiles(spacing: &impl Fn(DVec3) -> f64, size: f64) -> impl Iterator<Item = (DVec3, f64)> {
    let solid = icosahedron();
    let mut pending = Vec::from_iter(solid.corners.iter().map(|&corners| solid.at(corners)));
    std::iter::from_fn(move || {
        loop {
            let [a, b, c] = pending.pop()?;
            let centre = (a + b + c).normalize();
            let wanted = spacing(centre);
            if a.distance(b) < size * wanted {
                return Some((centre, cells_in(sphere::triangle_area([a, b, c]), wanted)));
            }
            let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| sphere::midpoint(from, to));
            pending.extend([[ca, bc, c], [ab, b, bc], [bc, ca, ab], [a, ab, ca]]);
        }
    })
}

/// A stereographic projection keeps circles, and so Delaunay triangles. The last node is its pole, which lies at
/// infinity and is joined to the convex hull.
fn delaunay(nodes: Vec<DVec3>) -> Triangulation {
    let (&pole, others) = nodes.split_last().expect("the coarsest spacing leaves several nodes");
    let (x, y) = pole.any_orthonormal_pair();
    // The image is seen from inside the sphere, so one axis is mirrored.
    let project = |&node: &DVec3| {
        let scale = 1.0 / node.distance_squared(pole);
        spade::mitigate_underflow(Point2::new(scale * node.dot(x), -scale * node.dot(y)))
    };
    let plane = DelaunayTriangulation::<Point2<f64>>::bulk_load_stable(others.iter().map(project).collect())
        .expect("no other node is at the pole");
    let inner = plane.inner_faces().map(|face| face.vertices().map(|vertex| vertex.index()));
    let outer = plane.convex_hull().map(|side| [side.from().index(), side.to().index(), others.len()]);
    let corners = inner.chain(outer).map(|corners| corners.map(Id::new)).collect();
    Triangulation::new(nodes, corners)
}
