//! That what the scheme multiplies by is finite, and what it divides by is positive.

use super::require;
use crate::error::require_length;
use crate::{Error, Id, Mesh, Surface};
use ndarray::Array1;

pub(super) fn check(Mesh { surface, cells, edges, vertices }: &Mesh) -> Result<(), Error> {
    if let Surface::Sphere { radius } = *surface {
        require_length("sphere_radius", radius)?;
    }
    let is_interior = |row| edges.is_interior(Id::new(row));
    let has_a_cell = |row: usize| vertices.cells[row].iter().any(|kite| kite.0.is_some());
    positive("areaCell", &cells.area, |_| true)?;
    positive("dcEdge", &edges.spacing, is_interior)?;
    positive("dvEdge", &edges.length, is_interior)?;
    positive("areaTriangle", &vertices.area, has_a_cell)?;
    finite("angleEdge", &edges.angle)?;
    finite("fVertex", &vertices.points.coriolis)?;

    for (row, stencil) in edges.neighbours.rows().enumerate().filter(|&(row, _)| is_interior(row)) {
        for (_, weight) in stencil {
            require!(weight.is_finite(), "weightsOnEdge", row, "{weight} is not finite");
        }
    }
    // A single kite of an obtuse triangle may be zero or negative.
    for (row, kites) in vertices.cells.rows().enumerate().filter(|&(row, _)| has_a_cell(row)) {
        let sum: f64 = kites.iter().filter(|kite| kite.0.is_some()).map(|kite| kite.1).sum();
        require!(sum > 0.0 && sum.is_finite(), "kiteAreasOnVertex", row, "the sum, {sum}, is not positive and finite");
    }
    Ok(())
}

pub(super) fn finite(variable: &str, values: &Array1<f64>) -> Result<(), Error> {
    for (row, value) in values.iter().enumerate() {
        require!(value.is_finite(), variable, row, "{value} is not finite");
    }
    Ok(())
}

/// Finite in every row, and positive in those that the scheme uses.
fn positive(variable: &str, values: &Array1<f64>, is_used: impl Fn(usize) -> bool) -> Result<(), Error> {
    finite(variable, values)?;
    for (row, &value) in values.iter().enumerate() {
        require!(value > 0.0 || !is_used(row), variable, row, "{value} is not positive");
    }
    Ok(())
}
