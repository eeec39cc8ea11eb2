//! Lateral friction as a divergent and a rotational part:
//!
//! ```text
//! ν₂∇²u − ν₄∇⁴u = ∇χ + ẑ×∇ψ        χ = ν₂δ − ν₄γδ₂        ψ = ν₂ζ − ν₄ζ₂
//! ```
//!
//! δ₂ and ζ₂ are the divergence and the curl of L = ∇²u = ∇δ + ẑ×∇ζ. In open water the divergence of a curl and the
//! curl of a gradient vanish, so they are ∇²δ and ∇²ζ. L itself is needed only beside walls.

use super::MomentumTerm;
use crate::Error;
use crate::fields::Flow;
use crate::grid::{self, Grid, SHORTEST};
use crate::processes::{Diagnosis, Process, Setup};
use exec_space::{At, Domain, Field, Links, Plan, Real, Space, Weights, device, kernel};
use omega_keys::Real::NonNegative;
use omega_keys::{Flag, Keys, Reader, keys};
use omega_mesh::{Cell, Edge, Id, Mesh, Vertex};
use std::ops::Range;

keys! { KEYS;
    FRICTION: bool = "Tendencies.VelDiffTendencyEnable", Flag, ["true"], "Laplacian friction";
    VISCOSITY: f64 = "Tendencies.ViscDel2", NonNegative("m²/s"), ["1.0e3"], "The Laplacian viscosity";
    HYPERFRICTION: bool = "Tendencies.VelHyperDiffTendencyEnable", Flag, ["true"], "Biharmonic friction";
    HYPERVISCOSITY: f64 = "Tendencies.ViscDel4", NonNegative("m⁴/s"), ["1.2e11"], "The biharmonic viscosity";
    DIVERGENCE_FACTOR: f64 = "Tendencies.DivFactor", NonNegative(""), ["1.0"], "The weight of the divergent part of biharmonic friction";
}

pub struct LateralFriction(Viscosity);

impl Process for LateralFriction {
    const KEYS: Keys = KEYS;
    type Settings = Viscosity;

    fn read(config: &mut Reader) -> Viscosity {
        Viscosity {
            harmonic: config.coefficient(&FRICTION, &VISCOSITY),
            biharmonic: config.coefficient(&HYPERFRICTION, &HYPERVISCOSITY),
            divergence_factor: config.get(&DIVERGENCE_FACTOR),
        }
    }

    fn new(&viscosity: &Viscosity, _: &mut Setup) -> Result<Option<Self>, Error> {
        Ok((viscosity.harmonic != 0.0 || viscosity.biharmonic != 0.0).then_some(Self(viscosity)))
    }
}

impl MomentumTerm for LateralFriction {
    /// The stresses χ and ψ, or δ and ζ if there is no biharmonic term.
    type Inputs<'a> = (&'a Field<Cell>, &'a Field<Vertex>);

    fn inputs<'a>(&'a self, diagnosis: &mut Diagnosis<'a>) -> Self::Inputs<'a> {
        let derivatives = Derivatives::new(diagnosis);
        if self.0.biharmonic == 0.0 {
            return (derivatives.divergence, derivatives.vorticity);
        }
        let (plan, open) = (&mut diagnosis.plan, &diagnosis.ocean.open_water);
        let rotational = derivatives.rotational_stress(plan, open, self.0);
        (derivatives.divergent_stress(plan, open, self.0), rotational)
    }

