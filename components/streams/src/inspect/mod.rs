//! Any NetCDF file, read a slice at a time: ours, Omega's or MPAS-Ocean's.

mod archive;
mod compare;
mod difference;
mod geometry;
mod timeline;
mod variable;

pub use archive::Archive;
pub use compare::{Comparison, FieldDifference, Pairing};
pub use difference::{Difference, Norms};
pub use geometry::{Geometry, Measure};
pub use timeline::Timeline;
pub use variable::{Axis, Role, Storage, Variable};
