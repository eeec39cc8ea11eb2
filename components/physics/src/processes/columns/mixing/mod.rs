//! Vertical mixing: coefficients from the stratification and the shear, then a backward Euler step.

mod coefficients;
mod implicit;

pub use coefficients::CALM;

use super::ColumnScheme;
use crate::Error;
use crate::fields::{Time, Variables};
use crate::processes::momentum::bottom_drag::{self, BottomDrag};
use crate::processes::{Diagnosis, Ocean, Process, Settings, Setup};
use coefficients::{Coefficients, diagnose_richardson, mixing_coefficients};
use exec_space::{Field, Output, Plan};
use implicit::{Layers, mix_tracers, mix_velocity};
use omega_keys::Real::{Any, NonNegative, Positive};
use omega_keys::{Conflicts, Flag, Keys, Reader, Whole, keys};
use omega_mesh::Cell;

keys! { KEYS;
    VELOCITY_MIXING: bool = "Tendencies.VelVertMixTendencyEnable", Flag, ["true"], "Implicit vertical mixing of velocity";
    TRACER_MIXING: bool = "Tendencies.TracerVertMixTendencyEnable", Flag, ["true"], "Implicit vertical mixing of tracers";
    BACKGROUND_DIFFUSIVITY: f64 = "VertMix.Background.Diffusivity", NonNegative("m²/s"), ["1.0e-5"], "The vertical diffusivity everywhere";
    BACKGROUND_VISCOSITY: f64 = "VertMix.Background.Viscosity", NonNegative("m²/s"), ["1.0e-4"], "The vertical viscosity everywhere";
    CONVECTION: bool = "VertMix.Convective.Enable", Flag, ["true"], "Mixing where the column is unstable";
    CONVECTIVE_DIFFUSIVITY: f64 = "VertMix.Convective.Diffusivity", NonNegative("m²/s"), ["1.0"], "What convection adds to the diffusivity and the viscosity";
    CONVECTIVE_TRIGGER: f64 = "VertMix.Convective.TriggerBVF", Any("1/s²"), ["0.0"], "Convection acts where the squared buoyancy frequency is below this";
    SHEAR: bool = "VertMix.Shear.Enable", Flag, ["true"], "Mixing where the Richardson number is small";
    SHEAR_DIFFUSIVITY: f64 = "VertMix.Shear.BaseShearValue", NonNegative("m²/s"), ["0.005"], "What shear adds at a Richardson number of 0";
    CRITICAL_RICHARDSON: f64 = "VertMix.Shear.RiCrit", Positive(""), ["0.7"], "The Richardson number at which shear mixing ends";
    SHEAR_EXPONENT: f64 = "VertMix.Shear.Exponent", NonNegative(""), ["3.0"], "The power of 1 - (Ri/RiCrit)²";
    SMOOTHING_PASSES: u32 = "VertMix.Shear.RiSmoothLoops", Whole(0, 100), ["2"], "How often the Richardson number goes through a 1-2-1 filter";
}

/// The most tracers that share one factorisation. Each is an argument of the kernel.
const BATCH: usize = 64;

/// Diffusivities and viscosities are in m²/s.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mixing {
    pub velocity: bool,
    pub tracers: bool,
    pub background_diffusivity: f64,
    pub background_viscosity: f64,
    pub convection: Option<Convection>,
    pub shear: Option<Shear>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convection {
    pub diffusivity: f64,
    /// Convection acts where N² is below this, in 1/s².
    pub trigger: f64,
}

/// Shear mixing, with the coefficient ν₀ (1 − (Ri/Ri_c)²)ⁿ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shear {
    /// ν₀, the coefficient at Ri = 0.
    pub diffusivity: f64,
    pub critical_richardson: f64,
    /// The exponent n, which may not be negative.
    pub exponent: f64,
    /// How often Ri goes through a 1-2-1 filter.
    pub smoothing_passes: usize,
}

/// The coefficients of vertical mixing at the top of each layer.
pub struct MixingCoefficients<'a> {
    pub diffusivity: &'a Field<Cell>,
    pub viscosity: &'a Field<Cell>,
    /// Ri before and after smoothing, if there is shear mixing and they were asked for.
    pub richardson: Option<[&'a Field<Cell>; 2]>,
}

