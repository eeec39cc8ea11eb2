//! The benchmark workloads give the ranges that Omega gives after 100 steps.

use crate::support::case::{Case, shallow_water};
use crate::support::spaces::On;
use omega_cases::Workload;
use omega_physics::{Quantity, Settings, Stepper};

#[track_caller]
fn assert_range(workload: Workload, settings: Settings, quantity: Quantity, [least, greatest]: [f64; 2]) {
    let mut settings = Settings { stepper: Stepper::RungeKutta4, time_step: 60.0, ..settings };
    settings.tracers.bounded = false;
    let found = &Case { input: workload.input(None).unwrap(), settings }.run(On::Device, 100, &[quantity])[quantity];
    let range =
        [found.fold(f64::MAX, |least, &value| least.min(value)), found.fold(f64::MIN, |most, &value| most.max(value))];
    assert!((range[0] - least).abs() < 1e-9 && (range[1] - greatest).abs() < 1e-9, "{range:?}");
}

#[test]
fn tiny() {
    assert_range(Workload::Tiny, Settings::default(), Quantity::NormalVelocity, [-0.391278329411, 0.391188137651]);
}

#[test]
fn single() {
    let mut settings = shallow_water();
    (settings.momentum.friction.harmonic, settings.momentum.friction.biharmonic) = (1e3, 1.2e11);
    assert_range(Workload::Single, settings, Quantity::PseudoThickness, [959.620423603, 960.380158128]);
}
