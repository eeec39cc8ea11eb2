//! Cold water on a shelf, above a slope: Petersen et al. (2015), doi:10.1016/j.ocemod.2014.12.004.

use super::plane::Plane;
use super::setup::{Position, STANDARD_SALINITY, Setup};
use super::vertical::Column;

pub const DEPTH: f64 = 2000.0;
const SHELF_DEPTH: f64 = 500.0;

pub fn setup(plane: Plane) -> Setup {
    let offshore = move |at: Position| at.x - plane.x_span()[0];
    let depth = move |at| SHELF_DEPTH + 0.5 * (DEPTH - SHELF_DEPTH) * (1.0 + libm::tanh((offshore(at) - 40e3) / 7e3));
    let water = move |at, _| [if offshore(at) < 20e3 { 10.0 } else { 20.0 }, STANDARD_SALINITY];
    Setup { column: Box::new(move |at| Column::of_depth(depth(at))), ..Setup::at_rest(DEPTH, water) }
}
