//! Flux-corrected transport in three dimensions (Zalesak 1979).
//!
//! A stepper adds up what its stages send through each face. The tracers then take the upwind flux of that water from
//! the start of the step, and as much of the rest, diffusion included, as keeps each point within the range that it and
//! its neighbours had. That holds while no point takes in more water in a step than it ends with.

use super::horizontal::{Face, Opening};
use super::limiter::fraction;
use super::vertical::VerticalAdvection;
use super::{BATCH, Tracer, Transport};
use crate::Settings;
use crate::band::Band;
use crate::grid::Grid;
use crate::stage::Copies;
use exec_space::{At, Field, Lanes, Mask, Output, Param, Real, Result, Space, device, kernel};
use omega_decomp::Halo;
use omega_mesh::{Cell, Edge};

/// Fluxes integrated over a step.
pub struct Passage {
    /// Along the normal, for each metre of the edge.
    sideways: Field<Edge>,
    /// Upward through the top of each layer. At the surface that is what restoring takes out.
    upward: Field<Cell>,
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
    let (flow, grid) = (transport.flow, transport.flow.grid);
    let ([from, into], inflow, open) = (grid.cells_on_edge.pair(e), flow.flux(e), grid.inverse_spacing.at(e));
    let opening = Opening::new(transport.terms, inflow, [open * grid.mean(flow.thickness, e), open]);
    for (tracer, sum) in tracers.iter().zip(sums) {
        share.add(e, opening.add_gain(tracer, Face { own: into, beyond: from, edge: e }, Real::zero()), sum);
    }
    if let Some(sum) = sums.get(tracers.len()) {
        share.add(e, inflow, sum);
    }
}

#[kernel]
fn add_upward(c: At<Cell>, transport: &Transport<'_>, tracers: &[Tracer<'_>], share: Share, sums: Sums<'_, Cell>) {
    let advecting = transport.ascent.filter(|_| transport.terms.vertical_advection);
    for (tracer, sum) in tracers.iter().zip(sums) {
        let mut flux = -(Real::zero() + transport.restoring(c, tracer));
        if let Some(ascent) = advecting {
            let advection = VerticalAdvection::new(transport.terms, ascent, false);
            flux = flux + advection.flux(c, tracer.values, |c| transport.flow.thickness.at(c));
        }
        share.add(c, flux, sum);
    }
    if let (Some(sum), Some(ascent)) = (sums.get(tracers.len()), transport.ascent) {
        share.add(c, ascent.at(c), sum);
    }
}

/// The step's flow of water, once it has ended.
#[derive(Clone, Copy)]
pub struct Throughflow<'a> {
    grid: &'a Grid,
    water: &'a Passage,
    /// hⁿ⁺¹
    thickness: &'a Field<Cell>,
    /// Whether the tracers are advected sideways, and upward.
    carries: [bool; 2],
    /// Likewise, the thickness.
    fills: [bool; 2],
}

/// What enters a point through one face in the step.
#[derive(Clone, Copy)]
struct Entry<V: Lanes> {
    /// Whether there is water beyond the face.
    open: Mask<V>,
    /// φⁿ there.
    beyond: Real<V>,
    /// The change of content that the upwind flux makes, less φⁿ times the change of thickness.
    upwind: Real<V>,
    /// The rest of the flux.
    excess: Real<V>,
}

