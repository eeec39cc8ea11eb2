//! The one writer of NetCDF files, and the mesh and input files that tools make with it.

mod header;
mod input;
mod mesh;
mod writer;

pub(crate) use header::{Header, Naming};
pub use input::write_input;
pub use mesh::{MeshFile, write_mesh};
pub(crate) use writer::{NcResult, Writer, failure};
