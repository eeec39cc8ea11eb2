//! Vertical mixing: coefficients from the stratification and the shear, then a backward Euler step.

mod coefficients;
mod implicit;

pub use coefficients::CALM;

use super::{Diagnosis, Ocean};
use crate::BottomDrag;
use crate::fields::{Time, Variables};
use coefficients::{Coefficients, diagnose_richardson, mixing_coefficients};
use exec_space::{Field, Output, Plan};
use implicit::{Layers, mix_tracers, mix_velocity};
use omega_mesh::Cell;

/// The most tracers that share one factorisation. Each is an argument of the kernel.
const BATCH: usize = 64;

/// At the top of each layer.
pub struct MixingCoefficients<'a> {
    /// κ
    pub diffusivity: &'a Field<Cell>,
    /// ν
    pub viscosity: &'a Field<Cell>,
    /// Ri before and after smoothing, if there is shear mixing and they were asked for.
    pub richardson: Option<[&'a Field<Cell>; 2]>,
}

impl<'a> MixingCoefficients<'a> {
    pub fn new(diagnosis: &mut Diagnosis<'a>, keeps_richardson: bool) -> Self {
        let (grid, settings) = (&diagnosis.ocean.grid, diagnosis.ocean.settings.mixing);
        let stratification =
            (settings.convection.is_some() || settings.shear.is_some()).then(|| diagnosis.stratification());
        let on_edges = settings.shear.and(stratification).map(|stratification| {
            let (height, plan) = (diagnosis.height(), &mut diagnosis.plan);
            let (flow, richardson) = (plan.keep(diagnosis.state.flow), grid.edges.scratch(plan, "richardson"));
            plan.for_columns(&grid.edges, diagnose_richardson(flow, height, stratification, richardson));
            richardson
        });
        let plan = &mut diagnosis.plan;
        let scratch = |names: [_; 2]| names.map(|name| grid.cells.scratch(plan, name));
        let [diffusivity, viscosity] = scratch(["diffusivity", "viscosity"]);
        let richardson = (keeps_richardson && on_edges.is_some()).then(|| scratch(["richardson", "smooth_richardson"]));
        let inputs = plan.keep(Coefficients { settings, grid, stratification, richardson: on_edges });
        let kernel = mixing_coefficients(inputs, diffusivity, viscosity, richardson.map(|both| both.map(Output::new)));
        plan.for_columns(&grid.cells, kernel);
        Self { diffusivity, viscosity, richardson }
    }
}

/// Mixes the velocity and the tracers of `state` for one step. Both use the coefficients, α and K from before either.
pub fn mix<'a>(plan: &mut Plan<'a>, ocean: &'a Ocean, state: Variables<'a>, time: Time<'a>) {
    let (Ocean { settings, grid, .. }, is_layered) = (ocean, ocean.grid.layers() > 1);
    let drag = if let Some(BottomDrag::Implicit(drag)) = settings.momentum.bottom_drag { Some(drag) } else { None };
    let has_velocity = settings.mixing.velocity && settings.computes_velocity() && (is_layered || drag.is_some());
    let tracers = if settings.mixing.tracers && is_layered { state.tracers } else { &[] };
    if !has_velocity && tracers.is_empty() {
        return;
    }
    let mut diagnosis = Diagnosis::new(plan, ocean, state, time);
    let specific_volume = diagnosis.specific_volume();
    let drag = drag.filter(|_| has_velocity).map(|drag| (drag, diagnosis.kinetic_energy()));
    let coefficients = is_layered.then(|| MixingCoefficients::new(&mut diagnosis, false));
    diagnosis.finish(plan);

    let layers = plan.keep(Layers { grid, thickness: state.thickness, specific_volume, time_step: settings.time_step });
    if has_velocity {
        let viscosity = coefficients.as_ref().map(|coefficients| coefficients.viscosity);
        plan.for_columns(&grid.edges, mix_velocity(layers, viscosity, drag, state.velocity));
    }
    for (batch, coefficients) in tracers.chunks(BATCH).zip(coefficients.iter().cycle()) {
        let batch = plan.keep_all(batch.iter().map(|&tracer| Output::new(tracer)));
        plan.for_columns(&grid.cells, mix_tracers(layers, coefficients.diffusivity, batch));
    }
}
