//! Coasts and depths from a topography, with its dams and channels. Depths are in m.

use crate::cull::first_largest;
use crate::{Cell, Error, Id, Mesh, Raster, sphere};
use glam::DVec3;
use itertools::Itertools;
use ndarray::Array2;

/// The most points along the side of each of a cell's slices at which the topography is sampled.
const MOST_SAMPLES: f64 = 8.0;

/// In degrees. A topography that ends before this latitude has not reached the coast of Antarctica, so it is of a belt
/// and not of the globe, and its last rows do not hold as far as the poles.
const POLAR_COAST: f64 = 70.0;

/// A topography whose points were sorted into land and sea before any was averaged with another.
pub struct Relief {
    /// The share of the ground that is below sea level.
    pub sea: Raster,
    /// The volume of the sea per unit area of ground, on the same grid.
    pub volume: Array2<f32>,
}

/// The part of a sphere's mesh that is ocean under a topography.
pub struct Basin {
    pub mesh: Mesh,
    /// For each cell, the mean depth of its part that is below sea level.
    pub depths: Vec<f64>,
    /// The number of cells in each of the lakes and inland seas that were removed.
    pub isolated_seas: Vec<usize>,
}

impl Basin {
    /// Keeps the largest joined set of cells that are mostly below sea level. All outside the `relief` is land.
    /// The dams and channels of the `transects` are then drawn, in their order.
    pub fn new(globe: &Mesh, Relief { sea, volume }: &Relief, transects: &[Transect]) -> Result<Self, Error> {
        let is_global = sea.reaches(POLAR_COAST);
        let sample = |point| {
            let corners = sea.corners(point).filter(|_| is_global || sea.spans(point)).into_iter().flatten();
            corners.fold([0.0; 2], |[share, depth], (at, weight)| {
                [share + weight * f64::from(sea.values[at]), depth + weight * f64::from(volume[at])]
            })
        };
        Self::sampled(globe, sea.row_spacing(), sample, transects)
    }

    /// Puts the sea wherever the mean `elevation` of the ground around is negative. That drowns low land beside deep
    /// water, but it is the coast of the restarts and histories of release 0.1.
    pub fn of_mean_heights(globe: &Mesh, elevation: &Raster) -> Result<Self, Error> {
        let sample = |point| match elevation.at(point).filter(|&height| height < 0.0 && elevation.spans(point)) {
            Some(height) => [1.0, -height],
            None => [0.0; 2],
        };
        Self::sampled(globe, elevation.row_spacing(), sample, &[])
    }

    /// `sample` gives the two values of a [`Relief`] in any direction. It has detail down to `spacing` radians.
    fn sampled(
        globe: &Mesh,
        spacing: f64,
        sample: impl Fn(DVec3) -> [f64; 2],
        transects: &[Transect],
    ) -> Result<Self, Error> {
        let sample_spacing = radius(globe)? * spacing;
        let mut depths =
            Vec::from_iter(globe.cells.points.ids().map(|cell| depth(globe, cell, &sample, sample_spacing)));
        for transect in transects {
            for cell in transect.cells(globe) {
                let depth = &mut depths[cell.index()];
                *depth = transect.depth.map(|least| least.max(depth.unwrap_or(0.0)));
            }
        }
        let (sea_of, mut isolated_seas) = globe.seas(|cell| depths[cell.index()].is_some());
        let ocean = first_largest(&isolated_seas).ok_or(Error::NoSea)?;
        isolated_seas.remove(ocean);
        let is_ocean = |cell: Id<Cell>| sea_of[cell.index()] == Some(ocean);
        let depths = globe.cells.points.ids().filter(|&cell| is_ocean(cell)).filter_map(|cell| depths[cell.index()]);
        Ok(Self { mesh: globe.cull(is_ocean), depths: depths.collect(), isolated_seas })
    }

    /// The spacing, in radians, down to which a topography matters to this sphere: a quarter of its finest.
    pub fn detail(globe: &Mesh) -> Result<f64, Error> {
        Ok(globe.cells.area.fold(f64::INFINITY, |least, &area| least.min(area)).sqrt() / radius(globe)? / 4.0)
    }
}

fn radius(globe: &Mesh) -> Result<f64, Error> {
    globe.surface.radius().ok_or_else(|| Error::parameter("the mesh", "a plane", "a sphere to take a topography"))
}

