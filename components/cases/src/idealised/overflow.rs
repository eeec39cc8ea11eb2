//! Cold water on a shelf, above a slope: Petersen et al. (2015), doi:10.1016/j.ocemod.2014.12.004.

use super::plane::Plane;
use super::setup::{Position, STANDARD_SALINITY, Setup};
use super::vertical::{Column, Level};

pub const DEPTH: f64 = 2000.0;
const SHELF_DEPTH: f64 = 500.0;

pub struct Overflow(pub Plane);

impl Overflow {
    fn offshore(&self, at: Position) -> f64 {
        at.x - self.0.x_span()[0]
    }
}

impl Setup for Overflow {
    fn column(&self, at: Position) -> Column {
        Column::of_depth(
            SHELF_DEPTH + 0.5 * (DEPTH - SHELF_DEPTH) * (1.0 + libm::tanh((self.offshore(at) - 40e3) / 7e3)),
        )
    }

    fn active_tracers(&self, at: Position, _: Level) -> [f64; 2] {
        [if self.offshore(at) < 20e3 { 10.0 } else { 20.0 }, STANDARD_SALINITY]
    }
}
