//! Reads a latitude-longitude variable piece by piece, averaging it down to the detail that a mesh can use.

use super::Packing;
use super::lat_lon::{Axis, LatLonField};
use crate::{Context, Result};
use ndarray::{Array2, Zip};
use omega_mesh::Raster;
use omega_physics::is_number;
use std::ops::Range;

/// The most values in a raster. A global grid of one arc-minute just fits.
const MOST_POINTS: f64 = 2.4e8;
/// About how many values are read at once.
const PIECE: usize = 1 << 22;

impl LatLonField {
    /// One of the [`Self::depths`], or else `level` 0, as the mean over all records. Blocks of points that are no more
    /// than `detail` radians wide are replaced by the mean of their values that are not missing.
    pub fn read(&self, level: usize, detail: f64) -> Result<Raster> {
        let variable = self.variable();
        let position = |axis| self.axes.iter().position(|&other| other == axis).expect("the variable has both");
        let (north, east) = (position(Axis::Latitude), position(Axis::Longitude));
        let (latitudes, longitudes) = (self.latitudes(north)?, self.longitudes(east)?);
        let least_block = (latitudes.len() as f64 * longitudes.len() as f64 / MOST_POINTS).sqrt().ceil() as usize;
        let [rows, columns] =
            [latitudes, longitudes].map(|places| Blocks::new(&places, detail.to_degrees(), least_block));
        if variable.len() == 0 {
            return Err(self.error("it has no records"));
        }

        let mut whole = Vec::from_iter(variable.dimensions().iter().map(|dimension| 0..dimension.len()));
        (whole[north], whole[east]) = (0..rows.of_point.len(), 0..columns.of_point.len());
        if self.axes.contains(&Axis::Depth) {
            whole[position(Axis::Depth)] = level..level + 1;
        }
        let (outer, inner) = (north.min(east), north.max(east));
        let (outer_blocks, inner_blocks) = if north < east { (&rows, &columns) } else { (&columns, &rows) };
        let chunk = variable.chunking().ok().flatten();
        let packing = Packing::of(&self.file, &variable)?;
        let mut sums = Array2::from_elem((outer_blocks.places.len(), inner_blocks.places.len()), [0.0_f32; 2]);
        for piece in pieces(whole, [outer, inner], chunk.as_deref()) {
            let mut values: Vec<f64> = variable.get_values(&piece[..]).context(&self.file.path, "cannot read")?;
            packing.unpack(&mut values);
            for (point, line) in piece[outer].clone().zip(values.chunks(piece[inner].len())) {
                let mut sums = sums.row_mut(outer_blocks.of_point[point]);
                let mut rest = line;
                for run in inner_blocks.of_point[piece[inner].clone()].chunk_by(usize::eq) {
                    let (sum, count) = sum_present(rest.split_off(..run.len()).unwrap_or_default());
                    sums[run[0]] = [sums[run[0]][0] + sum as f32, sums[run[0]][1] + count as f32];
                }
            }
        }
        let sums = if north < east { sums } else { sums.reversed_axes() };
        let values = Zip::from(&sums).map_collect(|&[sum, count]| sum / count);
        Ok(Raster { latitudes: rows.places, longitudes: columns.places, values })
    }

    fn latitudes(&self, position: usize) -> Result<Vec<f64>> {
        let latitudes = self.coordinates(position)?;
        match latitudes.iter().find(|latitude| latitude.abs() > 90.001) {
            Some(latitude) => {
                Err(self.error(format_args!("a latitude is {latitude}, but must be from -90 to 90 degrees")))
            }
            None => self.in_order(latitudes, "latitudes"),
        }
    }

    /// Without a jump at the date line or at Greenwich, and without the columns that begin a second turn.
    fn longitudes(&self, position: usize) -> Result<Vec<f64>> {
        let mut longitudes = self.coordinates(position)?;
        for column in 1..longitudes.len() {
            longitudes[column] -= 360.0 * ((longitudes[column] - longitudes[column - 1]) / 360.0).round_ties_even();
        }
        let turn = longitudes.iter().take_while(|&&longitude| (longitude - longitudes[0]).abs() < 359.9999).count();
        longitudes.truncate(turn);
        self.in_order(longitudes, "longitudes")
    }

    fn in_order(&self, places: Vec<f64>, name: &str) -> Result<Vec<f64>> {
        if places.len() > 1 && (places.is_sorted_by(|a, b| a < b) || places.is_sorted_by(|a, b| a > b)) {
            return Ok(places);
        }
        Err(self.error(format_args!("it needs two or more {name}, in ascending or descending order")))
    }
}

/// Groups of neighbouring points along an axis.
struct Blocks {
    of_point: Vec<usize>,
    /// The mean place of each block, ascending.
    places: Vec<f64>,
}

impl Blocks {
    fn new(points: &[f64], width: f64, least: usize) -> Self {
        let (total, span) = (points.len(), points[points.len() - 1] - points[0]);
        let size = ((width / span.abs() * (total - 1) as f64) as usize).max(least);
        let count = total.div_ceil(size).max(2);
        let ascending = |point: usize| if span > 0.0 { point } else { total - 1 - point };
        let of_point = Vec::from_iter((0..total).map(|point| ascending(point) * count / total));
        let mut sums = vec![(0.0, 0.0); count];
        for (&block, place) in of_point.iter().zip(points) {
            sums[block] = (sums[block].0 + place, sums[block].1 + 1.0);
        }
        Self { of_point, places: sums.into_iter().map(|(sum, count)| sum / count).collect() }
    }
}

/// Cuts a part of a variable into rectangles of the `grid` dimensions. They hold whole chunks, because the library
/// would otherwise inflate a large chunk again for each piece that touches it.
fn pieces(whole: Vec<Range<usize>>, grid: [usize; 2], chunk: Option<&[usize]>) -> Vec<Vec<Range<usize>>> {
    let [height, width] = grid.map(|axis| chunk.map_or(1, |chunk| chunk[axis].max(1)));
    let width = (width * (PIECE / (height * width)).max(1)).min(whole[grid[1]].len());
    let height = height * (PIECE / (height * width)).max(1);
    whole.iter().enumerate().fold(vec![Vec::new()], |heads, (axis, range)| {
        let step = grid.iter().position(|&other| other == axis).map_or(1, |which| [height, width][which]);
        let parts = range.clone().step_by(step).map(|start| start..(start + step).min(range.end));
        heads.iter().flat_map(|head| parts.clone().map(move |part| [&head[..], &[part]].concat())).collect()
    })
}

/// The sum and the number of the values that are not missing.
fn sum_present(values: &[f64]) -> (f64, f64) {
    values.iter().filter(|&&value| is_number(value)).fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0))
}
