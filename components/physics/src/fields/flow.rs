//! The thickness and the velocity together, and the transport that follows from them.

use crate::grid::{Grid, column_sums};
use exec_space::{At, Column, Field, Flat, Output, Real, Slot, device, kernel};
use omega_mesh::{Cell, Edge, Vertex};

/// The thickness that the velocity carries across an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FluxThickness {
    Center,
    Upwind,
}

/// The area over which the thickness in the potential vorticity is a mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexThickness {
    /// The kites of the vertex's wet cells.
    WetArea,
    /// Its whole triangle, as in Omega. Dry cells count as zero, which strengthens the Coriolis force beside them.
    WholeArea,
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
    /// ĥ, the thickness that the flux carries across the edge.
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

    pub fn kinetic_energy(&self, c: At<Cell>) -> Real {
        let mut energy = [Real::zero()];
        self.grid.edges_on_cell.fold(c, &mut energy, |[energy], face| *energy = self.add_energy(face, *energy));
        energy[0]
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

/// Takes u apart into U and v = u − U, where U is `given` or else the mean of u over the layers, weighted by h̄.
#[kernel]
pub fn separate_velocity(
    column: Column<Edge>,
    flow: &Flow<'_>,
    given: Option<&Flat<Edge>>,
    barotropic: Option<&Output<Flat<Edge>>>,
    baroclinic: Option<&Output<Field<Edge>>>,
) {
    let &Flow { grid, thickness, velocity, .. } = flow;
    let keep = |e: At<Edge>, mean: Real| {
        if let Some(barotropic) = barotropic {
            barotropic.set(e, mean);
        }
        if let Some(baroclinic) = baroclinic {
            baroclinic.set(e, velocity.at(e) - mean);
        }
    };
    if let Some(given) = given {
        return column.for_layers(|e| keep(e, given.at(e)));
    }
    let (weight, moment) = (column.profile(), column.profile());
    column.for_layers(|e| {
        let mean_thickness = grid.mean(thickness, e);
        weight.set(e, mean_thickness);
        moment.set(e, mean_thickness * velocity.at(e));
    });
    let [depth, transport] = column_sums(column, [weight, moment]);
    column.for_layers(|e| keep(e, transport.at(e) / depth.at(e)));
}
