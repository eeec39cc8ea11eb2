//! The error norms of the horizontal operators on the plane.

use crate::support::operators::Operators;
use crate::support::plane::{self, MESH, Place, TOLERANCE, cells, edges, normal, norms, vertices};
use crate::support::spaces::On;
use std::sync::LazyLock;

static FOUND: LazyLock<Operators> =
    LazyLock::new(|| Operators::apply(On::All, &MESH, &cells(Place::scalar), &normal(Place::velocity)));

#[test]
fn divergence() {
    norms(&FOUND.divergence, &cells(Place::divergence)).assert(plane::DIVERGENCE_NORMS, TOLERANCE);
}

#[test]
fn gradient() {
    norms(&FOUND.gradient, &plane::gradient()).assert(plane::GRADIENT_NORMS, TOLERANCE);
}

#[test]
fn curl() {
    norms(&FOUND.curl, &vertices(Place::vorticity)).assert([1.61365663570e-1, 1.61348016897e-1], TOLERANCE);
}

#[test]
fn tangential_reconstruction() {
    norms(&FOUND.tangential, &plane::tangential(Place::velocity))
        .assert([4.50897496975e-3, 4.17367308684e-3], TOLERANCE);
}

#[test]
fn mean_of_two_cells() {
    norms(&FOUND.mean, &edges(Place::scalar)).assert([2.67620815034e-3, 3.05819846152e-3], TOLERANCE);
}

#[test]
fn isotropic_interpolation() {
    norms(&FOUND.isotropic, &edges(Place::scalar)).assert([4.27909738299e-3, 4.20006767552e-3], TOLERANCE);
}
