//! The start of the plane wave that the manufactured sources sustain: Bishnu et al. (2023),
//! doi:10.22541/essoar.167100170.03833124/v1.

use super::plane::ROW_HEIGHT;
use super::setup::{Position, Setup};
use super::vertical::Column;
use omega_physics::{GRAVITY, Manufactured};
use std::f64::consts::TAU;

pub const DEPTH: f64 = 1000.0;
/// The period in x, in m.
pub const LENGTH: f64 = 10_000e3;
/// The wave of a run that has no sources: two wavelengths in each direction.
const DEFAULT_WAVE: Manufactured =
    Manufactured { wavelength_x: 0.5 * LENGTH, wavelength_y: 0.5 * LENGTH * ROW_HEIGHT, amplitude: 1.0 };

/// ψ = kx x + ky y − ω t
fn phase(wave: Manufactured, [x, y]: [f64; 2], time: f64) -> f64 {
    let (kx, ky) = (TAU / wave.wavelength_x, TAU / wave.wavelength_y);
    kx * x + ky * y - (GRAVITY * DEPTH * (kx * kx + ky * ky)).sqrt() * time
}

/// η = η₀ sin ψ, in m, at a time in s.
pub fn wave_height(wave: Manufactured, position: [f64; 2], time: f64) -> f64 {
    wave.amplitude * libm::sin(phase(wave, position, time))
}

pub fn setup(sources: Option<Manufactured>) -> Setup {
    let wave = sources.unwrap_or(DEFAULT_WAVE);
    let height = move |at: Position| wave_height(wave, [at.x, at.y], 0.0);
    Setup {
        column: Box::new(move |at| Column { surface_height: height(at), ..Column::of_depth(DEPTH) }),
        flow: Box::new(move |at, _| [wave.amplitude * libm::cos(phase(wave, [at.x, at.y], 0.0)); 2]),
        ..Setup::at_rest(DEPTH, |_, _| [0.0, 1.0])
    }
}
