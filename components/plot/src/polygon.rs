//! Cutting polygons.

use crate::{Point, Region};

/// Keeps the part where `height` is not negative (Sutherland and Hodgman). `height` must be linear.
pub fn cut<const N: usize>(corners: &mut Vec<[f64; N]>, height: impl Fn(&[f64; N]) -> f64) {
    if corners.iter().all(|corner| height(corner) >= 0.0) {
        return;
    }
    let count = corners.len();
    for side in 0..count {
        let (from, to) = (corners[side], corners[(side + 1) % count]);
        let (start, end) = (height(&from), height(&to));
        if start >= 0.0 {
            corners.push(from);
        }
        if (start >= 0.0) != (end >= 0.0) {
            corners.push(std::array::from_fn(|axis| from[axis] + start / (start - end) * (to[axis] - from[axis])));
        }
    }
    corners.drain(..count);
}

pub fn sides<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> {
    corners.iter().copied().zip(corners.iter().skip(1).chain(corners.first()).copied())
}

/// The image of `value` that is nearest to `near`.
pub fn unwrapped(value: f64, near: f64, period: f64) -> f64 {
    if (value - near).abs() <= period / 2.0 { value } else { value - period * ((value - near) / period).round() }
}

pub const NOWHERE: Region = [[f64::INFINITY, f64::NEG_INFINITY]; 2];

pub fn enclose(region: Region, point: &Point) -> Region {
    [0, 1].map(|axis| [region[axis][0].min(point[axis]), region[axis][1].max(point[axis])])
}

/// Cuts polygons to a region of a plane that may be periodic.
pub struct Window {
    region: Region,
    periods: [Option<f64>; 2],
    piece: Vec<Point>,
}

impl Window {
    /// A region repeats a periodic plane no more often than this.
    const MAX_IMAGES: usize = 8;

    pub fn new(region: Region, periods: [Option<f64>; 2]) -> Self {
        Self { region, periods, piece: Vec::new() }
    }

    /// Calls `take` with what the region holds of each image of the polygon.
    pub fn pieces(&mut self, corners: &[Point], mut take: impl FnMut(&[Point])) {
        let (region, extent) = (self.region, corners.iter().fold(NOWHERE, enclose));
        if (0..2).all(|axis| region[axis][0] <= extent[axis][0] && extent[axis][1] <= region[axis][1])
            && (0..2).all(|axis| self.periods[axis].is_none_or(|period| region[axis][1] - region[axis][0] <= period))
        {
            return take(corners);
        }
        let [xs, ys] = [0, 1].map(|axis| {
            let ([low, high], [least, most]) = (region[axis], extent[axis]);
            let (period, count) = self.periods[axis].map_or((0.0, 1), |period| (period, Self::MAX_IMAGES));
            let first = if period > 0.0 { ((low - most) / period).ceil() } else { 0.0 };
            let shifts = (0..count).map(move |image| (first + image as f64) * period);
            shifts.take_while(move |shift| least + shift < high).filter(move |shift| most + shift > low)
        });
        for (x, y) in xs.flat_map(|x| ys.clone().map(move |y| (x, y))) {
            self.piece.clear();
            self.piece.extend(corners.iter().map(|corner| [corner[0] + x, corner[1] + y]));
            for (axis, [low, high]) in region.into_iter().enumerate() {
                cut(&mut self.piece, |corner| corner[axis] - low);
                cut(&mut self.piece, |corner| high - corner[axis]);
            }
            take(&self.piece);
        }
    }
}
