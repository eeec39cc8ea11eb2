//! The steppers' orders in time, restarts, and prescribed states.

use crate::support::case::{Case, STEPPERS, shallow_water};
use crate::support::compare::{assert_converges, assert_field, largest, orders};
use crate::support::rugged::{CASE, LAYERS, REPORT, UNIFORM, ocean};
use crate::support::spaces::{On, assert_same_bits};
use crate::support::sphere::{self, SPHERES, sample};
use crate::support::stencils::Stencils;
use ndarray::Array2;
use omega_mesh::{EARTH_RADIUS, generate};
use omega_physics::Quantity::*;
use omega_physics::{FILL, Prescribed, PrescribedVelocity};
use std::f64::consts::{PI, TAU};

/// The order of accuracy of each of the [`STEPPERS`].
const ORDERS: [f64; 3] = [1.0, 2.0, 4.0];

/// The gradient of cos kx is an eigenmode of the friction, whose viscosity is chosen to give ∂u/∂t = −u/2.
#[test]
fn decay_has_each_order() {
    let (mesh, wavenumber) = (generate::hexagons(4, 4, 1.0).unwrap(), TAU / 4.0);
    let potential = sample(&mesh.cells.points, |at| (wavenumber * at.x).cos());
    let mut case = Case::at_rest(mesh, 1, 1.0);
    let grid = Stencils(&case.input);
    let mode = Array2::from_shape_fn((48, 1), |(e, k)| grid.grad(|c, k| potential[[c, k]], e, k));
    let eigenvalue = 4.0 / 3.0 * (wavenumber.cos() + 2.0 * (0.5 * wavenumber).cos() - 3.0);
    (case.input.state.velocity, case.settings.momentum.friction.harmonic) = (mode.clone(), -0.5 / eigenvalue);

    for (stepper, order) in STEPPERS.into_iter().zip(ORDERS) {
        let errors = [5, 10].map(|steps| {
            (case.settings.stepper, case.settings.time_step) = (stepper, 1.0 / steps as f64);
            let found = case.run(On::all_if(steps == 5), steps, &[NormalVelocity]);
            largest(&(&found[NormalVelocity] - (-0.5_f64).exp() * &mode))
        });
        assert!(orders(&errors).all(|found| (found - order).abs() < 0.1), "{stepper:?}: {errors:?}");
    }
}

/// The differences between the runs shrink as the errors do.
#[test]
fn waves_and_tracers_have_each_order() {
    let mut case = SPHERES[0].case();
    case.input.state.velocity *= 0.3;
    case.add_tracer("Dye", SPHERES[0].cells(sphere::vorticity));
    case.settings = shallow_water();
    case.settings.tracers.horizontal_advection = true;
    for (stepper, order) in STEPPERS.into_iter().zip(ORDERS) {
        let runs = [16, 32, 64].map(|steps| {
            (case.settings.stepper, case.settings.time_step) = (stepper, 0.1 / steps as f64);
            case.run(On::Host, steps, &case.state())
        });
        for quantity in case.state() {
            let differences = [0, 1].map(|run| largest(&(&runs[run][quantity] - &runs[run + 1][quantity])));
            assert_converges(&format!("{stepper:?}, {quantity:?}"), &differences, order);
        }
    }
}

/// Without flow, a step leaves none, all and a third of a layer's departure from its target.
#[test]
fn layers_approach_their_targets() {
    for (stepper, remainder) in STEPPERS.into_iter().zip([0.0, 1.0, 1.0 / 3.0]) {
        let mut case = Case::at_rest(generate::hexagons(3, 4, 1e3).unwrap(), 3, 10.0);
        let departure = ndarray::arr1(&[1.0, -3.0, 2.0]);
        case.input.state.thickness += &departure;
        (case.settings.stepper, case.settings.thickness.vertical_advection) = (stepper, true);
        let found = case.run(On::Host, 1, &[PseudoThickness]);
        assert_field("h", &found[PseudoThickness], 1e-15, |_, k| 10.0 + remainder * departure[k]);
    }
}

