//! −∇(K + gz), or −∇(K + gη) in shallow water.

use super::MomentumTerm;
use crate::Error;
use crate::fields::Flow;
use crate::processes::{Diagnosis, Process, Setup};
use exec_space::{At, Field, Real, device};
use omega_mesh::{Cell, Edge};

pub struct BernoulliGradient;

impl Process for BernoulliGradient {
    fn new(Setup { settings, .. }: &mut Setup) -> Result<Option<Self>, Error> {
        Ok((settings.momentum.kinetic_energy_gradient || settings.momentum.pressure.is_some()).then_some(Self))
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
