//! Places as users read them: x and y in km, or longitude and latitude in degrees.

use omega_mesh::Surface;

/// For each axis of a sphere, the letters of its negative and of its positive side.
pub const SIDES: [[char; 2]; 2] = [['W', 'E'], ['S', 'N']];

pub fn place(surface: Surface, [x, y, z]: [f64; 3]) -> [f64; 2] {
    match surface {
        Surface::Plane { .. } => [x / 1e3, y / 1e3],
        Surface::Sphere { .. } => [y.atan2(x).to_degrees(), z.atan2(x.hypot(y)).to_degrees()],
    }
}

/// One coordinate of a [`place`], in words.
pub fn coordinate(surface: Surface, axis: usize, value: f64) -> String {
    let rounded = |value: f64, steps: f64| (value * steps).round() / steps + 0.0;
    match surface {
        Surface::Plane { .. } => format!("{} = {} km", ["x", "y"][axis], rounded(value, 1e3)),
        Surface::Sphere { .. } => {
            let angle = if value.abs() > 180.0 { (value + 180.0).rem_euclid(360.0) - 180.0 } else { value };
            format!("{}°{}", rounded(angle.abs(), 1e2), SIDES[axis][usize::from(angle >= 0.0)])
        }
    }
}

pub fn describe_place(surface: Surface, [x, y]: [f64; 2]) -> String {
    format!("{}, {}", coordinate(surface, 0, x), coordinate(surface, 1, y))
}
