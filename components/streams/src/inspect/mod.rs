//! Any file on an MPAS mesh, read a slice at a time: ours, Omega's or MPAS-Ocean's.

mod compare;
mod difference;
mod geometry;
mod wet;

pub use crate::cf::{Axis, Conversion, Dataset, Role, Storage, Timeline, Variable};
pub use compare::{Comparison, FieldDifference, Pairing, WetLookup};
pub use difference::{Difference, Norms};
pub use geometry::Geometry;
pub use wet::WetLayers;
