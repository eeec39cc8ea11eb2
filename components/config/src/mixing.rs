//! The section `VertMix`.

use crate::Result;
use crate::document::Scope;
use crate::key::keys;
use crate::kinds::Real::{Any, NonNegative, Positive};
use crate::kinds::{Flag, Whole};
use crate::tendencies::{TRACER_MIXING, VELOCITY_MIXING};
use omega_physics::{Convection, MOST_SMOOTHING_PASSES, Mixing, Shear};

keys! { KEYS;
    BACKGROUND_DIFFUSIVITY: f64 = "VertMix.Background.Diffusivity", NonNegative("m²/s"), ["1.0e-5"], "The vertical diffusivity everywhere";
    BACKGROUND_VISCOSITY: f64 = "VertMix.Background.Viscosity", NonNegative("m²/s"), ["1.0e-4"], "The vertical viscosity everywhere";
    CONVECTION: bool = "VertMix.Convective.Enable", Flag, ["true"], "Mixing where the column is unstable";
    CONVECTIVE_DIFFUSIVITY: f64 = "VertMix.Convective.Diffusivity", NonNegative("m²/s"), ["1.0"], "What convection adds to the diffusivity and the viscosity";
    CONVECTIVE_TRIGGER: f64 = "VertMix.Convective.TriggerBVF", Any("1/s²"), ["0.0"], "Convection acts where the squared buoyancy frequency is below this";
    SHEAR: bool = "VertMix.Shear.Enable", Flag, ["true"], "Mixing where the Richardson number is small";
    SHEAR_DIFFUSIVITY: f64 = "VertMix.Shear.BaseShearValue", NonNegative("m²/s"), ["0.005"], "What shear adds at a Richardson number of 0";
    CRITICAL_RICHARDSON: f64 = "VertMix.Shear.RiCrit", Positive(""), ["0.7"], "The Richardson number at which shear mixing ends";
    SHEAR_EXPONENT: f64 = "VertMix.Shear.Exponent", NonNegative(""), ["3.0"], "The power of 1 - (Ri/RiCrit)²";
    SMOOTHING_PASSES: u32 = "VertMix.Shear.RiSmoothLoops", Whole(0, MOST_SMOOTHING_PASSES as u32), ["2"], "How often the Richardson number goes through a 1-2-1 filter";
}

pub fn mixing(config: &Scope) -> Result<Mixing> {
    let convection =
        Convection { diffusivity: config.get(&CONVECTIVE_DIFFUSIVITY)?, trigger: config.get(&CONVECTIVE_TRIGGER)? };
    let shear = Shear {
        diffusivity: config.get(&SHEAR_DIFFUSIVITY)?,
        critical_richardson: config.get(&CRITICAL_RICHARDSON)?,
        exponent: config.get(&SHEAR_EXPONENT)?,
        smoothing_passes: config.get(&SMOOTHING_PASSES)? as usize,
    };
    Ok(Mixing {
        velocity: config.get(&VELOCITY_MIXING)?,
        tracers: config.get(&TRACER_MIXING)?,
        background_diffusivity: config.get(&BACKGROUND_DIFFUSIVITY)?,
        background_viscosity: config.get(&BACKGROUND_VISCOSITY)?,
        convection: config.get(&CONVECTION)?.then_some(convection),
        shear: config.get(&SHEAR)?.then_some(shear),
    })
}
