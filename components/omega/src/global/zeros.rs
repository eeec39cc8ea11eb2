//! Whether the zeros of a map are land. Models write 0 there and do not say so, but water may be at 0 °C, fresh or calm.

use ndarray::{Array2, Axis, Zip};
use omega_mesh::sphere::DVec3;
use omega_mesh::{Mesh, Raster, Surface};
use serde::{Deserialize, Serialize};

/// The most cells in a [`Sea`].
const SAMPLES: usize = 50_000;
/// At least this share of the border of land is a jump.
const JUMPS: f64 = 0.25;
/// At most this share of a file's land is sea in the mesh, whose coast is another.
const DROWNED: f64 = 1.0 / 3.0;

/// Enough cells of the whole mesh to tell where its water is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sea {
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

impl Sea {
    pub fn of(mesh: &Mesh, depths: impl Iterator<Item = f64>, is_real: bool) -> Self {
        let radius = if let Surface::Sphere { radius } = mesh.surface { radius } else { 1.0 };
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

    /// For a `level` at a `depth`, with its values as they are `without_zeros`. `None` means that they are water only
    /// because the mesh has water there.
    pub(super) fn zeros_are_land(
        &self,
        quantity: Quantity,
        level: &Raster,
        without_zeros: &Array2<f32>,
        depth: f64,
    ) -> Option<bool> {
        let is_zero =
            Zip::from(&level.values).and(without_zeros).map_collect(|&all, other| all == 0.0 && other.is_nan());
        let [meridional, zonal] = [0, 1].map(|axis| border(&is_zero, without_zeros, Axis(axis), quantity));
        let jumps = |[jumps, all]: [f64; 2]| jumps > JUMPS * all;
        let any_way = [0, 1].map(|which| meridional[which] + zonal[which]);
        let area_of = |points: Array2<bool>| {
            let rows = points.outer_iter().zip(&level.latitudes);
            let counts =
                rows.map(|(row, north)| row.iter().filter(|&&is| is).count() as f64 * north.to_radians().cos());
            counts.sum::<f64>() * level.row_spacing() * level.column_spacing()
        };
        let (zeros, missing) = (area_of(is_zero.clone()), area_of(level.values.mapv(f32::is_nan)));
        match quantity {
            // No sea is quite fresh, except where it has become ever fresher.
            Quantity::Salinity => Some(any_way[1] == 0.0 || jumps(any_way)),
            _ if self.is_real && jumps(any_way) => {
                let shares = Raster { values: is_zero.mapv(f32::from), ..level.clone() };
                let drowned = self.extent(depth, |at| shares.at(at).is_some_and(|share| share > 0.5));
                (drowned < DROWNED * zeros).then_some(true)
            }
            // An idealised climate may be 0 in a belt, or nearly everywhere, but the continents are neither. A file
            // that leaves out more than it has zeros marks its land in that way.
            _ => Some(jumps(zonal) && (missing..0.5 * area_of(is_zero.map(|_| true))).contains(&zeros)),
        }
    }
}

/// Where a patch of zeros ends along an axis: how often the `values` jump away from 0, and how often in all.
fn border(is_zero: &Array2<bool>, values: &Array2<f32>, axis: Axis, quantity: Quantity) -> [f64; 2] {
    // Rounded data step away from 0 by less, in °C, g/kg and Pa.
    let least_jump = [0.5, 1.0, 0.005][quantity as usize];
    let mut counts = [0.0; 2];
    for (is_zero, values) in is_zero.lanes(axis).into_iter().zip(values.lanes(axis)) {
        let fours =
            (3..values.len()).flat_map(|end| [[end - 3, end - 2, end - 1, end], [end, end - 1, end - 2, end - 3]]);
        for [_, _, near, far] in fours.filter(|&[inner, outer, ..]| is_zero[inner] && is_zero[outer]) {
            let (near, far) = (values[near], values[far]);
            if !near.is_nan() && !far.is_nan() {
                counts =
                    [counts[0] + f64::from(near.abs() > (2.0 * (far - near).abs()).max(least_jump)), counts[1] + 1.0];
            }
        }
    }
    counts
}
