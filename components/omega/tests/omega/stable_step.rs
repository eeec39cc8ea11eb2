//! The longest stable step of each term, against its analytic value.

use ndarray::Array2;
use omega::{Config, Device, Log, Precision, Ranks, Space};
use omega_cases::Workload;
use omega_physics::*;

/// Of the workloads, in m.
const SPACING: f64 = 30e3;
const LAYERS: usize = 40;
const THICKNESS: f64 = 100.0;

fn forward() -> Settings {
    Settings { stepper: Stepper::ForwardBackward, ..Settings::default() }
}

/// Even layers of uniform water, at rest.
fn still_ocean() -> Input {
    let mut specimen = Workload::Tiny.specimen(Some(4));
    specimen.layers = LAYERS;
    let mut input = specimen.input_on(specimen.mesh(1).unwrap(), Eos::Constant).unwrap();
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

#[test]
fn a_uniform_flow_may_cross_three_quarters_of_a_hexagon() {
    let (input, mut settings) = (flowing(|_| 2.0), forward());
    assert_limit(&input, &settings, Term::HorizontalAdvection, 0.75 * SPACING / 2.0);
    settings.stepper = Stepper::RungeKutta4;
    assert_limit(&input, &settings, Term::HorizontalAdvection, 8f64.sqrt() * 0.75 * SPACING / 2.0);
    assert_limit(&still_ocean(), &settings, Term::HorizontalAdvection, f64::INFINITY);
}

#[test]
fn an_overturning_flow_is_limited_by_the_layers_that_it_crosses() {
    // Through one edge, 1 m/s leaves the top layer and comes back in the lowest.
    let mut input = still_ocean();
    (input.state.velocity[[0, 0]], input.state.velocity[[0, LAYERS - 1]]) = (1.0, -1.0);
    let ascent = THICKNESS * input.mesh.edges.length[0] / input.mesh.cells.area[0];
    assert_limit(&input, &forward(), Term::VerticalAdvection, THICKNESS / ascent);
}

#[test]
fn drag_limits_the_step_only_if_it_is_explicit() {
    let (input, mut settings) = (flowing(|layer| layer as f64 / (LAYERS - 1) as f64), forward());
    assert_limit(&input, &settings, Term::Drag, f64::INFINITY);
    settings.momentum.bottom_drag = Some(BottomDrag::Explicit(0.01));
    assert_limit(&input, &settings, Term::Drag, THICKNESS / 0.01);
    settings.tracers.restoring = Some(Restoring { tracers: vec![TEMPERATURE.into()], piston_velocity: 0.1 });
    assert_limit(&input, &settings, Term::Restoring, 2.0 * THICKNESS / 0.1);
}

#[test]
fn the_split_stepper_is_limited_by_the_first_internal_mode() {
    let eos = Eos::Linear { density: REFERENCE_DENSITY, per_degree: -0.2, per_salinity: 0.0 };
    let (settings, mut input) = (Settings { stepper: Stepper::SplitExplicitRK2, eos, ..forward() }, still_ocean());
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
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("configs");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.is_file() && !path.ends_with("Default.yml")) {
        let (config, space) = (Config::load(&path, &[]).unwrap(), Device::Cpu.open(Precision::F64, None).unwrap());
        let prospect = omega::check(&config, space, &Ranks::default(), &mut Log::silent()).unwrap();
        assert!(prospect.clock.step.seconds() <= prospect.step_limits.longest_step(), "{}: {prospect}", path.display());
    }
}
