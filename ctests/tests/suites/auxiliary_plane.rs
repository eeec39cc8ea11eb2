//! The error norms of the auxiliary variables on the plane.

use crate::support::case::{Case, Report};
use crate::support::plane::{
    self, A, B, MESH, Place, TOLERANCE, WAVENUMBER_SQUARED, cells, edges, normal, norms, vertices,
};
use crate::support::spaces::On;
use crate::support::terms::{velocity_laplacians, weighted_laplacian};
use exec_space::Precision;
use omega_physics::FluxThickness;
use omega_physics::Quantity::*;
use std::sync::LazyLock;

static FOUND: LazyLock<Report> = LazyLock::new(|| {
    let mut case = Case::layer(&MESH, cells(Place::thickness), normal(Place::velocity));
    case.settings.thickness.flux_thickness = FluxThickness::Upwind;
    let vorticities = [NormRelVortVertex, NormPlanetVortVertex, NormRelVortEdge, NormPlanetVortEdge];
    case.run(On::All, 0, &[&[KineticEnergyCell, MeanPseudoThickEdge, FluxPseudoThickEdge][..], &vorticities].concat())
});

#[test]
fn kinetic_energy() {
    let exact = cells(|at| at.velocity().iter().map(|component| 0.5 * component * component).sum());
    norms(&FOUND[KineticEnergyCell], &exact).assert([9.94439065100e-3, 7.03403756742e-3], TOLERANCE);
}

#[test]
fn mean_thickness() {
    norms(&FOUND[MeanPseudoThickEdge], &edges(Place::thickness))
        .assert([8.90795148017e-4, 7.41722075350e-4], TOLERANCE);
}

#[test]
fn upwind_thickness() {
    norms(&FOUND[FluxPseudoThickEdge], &edges(Place::thickness))
        .assert([2.18166134247e-2, 1.71404379252e-2], TOLERANCE);
}

#[test]
fn relative_vorticity() {
    let exact = |at: Place| at.vorticity() / at.thickness();
    norms(&FOUND[NormRelVortVertex], &vertices(exact)).assert([1.85771689108e-1, 1.70080698607e-1], TOLERANCE);
    norms(&FOUND[NormRelVortEdge], &edges(exact)).assert([1.19295506806e-2, 7.79991259803e-3], TOLERANCE);
}

#[test]
fn planetary_vorticity() {
    let exact = |at: Place| at.scalar() / at.thickness();
    norms(&FOUND[NormPlanetVortVertex], &vertices(exact)).assert([8.31626192159e-4, 5.62164971654e-4], TOLERANCE);
    norms(&FOUND[NormPlanetVortEdge], &edges(exact)).assert([2.23924332422e-3, 1.53822432550e-3], TOLERANCE);
}

#[test]
fn velocity_laplacian() {
    let [laplacian, divergence, vorticity] = velocity_laplacians();
    norms(&laplacian, &plane::laplacian()).assert(plane::LAPLACIAN_NORMS, TOLERANCE);
    norms(&divergence, &(-WAVENUMBER_SQUARED * cells(Place::divergence)))
        .assert([2.49592582673e-3, 2.49592582670e-3], TOLERANCE);
    norms(&vorticity, &(-WAVENUMBER_SQUARED * vertices(Place::vorticity)))
        .assert([1.04455692965e-2, 1.04135556264e-2], TOLERANCE);
}

#[test]
fn tracer_laplacian() {
    let found = weighted_laplacian(|at| 2.0 - at.cos_x * at.cos_y).read(On::All, Precision::F64, Del2TracerCell(0));
    let exact = cells(|at| {
        let slope_squared = (A * at.sin_x * at.cos_y).powi(2) + (B * at.cos_x * at.sin_y).powi(2);
        WAVENUMBER_SQUARED * at.thickness() * at.cos_x * at.cos_y - slope_squared
    });
    norms(&found, &exact).assert([3.33467110429e-3, 2.92029237313e-3], TOLERANCE);
}
