//! Whether the scheme can run on a mesh. Each stage relies on those before it.

mod connectivity;
mod geometry;
mod shape;

use crate::{Error, Mesh};

impl Mesh {
    /// Finds the first fault that would make the scheme's answer wrong, in time linear in the size of the mesh.
    ///
    /// What real files hold and the scheme does not read is accepted: edges and vertices without a cell, coastal
    /// edges in either orientation or with a stale stencil, kites of missing cells, and any coordinates.
    pub fn validate(&self) -> Result<(), Error> {
        shape::check(self)?;
        connectivity::check(self)?;
        geometry::check(self)
    }

    /// For the options that read them: that all coordinates and Coriolis parameters are finite.
    pub fn validate_coordinates(&self) -> Result<(), Error> {
        let cells = shape::named_arrays(&self.cells.points, "Cell");
        let edges = shape::named_arrays(&self.edges.points, "Edge");
        let vertices = shape::named_arrays(&self.vertices.points, "Vertex");
        [cells, edges, vertices].iter().flatten().try_for_each(|(name, values)| geometry::finite(name, values))
    }
}

/// Returns an [`Error::Row`] for the 0-based `$row` unless the condition holds.
macro_rules! require {
    ($condition:expr, $variable:expr, $row:expr, $($problem:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(Error::Row { variable: $variable.into(), row: $row + 1, problem: format!($($problem)+) });
        }
    };
}
use require;
