//! The horizontal operators on the sphere: their convergence, and the identities of TRiSK.

use crate::support::compare::{assert_cancels, largest};
use crate::support::operators::Operators;
use crate::support::random::Random;
use crate::support::spaces::On;
use crate::support::sphere::{self, SPHERES, assert_all_converge, potential, velocity};
use ndarray::Array2;

/// The edges of an icosahedral mesh do not bisect each other, which leaves first order to all but the differences
/// and means of two cells.
#[test]
fn operators_converge() {
    assert_all_converge(|on| {
        let found = Operators::apply(on.on, &on.mesh, &on.cells(potential), &on.normal(velocity));
        vec![
            ("divergence", 1.0, found.divergence, on.cells(sphere::divergence)),
            ("curl", 1.0, found.curl, on.vertices(sphere::vorticity)),
            ("gradient", 2.0, found.gradient, on.normal(sphere::potential_gradient)),
            ("tangential", 1.0, found.tangential, on.tangential(velocity)),
            ("mean", 2.0, found.mean, on.edges(potential)),
            ("isotropic", 1.0, found.isotropic, on.edges(potential)),
        ]
    });
}

#[test]
fn identities_hold_for_noise() {
    let (mesh, mut random) = (&SPHERES[1].mesh, Random(0));
    let (scalar, vector) = (random.field((mesh.cells.area.len(), 1)), random.field((mesh.edges.length.len(), 1)));
    let found = Operators::apply(On::Host, mesh, &scalar, &vector);
    let on_cells = |field: Array2<f64>| &field.column(0) * &mesh.cells.area;
    let on_edges = |field: Array2<f64>| &field.column(0) * &mesh.edges.spacing * &mesh.edges.length;

    assert_cancels("∫ ∇·F", on_cells(found.divergence.clone()));
    assert_cancels("∫ ∇×F", &found.curl.column(0) * &mesh.vertices.area);
    let by_parts = on_cells(&scalar * &found.divergence).into_iter().chain(on_edges(&vector * &found.gradient));
    assert_cancels("∫ φ ∇·F + F·∇φ", by_parts);
    assert_cancels("∫ F·F⊥", on_edges(&vector * &found.tangential));
    let curl_of_gradient = Operators::apply(On::Host, mesh, &scalar, &found.gradient).curl;
    assert!(largest(&curl_of_gradient) < 1e-13 * largest(&found.gradient) / mesh.edges.length[0]);
}
