//! The means of the surface fields that a coupler takes, and the forcing that it sets.

use crate::support::case::Case;
use crate::support::compare::assert_field;
use crate::support::rugged::{CASE, field, stencils};
use crate::support::spaces::{On, assert_same_bits, threads};
use exec_space::{Precision, Space};
use ndarray::{Array1, Array2, Axis};
use omega_physics::Quantity::{self, *};
use omega_physics::{Eos, Model, SurfaceSums};

const SURFACE: [Quantity; 4] = [Tracer(0), Tracer(1), VelocityZonal, VelocityMeridional];

fn take(model: &mut Model, sums: &mut SurfaceSums) -> [Array2<f64>; 4] {
    let means = model.take_surface_means(sums).unwrap();
    [means.temperature, means.salinity, means.eastward_velocity, means.northward_velocity]
        .map(|values| Array1::from(values).insert_axis(Axis(1)))
}

/// The value in the top wet layer, or zero in a dry column.
fn at_top(cell: usize, value: impl Fn(usize) -> f64) -> f64 {
    stencils().column(cell).next().map_or(0.0, value)
}

#[test]
fn teos10_exports_the_potential_temperature_of_the_top_wet_layer() {
    let [temperature, salinity, ..] = On::All.agree(Precision::F64, |space: Space| {
        let mut model = CASE.model(space);
        let mut sums = model.surface_sums(&CASE.input).unwrap();
        (0..2).for_each(|_| model.add_surface(&mut sums).unwrap());
        take(&mut model, &mut sums)
    });
    assert_field("S", &salinity, 0.0, |c, _| at_top(c, |k| field(Tracer(1))(c, k)));
    let conservative = Array2::from_shape_fn(temperature.dim(), |point| {
        at_top(point.0, |_| gsw::conversions::ct_from_pt(salinity[point], temperature[point]).unwrap())
    });
    assert_field("Θ", &conservative, 1e-13, |c, _| at_top(c, |k| field(Tracer(0))(c, k)));
}

#[test]
fn each_mean_is_of_the_steps_since_the_last() {
    let mut case = CASE.clone();
    case.settings.eos = Eos::Linear { density: 1000.0, per_degree: -0.2, per_salinity: 0.8 };
    let mut model = case.model(threads(Precision::F64));
    let mut sums = model.surface_sums(&case.input).unwrap();
    for steps in [3, 2] {
        let states = Vec::from_iter((0..steps).map(|_| {
            let state = case.advance(&mut model, 1, &SURFACE);
            model.add_surface(&mut sums).unwrap();
            state
        }));
        for (quantity, found) in SURFACE.into_iter().zip(take(&mut model, &mut sums)) {
            assert_field(&format!("{quantity:?}"), &found, 0.0, |c, _| {
                at_top(c, |k| states.iter().map(|state| state[quantity][[c, k]]).sum::<f64>() / steps as f64)
            });
        }
    }
}

#[test]
fn forcing_that_is_set_acts_as_if_the_model_had_been_built_with_it() {
    let mut reversed = CASE.clone();
    reversed.input.forcing.fields.values_mut().for_each(|stress| *stress *= -2.0);
    let mut model = CASE.model(threads(Precision::F64));
    model.set_forcing(&reversed.input).unwrap();
    let fresh = |case: &Case| case.advance(&mut case.model(threads(Precision::F64)), 2, &[NormalVelocity]);
    let found = CASE.advance(&mut model, 2, &[NormalVelocity]);
    assert_same_bits("u", found.as_ref(), fresh(&reversed).as_ref());
    assert_ne!(found[NormalVelocity], fresh(&CASE)[NormalVelocity]);
}