#[test]
fn the_state_is_all_that_a_step_carries_on() {
    for stepper in STEPPERS {
        let mut case = CASE.clone();
        case.settings.stepper = stepper;
        let [halfway, whole] = [3, 6].map(|steps| case.run(On::Host, steps, &case.state()));
        let state = &mut case.input.state;
        (state.thickness, state.velocity) = (halfway[PseudoThickness].clone(), halfway[NormalVelocity].clone());
        state.tracers.iter_mut().enumerate().for_each(|(n, tracer)| tracer.values = halfway[Tracer(n)].clone());
        assert_same_bits("restarted", case.run(On::Host, 3, &case.state()).as_ref(), whole.as_ref());
    }
}

#[test]
fn prescribed_initial_state_stays() {
    for stepper in STEPPERS {
        let mut case = ocean(1, LAYERS, 3);
        case.settings.stepper = stepper;
        case.settings.prescribed = Prescribed { thickness: true, velocity: Some(PrescribedVelocity::Initial) };
        let found = case.run(On::Host, 3, &case.state());
        assert_eq!(
            (&found[PseudoThickness], &found[NormalVelocity]),
            (&REPORT[PseudoThickness], &REPORT[NormalVelocity])
        );
        assert_ne!(found[Tracer(0)], REPORT[Tracer(0)]);
        assert!(found[Tracer(UNIFORM)].iter().all(|&value| value == FILL || (value - 1.0).abs() < 1e-14));
    }
}

/// The period of the deformational flows, in s.
const PERIOD: f64 = 12.0 * 86400.0;

fn deformed(flow: PrescribedVelocity) -> Case {
    let mut case = Case::at_rest(generate::icosahedral(2, EARTH_RADIUS).unwrap(), 1, 1.0);
    case.add_tracer("Dye", sample(&case.input.mesh.cells.points, |at| sphere::potential(at / EARTH_RADIUS)));
    (case.settings.thickness.horizontal_advection, case.settings.tracers.horizontal_advection) = (true, true);
    case.settings.prescribed = Prescribed { thickness: false, velocity: Some(flow) };
    case
}

/// Lauritzen et al. (2012).
#[test]
fn prescribed_flows_have_the_time_of_the_state() {
    for (flow, stepper) in [PrescribedVelocity::NonDivergent, PrescribedVelocity::Divergent]
        .into_iter()
        .flat_map(|flow| STEPPERS.map(|stepper| (flow, stepper)))
    {
        let mut case = deformed(flow);
        (case.settings.stepper, case.settings.time_step) = (stepper, 0.005 * PERIOD);
        let (edges, phase) = (&case.input.mesh.edges, 0.02);
        let found = case.run(On::all_if(stepper == STEPPERS[0]), 4, &case.state());
        assert_field("u", &found[NormalVelocity], 1e-14, |e, _| {
            let (longitude, latitude) = (edges.points.longitude[e] - TAU * phase, edges.points.latitude[e]);
            let (sin_twice, cosine, strength) = ((2.0 * latitude).sin(), latitude.cos(), (PI * phase).cos());
            let (eastward, northward) = if flow == PrescribedVelocity::Divergent {
                (
                    -5.0 * (0.5 * longitude).sin().powi(2) * sin_twice * cosine.powi(2),
                    2.5 * longitude.sin() * cosine.powi(3),
                )
            } else {
                (10.0 * longitude.sin().powi(2) * sin_twice, 10.0 * (2.0 * longitude).sin() * cosine)
            };
            let along = (eastward * strength + TAU * cosine) * edges.angle[e].cos()
                + northward * strength * edges.angle[e].sin();
            EARTH_RADIUS / PERIOD * along
        });
    }
}

/// A stage that took the flow at another time than its own would leave first order.
#[test]
fn prescribed_flows_keep_each_order() {
    let mut case = deformed(PrescribedVelocity::Divergent);
    for (stepper, order) in STEPPERS.into_iter().zip(ORDERS) {
        let runs = [16, 32, 64].map(|steps| {
            (case.settings.stepper, case.settings.time_step) = (stepper, 0.05 * PERIOD / steps as f64);
            case.run(On::Host, steps, &[Tracer(0)])
        });
        let differences = [0, 1].map(|run| largest(&(&runs[run][Tracer(0)] - &runs[run + 1][Tracer(0)])));
        assert_converges(&format!("{stepper:?}"), &differences, order);
    }
}
