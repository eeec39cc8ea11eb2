//! Reads a latitude-longitude variable piece by piece, averaging it down to the detail that a mesh can use.

use super::blocks::{Blocks, SortedAxis};
use super::{LatLonField, ReadRules};
use crate::Result;
use crate::cf::{Coordinate, tiles};
use ndarray::{Array2, Zip};
use omega_mesh::{Raster, Relief};
use omega_physics::is_number;
use std::collections::BTreeMap;
use std::iter::zip;
use std::ops::Range;

/// The most values in a raster. A global grid of one arc-minute just fits.
const MOST_POINTS: f64 = 2.4e8;
/// About how many values are read at once.
const PIECE: usize = 1 << 22;

/// Records count alike unless the longest is this many times the shortest, which no month is.
const UNEVEN: f64 = 1.15;

/// Sums over the points of each block and over all records, by latitude and longitude.
pub(super) struct BlockSums {
    blocks: [Blocks; 2],
    /// The sum and the count of the values that are neither missing nor excluded.
    sums: Array2<f32>,
    pub counts: Array2<f32>,
    /// How many were excluded.
    pub excluded: Array2<f32>,
    /// How many records have any value.
    records: f64,
}

impl LatLonField {
    /// The mean over all records, of a variable without levels. Blocks of points that are no more than `detail` radians
    /// wide are replaced by the mean of their values that are not missing.
    pub(super) fn read(&self, detail: f64) -> Result<Raster> {
        Ok(self.sums(None, detail, |_| Ok(()), |_| false)?.take_means())
    }

    /// The sums of a `level`, which is a position in [`Self::depths`]. Each piece passes through `prepare` once it is unpacked.
    pub(super) fn sums(
        &self,
        level: Option<usize>,
        detail: f64,
        mut prepare: impl FnMut(&mut [f64]) -> Result,
        is_excluded: impl Fn(f64) -> bool,
    ) -> Result<BlockSums> {
        let (mut whole, [(north, latitudes), (east, longitudes)]) = (self.variable.extents(), self.horizontal_axes());
        let degrees = |coordinate| self.file.coordinate_values(coordinate, "degree");
        let (latitudes, longitudes) = (degrees(latitudes)?, degrees(longitudes)?);
        let [rows, columns] = match self.reading {
            ReadRules::Present => [SortedAxis::latitudes(&latitudes), SortedAxis::longitudes(&longitudes)],
            ReadRules::FirstRelease => [latitudes, longitudes].map(SortedAxis::by_first_release),
        };
        let (rows, columns) = (rows.map_err(|cause| self.error(cause))?, columns.map_err(|cause| self.error(cause))?);
        let least_block = (rows.count() as f64 * columns.count() as f64 / MOST_POINTS).sqrt().ceil() as usize;
        let blocks = [(rows, north), (columns, east)]
            .map(|(points, axis)| points.blocks(whole[axis].len(), detail.to_degrees(), least_block));
        refuse_if!(whole.iter().any(Range::is_empty), self, "it has no records");
        match (self.coordinate(Coordinate::Vertical), level) {
            (Some((axis, _)), Some(level)) => whole[axis] = level..level + 1,
            (Some((axis, levels)), None) if whole[axis].len() > 1 => {
                let count = whole[axis].len();
                refuse!(self, "it has {count} levels of {}, but must have one", levels.name);
            }
            _ => {}
        }

        let (outer, inner) = (north.min(east), north.max(east));
        let (outer_blocks, inner_blocks) = (&blocks[usize::from(north > east)], &blocks[usize::from(north < east)]);
        let shape = (outer_blocks.coordinates.len(), inner_blocks.coordinates.len());
        let mut totals = [(); 3].map(|()| Array2::<f32>::zeros(shape));
        let (weight_of, mut records) = (self.record_weights()?, BTreeMap::new());
        for piece in pieces(whole, [outer, inner], self.file.chunk(&self.variable).as_deref()) {
            let (mut values, weight) = (self.file.read(&self.variable, &piece)?, weight_of(&piece));
            prepare(&mut values)?;
            if values.iter().any(|&value| is_number(value)) {
                let others = piece.iter().enumerate().filter(|&(axis, _)| axis != outer && axis != inner);
                records.insert(Vec::from_iter(others.map(|(_, range)| range.start)), weight);
            }
            for (point, mut line) in piece[outer].clone().zip(values.chunks(piece[inner].len())) {
                let Some(row) = outer_blocks.of_point[point] else { continue };
                for run in inner_blocks.of_point[piece[inner].clone()].chunk_by(Option::eq) {
                    let added = tally(line.split_off(..run.len()).unwrap_or_default(), &is_excluded);
                    let Some(column) = run[0] else { continue };
                    zip(&mut totals, added).for_each(|(total, added)| total[[row, column]] += (weight * added) as f32);
                }
            }
        }
        let [sums, counts, excluded] = totals.map(|total| if north < east { total } else { total.reversed_axes() });
        Ok(BlockSums { blocks, sums, counts, excluded, records: records.values().sum() })
    }

