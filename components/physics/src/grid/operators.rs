//! The TRiSK operators (Ringler et al. 2010). Each acts within one layer.
//!
//! Fields hold zero at dry points and on walls, so sums over edges need no masks.

use crate::grid::Grid;
use exec_space::{At, Column, Field, Profile, Real, Total, device};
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
