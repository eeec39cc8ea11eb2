//! The baroclinic channel of Ilıcak et al. (2012), doi:10.1016/j.ocemod.2011.10.003.

use super::plane::Plane;
use super::setup::{STANDARD_SALINITY, Setup};
use libm::sin;
use std::f64::consts::PI;

pub const DEPTH: f64 = 1000.0;

/// A front with three meanders, and a warm patch beside one of them that breaks their symmetry.
pub fn setup(plane: Plane) -> Setup {
    let ([west, east], [south, north], [_, middle]) = (plane.x_span(), plane.y_span(), plane.centre());
    Setup::at_rest(DEPTH, move |at, level| {
        let (width, along) = (0.08 * (north - south), (at.x - west) / (east - west));
        let front = middle - width * sin(6.0 * PI * along);
        let cooling = 1.2 * (1.0 - (at.y - front) / width).clamp(0.0, 1.0);
        let beside_crest = (at.y - middle) / width + 0.5 * sin(PI * (6.0 * along - 4.0));
        let is_in_patch = (4.0 / 6.0..=5.0 / 6.0).contains(&along) && beside_crest.abs() <= 0.5;
        let patch = if is_in_patch { 0.3 * (1.0 - 2.0 * beside_crest) } else { 0.0 };
        [10.1 + 3.0 * (level.z + DEPTH) / DEPTH - cooling + patch, STANDARD_SALINITY]
    })
}
