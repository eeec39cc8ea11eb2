//! The input of a run.

mod climatology;
mod connectivity;
mod field_reader;
mod first_release;
mod lat_lon;
mod maps;
mod meaning;
mod mesh;
mod mpas_ocean;
mod order;
mod raster;
mod state;
mod vertical;

pub use climatology::{Level, Observed};
pub(crate) use field_reader::FieldReader;
pub use first_release::{InputFile, ReadRules};
pub use lat_lon::{LatLonField, VariableQuery};
pub use maps::{TOPOGRAPHY, read_cell_widths, read_elevation, read_relief};
pub use meaning::Scales;
pub use mesh::{Inspection, inspect_mesh, read_mesh, read_mesh_with_notes};
pub use mpas_ocean::{MpasOcean, read_mpas_ocean};
pub use order::require_same_order;
pub use state::{PartialState, read_forcing, restart_time};
pub use vertical::{count_partial_cells, read_floor, read_vertical_grid, read_wet_layers};

use crate::Field;
use std::path::PathBuf;

/// A file, and the fields to take from it.
#[derive(Clone, Debug)]
pub struct ReadStream {
    pub path: PathBuf,
    pub contents: Vec<Field>,
    pub reading: ReadRules,
}

impl ReadStream {
    pub fn file(&self) -> InputFile<'_> {
        self.reading.of(&self.path)
    }

    pub fn lists(&self, name: &str) -> bool {
        self.contents.iter().any(|field| field.name == name)
    }
}
