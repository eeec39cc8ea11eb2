//! Tracer values on edges to third and fourth order: equation 7 of Skamarock and Gassmann (2011),
//! doi:10.1175/MWR-D-10-05056.1. With D₁, D₂ the second derivatives at the edge's two cells,
//!
//! ```text
//! φ_e = ½ (φ₁ + φ₂) − (d²/12) [(D₁ + D₂) + β sgn(u) (D₁ − D₂)]
//! ```

use super::horizontal::Opening;
use super::quadratic::{FEWEST_NEIGHBOURS, second_derivatives};
use super::{BATCH, Concentration, Order, Transport};
use crate::processes::Setup;
use crate::{Error, Input};
use exec_space::{At, Domain, Field, Links, Output, Plan, Precision, Real, Space, Weights, kernel, sort_by_key};
use omega_mesh::{Cell, Edge, Id, Mesh, Table};
use std::ops::Range;

pub struct HighOrder {
    /// Where the whole stencil is wet. Elsewhere the value is the mean of the two cells.
    allowed: Domain<Edge>,
    /// The two cells and their neighbours, by ascending number in the file.
    stencil: Links<Edge, Cell>,
    centred: Weights<Edge>,
    /// The upwind weights, multiplied by β. `None` if β is zero.
    upwind: Option<Weights<Edge>>,
}

/// A cell of a stencil, with its centred and its upwind weight.
type Entry = (Id<Cell>, f64, f64);

impl HighOrder {
    /// `None` if no tracer is advected at third or fourth order.
    pub fn new(Setup { space, grid, input, settings, .. }: &mut Setup) -> Result<Option<Self>, Error> {
        let (Input { mesh, vertical, state, .. }, terms) = (*input, settings.tracers);
        if !terms.is_high_order() || state.tracers.is_empty() {
            return Ok(None);
        }
        let upwind_weight = if terms.horizontal_order == Order::Third { terms.upwind_weight } else { 0.0 };
        let (patches, derivatives) = fit_cells(input)?;
        let allowed = |edge: usize| -> Range<usize> {
            let patch = |cell: Option<Id<Cell>>| cell.map_or(&[][..], |cell| &patches[cell.index()]);
            let [first, second] = mesh.edges.cells[edge].map(patch);
            let complete = !first.is_empty() && !second.is_empty();
            if complete { vertical.wet_in_all(first.iter().chain(second).copied().map(Some)) } else { 0..0 }
        };
        let edges = (0..grid.edges.domain.extent()).map(|element| grid.edges.index(element));
        let entries =
            |edge| if allowed(edge).is_empty() { Vec::new() } else { entries(mesh, &patches, &derivatives, edge) };
        let rows = merge(space, mesh, &edges.clone().map(entries).collect())?;

        let stencil = space
            .links("advection_stencil", (&grid.edges.domain, &grid.cells.domain), |e| {
                rows[e].iter().map(|entry| Some(grid.cells.element(entry.0)))
            })?
            .with_width(2);
        let upwind = || space.weights("upwind", &stencil, |e| rows[e].iter().map(|entry| upwind_weight * entry.2));
        Ok(Some(Self {
            allowed: space.domain("high_order", grid.layers(), edges.map(allowed))?,
            centred: space.weights("centred", &stencil, |e| rows[e].iter().map(|entry| entry.1))?,
            upwind: (upwind_weight != 0.0).then(upwind).transpose()?,
            stencil,
        }))
    }

    /// The whole horizontal fluxes of at most [`BATCH`] tracers, diffusion included.
    pub fn fluxes<'a>(
        &'a self,
        plan: &mut Plan<'a>,
        transport: &'a Transport,
        tracers: &'a [Concentration],
    ) -> &'a [&'a Field<Edge>] {
        let edges = &transport.flow.grid.edges;
        let fluxes = plan.keep_all(tracers.iter().map(|_| edges.scratch(plan, "tracer_flux")));
        plan.parallel_for(edges, find_tracer_fluxes(self, transport, tracers, fluxes));
        fluxes
    }
}

