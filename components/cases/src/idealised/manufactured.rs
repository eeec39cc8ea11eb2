//! The start of the plane wave that the manufactured sources sustain: Bishnu et al. (2023),
//! doi:10.22541/essoar.167100170.03833124/v1.

use super::plane::ROW_HEIGHT;
use super::setup::{Position, Setup};
use super::vertical::{Column, Level};
use omega_physics::{GRAVITY, Manufactured};
use std::f64::consts::TAU;

pub const DEPTH: f64 = 1000.0;
/// The period in x, in m.
pub const LENGTH: f64 = 10_000e3;
/// The wave of a run that has no sources: two wavelengths in each direction.
pub const DEFAULT_WAVE: Manufactured =
    Manufactured { wavelength_x: 0.5 * LENGTH, wavelength_y: 0.5 * LENGTH * ROW_HEIGHT, amplitude: 1.0 };

pub struct Wave(pub Manufactured);

/// ψ = kx x + ky y − ω t
fn phase(wave: Manufactured, [x, y]: [f64; 2], time: f64) -> f64 {
    let (kx, ky) = (TAU / wave.wavelength_x, TAU / wave.wavelength_y);
    kx * x + ky * y - (GRAVITY * DEPTH * (kx * kx + ky * ky)).sqrt() * time
}

/// η = η₀ sin ψ, in m, at a time in s.
pub fn wave_height(wave: Manufactured, position: [f64; 2], time: f64) -> f64 {
    wave.amplitude * libm::sin(phase(wave, position, time))
}

impl Setup for Wave {
    fn column(&self, at: Position) -> Column {
        Column { surface_height: wave_height(self.0, [at.x, at.y], 0.0), ..Column::of_depth(DEPTH) }
    }

    fn active_tracers(&self, _: Position, _: Level) -> [f64; 2] {
        [0.0, 1.0]
    }

    fn flow(&self, at: Position, _: f64) -> [f64; 2] {
        [self.0.amplitude * libm::cos(phase(self.0, [at.x, at.y], 0.0)); 2]
    }
}
