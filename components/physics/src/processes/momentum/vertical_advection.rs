//! −W ∂u/∂z, as the mean of a layer's two interfaces.

use super::MomentumTerm;
use crate::Error;
use crate::fields::Flow;
use crate::processes::{Diagnosis, Process, Setup};
use exec_space::{At, Field, Real, device};
use omega_keys::{Flag, Keys, Reader, keys};
use omega_mesh::{Cell, Edge};

keys! { KEYS;
    VELOCITY_VERTICAL_ADVECTION: bool = "Tendencies.VelocityVertAdvTendencyEnable", Flag, ["true"], "Vertical advection of velocity";
}

pub struct VerticalAdvection;

impl Process for VerticalAdvection {
    const KEYS: Keys = KEYS;
    type Settings = bool;

    fn read(config: &mut Reader) -> bool {
        config.get(&VELOCITY_VERTICAL_ADVECTION)
    }

    fn new(&is_on: &bool, setup: &mut Setup) -> Result<Option<Self>, Error> {
        Ok((is_on && setup.grid.layers() > 1).then_some(Self))
    }
}

impl MomentumTerm for VerticalAdvection {
    type Inputs<'a> = &'a Field<Cell>;

    const IS_ON_INTERFACES: bool = true;

    fn inputs<'a>(&'a self, diagnosis: &mut Diagnosis<'a>) -> Self::Inputs<'a> {
        diagnosis.vertical_transport()
    }

    #[device]
    fn at(&self, vertical_transport: &Self::Inputs<'_>, flow: &Flow, e: At<Edge>) -> Real {
        let twice_distance = flow.edge_thickness(e.above()) + flow.edge_thickness(e);
        let half_shear = (flow.velocity.at(e) - flow.velocity.at(e.above())) / twice_distance;
        e.is_top().select(0.0, flow.grid.mean(vertical_transport, e) * half_shear)
    }
}
