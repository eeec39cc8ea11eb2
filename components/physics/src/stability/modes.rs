//! The Fourier modes on which each explicit term acts, at the rates that the survey has found.

use super::amplification::{Mode, Rule};
use super::survey::{Extreme, Peak, Survey};
use super::term::Term;
use crate::processes::Damping;
use crate::{BarotropicStepper, FluxThickness, ImplicitStep, Order, Settings, Stepper};
use num_complex::Complex64;
use std::f64::consts::PI;

/// The safety factor on the time step limit of waves: at the limit itself, any change of depth would be unstable.
const WAVE_MARGIN: f64 = 0.96;
/// On hexagons, centred advection is 0.88 times as fast as the bound on its rate.
const CENTRED_SHARE: f64 = 0.85;
/// The spectral radius is at least the largest diagonal entry, which is at least half of Gershgorin's bound.
const DIAGONAL_SHARE: f64 = 0.5;
/// The number of wavenumbers sampled.
const SAMPLES: u32 = 16;

/// From long waves to the shortest, the phase between neighbouring cells.
fn phases() -> impl Iterator<Item = f64> + Clone {
    (1..=SAMPLES).map(|sample| PI * f64::from(sample) / f64::from(SAMPLES))
}

/// The eigenvalue of first-order upwind advection for a mode of this `phase`, at a speed of one cell per second.
fn upwind(phase: f64) -> Complex64 {
    Complex64::cis(-phase) - 1.0
}

/// The eigenvalue of unlimited advection of this `order`, at a speed of one cell per second.
fn unlimited(order: Order, upwind_weight: f64, phase: f64) -> Complex64 {
    let fourth_order = (8.0 * phase.sin() - (2.0 * phase).sin()) / 6.0;
    -match order {
        Order::Second => Complex64::new(0.0, phase.sin()),
        Order::Third => Complex64::new(upwind_weight * (1.0 - phase.cos()).powi(2) / 3.0, fourth_order),
        Order::Fourth => Complex64::new(0.0, fourth_order),
    }
}

/// Which bound on the rates a growth is reckoned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimate {
    Upper,
    Lower,
}

pub struct Modes<'a> {
    pub survey: &'a Survey,
    pub settings: &'a Settings,
    pub estimate: Estimate,
}

type Found = Vec<(Rule, Mode)>;

