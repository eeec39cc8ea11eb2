//! Fields to and from NetCDF files: the input of a run, its history, its statistics and its restarts.

#![deny(unsafe_code)]

mod analysis;
mod catalogue;
mod cf;
mod classic;
mod dimension;
mod drafts;
mod field;
mod fields;
mod files;
mod fingerprint;
mod hdf5;
mod holding;
pub mod inspect;
mod journal;
mod lineage;
mod read;
mod run_context;
mod template;
mod write;

pub use analysis::{Analysis, Subject, carry_running_sums};
pub use catalogue::{Catalogue, TracerGroup};
pub use cf::{is_certain_marker, is_marker};
pub use dimension::Shape;
pub use drafts::{hash, replace_file, replace_run_text, replace_text};
pub use field::Field;
pub use fields::analysis::{NamedPeriod, Total};
pub use files::{Claims, numbered};
pub use fingerprint::Fingerprints;
pub use hdf5::disable_file_locks;
pub use holding::Holding;
pub use journal::{Beginning, Journal, Past, Restart, config_of};
pub use lineage::{Inputs, Lineage, Provenance};
pub use read::{
    InputFile, Inspection, LatLonField, Level, MpasOcean, Observed, PartialState, ReadStream, Reading, Scales,
    TOPOGRAPHY, Wanted, count_partial_cells, inspect_mesh, read_cell_widths, read_elevation, read_floor, read_forcing,
    read_mesh, read_mesh_with_notes, read_mpas_ocean, read_pointer, read_relief, read_vertical_grid, read_wet_layers,
    require_same_order, restart_time,
};
pub use run_context::RunContext;
pub use template::Template;
pub use write::{
    Encoding, Forecast, Format, IfExists, MeshFile, Output, Precision, Request, Strays, Timing, WriteStream, Written,
    request_records, write_input, write_mesh,
};

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Something is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub problem: String,
}

pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    pub fn new(path: &Path, problem: impl Display) -> Self {
        Self { path: path.to_owned(), problem: problem.to_string() }
    }
}

/// Adds the file, and what was being done to it, to an error of the system or of the NetCDF library.
trait Context<T> {
    fn context(self, path: &Path, action: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn context(self, path: &Path, action: impl Display) -> Result<T> {
        self.map_err(|cause| Error::new(path, format!("{action}: {cause}")))
    }
}

/// The global attribute that holds the time of a file's latest record, to the nearest second.
const SIMULATION_TIME: &str = "SimulationTime";

/// The global attribute by which a mesh says that its Coriolis parameter is not the Earth's on purpose.
const CUSTOM_CORIOLIS: &str = "custom_coriolis";

/// The global attribute that says how to read a restart file, and its value. Omega's own restarts lack it.
const RESTART_VERSION: (&str, i32) = ("RestartFormatVersion", 1);
