//! Operators on cells as matrices for the linear solver.

use super::Grid;
use omega_decomp::{HostHalo, Part, Source};
use omega_mesh::{Cell, Edge, Id, Mesh};
use omega_solver::Matrix;

impl Grid {
    /// A yᵢ + Σ k (yᵢ − yⱼ) over the open faces of each cell, with one of the `couplings` k for each edge. Collective.
    pub fn helmholtz_matrix(&self, mesh: &Mesh, part: &Part, couplings: &[f64]) -> Matrix {
        let (cells, rows, owned) = (&self.cells, 0..self.cells.domain.extent(), mesh.cells.points.owned);
        let entry = |(edge, across): (Id<Edge>, Id<Cell>)| (cells.element(across) as u32, couplings[edge.index()]);
        let own_rows = Vec::from_iter((0..owned).map(|cell| cells.element(Id::new(cell)) as f64));
        let (owners_rows, halo) = (HostHalo::new(part, &mesh.cells.points).extend(&own_rows), cells.domain.halo());
        let source =
            |cell: usize| Source { id: Id::new(owners_rows[cell] as usize), ..part.cell_sources[cell - owned] };
        Matrix {
            areas: rows.clone().map(|row| mesh.cells.area[cells.index(row)]).collect(),
            couplings: rows.clone().map(|row| self.open_faces(mesh, row).map(entry)).collect(),
            rings: halo.map_or(vec![rows.end], |halo| halo.ring_ends[halo.innermost.unsigned_abs() as usize..].into()),
            sources: (owned..rows.end).map(|row| source(cells.index(row))).collect(),
        }
    }
}
