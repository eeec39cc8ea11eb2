//! Whether the scheme can run on a mesh. Each stage relies on those before it.

mod connectivity;
mod geometry;
mod identities;
mod positions;
mod proportions;
mod rotation;
mod shape;

use crate::{Error, Mesh};
use positions::Positions;

/// Whether a value is finite and no fill value. Only fill values reach a magnitude of 10³⁰.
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

    /// Checks a mesh from a file as [`Self::validate`] does, and also against its positions.
    ///
    /// An angle that does not fit them is derived anew, and the result says so. `has_coriolis` is for cells, edges
    /// and vertices; those that lack the parameter take it from the others.
    pub fn validate_and_repair(&mut self, has_coriolis: [bool; 3]) -> Result<Option<String>, Error> {
        shape::check(self)?;
        let mesh = &*self;
        let positions = Positions::of(mesh);
        // The checks do not depend on each other's outcome, only on the shape. The first fault in this order is named.
        let checks: [&(dyn Fn() -> Result<(), Error> + Sync); 6] = [
            &|| connectivity::check(mesh),
            &|| geometry::check(mesh).and_then(|()| proportions::check(mesh)),
            &|| positions.check_surface().and_then(|()| positions.check_lengths()),
            &|| positions.check_areas(),
            &|| identities::check(mesh),
            &|| rotation::check(mesh, &positions, has_coriolis),
        ];
        let angles = std::thread::scope(|scope| {
            let (threads, angles) = (checks.map(|check| scope.spawn(check)), positions.wrong_angles());
            threads.into_iter().try_for_each(|thread| thread.join().expect("a check does not panic")).map(|()| angles)
        })?;
        rotation::complete(self, has_coriolis);
        angles.iter().for_each(|&(row, angle, _)| self.edges.angle[row] = angle);
        Ok(angles.iter().max_by(|a, b| a.2.total_cmp(&b.2)).map(|&(row, _, error)| {
            let (count, row, error) = (angles.len(), row + 1, error.to_degrees());
            format!("angleEdge is derived anew from the positions in {count} rows; it was up to {error:.0}° off, in row {row}")
        }))
    }

    /// Checks what only some options read: that all coordinates and Coriolis parameters are numbers, that latitudes are
    /// in radians, and that the cells of a sphere are as far apart as `dcEdge` says.
    pub fn validate_coordinates(&self) -> Result<(), Error> {
        geometry::check_points(&self.cells.points, "Cell")?;
        geometry::check_points(&self.edges.points, "Edge")?;
        geometry::check_points(&self.vertices.points, "Vertex")?;
        proportions::check_distances(self)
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
