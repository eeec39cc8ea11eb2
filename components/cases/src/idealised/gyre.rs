//! A wind-driven gyre on a β-plane: Munk (1950), J. Meteorol. 7, 80.

use super::plane::Plane;
use super::setup::{Position, Setup};
use libm::{cos, exp, sin};
use omega_physics::REFERENCE_DENSITY;
use std::f64::consts::PI;

pub const DEPTH: f64 = 5000.0;
/// The side of the basin, which is half a wavelength of the wind, in m.
pub const SIDE: f64 = 1000e3;
/// β, in 1/(m s).
pub const BETA: f64 = 1e-10;
/// τ₀, in Pa.
const STRESS: f64 = 0.1;

pub fn setup(plane: Plane) -> Setup {
    let [south, _] = plane.y_span();
    let wind = move |at: Position| -STRESS * cos(PI * (at.y - south) / SIDE);
    Setup { zonal_wind_stress: Box::new(wind), ..Setup::uniform(DEPTH, 20.0) }
}

/// The steady transport streamfunction between no-slip walls in the east and the west, in m³/s, for a small
/// δ = (ν/β)^⅓/L. X and Y run from 0 to 1 across the basin.
///
/// ```text
/// ψ = π sin πY (τ₀/ρ₀β) G,  γ = √3 X/2δ
/// G = 1 − δ − X − exp(−X/2δ) [(1 − δ) cos γ + (1 − 3δ) sin γ/√3] + δ exp((X − 1)/δ)
/// ```
pub fn munk_streamfunction(viscosity: f64, [x, y]: [f64; 2]) -> f64 {
    let (width, root) = (libm::cbrt(viscosity / BETA) / SIDE, 3_f64.sqrt());
    let phase = root * x / (2.0 * width);
    let western = exp(-x / (2.0 * width)) * ((1.0 - width) * cos(phase) + (1.0 - 3.0 * width) * sin(phase) / root);
    let eastern = width * exp((x - 1.0) / width);
    PI * sin(PI * y) * STRESS / (REFERENCE_DENSITY * BETA) * (1.0 - width - x - western + eastern)
}
