//! The discrete identities on which the scheme's conservation laws rest, and the coast that culling leaves.

mod common;

use common::{closed_mesh, mesh_with_land, quick};
use omega_mesh::{Edge, Id, Mesh, Surface, generate};
use proptest::prelude::*;
use std::f64::consts::PI;

const ROUND_OFF: f64 = 1e-13;

/// A value of order one for each element, with no pattern that a mesh shares.
fn noise(index: usize) -> f64 {
    libm::sin(1e3 * (index as f64 + 0.5).sqrt())
}

/// A_v curl(F)
fn circulation(mesh: &Mesh, vertex: usize, field: impl Fn(usize) -> f64) -> f64 {
    let sign = |edge: usize| if mesh.edges.vertices[edge][0].index() == vertex { -1.0 } else { 1.0 };
    let edges = mesh.vertices.edges[vertex].iter().flatten().map(|edge| edge.index());
    edges.map(|edge| sign(edge) * mesh.edges.spacing[edge] * field(edge)).sum()
}

fn weight(mesh: &Mesh, edge: Id<Edge>, other: Id<Edge>) -> f64 {
    mesh.edges.neighbours[edge.index()].iter().filter(|entry| entry.0 == other).map(|entry| entry.1).sum()
}

proptest! {
    #![proptest_config(quick(32))]

    #[test]
    fn cells_and_triangles_tile_the_surface(mesh in closed_mesh()) {
        let (area, euler) = match mesh.surface {
            Surface::Sphere { radius } => (4.0 * PI * radius * radius, 2),
            Surface::Plane { x_period, y_period } => (x_period.unwrap() * y_period.unwrap(), 0),
        };
        prop_assert_eq!(mesh.validate().and(mesh.validate_coordinates()), Ok(()));
        prop_assert_eq!(mesh.cells.points.count() + mesh.vertices.points.count(), mesh.edges.points.count() + euler);
        prop_assert!((mesh.cells.area.sum() / area - 1.0).abs() < ROUND_OFF);
        prop_assert!((mesh.vertices.area.sum() / area - 1.0).abs() < ROUND_OFF);
    }

    #[test]
    fn kites_tile_each_cell_and_each_triangle((mesh, sea) in mesh_with_land()) {
        let mesh = mesh.cull(|cell| sea[cell.index()]);
        let mut in_cell = vec![0.0; mesh.cells.points.count()];
        for (kites, area) in mesh.vertices.cells.rows().zip(&mesh.vertices.area) {
            prop_assert!((kites.iter().map(|kite| kite.1).sum::<f64>() / area - 1.0).abs() < ROUND_OFF);
            for &(cell, kite) in kites {
                prop_assert_eq!(kite > 0.0, cell.is_some());
                cell.into_iter().for_each(|cell| in_cell[cell.index()] += kite);
            }
        }
        for (sum, area) in in_cell.iter().zip(&mesh.cells.area) {
            prop_assert!((sum / area - 1.0).abs() < ROUND_OFF);
        }
    }

    #[test]
    fn a_gradient_has_no_curl(mesh in closed_mesh()) {
        let gradient = |edge: usize| {
            let [from, to] = mesh.edges.cells[edge].map(|cell| noise(cell.unwrap().index()));
            (to - from) / mesh.edges.spacing[edge]
        };
        for vertex in 0..mesh.vertices.points.count() {
            prop_assert!(circulation(&mesh, vertex, gradient).abs() < ROUND_OFF);
        }
    }

    /// d_e w(e,e′) / l_e′ is antisymmetric.
    #[test]
    fn the_coriolis_force_does_no_work((mesh, sea) in mesh_with_land()) {
        let mesh = mesh.cull(|cell| sea[cell.index()]);
        let edges = &mesh.edges;
        let scaled = |edge: Id<Edge>, other: Id<Edge>| {
            weight(&mesh, edge, other) * edges.spacing[edge.index()] / edges.length[other.index()]
        };
        for edge in edges.points.ids() {
            for &(other, _) in &edges.neighbours[edge.index()] {
                prop_assert!((scaled(edge, other) + scaled(other, edge)).abs() < ROUND_OFF);
            }
        }
    }

    /// curl(tang(F)) is the mean of div(F) over the kites, so geostrophic modes are steady.
    #[test]
    fn the_tangential_flow_has_the_divergence_as_its_curl(mesh in closed_mesh()) {
        let Mesh { cells, edges, vertices, .. } = &mesh;
        let tangential = |edge: usize| edges.neighbours[edge].iter().map(|(other, w)| w * noise(other.index())).sum();
        let divergence = Vec::from_iter(cells.points.ids().map(|cell| {
            let flux = |&edge: &Id<Edge>| edges.outward_sign(cell, edge) * edges.length[edge.index()] * noise(edge.index());
            cells.edges[cell.index()].iter().map(flux).sum::<f64>() / cells.area[cell.index()]
        }));
        for (vertex, kites) in vertices.cells.rows().enumerate() {
            let outflow: f64 = kites.iter().map(|(cell, kite)| kite * divergence[cell.unwrap().index()]).sum();
            prop_assert!((circulation(&mesh, vertex, tangential) + outflow).abs() < ROUND_OFF * edges.spacing[0]);
        }
    }

    #[test]
    fn culling_keeps_the_sea_and_turns_coastal_normals_to_the_land((whole, sea) in mesh_with_land()) {
        let mesh = whole.cull(|cell| sea[cell.index()]);
        prop_assert_eq!(mesh.validate(), Ok(()));
        prop_assert!(mesh.edges.cells.iter().all(|cells| cells[0].is_some()));
        let kept = Vec::from_iter(whole.cells.points.ids().filter(|cell| sea[cell.index()]));
        prop_assert_eq!(kept.len(), mesh.cells.points.count());

        for (new, old) in mesh.cells.points.ids().zip(kept) {
            prop_assert_eq!(mesh.cells.area[new.index()], whole.cells.area[old.index()]);
            let corners = &mesh.cells.vertices[new.index()];
            for (slot, &edge) in mesh.cells.edges[new.index()].iter().enumerate() {
                let was = whole.cells.edges[old.index()][slot];
                let is_sea = sea[whole.cells.neighbours[old.index()][slot].unwrap().index()];
                prop_assert_eq!(mesh.edges.is_interior(edge), is_sea);

                let outward = mesh.edges.outward_sign(new, edge);
                let turn = libm::cos(mesh.edges.angle[edge.index()] - whole.edges.angle[was.index()]);
                prop_assert!((turn - outward * whole.edges.outward_sign(old, was)).abs() < ROUND_OFF);
                prop_assert_eq!(mesh.edges.vertices[edge.index()][usize::from(outward > 0.0)], corners[slot]);
                let stencil = mesh.edges.neighbours[edge.index()].len();
                let expected = if is_sea { whole.edges.neighbours[was.index()].len() } else { corners.len() - 1 };
                prop_assert_eq!(stencil, expected);
            }
        }
    }

    #[test]
    fn culling_nothing_changes_nothing(mesh in closed_mesh()) {
        prop_assert_eq!(mesh.cull(|_| true), mesh);
    }
}

#[test]
fn the_largest_sea_is_found_among_smaller_ones() {
    // Columns of land at 0, 2 and 8 leave seas that are 1, 5 and 3 columns wide.
    let plane = generate::hexagons(12, 4, 1.0).unwrap();
    let largest = plane.cull(|cell| ![0, 2, 8].contains(&(cell.index() % 12))).largest_sea();
    assert_eq!(largest, plane.cull(|cell| (3..8).contains(&(cell.index() % 12))));
}
