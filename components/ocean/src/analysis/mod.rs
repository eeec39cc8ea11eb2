//! Statistics and running sums of any quantity. No whole field leaves the space for them, and their bits
//! depend on neither the space nor the ranks.

mod reducer;
mod statistics;
mod stored;
mod totals;

pub use statistics::{Observable, Statistic};
pub use stored::{Location, RunningSum};
pub use totals::Totals;

use crate::diagnostics::{Sample, Scratch};
use crate::grid::Grid;
use crate::{Error, Model, Quantity};
use exec_space::{Field, Result, Space};
use ndarray::Array2;
use omega_mesh::{Cell, Mesh};
use statistics::Reducers;
use stored::Stored;

/// The arrays that output and analysis work in. Each takes its memory when it is first used.
pub(crate) struct Workspace {
    scratch: (Scratch, [Field<Cell>; 2]),
    reducers: Reducers,
    stored: Vec<Stored>,
    /// The running sums of statistics, which stay on the host in double precision.
    scalar_sums: Vec<f64>,
}

impl Workspace {
    pub fn new(space: &Space, grid: &Grid, mesh: &Mesh) -> Result<Self> {
        let spare = [grid.cells.zeros(space, "spare")?, grid.cells.zeros(space, "spare")?];
        let scratch = (Scratch::new(space, grid)?, spare);
        Ok(Self { scratch, reducers: Reducers::new(space, grid, mesh)?, stored: Vec::new(), scalar_sums: Vec::new() })
    }
}

/// The stored fields among the `quantities`, each with its position.
fn stored_samples<'a>(stored: &'a [Stored], quantities: &'a [Quantity]) -> impl Iterator<Item = (usize, Sample<'a>)> {
    quantities.iter().enumerate().filter_map(|(position, quantity)| match *quantity {
        Quantity::Stored(number, term) => Some((position, stored[number].sample(term))),
        _ => None,
    })
}

impl Model {
    /// The quantities of the present state, which is that of `time`, each by element and layer in the
    /// order of the mesh, with [`crate::FILL`] where undefined. Interface fields have one more column;
    /// `SshCell` has one. Reading never changes what later steps give.
    pub fn read(&mut self, quantities: &[Quantity], time: f64) -> std::result::Result<Vec<Array2<f64>>, Error> {
        let mut results = vec![Array2::zeros((0, 0)); quantities.len()];
        self.check_quantities(quantities)?;
        self.refresh_halo(quantities)?;
        let Self { space, ocean, workspace: Workspace { scratch, stored, .. }, .. } = self;
        space.batch(|space| {
            for (position, sample) in stored_samples(stored, quantities) {
                results[position] = sample.download(space, &ocean.fixed.grid)?;
            }
            ocean.observe((space, scratch), quantities, time, &mut |space, flow, position, sample| {
                sample.download(space, flow.grid).map(|values| results[position] = values)
            })
        })?;
        Ok(results)
    }

    /// Refuses a quantity that names a tracer or a stored field which this model lacks.
    fn check_quantities(&self, quantities: &[Quantity]) -> std::result::Result<(), Error> {
        use Quantity::*;
        let tracers = self.ocean.state.tracers.len();
        let is_absent = |quantity: &&Quantity| match **quantity {
            Tracer(n) | Del2TracerCell(n) | VertFlux(n) | LowOrderVertFlux(n) | TracerTend(n) => n >= tracers,
            Stored(number, term) => self.workspace.stored.get(number).is_none_or(|stored| term >= stored.terms()),
            _ => false,
        };
        quantities.iter().find(is_absent).map_or(Ok(()), |&quantity| Err(Error::NoQuantity { quantity, tracers }))
    }

    /// Brings the halo up to date if any of the `quantities` depends on it.
    fn refresh_halo(&mut self, quantities: &[Quantity]) -> Result {
        if quantities.iter().all(|quantity| quantity.is_local()) {
            return Ok(());
        }
        self.space.batch(|space| self.exchange.refresh(space, &mut self.ocean))
    }
}
