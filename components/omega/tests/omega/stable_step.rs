//! The longest stable step of each term, against its analytic value.

use ndarray::Array2;
use omega::{Config, Device, Log, Precision, Ranks, Space};
use omega_cases::Workload;
use omega_physics::*;

/// The workloads' cell spacing, in m.
const SPACING: f64 = 30e3;
const LAYERS: usize = 40;
const THICKNESS: f64 = 100.0;

/// Even layers of uniform water, at rest.
fn still_ocean() -> Input {
    let mut workload = Workload::Tiny.ocean(Some(4));
    workload.layers = LAYERS;
    let mut input = workload.input_on(workload.mesh().unwrap(), Eos::Constant).unwrap();
    input.state.thickness.fill(THICKNESS);
    input.vertical.reference_thickness.fill(THICKNESS);
    input.state.velocity.fill(0.0);
    input.state.tracers.iter_mut().for_each(|tracer| tracer.values.fill(0.0));
    input
}

/// The `speed` of each layer, along x.
fn flowing(speed: impl Fn(usize) -> f64) -> Input {
    let mut input = still_ocean();
    let angles = &input.mesh.edges.angle;
    input.state.velocity =
        Array2::from_shape_fn((angles.len(), LAYERS), |(edge, layer)| speed(layer) * angles[edge].cos());
    input
}

#[track_caller]
fn assert_limit(input: &Input, settings: &Settings, term: Term, expected: f64) {
    let limits = StepLimits::new(&Space::serial(Precision::F64), &Ranks::default(), input, settings);
    let found = limits.0.iter().find(|limit| limit.0 == term).map_or(f64::INFINITY, |limit| limit.1);
    assert!(found == expected || (found / expected - 1.0).abs() < 2e-3, "{term}: {found}, not {expected}");
}

/// The x at which `excess` changes its sign from negative, between 0 and `most`.
fn root(most: f64, excess: impl Fn(f64) -> f64) -> f64 {
    let halve = |[low, high]: [f64; 2], _| {
        let middle = 0.5 * (low + high);
        if excess(middle) < 0.0 { [middle, high] } else { [low, middle] }
    };
    (0..50).fold([0.0, most], halve)[0]
}

#[test]
fn a_uniform_flow_may_cross_three_quarters_of_a_hexagon_times_the_reach_of_the_scheme() {
    let (input, mut settings, crossing) = (flowing(|_| 2.0), Settings::default(), 0.75 * SPACING / 2.0);
    assert_limit(&input, &settings, Term::HorizontalAdvection, crossing);
    assert_limit(&still_ocean(), &settings, Term::HorizontalAdvection, f64::INFINITY);
    (settings.tracers.bounded, settings.tracers.diffusivity) = (false, 0.0);
    assert_limit(&input, &settings, Term::HorizontalAdvection, 8f64.sqrt() * crossing);
    settings.tracers.horizontal_order = Order::Fourth;
    assert_limit(&input, &settings, Term::HorizontalAdvection, 8f64.sqrt() / 1.37 * crossing);
    // A forward step multiplies a centred pattern by √(1 + C²), and a thousand may do so tenfold.
    (settings.tracers.horizontal_order, settings.stepper) = (Order::Second, Stepper::ForwardBackward);
    assert_limit(&input, &settings, Term::HorizontalAdvection, (10f64.powf(1.0 / 500.0) - 1.0).sqrt() * crossing);
}

#[test]
fn an_inertial_current_may_double_in_a_thousand_steps() {
    let (mut input, f) = (still_ocean(), 1e-4);
    input.mesh.set_coriolis(|_| f);
    for stepper in [Stepper::ForwardBackward, Stepper::RungeKutta2, Stepper::RungeKutta4] {
        let square = |turn: f64| match stepper {
            Stepper::ForwardBackward => 1.0 + turn * turn,
            Stepper::RungeKutta2 => 1.0 + turn.powi(4) / 4.0,
            _ => 1.0 - turn.powi(6) / 72.0 + turn.powi(8) / 576.0,
        };
        let turn = root(4.0, |turn| 500.0 * square(turn).ln() - 2f64.ln());
        assert_limit(&input, &Settings { stepper, ..Settings::default() }, Term::Coriolis, turn / f);
    }
}

