//! Flux-corrected transport in three dimensions.

use crate::support::case::{Case, STEPPERS, SUBCYCLED, Scheme, schemes};
use crate::support::compare::largest;
use crate::support::rugged::{LAYERS, UNIFORM, ocean};
use crate::support::spaces::{On, threads};
use crate::support::sphere::sample;
use exec_space::Precision;
use ndarray::Array2;
use omega_mesh::generate;
use omega_physics::Quantity::*;
use omega_physics::{FILL, Order, Prescribed, PrescribedVelocity, Restoring, Stepper};
use std::f64::consts::TAU;

const ORDERS: [Order; 3] = [Order::Second, Order::Third, Order::Fourth];

fn every_scheme() -> impl Iterator<Item = Scheme> {
    STEPPERS.map(|stepper| (stepper, SUBCYCLED.1)).into_iter().chain(schemes())
}

fn range(values: &Array2<f64>) -> [f64; 2] {
    let wet = || values.iter().copied().filter(|value| value.abs() < FILL);
    [wet().fold(f64::INFINITY, f64::min), wet().fold(f64::NEG_INFINITY, f64::max)]
}

/// A dye of noughts and ones in the rugged ocean, with hyperdiffusion, which overshoots by itself.
#[test]
fn no_stepper_or_order_makes_a_new_extremum() {
    for (n, ((stepper, barotropic), order)) in
        every_scheme().flat_map(|scheme| ORDERS.map(|order| (scheme, order))).enumerate()
    {
        let mut case = ocean(n as u64, LAYERS, 4);
        case.input.state.tracers[3].values.mapv_inplace(|noise| noise.signum().max(0.0));
        let settings = &mut case.settings;
        (settings.stepper, settings.splitting.barotropic, settings.time_step) = (stepper, barotropic, 60.0);
        (settings.tracers.horizontal_order, settings.tracers.vertical_order) = (order, order);
        (settings.tracers.hyperdiffusivity, settings.columns.mixing.tracers) = (1e10, false);
        let [free, bounded] = [false, true].map(|bounded| {
            case.settings.tracers.bounded = bounded;
            case.run(On::all_if(bounded && n == 7), 10, &[Tracer(UNIFORM), Tracer(3)])
        });
        let ([low, high], [least, greatest]) = (range(&free[Tracer(3)]), range(&bounded[Tracer(3)]));
        assert!(low < -1e-3 && high > 1.001, "{stepper:?}, {order:?}: the case is too mild");
        assert!(least > -1e-15 && greatest < 1.0 + 1e-15, "{stepper:?}, {order:?}: {least} to {greatest}");
        assert_eq!(range(&bounded[Tracer(UNIFORM)]), [1.0; 2]);
    }
}

/// A sine along x in a uniform flow of 1 m/s, on cells of 1 km.
fn drifting(cells: usize) -> Case {
    let mut case = Case::at_rest(generate::hexagons(cells, 6, 1e3).unwrap(), 1, 10.0);
    case.add_tracer("Dye", sample(&case.input.mesh.cells.points, |at| (TAU * at.x / (1e3 * cells as f64)).sin()));
    case.input.state.velocity.column_mut(0).assign(&case.input.mesh.edges.angle.mapv(f64::cos));
    case.settings.prescribed = Prescribed { thickness: false, velocity: Some(PrescribedVelocity::Initial) };
    (case.settings.thickness.horizontal_advection, case.settings.tracers.horizontal_advection) = (true, true);
    (case.settings.tracers.bounded, case.settings.time_step) = (true, 250.0);
    case
}

/// Away from its extrema a smooth tracer is not limited, so the summed fluxes must make the stepper's own step.
#[test]
fn a_smooth_slope_takes_the_unlimited_step() {
    for ((stepper, barotropic), order) in every_scheme().flat_map(|scheme| ORDERS.map(|order| (scheme, order))) {
        let mut case = drifting(96);
        (case.settings.stepper, case.settings.splitting.barotropic) = (stepper, barotropic);
        let terms = &mut case.settings.tracers;
        (terms.horizontal_order, terms.diffusivity, terms.hyperdiffusivity) = (order, 50.0, 1e6);
        case.settings.sources.restoring = Some(Restoring { tracers: vec!["Dye".into()], piston_velocity: 1e-4 });
        case.input.state.tracers[0].restoring_target = Some(ndarray::Array1::zeros(96 * 6));
        let bounded = case.run(On::Host, 1, &[Tracer(0)]);
        case.settings.tracers.bounded = false;
        let difference = &bounded[Tracer(0)] - &case.run(On::Host, 1, &[Tracer(0)])[Tracer(0)];
        let on_slope = difference.iter().zip(&case.input.state.tracers[0].values).filter(|(_, dye)| dye.abs() < 0.8);
        assert!(largest(on_slope.map(|pair| pair.0)) < 1e-15, "{stepper:?}, {order:?}");
    }
}

/// Upwind transport alone would be first order.
#[test]
fn a_sine_comes_round_at_second_order_or_better() {
    let [coarse, fine] = [32, 64].map(|cells| {
        let mut case = drifting(cells);
        (case.settings.stepper, case.settings.tracers.horizontal_order) = (Stepper::RungeKutta4, Order::Third);
        let found = case.advance(&mut case.model(threads(Precision::F64)), 4 * cells, &[Tracer(0)]);
        (&found[Tracer(0)] - &case.input.state.tracers[0].values).mapv(f64::abs).mean().unwrap()
    });
    assert!(coarse > 4.0 * fine && fine < 2e-3, "{coarse}, {fine}");
}

#[test]
fn a_step_too_long_for_the_bounds_is_reported_once() {
    let mut case = drifting(8);
    (case.settings.stepper, case.settings.time_step) = (Stepper::RungeKutta4, 900.0);
    let mut model = case.model(threads(Precision::F64));
    // Three faces of length d/√3 let in 2 d/√3 times u, and the cell has the area d² √3/2.
    let [finding] = &model.step(0.0).unwrap()[..] else { panic!("one finding") };
    assert!(finding.field.contains("Courant") && (finding.value - 1.2).abs() < 1e-12, "{finding}");
    assert!(model.step(900.0).unwrap().is_empty());
}
