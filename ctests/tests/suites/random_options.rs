//! Any valid options, on any small ocean, conserve and give the same bits on every space.
//! `scripts/fuzz` runs these for longer.

use crate::CONSERVATION_TEST::assert_conserves_in;
use crate::support::case::{Case, STEPPERS, schemes};
use crate::support::quick::quick;
use crate::support::random::Random;
use crate::support::rugged::{GLOBE, ocean_on};
use crate::support::spaces::On;
use exec_space::Precision;
use omega_mesh::{Mesh, Region, Spacing, generate};
use omega_physics::{
    BarotropicStepper, BottomDrag, Eos, FluxThickness, Interpolation, Method, Mixing, Order, PrescribedVelocity,
    Settings, Splitting,
};
use proptest::prelude::*;
use std::sync::LazyLock;

/// With pentagons, heptagons and cells from 25 to 50 km.
static UNEVEN_GLOBE: LazyLock<Mesh> = LazyLock::new(|| {
    let mut spacing = Spacing::new(2e6, Spacing::STEEPEST_GROWTH).unwrap();
    spacing.refine(Region { latitude: 30.0, longitude: 0.0, radius: 1e6, spacing: 1e6 }).unwrap();
    let mut globe = generate::variable(&spacing).unwrap();
    globe.set_radius(160e3);
    globe
});

/// A sphere or a plane that may rotate, with up to a third of its cells land.
fn random_mesh(random: &mut Random) -> Mesh {
    let (counts, periodic) = ([4 + random.below(9), 4 + 2 * random.below(4)], [random.chance(0.5), random.chance(0.5)]);
    let whole = match random.below(3) {
        0 => GLOBE.clone(),
        1 => UNEVEN_GLOBE.clone(),
        _ => generate::plane(counts, 30e3, periodic).unwrap(),
    };
    let (land, rotation) = (random.pick(&[0.0, 0.05, 0.3]), random.pick(&[0.0, 1e-4, -1e-4]));
    let mut mesh = whole.cull(|_| !random.chance(land));
    mesh.set_coriolis(|at| rotation * (0.5 + (at.y + at.z) / 400e3));
    mesh
}

fn choose_terms(Settings { eos, thickness, momentum, tracers, columns, .. }: &mut Settings, random: &mut Random) {
    let mixing = &mut columns.mixing;
    let orders = [Order::Second, Order::Third, Order::Fourth];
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
    (tracers.upwind_weight, tracers.bounded) = (random.pick(&[0.0, 0.25, 1.0]), random.chance(0.4));
    for switch in [
        &mut momentum.vorticity_flux.is_on,
        &mut momentum.bernoulli_gradient,
        &mut momentum.vertical_advection,
        &mut tracers.vertical_limiter,
        &mut mixing.velocity,
        &mut mixing.tracers,
    ] {
        *switch = random.chance(0.6);
    }
    tracers.hyperdiffusivity = 1e10;
    for coefficient in [
        &mut momentum.friction.harmonic,
        &mut momentum.friction.biharmonic,
        &mut tracers.diffusivity,
        &mut tracers.hyperdiffusivity,
    ] {
        *coefficient *= random.pick(&[0.0, 1.0]);
    }
    momentum.friction.divergence_factor = random.pick(&[0.0, 1.0, 1.5]);
    momentum.pressure_gradient = momentum.pressure_gradient.filter(|_| random.chance(0.75));
    (momentum.wind.is_on, momentum.wind.interpolation) = random.pick(&[
        (false, Interpolation::Isotropic),
        (true, Interpolation::Isotropic),
        (true, Interpolation::Anisotropic),
    ]);
    momentum.bottom_drag =
        random.pick(&[None, Some(BottomDrag::Explicit(1e-3)), momentum.bottom_drag.filter(|_| mixing.velocity)]);
}

fn choose_mixing(mixing: &mut Mixing, random: &mut Random) {
    mixing.background_diffusivity *= random.pick(&[0.0, 1.0, 1e4]);
    mixing.background_viscosity *= random.pick(&[0.0, 1.0, 1e4]);
    (mixing.shear, mixing.convection) = (random.pick(&[None, mixing.shear]), random.pick(&[None, mixing.convection]));
    if let Some(shear) = &mut mixing.shear {
        (shear.exponent, shear.smoothing_passes) = (random.pick(&[0.0, 1.0, 2.5, 3.0]), random.below(4));
    }
}

fn choose_splitting(splitting: &mut Splitting, time_step: f64, random: &mut Random) {
    let counts = [1, 2, 3, 4].map(|count| count.try_into().unwrap());
    (splitting.passes, splitting.coriolis_repeats) = (random.pick(&counts), random.pick(&counts));
    splitting.reinitialise = random.chance(0.5);
    match &mut splitting.barotropic {
        BarotropicStepper::Subcycled { step } => *step = random.pick(&[None, Some(0.3 * time_step)]),
        BarotropicStepper::Implicit(step) => {
            step.theta = random.pick(&[0.5, 0.55, 1.0]);
            step.method = random.pick(&Vec::from_iter(Method::pairs()));
            step.relative_tolerance = random.pick(&[None, Some(1e-3)]);
            step.absolute_tolerance = random.pick(&[0.0, 1e-4]);
        }
    }
}

fn random_case(seed: u64) -> (Case, Precision) {
    let random = &mut Random(!seed);
    let layers = random.pick(&[1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 33]);
    let tracers = random.pick(&[0, 1, 2, 3, 3, 4, 6, 7, 8, 13]);
    let mut case = ocean_on(random_mesh(random), seed, layers, tracers);
    let settings = &mut case.settings;
    choose_terms(settings, random);
    choose_mixing(&mut settings.columns.mixing, random);
    if tracers < 2 {
        settings.eos = Eos::Constant;
    }
    settings.stepper = random.pick(&STEPPERS);
    if random.chance(0.6) {
        let [subcycled, implicit, unsplit] = schemes();
        (settings.stepper, settings.splitting.barotropic) = random.pick(&[subcycled, implicit, implicit, unsplit]);
        choose_splitting(&mut settings.splitting, settings.time_step, random);
    }
    settings.prescribed.velocity = random.chance(0.05).then_some(PrescribedVelocity::Initial);
    (case, random.pick(&[Precision::F64, Precision::F64, Precision::F32]))
}

proptest! {
    // A smaller seed is no simpler case, so there is nothing to shrink.
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..quick(128) })]

    #[test]
    fn on_the_host(seed: u64) {
        let (case, precision) = random_case(seed);
        assert_conserves_in(precision, On::Host, &case);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..quick(2) })]

    #[test]
    fn on_the_device(seed: u64) {
        let (case, precision) = random_case(seed);
        assert_conserves_in(precision, On::Device, &case);
    }
}
