//! Columns that are all alike, for the vertical terms.

use super::setup::{STANDARD_SALINITY, Setup};
use super::vertical::Level;
use omega_physics::Eos;
use std::f64::consts::{FRAC_PI_4, SQRT_2};

pub const DEPTH: f64 = 400.0;
pub const EKMAN_DEPTH: f64 = 100.0;
/// τ, in Pa, which makes the friction velocity 0.1 m/s.
const STRESS: f64 = 10.26;
/// In °C.
const SURFACE_TEMPERATURE: f64 = 20.0;
/// Polaris finds the pseudo-thickness of these columns with this equation of state, whichever one the run has.
pub const SINGLE_COLUMN_EOS: Eos = Eos::Linear { density: 973.0, per_degree: -0.2, per_salinity: 0.8 };

/// The top layer has the surface's water, and each other layer the Θ and S of the `profile` at its height.
fn single_column(depth: f64, profile: fn(f64) -> [f64; 2]) -> Setup {
    let water = move |_, Level { layer, z }| profile(if layer == 0 { 0.0 } else { z });
    Setup { eos: Some(SINGLE_COLUMN_EOS), ..Setup::at_rest(depth, water) }
}

fn thermocline(z: f64) -> [f64; 2] {
    [SURFACE_TEMPERATURE + 0.05 * z, STANDARD_SALINITY]
}

/// Wind over a thermocline.
pub fn stable() -> Setup {
    Setup { zonal_wind_stress: Box::new(|_| STRESS), ..single_column(DEPTH, thermocline) }
}

/// A salty layer on fresher water.
pub fn unstable() -> Setup {
    single_column(DEPTH, |z| {
        [SURFACE_TEMPERATURE, if z <= -25.0 { 34.0 - 0.01 * (z + 25.0) } else { STANDARD_SALINITY }]
    })
}

/// Wind over uniform water.
pub fn ekman() -> Setup {
    Setup { zonal_wind_stress: Box::new(|_| STRESS), ..single_column(EKMAN_DEPTH, |_| thermocline(0.0)) }
}

/// A current that is left to the Coriolis force.
pub fn inertial() -> Setup {
    Setup { flow: Box::new(|_, _| [0.1, 0.0]), ..single_column(DEPTH, thermocline) }
}

/// The steady eastward and northward flow at the height z, in m/s, for f > 0. With δ = √(2ν/f) it is
/// √2 τ/(ρfδ) exp(z/δ + i (z/δ − π/4)).
pub fn ekman_spiral(viscosity: f64, coriolis: f64, density: f64, z: f64) -> [f64; 2] {
    let scale = (2.0 * viscosity / coriolis).sqrt();
    let speed = SQRT_2 * STRESS / (density * coriolis * scale) * libm::exp(z / scale);
    let (sine, cosine) = libm::sincos(z / scale - FRAC_PI_4);
    [speed * cosine, speed * sine]
}
