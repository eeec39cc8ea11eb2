//! Where output holds fill and zero, and that neither dry input nor reading has any effect.

use crate::support::case::{Case, Report, STEPPERS};
use crate::support::rugged::{CASE, LAYERS, QUANTITIES, REPORT, assert_quantity, stencils};
use crate::support::spaces::{On, assert_same_bits, threads};
use crate::support::stencils::Stencils;
use exec_space::Precision;
use omega_mesh::generate;
use omega_physics::Quantity::*;
use omega_physics::{FILL, Input, Order};

#[test]
fn fill_is_the_default_of_netcdf() {
    assert_eq!(FILL, 1.875 * 2_f64.powi(122));
}

#[test]
fn the_ocean_has_every_kind_of_boundary() {
    let (wet, edges) = (&CASE.input.vertical.wet, &CASE.input.mesh.edges.cells);
    assert!([0, 1, 2, LAYERS].iter().all(|&layers| wet.iter().any(|column| column.len() == layers)));
    assert!(edges.iter().any(|cells| cells.contains(&None)), "a coast");
    assert!(wet.iter().any(|column| column.start > 0), "an ice shelf");
}

fn assert_placeholders(report: &Report) {
    for quantity in QUANTITIES {
        for ((element, k), &value) in report[quantity].indexed_iter() {
            let right =
                stencils().placeholder(quantity, element, k).map_or(value.abs() < 1e30, |expected| value == expected);
            assert!(right, "{quantity:?} at ({element}, {k}) is {value:e}");
        }
    }
}

#[test]
fn fill_and_zero_are_in_place_after_any_number_of_steps() {
    assert_placeholders(&REPORT);
    for (stepper, steps) in STEPPERS.into_iter().flat_map(|stepper| [(stepper, 1), (stepper, 2)]) {
        let mut case = CASE.clone();
        case.settings.stepper = stepper;
        assert_placeholders(&case.run(On::Host, steps, &QUANTITIES));
    }
}

/// One cell's sea floor lies above its neighbour's ice, and between them the edge is neither wet nor a wall.
#[test]
fn gaps_between_floor_and_ice_are_filled() {
    let mut case = Case::at_rest(generate::hexagons(4, 4, 1e3).unwrap(), LAYERS, 1.0);
    for (cell, wet) in case.input.vertical.wet.iter_mut().enumerate() {
        *wet = if cell % 2 == 0 { 0..2 } else { 5..LAYERS };
    }
    let quantities = [NormalVelocity, NormPlanetVortEdge, NormRelVortVertex, RelVortVertex];
    let found = case.run(On::Host, 1, &quantities);
    for quantity in quantities {
        for ((element, k), &value) in found[quantity].indexed_iter() {
            assert_eq!(value, Stencils(&case.input).placeholder(quantity, element, k).unwrap_or(0.0), "{quantity:?}");
        }
    }
}

#[test]
fn wet_input_is_returned() {
    let state = &CASE.input.state;
    assert_quantity(PseudoThickness, |c, k| state.thickness[[c, k]]);
    assert_quantity(NormalVelocity, |e, k| state.velocity[[e, k]]);
    assert_quantity(Tracer(1), |c, k| state.tracers[1].values[[c, k]]);
}

#[test]
fn dry_input_has_no_effect() {
    let [with_nan, with_numbers] = [f64::NAN, -7.0].map(|dry| {
        let mut case = CASE.clone();
        case.settings.tracers.horizontal_order = Order::Third;
        let Input { state, vertical, forcing, .. } = &mut case.input;
        let tracers = state
            .tracers
            .iter_mut()
            .flat_map(|tracer| tracer.values.iter_mut().chain(tracer.restoring_target.iter_mut().flatten()));
        let layered = [&mut state.thickness, &mut state.velocity, &mut vertical.reference_thickness];
        let flat =
            [&mut state.surface_pressure, &mut vertical.bottom_depth].into_iter().chain(forcing.fields.values_mut());
        let values = tracers.chain(layered.into_iter().flatten()).chain(flat.flatten());
        values.filter(|value| value.is_nan()).for_each(|value| *value = dry);
        case.run(On::Host, 2, &QUANTITIES)
    });
    assert_same_bits("with other dry values", with_numbers.as_ref(), with_nan.as_ref());
}

#[test]
fn a_quantity_is_the_same_whatever_is_read_with_it() {
    for quantity in QUANTITIES {
        let alone = CASE.run(On::Host, 0, &[quantity]);
        assert_same_bits(&format!("{quantity:?} alone"), alone.as_ref(), std::slice::from_ref(&REPORT[quantity]));
    }
}

#[test]
fn reading_changes_no_later_step() {
    for stepper in STEPPERS {
        let mut case = CASE.clone();
        case.settings.stepper = stepper;
        let mut model = case.model(threads(Precision::F64));
        for time in [0.0, 1.0, 2.0].map(|step| step * case.settings.time_step) {
            model.read(&QUANTITIES, time).unwrap();
            model.totals().unwrap();
            model.step(time).unwrap();
        }
        let unread = case.run(On::Host, 3, &QUANTITIES);
        assert_same_bits("after reading", case.advance(&mut model, 0, &QUANTITIES).as_ref(), unread.as_ref());
    }
}
