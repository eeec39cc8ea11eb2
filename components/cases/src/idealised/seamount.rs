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

pub struct Seamount {
    plane: Plane,
    eos: Eos,
}

impl Seamount {
    pub fn new(plane: Plane, eos: Eos) -> Result<Self, Error> {
        let seamount = Self { plane, eos };
        if seamount.density(0.0) == seamount.density(1.0) { Err(Error::Unstratified) } else { Ok(seamount) }
    }

    /// The density at the surface, in kg/m³.
    fn density(&self, temperature: f64) -> f64 {
        1.0 / self.eos.specific_volume_of(temperature, STANDARD_SALINITY, 0.0)
    }

    /// Inverts the density by the secant method, which under TEOS-10 reaches round-off in about eight steps.
    fn temperature_of(&self, density: f64) -> f64 {
        let guess = |temperature: f64| (temperature, self.density(temperature) - density);
        let (mut earlier, mut latest) = (guess(20.0), guess(10.0));
        for _ in 0..20 {
            if latest.1.abs() <= f64::EPSILON * density || latest.1 == earlier.1 {
                break;
            }
            (earlier, latest) = (latest, guess(latest.0 - latest.1 * (latest.0 - earlier.0) / (latest.1 - earlier.1)));
        }
        latest.0
    }
}

impl Setup for Seamount {
    fn column(&self, at: Position) -> Column {
        let [x, y] = self.plane.centre();
        let distance = libm::hypot(at.x - x, at.y - y) / 40e3;
        Column::of_depth(DEPTH - 4500.0 * exp(-distance * distance))
    }

    fn active_tracers(&self, _: Position, level: Level) -> [f64; 2] {
        [
            self.temperature_of(ABYSSAL_DENSITY + (SURFACE_DENSITY - ABYSSAL_DENSITY) * exp(level.z / 500.0)),
            STANDARD_SALINITY,
        ]
    }
}
