//! Tracers that a flow carries round the sphere and back, so that the exact solution is the initial field.

use super::setup::{DEBUG_TRACERS, Position, STANDARD_SALINITY, Setup};
use super::vertical::{Column, Level};
use libm::{cos, sin};
use omega_mesh::EARTH_RADIUS;
use omega_mesh::sphere::{DVec3, arc, point};
use std::f64::consts::{PI, TAU};

pub const DEPTH: f64 = 300.0;
const WATER: [f64; 2] = [15.0, STANDARD_SALINITY];

/// The speed at the equator of a rotation, in m/s.
pub fn rotation_speed(days: f64) -> f64 {
    TAU * EARTH_RADIUS / (days * 86400.0)
}

/// From 1 at the centre to 0 at a `distance` of 1.
fn bell(distance: f64) -> f64 {
    if distance < 1.0 { 0.5 * (1.0 + cos(PI * distance)) } else { 0.0 }
}

/// Case 1 of Williamson et al. (1992), doi:10.1016/S0021-9991(05)80016-6, with a period of 24 days.
pub struct CosineBell;

impl Setup for CosineBell {
    fn column(&self, _: Position) -> Column {
        Column::of_depth(DEPTH)
    }

    fn active_tracers(&self, _: Position, _: Level) -> [f64; 2] {
        WATER
    }

    fn passive_names(&self) -> &'static [&'static str] {
        DEBUG_TRACERS
    }

    fn passive(&self, _: usize, at: Position, _: f64) -> f64 {
        bell(EARTH_RADIUS * arc(point(at.latitude, at.longitude), DVec3::NEG_X) / 2_123_666.666_7)
    }

    fn flow(&self, at: Position, _: f64) -> [f64; 2] {
        [rotation_speed(24.0) * cos(at.latitude), 0.0]
    }
}

/// The fields of Lauritzen et al. (2012), Geosci. Model Dev. 5, 887: a smooth wave, two cosine bells, two slotted
/// cylinders, and a quadratic function of the bells.
pub struct Shapes {
    /// Whether they start in a rotation of 12 days about a tilted axis.
    pub is_rotating: bool,
}

impl Setup for Shapes {
    fn column(&self, _: Position) -> Column {
        Column::of_depth(DEPTH)
    }

    fn active_tracers(&self, _: Position, _: Level) -> [f64; 2] {
        WATER
    }

    fn passive_names(&self) -> &'static [&'static str] {
        &["Debug1", "Debug2", "Debug3", "Correlated"]
    }

    fn passive(&self, tracer: usize, at: Position, _: f64) -> f64 {
        let position = point(at.latitude, at.longitude);
        // The second of each pair is the first, turned half round the x axis.
        let (latitude, longitude) =
            if at.longitude <= PI { (at.latitude, at.longitude) } else { (-at.latitude, TAU - at.longitude) };
        let centre = 5.0 * PI / 6.0;
        let distance = 2.0 * arc(point(latitude, longitude), point(0.0, centre));
        let bells = 0.1 + 0.9 * bell(distance);
        let is_in_slot = (longitude - centre).abs() < 1.0 / 12.0 && latitude >= -5.0 / 24.0;
        match tracer {
            0 => 0.5 * (1.0 + sin(PI * position.x) * sin(PI * position.y) * sin(PI * position.z)),
            1 => bells,
            2 if distance <= 1.0 && !is_in_slot => 1.0,
            2 => 0.1,
            _ => 0.9 - 0.8 * bells * bells,
        }
    }

    fn flow(&self, at: Position, _: f64) -> [f64; 2] {
        let speed = if self.is_rotating { rotation_speed(12.0) } else { 0.0 };
        let (up, east) = (point(at.latitude, at.longitude), point(0.0, at.longitude + 0.5 * PI));
        let flow = speed * DVec3::new(0.2, 0.7, 1.0).normalize().cross(up);
        [flow.dot(east), flow.dot(up.cross(east))]
    }
}
