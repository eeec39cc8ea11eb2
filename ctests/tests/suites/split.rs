//! The two-pass steppers, against RungeKutta4 and against states that must stay as they are.

use crate::support::case::{Case, Report, SUBCYCLED, Scheme, schemes, shallow_water};
use crate::support::compare::{assert_field, largest, orders};
use crate::support::rugged::{LAYERS, UNIFORM, ocean};
use crate::support::spaces::{On, assert_same_bits, threads};
use crate::support::sphere::sample;
use crate::support::stencils::Stencils;
use exec_space::Precision;
use ndarray::{Array2, Axis};
use omega_mesh::generate;
use omega_physics::Quantity::*;
use omega_physics::*;
use std::f64::consts::TAU;

const SPACING: f64 = 10e3;
const LINEAR: Eos = Eos::Linear { density: 1000.0, per_degree: -0.2, per_salinity: 0.8 };

/// 12 × 12 periodic cells with a flat bottom at 1000 m, in which the gravity wave crosses a cell in 100 s.
fn basin(layers: usize, coriolis: f64) -> Case {
    let mut mesh = generate::hexagons(12, 12, SPACING).unwrap();
    mesh.set_coriolis(|_| coriolis);
    let mut case = Case::at_rest(mesh, layers, 1000.0 / layers as f64);
    case.settings = shallow_water();
    case.settings.momentum.pressure_gradient = Some(PressureForce::Centered);
    case
}

/// cos 2πx/L on the cells.
fn wave(case: &Case) -> Array2<f64> {
    sample(&case.input.mesh.cells.points, |at| (TAU * at.x / (12.0 * SPACING)).cos())
}

/// Gives the ocean this temperature by cell and layer, and every inviscid term.
fn stratify(case: &mut Case, temperature: impl Fn(usize, usize) -> f64) {
    let shape = case.input.state.thickness.dim();
    case.add_tracer(TEMPERATURE, Array2::from_shape_fn(shape, |(c, k)| temperature(c, k)));
    case.add_tracer(SALINITY, Array2::from_elem(shape, 35.0));
    let Settings { eos, thickness, momentum, tracers, .. } = &mut case.settings;
    (*eos, thickness.vertical_advection, momentum.vertical_advection) = (LINEAR, true, true);
    (tracers.horizontal_advection, tracers.vertical_advection, tracers.vertical_limiter) = (true, true, false);
}

fn run(case: &Case, (stepper, barotropic): Scheme, (duration, steps): (f64, usize)) -> Report {
    let mut case = case.clone();
    (case.settings.stepper, case.settings.splitting.barotropic) = (stepper, barotropic);
    case.settings.time_step = duration / steps as f64;
    case.advance(&mut case.model(threads(Precision::F64)), steps, &case.state())
}

fn runge_kutta(case: &Case, span: (f64, usize)) -> Report {
    run(case, (Stepper::RungeKutta4, SUBCYCLED.1), span)
}

#[test]
fn a_linear_gravity_wave_converges_at_the_order_of_each_scheme() {
    let mut case = basin(2, 1e-3);
    case.input.state.thickness = &case.input.state.thickness + 0.005 * wave(&case);
    let exact = runge_kutta(&case, (400.0, 200));
    let weighted = |theta| {
        (Stepper::SplitExplicitRK2, BarotropicStepper::Implicit(ImplicitStep { theta, ..ImplicitStep::default() }))
    };
    for (scheme, order) in
        [(SUBCYCLED, 1.0), (weighted(0.5), 2.0), (weighted(0.55), 1.0), (weighted(1.0), 1.0), (schemes()[2], 2.0)]
    {
        let runs = [64, 128, 256].map(|steps| run(&case, scheme, (400.0, steps)));
        for quantity in case.state() {
            let errors = runs.each_ref().map(|found| largest(&(&found[quantity] - &exact[quantity])));
            assert!(orders(&errors).all(|found| (found - order).abs() < 0.15), "{scheme:?}, {quantity:?}: {errors:?}");
        }
    }
}

