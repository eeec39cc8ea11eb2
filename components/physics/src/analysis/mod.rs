//! Statistics and running sums of any quantity. No whole field leaves the space for them, and their bits
//! depend on neither the space nor the ranks.

mod reducer;
mod statistics;
mod stored;
mod surface;

pub use reducer::Scope;
pub use statistics::{Observable, Statistic, Wanted, product};
pub use stored::{Location, RunningSum, Stored};
pub use surface::{SurfaceMeans, SurfaceSums};

use crate::grid::Grid;
use exec_space::{Result, Space};
use omega_mesh::Mesh;
use statistics::Reducers;

/// The arrays that analysis works in. Each takes its memory when it is first used.
pub(crate) struct Workspace {
    pub reducers: Reducers,
    pub stored: Vec<Stored>,
    /// The running sums of statistics, which stay on the host in double precision.
    pub scalar_sums: Vec<f64>,
}

impl Workspace {
    pub fn new(space: &Space, grid: &Grid, mesh: &Mesh) -> Result<Self> {
        Ok(Self { reducers: Reducers::new(space, grid, mesh)?, stored: Vec::new(), scalar_sums: Vec::new() })
    }
}
