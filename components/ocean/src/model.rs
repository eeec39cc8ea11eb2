//! A model on an execution space, and how it is put together.

use crate::analysis::Workspace;
use crate::auxiliary::{Auxiliary, Snapshot};
use crate::diagnostics::Normals;
use crate::exchange::{Exchange, Traffic};
use crate::forcing::Wind;
use crate::grid::Grid;
use crate::hydrostatics::Coordinate;
use crate::manufactured::Wave;
use crate::operators::Flow;
use crate::prescribed::Deformation;
use crate::split::TwoPass;
use crate::stage::{Copies, Stage};
use crate::transport::BATCH;
use crate::transport::bounded::Bounds;
use crate::transport::high_order::HighOrder;
use crate::validation::Validator;
use crate::{Eos, Error, Input, Order, PrescribedVelocity, SALINITY, Settings, TEMPERATURE, Violation};
use crate::{SurfaceMeans, SurfaceSums, checks};
use exec_space::{Field, Flat, Recording, Space};
use ndarray::Array1;
use omega_decomp::{Part, Ranks};
use omega_mesh::{Cell, Edge};

/// The state stays on the space until it is read.
pub struct Model {
    pub(crate) space: Space,
    pub(crate) ocean: Ocean,
    pub(crate) exchange: Exchange,
    pub(crate) two_pass: Option<TwoPass>,
    /// The launches of this step and of the next, once they are known, if all steps make the same in turn.
    recordings: [Option<Recording>; 2],
    pub(crate) workspace: Workspace,
    pub(crate) validator: Validator,
}

/// All of a model that its kernels use.
pub(crate) struct Ocean {
    pub fixed: Fixed,
    pub state: Prognostic,
    pub auxiliary: Auxiliary,
    /// For one batch of tracers.
    pub tracer_laplacians: Vec<Field<Cell>>,
    pub tracer_fluxes: Vec<Field<Edge>>,
    /// If the tracers are bounded.
    pub bounds: Option<Bounds>,
}

/// What no step changes.
pub(crate) struct Fixed {
    pub settings: Settings,
    pub grid: Grid,
    pub coordinate: Coordinate,
    pub normals: Normals,
    /// The positions of Θ and S among the tracers, unless the density is constant.
    pub water: Option<[usize; 2]>,
    pub wind: Option<Wind>,
    /// For each tracer.
    pub restoring_targets: Vec<Option<Flat<Cell>>>,
    pub high_order: Option<HighOrder>,
    pub wave: Option<Wave>,
    pub deformation: Option<Deformation>,
    /// The thickness that every evaluation sees, if it is prescribed.
    pub thickness: Option<Field<Cell>>,
}

pub(crate) struct Prognostic {
    pub thickness: Copies<Cell>,
    pub velocity: Copies<Edge>,
    pub tracers: Vec<Copies<Cell>>,
    /// U, if [`Settings::keeps_mean_velocity`].
    pub mean_velocity: Option<Flat<Edge>>,
}

impl Prognostic {
    /// Swaps two copies of the thickness and of each tracer.
    pub fn swap_cells(&mut self, one: usize, other: usize) {
        self.tracers.iter_mut().chain([&mut self.thickness]).for_each(|copies| copies.all_mut().swap(one, other));
    }
}

impl Model {
    /// Checks the input and the settings, and copies the input to the space. The mesh must be valid.
    pub fn new(space: Space, input: &Input, settings: &Settings) -> Result<Self, Error> {
        Self::on_part(space, input, settings, &Part::default())
    }

