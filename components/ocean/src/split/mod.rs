//! The two-pass steppers (after Higdon 2005). The split one takes the depth-mean flow, which carries the surface
//! gravity wave, out of the layers and gives it to a barotropic step.
//!
//! Each pass starts from time n and evaluates the tendencies at a working state, marked *, which is at first that of
//! time n and then the middle of the step:
//!
//! 1. The baroclinic velocity v* = u* − U*, and the slow forcing G of the mean flow.
//! 2. The barotropic step, which gives U* and the column's flux F.
//! 3. The transport of thickness and tracers, by layer fluxes that add up to F.
//!
//! The barotropic step's own surface is thrown away, so mass and tracers are conserved whatever F is.

mod baroclinic;
mod barotropic;
mod implicit;
mod subcycle;

pub use baroclinic::separate_velocity;

use crate::auxiliary::{Needs, Snapshot};
use crate::band::Band;
use crate::exchange::Exchange;
use crate::model::{Fixed, Ocean};
use crate::stage::{Stage, Target};
use crate::stepper::Advance;
use crate::transport::bounded::Share;
use crate::{Error, Input};
use baroclinic::{Destination, Rotation, carry_flux, turn_velocity};
use barotropic::{Barotropic, Slow};
use exec_space::{At, Field, Flat, Output, Space, Weights, kernel};
use omega_decomp::{Halo, Part};
use omega_mesh::Edge;

/// The copy of the velocity that holds vⁿ. The other two take turns as u* and its tendency.
const START: usize = 2;
/// What a rank must get right.
const OWN: Band = Band::up_to(0);

pub(crate) struct TwoPass {
    /// v*
    baroclinic: Field<Edge>,
    /// Fills the one ring of v* that the Coriolis force reads.
    halo: Option<Halo>,
    /// W f, unless the vorticity flux is off.
    coriolis: Option<Weights<Edge>>,
    /// U, unless the state keeps it. Without splitting it stays zero.
    mean_velocity: Flat<Edge>,
    /// Δt G and H.
    column: [Flat<Edge>; 2],
    barotropic: Option<Barotropic>,
    /// The step's first Δt G, which shows where a blow-up began, once `column` has a later one.
    first_change: Flat<Edge>,
    /// How many the step has found.
    changes: usize,
    /// That of the pass under way.
    stage: Stage,
}

/// Which of a step's passes it is.
#[derive(Clone, Copy)]
struct Pass {
    first: bool,
    last: bool,
    /// That of the working state.
    time: f64,
}

impl Pass {
    fn stage(self) -> Stage {
        match (self.first, self.last) {
            (true, _) => Stage::First,
            (false, false) => Stage::Second,
            (false, true) => Stage::Midpoint,
        }
    }
}

impl TwoPass {
    /// Collective.
    pub fn new(
        space: &mut Space,
        ocean: &mut Ocean,
        exchange: &Exchange,
        input: (&Input, &Part),
    ) -> Result<Self, Error> {
        let (Fixed { settings, grid, .. }, mesh) = (&ocean.fixed, &input.0.mesh);
        let coriolis = || grid.coriolis_weights(space, mesh, 0.0);
        let flat = |name| grid.edges.zeros(space, name);
        let (mean_velocity, column) = (flat("mean_velocity")?, [flat("slow_change")?, flat("column_depth")?]);
        let first_change = flat("slow_change")?;
        let coriolis = settings.momentum.vorticity_flux.then(coriolis).transpose()?;
        if settings.keeps_mean_velocity() {
            let (flow, mut mean) = (ocean.fixed.snapshot(&ocean.state, Stage::First).flow, flat("mean_velocity")?);
            space.for_columns(
                grid.edges.within(OWN),
                separate_velocity(&flow, None, Some(Output::new(&mut mean)), None),
            )?;
            ocean.state.mean_velocity = Some(mean);
        }
        Ok(Self {
            baroclinic: grid.edges.zeros(space, "baroclinic_velocity")?,
            halo: exchange.channel(space, grid, (0, 0), (1, 1))?,
            coriolis,
            mean_velocity,
            column,
            first_change,
            changes: 0,
            stage: Stage::First,
            barotropic: settings.splits().then(|| Barotropic::new(space, &ocean.fixed, exchange, input)).transpose()?,
        })
    }

