//! −∇(K + gz), or −∇(K + gη) in shallow water.

use super::MomentumTerm;
use crate::Error;
use crate::fields::Flow;
use crate::processes::{Diagnosis, Process, Setup};
use exec_space::{At, Field, Real, device};
use omega_keys::{Flag, Keys, Reader, keys};
use omega_mesh::{Cell, Edge};

keys! { KEYS;
    KINETIC_ENERGY_GRADIENT: bool = "Tendencies.KETendencyEnable", Flag, ["true"], "The gradient of kinetic energy";
}

pub struct BernoulliGradient;

impl Process for BernoulliGradient {
    const KEYS: Keys = KEYS;
    /// Whether the kinetic energy is included. The potential is included whenever the pressure force is on.
    type Settings = bool;

    fn read(config: &mut Reader) -> bool {
        config.get(&KINETIC_ENERGY_GRADIENT)
    }

    fn new(&has_energy: &bool, setup: &mut Setup) -> Result<Option<Self>, Error> {
        Ok((has_energy || setup.settings.momentum.pressure_gradient.is_some()).then_some(Self))
    }
}

impl MomentumTerm for BernoulliGradient {
    type Inputs<'a> = &'a Field<Cell>;

    fn inputs<'a>(&'a self, diagnosis: &mut Diagnosis<'a>) -> Self::Inputs<'a> {
        diagnosis.bernoulli()
    }

    #[device]
    fn at(&self, bernoulli: &Self::Inputs<'_>, flow: &Flow, e: At<Edge>) -> Real {
        -flow.grid.grad(bernoulli, e)
    }
}
