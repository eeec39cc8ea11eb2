//! Generated meshes against exact geometry and exact flows.

use libm::{cos, sin};
use omega_mesh::sphere::{self, DVec3};
use omega_mesh::{EARTH_RADIUS, EARTH_ROTATION_RATE, Error, Id, Mesh, generate};
use std::f64::consts::{PI, TAU};

/// The L∞ and L2 errors, relative to the exact values, of the tangential velocity that TRiSK gives for a flow.
/// `flow` gives the eastward and northward velocity at an edge.
fn reconstruction_errors(Mesh { edges, .. }: &Mesh, flow: impl Fn(usize) -> [f64; 2]) -> [f64; 2] {
    let along = |edge: usize, turn: f64| {
        let ([east, north], angle) = (flow(edge), edges.angle[edge] + turn);
        east * cos(angle) + north * sin(angle)
    };
    let norms = |value: &dyn Fn(usize) -> f64| {
        let all = 0..edges.points.count();
        let squares: f64 = all.clone().map(|edge| edges.spacing[edge] * edges.length[edge] * value(edge).powi(2)).sum();
        [all.map(|edge| value(edge).abs()).fold(0.0, f64::max), squares.sqrt()]
    };
    let exact = |edge| along(edge, PI / 2.0);
    let trisk =
        |edge: usize| edges.neighbours[edge].iter().map(|(other, w)| w * along(other.index(), 0.0)).sum::<f64>();
    let (error, scale) = (norms(&|edge| trisk(edge) - exact(edge)), norms(&exact));
    [error[0] / scale[0], error[1] / scale[1]]
}

#[test]
fn hexagons_are_numbered_by_rows_and_wrap_round() {
    let mesh = generate::hexagons(4, 4, 2.0).unwrap();
    assert_eq!(mesh.cells.neighbours[0], [1, 4, 7, 3, 15, 12].map(|cell| Some(Id::new(cell))));
    assert_eq!(mesh.cells.neighbours[7], [4, 8, 11, 6, 3, 0].map(|cell| Some(Id::new(cell))));
    assert_eq!(mesh.cells.edges[0], [0, 1, 2, 9, 46, 38].map(Id::new));
    assert_eq!(mesh.cells.vertices[0], [0, 1, 6, 31, 30, 25].map(Id::new));
    assert_eq!([mesh.cells.points.x[7], mesh.cells.points.y[7]], [7.0, 3_f64.sqrt()]);
    assert_eq!([mesh.vertices.points.x[15], mesh.edges.points.x[23]], [7.0, 6.5]);

    // Round cell 0, then round cell 1.
    let (stencil, weights): (Vec<_>, Vec<_>) = mesh.edges.neighbours[0].iter().copied().unzip();
    assert_eq!(stencil, [1, 2, 9, 46, 38, 37, 41, 3, 4, 5].map(Id::new));
    for (weight, share) in weights.into_iter().zip([2.0, 1.0, 0.0, 1.0, 2.0, 2.0, 1.0, 0.0, 1.0, 2.0]) {
        assert!((weight * 6.0 * 3_f64.sqrt() - share).abs() <= 1e-15 * share, "{weight}");
    }
}

/// The norms are those that Omega's own test of the operator asserts.
#[test]
fn hexagons_reconstruct_a_wave_as_omega_does() {
    let mesh = generate::hexagons(48, 48, 1.0 / 48.0).unwrap();
    let errors = reconstruction_errors(&mesh, |edge| {
        let (a, b) = (TAU * mesh.edges.points.x[edge], TAU * mesh.edges.points.y[edge] / 0.75_f64.sqrt());
        [sin(a) * cos(b), cos(a) * sin(b)]
    });
    for (error, expected) in errors.into_iter().zip([4.50897496975e-3, 4.17367308684e-3]) {
        assert!((error / expected - 1.0).abs() < 1e-9, "{error}");
    }
}

