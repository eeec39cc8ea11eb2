//! The wind stress on a sphere, where east and north turn from cell to cell.

use crate::support::case::Case;
use crate::support::spaces::On;
use crate::support::sphere::assert_all_converge;
use exec_space::Precision;
use omega_mesh::sphere::DVec3;
use omega_physics::{Interpolation, Quantity, REFERENCE_DENSITY};

/// It vanishes at the poles fast enough for its eastward and northward components to be smooth.
fn stress(at: DVec3) -> DVec3 {
    let (east, north) = (DVec3::Z.cross(at), DVec3::Z.reject_from(at));
    (1.0 - at.z * at.z) * (at.x * east + at.y * north)
}

#[test]
fn stress_converges_on_edges() {
    assert_all_converge(|sphere| {
        let mut case = Case::at_rest(sphere.mesh.clone(), 1, 5.0);
        let directions: [fn(DVec3) -> DVec3; 2] = [|at| DVec3::Z.cross(at), |at| DVec3::Z.reject_from(at)];
        let component =
            |direction: fn(DVec3) -> DVec3| sphere.cells(|at| stress(at).dot(direction(at).normalize_or_zero()));
        case.input.forcing.wind_stress = Some(directions.map(|direction| component(direction).column(0).into_owned()));
        let compare = |(name, interpolation)| {
            case.settings.momentum.wind_stress = Some(interpolation);
            let found = case.read(On::Host, Precision::F64, Quantity::NormalVelocityTend);
            (name, 2.0, found, sphere.normal(stress) / (REFERENCE_DENSITY * 5.0))
        };
        [("isotropic", Interpolation::Isotropic), ("anisotropic", Interpolation::Anisotropic)].map(compare).into()
    });
}
