//! The baroclinic channel of Ilıcak et al. (2012), doi:10.1016/j.ocemod.2011.10.003.

use super::plane::Plane;
use super::setup::{Position, STANDARD_SALINITY, Setup};
use super::vertical::{Column, Level};
use libm::sin;
use std::f64::consts::PI;

pub const DEPTH: f64 = 1000.0;

pub struct Channel(pub Plane);

impl Setup for Channel {
    fn column(&self, _: Position) -> Column {
        Column::of_depth(DEPTH)
    }

    /// A front with three meanders, and a warm patch beside one of them that breaks their symmetry.
    fn active_tracers(&self, at: Position, level: Level) -> [f64; 2] {
        let ([west, east], [south, north], [_, middle]) = (self.0.x_span(), self.0.y_span(), self.0.centre());
        let (width, along) = (0.08 * (north - south), (at.x - west) / (east - west));
        let front = middle - width * sin(6.0 * PI * along);
        let cooling = 1.2 * (1.0 - (at.y - front) / width).clamp(0.0, 1.0);
        let beside_crest = (at.y - middle) / width + 0.5 * sin(PI * (6.0 * along - 4.0));
        let is_in_patch = (4.0 / 6.0..=5.0 / 6.0).contains(&along) && beside_crest.abs() <= 0.5;
        let patch = if is_in_patch { 0.3 * (1.0 - 2.0 * beside_crest) } else { 0.0 };
        [10.1 + 3.0 * (level.z + DEPTH) / DEPTH - cooling + patch, STANDARD_SALINITY]
    }
}
