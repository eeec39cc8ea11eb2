//! A caricature of the Earth's continents and sea floor. Angles are in degrees, and points are unit vectors.

use super::bell;
use omega_mesh::sphere::{self, DVec3};

/// A great-circle arc between two places, each (latitude, longitude), and all within a radius of it.
struct Arc {
    from: (f64, f64),
    to: (f64, f64),
    radius: f64,
}

const LAND: [Arc; 11] = [
    // The polar caps.
    Arc { from: (90.0, 0.0), to: (90.0, 0.0), radius: 20.0 },
    Arc { from: (-90.0, 0.0), to: (-90.0, 0.0), radius: 19.0 },
    // The Americas and their isthmus.
    Arc { from: (68.0, -110.0), to: (42.0, -100.0), radius: 15.0 },
    Arc { from: (35.0, -102.0), to: (0.0, -72.0), radius: 6.0 },
    Arc { from: (-6.0, -62.0), to: (-16.0, -58.0), radius: 13.0 },
    Arc { from: (-20.0, -62.0), to: (-42.0, -68.0), radius: 7.0 },
    // Eurasia with its south-eastern peninsula, Africa and Australia.
    Arc { from: (48.0, 28.0), to: (43.0, 105.0), radius: 22.0 },
    Arc { from: (65.0, 40.0), to: (65.0, 110.0), radius: 17.0 },
    Arc { from: (25.0, 102.0), to: (8.0, 105.0), radius: 7.0 },
    Arc { from: (25.0, 14.0), to: (-21.0, 25.0), radius: 13.0 },
    Arc { from: (-24.0, 125.0), to: (-26.0, 143.0), radius: 10.0 },
];

/// Down the middle of the Atlantic, and in the south-eastern Pacific. Both reach into the channel.
const RIDGES: [Arc; 4] = [
    Arc { from: (55.0, -35.0), to: (20.0, -42.0), radius: 6.0 },
    Arc { from: (20.0, -42.0), to: (-5.0, -18.0), radius: 6.0 },
    Arc { from: (-5.0, -18.0), to: (-55.0, -15.0), radius: 6.0 },
    Arc { from: (-5.0, -115.0), to: (-58.0, -140.0), radius: 7.0 },
];

const SHELF_WIDTH: f64 = 2.0;
const SLOPE_WIDTH: f64 = 7.0;
/// The depth of the shelves and the height of the ridges, as shares of the depth of the abyss.
const SHELF_DEPTH: f64 = 0.06;
const RIDGE_HEIGHT: f64 = 0.4;

pub fn is_sea(point: DVec3) -> bool {
    offshore(point) > 0.0
}

/// The depth of the sea, as a share of that of the abyss.
pub fn relative_depth(point: DVec3) -> f64 {
    let down_slope = ((offshore(point) - SHELF_WIDTH) / SLOPE_WIDTH).clamp(0.0, 1.0);
    let crest = RIDGES.iter().map(|ridge| bell(ridge.distance(point) / ridge.radius)).fold(0.0, f64::max);
    let floor = 1.0 - RIDGE_HEIGHT * crest;
    SHELF_DEPTH + (floor - SHELF_DEPTH) * down_slope * down_slope * (3.0 - 2.0 * down_slope)
}

/// The distance to the nearest coast, negative on land.
fn offshore(point: DVec3) -> f64 {
    LAND.iter().map(|land| land.distance(point) - land.radius).fold(f64::INFINITY, f64::min)
}

impl Arc {
    /// The distance from `point` to the nearest point of the arc.
    fn distance(&self, point: DVec3) -> f64 {
        let [from, to] = [self.from, self.to]
            .map(|(latitude, longitude)| sphere::point(latitude.to_radians(), longitude.to_radians()));
        let axis = from.cross(to);
        let alongside = from.cross(point).dot(axis) > 0.0 && point.cross(to).dot(axis) > 0.0;
        let radians = if alongside {
            sphere::arc(point, point.reject_from(axis).normalize())
        } else {
            sphere::arc(point, from).min(sphere::arc(point, to))
        };
        radians.to_degrees()
    }
}
