//! Centroidal Voronoi meshes of the sphere, from the bisected icosahedron.

use super::triangulation::Triangulation;
use super::{MOST_CELLS, points, require_room, trisk};
use crate::error::require_length;
use crate::{Cells, EARTH_ROTATION_RATE, Edges, Error, Id, Mesh, Surface, Table, Vertices, sphere};
use glam::DVec3;
use ndarray::Array1;
use std::f64::consts::PI;

/// Smoothing ends once every centre is this close to its cell's centroid, as a share of the mean spacing.
const CENTROID_TOLERANCE: f64 = 1e-4;
/// Each of Lloyd's iterations goes this many times the way to the centroid, which nearly halves their number.
const OVER_RELAXATION: f64 = 1.7;

/// A sphere of `radius` metres with 10 · 4ⁿ + 2 cells for n `subdivisions`, and f = 2Ω sin(latitude).
///
/// Twelve cells are pentagons, two of them at the poles. On the Earth, the spacing is about 7700 km / 2ⁿ.
pub fn icosahedral(subdivisions: u32, radius: f64) -> Result<Mesh, Error> {
    require_length("the radius", radius)?;
    require_room(icosahedral_cells(subdivisions)? as f64)?;
    // Lloyd's iteration is slow to move long waves, so each level starts from a smoothed coarser one.
    let triangulation = (0..subdivisions).fold(icosahedron(), |coarse, _| smooth(coarse.bisect()));
    let mut mesh = voronoi(&triangulation, radius);
    mesh.set_coriolis(|position| 2.0 * EARTH_ROTATION_RATE * position.z / radius);
    Ok(mesh)
}

/// The number of cells that [`icosahedral`] makes.
pub fn icosahedral_cells(subdivisions: u32) -> Result<usize, Error> {
    let most = (MOST_CELLS / 10).ilog(4);
    if subdivisions > most {
        return Err(Error::parameter("the number of subdivisions", subdivisions, format!("at most {most}")));
    }
    Ok(10 * 4_usize.pow(subdivisions) + 2)
}

/// The two poles, and between them a belt of ten nodes that zigzags across the equator.
fn icosahedron() -> Triangulation {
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

/// The dual mesh. Cells and triangles take their areas from the kites, so that both tile the sphere alike.
fn voronoi(triangulation: &Triangulation, radius: f64) -> Mesh {
    let Triangulation { nodes, corners, sides, ends, flanks } = triangulation;
    let surface = Surface::Sphere { radius };
    let (centres, midpoints) = (triangulation.circumcentres(), Vec::from_iter(triangulation.midpoints()));
    let fans = triangulation.fans();

    let kites = corners.iter().zip(sides).zip(&centres).map(|((corners, sides), &centre)| {
        [0, 1, 2].map(|slot| {
            let node = nodes[corners[slot].index()];
            let [before, after] = [slot, (slot + 1) % 3].map(|slot| midpoints[sides[slot].index()]);
            let area = sphere::triangle_area([node, after, centre]) + sphere::triangle_area([node, centre, before]);
            (Some(corners[slot]), radius * radius * area)
        })
    });
    let kites: Table<_> = kites.collect();
    let mut cell_area = Array1::zeros(nodes.len());
    for (cell, kite) in corners.iter().flatten().zip(kites.rows().flatten()) {
        cell_area[cell.index()] += kite.1;
    }

    let distance = |[from, to]: [DVec3; 2]| radius * sphere::arc(from, to);
    let cell_pairs = || ends.iter().map(|&ends| triangulation.at(ends));
    let mut mesh = Mesh {
        surface,
        cells: Cells {
            points: points(surface, nodes),
            area: cell_area,
            density: Array1::ones(nodes.len()),
            edges: fans.rows().map(|fan| fan.iter().map(|&(edge, _, _)| edge)).collect(),
            neighbours: fans.rows().map(|fan| fan.iter().map(|&(_, cell, _)| Some(cell))).collect(),
            vertices: fans.rows().map(|fan| fan.iter().map(|&(_, _, vertex)| vertex)).collect(),
        },
        edges: Edges {
            points: points(surface, &midpoints),
            spacing: cell_pairs().map(distance).collect(),
            length: flanks.iter().map(|flanks| distance(flanks.map(|vertex| centres[vertex.index()]))).collect(),
            angle: cell_pairs()
                .zip(&midpoints)
                .map(|([from, to], &at)| sphere::angle_from_east(at, to - from))
                .collect(),
            cells: ends.iter().map(|ends| ends.map(Some)).collect(),
            vertices: flanks.clone(),
            neighbours: Table::default(),
        },
        vertices: Vertices {
            points: points(surface, &centres),
            area: kites.rows().map(|kites| kites.iter().map(|kite| kite.1).sum()).collect(),
            cells: kites,
            edges: sides.iter().map(|sides| sides.map(Some)).collect(),
        },
    };
    mesh.edges.neighbours = trisk::stencils(&mesh);
    mesh
}
