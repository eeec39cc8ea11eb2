//! Whole runs conserve mass and tracers, keep a uniform tracer uniform, and give the same bits on every space.

use crate::support::case::{Case, STEPPERS, schemes};
use crate::support::compare::assert_close;
use crate::support::random::Random;
use crate::support::rugged::{CASE, LAYERS, UNIFORM, field, ocean, stencils};
use crate::support::spaces::{On, assert_same_bits, threads};
use exec_space::Precision;
use ndarray::{Array2, aview1};
use omega_physics::Quantity::{PseudoThickness, Tracer};
use omega_physics::{BottomDrag, Eos, FILL, FluxThickness, Interpolation, Order, REFERENCE_DENSITY, Settings, Stepper};

const STEPS: usize = 4;

/// The final state, and after it the totals.
#[track_caller]
fn assert_conserves(on: On, case: &Case) -> Vec<Array2<f64>> {
    let what = format!("with {:?}", case.settings);
    on.agree(Precision::F64, |space| {
        let mut model = case.model(space);
        let before = model.totals().unwrap();
        let state = case.advance(&mut model, STEPS, &case.state());
        let after = model.totals().unwrap();
        assert_close(&format!("{what}, the mass"), after.mass, before.mass, 1e-15);
        for ([before, scale], [after, _]) in before.tracers.iter().zip(&after.tracers) {
            assert!((after - before).abs() <= 1e-15 * scale, "{what}, {before:e} became {after:e}");
        }
        if after.tracers.len() > UNIFORM {
            let uniform = |&value: &f64| value == FILL || (value - 1.0).abs() < 1e-13;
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

/// Any options that conserve, over any sea floor.
fn random_case(seed: u64) -> Case {
    let random = &mut Random(!seed);
    let mut case = ocean(seed, random.pick(&[1, 2, 3, 4, 5, 8, 9, 17]), random.pick(&[3, 4, 8]));
    let Settings { stepper, eos, thickness, momentum, tracers, mixing, .. } = &mut case.settings;
    let orders = [Order::Second, Order::Third, Order::Fourth];
    *stepper = random.pick(&STEPPERS);
    *eos = random.pick(&[
        Eos::Constant,
        Eos::Linear { density: 1000.0, per_degree: -0.2, per_salinity: 0.8 },
        Eos::Teos10,
    ]);
    thickness.flux_thickness = random.pick(&[FluxThickness::Center, FluxThickness::Upwind]);
    (thickness.horizontal_advection, thickness.vertical_advection) = (random.chance(0.8), random.chance(0.8));
    (tracers.horizontal_advection, tracers.vertical_advection) =
        (thickness.horizontal_advection, thickness.vertical_advection);
    (tracers.horizontal_order, tracers.vertical_order) = (random.pick(&orders), random.pick(&orders));
    for switch in [
        &mut momentum.vorticity_flux,
        &mut momentum.kinetic_energy_gradient,
        &mut momentum.vertical_advection,
        &mut tracers.vertical_limiter,
        &mut mixing.velocity,
        &mut mixing.tracers,
    ] {
        *switch = random.chance(0.6);
    }
    tracers.hyperdiffusivity = 1e10;
    for coefficient in
        [&mut momentum.viscosity, &mut momentum.hyperviscosity, &mut tracers.diffusivity, &mut tracers.hyperdiffusivity]
    {
        *coefficient *= random.pick(&[0.0, 1.0]);
    }
    momentum.pressure = random.pick(&[None, momentum.pressure]);
    momentum.wind_stress = random.pick(&[None, Some(Interpolation::Isotropic), Some(Interpolation::Anisotropic)]);
    momentum.bottom_drag =
        random.pick(&[None, Some(BottomDrag::Explicit(1e-3)), momentum.bottom_drag.filter(|_| mixing.velocity)]);
    (mixing.shear, mixing.convection) = (random.pick(&[None, mixing.shear]), random.pick(&[None, mixing.convection]));
    case
}

#[test]
fn random_options_on_the_host() {
    for seed in 0..64 {
        assert_conserves(On::Host, &random_case(seed));
    }
}

#[test]
fn random_options_with_passes_or_bounds() {
    for seed in 100..164 {
        let (mut case, random) = (random_case(seed), &mut Random(seed));
        let Settings { stepper, splitting, tracers, .. } = &mut case.settings;
        tracers.bounded = random.chance(0.6);
        if !tracers.bounded || random.chance(0.5) {
            (*stepper, splitting.barotropic) = random.pick(&schemes());
        }
        let counts = [1, 2, 3, 4].map(|count| count.try_into().unwrap());
        (splitting.passes, splitting.coriolis_repeats) = (random.pick(&counts), random.pick(&counts));
        splitting.reinitialise = random.chance(0.5);
        assert_conserves(On::Host, &case);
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

#[test]
fn random_options_on_the_device() {
    for seed in 200..202 {
        assert_conserves(On::Device, &random_case(seed));
    }
}