impl<'a> MixingCoefficients<'a> {
    pub fn new(diagnosis: &mut Diagnosis<'a>, keeps_richardson: bool) -> Self {
        let (grid, settings) = (&diagnosis.ocean.grid, diagnosis.ocean.settings.columns.mixing);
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

pub struct VerticalMixing {
    has_velocity: bool,
    has_tracers: bool,
    /// C_D, if the drag is implicit.
    drag: Option<f64>,
}

impl Process for VerticalMixing {
    const KEYS: Keys = KEYS;
    type Settings = Mixing;

    fn read(config: &mut Reader) -> Mixing {
        let convection =
            Convection { diffusivity: config.get(&CONVECTIVE_DIFFUSIVITY), trigger: config.get(&CONVECTIVE_TRIGGER) };
        let shear = Shear {
            diffusivity: config.get(&SHEAR_DIFFUSIVITY),
            critical_richardson: config.get(&CRITICAL_RICHARDSON),
            exponent: config.get(&SHEAR_EXPONENT),
            smoothing_passes: config.get(&SMOOTHING_PASSES) as usize,
        };
        Mixing {
            velocity: config.get(&VELOCITY_MIXING),
            tracers: config.get(&TRACER_MIXING),
            background_diffusivity: config.get(&BACKGROUND_DIFFUSIVITY),
            background_viscosity: config.get(&BACKGROUND_VISCOSITY),
            convection: config.get(&CONVECTION).then_some(convection),
            shear: config.get(&SHEAR).then_some(shear),
        }
    }

    fn check(settings: &Settings, _: &[&str], conflicts: &mut Conflicts) {
        conflicts.require(
            settings.columns.mixing.velocity || !matches!(settings.momentum.bottom_drag, Some(BottomDrag::Implicit(_))),
            &[bottom_drag::IS_IMPLICIT.path, VELOCITY_MIXING.path, bottom_drag::DRAG.path],
            "implicit bottom drag needs Tendencies.VelVertMixTendencyEnable; switch that on, or under \
             BottomDragTendency make the Mode Explicit or switch the drag off",
        );
    }

    fn new(own: &Mixing, Setup { settings, grid, input, .. }: &mut Setup) -> Result<Option<Self>, Error> {
        let drag = if let Some(BottomDrag::Implicit(drag)) = settings.momentum.bottom_drag { Some(drag) } else { None };
        let has_velocity = own.velocity && settings.computes_velocity() && (grid.layers() > 1 || drag.is_some());
        let has_tracers = own.tracers && grid.layers() > 1 && !input.state.tracers.is_empty();
        Ok((has_velocity || has_tracers).then_some(Self { has_velocity, has_tracers, drag }))
    }
}

impl ColumnScheme for VerticalMixing {
    /// The velocity and the tracers both use the coefficients, α and K from before either is mixed.
    fn apply<'a>(&'a self, plan: &mut Plan<'a>, ocean: &'a Ocean, state: Variables<'a>, time: Time<'a>) {
        let (Ocean { settings, grid, .. }, &Self { has_velocity, has_tracers, drag }) = (ocean, self);
        let mut diagnosis = Diagnosis::new(plan, ocean, state, time);
        let specific_volume = diagnosis.specific_volume();
        let drag = drag.filter(|_| has_velocity).map(|drag| (drag, diagnosis.kinetic_energy()));
        let coefficients = (grid.layers() > 1).then(|| MixingCoefficients::new(&mut diagnosis, false));
        diagnosis.finish(plan);

        let layers =
            plan.keep(Layers { grid, thickness: state.thickness, specific_volume, time_step: settings.time_step });
        if has_velocity {
            let viscosity = coefficients.as_ref().map(|coefficients| coefficients.viscosity);
            plan.for_columns(&grid.edges, mix_velocity(layers, viscosity, drag, state.velocity));
        }
        let Some(coefficients) = coefficients.filter(|_| has_tracers) else { return };
        for batch in state.tracers.chunks(BATCH) {
            let batch = plan.keep_all(batch.iter().map(|&tracer| Output::new(tracer)));
            plan.for_columns(&grid.cells, mix_tracers(layers, coefficients.diffusivity, batch));
        }
    }
}