/// TRiSK is of first order at the pentagons and of second order elsewhere.
#[test]
fn a_solid_rotation_is_reconstructed_better_with_each_subdivision() {
    let errors = [2, 3, 4, 5].map(|subdivisions| {
        let mesh = generate::icosahedral(subdivisions, EARTH_RADIUS).unwrap();
        let (points, tilt) = (&mesh.edges.points, 0.7);
        // Williamson et al. (1992), case 1.
        reconstruction_errors(&mesh, |edge| {
            let (latitude, longitude) = (points.latitude[edge], points.longitude[edge]);
            [cos(latitude) * cos(tilt) + sin(latitude) * cos(longitude) * sin(tilt), -sin(longitude) * sin(tilt)]
        })
    });
    assert!(errors.iter().all(|[largest, _]| *largest < 0.05), "{errors:?}");
    assert!(errors.windows(2).all(|pair| pair[1][1] < 0.6 * pair[0][1]), "{errors:?}");
}

#[test]
fn the_icosahedron_gives_a_regular_dodecahedron() {
    let mesh = generate::icosahedral(0, 2.0).unwrap();
    let all_are = |values: &ndarray::Array1<f64>, exact: f64| values.iter().all(|value| (value - exact).abs() < 1e-14);
    assert!(all_are(&mesh.cells.area, 16.0 * PI / 12.0));
    assert!(all_are(&mesh.vertices.area, 16.0 * PI / 20.0));
    assert!(all_are(&mesh.edges.spacing, 2.0 * libm::atan(2.0)));
    assert!(all_are(&mesh.edges.length, 2.0 * libm::asin(2.0 / 3.0)));
}

#[test]
fn the_sphere_is_a_centroidal_voronoi_mesh_in_the_orientation_of_mpas() {
    let Mesh { cells, edges, vertices, .. } = generate::icosahedral(4, 1.0).unwrap();
    let (centres, corners) = (Vec::from_iter(cells.points.positions()), Vec::from_iter(vertices.points.positions()));
    assert_eq!(centres.len(), 2562);
    assert_eq!(cells.edges.rows().filter(|ring| ring.len() != 6).map(<[_]>::len).collect::<Vec<_>>(), [5; 12]);

    for (edge, at) in edges.points.positions().enumerate() {
        let [first, second] = edges.cells[edge].map(|cell| centres[cell.unwrap().index()]);
        let [tail, head] = edges.vertices[edge].map(|vertex| corners[vertex.index()]);
        assert!([tail, head, at].iter().all(|point| (point.distance(first) - point.distance(second)).abs() < 1e-13));
        assert!(at.cross(second - first).dot(head - tail) > 0.0);
        assert!(edges.length[edge] > 0.35 * edges.spacing[edge]);
    }
    for (cell, ring) in cells.vertices.rows().enumerate() {
        let slices = (0..ring.len())
            .map(|slot| [centres[cell], corners[ring[slot].index()], corners[ring[(slot + 1) % ring.len()].index()]]);
        let moment: DVec3 =
            slices.clone().map(|slice| sphere::triangle_area(slice) * slice.iter().sum::<DVec3>()).sum();
        assert!((slices.map(sphere::triangle_area).sum::<f64>() / cells.area[cell] - 1.0).abs() < 1e-12);
        assert!(moment.normalize().distance(centres[cell]) < 2e-4 * cells.area[cell].sqrt());
    }
    for (vertex, &corner) in corners.iter().enumerate() {
        let (latitude, longitude) = (vertices.points.latitude[vertex], vertices.points.longitude[vertex]);
        assert!(sphere::point(latitude, longitude).distance(corner) < 1e-14 && (0.0..TAU).contains(&longitude));
        assert!((vertices.points.coriolis[vertex] / EARTH_ROTATION_RATE - 2.0 * sin(latitude)).abs() < 1e-14);
    }
}

#[test]
fn bad_sizes_are_refused_by_name() {
    for (result, culprit) in [
        (generate::hexagons(2, 4, 1.0), "along x is 2"),
        (generate::hexagons(4, 2, 1.0), "along y is 2"),
        (generate::hexagons(4, 5, 1.0), "along y is 5"),
        (generate::hexagons(4, 4, 0.0), "spacing is 0"),
        (generate::hexagons(4, 4, f64::NAN), "spacing is NaN"),
        (generate::hexagons(usize::MAX, usize::MAX - 1, 1.0), "cells is 3.4e38"),
        (generate::icosahedral(2, -1.0), "radius is -1"),
        (generate::icosahedral(14, 1.0), "subdivisions is 14"),
        (generate::icosahedral(u32::MAX, 1.0), "subdivisions is 4294967295"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(culprit), "{message}");
    }
    assert!(matches!(omega_mesh::require_memory("a mesh", 1e30), Err(Error::Memory { .. })));
}