#[device]
impl Throughflow<'_> {
    /// `water` and `content` are inward. `direction` is 0 sideways and 1 upward.
    fn entry(&self, direction: usize, [water, content]: [Real; 2], [own, beyond]: [Real; 2], open: Mask) -> Entry<V> {
        let mut entry = Entry { open, beyond, upwind: Real::zero(), excess: content };
        if self.carries[direction] {
            entry.upwind = water.max(0.0) * (beyond - own);
            entry.excess = content - water * water.gt(0.0).select(beyond, own);
        }
        // If the water moves only one of the two, the content is still conserved.
        match (self.carries[direction], self.fills[direction]) {
            (true, false) => entry.upwind = water.mul_add(own, entry.upwind),
            (false, true) => entry.upwind = -water * own,
            _ => {}
        }
        entry
    }

    /// Shows `visit` what enters through each face, with the point beyond it.
    fn fold<const N: usize>(
        &self,
        c: At<Cell>,
        (content, start): (&Passage, &Field<Cell>),
        sums: &mut [Real; N],
        visit: impl Fn(&mut [Real; N], Entry<V>, At<Cell>),
    ) {
        let (grid, own) = (self.grid, start.at(c));
        grid.edges_on_cell.fold(c, sums, |sums, face| {
            let (e, beyond, inward) =
                (grid.edges_on_cell.at(face), grid.cells_on_cell.at(face), -grid.outward_length.at(face));
            let fluxes = [inward * self.water.sideways.at(e), inward * content.sideways.at(e)];
            visit(sums, self.entry(0, fluxes, [own, start.at(beyond)], grid.edges.domain.contains(e)), beyond);
        });
        if grid.layers() == 1 {
            return;
        }
        let mut through = |(beyond, interface): (At<Cell>, At<Cell>), inward: f64| {
            let open = beyond.is_wet();
            let flux = |passage: &Passage| open.select(inward * passage.upward.at(interface), 0.0);
            let values = [own, open.select(start.at(beyond), own)];
            visit(sums, self.entry(1, [flux(self.water), flux(content)], values, open), beyond);
        };
        through((c.above(), c), -1.0);
        through((c.below(), c.below()), 1.0);
    }

    /// The water that a point has taken in, over what it holds. Above 1, tracers can leave their bounds.
    pub fn courant_number(&self, c: At<Cell>) -> Real {
        let (Throughflow { grid, water, carries, .. }, mut inflow) = (*self, [Real::zero()]);
        if carries[0] {
            grid.edges_on_cell.fold(c, &mut inflow, |[inflow], face| {
                *inflow =
                    *inflow - (grid.outward_length.at(face) * water.sideways.at(grid.edges_on_cell.at(face))).min(0.0);
            });
        }
        if carries[1] && grid.layers() > 1 {
            let rising = c.is_bottom().select(0.0, water.upward.at(c.below()));
            inflow[0] = inflow[0] + rising.max(0.0) - water.upward.at(c).min(0.0);
        }
        inflow[0] / self.thickness.at(c)
    }
}

/// What restoring has added to the top layer.
#[device]
fn restored(c: At<Cell>, content: &Passage) -> Real {
    c.is_top().select(-content.upward.at(c), 0.0)
}

type Start<'a> = (&'a Passage, &'a Field<Cell>);

/// The fractions of the excess flux that each point can take in and give out.
#[kernel]
fn find_fractions(c: At<Cell>, flow: Throughflow<'_>, tracers: &[(Start<'_>, [&Output<Field<Cell>>; 2])]) {
    for &((content, start), [intake, release]) in tracers {
        let own = start.at(c);
        let mut sums = [restored(c, content), Real::zero(), Real::zero(), own, own];
        flow.fold(c, (content, start), &mut sums, |[change, gain, loss, least, greatest], entry, _| {
            let beyond = entry.open.select(entry.beyond, own);
            (*change, *gain, *loss) =
                (*change + entry.upwind, *gain + entry.excess.max(0.0), *loss - entry.excess.min(0.0));
            (*least, *greatest) = (least.min(beyond), greatest.max(beyond));
        });
        let ([change, gain, loss, least, greatest], thickness) = (sums, flow.thickness.at(c));
        intake.set(c, fraction((greatest - own).mul_add(thickness, -change).max(0.0), gain));
        release.set(c, fraction((own - least).mul_add(thickness, change).max(0.0), loss));
    }
}

#[kernel]
fn bound_tracers(c: At<Cell>, flow: Throughflow<'_>, tracers: &[(Start<'_>, [&Field<Cell>; 2], &Output<Field<Cell>>)]) {
    for &((content, start), [intake, release], end) in tracers {
        let mut change = [restored(c, content)];
        flow.fold(c, (content, start), &mut change, |[change], entry, beyond| {
            let (entering, leaving) = (intake.at(c).min(release.at(beyond)), release.at(c).min(intake.at(beyond)));
            let allowed = entry.open.select(entry.excess.gt(0.0).select(entering, leaving), 0.0);
            *change = *change + allowed.mul_add(entry.excess, entry.upwind);
        });
        end.set(c, start.at(c) + change[0] / flow.thickness.at(c));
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
        let flow = Throughflow::new(&self.water, settings, grid, thickness);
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

impl<'a> Throughflow<'a> {
    fn new(water: &'a Passage, settings: &Settings, grid: &'a Grid, thickness: &'a Field<Cell>) -> Self {
        let (tracers, layers) = (&settings.tracers, &settings.thickness);
        let carries = [tracers.horizontal_advection, tracers.vertical_advection];
        Self { grid, water, thickness, carries, fills: [layers.horizontal_advection, layers.vertical_advection] }
    }
}
