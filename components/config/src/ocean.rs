//! Where the input of a run comes from.

use crate::Result;
use omega_cases::{GlobalOcean, Idealised, WorkloadOcean};
use omega_physics::Input;
use omega_streams::{Field, ReadStream, read_pointer};
use std::path::PathBuf;
use std::sync::Arc;

/// Where the mesh, the vertical grid and the forcing come from.
#[derive(Clone, Debug)]
pub enum Ocean {
    Files {
        mesh: Source,
        vertical_grid: Source,
        forcing: Option<Source>,
    },
    /// The whole ocean, as the program that links this library holds it.
    Arrays(Arc<Input>),
    Global(Box<Global>),
    Idealised(Idealised),
    Workload(WorkloadOcean),
}

/// The case `global_ocean`. Each of its sources is a path, or `PATH:VARIABLE`.
#[derive(Clone, Debug)]
pub struct Global {
    pub idealised: GlobalOcean,
    pub layers: Option<usize>,
    pub mesh: Option<PathBuf>,
    pub topography: Option<PathBuf>,
    pub temperature: Option<PathBuf>,
    pub salinity: Option<PathBuf>,
    pub wind_stress: Option<[PathBuf; 2]>,
}

/// An input stream that the run reads.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: &'static str,
    pub location: Location,
    pub contents: Vec<Field>,
}

#[derive(Clone, Debug)]
pub enum Location {
    File(PathBuf),
    Pointer(PathBuf),
}

impl Source {
    /// Follows the pointer, if there is one.
    pub fn locate(&self) -> Result<ReadStream> {
        let path = match &self.location {
            Location::File(path) => path.clone(),
            Location::Pointer(pointer) => read_pointer(pointer)?,
        };
        Ok(ReadStream { path, contents: self.contents.clone(), reading: Default::default() })
    }
}
