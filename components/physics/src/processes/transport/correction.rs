//! The end of a step of [`super::bounded`] tracers: the upwind flux plus the limited antidiffusive flux.

use super::BATCH;
use super::bounded::IntegratedFlux;
use super::limiter::fraction;
use crate::grid::Grid;
use crate::processes::Ocean;
use exec_space::{At, Field, Lanes, Mask, Output, Plan, Real, device, kernel};
use omega_mesh::Cell;

/// The thickness fluxes integrated over a completed step.
#[derive(Clone, Copy)]
pub struct StepTransport<'a> {
    grid: &'a Grid,
    water: IntegratedFlux<'a>,
    /// hⁿ⁺¹
    thickness: &'a Field<Cell>,
    /// Whether the tracers are advected horizontally, and vertically.
    carries: [bool; 2],
    /// Whether the thickness is advected horizontally, and vertically.
    fills: [bool; 2],
}

/// What enters a point through one face in the step.
#[derive(Clone, Copy)]
struct Entry<V: Lanes> {
    /// Whether there is water beyond the face.
    open: Mask<V>,
    /// φⁿ beyond the face.
    beyond: Real<V>,
    /// The change of content that the upwind flux makes, less φⁿ times the change of thickness.
    upwind: Real<V>,
    /// The antidiffusive flux: the whole flux less the upwind flux.
    excess: Real<V>,
}

#[device]
impl StepTransport<'_> {
    /// `water` and `content` are inward. `direction` is 0 for a side and 1 for the top or the bottom.
    fn entry(&self, direction: usize, [water, content]: [Real; 2], [own, beyond]: [Real; 2], open: Mask) -> Entry<V> {
        let mut entry = Entry { open, beyond, upwind: Real::zero(), excess: content };
        if self.carries[direction] {
            entry.upwind = water.max(0.0) * (beyond - own);
            entry.excess = content - water * water.gt(0.0).select(beyond, own);
        }
        // Conserve the content even if only one of the tracer and the thickness is advected.
        match (self.carries[direction], self.fills[direction]) {
            (true, false) => entry.upwind = water.mul_add(own, entry.upwind),
            (false, true) => entry.upwind = -water * own,
            _ => {}
        }
        entry
    }

    /// Calls `visit` with the inflow through each face, and the point beyond that face.
    fn fold<const N: usize>(
        &self,
        c: At<Cell>,
        (content, start): (&IntegratedFlux, &Field<Cell>),
        sums: &mut [Real; N],
        visit: impl Fn(&mut [Real; N], Entry<V>, At<Cell>),
    ) {
        let (grid, own) = (self.grid, start.at(c));
        grid.edges_on_cell.fold(c, sums, |sums, face| {
            let (e, beyond, inward) =
                (grid.edges_on_cell.at(face), grid.cells_on_cell.at(face), -grid.outward_length.at(face));
            let fluxes = [inward * self.water.horizontal.at(e), inward * content.horizontal.at(e)];
            visit(sums, self.entry(0, fluxes, [own, start.at(beyond)], grid.edges.domain.contains(e)), beyond);
        });
        if grid.layers() == 1 {
            return;
        }
        let mut through = |(beyond, interface): (At<Cell>, At<Cell>), inward: f64| {
            let open = beyond.is_wet();
            let flux = |flux: &IntegratedFlux| open.select(inward * flux.vertical.at(interface), 0.0);
            let values = [own, open.select(start.at(beyond), own)];
            visit(sums, self.entry(1, [flux(&self.water), flux(content)], values, open), beyond);
        };
        through((c.above(), c), -1.0);
        through((c.below(), c.below()), 1.0);
    }

    /// A point's inflow during the step, over its final thickness. Above 1, tracers can leave their bounds.
    pub fn courant_number(&self, c: At<Cell>) -> Real {
        let (StepTransport { grid, water, carries, .. }, mut inflow) = (*self, [Real::zero()]);
        if carries[0] {
            grid.edges_on_cell.fold(c, &mut inflow, |[inflow], face| {
                *inflow = *inflow
                    - (grid.outward_length.at(face) * water.horizontal.at(grid.edges_on_cell.at(face))).min(0.0);
            });
        }
        if carries[1] && grid.layers() > 1 {
            let rising = c.is_bottom().select(0.0, water.vertical.at(c.below()));
            inflow[0] = inflow[0] + rising.max(0.0) - water.vertical.at(c).min(0.0);
        }
        inflow[0] / self.thickness.at(c)
    }
}

