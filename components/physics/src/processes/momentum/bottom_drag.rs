//! −C_D |u| u/h in the bottom layer. Implicit drag is part of the vertical mixing.

use super::MomentumTerm;
use crate::fields::Flow;
use crate::processes::{Diagnosis, Process, Setup};
use crate::{BottomDrag, Error};
use exec_space::{At, Field, Real, device};
use omega_mesh::{Cell, Edge};

pub struct ExplicitDrag {
    /// C_D
    coefficient: f64,
}

impl Process for ExplicitDrag {
    fn new(Setup { settings, .. }: &mut Setup) -> Result<Option<Self>, Error> {
        let Some(BottomDrag::Explicit(coefficient)) = settings.momentum.bottom_drag else { return Ok(None) };
        Ok(Some(Self { coefficient }))
    }
}

impl MomentumTerm for ExplicitDrag {
    type Inputs<'a> = &'a Field<Cell>;

    fn inputs<'a>(&'a self, diagnosis: &mut Diagnosis<'a>) -> Self::Inputs<'a> {
        diagnosis.kinetic_energy()
    }

    #[device]
    fn at(&self, kinetic_energy: &Self::Inputs<'_>, flow: &Flow, e: At<Edge>) -> Real {
        let Flow { grid, thickness, velocity, .. } = flow;
        e.is_bottom()
            .then(|| -self.coefficient * grid.speed(kinetic_energy, e) * velocity.at(e) / grid.mean(thickness, e))
    }
}
