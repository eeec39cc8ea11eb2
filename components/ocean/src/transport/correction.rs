//! The end of a step of [`super::bounded`] tracers: the upwind flux, and the part of the rest that is allowed.

use super::bounded::Passage;
use super::limiter::fraction;
use crate::Settings;
use crate::grid::Grid;
use exec_space::{At, Field, Lanes, Mask, Output, Real, device, kernel};
use omega_mesh::Cell;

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
/// Those that can be taken in, and given out.
type Fractions<'a> = [&'a Field<Cell>; 2];

/// The fractions of the excess flux that each point can take in and give out.
#[kernel]
pub(super) fn find_fractions(c: At<Cell>, flow: Throughflow<'_>, tracers: &[(Start<'_>, [&Output<Field<Cell>>; 2])]) {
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
pub(super) fn bound_tracers(
    c: At<Cell>,
    flow: Throughflow<'_>,
    tracers: &[(Start<'_>, Fractions<'_>, &Output<Field<Cell>>)],
) {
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

impl<'a> Throughflow<'a> {
    pub(super) fn new(water: &'a Passage, settings: &Settings, grid: &'a Grid, thickness: &'a Field<Cell>) -> Self {
        let (tracers, layers) = (&settings.tracers, &settings.thickness);
        let carries = [tracers.horizontal_advection, tracers.vertical_advection];
        Self { grid, water, thickness, carries, fills: [layers.horizontal_advection, layers.vertical_advection] }
    }
}