    /// One rank's share of a model, from the input on its `part` of the mesh, halo included. This and
    /// the methods that compute are then collective, and what is read is right on the owned elements.
    pub fn on_part(mut space: Space, input: &Input, settings: &Settings, part: &Part) -> Result<Self, Error> {
        checks::check(input, settings)?;
        let fixed = Fixed::new(&mut space, input, settings, &part.ranks)?;
        let Grid { cells, edges, .. } = &fixed.grid;
        let tracers =
            input.state.tracers.iter().map(|tracer| Copies::new(&space, cells, "tracer", tracer.values.view()));
        let is_bounded = settings.tracers.bounded && !input.state.tracers.is_empty();
        let mut ocean = Ocean {
            state: Prognostic {
                thickness: Copies::new(&space, cells, "thickness", input.state.thickness.view())?,
                velocity: Copies::new(&space, edges, "velocity", input.state.velocity.view())?,
                tracers: tracers.collect::<Result<_, _>>()?,
                mean_velocity: None,
            },
            auxiliary: Auxiliary::new(&space, &fixed.grid, &input.mesh)?,
            tracer_laplacians: (0..BATCH).map(|_| cells.zeros(&space, "tracer_laplacian")).collect::<Result<_, _>>()?,
            tracer_fluxes: (0..BATCH).map(|_| edges.zeros(&space, "tracer_flux")).collect::<Result<_, _>>()?,
            bounds: is_bounded.then(|| Bounds::new(&space, &fixed.grid, input.state.tracers.len())).transpose()?,
            fixed,
        };
        let exchange = Exchange::new(&space, &ocean, input, part)?;

        let workspace = Workspace::new(&space, &ocean.fixed.grid, &input.mesh)?;
        let two_pass = settings.takes_passes().then(|| TwoPass::new(&mut space, &mut ocean, &exchange, (input, part)));
        let (two_pass, validator) = (two_pass.transpose()?, Validator::new(&mut space, &ocean, input, &part.ranks)?);
        Ok(Self { space, ocean, exchange, two_pass, recordings: [None, None], workspace, validator })
    }

    /// Takes the depth-mean velocity by edge from a restart of the `input`, if the stepper keeps one.
    pub fn resume_mean_velocity(&mut self, input: &Input, values: &Array1<f64>) -> Result<(), Error> {
        let Some(mean) = &mut self.ocean.state.mean_velocity else { return Ok(()) };
        checks::check_mean_velocity(input, values)?;
        Ok(self.space.fill(mean, |element, _| values[self.ocean.fixed.grid.edges.index(element)])?)
    }

    /// Advances from `time`, in seconds since the start time, by one step, and waits for it.
    /// Returns the findings that do not stop the run; each kind is returned once in the model's life.
    pub fn step(&mut self, time: f64) -> Result<Vec<Violation>, Error> {
        self.validator.begin_step();
        let codes = self.space.batch(|space| {
            let (ocean, exchange) = (&mut self.ocean, &mut self.exchange);
            if let Some(stepper) = &mut self.two_pass {
                stepper.step(space, ocean, exchange, time)?;
                ocean.end_step(space, exchange)?;
            } else {
                ocean.step_by_stages((space, &mut self.recordings[0]), exchange, time)?;
                self.recordings.swap(0, 1);
            }
            self.validator.check(space, &self.ocean, &self.exchange.ranks)
        });
        match codes {
            Ok(codes) => self.judge(codes),
            Err(error) => Err(self.locate(error)?),
        }
    }

    /// Takes the forcing anew from `input`, whose mesh and vertical grid must be those that the model was built from.
    pub fn set_forcing(&mut self, input: &Input) -> Result<(), Error> {
        Ok(self.ocean.fixed.wind.iter_mut().try_for_each(|wind| wind.set(&mut self.space, input))?)
    }

    /// Empty sums of the surface fields, for the `input` that the model was built from.
    pub fn surface_sums(&self, input: &Input) -> Result<SurfaceSums, Error> {
        SurfaceSums::new(&self.space, &self.ocean, input)
    }

    /// Adds the present state to the sums, and does not wait for that.
    pub fn add_surface(&mut self, sums: &mut SurfaceSums) -> Result<(), Error> {
        Ok(self.space.batch(|space| sums.add(space, &self.ocean))?)
    }

    /// The means of the states that were added, of which there must be one. The sums are then empty.
    pub fn take_surface_means(&mut self, sums: &mut SurfaceSums) -> Result<SurfaceMeans, Error> {
        Ok(self.space.batch(|space| sums.take(space, &mut self.ocean))?)
    }

