//! Checks that cells, edges and vertices have the same Coriolis parameter, and that a sphere has the Earth's.

use super::positions::Positions;
use super::{is_number, require};
use crate::{EARTH_ROTATION_RATE, Error, Id, Mesh, Vertex};
use glam::{DMat3, DVec3};
use ndarray::Array1;
use std::iter::zip;

/// How far f may be from that of the vertices around, as a share of the greatest |f|.
const TOLERANCE: f64 = 0.05;
/// How far f may be from the Earth's, as a share of 2Ω. It admits a day of 86400 s.
const RATE_TOLERANCE: f64 = 0.01;

/// Each value of a cell or an edge must lie among those of its vertices. `is_given` is for cells, edges and vertices.
pub(super) fn check(mesh: &Mesh, positions: &Positions, is_given: [bool; 3]) -> Result<(), Error> {
    let Mesh { cells, edges, vertices, .. } = mesh;
    let at_vertices = &vertices.points.coriolis;
    let greatest = at_vertices.iter().filter(|f| is_number(**f)).fold(0.0, |greatest, f| f.abs().max(greatest));
    let check = |name: &str, row: usize, (value, at): (f64, DVec3), corners: &[Id<Vertex>], area: f64| {
        let around = corners.iter().map(|corner| at_vertices[corner.index()]);
        let [low, high] = around.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], f| [low.min(f), high.max(f)]);
        let margin = (TOLERANCE + positions.solid_angle(area)) * greatest;
        // A β-plane that is periodic jumps at its seam.
        let crosses_seam = |&corner: &Id<Vertex>| {
            let corner = positions.vertices.at(corner);
            (positions.surface.displacement(at, corner) - (corner - at)).length() > 0.0
        };
        let fits =
            !is_number(value) || (low - margin..=high + margin).contains(&value) || corners.iter().any(crosses_seam);
        require!(fits, name, row, "{value:.3e}, but fVertex is from {low:.3e} to {high:.3e} around it");
        Ok(())
    };
    for cell in cells.points.ids().filter(|_| is_given[0] && is_given[2]) {
        let row = cell.index();
        check(
            "fCell",
            row,
            (cells.points.coriolis[row], positions.cells.at(cell)),
            &cells.vertices[row],
            cells.area[row],
        )?;
    }
    for edge in edges.points.ids().filter(|&edge| is_given[1] && is_given[2] && edges.is_interior(edge)) {
        let (row, area) = (edge.index(), edges.spacing[edge.index()] * edges.length[edge.index()]);
        check("fEdge", row, (edges.points.coriolis[row], positions.edges.at(edge)), &edges.vertices[row], area)?;
    }
    Ok(())
}

/// Gives the kinds of element that lack a Coriolis parameter the mean of their neighbours that have it.
pub(super) fn complete(Mesh { cells, edges, vertices, .. }: &mut Mesh, is_given: [bool; 3]) {
    fn mean<L>(values: &Array1<f64>, elements: impl Iterator<Item = Id<L>>) -> f64 {
        let (sum, count) = elements.fold((0.0, 0.0), |(sum, count), at| (sum + values[at.index()], count + 1.0));
        sum / f64::max(count, 1.0)
    }
    if !is_given[2] && is_given.contains(&true) {
        let at_vertex = |row: usize| match is_given[1] {
            true => mean(&edges.points.coriolis, vertices.edges[row].iter().flatten().copied()),
            false => mean(&cells.points.coriolis, vertices.kites(row).map(|kite| kite.0)),
        };
        vertices.points.coriolis = (0..vertices.points.count()).map(at_vertex).collect();
    }
    let at_vertices = &vertices.points.coriolis;
    if !is_given[0] {
        cells.points.coriolis = cells.vertices.rows().map(|row| mean(at_vertices, row.iter().copied())).collect();
    }
    if !is_given[1] {
        edges.points.coriolis = edges.vertices.iter().map(|ends| mean(at_vertices, ends.iter().copied())).collect();
    }
}

impl Mesh {
    /// What is wrong with the Coriolis parameter of a sphere, if it is not the Earth's. The axis may be tilted, and f
    /// may be any constant that the Earth has, since test cases use both.
    pub fn coriolis_mismatch(&self) -> Option<String> {
        self.surface.radius()?;
        let points = &self.vertices.points;
        // The row, the vertical and f / 2Ω of each vertex of the ocean.
        let all =
            zip(points.positions(), &points.coriolis).map(|(at, f)| (at.normalize(), f / (2.0 * EARTH_ROTATION_RATE)));
        let is_known = |&(row, (up, f)): &(usize, (DVec3, f64))| {
            up.is_finite() && is_number(f) && self.vertices.kites(row).next().is_some()
        };
        let samples = || all.clone().enumerate().filter(is_known);
        let misfit =
            |model: &dyn Fn(DVec3) -> f64| samples().find(|&(_, (up, f))| (f - model(up)).abs() > RATE_TOLERANCE);
        let (row, (up, f)) = misfit(&|up| up.z)?;
        if f.abs() <= 1.0 + RATE_TOLERANCE && samples().all(|(_, (_, other))| other == f) {
            return None;
        }
        // The axis that fits best, by least squares.
        let (matrix, moments) = samples().fold((DMat3::ZERO, DVec3::ZERO), |(matrix, moments), (_, (up, f))| {
            (matrix + DMat3::from_cols(up * up.x, up * up.y, up * up.z), moments + f * up)
        });
        let axis = (matrix.inverse() * moments).normalize_or(DVec3::Z);
        if axis.z >= -RATE_TOLERANCE && misfit(&|up| axis.dot(up)).is_none() {
            return None;
        }
        let [found, earths] = [f, up.z].map(|share| 2.0 * EARTH_ROTATION_RATE * share);
        Some(format!("fVertex is {found:.3e} in row {}, where the Earth has {earths:.3e}", row + 1))
    }
}
