//! The Hilbert order is a permutation, and puts neighbours close together whatever order they came in.

mod common;

use common::{mesh_with_land, quick};
use omega_mesh::{Id, Mesh, Ordering, Points, generate};
use proptest::prelude::*;

fn is_permutation_with_the_halo_last<L: Copy + Ord>(order: &[Id<L>], points: &Points<L>) -> bool {
    let mut sorted = order.to_vec();
    let (owned, halo) = sorted.split_at_mut(points.owned);
    owned.sort();
    halo.sort();
    sorted.into_iter().eq(points.ids())
}

/// Renumbers what the ordering reads of the cells, in steps of a prime that puts neighbours far apart.
fn shuffled(mut mesh: Mesh) -> Mesh {
    let count = mesh.cells.points.count();
    let sources = || (0..count).map(move |cell| cell * 7919 % count);
    let cells = &mut mesh.cells;
    for coordinate in [&mut cells.points.x, &mut cells.points.y, &mut cells.points.z] {
        *coordinate = sources().map(|cell| coordinate[cell]).collect();
    }
    cells.edges = sources().map(|cell| cells.edges[cell].to_vec()).collect();
    cells.vertices = sources().map(|cell| cells.vertices[cell].to_vec()).collect();
    mesh
}

/// For each run of 256 cells in the order, how many of its edges it shares with other runs.
fn perimeters(mesh: &Mesh, order: &Ordering) -> Vec<usize> {
    let perimeters = order.cells.chunks_exact(256).map(|run| {
        let mut edges = Vec::from_iter(run.iter().flat_map(|cell| &mesh.cells.edges[cell.index()]));
        edges.sort();
        edges.chunk_by(|a, b| a == b).filter(|sides| sides.len() == 1).count()
    });
    perimeters.collect()
}

proptest! {
    #![proptest_config(quick(32))]

    #[test]
    fn every_element_appears_once_and_the_halo_last((mesh, sea) in mesh_with_land(), owned in 0.0..1.0_f64) {
        let mut mesh = mesh.cull(|cell| sea[cell.index()]);
        for count in [&mut mesh.cells.points.owned, &mut mesh.edges.points.owned, &mut mesh.vertices.points.owned] {
            *count = (owned * *count as f64).round() as usize;
        }
        let order = Ordering::hilbert(&mesh);
        prop_assert!(is_permutation_with_the_halo_last(&order.cells, &mesh.cells.points));
        prop_assert!(is_permutation_with_the_halo_last(&order.edges, &mesh.edges.points));
        prop_assert!(is_permutation_with_the_halo_last(&order.vertices, &mesh.vertices.points));
    }
}

/// A square of 16 × 16 hexagons has a perimeter of 126 edges, and 256 scattered ones have 1536.
#[test]
fn runs_of_cells_are_compact_patches() {
    for mesh in [generate::hexagons(100, 90, 1.0), generate::icosahedral(5, 1.0)] {
        let mesh = shuffled(mesh.unwrap());
        let perimeters = perimeters(&mesh, &Ordering::hilbert(&mesh));
        assert!(perimeters.iter().all(|&perimeter| perimeter < 2 * 126), "{perimeters:?}");
    }
}

/// A clean cut across these channels crosses 8 edges, and a run has two ends.
#[test]
fn a_channel_is_ordered_from_end_to_end() {
    for (nx, ny) in [(400, 4), (4, 400)] {
        let mesh = shuffled(generate::hexagons(nx, ny, 1.0).unwrap());
        let perimeters = perimeters(&mesh, &Ordering::hilbert(&mesh));
        assert!(perimeters.iter().all(|&perimeter| perimeter <= 4 * 8), "{perimeters:?}");
    }
}

#[test]
fn the_curve_does_not_jump_between_the_faces_of_the_cube() {
    let mesh = generate::icosahedral(4, 1.0).unwrap();
    let centres = Vec::from_iter(mesh.cells.points.positions());
    let cells = Ordering::hilbert(&mesh).cells;
    let steps = cells.iter().zip(cells.iter().cycle().skip(1)).map(|(a, b)| centres[a.index()] - centres[b.index()]);
    let longest = steps.map(|step| step.length()).fold(0.0, f64::max);
    assert!(longest < 4.0 * mesh.edges.spacing.mean().unwrap(), "{longest}");
}

#[test]
fn edges_and_vertices_follow_their_first_cell() {
    let mesh = shuffled(generate::icosahedral(2, 1.0).unwrap());
    let order = Ordering::hilbert(&mesh);
    let first_cell = |has: &dyn Fn(usize) -> bool| order.cells.iter().position(|cell| has(cell.index()));
    assert!(order.edges.is_sorted_by_key(|edge| first_cell(&|cell| mesh.cells.edges[cell].contains(edge))));
    assert!(order.vertices.is_sorted_by_key(|vertex| first_cell(&|cell| mesh.cells.vertices[cell].contains(vertex))));
}

#[test]
fn elements_of_no_cell_come_last() {
    let mut mesh = generate::hexagons(4, 4, 1.0).unwrap();
    mesh.cells.edges = mesh.cells.edges.rows().map(|row| row.iter().copied().filter(|edge| edge.index() > 0)).collect();
    let order = Ordering::hilbert(&mesh);
    assert!(is_permutation_with_the_halo_last(&order.edges, &mesh.edges.points));
    assert_eq!(order.edges.last(), Some(&Id::new(0)));
}

#[test]
fn without_coordinates_the_cells_keep_their_order() {
    for mesh in [generate::hexagons(6, 4, 1.0).unwrap(), generate::icosahedral(1, 1.0).unwrap()] {
        for value in [0.0, f64::NAN, f64::INFINITY] {
            let mut mesh = mesh.clone();
            let points = &mut mesh.cells.points;
            [&mut points.x, &mut points.y, &mut points.z].into_iter().for_each(|coordinate| coordinate.fill(value));
            assert!(Ordering::hilbert(&mesh).cells.into_iter().eq(mesh.cells.points.ids()));
        }
    }
}
