//! The one reader of NetCDF files. It gives variables and axes the meaning that the CF conventions give their attributes.

mod archive;
mod coordinates;
mod markers;
mod packing;
mod time;
mod units;
mod variable;

pub use archive::Archive;
pub(crate) use coordinates::Coordinate;
pub(crate) use markers::Census;
pub use markers::{is_certain_marker, is_marker};
pub(crate) use packing::Packing;
pub(crate) use time::Counts;
pub use time::Timeline;
pub use units::Conversion;
pub(crate) use units::Unit;
pub use variable::{Axis, Role, Storage, Variable};
pub(crate) use variable::{Direction, text};
