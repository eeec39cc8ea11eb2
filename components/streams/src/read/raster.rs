//! Reads a latitude-longitude variable piece by piece, averaging it down to the detail that a mesh can use.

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
    /// The count of the values that were excluded.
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

/// Longitudes this close, in degrees, are the same meridian.
const SAME_MERIDIAN: f64 = 1e-4;
/// A step this many times as long as both beside it leaves a hole in the grid.
const HOLE: f64 = 4.0;

/// For each point, its index in the file and its coordinate in degrees, by ascending coordinate.
struct SortedAxis(Vec<(usize, f64)>);

impl SortedAxis {
    pub fn latitudes(coordinates: &[f64]) -> Result<Self, String> {
        if let Some(latitude) = coordinates.iter().find(|latitude| latitude.abs() > 90.001) {
            return Err(format!("a latitude is {latitude}, but must be from -90 to 90 degrees"));
        }
        let mut points = Vec::from_iter(coordinates.iter().copied().enumerate());
        if coordinates.first() > coordinates.last() {
            points.reverse();
        }
        if points.len() < 2 || !points.is_sorted_by(|a, b| a.1 < b.1) {
            return Err("it needs two or more latitudes, in ascending or descending order".into());
        }
        Self(points).without_holes("latitudes")
    }

    /// Sorts from the western edge of a region, wherever the file's longitudes start and jump. Each meridian comes once.
    pub fn longitudes(coordinates: &[f64]) -> Result<Self, String> {
        let from = |west: f64| {
            let turned = |coordinate: f64| coordinate - 360.0 * ((coordinate - west + SAME_MERIDIAN) / 360.0).floor();
            let mut points = Vec::from_iter(coordinates.iter().map(|&coordinate| turned(coordinate)).enumerate());
            points.sort_by(|a, b| a.1.total_cmp(&b.1));
            points.dedup_by(|later, earlier| later.1 - earlier.1 < SAME_MERIDIAN);
            points
        };
        let ascends = matches!(coordinates, [first, second, ..] if (second - first).rem_euclid(360.0) <= 180.0);
        let points = from(if ascends { coordinates[0] } else { coordinates.last().copied().unwrap_or_default() });
        let count = points.len();
        if count < 2 {
            return Err("it needs two or more longitudes".into());
        }
        let step = |before: usize| (points[(before + 1) % count].1 - points[before % count].1).rem_euclid(360.0);
        let widest = (0..count).max_by(|&a, &b| step(a).total_cmp(&step(b))).unwrap_or_default();
        let is_edge = step(widest) > HOLE * step(widest + 1).max(step(widest + count - 1));
        let west = points[(widest + 1) % count].1;
        Self(if is_edge { from(west) } else { points }).without_holes("longitudes")
    }

    /// Sorts as the first release did: in one direction throughout, across any hole, and for one turn at most.
    pub fn by_first_release(mut coordinates: Vec<f64>) -> Result<Self, String> {
        for point in 1..coordinates.len() {
            coordinates[point] -= 360.0 * ((coordinates[point] - coordinates[point - 1]) / 360.0).round_ties_even();
        }
        let turn = coordinates.iter().take_while(|&at| (at - coordinates[0]).abs() < 360.0 - SAME_MERIDIAN);
        let mut points = Vec::from_iter(turn.copied().enumerate());
        points.sort_by(|a, b| a.1.total_cmp(&b.1));
        if points.len() < 2 { Err("it needs two or more points along each axis".into()) } else { Ok(Self(points)) }
    }

    fn without_holes(self, name: &str) -> Result<Self, String> {
        let is_hole = |[a, b, c, d]: &[(usize, f64); 4]| c.1 - b.1 > HOLE * (b.1 - a.1).max(d.1 - c.1);
        match self.0.array_windows().find(|points| is_hole(points)) {
            Some([_, from, to, _]) => Err(format!("its {name} leave out all from {} to {} degrees", from.1, to.1)),
            None => Ok(self),
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Blocks of at most `width` degrees, unless those would hold fewer than `least` points. The file's axis has this
    /// `length`.
    pub fn blocks(&self, length: usize, width: f64, least: usize) -> Blocks {
        let (total, span) = (self.count(), self.0[self.count() - 1].1 - self.0[0].1);
        let size = ((width / span * (total - 1) as f64) as usize).max(least);
        let count = total.div_ceil(size).max(2);
        let (mut of_point, mut sums, mut sizes) = (vec![None; length], vec![0.0; count], vec![0.0; count]);
        // The sums are taken in the file's order, on which their last bits depend.
        let mut ranked = Vec::from_iter(self.0.iter().enumerate());
        ranked.sort_by_key(|(_, (point, _))| point);
        for (rank, &(point, coordinate)) in ranked {
            let block = rank * count / total;
            of_point[point] = Some(block);
            sums[block] += coordinate;
            sizes[block] += 1.0;
        }
        Blocks { of_point, coordinates: sums.iter().zip(&sizes).map(|(sum, size)| sum / size).collect(), sizes }
    }
}

struct Blocks {
    /// The block of each point, in the file's order. A meridian that is repeated has none.
    pub of_point: Vec<Option<usize>>,
    /// The mean coordinate of each block, ascending.
    pub coordinates: Vec<f64>,
    /// How many points each block has.
    pub sizes: Vec<f64>,
}
