//! The terms of the equations. Each adds its launches to the plan of a step, which finds their halos and their memory.

pub mod columns;
pub mod momentum;
pub mod prescribed;
pub mod sources;
pub mod transport;

mod declaration;
mod diagnosis;
mod hydrostatics;
mod process;
mod settings;

pub use declaration::{Compute, Declaration, Place, Role, Values};
pub use diagnosis::Diagnosis;
pub use hydrostatics::{Coordinate, PressureForce, Snapshot};
pub use process::{Damping, Process, Setup};
pub use settings::{MOST_TRACERS, Settings, Validation};

use crate::fields::{Flow, Time, Variables};
use crate::grid::{Grid, Normals};
use crate::{Eos, Error, Input, SALINITY, TEMPERATURE};
use columns::{ColumnSchemes, ColumnSettings};
use exec_space::{Field, Flat, Plan, Space};
use momentum::friction::OpenWater;
use momentum::{Momentum, MomentumProcesses, MomentumSettings};
use omega_decomp::{Part, Ranks};
use omega_mesh::{Cell, Edge};
use prescribed::PrescribedFields;
use sources::{SourceProcesses, SourceSettings};
use std::collections::BTreeMap;
use transport::{HighOrder, Transport};

/// The fields that the processes declare.
pub fn fields() -> Vec<Declaration> {
    [MomentumSettings::fields(), SourceSettings::fields(), ColumnSettings::fields()].concat()
}

/// The grid and the processes: all of a model but the thickness, the velocity and the tracers.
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
    pub sources: SourceProcesses,
    pub columns: ColumnSchemes,
    /// If tracers are advected horizontally at third or fourth order.
    high_order: Option<HighOrder>,
    pub prescribed: PrescribedFields,
    /// By name, each [`Declaration::state`] of the processes that are on.
    pub states: BTreeMap<&'static str, Flat<Cell>>,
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
        let states =
            fields().into_iter().filter(|field| matches!(field.role, Role::State) && (field.is_saved)(settings));
        Ok(Self {
            settings: settings.clone(),
            ranks: part.ranks.clone(),
            water: water.filter(|_| settings.eos != Eos::Constant).map(Into::into),
            high_order: HighOrder::new(setup)?,
            coordinate: Coordinate::new(setup)?,
            normals: Normals::new(setup.space, &grid, &input.mesh)?,
            open_water: OpenWater::new(setup.space, &grid, &input.mesh)?,
            momentum: MomentumProcesses::new(&settings.momentum, setup)?,
            sources: SourceProcesses::new(&settings.sources, setup)?,
            columns: ColumnSchemes::new(&settings.columns, setup)?,
            prescribed: PrescribedFields::new(setup)?,
            states: states
                .map(|field| Ok((field.name, grid.cells.zeros(setup.space, field.name)?)))
                .collect::<Result<_, Error>>()?,
            grid,
        })
    }

    /// Reloads the forcing from an `input` with the same mesh and layers.
    pub fn set_forcing(&mut self, space: &mut Space, input: &Input) -> exec_space::Result {
        self.momentum.set_forcing(space, &self.grid, input)?;
        self.sources.set_forcing(space, &self.grid, input)?;
        self.columns.set_forcing(space, &self.grid, input)
    }

    /// The flow of these fields, or of the prescribed thickness.
    pub fn flow<'a>(&'a self, thickness: &'a Field<Cell>, velocity: &'a Field<Edge>) -> Flow<'a> {
        Flow {
            grid: &self.grid,
            thickness: self.prescribed.thickness.as_ref().unwrap_or(thickness),
            velocity,
            flux_thickness: self.settings.thickness.flux_thickness,
            vertex_thickness: self.settings.momentum.vorticity_flux.vertex_thickness,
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
