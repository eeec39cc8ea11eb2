//! The terms of the equations. Each adds its launches to the plan of a step, which finds their halos and their memory.

pub mod mixing;
pub mod momentum;
pub mod transport;

mod declaration;
mod diagnosis;
mod hydrostatics;
mod prescribed;

pub use declaration::{Compute, Declaration, Place, Role, Values};
pub use diagnosis::Diagnosis;
pub use hydrostatics::{Coordinate, Snapshot};

use crate::fields::{Flow, Time, Variables};
use crate::grid::{Grid, Normals};
use crate::{Eos, Error, Input, Parameter, SALINITY, Settings, TEMPERATURE};
use exec_space::{Field, Flat, Plan, Space};
use momentum::friction::OpenWater;
use momentum::manufactured::Sources;
use momentum::{Momentum, MomentumProcesses};
use omega_decomp::{Part, Ranks};
use omega_mesh::{Cell, Edge};
use prescribed::PrescribedFields;
use transport::{Transport, TransportData};

/// What a process is set up from.
pub struct Setup<'a> {
    pub space: &'a mut Space,
    pub grid: &'a Grid,
    pub input: &'a Input,
    pub settings: &'a Settings,
    pub ranks: &'a Ranks,
}

impl Setup<'_> {
    /// A field of the forcing that the process has declared, on the space.
    pub fn forcing(&self, name: &'static str) -> exec_space::Result<Flat<Cell>> {
        let values = self.input.forcing_or_zeros(name);
        self.grid.cells.flat(self.space, name, |cell| values[cell])
    }
}

/// Those of all processes.
pub fn parameters() -> Vec<Parameter> {
    MomentumProcesses::parameters()
}

/// A piece of the physics that can be switched on by itself.
pub trait Process: Sized {
    /// The keys that are its own.
    const PARAMETERS: &[Parameter] = &[];

    /// Its forcing, and the fields that it gives to output.
    fn fields() -> Vec<Declaration> {
        Vec::new()
    }

    /// `None` if it is switched off. Collective.
    fn new(setup: &mut Setup) -> Result<Option<Self>, Error>;

    /// Takes the forcing anew from an `input` with the same mesh and layers. A process whose forcing a coupler can change
    /// must implement this.
    fn set_forcing(&mut self, _space: &mut Space, _grid: &Grid, _input: &Input) -> exec_space::Result {
        Ok(())
    }
}

/// The grid and the processes: all of a model that no step changes.
pub struct Ocean {
    pub settings: Settings,
    pub grid: Grid,
    pub ranks: Ranks,
    pub coordinate: Coordinate,
    /// The positions of Θ and S among the tracers, unless the density is constant.
    water: Option<[usize; 2]>,
    pub normals: Normals,
    pub open_water: OpenWater,
    pub momentum: MomentumProcesses,
    pub transport: TransportData,
    pub prescribed: PrescribedFields,
}

/// The right-hand sides of the equations at one state.
pub struct Tendencies<'a> {
    pub momentum: Option<Momentum<'a>>,
    pub transport: Transport<'a>,
}

impl Ocean {
    /// Collective.
    pub fn new(space: &mut Space, input: &Input, settings: &Settings, part: &Part) -> Result<Self, Error> {
        let (grid, state) = (Grid::new(space, &input.mesh, &input.vertical, part)?, &input.state);
        let setup = &mut Setup { space, grid: &grid, input, settings, ranks: &part.ranks };
        let water = state.tracer_position(TEMPERATURE).zip(state.tracer_position(SALINITY));
        Ok(Self {
            settings: settings.clone(),
            ranks: part.ranks.clone(),
            water: water.filter(|_| settings.eos != Eos::Constant).map(Into::into),
            transport: TransportData::new(setup)?,
            coordinate: Coordinate::new(setup)?,
            normals: Normals::new(setup.space, &grid, &input.mesh)?,
            open_water: OpenWater::new(setup.space, &grid, &input.mesh)?,
            momentum: MomentumProcesses::new(setup)?,
            prescribed: PrescribedFields::new(setup)?,
            grid,
        })
    }

    /// The flow of these fields, or of the prescribed thickness.
    pub fn flow<'a>(&'a self, thickness: &'a Field<Cell>, velocity: &'a Field<Edge>) -> Flow<'a> {
        Flow {
            grid: &self.grid,
            thickness: self.prescribed.thickness.as_ref().unwrap_or(thickness),
            velocity,
            flux_thickness: self.settings.thickness.flux_thickness,
            vertex_thickness: self.settings.momentum.vertex_thickness,
            given_flux: None,
        }
    }

    pub fn snapshot<'a>(&'a self, variables: Variables<'a>) -> Snapshot<'a> {
        Snapshot {
            flow: self.flow(variables.thickness, variables.velocity),
            coordinate: &self.coordinate,
            eos: self.settings.eos,
            water: self.water.map(|positions| positions.map(|position| variables.tracers[position])),
            start_thickness: None,
        }
    }

    /// Those of the manufactured solution, if it is on.
    pub fn sources(&self, time: Time) -> Option<Sources<'_>> {
        self.momentum.manufactured.as_ref().map(|wave| wave.at_time(time))
    }

    /// Adds the launches that the tendencies `at` a state need. `projection_interval` is τ, the time in which the
    /// layers are to reach their targets.
    pub fn tendencies<'a>(
        &'a self,
        plan: &mut Plan<'a>,
        at: Variables<'a>,
        time: Time<'a>,
        projection_interval: f64,
        has_momentum: bool,
    ) -> Tendencies<'a> {
        let mut diagnosis = Diagnosis::new(plan, self, at, time);
        diagnosis.projection_interval = projection_interval;
        let momentum = has_momentum.then(|| Momentum::new(&mut diagnosis));
        let mut transport = Transport::new(&mut diagnosis);
        // The vorticity flux has found ĥu already.
        transport.flow.given_flux = diagnosis.known_flux().filter(|_| self.settings.computes_velocity());
        diagnosis.finish(plan);
        Tendencies { momentum, transport }
    }
}
