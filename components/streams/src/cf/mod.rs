//! The one reader of NetCDF files. It gives variables and axes the meaning that the CF conventions give their attributes.

mod coordinates;
mod dataset;
mod hyperslab;
mod markers;
mod packing;
mod time;
mod units;
mod variable;

pub(crate) use coordinates::Coordinate;
pub use dataset::Dataset;
pub use hyperslab::{blocks, indices, size, tiles};
pub use markers::{MarkerSample, is_certain_marker, is_marker};
pub(crate) use packing::Packing;
pub use time::{SAME_TIME, Timeline};
pub use units::{Conversion, Unit};
pub use variable::{Attribute, Axis, Direction, Role, Storage, Variable, text};
