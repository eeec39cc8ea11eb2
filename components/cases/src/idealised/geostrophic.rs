//! The steady zonal flow of Williamson et al. (1992), case 2, doi:10.1016/S0021-9991(05)80016-6.

use super::setup::{Position, STANDARD_SALINITY, Setup};
use super::transport::rotation_speed;
use super::vertical::{Column, Level};
use omega_mesh::{EARTH_RADIUS, EARTH_ROTATION_RATE};
use omega_physics::GRAVITY;

pub const DEPTH: f64 = 2000.0;

pub struct ZonalFlow;

impl Setup for ZonalFlow {
    /// g (D + η) = 2.94e4 − (RΩu₀ + u₀²/2) sin²ϑ
    fn column(&self, at: Position) -> Column {
        let (speed, sine) = (rotation_speed(12.0), libm::sin(at.latitude));
        let geopotential = 2.94e4 - speed * (EARTH_RADIUS * EARTH_ROTATION_RATE + 0.5 * speed) * sine * sine;
        Column { surface_height: geopotential / GRAVITY - DEPTH, ..Column::of_depth(DEPTH) }
    }

    fn active_tracers(&self, _: Position, _: Level) -> [f64; 2] {
        [15.0, STANDARD_SALINITY]
    }

    fn flow(&self, at: Position, _: f64) -> [f64; 2] {
        [rotation_speed(12.0) * libm::cos(at.latitude), 0.0]
    }
}
