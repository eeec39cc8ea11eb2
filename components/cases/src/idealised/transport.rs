//! Tracers that a flow carries round the sphere and back, so that the exact solution is the initial field.

use super::setup::{Position, Setup};
use libm::{cos, sin};
use omega_mesh::EARTH_RADIUS;
use omega_mesh::sphere::{DVec3, arc, point};
use std::f64::consts::{PI, TAU};

pub const DEPTH: f64 = 300.0;
/// In °C.
const TEMPERATURE: f64 = 15.0;

/// The speed at the equator of a rotation, in m/s.
pub fn rotation_speed(days: f64) -> f64 {
    TAU * EARTH_RADIUS / (days * 86400.0)
}

/// From 1 at the centre to 0 at a `distance` of 1.
fn bell(distance: f64) -> f64 {
    if distance < 1.0 { 0.5 * (1.0 + cos(PI * distance)) } else { 0.0 }
}

/// Case 1 of Williamson et al. (1992), doi:10.1016/S0021-9991(05)80016-6, with a period of 24 days.
pub fn cosine_bell() -> Setup {
    let tracer =
        |at: Position, _| bell(EARTH_RADIUS * arc(point(at.latitude, at.longitude), DVec3::NEG_X) / 2_123_666.666_7);
    Setup {
        passive_tracers: vec![Box::new(tracer), Box::new(tracer), Box::new(tracer)],
        flow: Box::new(|at, _| [rotation_speed(24.0) * cos(at.latitude), 0.0]),
        ..Setup::uniform(DEPTH, TEMPERATURE)
    }
}

/// The fields of Lauritzen et al. (2012), Geosci. Model Dev. 5, 887: a smooth wave, two cosine bells, two slotted
/// cylinders, and a quadratic function of the bells. They rotate about a tilted axis, with this greatest `speed` in m/s.
pub fn shapes(speed: f64) -> Setup {
    const CENTRE: f64 = 5.0 * PI / 6.0;
    let wave = |at: Position, _| {
        let DVec3 { x, y, z } = point(at.latitude, at.longitude);
        0.5 * (1.0 + sin(PI * x) * sin(PI * y) * sin(PI * z))
    };
    // The second of each pair is the first, turned half round the x axis.
    let folded = |at: Position| {
        if at.longitude <= PI { (at.latitude, at.longitude) } else { (-at.latitude, TAU - at.longitude) }
    };
    let distance = |(latitude, longitude)| 2.0 * arc(point(latitude, longitude), point(0.0, CENTRE));
    let bells = move |at, _| 0.1 + 0.9 * bell(distance(folded(at)));
    let cylinders = move |at, _| {
        let (latitude, longitude) = folded(at);
        let is_in_slot = (longitude - CENTRE).abs() < 1.0 / 12.0 && latitude >= -5.0 / 24.0;
        if distance((latitude, longitude)) <= 1.0 && !is_in_slot { 1.0 } else { 0.1 }
    };
    let correlated = move |at, z| 0.9 - 0.8 * bells(at, z) * bells(at, z);
    let flow = move |at: Position, _| {
        let (up, east) = (point(at.latitude, at.longitude), point(0.0, at.longitude + 0.5 * PI));
        let flow = speed * DVec3::new(0.2, 0.7, 1.0).normalize().cross(up);
        [flow.dot(east), flow.dot(up.cross(east))]
    };
    Setup {
        passive_tracers: vec![Box::new(wave), Box::new(bells), Box::new(cylinders), Box::new(correlated)],
        flow: Box::new(flow),
        ..Setup::uniform(DEPTH, TEMPERATURE)
    }
}