/// What the sources have added to the top layer.
#[device]
fn surface_gain(c: At<Cell>, content: &IntegratedFlux) -> Real {
    c.is_top().select(-content.vertical.at(c), 0.0)
}

/// One tracer's fields in the limiter.
#[derive(Clone, Copy)]
struct Limited<'a> {
    content: IntegratedFlux<'a>,
    /// φⁿ and φⁿ⁺¹
    start: &'a Field<Cell>,
    end: &'a Field<Cell>,
    /// The fractions of the antidiffusive flux that a point can take in and give out: Zalesak's R⁺ and R⁻.
    intake: &'a Field<Cell>,
    release: &'a Field<Cell>,
}

#[kernel]
fn find_fractions(c: At<Cell>, flow: StepTransport<'_>, tracers: &[Limited<'_>]) {
    for &Limited { ref content, start, intake, release, .. } in tracers {
        let own = start.at(c);
        let mut sums = [surface_gain(c, content), Real::zero(), Real::zero(), own, own];
        flow.fold(c, (content, start), &mut sums, |[change, gain, loss, least, greatest], entry, _| {
            let beyond = entry.open.select(entry.beyond, own);
            (*change, *gain, *loss) =
                (*change + entry.upwind, *gain + entry.excess.max(0.0), *loss - entry.excess.min(0.0));
            (*least, *greatest) = (least.min(beyond), greatest.max(beyond));
        });
        let ([change, gain, loss, least, greatest], thickness) = (sums, flow.thickness.at(c));
        Output::new(intake).set(c, fraction((greatest - own).mul_add(thickness, -change).max(0.0), gain));
        Output::new(release).set(c, fraction((own - least).mul_add(thickness, change).max(0.0), loss));
    }
}

#[kernel]
fn bound_tracers(c: At<Cell>, flow: StepTransport<'_>, tracers: &[Limited<'_>]) {
    for &Limited { ref content, start, end, intake, release } in tracers {
        let mut change = [surface_gain(c, content)];
        flow.fold(c, (content, start), &mut change, |[change], entry, beyond| {
            let (entering, leaving) = (intake.at(c).min(release.at(beyond)), release.at(c).min(intake.at(beyond)));
            let allowed = entry.open.select(entry.excess.gt(0.0).select(entering, leaving), 0.0);
            *change = *change + allowed.mul_add(entry.excess, entry.upwind);
        });
        Output::new(end).set(c, start.at(c) + change[0] / flow.thickness.at(c));
    }
}

impl<'a> StepTransport<'a> {
    pub fn new(Ocean { settings, grid, .. }: &'a Ocean, water: IntegratedFlux<'a>, thickness: &'a Field<Cell>) -> Self {
        let (tracers, layers) = (&settings.tracers, &settings.thickness);
        let carries = [tracers.horizontal_advection, tracers.vertical_advection];
        Self { grid, water, thickness, carries, fills: [layers.horizontal_advection, layers.vertical_advection] }
    }

    /// Takes the tracers from their `starts` to their `ends`, which may be the same fields.
    pub(super) fn limit(
        self,
        plan: &mut Plan<'a>,
        contents: &[IntegratedFlux<'a>],
        starts: &[&'a Field<Cell>],
        ends: &[&'a Field<Cell>],
    ) {
        let cells = &self.grid.cells;
        let tracers = plan.keep_all(contents.iter().zip(starts).zip(ends).map(|((&content, &start), &end)| {
            let [intake, release] = ["intake", "release"].map(|name| cells.scratch(plan, name));
            // The kernel reads φⁿ at neighbours, so it cannot update in place.
            let end = if std::ptr::eq(start, end) { cells.scratch(plan, "tracer") } else { end };
            Limited { content, start, end, intake, release }
        }));
        tracers.chunks(BATCH).for_each(|batch| plan.parallel_for(cells, find_fractions(self, batch)));
        for (batch, ends) in tracers.chunks(BATCH).zip(ends.chunks(BATCH)) {
            plan.parallel_for(cells, bound_tracers(self, batch));
            let moved = batch.iter().zip(ends).filter(|(tracer, end)| !std::ptr::eq(tracer.end, **end));
            moved.for_each(|(tracer, end)| plan.swap(tracer.end, end));
        }
    }
}