    pub fn traffic(&self) -> Traffic {
        self.exchange.traffic()
    }

    pub fn space(&mut self) -> &mut Space {
        &mut self.space
    }
}

impl Fixed {
    fn new(space: &mut Space, input: &Input, settings: &Settings, ranks: &Ranks) -> Result<Self, Error> {
        let Input { mesh, vertical, state, .. } = input;
        let (grid, terms) = (Grid::new(space, mesh, vertical)?, &settings.tracers);
        let upwind_weight = match terms.horizontal_order {
            _ if !terms.horizontal_advection || state.tracers.is_empty() => None,
            Order::Second => None,
            Order::Third => Some(terms.upwind_weight),
            Order::Fourth => Some(0.0),
        };
        let high_order = upwind_weight.map(|weight| HighOrder::new(space, &grid, input, weight)).transpose()?;
        let wind = (settings.momentum.wind_stress)
            .map(|interpolation| Wind::new(space, &grid, input, interpolation, settings.momentum.projects_stress));

        let restoring_target = |tracer: &crate::Tracer| {
            let restored = terms.restoring.as_ref().is_some_and(|restoring| restoring.tracers.contains(&tracer.name));
            let target = tracer.restoring_target.as_ref().filter(|_| restored);
            target.map(|target| grid.cells.flat(space, "restoring_target", |cell| target[cell])).transpose()
        };
        let deformation = (settings.prescribed.velocity.filter(|&flow| flow != PrescribedVelocity::Initial))
            .map(|flow| Deformation::new(space, &grid, mesh, flow == PrescribedVelocity::Divergent));
        let wave =
            settings.manufactured.map(|shape| Wave::new(space, (&grid, input, ranks), shape, &settings.momentum));
        let thickness =
            settings.prescribed.thickness.then(|| grid.cells.upload(space, "thickness", state.thickness.view()));
        let water = state.tracer_position(TEMPERATURE).zip(state.tracer_position(SALINITY));
        Ok(Self {
            settings: settings.clone(),
            coordinate: Coordinate::new(space, &grid, input)?,
            normals: Normals::new(space, &grid, mesh)?,
            water: water.filter(|_| settings.eos != Eos::Constant).map(Into::into),
            wind: wind.transpose()?,
            restoring_targets: state.tracers.iter().map(restoring_target).collect::<Result<_, _>>()?,
            high_order,
            wave: wave.transpose()?,
            deformation: deformation.transpose()?,
            thickness: thickness.transpose()?,
            grid,
        })
    }

    /// The flow of these fields, or of the prescribed thickness.
    pub fn flow<'a>(&'a self, thickness: &'a Field<Cell>, velocity: &'a Field<Edge>) -> Flow<'a> {
        let thickness = self.thickness.as_ref().unwrap_or(thickness);
        let (flux_thickness, vertex_thickness) =
            (self.settings.thickness.flux_thickness, self.settings.momentum.vertex_thickness);
        Flow { grid: &self.grid, thickness, velocity, flux_thickness, vertex_thickness, given_flux: None }
    }

    /// The velocity at which `stage` evaluates the tendencies. A prescribed one has a single copy.
    pub fn velocity<'a>(&self, copies: &'a Copies<Edge>, stage: Stage) -> &'a Field<Edge> {
        if self.settings.prescribed.velocity.is_some() { copies.state() } else { copies.current(stage) }
    }

    /// The state at which `stage` evaluates the tendencies.
    pub fn snapshot<'a>(&'a self, state: &'a Prognostic, stage: Stage) -> Snapshot<'a> {
        let flow = self.flow(state.thickness.current(stage), self.velocity(&state.velocity, stage));
        let water = self.water.map(|positions| positions.map(|position| state.tracers[position].current(stage)));
        Snapshot { flow, coordinate: &self.coordinate, eos: self.settings.eos, water, start_thickness: None }
    }
}
