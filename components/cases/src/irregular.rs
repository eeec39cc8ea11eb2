//! A sphere on which nothing is regular: pentagons and heptagons, cells of many sizes, coasts, a rough floor, no order.

use crate::Error;
use libm::{sin, sqrt};
use omega_mesh::sphere::DVec3;
use omega_mesh::{EARTH_RADIUS, Id, Mesh, Points, Region, Spacing, Subset, generate};

/// The sea has about this many times (radius / coarsest spacing)² cells.
const CELLS_PER_SQUARE: f64 = 17.0;
/// The depth of the shelves, as a share of the greatest depth.
const SHALLOWEST: f64 = 0.05;

/// A sea of about that many `cells`, with a region in which they are a third as wide.
pub(crate) fn mesh(cells: f64) -> Result<Mesh, Error> {
    let coarsest = (EARTH_RADIUS * sqrt(CELLS_PER_SQUARE / cells)).min(Spacing::COARSEST / 2.0);
    let mut spacing = Spacing::new(coarsest, 0.1)?;
    spacing.refine(Region { latitude: 30.0, longitude: -40.0, radius: 3e6, spacing: coarsest / 3.0 })?;
    let globe = generate::variable(&spacing)?;
    let (cells, edges, vertices) =
        (shuffled(&globe.cells.points), shuffled(&globe.edges.points), shuffled(&globe.vertices.points));
    let globe = Subset::new(&globe).take(&cells, &edges, &vertices);
    // Culling also numbers the elements as they now lie.
    let is_sea = Vec::from_iter(globe.cells.points.positions().map(|at| relief(at.normalize()) > 0.0));
    Ok(globe.cull(|cell| is_sea[cell.index()]))
}

/// The depth as a share of the greatest. From one cell to the next it jumps by up to 30%.
pub(crate) fn relative_depth(position: DVec3) -> f64 {
    let bits = position.to_array().into_iter().fold(0, |bits, coordinate| scramble(bits ^ coordinate.to_bits()));
    let noise = bits as f64 / u64::MAX as f64;
    ((2.0 * relief(position.normalize())).min(1.0) * (1.0 - 0.3 * noise)).max(SHALLOWEST)
}

/// A synthetic relief that is negative on land. It has continents with bays and islands.
fn relief(DVec3 { x, y, z }: DVec3) -> f64 {
    let wave = |number: f64| sin(number * x + 1.0) * sin(number * y + 2.0) + sin(number * (z + 0.3 * x));
    0.3 + 0.5 * wave(4.0) + 0.2 * wave(11.0) + 0.08 * wave(37.0)
}

fn shuffled<L: Copy>(points: &Points<L>) -> Vec<Id<L>> {
    let mut ids = Vec::from_iter(points.ids());
    ids.sort_by_cached_key(|id| scramble(id.index() as u64));
    ids
}

/// The output function of SplitMix64 (Steele, Lea and Flood 2014, with Stafford's constants).
fn scramble(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
