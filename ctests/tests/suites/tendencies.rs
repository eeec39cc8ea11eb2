//! The whole tendency is the sum of its terms, each of which its own switch turns on.

use crate::support::case::inert;
use crate::support::compare::assert_field;
use crate::support::rugged::{CASE, stencils};
use crate::support::spaces::On;
use exec_space::Precision;
use omega_physics::processes::momentum::MomentumSettings;
use omega_physics::{GRAVITY, Quantity, Settings, TracerTerms};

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
    let with = |take: fn(&mut MomentumSettings, &MomentumSettings)| {
        let (mut momentum, all) = (inert().momentum, &CASE.settings.momentum);
        momentum.friction.divergence_factor = all.friction.divergence_factor;
        take(&mut momentum, all);
        Settings { momentum, ..CASE.settings.clone() }
    };
    let terms = [
        with(|one, all| one.vorticity_flux = all.vorticity_flux),
        with(|one, all| (one.bernoulli_gradient, one.pressure_gradient) = (true, all.pressure_gradient)),
        with(|one, all| one.friction.harmonic = all.friction.harmonic),
        with(|one, all| one.friction.biharmonic = all.friction.biharmonic),
        with(|one, _| one.vertical_advection = true),
        with(|one, all| one.wind = all.wind),
        with(|one, all| one.bottom_drag = all.bottom_drag),
    ];
    assert_sums(Quantity::NormalVelocityTend, CASE.settings.clone(), &terms);
}

/// K and g z are added before their gradient is taken, so that it has the round-off of the larger.
#[test]
fn the_bernoulli_gradient_has_both_its_parts() {
    let [both, energy, pressure] = [(true, true), (true, false), (false, true)].map(|(energy, pressure)| {
        let mut case = CASE.clone();
        let pressure = case.settings.momentum.pressure_gradient.filter(|_| pressure);
        case.settings.momentum =
            MomentumSettings { bernoulli_gradient: energy, pressure_gradient: pressure, ..inert().momentum };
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
    let (all, none) = (CASE.settings.tracers, inert().tracers);
    let with = |terms, sources: &Settings| Settings {
        tracers: TracerTerms { vertical_limiter: false, ..terms },
        sources: sources.sources.clone(),
        ..CASE.settings.clone()
    };
    let terms = [
        with(TracerTerms { horizontal_advection: true, ..none }, &inert()),
        with(TracerTerms { vertical_advection: true, ..none }, &inert()),
        with(TracerTerms { diffusivity: all.diffusivity, ..none }, &inert()),
        with(TracerTerms { hyperdiffusivity: all.hyperdiffusivity, ..none }, &inert()),
        with(none, &CASE.settings),
    ];
    assert_sums(Quantity::TracerTend(1), with(all, &CASE.settings), &terms);
}
