//! Flux-corrected transport in three dimensions (Zalesak 1979).
//!
//! A stepper adds up what its stages send through each face. The tracers then take the upwind flux of that water from
//! the start of the step, and as much of the rest, diffusion included, as keeps each point within the range that it and
//! its neighbours had. That holds while no point takes in more water in a step than it ends with.

use super::correction::{Throughflow, bound_tracers, find_fractions};
use super::horizontal::edge_flux;
use super::vertical::VerticalAdvection;
use super::{BATCH, Tracer, Transport};
use crate::Settings;
use crate::band::Band;
use crate::grid::Grid;
use crate::stage::Copies;
use exec_space::{At, Field, Output, Param, Real, Result, Space, device, kernel};
use omega_decomp::Halo;
use omega_mesh::{Cell, Edge};

/// Fluxes integrated over a step.
pub struct Passage {
    /// Along the normal, for each metre of the edge.
    pub(super) sideways: Field<Edge>,
    /// Upward through the top of each layer. At the surface that is what restoring takes out.
    pub(super) upward: Field<Cell>,
}

pub struct Bounds {
    water: Passage,
    /// For each tracer.
    contents: Vec<Passage>,
    /// φⁿ
    starts: Vec<Field<Cell>>,
}

/// One stage's part in the step.
#[derive(Clone, Copy)]
pub struct Share {
    /// In s.
    pub weight: Param,
    /// Whether no earlier stage has one.
    pub is_first: bool,
}

impl Share {
    /// That of a stepper whose last stage alone makes the step.
    pub fn whole(time_step: f64) -> Self {
        Self { weight: Param(time_step), is_first: true }
    }
}

#[device]
impl Share {
    fn add<L>(self, point: At<L>, flux: Real, sum: &Output<Field<L>>) {
        sum.set(point, if self.is_first { flux * self.weight } else { flux.mul_add(self.weight, sum.at(point)) });
    }
}

/// The sums of the tracers and then, if it is their turn, of the water.
type Sums<'a, L> = &'a [&'a Output<Field<L>>];

#[kernel]
fn add_sideways(e: At<Edge>, transport: &Transport<'_>, tracers: &[Tracer<'_>], share: Share, sums: Sums<'_, Edge>) {
    for (tracer, sum) in tracers.iter().zip(sums) {
        share.add(e, edge_flux(transport, tracer, e), sum);
    }
    if let Some(sum) = sums.get(tracers.len()) {
        share.add(e, transport.flow.flux(e), sum);
    }
}

#[kernel]
fn add_upward(c: At<Cell>, transport: &Transport<'_>, tracers: &[Tracer<'_>], share: Share, sums: Sums<'_, Cell>) {
    let advecting = transport.ascent.filter(|_| transport.terms.vertical_advection);
    for (tracer, sum) in tracers.iter().zip(sums) {
        let mut flux = -(Real::zero() + transport.restoring(c, tracer));
        if let Some(ascent) = advecting {
            let advection = VerticalAdvection::new(transport.terms, ascent, false);
            flux = flux + advection.flux(c, tracer.water.values, |c| transport.flow.thickness.at(c));
        }
        share.add(c, flux, sum);
    }
    if let (Some(sum), Some(ascent)) = (sums.get(tracers.len()), transport.ascent) {
        share.add(c, ascent.at(c), sum);
    }
}

#[kernel]
fn remember_tracers(c: At<Cell>, tracers: &[&Field<Cell>], starts: &mut [Field<Cell>]) {
    for (tracer, start) in tracers.iter().zip(starts.each()) {
        start.set(c, tracer.at(c));
    }
}

impl Bounds {
    pub fn new(space: &Space, Grid { cells, edges, .. }: &Grid, tracers: usize) -> Result<Self> {
        let passage =
            || Ok(Passage { sideways: edges.zeros(space, "sideways")?, upward: cells.zeros(space, "upward")? });
        Ok(Self {
            water: passage()?,
            contents: (0..tracers).map(|_| passage()).collect::<Result<_>>()?,
            starts: (0..tracers).map(|_| cells.zeros(space, "start")).collect::<Result<_>>()?,
        })
    }

    /// Keeps φⁿ of the tracers from the `first` on, which a later stage may overwrite.
    pub fn remember(
        &mut self,
        space: &mut Space,
        grid: &Grid,
        (first, tracers): (usize, &[&Field<Cell>]),
        band: Band,
    ) -> Result {
        let starts = &mut self.starts[first..][..tracers.len()];
        space.parallel_for(grid.cells.within(band.further(1)), remember_tracers(tracers, starts))
    }

    /// Adds a stage's fluxes of the tracers from the `first` on, and with the very first those of the water.
    pub fn add(
        &mut self,
        space: &mut Space,
        transport: &Transport,
        (first, tracers): (usize, &[Tracer]),
        share: Share,
        band: Band,
    ) -> Result {
        let passages =
            self.contents[first..][..tracers.len()].iter_mut().chain((first == 0).then_some(&mut self.water));
        let (sideways, upward): (Vec<_>, Vec<_>) =
            passages.map(|Passage { sideways, upward }| (Output::new(sideways), Output::new(upward))).unzip();
        let grid = transport.flow.grid;
        space.parallel_for(grid.edges.within(band), add_sideways(transport, tracers, share, &sideways))?;
        space.parallel_for(grid.cells.within(band), add_upward(transport, tracers, share, &upward))
    }

    pub fn throughflow<'a>(
        &'a self,
        settings: &Settings,
        grid: &'a Grid,
        thickness: &'a Field<Cell>,
    ) -> Throughflow<'a> {
        Throughflow::new(&self.water, settings, grid, thickness)
    }

    /// Ends the step on the owned cells, for which `thickness` is hⁿ⁺¹. The tracers' spare copies hold the
    /// fractions, of which `halo` fills one ring. Collective.
    pub fn apply(
        &self,
        (space, halo): (&mut Space, Option<&mut Halo>),
        (settings, grid): (&Settings, &Grid),
        thickness: &Field<Cell>,
        tracers: &mut [Copies<Cell>],
    ) -> Result {
        let flow = self.throughflow(settings, grid, thickness);
        let starts = || self.contents.iter().zip(&self.starts);
        let fractions = tracers.iter_mut().map(Copies::all_mut).map(|[_, a, b]| [a, b].map(Output::new));
        for batch in Vec::from_iter(starts().zip(fractions)).chunks(BATCH) {
            space.parallel_for(grid.cells.owned(), find_fractions(flow, batch))?;
        }
        if let Some(halo) = halo {
            let fractions = tracers.iter_mut().map(Copies::all_mut).flat_map(|[_, a, b]| [a, b]);
            halo.exchange(space, &mut Vec::from_iter(fractions), &mut [])?;
        }
        let parts = starts().zip(tracers.iter_mut().map(Copies::all_mut));
        let parts = Vec::from_iter(parts.map(|(start, [end, a, b])| (start, [&*a, &*b], Output::new(end))));
        parts.chunks(BATCH).try_for_each(|batch| space.parallel_for(grid.cells.owned(), bound_tracers(flow, batch)))
    }
}
