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

use super::{Step, TimeStepper};
use crate::fields::{Prognostic, Time, Update, Variables, separate_velocity};
use crate::processes::momentum::Momentum;
use crate::processes::transport::{Stage, Transport};
use crate::processes::{Diagnosis, Ocean};
use crate::{BarotropicStepper, Error, Input};
use baroclinic::{Destination, Rotation, apply_coriolis, match_barotropic_flux};
use barotropic::{Barotropic, BarotropicScheme, SlowForcing};
use exec_space::{Arena, Field, Flat, Output, Plan, Space, Weights};
use omega_decomp::Part;
use omega_mesh::Edge;
use std::cell::RefCell;

pub struct TwoPass {
    /// The TRiSK weights times the Coriolis parameter f, unless the vorticity flux is off.
    coriolis: Option<Weights<Edge>>,
    /// Uⁿ, unless the state keeps it. Without splitting it stays zero.
    barotropic_velocity: Flat<Edge>,
    /// The first Δt G of the step.
    first_change: Flat<Edge>,
    /// `None` if the stepper does not split.
    barotropic: Option<(Barotropic, RefCell<Box<dyn BarotropicScheme>>)>,
}

#[derive(Clone, Copy)]
struct Pass<'a> {
    is_first: bool,
    is_last: bool,
    /// The time of the working state.
    time: Time<'a>,
}

impl TimeStepper for TwoPass {
    /// After the first pass `step.state.velocity` holds u*, and `step.early.velocity` holds vⁿ.
    fn advance<'a>(&'a mut self, step: &mut Step<'a>) {
        let (settings, start) = (&step.ocean.settings, step.state);
        let (middle, passes) = (Variables { velocity: start.velocity, ..step.early }, settings.splitting.passes.get());
        let mut baroclinic = step.early.velocity;
        for number in 1..=passes {
            let (is_first, is_last) = (number == 1, number == passes);
            let (working, time) =
                if is_first { (start, step.time) } else { (middle, step.time + 0.5 * settings.time_step) };
            let pass = Pass { is_first, is_last, time };
            step.prescribe_velocity(time);
            let mut flux = None;
            if settings.computes_velocity() {
                baroclinic = self.advance_velocities(step, pass, working, baroclinic);
                flux = Some(self.find_layer_fluxes(step, pass, working, baroclinic));
            }
            advance_layers(step, pass, working, flux);
        }
    }

    fn early_barotropic_flow(&self) -> Option<[&Flat<Edge>; 2]> {
        self.barotropic.as_ref().map(|(barotropic, _)| [barotropic.state.start.flat(), &self.first_change])
    }
}

impl TwoPass {
    /// Collective.
    pub fn new(
        space: &mut Space,
        ocean: &Ocean,
        state: &mut Prognostic,
        input: &Input,
        part: &Part,
    ) -> Result<Self, Error> {
        let Ocean { settings, grid, .. } = ocean;
        if settings.keeps_barotropic_velocity() {
            let (flow, mean) =
                (ocean.flow(&state.thickness, &state.velocity), grid.edges.zeros(space, "barotropic_velocity")?);
            space.for_columns(&grid.edges, separate_velocity(&flow, None, Some(Output::new(&mean)), None))?;
            state.barotropic_velocity = Some(mean);
        }
        let mut barotropic = None;
        if settings.splits() {
            let fields = Barotropic::new(space, ocean, input)?;
            let scheme: Box<dyn BarotropicScheme> = match settings.splitting.barotropic {
                BarotropicStepper::Subcycled { step } => {
                    Box::new(subcycle::Subcycle::new(space, &fields.state.grid, ocean, input, step)?)
                }
                BarotropicStepper::Implicit(choice) => {
                    Box::new(implicit::Implicit::new(space, &fields.state.grid, ocean, input, part, choice)?)
                }
            };
            barotropic = Some((fields, scheme.into()));
        }
        let coriolis = || grid.coriolis_weights(space, &input.mesh, 0.0);
        Ok(Self {
            coriolis: settings.momentum.vorticity_flux.is_on.then(coriolis).transpose()?,
            barotropic_velocity: grid.edges.zeros(space, "barotropic_velocity")?,
            first_change: grid.edges.zeros(space, "slow_change")?,
            barotropic,
        })
    }

