//! Whether the zeros of a map are land. Models write 0 there and do not say so, but water may be at 0 °C, fresh or calm.

use itertools::Itertools;
use ndarray::{Array2, Axis, Zip};
use omega_mesh::sphere::DVec3;
use omega_mesh::{Mesh, Raster};
use serde::{Deserialize, Serialize};

/// Below this depth, in m, the ocean is so nearly uniform that a level may stand for all beneath it.
pub(super) const ABYSS: f64 = 3000.0;
/// The most cells in a [`SeaSample`].
const SAMPLES: usize = 50_000;
/// Along the border of land, the values jump away from 0 at more than this share of the points.
const JUMPS: f64 = 0.25;
/// The coasts of a file and of the mesh differ, so up to this share of the file's land may be sea in the mesh.
const COAST_MISMATCH: f64 = 1.0 / 3.0;

/// Enough cells of the whole mesh to tell where its water is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SeaSample {
    /// The place of each, the solid angle that it stands for, and its depth in m.
    cells: Vec<([f64; 3], f64, f64)>,
    /// Whether the coasts are the Earth's, and so those of a file.
    is_real: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quantity {
    Temperature,
    Salinity,
    Stress,
}

impl SeaSample {
    pub fn of(mesh: &Mesh, depths: impl Iterator<Item = f64>, is_real: bool) -> Self {
        let radius = mesh.surface.radius().unwrap_or(1.0);
        let stride = mesh.cells.points.count().div_ceil(SAMPLES);
        let all = mesh.cells.points.positions().zip(&mesh.cells.area).zip(depths).step_by(stride);
        let cells = all.map(|((at, area), depth)| (at.into(), stride as f64 * area / (radius * radius), depth));
        Self { cells: cells.filter(|&(.., depth)| depth > 0.0).collect(), is_real }
    }

    pub fn deepest(&self) -> f64 {
        self.cells.iter().map(|&(.., depth)| depth).fold(0.0, f64::max)
    }

    /// The solid angle of the water below `depth` in whose direction the `test` holds.
    pub(super) fn extent(&self, depth: f64, test: impl Fn(DVec3) -> bool) -> f64 {
        self.cells.iter().filter(|&&(at, _, own)| own > depth && test(at.into())).map(|&(_, angle, _)| angle).sum()
    }
}

/// What the zeros of a level are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Land,
    Water,
    /// They look like land, but the mesh has water there.
    AtSea,
}

/// The points of a level that hold nothing but 0.
pub(super) struct Zeros<'a> {
    pub quantity: Quantity,
    pub sea: &'a SeaSample,
    pub level: &'a Raster,
    pub without_zeros: &'a Array2<f32>,
    /// In m.
    pub depth: f64,
    pub are_zero: Array2<bool>,
}

