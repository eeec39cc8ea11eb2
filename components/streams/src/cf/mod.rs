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
pub(crate) use hyperslab::{blocks, indices, size, tiles};
pub(crate) use markers::MarkerSample;
pub use markers::{is_certain_marker, is_marker};
pub(crate) use packing::Packing;
pub(crate) use time::SAME_TIME;
pub use time::Timeline;
pub use units::Conversion;
pub(crate) use units::Unit;
pub(crate) use variable::{Attribute, Direction, text};
pub use variable::{Axis, Role, Storage, Variable};
