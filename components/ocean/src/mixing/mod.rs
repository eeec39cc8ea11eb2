//! Vertical mixing: coefficients from the stratification and the shear, then a backward Euler step.

mod coefficients;
mod implicit;

use crate::auxiliary::{Auxiliary, Needs};
use crate::band::Band;
use crate::grid::Grid;
use crate::operators::Flow;
use crate::{BottomDrag, Mixing};
use coefficients::{Coefficients, diagnose_richardson, mixing_coefficients};
use exec_space::{Field, Output, Result, Space};
use implicit::{Layers, mix_tracers, mix_velocity};
use omega_mesh::{Cell, Edge};

pub(crate) use coefficients::CALM;

/// The most tracers that share one factorisation. Each is an argument of the kernel.
const BATCH: usize = 64;

/// The fields of a mixing step. Those on interfaces are held at the top of each layer.
pub struct Mixer<'a> {
    settings: Mixing,
    grid: &'a Grid,
    thickness: &'a Field<Cell>,
    kinetic_energy: &'a Field<Cell>,
    specific_volume: &'a Field<Cell>,
    height: &'a Field<Cell>,
    /// N², which is zero at the surface.
    pub stratification: &'a Field<Cell>,
    edge_richardson: &'a mut Field<Edge>,
    /// κ
    pub diffusivity: &'a mut Field<Cell>,
    /// ν
    pub viscosity: &'a mut Field<Cell>,
}

impl Mixing {
    /// The rings around a cell that its coefficients depend on.
    pub fn reach(self) -> i32 {
        self.shear.is_some().into()
    }

    /// What a [`Mixer`] takes from the auxiliary fields.
    pub fn needs(self, drag: Option<BottomDrag>) -> Needs {
        Needs {
            kinetic_energy: matches!(drag, Some(BottomDrag::Implicit(_))),
            specific_volume: true,
            stratification: self.convection.is_some() || self.shear.is_some(),
            height: self.shear.is_some(),
            ..Needs::default()
        }
    }
}

impl<'a> Mixer<'a> {
    /// `fields` must hold the [`Mixing::needs`]. Three that only the tendencies use lend their memory.
    pub fn new(settings: Mixing, grid: &'a Grid, thickness: &'a Field<Cell>, fields: &'a mut Auxiliary) -> Self {
        Self {
            settings,
            grid,
            thickness,
            kinetic_energy: &fields.kinetic_energy,
            specific_volume: &fields.specific_volume,
            height: &fields.height,
            stratification: &fields.divergent_stress,
            edge_richardson: &mut fields.flux,
            diffusivity: &mut fields.bernoulli,
            viscosity: &mut fields.ascent,
        }
    }

    /// Finds κ and ν. With shear mixing, `richardson` receives Ri before and after smoothing.
    pub fn find_coefficients(
        &mut self,
        space: &mut Space,
        flow: &Flow,
        richardson: Option<[&Output<Field<Cell>>; 2]>,
        band: Band,
    ) -> Result {
        let (grid, settings) = (self.grid, self.settings);
        if settings.shear.is_some() {
            let kernel = diagnose_richardson(flow, self.height, self.stratification, self.edge_richardson);
            space.for_columns(grid.edges.within(band), kernel)?;
        }
        let inputs =
            Coefficients { settings, grid, stratification: self.stratification, richardson: self.edge_richardson };
        space.for_columns(
            grid.cells.within(band),
            mixing_coefficients(&inputs, self.diffusivity, self.viscosity, richardson),
        )
    }

    fn layers(&self, time_step: f64) -> Layers<'_> {
        Layers { grid: self.grid, thickness: self.thickness, specific_volume: self.specific_volume, time_step }
    }

    pub fn mix_velocity(
        &self,
        space: &mut Space,
        velocity: &mut Field<Edge>,
        drag: Option<BottomDrag>,
        time_step: f64,
        band: Band,
    ) -> Result {
        let drag = if let Some(BottomDrag::Implicit(drag)) = drag { Some((drag, self.kinetic_energy)) } else { None };
        space.for_columns(
            self.grid.edges.within(band),
            mix_velocity(&self.layers(time_step), self.viscosity, drag, velocity),
        )
    }

    pub fn mix_tracers(
        &self,
        space: &mut Space,
        tracers: &[&Output<Field<Cell>>],
        time_step: f64,
        band: Band,
    ) -> Result {
        let layers = self.layers(time_step);
        let mut batches = tracers.chunks(BATCH);
        batches.try_for_each(|batch| {
            space.for_columns(self.grid.cells.within(band), mix_tracers(&layers, self.diffusivity, batch))
        })
    }
}
