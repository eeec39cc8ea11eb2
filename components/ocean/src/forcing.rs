//! The wind stress on edges, from its components on cells.

use crate::grid::Grid;
use crate::{Input, Interpolation, VerticalGrid};
use exec_space::{At, Domain, Field, Flat, Links, Real, Result, Space, Weights, kernel};
use omega_mesh::{Cell, Edge, Id, Mesh};

impl Interpolation {
    /// The cells that give an edge its value, each with its share. Those without a wet layer take no part.
    pub fn shares(self, mesh: &Mesh, vertical: &VerticalGrid, edge: usize) -> impl Iterator<Item = (Id<Cell>, f64)> {
        let sides = mesh.edges.cells[edge].into_iter().map(|cell| (cell, 1.0));
        let kites = mesh.edges.vertices[edge].iter().flat_map(|vertex| &mesh.vertices.cells[vertex.index()]).copied();
        let is_isotropic = self == Self::Isotropic;
        let chosen = sides.filter(move |_| !is_isotropic).chain(kites.filter(move |_| is_isotropic));
        let wet = chosen.filter_map(|(cell, weight)| Some((cell?, weight)));
        let wet = wet.filter(|&(cell, _)| !vertical.wet_cell(Some(cell)).is_empty());
        let total: f64 = wet.clone().map(|(_, weight)| weight).sum();
        wet.map(move |(cell, weight)| (cell, weight / total))
    }
}

/// A coupler may change the stress at every step, so the space interpolates it.
pub struct Wind {
    /// With one layer.
    edges: Domain<Edge>,
    stencil: Stencil,
    /// The eastward and the northward stress, in the order of the mesh.
    given: [Field<Cell>; 2],
    normal: Field<Edge>,
}

struct Stencil {
    cells: Links<Edge, Cell>,
    shares: Weights<Edge>,
    /// The eastward and the northward part of n̂.
    direction: [Field<Edge>; 2],
}

#[kernel]
fn project_stress(e: At<Edge>, stencil: &Stencil, given: &[Field<Cell>; 2], normal: &mut Field<Edge>) {
    let mut on_edge = [Real::zero(); 2];
    stencil.cells.fold(e, &mut on_edge, |on_edge, slot| {
        for (sum, component) in on_edge.iter_mut().zip(given) {
            *sum = stencil.shares.at(slot).mul_add(component.at(stencil.cells.at(slot)), *sum);
        }
    });
    normal.set(e, stencil.direction[0].at(e) * on_edge[0] + stencil.direction[1].at(e) * on_edge[1]);
}

impl Wind {
    pub fn new(space: &mut Space, grid: &Grid, input: &Input, interpolation: Interpolation) -> Result<Self> {
        let Input { mesh, vertical, .. } = input;
        let is_wet = |element| !grid.edges.domain.wet_layers(element).is_empty();
        let edges = space.domain("edges", 1, (0..grid.edges.domain.extent()).map(|e| 0..is_wet(e).into()))?;
        let cells = space.domain("cells", 1, vertical.wet.iter().map(|wet| 0..usize::from(!wet.is_empty())))?;
        let shares = |element| interpolation.shares(mesh, vertical, grid.edges.index(element));
        let links = space.links("stress_cells", (&edges, &cells), |e| shares(e).map(|(cell, _)| Some(cell.index())))?;
        let part = |of: fn(f64) -> f64| {
            space.field_from("direction", &edges, |element, _| of(mesh.edges.angle[grid.edges.index(element)]))
        };
        let stencil = Stencil {
            shares: space.weights("stress_shares", &links, |e| shares(e).map(|(_, share)| share))?,
            direction: [part(libm::cos)?, part(libm::sin)?],
            cells: links,
        };
        let given = [space.field("eastward_stress", &cells)?, space.field("northward_stress", &cells)?];
        let mut wind = Self { normal: space.field("wind_stress", &edges)?, edges, stencil, given };
        wind.set(space, input).map(|()| wind)
    }

    /// Takes the stress of `input`, which may have none.
    pub fn set(&mut self, space: &mut Space, input: &Input) -> Result {
        for (n, given) in self.given.iter_mut().enumerate() {
            space.fill(given, |cell, _| input.forcing.wind_stress.as_ref().map_or(0.0, |stress| stress[n][cell]))?;
        }
        space.parallel_for(&self.edges, project_stress(&self.stencil, &self.given, &mut self.normal))
    }

    /// τ·n̂, in Pa.
    pub fn normal_stress(&self) -> &Flat<Edge> {
        self.normal.flat()
    }
}
