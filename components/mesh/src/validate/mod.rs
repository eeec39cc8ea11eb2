//! Whether the scheme can run on a mesh. Each stage relies on those before it.

mod connectivity;
mod geometry;
mod proportions;
mod shape;

use crate::{Error, Mesh};

/// Whether a value is finite and no fill value. Larger magnitudes are those of some format.
#[inline]
pub fn is_number(value: f64) -> bool {
    value.abs() < 1e30
}

impl Mesh {
    /// Finds the first fault that would make the scheme's answer wrong, in time linear in the size of the mesh.
    ///
    /// What real files hold and the scheme does not read is accepted: edges and vertices without a cell, coastal
    /// edges in either orientation or with a stale stencil, kites of missing cells, and missing coordinates.
    pub fn validate(&self) -> Result<(), Error> {
        shape::check(self)?;
        connectivity::check(self)?;
        geometry::check(self)?;
        proportions::check(self)
    }

    /// For the options that read them: that all coordinates and Coriolis parameters are numbers, that latitudes are
    /// radians, and that the cells of a sphere are as far apart as `dcEdge` says.
    pub fn validate_coordinates(&self) -> Result<(), Error> {
        geometry::check_points(&self.cells.points, "Cell")?;
        geometry::check_points(&self.edges.points, "Edge")?;
        geometry::check_points(&self.vertices.points, "Vertex")?;
        proportions::check_places(self)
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
