//! An ocean to test and time solvers on: periodic hexagons with coasts, islands, lakes and a rough bottom.
//! It needs no mesh, so it can have tens of millions of cells.

use crate::Matrix;
use crate::precondition::tabulate;
use exec_space::Space;
use omega_decomp::Source;
use omega_mesh::{Error, Id, require_memory};
use std::collections::{BTreeMap, BTreeSet};

/// In metres.
const SPACING: f64 = 30e3;
const SHALLOWEST: f64 = 10.0;
const DEEPEST: f64 = 5500.0;
/// The weight of the new time in a semi-implicit step.
const THETA: f64 = 0.55;
const HALO_RINGS: usize = 3;
const LAND: u32 = u32::MAX;
/// The lattice and one matrix.
const BYTES_PER_CELL: f64 = 140.0;
/// The steps along the Hilbert curve, or the rows, of one task.
const CHUNK: u64 = 1 << 16;

/// From −1 to 1, by the finaliser of SplitMix64.
fn noise(x: u64, y: u64, seed: u64) -> f64 {
    let mut bits = (x | y << 24 | seed << 48).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ bits >> 31) >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
}

/// Noise that is interpolated between points some `cells` apart.
fn smooth_noise([x, y]: [u32; 2], cells: u32) -> f64 {
    let [(x, east), (y, north)] = [x, y].map(|n| (u64::from(n / cells), f64::from(n % cells) / f64::from(cells)));
    let along = |y| (1.0 - east) * noise(x, y, cells.into()) + east * noise(x + 1, y, cells.into());
    (1.0 - north) * along(y) + north * along(y + 1)
}

/// None on land. Continents are some 1,200 km across, and the depth of one cell differs by up to 30% from the next.
fn depth(place: [u32; 2]) -> Option<f64> {
    let relief = 0.33 + 0.6 * smooth_noise(place, 41) + 0.45 * smooth_noise(place, 13) + 0.3 * smooth_noise(place, 4);
    (relief > 0.0)
        .then(|| SHALLOWEST + (DEEPEST - SHALLOWEST) * (2.0 * relief).min(1.0) * (0.85 + 0.15 * smooth_noise(place, 1)))
}

pub struct Lattice {
    size: u32,
    /// The place and the depth of each wet cell, along a Hilbert curve.
    cells: Vec<([u32; 2], f64)>,
    /// The cell at each place.
    numbers: Vec<u32>,
}

impl Lattice {
    /// A rhombus of `size` by `size` hexagons, of which about four fifths are wet.
    pub fn new(space: &Space, size: u32) -> Result<Self, Error> {
        const LARGEST: u32 = 46_000;
        if !(1..=LARGEST).contains(&size) {
            return Err(Error::parameter("the size", size, format_args!("from 1 to {LARGEST}")));
        }
        let places = size as usize * size as usize;
        require_memory(format_args!("a lattice of {places} cells"), places as f64 * BYTES_PER_CELL)?;
        let order = size.next_power_of_two().ilog2().max(1) as u8;
        let length = 1_u64 << (2 * order);
        let chunks = space.on_host(length.div_ceil(CHUNK) as usize, |n| {
            let steps = n as u64 * CHUNK..length.min((n as u64 + 1) * CHUNK);
            let places = steps.map(|step| fast_hilbert::h2xy::<u32>(step, order)).filter(|&(x, y)| x.max(y) < size);
            Vec::from_iter(places.filter_map(|(x, y)| Some(([x, y], depth([x, y])?))))
        });
        let (cells, mut numbers) = (chunks.concat(), vec![LAND; places]);
        cells.iter().zip(0..).for_each(|(&([x, y], _), cell)| numbers[(y * size + x) as usize] = cell);
        Ok(Self { size, cells, numbers })
    }

    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    /// A residual over its area, in metres: long waves and noise.
    pub fn forcing(&self, cell: usize) -> f64 {
        let place @ [x, y] = self.cells[cell].0;
        0.1 * (smooth_noise(place, 29) + noise(x.into(), y.into(), 0))
    }

    fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> {
        let (size, [x, y]) = (self.size, self.cells[cell].0);
        let [[west, east], [south, north]] = [x, y].map(|n| [n.checked_sub(1).unwrap_or(size - 1), (n + 1) % size]);
        let places = [[east, y], [x, north], [west, north], [west, y], [x, south], [east, south]].into_iter();
        let cells = places.map(move |[x, y]| self.numbers[(y * size + x) as usize]);
        cells.filter(|&other| other != LAND).map(|other| other as usize)
    }

    /// The rows of one of some `ranks`, and the cell of each. The Courant number is √(gH) Δt / d where it is deepest.
    pub fn matrix(&self, space: &Space, courant: f64, rank: usize, ranks: usize) -> (Matrix, Vec<usize>) {
        let first = |rank: usize| self.cells() * rank / ranks;
        let owned = first(rank)..first(rank + 1);
        let (mut cells, mut rings, mut halo) = (Vec::from_iter(owned.clone()), vec![owned.len()], BTreeMap::new());
        let mut searched = 0;
        for _ in 0..if ranks > 1 { HALO_RINGS } else { 0 } {
            let near =
                cells[std::mem::replace(&mut searched, cells.len())..].iter().flat_map(|&cell| self.neighbours(cell));
            for cell in BTreeSet::from_iter(near.filter(|cell| !owned.contains(cell) && !halo.contains_key(cell))) {
                halo.insert(cell, cells.len());
                cells.push(cell);
            }
            rings.push(cells.len());
        }
        let row = |cell: usize| if owned.contains(&cell) { Some(cell - owned.start) } else { halo.get(&cell).copied() };
        let source = |&cell: &usize| {
            let rank = ((cell + 1) * ranks - 1) / self.cells();
            Source { rank: rank as u32, id: Id::new(cell - first(rank)) }
        };
        // k = (θ Δt)² g H l / d, where l / d = 1 / √3.
        let (root, reach) = (3_f64.sqrt(), THETA * courant * SPACING);
        let coupling = |a: usize, b: usize| reach * reach / (root * DEEPEST) * self.cells[a].1.min(self.cells[b].1);
        let entries =
            |&cell| self.neighbours(cell).filter_map(move |other| Some((row(other)? as u32, coupling(cell, other))));
        let chunks = Vec::from_iter(cells.chunks(CHUNK as usize));
        let couplings = tabulate(space, chunks.len(), |n| chunks[n].iter().map(entries).collect());
        let matrix = Matrix {
            areas: vec![0.5 * root * SPACING * SPACING; cells.len()],
            couplings,
            sources: cells[owned.len()..].iter().map(source).collect(),
            rings,
        };
        (matrix, cells)
    }
}
