//! −α∇p. The rest of the pressure force on sloping layers, −g∇z, is part of the Bernoulli gradient.

use super::MomentumTerm;
use crate::fields::Flow;
use crate::processes::{Diagnosis, Process, Setup};
use crate::{Error, PressureForce};
use exec_space::{At, Field, Real, device};
use omega_keys::{Choice, Flag, Keys, Lacking, Reader, keys};
use omega_mesh::{Cell, Edge};

keys! { KEYS;
    PRESSURE_GRADIENT: bool = "Tendencies.PressureGradTendencyEnable", Flag, ["true"], "The pressure gradient, which includes the surface slope";
    SURFACE_SLOPE: bool = "Tendencies.SSHTendencyEnable", Flag, ["false"], "The shallow-water force of the surface slope, in place of the pressure gradient";
    PRESSURE_GRADIENT_TYPE: () = "PressureGrad.PressureGradType", Lacking(Choice(&[("Centered", ())]), &["HighOrder1", "HighOrder2"]), ["Centered"], "The scheme of the pressure gradient";
}

pub struct PressureGradient;

impl Process for PressureGradient {
    const KEYS: Keys = KEYS;
    type Settings = Option<PressureForce>;

    fn read(config: &mut Reader) -> Self::Settings {
        let (has_gradient, has_slope) = (config.get(&PRESSURE_GRADIENT), config.get(&SURFACE_SLOPE));
        let problem = format!("so is {}, and together they count the surface slope twice", PRESSURE_GRADIENT.path);
        config.errors.require(!(has_gradient && has_slope), &[SURFACE_SLOPE.path], problem);
        if has_gradient { Some(PressureForce::Centered) } else { has_slope.then_some(PressureForce::SurfaceSlope) }
    }

    fn new(&force: &Self::Settings, _: &mut Setup) -> Result<Option<Self>, Error> {
        Ok((force == Some(PressureForce::Centered)).then_some(Self))
    }
}

impl MomentumTerm for PressureGradient {
    type Inputs<'a> = [&'a Field<Cell>; 2];

    fn inputs<'a>(&'a self, diagnosis: &mut Diagnosis<'a>) -> Self::Inputs<'a> {
        [diagnosis.specific_volume(), diagnosis.pressure()]
    }

    #[device]
    fn at(&self, [specific_volume, pressure]: &Self::Inputs<'_>, flow: &Flow, e: At<Edge>) -> Real {
        -flow.grid.mean(specific_volume, e) * flow.grid.grad(pressure, e)
    }
}