/// A meandering front slumps and turns. The longest step is six times that of the gravity wave.
#[test]
fn a_baroclinic_front_converges() {
    let mut case = basin(6, 1e-4);
    let period = 12.0 * SPACING * 0.75_f64.sqrt();
    let (meander, y) = (wave(&case), case.input.mesh.cells.points.y.clone());
    stratify(&mut case, |c, k| 13.0 - 0.5 * k as f64 + (TAU * y[c] / period + 0.3 * meander[[c, 0]]).sin());
    // With a level surface, so that few gravity waves are set off.
    let density = 1028.0 - 0.2 * &case.input.state.tracers[0].values;
    case.input.state.thickness *= &(density / REFERENCE_DENSITY);
    case.settings.momentum.friction.harmonic = 100.0;
    let (duration, exact) = (14_400.0, runge_kutta(&case, (14_400.0, 2880)));
    let speed = largest(&exact[NormalVelocity]);
    for scheme in &schemes()[..2] {
        let runs = [8, 16, 32].map(|steps| run(&case, *scheme, (duration, steps)));
        // The fast waves, which these steps damp, are in the depth mean.
        let shear = |velocity: &Array2<f64>| velocity - &velocity.mean_axis(Axis(1)).unwrap().insert_axis(Axis(1));
        let errors = runs.each_ref().map(|found| largest(&shear(&(&found[NormalVelocity] - &exact[NormalVelocity]))));
        assert!(
            errors[2] < 0.01 * speed && orders(&errors).all(|order| order > 0.95),
            "{scheme:?}: {errors:?} of {speed}"
        );
        let errors = runs.each_ref().map(|found| largest(&(&found[Tracer(0)] - &exact[Tracer(0)])));
        assert!(orders(&errors).all(|order| order > 0.95), "{scheme:?}: {errors:?}");
    }
}

/// On level layers the pressure force vanishes to round-off. On tilted ones its error sets the flow, whatever the stepper.
#[test]
fn an_ocean_at_rest_over_a_seamount_stays_as_still_as_under_runge_kutta() {
    for tilted in [false, true] {
        let mut case = basin(8, 1e-4);
        let distance = sample(&case.input.mesh.cells.points, |at| (at.x - 6.0 * SPACING).hypot(at.y - 5.0 * SPACING));
        let depth = distance.column(0).mapv(|r| 1000.0 - 600.0 * (-(r / (2.5 * SPACING)).powi(2)).exp());
        let vertical = &mut case.input.vertical;
        for (c, &depth) in depth.iter().enumerate() {
            let (layers, thickness) = if tilted { (8, depth / 8.0) } else { ((depth / 125.0) as usize, 125.0) };
            (vertical.wet[c], vertical.bottom_depth[c]) = (0..layers, layers as f64 * thickness);
            vertical.reference_thickness.row_mut(c).fill(thickness);
        }
        let geometric = vertical.reference_thickness.clone();
        stratify(&mut case, |c, k| 20.0 * (-(k as f64 + 0.5) * geometric[[c, k]] / 500.0).exp());
        case.input.state.thickness =
            geometric * (1028.0 - 0.2 * &case.input.state.tracers[0].values) / REFERENCE_DENSITY;
        case.input.vertical.reference_thickness = case.input.state.thickness.clone();
        case.settings.momentum.friction.harmonic = 100.0;

        let speed = |velocity: &Array2<f64>| largest(velocity.iter().filter(|&&u| u != FILL));
        let expected = speed(&runge_kutta(&case, (21_600.0, 360))[NormalVelocity]);
        assert!(tilted == (expected > 1e-10), "{expected}");
        for scheme in &schemes()[..2] {
            let found = speed(&run(&case, *scheme, (21_600.0, 24))[NormalVelocity]);
            assert!(found < (1.05 * expected).max(1e-11), "{scheme:?}: {found} against {expected}");
        }
    }
}

