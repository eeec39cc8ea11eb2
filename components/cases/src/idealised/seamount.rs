//! A stratified ocean at rest over a seamount: Beckmann and Haidvogel (1993), J. Phys. Oceanogr. 23, 1736.
//!
//! All flow is error of the pressure gradient.

use super::plane::Plane;
use super::setup::{Position, STANDARD_SALINITY, Setup};
use super::vertical::{Column, Level};
use crate::Error;
use libm::exp;
use omega_physics::Eos;

pub const DEPTH: f64 = 5000.0;
/// In kg/m³.
const ABYSSAL_DENSITY: f64 = 1028.0;
const SURFACE_DENSITY: f64 = 1025.0;

pub fn setup(plane: Plane, eos: Eos) -> Result<Setup, Error> {
    if surface_density(eos, 0.0) == surface_density(eos, 1.0) {
        return Err(Error::Unstratified);
    }
    let [x, y] = plane.centre();
    let column = move |at: Position| {
        let distance = libm::hypot(at.x - x, at.y - y) / 40e3;
        Column::of_depth(DEPTH - 4500.0 * exp(-distance * distance))
    };
    let density = |z: f64| ABYSSAL_DENSITY + (SURFACE_DENSITY - ABYSSAL_DENSITY) * exp(z / 500.0);
    let water = move |_, level: Level| [temperature_of(eos, density(level.z)), STANDARD_SALINITY];
    Ok(Setup { column: Box::new(column), ..Setup::at_rest(DEPTH, water) })
}

/// In kg/m³.
fn surface_density(eos: Eos, temperature: f64) -> f64 {
    1.0 / eos.specific_volume_of(temperature, STANDARD_SALINITY, 0.0)
}

/// Inverts the density by the secant method, which under TEOS-10 reaches round-off in about eight steps.
fn temperature_of(eos: Eos, density: f64) -> f64 {
    let guess = |temperature: f64| (temperature, surface_density(eos, temperature) - density);
    let (mut earlier, mut latest) = (guess(20.0), guess(10.0));
    for _ in 0..20 {
        if latest.1.abs() <= f64::EPSILON * density || latest.1 == earlier.1 {
            break;
        }
        (earlier, latest) = (latest, guess(latest.0 - latest.1 * (latest.0 - earlier.0) / (latest.1 - earlier.1)));
    }
    latest.0
}