impl Modes<'_> {
    pub fn of(&self, term: Term) -> Found {
        let Self { survey, settings, .. } = self;
        let decay = |rate: f64| vec![(self.rule(), Mode::scalar((-rate).into()))];
        match term {
            Term::SurfaceWaves if !settings.splits() => self.waves(),
            Term::InternalWaves if settings.splits() => self.waves(),
            Term::SurfaceWaves | Term::InternalWaves => Vec::new(),
            Term::CoastalWaves => self.coastal_waves(),
            Term::Coriolis => self.inertial_motion(),
            Term::HorizontalAdvection => self.horizontal_advection(),
            Term::VerticalAdvection => self.vertical_advection(),
            Term::Convergence => decay(-self.discounted(survey.rate(Extreme::Convergence), DIAGONAL_SHARE)),
            Term::DensityCurrents => self.upwind(Rule::ForwardBackward, survey.density_currents()),
            // The bounds on the Laplacians are exact on hexagons and close on other meshes, so both estimates take them.
            Term::Friction => {
                // After substeps, the second pass takes the friction of the mean flow at the end of the step.
                let is_subcycled = matches!(settings.splitting.barotropic, BarotropicStepper::Subcycled { .. });
                let weight = if settings.splits() && is_subcycled { 2.0 } else { 1.0 };
                let k2 = survey.rate(Extreme::CellWavenumber);
                let rate =
                    self.friction(settings.momentum.friction.divergence_factor, k2).max(survey.rate(Extreme::Eddy));
                if self.settings.computes_velocity() { decay(weight * rate) } else { Vec::new() }
            }
            Term::Diffusion => decay(self.diffusion(survey.rate(Extreme::CellWavenumber))),
            Term::Damping(name) => {
                let Damping { rate, follows_the_flow, .. } = survey.damping(name);
                decay(if follows_the_flow { self.discounted(rate, DIAGONAL_SHARE) } else { rate })
            }
        }
    }

    /// The `bound` on a rate, or in the lower estimate that `share` of it.
    fn discounted(&self, bound: f64, share: f64) -> f64 {
        if self.estimate == Estimate::Upper { bound } else { share * bound }
    }

    fn rule(&self) -> Rule {
        match self.settings.stepper {
            Stepper::ForwardBackward => Rule::ForwardBackward,
            Stepper::RungeKutta2 => Rule::RungeKutta(2),
            Stepper::RungeKutta4 => Rule::RungeKutta(4),
            Stepper::SplitExplicitRK2 | Stepper::UnsplitRK2 => {
                Rule::Iterated { theta: 0.5, passes: self.settings.splitting.passes.get() }
            }
        }
    }

    /// The frictional decay rate at the squared wavenumber `k2`, with ν₄ scaled by `share`.
    fn friction(&self, share: f64, k2: f64) -> f64 {
        let terms = &self.settings.momentum.friction;
        if self.settings.computes_velocity() { (terms.harmonic + share * terms.biharmonic * k2) * k2 } else { 0.0 }
    }

    /// The diffusive decay rate of a tracer at the squared wavenumber `k2`.
    fn diffusion(&self, k2: f64) -> f64 {
        let terms = &self.settings.tracers;
        if self.survey.has_tracers { (terms.diffusivity + terms.hyperdiffusivity * k2) * k2 } else { 0.0 }
    }

    /// Gravity waves where they are fastest and where the cells are smallest.
    fn waves(&self) -> Found {
        // Forward-Backward amplifies waves that run against a current. They cross the whole ocean, so use the mean
        // flow.
        let is_forward = self.settings.stepper == Stepper::ForwardBackward;
        let drift = if is_forward { self.discounted(self.survey.mean_flow, CENTRED_SHARE) } else { 0.0 };
        let [fastest, finest] = [Extreme::Wave, Extreme::CellWavenumber].map(|extreme| self.survey.peak(extreme));
        let scale = if self.estimate == Estimate::Upper { 1.0 / WAVE_MARGIN } else { self.survey.attained_share };
        let places = [fastest, Peak { rate: finest.beside, beside: finest.rate }];
        let wave = |(Peak { rate, beside: k2 }, phase): (Peak, f64)| {
            let (sine, advection) = ((0.5 * phase).sin(), drift * unlimited(Order::Second, 0.0, phase));
            let damping = self.friction(self.settings.momentum.friction.divergence_factor, k2 * sine * sine);
            let damping = if self.estimate == Estimate::Upper { damping } else { damping * scale * scale };
            (self.rule(), Mode { frequency: scale * rate * sine, velocity: advection - damping, thickness: advection })
        };
        let samples = places.into_iter().filter(|place| place.rate > 0.0);
        samples.flat_map(|place| phases().map(move |phase| (place, phase))).map(wave).collect()
    }

    fn coastal_waves(&self) -> Found {
        let (splitting, f) = (&self.settings.splitting, self.survey.rate(Extreme::CoastalCoriolis));
        match splitting.barotropic {
            BarotropicStepper::Implicit(ImplicitStep { theta, .. }) if self.settings.splits() && f > 0.0 => {
                let frequency = self.survey.rate(Extreme::SurfaceWave);
                vec![(Rule::Coastal { theta, passes: splitting.passes.get(), frequency }, Mode::scalar(f.into()))]
            }
            _ => Vec::new(),
        }
    }

    /// The widest inertial current, on which friction is weakest. The upper estimate adds the rate of advection to f.
    fn inertial_motion(&self) -> Found {
        let Self { survey, settings, estimate } = self;
        let rate = survey.rate(if *estimate == Estimate::Upper { Extreme::Turning } else { Extreme::Coriolis });
        let (f, damping) = (survey.rate(Extreme::Coriolis), self.friction(1.0, survey.least_squared_wavenumber()));
        let mode = |rate: f64| Mode { velocity: Complex64::new(-damping, -rate), ..Mode::default() };
        let passes = settings.splitting.passes.get();
        let of_layers = Rule::Iterated { theta: 0.5, passes: passes * settings.splitting.coriolis_repeats.get() };
        match settings.splitting.barotropic {
            _ if f == 0.0 => Vec::new(),
            _ if !settings.splits() => vec![(self.rule(), mode(f))],
            BarotropicStepper::Subcycled { .. } => vec![(of_layers, mode(f))],
            BarotropicStepper::Implicit(step) => {
                let of_mean_flow = (Rule::Iterated { theta: step.theta, passes: 2 * passes }, mode(f));
                // The solve between the Coriolis iterations couples them to gravity waves, which limits f Δt.
                let cap = (Rule::ForwardBackward, Mode::scalar((-2.0 * rate / step.greatest_turn()).into()));
                [of_mean_flow, cap].into_iter().chain(survey.is_layered.then_some((of_layers, mode(f)))).collect()
            }
        }
    }

    /// A limiter falls back on the upwind flux, so that decides its stability.
    fn upwind(&self, rule: Rule, rate: f64) -> Found {
        phases().map(|phase| (rule, Mode::scalar(rate * upwind(phase)))).collect()
    }

    fn horizontal_advection(&self) -> Found {
        let (Self { survey, settings, .. }, Settings { thickness, momentum, tracers, .. }) = (self, self.settings);
        let Peak { rate, beside: k2 } = survey.peak(Extreme::HorizontalFlow);
        let (centred_rate, upwind_rate) = (self.discounted(rate, CENTRED_SHARE), self.discounted(rate, DIAGONAL_SHARE));
        let carried = |order: Order, damping: &dyn Fn(f64) -> f64| {
            // Along one line of hexagons, k² reaches two thirds of its greatest value.
            let k2 = |phase: f64| k2 * (1.0 - phase.cos()) / 3.0;
            // Damping that is faster than the flow sets a limit of its own.
            let change = |phase| {
                centred_rate * unlimited(order, tracers.upwind_weight, phase) - damping(k2(phase)).min(centred_rate)
            };
            Vec::from_iter(phases().map(|phase| (self.rule(), Mode::scalar(change(phase)))))
        };
        let mut modes = Vec::new();
        if tracers.horizontal_advection && survey.has_tracers {
            modes.extend(match tracers.bounded {
                true => self.upwind(Rule::ForwardBackward, upwind_rate),
                false => carried(tracers.horizontal_order, &|k2| self.diffusion(k2)),
            });
        }
        if momentum.bernoulli_gradient && self.settings.computes_velocity() {
            modes.extend(carried(Order::Second, &|k2| self.friction(1.0, k2)));
        }
        // Gravity waves carry away any pattern of the thickness.
        if thickness.horizontal_advection && !settings.prescribed.thickness && !settings.has_gravity_waves() {
            modes.extend(match thickness.flux_thickness {
                FluxThickness::Center => carried(Order::Second, &|_| 0.0),
                FluxThickness::Upwind => self.upwind(self.rule(), upwind_rate),
            });
        }
        modes
    }

    /// A vertical flow that the model computes is brief and damped by mixing, so only its Courant number counts.
    fn vertical_advection(&self) -> Found {
        let (Settings { momentum, tracers, .. }, rate) = (self.settings, self.survey.rate(Extreme::VerticalFlow));
        let carries_tracers = tracers.vertical_advection && self.survey.has_tracers;
        let is_brief = self.settings.computes_velocity() && momentum.pressure_gradient.is_some();
        let upwind_rate = self.discounted(rate, if is_brief { 0.0 } else { DIAGONAL_SHARE });
        if carries_tracers && tracers.bounded {
            self.upwind(Rule::ForwardBackward, upwind_rate)
        } else if carries_tracers && !tracers.vertical_limiter && !self.settings.has_gravity_waves() {
            let rate = self.discounted(rate, CENTRED_SHARE);
            let change = |phase| rate * unlimited(tracers.vertical_order, tracers.upwind_weight, phase);
            phases().map(|phase| (self.rule(), Mode::scalar(change(phase)))).collect()
        } else if carries_tracers || momentum.vertical_advection && self.settings.computes_velocity() {
            self.upwind(self.rule(), upwind_rate)
        } else {
            Vec::new()
        }
    }
}