/// The discrete curl of a stream function ψ is balanced by the surface f ψ/g, with ψ averaged over each cell's corners.
#[test]
fn geostrophic_flow_stays_as_steady_as_under_runge_kutta() {
    let mut case = basin(3, 1e-4);
    let mesh = &case.input.mesh;
    let stream = sample(&mesh.vertices.points, |at| 1e3 * (TAU * at.x / (12.0 * SPACING)).sin());
    for (e, [v1, v2]) in mesh.edges.vertices.iter().enumerate() {
        let velocity = (stream[[v1.index(), 0]] - stream[[v2.index(), 0]]) / mesh.edges.length[e];
        case.input.state.velocity.row_mut(e).fill(velocity);
    }
    for (corners, mut column) in mesh.cells.vertices.rows().zip(case.input.state.thickness.rows_mut()) {
        column += 1e-4 / GRAVITY * corners.iter().map(|v| stream[[v.index(), 0]]).sum::<f64>() / 6.0 / 3.0;
    }
    let drift = |velocity: &Array2<f64>| largest(&(velocity - &case.input.state.velocity));
    let expected = drift(&runge_kutta(&case, (86_400.0, 1440))[NormalVelocity]);
    assert!(expected < 1e-2 * largest(&case.input.state.velocity), "{expected}");
    for scheme in &schemes()[..2] {
        let found = drift(&run(&case, *scheme, (86_400.0, 48))[NormalVelocity]);
        assert!(found < 1.05 * expected, "{scheme:?}: {found} against {expected}");
    }
}

/// Without flow, one step puts the layers on their targets.
#[test]
fn layers_reach_their_targets() {
    for scheme in schemes() {
        let mut case = Case::at_rest(generate::hexagons(3, 4, 1e3).unwrap(), 3, 10.0);
        case.input.state.thickness += &ndarray::arr1(&[1.0, -3.0, 2.0]);
        case.settings.thickness.vertical_advection = true;
        assert_field("h", &run(&case, scheme, (600.0, 1))[PseudoThickness], 1e-15, |_, _| 10.0);
    }
}

/// The rugged ocean with a step in which the gravity wave crosses four cells.
fn long_steps(scheme: Scheme) -> Case {
    let mut case = ocean(5, LAYERS, 3);
    (case.settings.stepper, case.settings.splitting.barotropic, case.settings.time_step) = (scheme.0, scheme.1, 1800.0);
    case.settings.momentum.wind.is_on = true;
    (case.settings.momentum.friction.harmonic, case.settings.tracers.bounded) = (1e4, true);
    case
}

#[test]
fn a_thousand_steps_conserve_at_any_tolerance() {
    let solved = |algorithm, relative_tolerance, absolute_tolerance| {
        let method = Method { algorithm, ..Method::default() };
        BarotropicStepper::Implicit(ImplicitStep {
            method,
            relative_tolerance,
            absolute_tolerance,
            ..ImplicitStep::default()
        })
    };
    for barotropic in [
        SUBCYCLED.1,
        solved(Algorithm::Chebyshev, Some(1e-3), 0.0),
        solved(Algorithm::ConjugateGradients, Some(1e-3), 0.0),
        solved(Algorithm::BiCgStab, None, 1e-3),
    ] {
        let case = long_steps((Stepper::SplitExplicitRK2, barotropic));
        let mut model = case.model(threads(Precision::F64));
        let before = model.totals().unwrap();
        let state = case.advance(&mut model, 1000, &case.state());
        let after = model.totals().unwrap();
        assert!((after.mass / before.mass - 1.0).abs() < 1e-13, "{barotropic:?}");
        for ([before, scale], [after, _]) in before.tracers.iter().zip(&after.tracers) {
            assert!((after - before).abs() < 1e-13 * scale, "{barotropic:?}: {before} became {after}");
        }
        assert!(state[Tracer(UNIFORM)].iter().all(|&value| value == FILL || value == 1.0), "{barotropic:?}");
        assert!(largest(state[NormalVelocity].iter().filter(|&&u| u != FILL)) < 1.0, "{barotropic:?}");
    }
}

