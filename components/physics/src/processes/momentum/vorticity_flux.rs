//! q F⊥, which includes the Coriolis force, in the form that does no work (Ringler et al. 2010).

use super::MomentumTerm;
use crate::Error;
use crate::fields::{Flow, VertexThickness};
use crate::processes::{Diagnosis, Process, Setup};
use exec_space::{At, Field, Real, device};
use omega_keys::{Flag, Keys, Reader, keys};
use omega_mesh::Edge;

keys! { KEYS;
    VORTICITY_FLUX: bool = "Tendencies.PVTendencyEnable", Flag, ["true"], "The flux of relative and planetary vorticity";
    WET_AREA: bool = "Tendencies.PVWetAreaEnable", Flag, ["true"], "The thickness in the potential vorticity is a mean over wet cells. With false dry ones count as zero as in Omega, which makes the Coriolis force too large beside bottom steps";
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VorticitySettings {
    pub is_on: bool,
    pub vertex_thickness: VertexThickness,
}

pub struct VorticityFlux;

impl Process for VorticityFlux {
    const KEYS: Keys = KEYS;
    type Settings = VorticitySettings;

    fn read(config: &mut Reader) -> VorticitySettings {
        let vertex_thickness =
            if config.get(&WET_AREA) { VertexThickness::WetArea } else { VertexThickness::WholeArea };
        VorticitySettings { is_on: config.get(&VORTICITY_FLUX), vertex_thickness }
    }

    fn new(own: &VorticitySettings, _: &mut Setup) -> Result<Option<Self>, Error> {
        Ok(own.is_on.then_some(Self))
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
