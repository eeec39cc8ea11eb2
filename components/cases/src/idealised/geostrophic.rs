//! The steady zonal flow of Williamson et al. (1992), case 2, doi:10.1016/S0021-9991(05)80016-6.

use super::setup::{Position, Setup};
use super::transport::rotation_speed;
use super::vertical::Column;
use omega_mesh::{EARTH_RADIUS, EARTH_ROTATION_RATE};
use omega_physics::GRAVITY;

pub const DEPTH: f64 = 2000.0;

/// u = u₀ cos ϑ, and g (D + η) = 2.94e4 − (RΩu₀ + u₀²/2) sin²ϑ.
pub fn setup() -> Setup {
    let speed = rotation_speed(12.0);
    let column = move |at: Position| {
        let sine = libm::sin(at.latitude);
        let geopotential = 2.94e4 - speed * (EARTH_RADIUS * EARTH_ROTATION_RATE + 0.5 * speed) * sine * sine;
        Column { surface_height: geopotential / GRAVITY - DEPTH, ..Column::of_depth(DEPTH) }
    };
    let flow = move |at: Position, _| [speed * libm::cos(at.latitude), 0.0];
    Setup { column: Box::new(column), flow: Box::new(flow), ..Setup::uniform(DEPTH, 15.0) }
}