#[test]
fn every_space_gives_the_same_bits_in_either_precision() {
    for scheme in &schemes()[..2] {
        let case = long_steps(*scheme);
        let [double, single] = [(On::All, Precision::F64), (On::Host, Precision::F32)].map(|(on, precision)| {
            on.agree(precision, |space| case.advance(&mut case.model(space), 3, &[PseudoThickness]))
        });
        let (double, single) = (&double[PseudoThickness], &single[PseudoThickness]);
        assert_field("h", single, 1e-4, |c, k| double[[c, k]]);
    }
}

#[test]
fn a_restart_needs_the_mean_velocity_only_with_substeps() {
    for (scheme, reinitialise, keeps) in
        [(SUBCYCLED, false, true), (SUBCYCLED, true, false), (schemes()[1], false, false)]
    {
        let mut case = long_steps(scheme);
        case.settings.splitting.reinitialise = reinitialise;
        let halfway = case.run(On::Host, 3, &[case.state(), vec![NormalBarotropicVelocity]].concat());
        let whole = case.run(On::Host, 6, &case.state());
        let state = &mut case.input.state;
        (state.thickness, state.velocity) = (halfway[PseudoThickness].clone(), halfway[NormalVelocity].clone());
        state.tracers.iter_mut().enumerate().for_each(|(n, tracer)| tracer.values = halfway[Tracer(n)].clone());
        assert_eq!(case.run(On::Host, 3, &case.state())[NormalVelocity] != whole[NormalVelocity], keeps, "{scheme:?}");

        let mut model = case.model(threads(Precision::F64));
        model
            .restore(&case.input, "NormalBarotropicVelocity", &halfway[NormalBarotropicVelocity].column(0).to_owned())
            .unwrap();
        assert_same_bits("restarted", case.advance(&mut model, 3, &case.state()).as_ref(), whole.as_ref());
    }
}

#[test]
fn the_modes_are_the_depth_mean_and_the_rest() {
    let case = ocean(6, LAYERS, 2);
    let found = case.run(On::All, 0, &[NormalBarotropicVelocity, NormalBaroclinicVelocity, BarotropicPressureAnomaly]);
    let (grid, Input { mesh, vertical, state, .. }) = (Stencils(&case.input), &case.input);
    let mean = |e: usize| {
        let weight = |k| mesh.edges.cells[e].iter().flatten().map(|c| state.thickness[[c.index(), k]]).sum::<f64>();
        let open = || (0..LAYERS).filter(move |&k| grid.open(e, k));
        open().map(|k| weight(k) * state.velocity[[e, k]]).sum::<f64>() / open().map(weight).sum::<f64>()
    };
    assert_field("U", &found[NormalBarotropicVelocity], 1e-14, |e, _| if mean(e).is_nan() { FILL } else { mean(e) });
    assert_field("v", &found[NormalBaroclinicVelocity], 1e-14, |e, k| {
        grid.placeholder(NormalVelocity, e, k).unwrap_or_else(|| state.velocity[[e, k]] - mean(e))
    });
    assert_field("p", &found[BarotropicPressureAnomaly], 1e-12, |c, _| {
        let excess = vertical.wet[c].clone().map(|k| state.thickness[[c, k]]).sum::<f64>() - vertical.bottom_depth[c];
        if vertical.wet[c].is_empty() { FILL } else { REFERENCE_DENSITY * GRAVITY * excess }
    });
}

/// The manufactured wave has a source of mass, which the barotropic step must see.
#[test]
fn a_source_of_mass_drives_the_fast_system() {
    let mut case = basin(2, 1e-4);
    let (wavelength_x, wavelength_y) = (12.0 * SPACING, 12.0 * SPACING * 0.75_f64.sqrt());
    case.settings.momentum.manufactured = Some(Manufactured { wavelength_x, wavelength_y, amplitude: 0.1 });
    let exact = runge_kutta(&case, (400.0, 200));
    let centred = BarotropicStepper::Implicit(ImplicitStep { theta: 0.5, ..ImplicitStep::default() });
    let errors = [32, 64].map(|steps| {
        largest(
            &(&run(&case, (Stepper::SplitExplicitRK2, centred), (400.0, steps))[NormalVelocity]
                - &exact[NormalVelocity]),
        )
    });
    assert!(orders(&errors).all(|order| order > 1.9), "{errors:?}");
}