#[kernel]
fn find_tracer_fluxes(
    e: At<Edge>,
    scheme: &HighOrder,
    transport: &Transport<'_>,
    tracers: &[Concentration<'_>],
    fluxes: &[&Field<Edge>],
) {
    let (grid, water) = (transport.flow.grid, transport.flow.flux(e));
    let (mut sums, sign) = ([Real::zero(); BATCH], water.lt(0.0).select(-1.0, 1.0));
    scheme.stencil.fold(e, &mut sums, |sums, slot| {
        let (cell, mut weight) = (scheme.stencil.at(slot), scheme.centred.at(slot));
        if let Some(upwind) = &scheme.upwind {
            weight = upwind.at(slot).mul_add(sign, weight);
        }
        for (tracer, sum) in tracers.iter().zip(sums) {
            *sum = weight.mul_add(tracer.values.at(cell), *sum);
        }
    });
    let beside_a_wall = !scheme.allowed.contains(e);
    let (opening, cells) = (Opening::of_edge(transport, e), grid.cells_on_edge.pair(e));
    for (n, &flux) in fluxes.iter().enumerate() {
        let on_edge = beside_a_wall.then_or(|| grid.mean(tracers[n].values, e), sums[n]);
        Output::new(flux).set(e, opening.add_gain(tracers[n], cells, water * on_edge));
    }
}

/// For each cell, itself and its neighbours, and their [`second_derivatives`]. A cell by the coast has none.
fn fit_cells(Input { mesh, vertical, .. }: &Input) -> Result<(Table<Id<Cell>>, Table<f64>), Error> {
    let (mut patches, mut derivatives) = (Table::default(), Table::default());
    for (index, neighbours) in mesh.cells.neighbours.rows().enumerate() {
        let wet = |cell: Option<Id<Cell>>| cell.filter(|_| !vertical.wet_cell(cell).is_empty());
        let patch: Option<Vec<_>> = [Some(Id::new(index))].iter().chain(neighbours).map(|&cell| wet(cell)).collect();
        let patch = patch.unwrap_or_default();
        let mut weights = Vec::new();
        if let [cell, ref neighbours @ ..] = patch[..] {
            let fit = (neighbours.len() >= FEWEST_NEIGHBOURS).then(|| second_derivatives(mesh, cell, neighbours));
            weights = fit.flatten().ok_or_else(|| {
                let problem = format!(
                    "orders 3 and 4 fit a quadratic to at least {FEWEST_NEIGHBOURS} neighbours around each cell, \
                     but the {} of cell {} do not determine one",
                    neighbours.len(),
                    mesh.cells.points.global[index].index() + 1
                );
                Error::settings(super::terms::HORIZONTAL_ORDER.path, problem)
            })?;
        }
        patches.push(patch);
        derivatives.push(weights);
    }
    Ok((patches, derivatives))
}

/// The patches of an edge's two cells, one after the other.
fn entries(mesh: &Mesh, patches: &Table<Id<Cell>>, derivatives: &Table<f64>, edge: usize) -> Vec<Entry> {
    let factor = -mesh.edges.spacing[edge] * mesh.edges.spacing[edge] / 12.0;
    let side = |(cell, sign): (&Id<Cell>, f64)| {
        let (patch, edges) = (&patches[cell.index()], &mesh.cells.edges[cell.index()]);
        let slot = edges.iter().position(|other| other.index() == edge).expect("a valid mesh's cells list their edges");
        let weights = &derivatives[cell.index()][slot * patch.len()..];
        patch.iter().zip(weights).enumerate().map(move |(point, (&cell, weight))| {
            (cell, factor * weight + if point == 0 { 0.5 } else { 0.0 }, sign * factor * weight)
        })
    };
    mesh.edges.cells[edge].iter().flatten().zip([1.0, -1.0]).flat_map(side).collect()
}

/// Replaces each key by the position of the key that belongs in its place.
#[kernel]
fn order_stencil(e: At<Edge>, keys: &mut [Field<Edge>]) {
    let mut entries = Vec::new();
    for (position, key) in keys.each().iter().enumerate() {
        entries.push((key.at(e), Real::from(position as f64)));
    }
    sort_by_key(&mut entries);
    for (key, (_, position)) in keys.each().iter().zip(entries) {
        key.set(e, position);
    }
}

/// Sorts each row by the cells' numbers in the file, so that sums do not depend on the partition,
/// and joins the entries of one cell.
fn merge(space: &mut Space, mesh: &Mesh, rows: &Table<Entry>) -> exec_space::Result<Table<Entry>> {
    // Single precision cannot tell all cell numbers apart.
    let mut host = Space::serial(Precision::F64);
    let space = if space.precision() == Precision::F64 { space } else { &mut host };
    let edges = space.domain("edges", 1, rows.rows().map(|_| 0..1))?;
    let key = |entry: &Entry| mesh.cells.points.global[entry.0.index()].index() as f64;
    let keys = |slot: usize| space.field_from("key", &edges, |e, _| rows[e].get(slot).map_or(f64::INFINITY, key));
    let keys = (0..rows.width()).map(keys).collect::<Result<Vec<_>, _>>()?;
    space.parallel_for(&edges, order_stencil(&keys))?;
    let order = keys.iter().map(|positions| space.mirror(positions)).collect::<Result<Vec<_>, _>>()?;

    let merged = |(e, row): (usize, &[Entry])| {
        let mut sorted: Vec<_> = order[..row.len()].iter().map(|positions| row[positions[[e, 0]] as usize]).collect();
        sorted.dedup_by(|later, kept| {
            let same = later.0 == kept.0;
            if same {
                (kept.1, kept.2) = (kept.1 + later.1, kept.2 + later.2);
            }
            same
        });
        sorted
    };
    Ok(rows.rows().enumerate().map(merged).collect())
}
