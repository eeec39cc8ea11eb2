//! The initial state and the forcing of a case, as functions of position.

use super::vertical::{Column, Level};
use omega_mesh::Points;
use omega_physics::Eos;

/// The salinity of every case that has no other, in g/kg.
pub const STANDARD_SALINITY: f64 = 35.0;
/// The passive tracers that Omega knows.
pub const DEBUG_TRACERS: &[&str] = &["Debug1", "Debug2", "Debug3"];

/// x and y in m on a plane, and the angles in radians on a sphere.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub x: f64,
    pub y: f64,
    pub latitude: f64,
    pub longitude: f64,
}

impl Position {
    pub fn all<L>(points: &Points<L>) -> impl Iterator<Item = Self> {
        let Points { x, y, latitude, longitude, .. } = points;
        (0..points.count()).map(|at| Self { x: x[at], y: y[at], latitude: latitude[at], longitude: longitude[at] })
    }
}

pub trait Setup {
    fn column(&self, at: Position) -> Column;

    /// Θ and S.
    fn active_tracers(&self, at: Position, level: Level) -> [f64; 2];

    /// The equation of state that turns the initial heights into pseudo-thickness, given that of the run.
    fn eos(&self, of_run: Eos) -> Eos {
        of_run
    }

    fn passive_names(&self) -> &'static [&'static str] {
        &[]
    }

    /// The value of the passive tracer that has this index among the names.
    fn passive(&self, _tracer: usize, _at: Position, _z: f64) -> f64 {
        0.0
    }

    /// Eastward and northward, in m/s, at the height z of a reference layer's middle.
    fn flow(&self, _at: Position, _z: f64) -> [f64; 2] {
        [0.0; 2]
    }

    /// In Pa.
    fn zonal_wind_stress(&self, _at: Position) -> f64 {
        0.0
    }

    fn movement_weight(&self, _layer: usize) -> f64 {
        1.0
    }
}