    /// Stages 1 and 2, from the `guess` of v* that the pass before has left. Returns the new v*.
    fn advance_velocities<'a>(
        &'a self,
        step: &mut Step<'a>,
        pass: Pass<'a>,
        working: Variables<'a>,
        mut guess: &'a Field<Edge>,
    ) -> &'a Field<Edge> {
        let Step { ocean, state, early, ref mut plan, .. } = *step;
        let (edges, time_step, splits) = (&ocean.grid.edges, ocean.settings.time_step, self.barotropic.is_some());

        // R, the tendency of the working velocity without the Coriolis force.
        let mut diagnosis = Diagnosis::new(plan, ocean, working, pass.time);
        (diagnosis.state.start_thickness, diagnosis.has_coriolis) = (Some(state.thickness), false);
        let (flow, momentum, tendency) =
            (diagnosis.state.flow, Momentum::new(&mut diagnosis), edges.scratch(plan, "tendency"));
        let column_thickness = splits.then(|| diagnosis.column_thickness());
        let surface_height = (splits && ocean.settings.has_gravity_waves()).then(|| diagnosis.surface_height());
        diagnosis.finish(plan);
        momentum.advance(plan, Update::Tendency(tendency), time_step);

        let barotropic_velocity = step.barotropic_velocity.unwrap_or(&self.barotropic_velocity);
        if pass.is_first {
            let is_found = splits && step.barotropic_velocity.is_none();
            let (given, found) =
                ((!is_found).then_some(barotropic_velocity), is_found.then(|| Output::new(barotropic_velocity)));
            let baroclinic = Some(Output::new(early.velocity));
            plan.for_columns(edges, separate_velocity(plan.keep(flow), given, found, baroclinic));
        }
        let (mut change, depth) = (&self.first_change, edges.scratch(plan, "column_depth"));
        let repeats =
            if splits && self.coriolis.is_some() { ocean.settings.splitting.coriolis_repeats.get() } else { 1 };
        for repeat in 0..repeats {
            if repeat > 0 || !pass.is_first {
                change = edges.scratch(plan, "slow_change");
            }
            let rotation =
                Rotation { flow, coriolis: self.coriolis.as_ref(), start: early.velocity, guess, tendency, time_step };
            guess = edges.scratch(plan, "baroclinic_velocity");
            let totals = splits.then(|| [change, depth].map(Output::new));
            plan.for_columns(edges, apply_coriolis(plan.keep(rotation), guess, totals));
        }

        if let (Some((barotropic, scheme)), Some(column_thickness)) = (&self.barotropic, column_thickness) {
            let forcing = SlowForcing { ocean, barotropic_velocity, change, depth, column_thickness, surface_height };
            barotropic.freeze(plan, forcing, pass);
            plan.call(&working.listed(), &barotropic.results.listed(), move |space| {
                let outcome = scheme.borrow_mut().step(space, &barotropic.state, &barotropic.results, pass);
                // On failure, swap the working state in, so that the error report describes the state that failed.
                if outcome.is_err() && !pass.is_first {
                    let arena = Arena::default();
                    let mut plan = Plan::new(&arena);
                    state.swap_cells(&mut plan, working);
                    space.run(plan)?;
                }
                outcome.map_err(|error| exec_space::Error::Call(error.into()))
            });
        }
        guess
    }

    /// The start of stage 3: the next velocity, and the flux of each layer.
    fn find_layer_fluxes<'a>(
        &'a self,
        step: &mut Step<'a>,
        pass: Pass<'a>,
        working: Variables<'a>,
        baroclinic: &'a Field<Edge>,
    ) -> &'a Field<Edge> {
        let Step { ocean, state, early, barotropic_velocity, ref mut plan, .. } = *step;
        let (flow, flux) =
            (plan.keep(ocean.flow(working.thickness, baroclinic)), ocean.grid.edges.scratch(plan, "flux"));
        let velocity = Output::new(state.velocity);
        let destination = match pass.is_last {
            true => Destination::End { start: early.velocity, velocity, mean: barotropic_velocity.map(Output::new) },
            false => Destination::Working(velocity),
        };
        let results = self.barotropic.as_ref().map(|(barotropic, _)| &barotropic.results);
        plan.for_columns(&ocean.grid.edges, match_barotropic_flux(flow, results, plan.keep(destination), flux));
        flux
    }
}

/// The rest of stage 3. It gives the next working state, or in the last pass the end of the step.
fn advance_layers<'a>(step: &mut Step<'a>, pass: Pass<'a>, working: Variables<'a>, flux: Option<&'a Field<Edge>>) {
    let Step { ocean, state: start, early, .. } = *step;
    let mut diagnosis = Diagnosis::new(&step.plan, ocean, working, pass.time);
    (diagnosis.state.start_thickness, diagnosis.state.flow.given_flux) = (Some(start.thickness), flux);
    let transport = Transport { is_pass: true, ..Transport::new(&mut diagnosis) };
    diagnosis.finish(&mut step.plan);

    // No sweep can write the state at which it evaluates the tendencies.
    let next = match (pass.is_first, pass.is_last) {
        (true, _) => early,
        (false, false) => step.scratch_state(),
        (false, true) => start,
    };
    let update =
        if pass.is_last && !pass.is_first { Update::End { state: start } } else { Update::Euler { start, next } };
    let time_step = ocean.settings.time_step;
    let [length, weight] = if pass.is_last { [time_step; 2] } else { [0.5 * time_step, 0.0] };
    let stage = Stage { update, step: length, weight, is_last: pass.is_last };
    transport.advance(&mut step.plan, stage, step.flux_sums.as_mut());
    if pass.is_first == pass.is_last {
        working.swap_cells(&mut step.plan, next);
    }
}