/// The mean depth of a cell that is mostly sea.
/// The cell is cut into a slice for each edge, and each slice into n² equal triangles that are sampled at their centres.
fn depth(
    Mesh { cells, vertices, .. }: &Mesh,
    cell: Id<Cell>,
    sample: impl Fn(DVec3) -> [f64; 2],
    sample_spacing: f64,
) -> Option<f64> {
    let (centre, corners) = (cells.points.position(cell), &cells.vertices[cell.index()]);
    let n = (0.5 * cells.area[cell.index()].sqrt() / sample_spacing).ceil().clamp(2.0, MOST_SAMPLES) as u32;
    let (mut area, mut wet_area, mut volume) = (0.0, 0.0, 0.0);
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let [u, v] = [from, to].map(|corner| (vertices.points.position(corner) - centre) / f64::from(3 * n));
        let weight = u.cross(v).length();
        let thirds =
            (0..n).flat_map(|i| (0..n).flat_map(move |j| [1, 2].map(|offset| [3 * i + offset, 3 * j + offset])));
        for [i, j] in thirds.filter(|[i, j]| i + j < 3 * n) {
            let [share, depth] = sample(centre + f64::from(i) * u + f64::from(j) * v);
            (area, wet_area, volume) = (area + weight, wet_area + weight * share, volume + weight * depth);
        }
    }
    (wet_area > 0.5 * area).then(|| volume / wet_area)
}

/// A sea floor of whole, level layers, whose steps drive no spurious flow.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Floor {
    /// `refBottomDepth`: the depth of the bottom of each layer.
    pub bottoms: Vec<f64>,
    /// `maxLevelCell`: the number of wet layers of each cell.
    pub wet_layers: Vec<usize>,
}

impl Floor {
    /// The usual bounds of a global ocean's depth.
    pub const SHALLOWEST: f64 = 30.0;
    pub const DEEPEST: f64 = 5500.0;

    /// Rounds each depth to the nearest of the `bottoms` that is at least `shallowest`, and then fills the pits:
    /// the layers of a cell that no neighbour has, and that water could not leave sideways.
    pub fn new(Basin { mesh, depths, .. }: &Basin, bottoms: Vec<f64>, shallowest: f64) -> Self {
        let middles = Vec::from_iter(bottoms.windows(2).map(|pair| 0.5 * (pair[0] + pair[1])));
        let fewest = (bottoms.partition_point(|&bottom| bottom < shallowest) + 1).min(bottoms.len());
        let rounded = |cell: Id<Cell>| fewest.max(1 + middles.partition_point(|&middle| middle < depths[cell.index()]));
        let wet_layers = mesh.cells.points.ids().map(|cell| {
            let deepest_neighbour = mesh.cells.neighbours[cell.index()].iter().flatten().copied().map(rounded).max();
            rounded(cell).min(deepest_neighbour.unwrap_or(usize::MAX))
        });
        Self { wet_layers: wet_layers.collect(), bottoms }
    }

    /// `bottomDepth`: the depth of each cell.
    pub fn depths(&self) -> impl Iterator<Item = f64> {
        self.wet_layers.iter().map(|&layers| layers.checked_sub(1).map_or(0.0, |lowest| self.bottoms[lowest]))
    }

    pub fn thicknesses(&self) -> Vec<f64> {
        self.bottoms.iter().zip([0.0].iter().chain(&self.bottoms)).map(|(bottom, top)| bottom - top).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transect {
    /// Latitudes and longitudes in degrees, joined by great circles. They close an isthmus or open a strait.
    pub places: Vec<(f64, f64)>,
    /// The least depth of a channel, in m. Without one, the transect is a dam.
    pub depth: Option<f64>,
}

impl Transect {
    /// The cells that it crosses. Each is a neighbour of the one before, wherever the mesh has no gap.
    fn cells(&self, Mesh { cells, .. }: &Mesh) -> Vec<Id<Cell>> {
        let centre = |cell| cells.points.position(cell).normalize();
        let places = self.places.iter().map(|(north, east)| sphere::point(north.to_radians(), east.to_radians()));
        let mut crossed = Vec::new();
        for (from, to) in places.tuple_windows() {
            let nearest =
                |a: &_, b: &_| centre(*a).distance_squared(from).total_cmp(&centre(*b).distance_squared(from));
            let mut here = cells.points.ids().min_by(nearest);
            // The line from + t (to − from) leaves a cell where a neighbour's centre becomes as close as its own.
            while let Some(cell) = here {
                crossed.push(cell);
                let crossing = |&next: &Id<Cell>| {
                    let normal: DVec3 = centre(next) - centre(cell);
                    let approach = normal.dot(to - from);
                    (approach > 0.0 && normal.dot(to) > 0.0).then(|| (-normal.dot(from) / approach, next))
                };
                let crossings = cells.neighbours[cell.index()].iter().flatten().filter_map(crossing);
                here = crossings.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, next)| next);
            }
        }
        crossed
    }
}
