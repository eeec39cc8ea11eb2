//! Global statistics of a quantity.

use super::reducer::{Moments, Reducer, Scope};
use crate::fields::{Flow, Parts, Sample};
use crate::grid::Grid;
use crate::{FILL, Quantity, REFERENCE_DENSITY};
use exec_space::{At, Field, Result, Space, kernel};
use omega_decomp::Ranks;
use omega_mesh::{Cell, Edge, Mesh, Vertex};
use std::collections::HashMap;

/// A statistic over the wet points where a quantity φ is defined. An edge is wet if both its cells are, a vertex if any
/// is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    Min,
    Max,
    /// Unweighted.
    Mean,
    /// The population standard deviation, about [`Self::Mean`].
    StdDev,
    /// Weighted by A.
    AreaMean,
    /// Weighted by A α h.
    VolumeMean,
    /// Weighted by A h.
    MassMean,
    /// ρ₀ Σ A h φ, for a quantity on cells.
    Content,
    /// ρ₀ Σ A h, for a quantity on cells.
    Mass,
}

/// What output can hold and a [`crate::RunningSum`] can add up.
#[derive(Clone, Copy, Debug, derive_more::From)]
pub enum Observable {
    Field(Quantity),
    /// A statistic of a quantity, multiplied by a factor.
    Statistic(Quantity, Statistic, f64),
}

pub struct Reducers {
    pub cells: Reducer<Cell>,
    edges: (Reducer<Edge>, Field<Edge>),
    vertices: (Reducer<Vertex>, Field<Vertex>),
    /// α h
    pub volume: Field<Cell>,
    /// The number of points of each quantity reduced so far.
    counts: HashMap<Quantity, f64>,
}

/// The statistics that are wanted of one quantity, each with the place for its value.
pub struct Wanted<'a> {
    pub quantity: Quantity,
    pub statistics: Vec<(Statistic, &'a mut f64)>,
}

impl Reducers {
    pub fn new(space: &Space, Grid { cells, edges, vertices, .. }: &Grid, mesh: &Mesh) -> Result<Self> {
        let rhombus = |edge: usize| 0.5 * mesh.edges.spacing[edge] * mesh.edges.length[edge];
        Ok(Self {
            cells: Reducer::new(space, cells, |cell| mesh.cells.area[cell])?,
            edges: (Reducer::new(space, edges, rhombus)?, edges.zeros(space, "weight")?),
            vertices: (Reducer::new(space, vertices, |v| mesh.vertices.area[v])?, vertices.zeros(space, "weight")?),
            volume: cells.zeros(space, "volume")?,
            counts: HashMap::new(),
        })
    }

    pub fn reduce(
        &mut self,
        space: &mut Space,
        ranks: &Ranks,
        flow: &Flow,
        sample: &Sample,
        wanted: &mut Wanted,
    ) -> Result {
        let Self { cells, edges: (edges, on_edges), vertices: (vertices, on_vertices), volume, counts } = self;
        let (grid, volume) = (flow.grid, &*volume);
        let on_cells = |by_volume| if by_volume { volume } else { flow.thickness };
        match sample {
            Sample::Cells(parts) => {
                let scope = Scope { space, ranks, elements: &grid.cells };
                wanted.find((cells, scope), parts, counts, |reducer, scope, by_volume| {
                    reducer.integrals(scope, parts, Some(on_cells(by_volume)))
                })
            }
            Sample::Edges(parts, _) => {
                let scope = Scope { space, ranks, elements: &grid.edges };
                wanted.find((edges, scope), parts, counts, |reducer, scope, by_volume| {
                    scope.space.parallel_for(grid.edges.owned(), edge_weights(grid, on_cells(by_volume), on_edges))?;
                    reducer.integrals(scope, parts, Some(on_edges))
                })
            }
            Sample::Vertices(parts) => {
                let scope = Scope { space, ranks, elements: &grid.vertices };
                wanted.find((vertices, scope), parts, counts, |reducer, scope, by_volume| {
                    let kernel = vertex_weights(grid, on_cells(by_volume), on_vertices);
                    scope.space.parallel_for(grid.vertices.owned(), kernel)?;
                    reducer.integrals(scope, parts, Some(on_vertices))
                })
            }
        }
    }
}

/// The value cached in `place`, computed by `find` on first use.
fn once<T: Copy>(place: &mut Option<T>, find: impl FnOnce() -> Result<T>) -> Result<T> {
    let value = place.map_or_else(find, Ok)?;
    Ok(*place.insert(value))
}

impl Wanted<'_> {
    /// Makes each pass over the field at most once. `weigh` gives Σ A w and Σ A w φ, by volume or else by mass.
    fn find<L: Copy + Sync>(
        &mut self,
        (reducer, mut scope): (&mut Reducer<L>, Scope<L>),
        parts: &Parts<L>,
        counts: &mut HashMap<Quantity, f64>,
        mut weigh: impl FnMut(&mut Reducer<L>, &mut Scope<L>, bool) -> Result<[f64; 2]>,
    ) -> Result {
        use Statistic::*;
        let (mut moments, mut deviation, [mut by_area, mut by_volume, mut by_mass]) = (None, None, [None; 3]);
        let (scope, known_count) = (&mut scope, counts.get(&self.quantity).copied());
        for (statistic, result) in &mut self.statistics {
            let (weight, value) = if let Min | Max | Mean | StdDev = statistic {
                let moments: Moments = once(&mut moments, || reducer.moments(scope, parts, known_count))?;
                counts.insert(self.quantity, moments.count);
                let value = match statistic {
                    Min => moments.least,
                    Max => moments.greatest,
                    Mean => moments.mean,
                    _ => once(&mut deviation, || reducer.deviation(scope, parts, moments))?,
                };
                (moments.count, value)
            } else {
                let [weight, content] = match statistic {
                    AreaMean => once(&mut by_area, || reducer.integrals(scope, parts, None))?,
                    VolumeMean => once(&mut by_volume, || weigh(reducer, scope, true))?,
                    _ => once(&mut by_mass, || weigh(reducer, scope, false))?,
                };
                let value = match statistic {
                    Content => REFERENCE_DENSITY * content,
                    Mass => REFERENCE_DENSITY * weight,
                    _ => content / weight,
                };
                (weight, value)
            };
            **result = if weight == 0.0 { FILL } else { value };
        }
        Ok(())
    }
}

#[kernel]
pub fn product(c: At<Cell>, first: &Field<Cell>, second: &Field<Cell>, out: &mut Field<Cell>) {
    out.set(c, first.at(c) * second.at(c));
}

#[kernel]
fn edge_weights(e: At<Edge>, grid: &Grid, on_cells: &Field<Cell>, out: &mut Field<Edge>) {
    out.set(e, grid.mean(on_cells, e));
}

#[kernel]
fn vertex_weights(v: At<Vertex>, grid: &Grid, on_cells: &Field<Cell>, out: &mut Field<Vertex>) {
    out.set(v, grid.mean_around(on_cells, v));
}