    /// Collective.
    pub fn step(
        &mut self,
        space: &mut Space,
        ocean: &mut Ocean,
        exchange: &mut Exchange,
        time: f64,
    ) -> Result<(), Error> {
        let (time_step, passes) = (ocean.fixed.settings.time_step, ocean.fixed.settings.splitting.passes.get());
        self.changes = 0;
        for number in 1..=passes {
            let first = number == 1;
            let pass = Pass { first, last: number == passes, time: if first { time } else { time + 0.5 * time_step } };
            let (stage, computed) = (pass.stage(), ocean.computes_velocity());
            self.stage = stage;
            ocean.prescribe_velocity(space, pass.time)?;
            exchange.read((space, ocean), stage, &|ocean, space, band| {
                if computed { find_tendency(space, ocean, pass, band) } else { Ok(()) }
            })?;
            if computed {
                self.find_baroclinic_velocity(space, ocean, pass)?;
                self.find_barotropic_flux(space, ocean, pass)?;
                self.find_layer_fluxes(space, ocean, pass)?;
            }
            find_ascent(space, ocean, stage)?;
            let (step, share) =
                if pass.last { (time_step, Some(Share::whole(time_step))) } else { (0.5 * time_step, None) };
            ocean.advance_cells(space, Advance { stage, time: pass.time, step, share, is_last: pass.last }, OWN)?;
            // The next working state belongs in copy 1, and the end of the step in copy 0.
            match stage {
                Stage::First if pass.last => ocean.state.swap_cells(0, 1),
                Stage::Second => ocean.state.swap_cells(1, 2),
                _ => {}
            }
            exchange.invalidate(usize::from(!pass.last));
        }
        Ok(ocean.prescribe_velocity(space, time + time_step)?)
    }

    /// After a pass has failed, makes its working state the state.
    pub fn expose_working_state(&self, ocean: &mut Ocean) {
        if self.stage != Stage::First {
            ocean.state.swap_cells(0, 1);
            ocean.state.velocity.accept();
        }
    }

    /// Puts uⁿ = vⁿ + Uⁿ of the latest step into a spare `copy` of the velocity.
    pub fn recall_velocity(&self, space: &mut Space, ocean: &mut Ocean, copy: usize) -> exec_space::Result {
        let [start, out] = ocean.state.velocity.all_mut().get_disjoint_mut([START, copy]).expect("they differ");
        let mean = self.barotropic.as_ref().map(Barotropic::start);
        space.parallel_for(ocean.fixed.grid.edges.within(OWN), join_velocity(start, mean, out))
    }

    /// The first Δt G of the latest step, if the stepper splits.
    pub fn push(&self) -> Option<&Flat<Edge>> {
        self.barotropic.as_ref().map(|_| if self.changes == 1 { &self.column[0] } else { &self.first_change })
    }

    /// Stage 1, from the tendency without the Coriolis force.
    fn find_baroclinic_velocity(&mut self, space: &mut Space, ocean: &mut Ocean, pass: Pass) -> exec_space::Result {
        let Ocean { fixed, state, auxiliary, .. } = ocean;
        let (edges, working, splits) = (&fixed.grid.edges, pass.stage().current(), self.barotropic.is_some());
        if pass.first {
            let [velocity, _, start] = state.velocity.all_mut();
            let flow = fixed.flow(state.thickness.state(), velocity);
            let (given, found) = match &state.mean_velocity {
                None if splits => (None, Some(Output::new(&mut self.mean_velocity))),
                kept => (Some(kept.as_ref().unwrap_or(&self.mean_velocity)), None),
            };
            space.for_columns(edges.within(OWN), separate_velocity(&flow, given, found, Some(Output::new(start))))?;
        }
        let repeats =
            if splits && self.coriolis.is_some() { fixed.settings.splitting.coriolis_repeats.get() } else { 1 };
        for repeat in 0..repeats {
            let from_start = pass.first && repeat == 0;
            if let (Some(halo), Some(_)) = (&mut self.halo, &self.coriolis) {
                let guess = if from_start { state.velocity.copy_mut(START) } else { &mut self.baroclinic };
                halo.exchange(space, &mut [], &mut [guess])?;
            }
            let start = state.velocity.copy(START);
            let rotation = Rotation {
                flow: fixed.flow(state.thickness.copy(working), state.velocity.copy(working)),
                coriolis: self.coriolis.as_ref(),
                start,
                guess: if from_start { start } else { &self.baroclinic },
                tendency: state.velocity.copy(1 - working),
                time_step: fixed.settings.time_step,
            };
            self.changes += 1;
            if self.changes == 2 {
                std::mem::swap(&mut self.first_change, &mut self.column[0]);
            }
            // The tendencies are done with q, which lends its memory.
            let (next, column) = (&mut auxiliary.potential_vorticity, self.column.each_mut().map(Output::new));
            space.for_columns(edges.within(OWN), turn_velocity(&rotation, next, splits.then_some(column)))?;
            std::mem::swap(&mut self.baroclinic, next);
        }
        Ok(())
    }

