//! τ/(ρ₀h) in the top layer, with the wind stress τ on edges from its components on cells.

use super::MomentumTerm;
use crate::fields::Flow;
use crate::grid::Grid;
use crate::processes::{Declaration, Diagnosis, Process, Settings, Setup};
use crate::{Error, Input, REFERENCE_DENSITY, VerticalGrid, WIND_STRESS};
use exec_space::{At, Domain, Field, Flat, Links, Real, Space, Weights, device, kernel};
use omega_keys::{Choice, Flag, Keys, Reader, keys};
use omega_mesh::sphere::DVec3;
use omega_mesh::{Cell, Edge, Id, Mesh, Surface};

keys! { KEYS;
    WIND: bool = "Tendencies.SfcStressForcingTendencyEnable", Flag, ["false"], "The surface stress of the stream Forcing";
    STRESS_INTERPOLATION: Interpolation = "SfcStress.InterpType", Choice(&[("Isotropic", Interpolation::Isotropic), ("Anisotropic", Interpolation::Anisotropic)]), ["Isotropic"], "Takes the stress to an edge from the cells around its ends, or from its own two";
    PROJECT_STRESS: bool = "SfcStress.ProjectVectors", Flag, ["true"], "Takes the stress to an edge as a vector. With false its two components are averaged as in Omega, which is wrong near a pole";
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WindSettings {
    pub is_on: bool,
    pub interpolation: Interpolation,
    /// Whether, on a sphere, each cell's stress is projected on an edge's normal before the mean is taken. Omega takes
    /// the means of the eastward and the northward components, whose directions differ greatly around a pole.
    pub projects_stress: bool,
}

/// How a field on cells is taken to an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Weighted by the kite areas around the edge's two ends.
    Isotropic,
    /// The mean of the edge's two cells.
    Anisotropic,
}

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

/// The stress is interpolated to edges in a kernel, since a coupler may change it at every step.
pub struct WindStress {
    /// The edges, as a domain of one layer.
    edges: Domain<Edge>,
    stencil: Stencil,
    /// The eastward and the northward stress, in the order of the mesh.
    given: [Field<Cell>; 2],
    /// τ·n̂, in Pa.
    normal: Field<Edge>,
}

/// τ·n̂ = Σₖ nₖ Σᵢ wₖᵢ τₖᵢ, for the eastward and northward components k of the cells i. Either the weights w or the
/// `direction` n hold the projection on the normal.
struct Stencil {
    cells: Links<Edge, Cell>,
    weights: [Weights<Edge>; 2],
    direction: [Field<Edge>; 2],
}

/// The components of an edge's normal along east and north at a cell of a sphere. The normal lies along the chord
/// between the edge's two cells, which holds at a pole too.
fn normal_at(mesh: &Mesh, edge: usize, cell: usize) -> [f64; 2] {
    let ([Some(from), Some(to)], points) = (mesh.edges.cells[edge], &mesh.cells.points) else { return [0.0; 2] };
    let normal = (points.position(to) - points.position(from)).normalize();
    let (sin_latitude, cos_latitude) = libm::sincos(points.latitude[cell]);
    let (sin_longitude, cos_longitude) = libm::sincos(points.longitude[cell]);
    let east = DVec3::new(-sin_longitude, cos_longitude, 0.0);
    let north = DVec3::new(-sin_latitude * cos_longitude, -sin_latitude * sin_longitude, cos_latitude);
    [normal.dot(east), normal.dot(north)]
}

#[kernel]
fn project_stress(e: At<Edge>, stencil: &Stencil, given: &[Field<Cell>; 2], normal: &mut Field<Edge>) {
    let mut on_edge = [Real::zero(); 2];
    stencil.cells.fold(e, &mut on_edge, |on_edge, slot| {
        for ((sum, weights), component) in on_edge.iter_mut().zip(&stencil.weights).zip(given) {
            *sum = weights.at(slot).mul_add(component.at(stencil.cells.at(slot)), *sum);
        }
    });
    normal.set(e, stencil.direction[0].at(e) * on_edge[0] + stencil.direction[1].at(e) * on_edge[1]);
}