    /// For a piece, the weight of its record. Where the bounds of time are uneven, it is in proportion to their span.
    fn record_weights(&self) -> Result<impl Fn(&[Range<usize>]) -> f64> {
        let time = self.coordinate(Coordinate::Time);
        let bounds = time.and_then(|(_, time)| self.file.bounds(time));
        let bounds = bounds.map_or(Ok(Vec::new()), |bounds| self.file.read_whole(bounds))?;
        let spans = Vec::from_iter(bounds.chunks(2).map(|ends| (ends[1] - ends[0]).abs()));
        let (shortest, longest) = spans.iter().fold((f64::INFINITY, 0.0), |(a, b), span| (span.min(a), span.max(b)));
        let axis =
            time.map(|(axis, _)| axis).filter(|_| shortest > 0.0 && is_number(longest) && longest > UNEVEN * shortest);
        Ok(move |piece: &[Range<usize>]| axis.map_or(1.0, |axis| spans[piece[axis].start] / longest))
    }
}

impl BlockSums {
    /// The mean of the values that are neither missing nor excluded, in the memory of the sums. A block that has none is NaN.
    pub fn take_means(&mut self) -> Raster {
        let [latitudes, longitudes] = self.blocks.each_ref().map(|blocks| blocks.coordinates.clone());
        Raster::new(latitudes, longitudes, std::mem::take(&mut self.sums) / &self.counts)
    }

    /// For depths of the sea: the sum and the count, divided by the number of all points, whether sea, land or missing.
    pub fn into_relief(self) -> Relief {
        let Self { blocks: [rows, columns], mut sums, mut counts, records, .. } = self;
        Zip::indexed(&mut sums).and(&mut counts).for_each(|(row, column), sum, count| {
            let points = (rows.sizes[row] * columns.sizes[column] * records).max(f64::from(f32::MIN_POSITIVE)) as f32;
            (*sum, *count) = (*sum / points, *count / points);
        });
        Relief { sea: Raster::new(rows.coordinates, columns.coordinates, counts), volume: sums }
    }
}

/// Cuts a part of a variable into rectangles of the `grid` dimensions. They hold whole chunks, because the library
/// would otherwise inflate a large chunk again for each piece that touches it.
fn pieces(whole: Vec<Range<usize>>, grid: [usize; 2], chunk: Option<&[usize]>) -> Vec<Vec<Range<usize>>> {
    let [height, width] = grid.map(|axis| chunk.map_or(1, |chunk| chunk[axis].max(1)));
    let width = (width * (PIECE / (height * width)).max(1)).min(whole[grid[1]].len());
    let height = height * (PIECE / (height * width)).max(1);
    let mut lengths = vec![1; whole.len()];
    (lengths[grid[0]], lengths[grid[1]]) = (height, width);
    tiles(&whole, lengths).collect()
}

/// The sum and the number of the values that are neither missing nor excluded, and the number of those that are excluded.
fn tally(values: &[f64], is_excluded: impl Fn(f64) -> bool) -> [f64; 3] {
    let numbers = values.iter().filter(|&&value| is_number(value));
    numbers.fold([0.0; 3], |[sum, count, excluded], &value| {
        if is_excluded(value) { [sum, count, excluded + 1.0] } else { [sum + value, count + 1.0, excluded] }
    })
}
