//! An input with its settings, and what a model reports of it.

use super::spaces::On;
use exec_space::{Precision, Space};
use ndarray::{Array1, Array2};
use omega_mesh::Mesh;
use omega_physics::{
    BarotropicStepper, Eos, Forcing, Input, Model, Quantity, Settings, State, Stepper, Tracer, VerticalGrid,
};
use std::ops::Index;

pub const STEPPERS: [Stepper; 3] = [Stepper::ForwardBackward, Stepper::RungeKutta2, Stepper::RungeKutta4];

pub type Scheme = (Stepper, BarotropicStepper);
pub const SUBCYCLED: Scheme = (Stepper::SplitExplicitRK2, BarotropicStepper::Subcycled { step: None });

/// The two-pass steppers: split with substeps, split and implicit, and unsplit.
pub fn schemes() -> [Scheme; 3] {
    [SUBCYCLED, (SUBCYCLED.0, BarotropicStepper::Implicit(Default::default())), (Stepper::UnsplitRK2, SUBCYCLED.1)]
}

#[derive(Clone)]
pub struct Case {
    pub input: Input,
    pub settings: Settings,
}

/// Fields by element and layer.
pub struct Report {
    quantities: Vec<Quantity>,
    fields: Vec<Array2<f64>>,
}

impl Index<Quantity> for Report {
    type Output = Array2<f64>;

    fn index(&self, quantity: Quantity) -> &Array2<f64> {
        &self.fields[self.quantities.iter().position(|&other| other == quantity).expect("a quantity that was read")]
    }
}

impl AsRef<[Array2<f64>]> for Report {
    fn as_ref(&self) -> &[Array2<f64>] {
        &self.fields
    }
}

/// The default terms with Omega's stepper and transport, whose step is a single evaluation of the tendencies.
pub fn unbounded() -> Settings {
    let mut settings = Settings { stepper: Stepper::ForwardBackward, ..Settings::default() };
    settings.tracers.bounded = false;
    settings
}

/// Every term off, and a constant density.
pub fn inert() -> Settings {
    let mut settings = Settings { eos: Eos::Constant, ..unbounded() };
    let Settings { thickness, momentum, tracers, columns, .. } = &mut settings;
    let mixing = &mut columns.mixing;
    (thickness.horizontal_advection, thickness.vertical_advection) = (false, false);
    (momentum.vorticity_flux.is_on, momentum.bernoulli_gradient, momentum.vertical_advection) = (false, false, false);
    (momentum.pressure_gradient, momentum.bottom_drag, momentum.friction.harmonic, momentum.friction.biharmonic) =
        (None, None, 0.0, 0.0);
    (tracers.horizontal_advection, tracers.vertical_advection, tracers.diffusivity) = (false, false, 0.0);
    (mixing.velocity, mixing.tracers, mixing.convection, mixing.shear) = (false, false, None, None);
    settings
}

/// One layer of waves on a flat bottom: the thickness flux, the vorticity flux and the gradients of K and η.
pub fn shallow_water() -> Settings {
    let mut settings = inert();
    settings.thickness.horizontal_advection = true;
    (settings.momentum.vorticity_flux.is_on, settings.momentum.bernoulli_gradient) = (true, true);
    settings.momentum.pressure_gradient = Some(omega_physics::PressureForce::SurfaceSlope);
    settings
}

impl Case {
    /// Equal layers at rest, with no tracer and [`inert`] settings.
    pub fn at_rest(mesh: Mesh, layers: usize, thickness: f64) -> Self {
        let (cells, edges) = (mesh.cells.points.count(), mesh.edges.points.count());
        let vertical = VerticalGrid {
            wet: vec![0..layers; cells],
            bottom_depth: Array1::from_elem(cells, layers as f64 * thickness),
            reference_thickness: Array2::from_elem((cells, layers), thickness),
            movement_weights: Array1::ones(layers),
        };
        let state = State {
            thickness: vertical.reference_thickness.clone(),
            velocity: Array2::zeros((edges, layers)),
            tracers: Vec::new(),
            surface_pressure: Array1::zeros(cells),
        };
        Self { input: Input { mesh, vertical, state, forcing: Forcing::default() }, settings: inert() }
    }

    /// One layer of this thickness and velocity.
    pub fn layer(mesh: &Mesh, thickness: Array2<f64>, velocity: Array2<f64>) -> Self {
        let mut case = Self::at_rest(mesh.clone(), 1, 1.0);
        (case.input.state.thickness, case.input.state.velocity) = (thickness, velocity);
        case
    }

    pub fn add_tracer(&mut self, name: &str, values: Array2<f64>) {
        self.input.state.tracers.push(Tracer { name: name.into(), values, restoring_target: None });
    }

    pub fn model(&self, space: Space) -> Model {
        Model::new(space, &self.input, &self.settings).unwrap()
    }

    /// The prognostic variables.
    pub fn state(&self) -> Vec<Quantity> {
        let tracers = (0..self.input.state.tracers.len()).map(Quantity::Tracer);
        [Quantity::PseudoThickness, Quantity::NormalVelocity].into_iter().chain(tracers).collect()
    }

    /// Takes the first `steps` steps.
    pub fn advance(&self, model: &mut Model, steps: usize, quantities: &[Quantity]) -> Report {
        let time = |step| step as f64 * self.settings.time_step;
        for step in 0..steps {
            model.step(time(step)).unwrap();
        }
        Report { quantities: quantities.into(), fields: model.read(quantities, time(steps)).unwrap() }
    }

    pub fn run(&self, on: On, steps: usize, quantities: &[Quantity]) -> Report {
        on.agree(Precision::F64, |space| self.advance(&mut self.model(space), steps, quantities))
    }

    /// One quantity of the initial state.
    pub fn read(&self, on: On, precision: Precision, quantity: Quantity) -> Array2<f64> {
        on.agree(precision, |space| self.advance(&mut self.model(space), 0, &[quantity])).fields.remove(0)
    }
}
