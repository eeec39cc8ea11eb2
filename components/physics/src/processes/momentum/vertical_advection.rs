//! −W ∂u/∂z, as the mean of a layer's two interfaces.

use super::MomentumTerm;
use crate::Error;
use crate::fields::Flow;
use crate::processes::{Diagnosis, Process, Setup};
use exec_space::{At, Field, Real, device};
use omega_mesh::{Cell, Edge};

pub struct VerticalAdvection;

impl Process for VerticalAdvection {
    fn new(Setup { settings, grid, .. }: &mut Setup) -> Result<Option<Self>, Error> {
        Ok((settings.momentum.vertical_advection && grid.layers() > 1).then_some(Self))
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
