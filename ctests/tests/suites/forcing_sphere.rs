//! The wind stress on a sphere, where east and north turn from cell to cell.

use crate::support::case::Case;
use crate::support::spaces::On;
use crate::support::sphere::assert_all_converge;
use exec_space::Precision;
use omega_mesh::sphere::DVec3;
use omega_physics::{Interpolation, Quantity, REFERENCE_DENSITY};

/// A smooth stress that vanishes at the poles, fast enough for its eastward and northward components to be smooth too.
fn calm_at_the_poles(at: DVec3) -> DVec3 {
    let (east, north) = (DVec3::Z.cross(at), DVec3::Z.reject_from(at));
    (1.0 - at.z * at.z) * (at.x * east + at.y * north)
}

/// A rigid rotation about the x axis.
fn over_the_poles(at: DVec3) -> DVec3 {
    DVec3::X.cross(at)
}

fn assert_convergence(stress: fn(DVec3) -> DVec3, projects_stress: bool) {
    assert_all_converge(|sphere| {
        let mut case = Case::at_rest(sphere.mesh.clone(), 1, 5.0);
        let cells = &sphere.mesh.cells.points;
        let component = |northward: bool| {
            let places = cells.positions().map(DVec3::normalize).zip(&cells.longitude);
            let along = |(at, longitude): (DVec3, &f64)| {
                let east = DVec3::new(-longitude.sin(), longitude.cos(), 0.0);
                stress(at).dot(if northward { at.cross(east) } else { east })
            };
            places.map(along).collect()
        };
        case.input.forcing = omega_physics::Forcing::of_wind([false, true].map(component));
        case.settings.momentum.wind.projects_stress = projects_stress;
        let compare = |(name, interpolation)| {
            (case.settings.momentum.wind.is_on, case.settings.momentum.wind.interpolation) = (true, interpolation);
            let found = case.read(On::All, Precision::F64, Quantity::NormalVelocityTend);
            (name, 2.0, found, sphere.normal(stress) / (REFERENCE_DENSITY * 5.0))
        };
        [("isotropic", Interpolation::Isotropic), ("anisotropic", Interpolation::Anisotropic)].map(compare).into()
    });
}

#[test]
fn stress_converges_on_edges_at_the_poles_too() {
    assert_convergence(calm_at_the_poles, true);
    assert_convergence(over_the_poles, true);
}

#[test]
fn the_means_of_the_components_converge_where_they_are_smooth() {
    assert_convergence(calm_at_the_poles, false);
}