impl Zeros<'_> {
    pub fn meaning_at_surface(&self) -> Meaning {
        let [zonal, any_way] = self.borders();
        let is_land = match self.quantity {
            // A salinity of 0 is water only if the values around it fall smoothly to 0, or if all is fresh, as in a lake.
            Quantity::Salinity => self.has_values() && (any_way.all == 0.0 || any_way.are_jumps()),
            _ if self.sea.is_real && any_way.are_jumps() && !self.lie_outside_the_sea() => return Meaning::AtSea,
            _ if self.sea.is_real && any_way.are_jumps() => true,
            // An idealised climate may be 0 in a zonal belt, or nearly everywhere, but the continents are neither. If a
            // file has more missing values than zeros, it is those that mark its land.
            _ => {
                let [missing, all] = [f32::is_nan, |_| true].map(|test| self.area(&self.level.values.mapv(test)));
                zonal.are_jumps() && (missing..0.5 * all).contains(&self.area(&self.are_zero))
            }
        };
        if is_land { Meaning::Land } else { Meaning::Water }
    }

    /// Whether they are the sea floor. `above` are the depths and values of the one or two levels before, from the top.
    /// `has_salt` says whether most of them are water in the salinity, if that is on the same grid.
    pub fn meaning_below(&self, above: &[(f64, Raster)], has_salt: impl FnOnce() -> Option<bool>) -> Meaning {
        let (zeros, [zonal, any_way]) = (self.are_zero.iter().filter(|&&is| is).count() as f64, self.borders());
        let [(upper, far), (lower, near)] = [&above[0], &above[above.len() - 1]];
        let ratio = if lower > upper { ((self.depth - lower) / (lower - upper)).max(1.0) as f32 } else { 1.0 };
        let (mut vertical, mut beneath_land) = (Border::default(), 0.0);
        Zip::from(&self.are_zero).and(&near.values).and(&far.values).for_each(|&is_zero, &near, &far| {
            beneath_land += f64::from(is_zero && near.is_nan());
            if is_zero && near != 0.0 {
                vertical.add(near, near + ratio * (far - near), self.quantity);
            }
        });
        if self.quantity == Quantity::Salinity {
            let is_floor = (zeros > 0.0 || self.has_values()) && any_way.all == 0.0 || any_way.are_jumps();
            return if is_floor || vertical.are_jumps() { Meaning::Land } else { Meaning::Water };
        } else if zeros == 0.0 {
            return Meaning::Water;
        }
        let (has_salt, is_ragged) = (has_salt(), vertical.are_jumps() && zonal.are_jumps());
        let is_floor = has_salt == Some(false)
            || beneath_land > JUMPS * zeros
            || vertical.are_jumps() && self.depth >= ABYSS.min(self.sea.deepest())
            || if self.sea.is_real { any_way.are_jumps() && self.lie_outside_the_sea() } else { is_ragged };
        match is_floor {
            true => Meaning::Land,
            false if is_ragged && has_salt.is_none() => Meaning::AtSea,
            false => Meaning::Water,
        }
    }

    fn has_values(&self) -> bool {
        self.without_zeros.iter().any(|value| !value.is_nan())
    }

    /// The borders of the zeros to the east and the west, and those in all directions.
    fn borders(&self) -> [Border; 2] {
        let mut border = Border::default();
        [Axis(1), Axis(0)].map(|axis| {
            for (is_zero, values) in self.are_zero.lanes(axis).into_iter().zip(self.without_zeros.lanes(axis)) {
                let fours = (0..values.len()).tuple_windows().flat_map(|(a, b, c, d)| [[a, b, c, d], [d, c, b, a]]);
                for [_, _, near, far] in fours.filter(|&[inner, outer, ..]| is_zero[inner] && is_zero[outer]) {
                    border.add(values[near], values[far], self.quantity);
                }
            }
            border
        })
    }

    /// The solid angle that the `points` cover.
    fn area(&self, points: &Array2<bool>) -> f64 {
        let rows = points.outer_iter().zip(&self.level.latitudes);
        let counts = rows.map(|(row, north)| row.iter().filter(|&&is| is).count() as f64 * north.to_radians().cos());
        counts.sum::<f64>() * self.level.row_spacing() * self.level.column_spacing()
    }

    fn lie_outside_the_sea(&self) -> bool {
        let shares = Raster { values: self.are_zero.mapv(f32::from), ..self.level.clone() };
        let at_sea = self.sea.extent(self.depth, |at| shares.at(at).is_some_and(|share| share > 0.5));
        at_sea < COAST_MISMATCH * self.area(&self.are_zero)
    }
}

/// How often the values jump away from 0 where a patch of zeros ends, and how often it ends.
#[derive(Clone, Copy, Default)]
struct Border {
    jumps: f64,
    all: f64,
}

impl Border {
    /// `near` is the value beside the zero, and `far` the one beyond that.
    fn add(&mut self, near: f32, far: f32, quantity: Quantity) {
        // Rounded data step away from 0 by less, in °C, g/kg and Pa.
        let least_jump = [0.5, 1.0, 0.005][quantity as usize];
        if !near.is_nan() && !far.is_nan() {
            self.jumps += f64::from(near.abs() > (2.0 * (far - near).abs()).max(least_jump));
            self.all += 1.0;
        }
    }

    fn are_jumps(self) -> bool {
        self.jumps > JUMPS * self.all
    }
}
