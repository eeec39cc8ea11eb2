//! Centroidal Voronoi meshes of the sphere, from the subdivided icosahedron.

use super::triangulation::Triangulation;
use super::voronoi::voronoi;
use super::{MOST_CELLS, cells_in, require_room};
use crate::error::{ensure, require_length};
use crate::{Cell, Error, Id, Mesh, sphere};
use glam::DVec3;
use std::collections::HashMap;
use std::f64::consts::PI;

/// Smoothing ends once every centre is this close to its cell's centroid, as a share of the mean spacing.
const CENTROID_TOLERANCE: f64 = 1e-4;
/// Each of Lloyd's iterations goes this many times the way to the centroid, which nearly halves their number.
const OVER_RELAXATION: f64 = 1.7;

/// A sphere of `radius` metres with 10 · 4ⁿ + 2 cells for n `subdivisions`, and f = 2Ω sin(latitude).
///
/// Twelve cells are pentagons, two of them at the poles. On the Earth, the spacing is about 7700 km / 2ⁿ.
pub fn icosahedral(subdivisions: u32, radius: f64) -> Result<Mesh, Error> {
    icosahedral_cells(subdivisions)?;
    geodesic(1 << subdivisions, radius)
}

/// As [`icosahedral`], with each side of the icosahedron cut into any number m of `parts`, and 10 m² + 2 cells.
pub fn geodesic(parts: usize, radius: f64) -> Result<Mesh, Error> {
    require_length("the radius", radius)?;
    ensure(parts > 0, "the number of parts", parts, "at least 1")?;
    require_room(geodesic_cells(parts))?;
    // Lloyd's iteration is slow to move long waves, so each level starts from a smoothed coarser one.
    let bisections = parts.trailing_zeros();
    let coarsest = Lattice::smoothed(parts >> bisections).triangulation;
    Ok(voronoi(&(0..bisections).fold(coarsest, |coarse, _| smooth(coarse.bisect())), radius))
}

/// The parts for which a [`geodesic`] mesh's cells come closest in area to hexagons that are `spacing` metres apart.
pub fn geodesic_parts(spacing: f64, radius: f64) -> Result<usize, Error> {
    require_length("the spacing", spacing)?;
    let cells = cells_in(4.0 * PI * radius * radius, spacing);
    require_room(cells.round())?;
    Ok(((cells - 2.0) / 10.0).max(1.0).sqrt().round() as usize)
}

/// The number of cells that [`geodesic`] makes. It is a float so that no request overflows.
pub fn geodesic_cells(parts: usize) -> f64 {
    10.0 * (parts as f64).powi(2) + 2.0
}

/// The number of cells that [`icosahedral`] makes.
pub fn icosahedral_cells(subdivisions: u32) -> Result<usize, Error> {
    let most = (MOST_CELLS / 10).ilog(4);
    ensure(subdivisions <= most, "the number of subdivisions", subdivisions, format!("at most {most}"))?;
    Ok(geodesic_cells(1 << subdivisions) as usize)
}

/// The two poles, and between them a belt of ten nodes that zigzags across the equator.
pub(super) fn icosahedron() -> Triangulation {
    let belt = (0..10).map(|k| sphere::point(libm::atan([0.5, -0.5][k % 2]), k as f64 * PI / 5.0));
    let (north, south) = (10, 11);
    let triangles = (0..10).step_by(2).flat_map(|k| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|step| (k + step) % 10);
        [[north, a, c], [a, b, c], [b, d, c], [south, d, b]].map(|corners| corners.map(Id::new))
    });
    Triangulation::new(belt.chain([DVec3::Z, DVec3::NEG_Z]).collect(), triangles.collect())
}

/// Lloyd's iteration. The nodes move too little for the triangulation to stop being Delaunay.
fn smooth(mut triangulation: Triangulation) -> Triangulation {
    let spacing = (8.0 * PI / (3_f64.sqrt() * triangulation.nodes.len() as f64)).sqrt();
    loop {
        let mut farthest = 0.0_f64;
        for (centroid, node) in triangulation.centroids().zip(&mut triangulation.nodes) {
            farthest = farthest.max(node.distance(centroid));
            *node = (*node + OVER_RELAXATION * (centroid - *node)).normalize();
        }
        if farthest < CENTROID_TOLERANCE * spacing {
            return triangulation;
        }
    }
}

/// The icosahedron with a triangular lattice on each face.
struct Lattice {
    parts: usize,
    triangulation: Triangulation,
    /// At [face][i][j], the node that is i steps towards the face's second corner and j towards its third.
    faces: Vec<Vec<Vec<Id<Cell>>>>,
}

impl Lattice {
    fn smoothed(parts: usize) -> Self {
        let solid = icosahedron();
        if parts == 1 {
            let faces = solid.corners.iter().map(|&[a, b, c]| vec![vec![a, c], vec![b]]).collect();
            return Self { parts, triangulation: solid, faces };
        }
        let coarse = Self::smoothed(parts.div_ceil(2));
        let (mut nodes, mut triangles, mut faces) = (Vec::new(), Vec::new(), Vec::new());
        // A node on the rim of a face is known to its other faces by its weights on the icosahedron's corners.
        let mut on_rims = HashMap::new();
        for (face, corners) in solid.corners.iter().enumerate() {
            let mut node = |i: usize, j: usize| {
                let mut add = || {
                    nodes.push(coarse.interpolate(face, [i, j].map(|steps| steps * coarse.parts), parts));
                    Id::new(nodes.len() - 1)
                };
                let steps = [parts - i - j, i, j];
                if !steps.contains(&0) {
                    return add();
                }
                let mut weights = [0; 12];
                corners.iter().zip(steps).for_each(|(corner, steps)| weights[corner.index()] = steps);
                *on_rims.entry(weights).or_insert_with(add)
            };
            let rows = Vec::from_iter((0..=parts).map(|i| Vec::from_iter((0..=parts - i).map(|j| node(i, j)))));
            for (row, next) in rows.iter().zip(&rows[1..]) {
                triangles.extend((0..next.len()).map(|j| [row[j], next[j], row[j + 1]]));
                triangles.extend((1..next.len()).map(|j| [row[j], next[j - 1], next[j]]));
            }
            faces.push(rows);
        }
        Self { parts, triangulation: smooth(Triangulation::new(nodes, triangles)), faces }
    }

    /// The point at a fractional (i, j) of a face.
    fn interpolate(&self, face: usize, numerators: [usize; 2], denominator: usize) -> DVec3 {
        let ([i, j], [u, v]) = (numerators.map(|n| n / denominator), numerators.map(|n| n % denominator));
        let corners = if u + v <= denominator {
            [(i, j, denominator - u - v), (i + 1, j, u), (i, j + 1, v)]
        } else {
            [(i + 1, j + 1, u + v - denominator), (i + 1, j, denominator - v), (i, j + 1, denominator - u)]
        };
        let weighted = (corners.into_iter().filter(|&(_, _, weight)| weight > 0))
            .map(|(i, j, weight)| weight as f64 * self.triangulation.nodes[self.faces[face][i][j].index()]);
        weighted.sum::<DVec3>().normalize()
    }
}
