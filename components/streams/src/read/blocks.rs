//! Sorts the points of a latitude or longitude axis, and groups neighbours into the blocks that are averaged.

/// Longitudes this close, in degrees, are the same meridian.
const SAME_MERIDIAN: f64 = 1e-4;
/// A step this many times as long as both beside it leaves a hole in the grid.
const HOLE: f64 = 4.0;

/// For each point, its index in the file and its coordinate in degrees, by ascending coordinate.
pub(super) struct SortedAxis(Vec<(usize, f64)>);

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

pub(super) struct Blocks {
    /// The block of each point, in the file's order. A meridian that is repeated has none.
    pub of_point: Vec<Option<usize>>,
    /// The mean coordinate of each block, ascending.
    pub coordinates: Vec<f64>,
    /// How many points each block has.
    pub sizes: Vec<f64>,
}
