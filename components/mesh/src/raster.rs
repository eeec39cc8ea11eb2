//! A field on a latitude-longitude grid.

use crate::sphere;
use glam::DVec3;
use itertools::Itertools;
use ndarray::Array2;

/// The grid may be uneven, and may cover only a region. Angles are in degrees.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    /// At least two latitudes, ascending.
    pub latitudes: Vec<f64>,
    /// At least two longitudes, ascending from any start, and spanning less than a turn.
    pub longitudes: Vec<f64>,
    /// By latitude and longitude. NaN is a missing value.
    pub values: Array2<f32>,
    /// Whether the last column is a neighbour of the first.
    pub wraps: bool,
}

/// A grid that goes round the globe and reaches beyond this latitude on both sides is global, and its first and last
/// rows hold as far as the poles.
const POLAR: f64 = 60.0;

/// Two neighbouring rows or columns, with their weights.
type Bracket = [(usize, f64); 2];

impl Raster {
    /// The raster wraps if the gap between its last column and its first is about a step.
    pub fn new(latitudes: Vec<f64>, longitudes: Vec<f64>, values: Array2<f32>) -> Self {
        let (places, last) = (&longitudes, longitudes.len() - 1);
        let step = mean_step(places).max(places[1] - places[0]).max(places[last] - places[last - 1]);
        let raster = Self { latitudes, longitudes, values, wraps: false };
        Self { wraps: raster.seam() < 1.5 * step, ..raster }
    }

    /// The bilinear value in a direction from the Earth's centre. There is none outside the grid, or where missing
    /// values have most of the weight.
    pub fn at(&self, point: DVec3) -> Option<f64> {
        let (mut sum, mut weights) = (0.0, 0.0);
        for (at, weight) in self.corners(point)?.into_iter().filter(|&(at, _)| !self.values[at].is_nan()) {
            sum += weight * f64::from(self.values[at]);
            weights += weight;
        }
        (weights >= 0.5).then(|| sum / weights)
    }

    /// The four grid points around a direction, with their bilinear weights.
    pub(crate) fn corners(&self, point: DVec3) -> Option<[([usize; 2], f64); 4]> {
        let rows = self.rows(sphere::latitude(point).to_degrees())?;
        let columns = self.columns(sphere::longitude(point).to_degrees())?;
        Some(std::array::from_fn(|corner| {
            let ((row, along), (column, across)) = (rows[corner / 2], columns[corner % 2]);
            ([row, column], along * across)
        }))
    }

    /// Whether a direction is in the latitudes of the grid itself, and not between its last row and a pole.
    pub(crate) fn spans(&self, point: DVec3) -> bool {
        bracket(&self.latitudes, sphere::latitude(point).to_degrees()).is_some()
    }

    /// Whether it comes within a step of this latitude, in degrees, on both sides of the equator.
    pub(crate) fn reaches(&self, latitude: f64) -> bool {
        let reaches = |side: f64| bracket(&self.latitudes, side * latitude).is_some();
        reaches(-1.0) && reaches(1.0)
    }

    /// Fills missing values with the mean of their neighbours, ring by ring, up to `reach` points from the data.
    pub fn extrapolate(&mut self, reach: usize) {
        let ((rows, columns), wraps) = (self.values.dim(), self.wraps);
        let neighbours = move |(row, column): (usize, usize)| {
            let [west, east] = if wraps {
                [(column + columns - 1) % columns, (column + 1) % columns]
            } else {
                [column.wrapping_sub(1), column + 1]
            };
            let sides = [(row.wrapping_sub(1), column), (row + 1, column), (row, west), (row, east)];
            sides.into_iter().filter(move |&(row, column)| row < rows && column < columns)
        };
        let values = &mut self.values;
        let mut front = Vec::from_iter(values.indexed_iter().filter(|(_, value)| value.is_nan()).map(|(at, _)| at));
        for _ in 0..reach {
            let filled = Vec::from_iter(front.iter().filter_map(|&at| {
                let known = neighbours(at).map(|at| values[at]).filter(|value| !value.is_nan());
                let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
                (count > 0.0).then_some((at, sum / count))
            }));
            if filled.is_empty() {
                return;
            }
            filled.iter().for_each(|&(at, value)| values[at] = value);
            let around = filled.iter().flat_map(|&(at, _)| neighbours(at));
            front = around.filter(|&at| values[at].is_nan()).sorted_unstable().dedup().collect();
        }
    }

    pub fn is_global(&self) -> bool {
        self.wraps && self.rows(-90.0).and(self.rows(90.0)).is_some()
    }

    /// The mean distance between rows, in radians.
    pub fn row_spacing(&self) -> f64 {
        mean_step(&self.latitudes).to_radians()
    }

    /// The mean distance between columns, in radians.
    pub fn column_spacing(&self) -> f64 {
        mean_step(&self.longitudes).to_radians()
    }

    /// The gap between the last column and the first, in degrees.
    pub fn seam(&self) -> f64 {
        self.longitudes[0] + 360.0 - self.longitudes[self.longitudes.len() - 1]
    }

    fn rows(&self, latitude: f64) -> Option<Bracket> {
        let [south, north] = [self.latitudes[0], self.latitudes[self.latitudes.len() - 1]];
        let is_global = || south < -POLAR && north > POLAR && self.wraps;
        bracket(&self.latitudes, latitude)
            .or_else(|| bracket(&self.latitudes, latitude.clamp(south, north)).filter(|_| is_global()))
    }

    fn columns(&self, longitude: f64) -> Option<Bracket> {
        let (first, last) = (self.longitudes[0], self.longitudes.len() - 1);
        let longitude = longitude - 360.0 * ((longitude - first) / 360.0).floor();
        let into_seam = (longitude - self.longitudes[last]) / self.seam();
        if into_seam > 0.0 && self.wraps {
            return Some([(last, 1.0 - into_seam), (0, into_seam)]);
        }
        bracket(&self.longitudes, longitude).or_else(|| bracket(&self.longitudes, longitude - 360.0))
    }
}

fn mean_step(axis: &[f64]) -> f64 {
    (axis[axis.len() - 1] - axis[0]) / (axis.len() - 1) as f64
}

/// The two nodes around a place, with their linear weights. The values at the ends hold for one more step.
fn bracket(axis: &[f64], place: f64) -> Option<Bracket> {
    let last = axis.len() - 2;
    let guess = (((place - axis[0]) / mean_step(axis)) as usize).min(last);
    let is_right = (axis[guess]..=axis[guess + 1]).contains(&place);
    let below = if is_right { guess } else { axis[1..=last].partition_point(|&node| node <= place) };
    let share = (place - axis[below]) / (axis[below + 1] - axis[below]);
    (-1.0..=2.0).contains(&share).then(|| [(below, 1.0 - share.clamp(0.0, 1.0)), (below + 1, share.clamp(0.0, 1.0))])
}
