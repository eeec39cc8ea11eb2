//! The time steppers. Each adds the explicit terms of one step to its plan, and the column schemes then end it.

mod forward_backward;
mod runge_kutta;
mod split;

use crate::fields::{Prognostic, Time, Variables};
use crate::processes::Ocean;
use crate::processes::transport::{FluxSums, StepTransport};
use crate::{Error, Input, Stepper};
use exec_space::{Arena, Field, Flat, Plan, Recording, Space};
use omega_decomp::Part;
use omega_mesh::{Cell, Edge};

/// A scheme that takes the explicit terms through one step.
trait TimeStepper: Send {
    /// Leaves the result in `step.state`, and in `step.early` the earliest provisional flow that it keeps.
    fn advance<'a>(&'a mut self, step: &mut Step<'a>);

    /// The barotropic part of the latest step's early velocity, if the scheme keeps that apart, and the first change
    /// that the slow forcing made to it.
    fn early_barotropic_flow(&self) -> Option<[&Flat<Edge>; 2]> {
        None
    }
}

/// One step while its plan is made.
struct Step<'a> {
    plan: Plan<'a>,
    ocean: &'a Ocean,
    /// The time at the start of the step.
    time: Time<'a>,
    state: Variables<'a>,
    barotropic_velocity: Option<&'a Flat<Edge>>,
    /// A provisional state whose thickness and velocity outlast the step. They show where a blow-up began.
    early: Variables<'a>,
    /// If the tracers are bounded.
    flux_sums: Option<FluxSums<'a>>,
}

impl<'a> Step<'a> {
    /// A provisional state. A prescribed velocity is the same field in all of them.
    fn provisional(&self, fields: Variables<'a>) -> Variables<'a> {
        if self.ocean.settings.computes_velocity() {
            fields
        } else {
            Variables { velocity: self.state.velocity, ..fields }
        }
    }

    fn scratch_state(&self) -> Variables<'a> {
        self.provisional(self.state.scratch(&self.plan, &self.ocean.grid))
    }

    fn prescribe_velocity(&mut self, time: Time) {
        self.ocean.prescribed.impose_velocity(&mut self.plan, &self.ocean.grid, time, self.state.velocity);
    }
}

/// An ocean, its state, and the stepper that moves it on.
pub struct Integrator {
    pub ocean: Ocean,
    pub state: Prognostic,
    stepper: Box<dyn TimeStepper>,
    early_thickness: Field<Cell>,
    early_velocity: Field<Edge>,
    /// The water that the latest step sent through the sides and the top of each cell, if the tracers are bounded.
    water_transport: Option<(Field<Edge>, Field<Cell>)>,
    /// The latest step, if the next is the same.
    recording: Option<Recording>,
}

/// The earliest flow that is left of the latest step: that of its start or of its middle.
pub struct EarlyFlow<'a> {
    pub thickness: &'a Field<Cell>,
    /// All of the velocity, or with `barotropic` the rest of it.
    pub velocity: &'a Field<Edge>,
    /// U and Δt G, if the stepper splits.
    pub barotropic: Option<[&'a Flat<Edge>; 2]>,
}

impl Integrator {
    /// Collective.
    pub fn new(space: &mut Space, ocean: Ocean, input: &Input, part: &Part) -> Result<Self, Error> {
        let (grid, mut state) = (&ocean.grid, Prognostic::new(space, &ocean.grid, &input.state)?);
        let stepper: Box<dyn TimeStepper> = match ocean.settings.stepper {
            Stepper::ForwardBackward => Box::new(forward_backward::ForwardBackward),
            Stepper::RungeKutta2 => Box::new(runge_kutta::Midpoint),
            Stepper::RungeKutta4 => Box::new(runge_kutta::Classical),
            Stepper::SplitExplicitRK2 | Stepper::UnsplitRK2 => {
                Box::new(split::TwoPass::new(space, &ocean, &mut state, input, part)?)
            }
        };
        let transport =
            (grid.edges.zeros(space, "horizontal_transport")?, grid.cells.zeros(space, "vertical_transport")?);
        Ok(Self {
            early_thickness: grid.cells.zeros(space, "early_thickness")?,
            early_velocity: grid.edges.zeros(space, "early_velocity")?,
            water_transport: (ocean.settings.tracers.bounded && !state.tracers.is_empty()).then_some(transport),
            ocean,
            state,
            stepper,
            recording: None,
        })
    }

    /// Advances from `time` by one step. Collective.
    pub fn step(&mut self, space: &mut Space, time: f64) -> Result<(), Error> {
        if let Some(recording) = &self.recording
            && space.repeat(recording)?
        {
            return Ok(());
        }
        let (arena, ocean, reads_time) = (Arena::default(), &self.ocean, std::cell::Cell::default());
        let (plan, time) = (Plan::new(&arena), Time::watched(time, &reads_time));
        // A stepper with members could make another plan in the next step.
        let is_stateless = size_of_val(&*self.stepper) == 0;
        let state = self.state.variables(&plan);
        let tracers = plan.keep_all(state.tracers.iter().map(|_| ocean.grid.cells.scratch(&plan, "tracer")));
        let early = Variables { thickness: &self.early_thickness, velocity: &self.early_velocity, tracers };
        let flux_sums =
            self.water_transport.as_ref().map(|water| FluxSums::new(&plan, &ocean.grid, water.into(), state));
        let barotropic_velocity = self.state.barotropic_velocity.as_ref();
        let mut step = Step { plan, ocean, time, state, barotropic_velocity, early, flux_sums };
        step.early = step.provisional(early);

        self.stepper.advance(&mut step);
        step.prescribe_velocity(time + ocean.settings.time_step);
        ocean.prescribed.impose_thickness(&mut step.plan, &ocean.grid, state.thickness);
        ocean.columns.apply(&mut step.plan, ocean, state, time + ocean.settings.time_step);
        self.recording = space.run_and_record(step.plan)?.filter(|_| is_stateless && !reads_time.get());
        Ok(())
    }

    /// Takes the forcing anew from an `input` with the same mesh and layers.
    pub fn set_forcing(&mut self, space: &mut Space, input: &Input) -> Result<(), Error> {
        self.recording = None;
        Ok(self.ocean.set_forcing(space, input)?)
    }

    pub fn early_flow(&self) -> EarlyFlow<'_> {
        let velocity =
            if self.ocean.settings.computes_velocity() { &self.early_velocity } else { &self.state.velocity };
        EarlyFlow { thickness: &self.early_thickness, velocity, barotropic: self.stepper.early_barotropic_flow() }
    }

    /// The transport of the latest step, if the tracers are bounded.
    pub fn step_transport(&self) -> Option<StepTransport<'_>> {
        let (water, thickness) =
            (self.water_transport.as_ref()?, self.ocean.flow(&self.state.thickness, &self.state.velocity).thickness);
        Some(StepTransport::new(&self.ocean, water.into(), thickness))
    }
}
