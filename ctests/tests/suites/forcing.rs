//! The wind stress and the restoring of tracers, which act on the top layer.

use crate::support::case::Case;
use crate::support::compare::assert_field;
use crate::support::operators::Operators;
use crate::support::plane::{MESH, Place, cells, normal};
use crate::support::spaces::On;
use crate::support::stencils::Stencils;
use exec_space::Precision;
use ndarray::Array2;
use omega_physics::Quantity::*;
use omega_physics::{Interpolation, REFERENCE_DENSITY, Restoring};

#[test]
fn stress_is_projected_on_edges() {
    let mut case = Case::at_rest(MESH.clone(), 2, 5.0);
    let stress = [0, 1].map(|axis| cells(|at| at.velocity()[axis]));
    case.input.forcing = omega_physics::Forcing::of_wind(stress.each_ref().map(|values| values.column(0).into_owned()));
    let [x, y] = stress.map(|values| Operators::apply(On::Host, &MESH, &values, &normal(Place::velocity)));
    for (on, interpolation, eastward, northward) in [
        (On::All, Interpolation::Isotropic, x.isotropic, y.isotropic),
        (On::Host, Interpolation::Anisotropic, x.mean, y.mean),
    ] {
        (case.settings.momentum.wind.is_on, case.settings.momentum.wind.interpolation) = (true, interpolation);
        let along = normal(|_| [1.0, 0.0]) * eastward + normal(|_| [0.0, 1.0]) * northward;
        assert_field("τ/(ρ₀h)", &case.read(on, Precision::F64, NormalVelocityTend), 1e-14, |e, k| {
            if k == 0 { along[[e, 0]] / (REFERENCE_DENSITY * 5.0) } else { 0.0 }
        });
    }
}

#[test]
fn land_does_not_calm_the_wind() {
    let mut case = Case::at_rest(MESH.clone(), 1, 5.0);
    let mut stress = [0.1, -0.2].map(|value| cells(|_| value).column(0).into_owned());
    for cell in (0..stress[0].len()).step_by(5) {
        (case.input.vertical.wet[cell], stress[0][cell], stress[1][cell]) = (0..0, 0.0, f64::NAN);
    }
    case.input.forcing = omega_physics::Forcing::of_wind(stress);
    case.settings.momentum.wind.is_on = true;
    let exact = normal(|_| [0.1, -0.2]) / (REFERENCE_DENSITY * 5.0);
    assert_field("τ/(ρ₀h)", &case.read(On::Host, Precision::F64, NormalVelocityTend), 1e-14, |e, k| {
        Stencils(&case.input).placeholder(NormalVelocityTend, e, k).unwrap_or(exact[[e, k]])
    });
}

#[test]
fn only_listed_tracers_are_restored_and_each_once() {
    let (mut case, target) = (Case::at_rest(MESH.clone(), 2, 5.0), cells(Place::thickness));
    for name in ["Free", "Restored"] {
        case.add_tracer(name, Array2::from_elem((target.len(), 2), 0.5));
        case.input.state.tracers.last_mut().unwrap().restoring_target = Some(target.column(0).into_owned());
    }
    case.settings.sources.restoring = Some(Restoring { tracers: vec!["Restored".into(); 2], piston_velocity: 1e-5 });
    let found = case.run(On::All, 0, &[TracerTend(0), TracerTend(1)]);
    assert!(found[TracerTend(0)].iter().all(|&tendency| tendency == 0.0));
    assert_field(
        "restoring",
        &found[TracerTend(1)],
        1e-15,
        |c, k| if k == 0 { 1e-5 * (target[[c, 0]] - 0.5) } else { 0.0 },
    );
}
