//! The velocity at cell centres, from the normal components of known flows.

use crate::support::case::Case;
use crate::support::compare::{assert_converges, largest};
use crate::support::random::Random;
use crate::support::spaces::On;
use ndarray::{Array1, Array2};
use omega_mesh::{EARTH_RADIUS, Mesh, generate};
use omega_physics::Quantity::{VelocityMeridional, VelocityZonal};

/// The errors in the cells that have three open edges or more, and so a vector.
fn errors(mesh: &Mesh, on: On, normal: impl Fn(usize) -> f64, exact: impl Fn(usize) -> [f64; 2]) -> Vec<f64> {
    let (cells, edges) = (mesh.cells.points.count(), mesh.edges.points.count());
    let case = Case::layer(mesh, Array2::ones((cells, 1)), Array2::from_shape_fn((edges, 1), |(e, _)| normal(e)));
    let found = case.run(on, 0, &[VelocityZonal, VelocityMeridional]);
    let open = |&c: &usize| mesh.cells.neighbours[c].iter().flatten().count();
    assert!((0..cells).any(|c| (3..5).contains(&open(&c))), "the mesh has a coast");
    let error = |c| [found[VelocityZonal][[c, 0]] - exact(c)[0], found[VelocityMeridional][[c, 0]] - exact(c)[1]];
    (0..cells).filter(|c| open(c) >= 3).flat_map(error).collect()
}

#[test]
fn a_uniform_flow_on_a_plane_is_exact_up_to_the_coast() {
    let mesh = generate::hexagons(8, 8, 1e3).unwrap().cull(|cell| cell.index() % 11 > 2);
    let normal = |e: usize| 0.3 * mesh.edges.angle[e].cos() - 0.7 * mesh.edges.angle[e].sin();
    assert!(largest(&errors(&mesh, On::All, normal, |_| [0.3, -0.7])) < 1e-15);
}

#[test]
fn a_flow_along_a_strait_stays_along_it() {
    let mesh = generate::hexagons(8, 8, 1e3).unwrap();
    let strait = mesh.cull(|cell| mesh.cells.points.y[cell.index()] == mesh.cells.points.y[0]);
    let velocity = Array2::from_shape_fn((strait.edges.angle.len(), 1), |(e, _)| strait.edges.angle[e].cos());
    let found =
        Case::layer(&strait, Array2::ones((8, 1)), velocity).run(On::Host, 0, &[VelocityZonal, VelocityMeridional]);
    assert!(largest(&(&found[VelocityZonal] - 1.0)) < 1e-15 && largest(&found[VelocityMeridional]) < 1e-15);
}

/// The flow circles the x axis, and so crosses both poles. A rigid rotation would be exact, so its rate is 2 + z/a.
#[test]
fn a_sheared_rotation_over_the_poles_converges_up_to_the_coast() {
    let by_mesh = [3, 4, 5].map(|subdivisions| {
        let globe = generate::icosahedral(subdivisions, EARTH_RADIUS).unwrap();
        // Islands put nine cells in ten on a coast, of every shape.
        let mut random = Random(1);
        let mesh = globe.cull(|_| !random.chance(0.3));
        let [centres, middles] =
            [mesh.cells.points.positions().collect::<Vec<_>>(), mesh.edges.points.positions().collect()];
        let normal = |e: usize| {
            let [Some(from), Some(to)] = mesh.edges.cells[e] else { return 0.0 };
            (2.0 + middles[e].z / EARTH_RADIUS)
                * middles[e].cross((centres[to.index()] - centres[from.index()]).normalize()).x
                / EARTH_RADIUS
        };
        errors(&mesh, On::Host, normal, |c| {
            let (latitude, longitude) = (mesh.cells.points.latitude[c], mesh.cells.points.longitude[c]);
            [-latitude.sin() * longitude.cos(), longitude.sin()].map(|rigid| (2.0 + latitude.sin()) * rigid)
        })
    });
    // The largest error is no measure of order here, since a finer mesh also draws more shapes.
    let root_mean_square = by_mesh.map(|errors| Array1::from(errors).pow2().mean().unwrap().sqrt());
    assert_converges("the velocity", &root_mean_square, 1.0);
}
