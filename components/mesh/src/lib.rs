//! The MPAS mesh on the host: its topology and geometry, their validation, an order for memory, and generators.
//!
//! ```
//! use omega_mesh::{EARTH_RADIUS, Ordering, generate};
//!
//! let globe = generate::icosahedral(3, EARTH_RADIUS)?;
//! let tropics = globe.cull(|cell| globe.cells.points.latitude[cell.index()].abs() < 0.4);
//! tropics.validate()?;
//! assert_eq!(Ordering::hilbert(&tropics).cells.len(), tropics.cells.points.count());
//! # Ok::<(), omega_mesh::Error>(())
//! ```

#![forbid(unsafe_code)]

mod cull;
mod error;
mod floor;
pub mod generate;
mod id;
mod mesh;
mod ordering;
mod quality;
mod raster;
mod rings;
mod spacing;
pub mod sphere;
mod subset;
mod table;
mod validate;

pub use error::{Error, require_memory};
pub use floor::{Basin, Floor, Relief, Transect};
pub use id::{Cell, Edge, Id, Vertex};
pub use mesh::{Cells, EARTH_RADIUS, EARTH_ROTATION_RATE, Edges, Mesh, Points, Surface, Vertices};
pub use ordering::Ordering;
pub use quality::{Quality, Statistics};
pub use raster::Raster;
pub use rings::Rings;
pub use spacing::{Region, Spacing};
pub use subset::Subset;
pub use table::Table;
pub use validate::is_number;