#[test]
fn a_lock_exchange_is_limited_by_the_layers_that_its_front_crosses() {
    let eos = Eos::Linear { density: REFERENCE_DENSITY, per_degree: -0.2, per_salinity: 0.0 };
    let (settings, mut input) = (Settings { eos, ..Settings::default() }, still_ocean());
    input.vertical.bottom_depth.fill(THICKNESS * LAYERS as f64);
    // Stratification alone drives nothing.
    input.state.tracers[0].values = Array2::from_shape_fn((16, LAYERS), |(_, layer)| 2.0 - 0.1 * layer as f64);
    assert_limit(&input, &settings, Term::DensityCurrents, f64::INFINITY);
    input.state.tracers[0].values = Array2::from_shape_fn((16, LAYERS), |(cell, _)| if cell < 8 { 5.0 } else { -5.0 });
    let speed = 0.5 * (GRAVITY * 2.0 / REFERENCE_DENSITY * THICKNESS * LAYERS as f64).sqrt();
    let limits = StepLimits::new(&Space::serial(Precision::F64), &Ranks::default(), &input, &settings).0;
    let found = limits.iter().find(|limit| limit.0 == Term::DensityCurrents).unwrap().1;
    let expected = std::f64::consts::PI * SPACING / (speed * (LAYERS - 1) as f64);
    // The outer halves of the top and the bottom layer are not compared.
    assert!((1.0..1.03).contains(&(found / expected)), "{found}, not {expected}");
}

#[test]
fn an_overturning_flow_is_limited_by_the_layers_that_it_crosses() {
    // Through one edge, 1 m/s leaves the top layer and comes back in the lowest.
    let mut input = still_ocean();
    (input.state.velocity[[0, 0]], input.state.velocity[[0, LAYERS - 1]]) = (1.0, -1.0);
    let ascent = THICKNESS * input.mesh.edges.length[0] / input.mesh.cells.area[0];
    assert_limit(&input, &Settings::default(), Term::VerticalAdvection, THICKNESS / ascent);
}

#[test]
fn drag_limits_the_step_only_if_it_is_explicit() {
    let (input, mut settings) = (flowing(|layer| layer as f64 / (LAYERS - 1) as f64), Settings::default());
    assert_limit(&input, &settings, Term::Damping("explicit bottom drag"), f64::INFINITY);
    settings.momentum.bottom_drag = Some(BottomDrag::Explicit(0.01));
    assert_limit(&input, &settings, Term::Damping("explicit bottom drag"), 2.785 / 2.0 * THICKNESS / 0.01);
    settings.sources.restoring = Some(Restoring { tracers: vec![TEMPERATURE.into()], piston_velocity: 0.1 });
    assert_limit(&input, &settings, Term::Damping("surface restoring"), 2.785 * THICKNESS / 0.1);
}

#[test]
fn the_split_stepper_is_limited_by_the_first_internal_mode() {
    let eos = Eos::Linear { density: REFERENCE_DENSITY, per_degree: -0.2, per_salinity: 0.0 };
    let (mut settings, mut input) =
        (Settings { stepper: Stepper::SplitExplicitRK2, eos, ..Settings::default() }, still_ocean());
    (settings.momentum.friction.harmonic, settings.momentum.friction.biharmonic) = (0.0, 0.0);
    let (gravity_per_degree, depth) = (GRAVITY * 0.2 / REFERENCE_DENSITY, THICKNESS * LAYERS as f64);
    let step = |speed: f64| 0.96 * 2.0 * SPACING / (6f64.sqrt() * speed);
    let mut stratify = |temperature: &dyn Fn(usize) -> f64| {
        input.state.tracers[0].values = Array2::from_shape_fn((16, LAYERS), |(_, layer)| temperature(layer));
        input.clone()
    };
    let two_layers = stratify(&|layer| if layer < LAYERS / 4 { 5.0 } else { -5.0 });
    assert_limit(
        &two_layers,
        &settings,
        Term::InternalWaves,
        step((10.0 * gravity_per_degree * depth * 0.25 * 0.75).sqrt()),
    );
    assert_limit(&two_layers, &settings, Term::SurfaceWaves, f64::INFINITY);
    // The speeds of the modes are N H / nπ, and Σ 1/n⁴ = π⁴/90.
    let (uniform, frequency) =
        (stratify(&|layer| 2.0 - 0.1 * layer as f64), (0.1 * gravity_per_degree / THICKNESS).sqrt());
    assert_limit(&uniform, &settings, Term::InternalWaves, step(frequency * depth / 90f64.powf(0.25)));
}

#[test]
fn every_built_in_case_has_a_stable_step() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../configs");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.is_file() && !path.ends_with("Default.yml")) {
        let (config, space) = (Config::load(&path, &[]).unwrap(), Device::Cpu.open(Precision::F64, None).unwrap());
        let prospect = omega::check(&config, space, &Ranks::default(), &mut Log::silent()).unwrap();
        assert!(prospect.clock.step.seconds() <= prospect.step_limits.longest_step(), "{}: {prospect}", path.display());
    }
}