    #[device]
    fn at(&self, (divergent, rotational): &Self::Inputs<'_>, flow: &Flow, e: At<Edge>) -> Real {
        let force = flow.grid.grad(divergent, e) - flow.grid.tangential_grad(rotational, e);
        if self.0.biharmonic == 0.0 { self.0.harmonic * force } else { force }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viscosity {
    /// ν₂, in m²/s.
    pub harmonic: f64,
    /// ν₄, in m⁴/s.
    pub biharmonic: f64,
    /// γ, the weight of the divergent part of the biharmonic term.
    pub divergence_factor: f64,
}

impl Viscosity {
    /// The coefficients that make χ = δ₂ and ψ = ζ₂.
    pub const LAPLACIAN: Self = Self { harmonic: 0.0, biharmonic: -1.0, divergence_factor: 1.0 };

    /// The rate at which a current without divergence decays, if `k2` is its squared wavenumber.
    pub fn decay_rate(self, k2: f64) -> f64 {
        (self.harmonic + self.biharmonic * k2) * k2
    }
}

/// The points away from walls, where δ₂ = ∇²δ and ζ₂ = ∇²ζ need no velocity Laplacian.
pub struct OpenWater {
    /// The points whose edges are all wet, and all at least ¼ as long as their cells are apart.
    cells: Domain<Cell>,
    /// The points whose edges are all wet.
    vertices: Domain<Vertex>,
    /// Each vertex's neighbours, at the other ends of its edges.
    vertices_on_vertex: Links<Vertex, Vertex>,
    /// d / (A max(l, ¼ d))
    conductance: Weights<Vertex>,
}

impl OpenWater {
    pub fn new(space: &Space, Grid { cells, edges, vertices, .. }: &Grid, mesh: &Mesh) -> exec_space::Result<Self> {
        let (spacing, length) = (&mesh.edges.spacing, &mesh.edges.length);
        let wet = |edge: Option<Id<Edge>>| edge.map_or(0..0, |edge| edges.domain.wet_layers(edges.element(edge)));
        let shared = |a: Range<usize>, b: Range<usize>| a.start.max(b.start)..a.end.min(b.end);
        let around_cell = |element: usize| {
            let sides = mesh.cells.edges[cells.index(element)].iter();
            let whole = sides.map(|&edge| Some(edge).filter(|e| length[e.index()] >= SHORTEST * spacing[e.index()]));
            whole.map(wet).reduce(shared).unwrap_or(0..0)
        };
        let sides = |element: usize| mesh.vertices.edges[vertices.index(element)].iter().copied();
        let around_vertex = |element: usize| sides(element).map(wet).reduce(shared).unwrap_or(0..0);

        let ends = |element: usize| {
            let own = vertices.index(element);
            let other = move |edge: Id<Edge>| {
                grid::ends(mesh, edge.index()).into_iter().flatten().find(|end| end.index() != own)
            };
            sides(element).flatten().map(move |edge| other(edge).map(|end| vertices.element(end)))
        };
        let vertices_on_vertex = space.links("vertices_on_vertex", (&vertices.domain, &vertices.domain), ends)?;
        let conductance = space.weights("vertex_conductance", &vertices_on_vertex, |element| {
            let area = mesh.vertices.area[vertices.index(element)];
            sides(element)
                .flatten()
                .map(Id::index)
                .map(move |e| spacing[e] / (area * length[e].max(SHORTEST * spacing[e])))
        })?;
        let layers = cells.domain.layers();
        Ok(Self {
            cells: space.domain("open_cells", layers, (0..cells.domain.extent()).map(around_cell))?,
            vertices: space.domain("open_vertices", layers, (0..vertices.domain.extent()).map(around_vertex))?,
            vertices_on_vertex,
            conductance,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Derivatives<'a> {
    pub grid: &'a Grid,
    pub divergence: &'a Field<Cell>,
    pub vorticity: &'a Field<Vertex>,
}

#[device]
impl Derivatives<'_> {
    /// L = ∇²u, which is zero on walls.
    fn laplacian(&self, e: At<Edge>) -> Real {
        let grid = self.grid;
        let rotational = grid.difference_along(self.vorticity, e) * grid.inverse_floored_length.at(e);
        grid.edges.domain.contains(e).select(grid.grad(self.divergence, e) - rotational, 0.0)
    }

    /// δ₂ = ∇·∇²u
    fn laplacian_divergence(&self, open: &OpenWater, c: At<Cell>) -> Real {
        let (grid, own) = (self.grid, self.divergence.at(c));
        let inside = grid.cells_on_cell.sum(c, &grid.conductance, |n| self.divergence.at(n) - own);
        let beside_wall = || grid.edges_on_cell.sum(c, &grid.outward_length, |e| self.laplacian(e));
        (c.is_wet() & !open.cells.contains(c)).then_or(beside_wall, inside)
    }

    /// ζ₂ = ẑ·∇×∇²u
    fn laplacian_vorticity(&self, open: &OpenWater, v: At<Vertex>) -> Real {
        let (grid, own) = (self.grid, self.vorticity.at(v));
        let inside = open.vertices_on_vertex.sum(v, &open.conductance, |n| self.vorticity.at(n) - own);
        let beside_wall = || grid.edges_on_vertex.sum(v, &grid.circulation_weight, |e| self.laplacian(e));
        (v.is_wet() & !open.vertices.contains(v)).then_or(beside_wall, inside)
    }
}

#[kernel]
fn divergent_stress(c: At<Cell>, flow: Derivatives<'_>, open: &OpenWater, viscosity: Viscosity, out: &mut Field<Cell>) {
    let Viscosity { harmonic, biharmonic, divergence_factor } = viscosity;
    let biharmonic = -biharmonic * divergence_factor;
    out.set(c, flow.laplacian_divergence(open, c).mul_add(biharmonic, harmonic * flow.divergence.at(c)));
}

#[kernel]
fn rotational_stress(
    v: At<Vertex>,
    flow: Derivatives<'_>,
    open: &OpenWater,
    viscosity: Viscosity,
    out: &mut Field<Vertex>,
) {
    let Viscosity { harmonic, biharmonic, .. } = viscosity;
    out.set(v, flow.laplacian_vorticity(open, v).mul_add(-biharmonic, harmonic * flow.vorticity.at(v)));
}

#[kernel]
fn report_laplacian(e: At<Edge>, flow: Derivatives<'_>, out: &mut Field<Edge>) {
    out.set(e, flow.laplacian(e));
}

impl<'a> Derivatives<'a> {
    pub fn new(diagnosis: &mut Diagnosis<'a>) -> Self {
        Self { grid: &diagnosis.ocean.grid, divergence: diagnosis.divergence(), vorticity: diagnosis.vorticity() }
    }

    /// χ = ν₂δ − ν₄γδ₂
    pub fn divergent_stress(self, plan: &mut Plan<'a>, open: &'a OpenWater, viscosity: Viscosity) -> &'a Field<Cell> {
        let stress = self.grid.cells.scratch(plan, "divergent_stress");
        plan.parallel_for(&self.grid.cells, divergent_stress(self, open, viscosity, stress));
        stress
    }

    /// ψ = ν₂ζ − ν₄ζ₂
    pub fn rotational_stress(
        self,
        plan: &mut Plan<'a>,
        open: &'a OpenWater,
        viscosity: Viscosity,
    ) -> &'a Field<Vertex> {
        let stress = self.grid.vertices.scratch(plan, "rotational_stress");
        plan.parallel_for(&self.grid.vertices, rotational_stress(self, open, viscosity, stress));
        stress
    }

    pub fn velocity_laplacian(self, plan: &mut Plan<'a>) -> &'a Field<Edge> {
        let laplacian = self.grid.edges.scratch(plan, "laplacian");
        plan.parallel_for(&self.grid.edges, report_laplacian(self, laplacian));
        laplacian
    }
}