    /// Stage 2.
    fn find_barotropic_flux(&mut self, space: &mut Space, ocean: &Ocean, pass: Pass) -> Result<(), Error> {
        let Some(barotropic) = &mut self.barotropic else { return Ok(()) };
        let [change, depth] = &self.column;
        let mean_velocity = ocean.state.mean_velocity.as_ref().unwrap_or(&self.mean_velocity);
        barotropic.step(space, &Slow { ocean, mean_velocity, change, depth }, pass)
    }

    /// The start of stage 3: the next velocity, and the flux of each layer.
    fn find_layer_fluxes(&mut self, space: &mut Space, ocean: &mut Ocean, pass: Pass) -> exec_space::Result {
        let Ocean { fixed, state, auxiliary, .. } = ocean;
        let flow = fixed.flow(state.thickness.current(pass.stage()), &self.baroclinic);
        let [end, working, start] = state.velocity.all_mut();
        let destination = if pass.last {
            Destination::End { start, velocity: Output::new(end), mean: state.mean_velocity.as_mut().map(Output::new) }
        } else {
            Destination::Working(Output::new(working))
        };
        let barotropic = self.barotropic.as_ref().map(Barotropic::outcome);
        let kernel = carry_flux(&flow, barotropic.as_ref(), &destination, &mut auxiliary.flux);
        space.for_columns(fixed.grid.edges.within(OWN), kernel)
    }
}

#[kernel]
fn join_velocity(e: At<Edge>, baroclinic: &Field<Edge>, mean: Option<&Flat<Edge>>, out: &mut Field<Edge>) {
    out.set(e, baroclinic.at(e) + mean.map(|mean| mean.at(e)));
}

/// R, the tendency of the working velocity without the Coriolis force, and the columns' totals for the barotropic step.
fn find_tendency(space: &mut Space, ocean: &mut Ocean, pass: Pass, band: Band) -> exec_space::Result {
    let (Ocean { fixed, state, auxiliary, .. }, stage) = (ocean, pass.stage());
    let (settings, splits) = (&fixed.settings, fixed.settings.splits());
    let mut needs = Needs::of_tendencies(settings, fixed.grid.layers(), true, settings.time_step);
    needs.ascent = needs.ascent.filter(|_| settings.momentum.vertical_advection);
    needs.surface_height |= splits && settings.has_gravity_waves();
    (needs.without_coriolis, needs.column_thickness) = (true, splits);
    let working = Snapshot { start_thickness: Some(state.thickness.state()), ..fixed.snapshot(state, stage) };
    auxiliary.evaluate(space, &working, needs, band.further(1))?;

    let [first, second, _] = state.velocity.all_mut();
    let (velocity, tendency) = if pass.first { (first, second) } else { (second, first) };
    let momentum = fixed.momentum(fixed.flow(state.thickness.current(stage), velocity), auxiliary, pass.time);
    momentum.advance(space, &Target::Tendency(Output::new(tendency)), settings.time_step, band)
}

/// W, for the flux that the layers carry.
fn find_ascent(space: &mut Space, ocean: &mut Ocean, stage: Stage) -> exec_space::Result {
    let Ocean { fixed, state, auxiliary, .. } = ocean;
    let needs = Needs::of_tendencies(&fixed.settings, fixed.grid.layers(), false, fixed.settings.time_step);
    let working = Snapshot { start_thickness: Some(state.thickness.state()), ..fixed.snapshot(state, stage) };
    auxiliary.evaluate_columns(space, &working, fixed.settings.prescribed.velocity.is_none(), needs, OWN)
}
