//! Fields to and from NetCDF files: the input of a run, its history, its statistics and its restarts.
//!
//! Each module uses only those in the rows above it.
//!
//! | Modules | Job |
//! |---|---|
//! | `error`, `names`, `dimension`, `decomposition` | The names in files, their dimensions, and the rows that a rank holds |
//! | `field`, `fields`, `catalogue` | What a field is, the declaration of each, and those of one run |
//! | `formats`, `cf` | The two NetCDF formats, and the one reader, which obeys the CF conventions |
//! | `read`, `inspect` | The input of a run, and any file for plots and comparisons |
//! | `fingerprint`, `provenance`, `stream` | What identifies a file, and when and where a stream writes |
//! | `commit` | The one protocol by which files change, and the journal of a run |
//! | `run_context`, `registry` | What a job knows of its run, and which files it may not overwrite |
//! | `write` | The one writer, and the mesh and input files that tools make with it |
//! | `output`, `analysis` | The records of a job, and the statistics and time means in them |

#![deny(unsafe_code)]

#[macro_use]
mod error;
mod analysis;
mod catalogue;
mod cf;
mod commit;
mod decomposition;
mod dimension;
mod field;
mod fields;
mod fingerprint;
mod formats;
pub mod inspect;
mod names;
mod output;
mod provenance;
mod read;
mod registry;
mod run_context;
mod stream;
mod write;

pub use analysis::{Analysis, AnalysisContext, add_running_sums};
pub use catalogue::{Catalogue, Total, TracerGroup};
pub use cf::{is_certain_marker, is_marker};
pub use commit::{
    Journal, Restart, RunHistory, RunStart, Written, numbered, read_pointer, replace_file, replace_run_file,
};
pub use decomposition::IoDecomposition;
pub use dimension::Shape;
use error::Context;
pub use error::{Error, FileError, Result};
pub use field::{Field, NamedPeriod};
pub use fingerprint::{Fingerprints, hash};
pub use formats::hdf5::disable_file_locks;
pub use formats::{Encoding, Format, Precision};
pub use output::{Output, OutputContext, Request, StaleFiles, StepValues};
pub use provenance::{Inputs, Lineage, Provenance, config_of};
pub use read::{
    InputFile, Inspection, LatLonField, Level, MpasOcean, Observed, PartialState, ReadRules, ReadStream, Scales,
    TOPOGRAPHY, VariableQuery, count_partial_cells, inspect_mesh, read_cell_widths, read_elevation, read_floor,
    read_forcing, read_mesh, read_mesh_with_notes, read_mpas_ocean, read_relief, read_vertical_grid, read_wet_layers,
    require_same_order, restart_time,
};
pub use registry::FileRegistry;
pub use run_context::RunContext;
pub use stream::{IfExists, OutputEstimate, Template, Timing, WriteStream};
pub use write::{MeshFile, write_input, write_mesh};