impl Process for WindStress {
    const KEYS: Keys = KEYS;
    type Settings = WindSettings;

    fn read(config: &mut Reader) -> WindSettings {
        WindSettings {
            is_on: config.get(&WIND),
            interpolation: config.get(&STRESS_INTERPOLATION),
            projects_stress: config.get(&PROJECT_STRESS),
        }
    }

    fn fields() -> Vec<Declaration> {
        let component = |axis: usize, description, cf_name| {
            let is_on = |settings: &Settings| settings.momentum.wind.is_on;
            Declaration::forcing(WIND_STRESS[axis], "N m^{-2}", description, is_on).standard("", cf_name).cf_units("Pa")
        };
        vec![
            component(0, "Eastward stress on the surface", "surface_downward_eastward_stress"),
            component(1, "Northward stress on the surface", "surface_downward_northward_stress"),
        ]
    }

    fn new(own: &WindSettings, Setup { space, grid, input, .. }: &mut Setup) -> Result<Option<Self>, Error> {
        let &WindSettings { is_on: true, interpolation, projects_stress } = own else { return Ok(None) };
        let Input { mesh, vertical, .. } = input;
        let projects_first = projects_stress && matches!(mesh.surface, Surface::Sphere { .. });
        let edges = grid.edges.flat_domain(space, "edges", None)?;
        let cells = space.domain("cells", 1, vertical.wet.iter().map(|wet| 0..usize::from(!wet.is_empty())))?;
        let shares = |element| interpolation.shares(mesh, vertical, grid.edges.index(element));
        let links = space.links("stress_cells", (&edges, &cells), |e| shares(e).map(|(cell, _)| Some(cell.index())))?;
        let weights = |axis: usize| {
            space.weights("stress_weights", &links, |element| {
                let edge = grid.edges.index(element);
                shares(element).map(move |(cell, share)| match projects_first {
                    true => share * normal_at(mesh, edge, cell.index())[axis],
                    false => share,
                })
            })
        };
        let direction = |of: fn(f64) -> f64| {
            let of_angle = |element| of(mesh.edges.angle[grid.edges.index(element)]);
            space.field_from("direction", &edges, |element, _| if projects_first { 1.0 } else { of_angle(element) })
        };
        let (weights, direction) = ([weights(0)?, weights(1)?], [direction(libm::cos)?, direction(libm::sin)?]);
        let stencil = Stencil { cells: links, weights, direction };
        let given = [space.field("eastward_stress", &cells)?, space.field("northward_stress", &cells)?];
        let mut wind = Self { normal: space.field("wind_stress", &edges)?, edges, stencil, given };
        wind.set_forcing(space, grid, input)?;
        Ok(Some(wind))
    }

    fn set_forcing(&mut self, space: &mut Space, _: &Grid, input: &Input) -> exec_space::Result {
        let stress = input.forcing.wind_stress();
        for (n, given) in self.given.iter_mut().enumerate() {
            space.fill(given, |cell, _| stress.map_or(0.0, |stress| stress[n][cell]))?;
        }
        space.parallel_for(&self.edges, project_stress(&self.stencil, &self.given, &self.normal))
    }
}

impl MomentumTerm for WindStress {
    type Inputs<'a> = &'a Flat<Edge>;

    fn inputs<'a>(&'a self, _: &mut Diagnosis<'a>) -> Self::Inputs<'a> {
        self.normal.flat()
    }

    #[device]
    fn at(&self, stress: &Self::Inputs<'_>, flow: &Flow, e: At<Edge>) -> Real {
        e.is_top().then(|| stress.at(e) / (REFERENCE_DENSITY * flow.grid.mean(flow.thickness, e)))
    }
}
