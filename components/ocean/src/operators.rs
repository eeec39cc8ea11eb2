//! The TRiSK operators (Ringler et al. 2010). Each acts within one layer.
//!
//! Fields hold zero at dry points and on walls, so sums over edges need no masks.

use crate::grid::Grid;
use crate::{FluxThickness, VertexThickness};
use exec_space::{At, Column, Field, Profile, Real, Slot, Total, device};
use omega_mesh::{Cell, Edge, Vertex};

#[device]
impl Grid {
    /// ∇·F
    pub fn div(&self, field: &Field<Edge>, c: At<Cell>) -> Real {
        self.edges_on_cell.sum(c, &self.outward_length, |e| field.at(e))
    }

    /// ẑ·∇×F
    pub fn curl(&self, field: &Field<Edge>, v: At<Vertex>) -> Real {
        self.edges_on_vertex.sum(v, &self.circulation_weight, |e| field.at(e))
    }

    /// n̂·∇φ
    pub fn grad(&self, field: &Field<Cell>, e: At<Edge>) -> Real {
        let [c1, c2] = self.cells_on_edge.pair(e);
        (field.at(c2) - field.at(c1)) * self.inverse_spacing.at(e)
    }

    /// (ẑ×n̂)·∇ψ
    pub fn tangential_grad(&self, field: &Field<Vertex>, e: At<Edge>) -> Real {
        self.difference_along(field, e) * self.inverse_length.at(e)
    }

    pub fn difference_along(&self, field: &Field<Vertex>, e: At<Edge>) -> Real {
        let [v1, v2] = self.vertices_on_edge.pair(e);
        field.at(v2) - field.at(v1)
    }

    /// (ẑ×n̂)·F, from the normal components on the edges around.
    pub fn tangential(&self, field: &Field<Edge>, e: At<Edge>) -> Real {
        self.edges_on_edge.sum(e, &self.tangential_weight, |n| field.at(n))
    }

    /// The mean of an edge's two cells.
    pub fn mean(&self, field: &Field<Cell>, e: At<Edge>) -> Real {
        let [c1, c2] = self.cells_on_edge.pair(e);
        0.5 * (field.at(c1) + field.at(c2))
    }

    /// The mean of an edge's two ends.
    pub fn mean_of_ends(&self, field: &Field<Vertex>, e: At<Edge>) -> Real {
        let [v1, v2] = self.vertices_on_edge.pair(e);
        0.5 * (field.at(v1) + field.at(v2))
    }

    /// |u| on an edge, from the kinetic energy of its cells.
    pub fn speed(&self, kinetic_energy: &Field<Cell>, e: At<Edge>) -> Real {
        (2.0 * self.mean(kinetic_energy, e)).sqrt()
    }

    /// The mean over a vertex's whole triangle, in which dry cells count as zero.
    pub fn mean_around(&self, field: &Field<Cell>, v: At<Vertex>) -> Real {
        self.cells_on_vertex.sum(v, &self.kite_share, |c| field.at(c))
    }
}

/// The sums of some profiles over a column's wet layers, from the top down.
#[device]
pub fn column_sums<L, const N: usize>(column: Column<L>, profiles: [Profile; N]) -> [Total; N] {
    column.down(|level, mut sums: [Real; N]| {
        for n in 0..N {
            sums[n] = sums[n] + profiles[n].at(level);
        }
        sums
    })
}

#[device]
impl FluxThickness {
    /// ĥ between two cells, for a velocity that is positive `from` the first `to` the second.
    pub fn between(self, from: Real, to: Real, velocity: Real) -> Real {
        match self {
            Self::Center => 0.5 * (from + to),
            Self::Upwind => velocity.gt(0.0).select(from, velocity.lt(0.0).select(to, from.max(to))),
        }
    }

    pub fn on_edge(self, grid: &Grid, thickness: &Field<Cell>, e: At<Edge>, velocity: Real) -> Real {
        let [c1, c2] = grid.cells_on_edge.pair(e);
        self.between(thickness.at(c1), thickness.at(c2), velocity)
    }
}

/// The thickness h and the velocity u, and the transport that follows from them.
#[derive(Clone, Copy)]
pub struct Flow<'a> {
    pub grid: &'a Grid,
    pub thickness: &'a Field<Cell>,
    pub velocity: &'a Field<Edge>,
    pub flux_thickness: FluxThickness,
    pub vertex_thickness: VertexThickness,
    /// The flux that carries thickness and tracers, if it is not ĥu.
    pub given_flux: Option<&'a Field<Edge>>,
}

#[device]
impl Flow<'_> {
    /// ĥ
    pub fn edge_thickness(&self, e: At<Edge>) -> Real {
        self.flux_thickness.on_edge(self.grid, self.thickness, e, self.velocity.at(e))
    }

    /// F = ĥu
    pub fn flux(&self, e: At<Edge>) -> Real {
        if let Some(flux) = self.given_flux { flux.at(e) } else { self.edge_thickness(e) * self.velocity.at(e) }
    }

    /// `value`/h at a vertex, where h = Σ a hᵢ / Σ a over the kites a of its wet cells, or else Σ a hᵢ / A.
    pub fn per_thickness(&self, value: Real, v: At<Vertex>) -> Real {
        let Flow { grid, thickness, .. } = self;
        if self.vertex_thickness == VertexThickness::WholeArea {
            return value / grid.mean_around(thickness, v);
        }
        let mut sums = [Real::zero(); 2];
        grid.cells_on_vertex.fold(v, &mut sums, |[volume, wet_area], kite| {
            let (share, own) = (grid.kite_share.at(kite), thickness.at(grid.cells_on_vertex.at(kite)));
            *volume = share.mul_add(own, *volume);
            *wet_area = *wet_area + own.equals(0.0).select(0.0, share);
        });
        value * sums[1] / sums[0]
    }

    /// Adds one face's share to the kinetic energy K = Σ ¼ d l u² / A.
    pub fn add_energy(&self, face: Slot<Cell>, energy: Real) -> Real {
        self.grid.area_share.at(face).mul_add(self.velocity.at(self.grid.edges_on_cell.at(face)).square(), energy)
    }

    /// One face's term of ∇·(ĥu).
    pub fn outflow(&self, c: At<Cell>, face: Slot<Cell>) -> Real {
        let (Flow { grid, thickness, .. }, e) = (self, self.grid.edges_on_cell.at(face));
        if let Some(flux) = self.given_flux {
            return grid.outward_length.at(face) * flux.at(e);
        }
        let outward = grid.outward_length.at(face) * self.velocity.at(e);
        outward * self.flux_thickness.between(thickness.at(c), thickness.at(grid.cells_on_cell.at(face)), outward)
    }
}
