//! Checks that what the scheme multiplies by is a number, and what it divides by is positive.

use super::{is_number, require, shape};
use crate::error::require_length;
use crate::{Error, Id, Mesh, Points, Surface};
use ndarray::Array1;
use std::f64::consts::{FRAC_PI_2, TAU};

pub(super) fn check(Mesh { surface, cells, edges, vertices }: &Mesh) -> Result<(), Error> {
    if let Surface::Sphere { radius } = *surface {
        require_length("sphere_radius", radius)?;
    }
    let is_interior = |row| edges.is_interior(Id::new(row));
    let has_a_cell = |row| vertices.kites(row).next().is_some();
    positive("areaCell", &cells.area, |_| true)?;
    positive("dcEdge", &edges.spacing, is_interior)?;
    positive("dvEdge", &edges.length, is_interior)?;
    positive("areaTriangle", &vertices.area, has_a_cell)?;
    numbers("angleEdge", &edges.angle, is_interior)?;
    numbers("fVertex", &vertices.points.coriolis, has_a_cell)?;

    for (row, stencil) in edges.neighbours.rows().enumerate().filter(|&(row, _)| is_interior(row)) {
        radians("angleEdge", row, edges.angle[row], 2.0 * TAU)?;
        stencil.iter().try_for_each(|&(_, weight)| number("weightsOnEdge", row, weight))?;
    }
    // A single kite of an obtuse triangle may be zero or negative.
    for row in (0..vertices.points.count()).filter(|&row| has_a_cell(row)) {
        let mut kites = vertices.kites(row);
        let sum = kites.try_fold(0.0, |sum, (_, kite)| number("kiteAreasOnVertex", row, kite).map(|()| sum + kite))?;
        require!(sum > 0.0, "kiteAreasOnVertex", row, "the sum, {sum}, is not positive");
    }
    Ok(())
}

pub(super) fn check_points<L: Copy>(points: &Points<L>, kind: &str) -> Result<(), Error> {
    // On a rank's part of a mesh, these are the rows in the file.
    let rows = || points.global.iter().map(|id| id.index());
    for (name, values) in shape::named_arrays(points, kind) {
        rows().zip(values).try_for_each(|(row, &value)| number(&name, row, value))?;
    }
    let name = format!("lat{kind}");
    // A pole may have been rounded up.
    rows().zip(&points.latitude).try_for_each(|(row, &latitude)| radians(&name, row, latitude, 1.001 * FRAC_PI_2))
}

#[inline]
fn number(variable: &str, row: usize, value: f64) -> Result<(), Error> {
    require!(value.is_finite(), variable, row, "{value} is not finite");
    require!(is_number(value), variable, row, "{value:e} is a fill value");
    Ok(())
}

#[inline]
fn radians(variable: &str, row: usize, angle: f64, greatest: f64) -> Result<(), Error> {
    require!(angle.abs() <= greatest, variable, row, "{angle} is too large for radians");
    Ok(())
}

/// Checks that the values are finite in every row, and no fill value in those that the scheme uses.
fn numbers(variable: &str, values: &Array1<f64>, is_used: impl Fn(usize) -> bool) -> Result<(), Error> {
    let mut rows = values.iter().enumerate().filter(|&(row, &value)| !value.is_finite() || is_used(row));
    rows.try_for_each(|(row, &value)| number(variable, row, value))
}

/// As [`numbers`], and positive in the rows that the scheme uses.
fn positive(variable: &str, values: &Array1<f64>, is_used: impl Fn(usize) -> bool) -> Result<(), Error> {
    numbers(variable, values, &is_used)?;
    for (row, &value) in values.iter().enumerate() {
        require!(value > 0.0 || !is_used(row), variable, row, "{value} is not positive");
    }
    Ok(())
}
