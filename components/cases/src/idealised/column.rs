//! Columns that are all alike, for the vertical terms.

use super::setup::{Position, STANDARD_SALINITY, Setup};
use super::vertical::{Column, Level};
use omega_physics::Eos;
use std::f64::consts::{FRAC_PI_4, SQRT_2};

pub const DEPTH: f64 = 400.0;
pub const EKMAN_DEPTH: f64 = 100.0;
/// τ, in Pa, which makes the friction velocity 0.1 m/s.
const STRESS: f64 = 10.26;
const SURFACE_WATER: [f64; 2] = [20.0, STANDARD_SALINITY];
/// Polaris finds the pseudo-thickness of these columns with this equation of state, whichever one the run has.
pub const SINGLE_COLUMN_EOS: Eos = Eos::Linear { density: 973.0, per_degree: -0.2, per_salinity: 0.8 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SingleColumn {
    /// Wind over a thermocline.
    Stable,
    /// A salty layer on fresher water.
    Unstable,
    /// Wind over uniform water.
    Ekman,
    /// A current that is left to the Coriolis force.
    Inertial,
}

impl Setup for SingleColumn {
    fn column(&self, _: Position) -> Column {
        Column::of_depth(if *self == Self::Ekman { EKMAN_DEPTH } else { DEPTH })
    }

    fn active_tracers(&self, _: Position, Level { layer, z }: Level) -> [f64; 2] {
        let [temperature, salinity] = SURFACE_WATER;
        match self {
            Self::Stable | Self::Inertial if layer > 0 => [temperature + 0.05 * z, salinity],
            Self::Unstable if layer > 0 && z <= -25.0 => [temperature, 34.0 - 0.01 * (z + 25.0)],
            _ => SURFACE_WATER,
        }
    }

    fn eos(&self, _: Eos) -> Eos {
        SINGLE_COLUMN_EOS
    }

    fn flow(&self, _: Position, _: f64) -> [f64; 2] {
        [if *self == Self::Inertial { 0.1 } else { 0.0 }, 0.0]
    }

    fn zonal_wind_stress(&self, _: Position) -> f64 {
        if matches!(self, Self::Stable | Self::Ekman) { STRESS } else { 0.0 }
    }
}

/// The steady eastward and northward flow at the height z, in m/s, for f > 0. With δ = √(2ν/f) it is
/// √2 τ/(ρfδ) exp(z/δ + i (z/δ − π/4)).
pub fn ekman_spiral(viscosity: f64, coriolis: f64, density: f64, z: f64) -> [f64; 2] {
    let scale = (2.0 * viscosity / coriolis).sqrt();
    let speed = SQRT_2 * STRESS / (density * coriolis * scale) * libm::exp(z / scale);
    let (sine, cosine) = libm::sincos(z / scale - FRAC_PI_4);
    [speed * cosine, speed * sine]
}
