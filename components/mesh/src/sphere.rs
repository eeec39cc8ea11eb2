//! Geometry on the unit sphere. Points are unit vectors, and angles are in radians.
//!
//! Cross products are taken of differences, which keeps small arcs and areas accurate.

pub use glam::DVec3;
use libm::{atan2, hypot, sincos};
use std::f64::consts::TAU;

pub fn point(latitude: f64, longitude: f64) -> DVec3 {
    let ((sin_latitude, cos_latitude), (sin_longitude, cos_longitude)) = (sincos(latitude), sincos(longitude));
    DVec3::new(cos_latitude * cos_longitude, cos_latitude * sin_longitude, sin_latitude)
}

pub fn latitude(point: DVec3) -> f64 {
    atan2(point.z, hypot(point.x, point.y))
}

/// From 0 to 2π, as in MPAS.
pub fn longitude(point: DVec3) -> f64 {
    (atan2(point.y, point.x) + TAU) % TAU
}

/// The length of the shorter great-circle arc between two points.
pub fn arc(from: DVec3, to: DVec3) -> f64 {
    atan2(from.cross(to - from).length(), from.dot(to))
}

pub fn midpoint(from: DVec3, to: DVec3) -> DVec3 {
    (from + to).normalize()
}

/// The point equally far from the corners of an anticlockwise triangle.
pub fn circumcentre([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize()
}

/// The area E of a triangle, positive if it is anticlockwise: tan(E/2) = a·(b × c) / (1 + a·b + b·c + c·a).
pub fn triangle_area([a, b, c]: [DVec3; 3]) -> f64 {
    2.0 * atan2(a.dot((b - a).cross(c - a)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a))
}

/// The angle from east to `direction`, anticlockwise, at a point that is not a pole.
pub fn angle_from_east(point: DVec3, direction: DVec3) -> f64 {
    let east = DVec3::Z.cross(point);
    atan2(direction.dot(point.cross(east)), direction.dot(east))
}
