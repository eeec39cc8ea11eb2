//! The mesh that is dual to a triangulation of the sphere.

use super::triangulation::Triangulation;
use super::{points, trisk};
use crate::{Cells, Edges, Mesh, Surface, Table, Vertices, sphere};
use glam::DVec3;
use ndarray::Array1;
use std::iter::zip;

/// Cells and triangles take their areas from the kites, so that both tile the sphere alike.
pub(super) fn voronoi(triangulation: &Triangulation, radius: f64) -> Mesh {
    let Triangulation { nodes, corners, sides, ends, adjacent } = triangulation;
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

    let distance = |[from, to]: [DVec3; 2]| radius * sphere::arc(from, to);
    let cell_pairs = || ends.iter().map(|&ends| triangulation.at(ends));
    let mut mesh = Mesh {
        surface,
        cells: Cells {
            points: points(surface, nodes),
            area: Array1::default(0),
            density: Array1::ones(nodes.len()),
            edges: fans.rows().map(|fan| fan.iter().map(|&(edge, _, _)| edge)).collect(),
            neighbours: fans.rows().map(|fan| fan.iter().map(|&(_, cell, _)| Some(cell))).collect(),
            vertices: fans.rows().map(|fan| fan.iter().map(|&(_, _, vertex)| vertex)).collect(),
        },
        edges: Edges {
            points: points(surface, &midpoints),
            spacing: cell_pairs().map(distance).collect(),
            length: adjacent.iter().map(|adjacent| distance(adjacent.map(|vertex| centres[vertex.index()]))).collect(),
            angle: zip(cell_pairs(), &midpoints).map(|([a, b], &at)| sphere::angle_from_east(at, b - a)).collect(),
            cells: ends.iter().map(|ends| ends.map(Some)).collect(),
            vertices: adjacent.clone(),
            neighbours: Table::default(),
        },
        vertices: Vertices {
            points: points(surface, &centres),
            area: kites.rows().map(|kites| kites.iter().map(|kite| kite.1).sum()).collect(),
            cells: kites,
            edges: sides.iter().map(|sides| sides.map(Some)).collect(),
        },
    };
    mesh.cells.area = mesh.kite_sums().into();
    mesh.edges.neighbours = trisk::stencils(&mesh);
    mesh.rotate_with_earth();
    mesh
}
