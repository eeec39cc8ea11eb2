//! −α∇p. The rest of the pressure force on sloping layers, −g∇z, is part of the Bernoulli gradient.

use super::MomentumTerm;
use crate::fields::Flow;
use crate::processes::{Diagnosis, Process, Setup};
use crate::{Error, PressureForce};
use exec_space::{At, Field, Real, device};
use omega_mesh::{Cell, Edge};

pub struct PressureGradient;

impl Process for PressureGradient {
    fn new(Setup { settings, .. }: &mut Setup) -> Result<Option<Self>, Error> {
        Ok((settings.momentum.pressure == Some(PressureForce::Centered)).then_some(Self))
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
