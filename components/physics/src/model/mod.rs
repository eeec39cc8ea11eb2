//! A model on an execution space.

mod output;
mod sums;

pub use output::Totals;

use crate::analysis::Workspace;
use crate::processes::Ocean;
use crate::steppers::Integrator;
use crate::validation::{Inspection, Validator};
use crate::{CourantNumbers, Error, Input, Settings, SurfaceMeans, SurfaceSums, Violation, checks};
use exec_space::Space;
use ndarray::{Array1, Array2};
use omega_decomp::Part;

/// The state stays on the space until it is read.
pub struct Model {
    space: Space,
    integrator: Integrator,
    workspace: Workspace,
    validator: Validator,
}

impl Model {
    /// Checks the input and the settings, and copies the input to the space. The mesh must be valid.
    pub fn new(space: Space, input: &Input, settings: &Settings) -> Result<Self, Error> {
        Self::on_part(space, input, settings, &Part::default())
    }

    /// One rank's share of a model, from the input on its `part` of the mesh, halo included. This and
    /// the methods that compute are then collective, and what is read is right on the owned elements.
    pub fn on_part(mut space: Space, input: &Input, settings: &Settings, part: &Part) -> Result<Self, Error> {
        checks::check_input(input, settings)?;
        let ocean = Ocean::new(&mut space, input, settings, part)?;
        let workspace = Workspace::new(&space, &ocean.grid, &input.mesh)?;
        let integrator = Integrator::new(&mut space, ocean, input, part)?;
        let validator = Validator::new(&mut space, &integrator, input)?;
        Ok(Self { space, integrator, workspace, validator })
    }

    /// Restores a field from a restart of the `input`, if it [`crate::Declaration::is_restored`] and the model has it.
    pub fn restore(&mut self, input: &Input, name: &str, values: &Array1<f64>) -> Result<(), Error> {
        let Integrator { ocean: Ocean { grid, states, .. }, state, .. } = &mut self.integrator;
        if let Some(field) = states.get_mut(name) {
            checks::check_on_cells(input, name, values)?;
            self.space.fill(field, |element, _| values[grid.cells.index(element)])?;
        } else if let (Some(field), "NormalBarotropicVelocity") = (&mut state.barotropic_velocity, name) {
            checks::check_on_edges(input, name, values)?;
            self.space.fill(field, |element, _| values[grid.edges.index(element)])?;
        }
        Ok(())
    }

    /// Advances from `time`, in seconds since the start time, by one step, and waits for it.
    /// Returns the findings that do not stop the run; each kind is returned once in the model's life.
    pub fn step(&mut self, time: f64) -> Result<Vec<Violation>, Error> {
        let Self { space, integrator, validator, .. } = self;
        space.batch(|space| {
            let outcome = integrator.step(space, time);
            Inspection { space, integrator, validator }.judge_step(outcome)
        })
    }

    /// Reloads the forcing from `input`, whose mesh and vertical grid must be those that the model was built from.
    pub fn set_forcing(&mut self, input: &Input) -> Result<(), Error> {
        self.integrator.set_forcing(&mut self.space, input)
    }

    /// Empty sums of the surface fields, for the `input` that the model was built from.
    pub fn surface_sums(&self, input: &Input) -> Result<SurfaceSums, Error> {
        SurfaceSums::new(&self.space, &self.integrator.ocean, input)
    }

    /// Adds the present state to the sums, asynchronously.
    pub fn add_surface(&mut self, sums: &mut SurfaceSums) -> Result<(), Error> {
        let Integrator { ocean, state, .. } = &self.integrator;
        Ok(self.space.batch(|space| sums.add(space, ocean, state))?)
    }

    /// The means over the states added so far (at least one). Resets the sums.
    pub fn take_surface_means(&mut self, sums: &mut SurfaceSums) -> Result<SurfaceMeans, Error> {
        let Integrator { ocean, state, .. } = &self.integrator;
        Ok(self.space.batch(|space| sums.take(space, ocean, state))?)
    }

    pub fn space(&mut self) -> &mut Space {
        &mut self.space
    }

    fn inspection(&mut self) -> Inspection<'_> {
        Inspection { space: &mut self.space, integrator: &self.integrator, validator: &mut self.validator }
    }

    /// All that is broken or out of range in the state that the last step left, whether or not it has been reported.
    /// What is broken comes first.
    pub fn violations(&mut self) -> Result<Vec<Violation>, Error> {
        self.inspection().violations()
    }

    /// What the checks after the steps have found so far.
    pub fn validator(&self) -> &Validator {
        &self.validator
    }

    /// By cell and layer, the mean over the cell's edges of the speed early in the latest step, and of what the split
    /// stepper's slow forcing then added to it. It is finite even if that step has filled the ocean with NaN.
    pub fn predicted_speed(&mut self) -> Result<Array2<f64>, Error> {
        self.inspection().predicted_speed()
    }

    /// The Courant numbers at the point of a blow-up that has just been found, from the earliest flow left of the step.
    /// `None` on a rank that does not own the cell. `input` is the one that the model was built from.
    pub fn courant_numbers(&self, input: &Input, at: &Violation) -> Result<Option<CourantNumbers>, Error> {
        CourantNumbers::find(&self.space, &self.integrator, input, at)
    }
}
