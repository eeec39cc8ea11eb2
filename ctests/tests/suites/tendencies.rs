//! The whole tendency is the sum of its terms, each of which its own switch turns on.

use crate::support::case::inert;
use crate::support::compare::assert_field;
use crate::support::rugged::{CASE, stencils};
use crate::support::spaces::On;
use exec_space::Precision;
use omega_physics::{GRAVITY, MomentumTerms, Quantity, Settings, TracerTerms};

#[track_caller]
fn assert_sums(quantity: Quantity, whole: Settings, terms: &[Settings]) {
    let read = |settings: &Settings| {
        let mut case = CASE.clone();
        case.settings = settings.clone();
        case.read(On::Host, Precision::F64, quantity)
    };
    let (terms, place) = (Vec::from_iter(terms.iter().map(read)), |e, k| stencils().placeholder(quantity, e, k));
    for (position, term) in terms.iter().enumerate() {
        assert!(term.indexed_iter().any(|((e, k), &value)| place(e, k).is_none() && value != 0.0), "term {position}");
    }
    assert_field(&format!("{quantity:?}"), &read(&whole), 1e-14, |e, k| {
        place(e, k).unwrap_or_else(|| terms.iter().map(|term| term[[e, k]]).sum())
    });
}

#[test]
fn momentum() {
    let (all, none) = (CASE.settings.momentum, inert().momentum);
    let with = |momentum| {
        let mut settings = Settings { momentum, ..CASE.settings.clone() };
        settings.momentum.divergence_factor = all.divergence_factor;
        settings
    };
    let terms = [
        MomentumTerms { vorticity_flux: true, ..none },
        MomentumTerms { kinetic_energy_gradient: true, pressure: all.pressure, ..none },
        MomentumTerms { viscosity: all.viscosity, ..none },
        MomentumTerms { hyperviscosity: all.hyperviscosity, ..none },
        MomentumTerms { vertical_advection: true, ..none },
        MomentumTerms { wind_stress: all.wind_stress, ..none },
        MomentumTerms { bottom_drag: all.bottom_drag, ..none },
    ];
    assert_sums(Quantity::NormalVelocityTend, with(all), &terms.map(with));
}

/// K and g z are added before their gradient is taken, so that it has the round-off of the larger.
#[test]
fn the_bernoulli_gradient_has_both_its_parts() {
    let [both, energy, pressure] = [(true, true), (true, false), (false, true)].map(|(energy, pressure)| {
        let mut case = CASE.clone();
        let pressure = case.settings.momentum.pressure.filter(|_| pressure);
        case.settings.momentum = MomentumTerms { kinetic_energy_gradient: energy, pressure, ..inert().momentum };
        case.read(On::Host, Precision::F64, Quantity::NormalVelocityTend)
    });
    let deepest = CASE.input.vertical.bottom_depth.fold(0.0, |deepest, &depth| depth.max(deepest));
    for ((e, k), found) in both.indexed_iter().filter(|((e, k), _)| stencils().open(*e, *k)) {
        let round_off = 2.0 * f64::EPSILON * GRAVITY * deepest / CASE.input.mesh.edges.spacing[e];
        assert!((found - energy[[e, k]] - pressure[[e, k]]).abs() <= round_off, "at {e}, {k}");
    }
}

/// Without the limiter, which looks at the other terms.
#[test]
fn salinity() {
    let (all, none) = (&CASE.settings.tracers, || inert().tracers);
    let with = |terms| Settings { tracers: TracerTerms { vertical_limiter: false, ..terms }, ..CASE.settings.clone() };
    let terms = [
        TracerTerms { horizontal_advection: true, ..none() },
        TracerTerms { vertical_advection: true, ..none() },
        TracerTerms { diffusivity: all.diffusivity, ..none() },
        TracerTerms { hyperdiffusivity: all.hyperdiffusivity, ..none() },
        TracerTerms { restoring: all.restoring.clone(), ..none() },
    ];
    assert_sums(Quantity::TracerTend(1), with(all.clone()), &terms.map(with));
}
