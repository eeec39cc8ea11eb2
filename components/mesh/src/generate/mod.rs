//! Meshes from a few numbers, with the same bits on every machine.
//!
//! They follow MPAS's conventions. Round a cell, anticlockwise, edge j runs from vertex j − 1 to vertex j.
//! Round a vertex, anticlockwise, edge j lies between cells j − 1 and j.

mod hexagons;
mod icosahedral;
mod relax;
mod triangulation;
mod trisk;
mod variable;
mod voronoi;

pub use hexagons::{hexagons, hexagons_across, plane};
pub use icosahedral::{geodesic, geodesic_cells, geodesic_parts, icosahedral, icosahedral_cells};
pub use variable::variable;

use crate::error::ensure;
use crate::{Error, Id, Points, Surface, require_memory, sphere};
use glam::DVec3;
use ndarray::Array1;

/// The memory that generating a mesh takes, for each cell with its three edges and two vertices.
const BYTES_PER_CELL: f64 = 1500.0;

/// MPAS files number the edges with signed 32-bit integers.
const MOST_CELLS: u32 = i32::MAX as u32 / 3;

/// How many regular hexagons fill an area, if their centres are `spacing` apart.
fn cells_in(area: f64, spacing: f64) -> f64 {
    area / (0.75_f64.sqrt() * spacing * spacing)
}

/// Refuses more cells than a file or the memory can hold. The count is a float so that no request overflows.
fn require_room(cells: f64) -> Result<(), Error> {
    let is_too_many = cells > f64::from(MOST_CELLS);
    ensure(!is_too_many, "the number of cells", format!("{cells:.1e}"), format!("at most {MOST_CELLS}"))?;
    require_memory(format_args!("a mesh of {cells} cells"), cells * BYTES_PER_CELL)
}

/// The points of a whole mesh that does not rotate. On a sphere, `positions` are unit vectors.
fn points<L>(surface: Surface, positions: &[DVec3]) -> Points<L> {
    let each = |value: &dyn Fn(DVec3) -> f64| positions.iter().copied().map(value).collect();
    let zeros = || Array1::zeros(positions.len());
    let (scale, latitude, longitude) = match surface {
        Surface::Plane { .. } => (1.0, zeros(), zeros()),
        Surface::Sphere { radius } => (radius, each(&sphere::latitude), each(&sphere::longitude)),
    };
    let [x, y, z] = [0, 1, 2].map(|axis| each(&|position| scale * position[axis]));
    let global = (0..positions.len()).map(Id::new).collect();
    Points { global, owned: positions.len(), x, y, z, latitude, longitude, coriolis: zeros() }
}
