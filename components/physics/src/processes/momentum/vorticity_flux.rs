//! q F⊥, which includes the Coriolis force, in the form that does no work (Ringler et al. 2010).

use super::MomentumTerm;
use crate::Error;
use crate::fields::Flow;
use crate::processes::{Diagnosis, Process, Setup};
use exec_space::{At, Field, Real, device};
use omega_mesh::Edge;

pub struct VorticityFlux;

impl Process for VorticityFlux {
    fn new(Setup { settings, .. }: &mut Setup) -> Result<Option<Self>, Error> {
        Ok(settings.momentum.vorticity_flux.then_some(Self))
    }
}

impl MomentumTerm for VorticityFlux {
    type Inputs<'a> = [&'a Field<Edge>; 2];

    fn inputs<'a>(&'a self, diagnosis: &mut Diagnosis<'a>) -> Self::Inputs<'a> {
        diagnosis.potential_vorticity_and_flux()
    }

    #[device]
    fn at(&self, [q, flux]: &Self::Inputs<'_>, flow: &Flow, e: At<Edge>) -> Real {
        let (grid, own) = (flow.grid, q.at(e));
        0.5 * grid.edges_on_edge.sum(e, &grid.tangential_weight, |n| flux.at(n) * (own + q.at(n)))
    }
}
