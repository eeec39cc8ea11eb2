//! The MPAS mesh on the host.

#![forbid(unsafe_code)]

mod id;
mod mesh;
mod ordering;
mod table;

pub use id::{Cell, Edge, Id, Vertex};
pub use mesh::{Cells, EARTH_RADIUS, Edges, Mesh, Points, Surface, Vertices};
pub use ordering::Ordering;
pub use table::Table;
