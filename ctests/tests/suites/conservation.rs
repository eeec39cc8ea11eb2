//! Whole runs conserve mass and tracers, keep a uniform tracer uniform, and give the same bits on every space.

use crate::support::case::{Case, STEPPERS};
use crate::support::compare::assert_close;
use crate::support::rugged::{CASE, LAYERS, UNIFORM, field, ocean, stencils};
use crate::support::spaces::{On, assert_same_bits, threads};
use exec_space::Precision;
use ndarray::{Array2, aview1};
use omega_physics::Quantity::{PseudoThickness, Tracer};
use omega_physics::{Eos, FILL, Order, REFERENCE_DENSITY, Stepper};

const STEPS: usize = 4;

#[track_caller]
fn assert_conserves(on: On, case: &Case) -> Vec<Array2<f64>> {
    assert_conserves_in(Precision::F64, on, case)
}

/// The final state, and after it the totals.
#[track_caller]
pub fn assert_conserves_in(precision: Precision, on: On, case: &Case) -> Vec<Array2<f64>> {
    let what = format!("in {precision:?} with {:?}", case.settings);
    // As many units of the last place in either precision.
    let coarseness = if precision == Precision::F32 { f64::from(f32::EPSILON) / f64::EPSILON } else { 1.0 };
    on.agree(precision, |space| {
        let mut model = case.model(space);
        let before = model.totals().unwrap();
        let state = case.advance(&mut model, STEPS, &case.state());
        let after = model.totals().unwrap();
        assert_close(&format!("{what}, the mass"), after.mass, before.mass, 1e-15 * coarseness);
        for ([before, scale], [after, _]) in before.tracers.iter().zip(&after.tracers) {
            assert!((after - before).abs() <= 1e-15 * coarseness * scale, "{what}, {before:e} became {after:e}");
        }
        if after.tracers.len() > UNIFORM {
            let uniform = |&value: &f64| value == FILL || (value - 1.0).abs() < 1e-13 * coarseness;
            assert!(state[Tracer(UNIFORM)].iter().all(uniform), "{what}, the uniform tracer changed");
        }
        let totals = [&[after.mass], after.tracers.as_flattened()].concat();
        [state.as_ref(), &[aview1(&totals).insert_axis(ndarray::Axis(0)).to_owned()]].concat()
    })
}

#[test]
fn totals_are_sums_over_wet_cells() {
    let totals = CASE.model(threads(Precision::F64)).totals().unwrap();
    let total = |value: &dyn Fn(usize, usize) -> f64| {
        let column = |c| stencils().column(c).map(|k| field(PseudoThickness)(c, k) * value(c, k)).sum::<f64>();
        REFERENCE_DENSITY * CASE.input.mesh.cells.area.indexed_iter().map(|(c, area)| area * column(c)).sum::<f64>()
    };
    assert_close("the mass", totals.mass, total(&|_, _| 1.0), 1e-14);
    assert_close("the heat", totals.tracers[0][0], total(&field(Tracer(0))), 1e-14);
    assert_close("its scale", totals.tracers[0][1], total(&|c, k| field(Tracer(0))(c, k).abs()), 1e-14);
}

#[test]
fn every_stepper() {
    for stepper in STEPPERS {
        let mut case = ocean(2, LAYERS, 3);
        case.settings.stepper = stepper;
        assert_conserves(On::all_if(stepper == Stepper::RungeKutta2), &case);
    }
}

#[test]
fn any_number_of_layers() {
    for (layers, stepper) in
        [1, 2, 3, 37, 1152].into_iter().flat_map(|layers| STEPPERS.map(|stepper| (layers, stepper)))
    {
        let mut case = ocean(3, layers, 3);
        // The thinnest layer has 0.3 m.
        (case.settings.stepper, case.settings.time_step) = (stepper, 5.0);
        let on_device = stepper == Stepper::ForwardBackward && [1, 1152].contains(&layers);
        assert_conserves(On::all_if(on_device), &case);
    }
}

/// Tracers go through the kernels in batches, and a tracer's place among them must not matter.
#[test]
fn any_number_of_tracers_each_on_its_own() {
    for stepper in STEPPERS {
        let mut case = ocean(4, LAYERS, 30);
        (case.settings.stepper, case.settings.eos) = (stepper, Eos::Constant);
        (case.settings.tracers.horizontal_order, case.settings.tracers.hyperdiffusivity) = (Order::Third, 1e10);
        let all = assert_conserves(On::all_if(stepper == Stepper::ForwardBackward), &case);
        for kept in [0..0, 29..30, 0..7] {
            let mut fewer = case.clone();
            fewer.input.state.tracers = case.input.state.tracers[kept.clone()].into();
            let found = assert_conserves(On::Host, &fewer);
            assert_same_bits("h and u", &found[..2], &all[..2]);
            assert_same_bits("the tracers", &found[2..][..kept.len()], &all[2..][kept]);
        }
    }
}

/// The thickness follows the water in one direction or none, but the tracers in both.
#[test]
fn bounded_tracers_are_conserved_even_where_the_thickness_does_not_follow() {
    for fills in [(false, false), (true, false), (false, true)] {
        let mut case = ocean(7, LAYERS, 2);
        (case.settings.thickness.horizontal_advection, case.settings.thickness.vertical_advection) = fills;
        (case.settings.tracers.bounded, case.settings.eos) = (true, Eos::Constant);
        assert_conserves(On::Host, &case);
    }
}
