//! The one writer of NetCDF files, and the mesh and input files that tools make with it.

mod header;
mod input_files;
mod writer;

pub(crate) use header::{Header, Naming};
pub use input_files::{MeshFile, write_input, write_mesh};
pub(crate) use writer::{NcResult, Writer, failure};
