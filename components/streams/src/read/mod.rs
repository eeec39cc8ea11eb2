//! The input of a run.

mod climatology;
mod dataset;
mod inspect;
mod lat_lon;
mod links;
mod mesh;
mod mpas_ocean;
mod packing;
mod raster;
mod restart;
mod state;
mod surveys;
mod vertical;

pub use climatology::Observed;
pub(crate) use dataset::{Dataset, text};
pub use inspect::{Inspection, inspect_mesh};
pub use lat_lon::{LatLonField, Wanted};
pub use links::require_same_numbering;
pub use mesh::read_mesh;
pub use mpas_ocean::read_mpas_ocean;
pub(crate) use packing::Packing;
pub use restart::{read_pointer, restart_time};
pub use state::{PartialState, read_forcing};
pub use surveys::{TOPOGRAPHY, read_cell_widths, read_elevation};
pub use vertical::{read_floor, read_vertical_grid, read_wet_layers};

use crate::Field;
use std::path::PathBuf;

/// A file, and the fields to take from it.
#[derive(Clone, Debug)]
pub struct ReadStream {
    pub path: PathBuf,
    pub contents: Vec<Field>,
}

impl ReadStream {
    pub fn lists(&self, name: &str) -> bool {
        self.contents.iter().any(|field| field.name == name)
    }
}
