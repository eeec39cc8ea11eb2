//! The wind stress on edges, from its components on cells.

use crate::grid::Grid;
use crate::{Input, Interpolation, Settings, VerticalGrid};
use exec_space::{Flat, Result, Space};
use ndarray::Array1;
use omega_mesh::{Edge, Mesh};

impl Interpolation {
    /// The value at an edge that has a wet layer. Cells without one take no part.
    pub fn at_edge(self, mesh: &Mesh, vertical: &VerticalGrid, values: &Array1<f64>, edge: usize) -> f64 {
        let (mut total, mut weights) = (0.0, 0.0);
        let mut add = |&(cell, weight): &(_, f64)| {
            if let Some(cell) = Option::filter(cell, |&cell| !vertical.wet_cell(Some(cell)).is_empty()) {
                total += weight * values[cell.index()];
                weights += weight;
            }
        };
        match self {
            Self::Anisotropic => mesh.edges.cells[edge].iter().for_each(|&cell| add(&(cell, 1.0))),
            Self::Isotropic => {
                mesh.edges.vertices[edge].iter().flat_map(|vertex| &mesh.vertices.cells[vertex.index()]).for_each(add);
            }
        }
        total / weights
    }
}

/// τ·n̂, in Pa, from the eastward and the northward stress, if that term is on.
pub fn normal_stress(space: &Space, grid: &Grid, input: &Input, settings: &Settings) -> Result<Option<Flat<Edge>>> {
    let mut stress = settings.momentum.wind_stress.map(|_| grid.edges.zeros(space, "wind_stress")).transpose()?;
    stress.iter_mut().try_for_each(|stress| set_normal_stress(space, (grid, settings), input, stress))?;
    Ok(stress)
}

/// An input without a stress has none.
pub fn set_normal_stress(
    space: &Space,
    (grid, settings): (&Grid, &Settings),
    input: &Input,
    stress: &mut Flat<Edge>,
) -> Result {
    let Input { mesh, vertical, forcing, .. } = input;
    let given = forcing.wind_stress.as_ref().zip(settings.momentum.wind_stress);
    space.fill(stress, |element, _| {
        let (Some(([eastward, northward], interpolation)), edge) = (given, grid.edges.index(element)) else {
            return 0.0;
        };
        let (sine, cosine) = libm::sincos(mesh.edges.angle[edge]);
        cosine * interpolation.at_edge(mesh, vertical, eastward, edge)
            + sine * interpolation.at_edge(mesh, vertical, northward, edge)
    })
}
