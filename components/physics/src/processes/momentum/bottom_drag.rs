//! −C_D |u| u/h in the bottom layer. Implicit drag is part of the vertical mixing.

use super::MomentumTerm;
use crate::fields::Flow;
use crate::processes::{Damping, Diagnosis, Process, Setup};
use crate::{Error, Input};
use exec_space::{At, Field, Real, device};
use omega_keys::Real::NonNegative;
use omega_keys::{Choice, Flag, Keys, Reader, keys};
use omega_mesh::{Cell, Edge, Id};

keys! { KEYS;
    DRAG: bool = "Tendencies.BottomDragTendency.Enable", Flag, ["true"], "Quadratic bottom drag";
    IS_IMPLICIT: bool = "Tendencies.BottomDragTendency.Mode", Choice(&[("Implicit", true), ("Explicit", false)]), ["Implicit"], "Implicit drag is part of vertical mixing, and needs VelVertMixTendencyEnable";
    DRAG_TYPE: () = "Tendencies.BottomDragTendency.Type", Choice(&[("Constant", ())]), ["Constant"], "How the drag coefficient varies";
    DRAG_COEFFICIENT: f64 = "Tendencies.BottomDragTendency.BottomDragCoeff", NonNegative(""), ["1.0e-3"], "The drag coefficient";
}

/// Quadratic drag, with its coefficient C_D.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BottomDrag {
    Explicit(f64),
    /// Part of the vertical mixing of velocity, which must be on.
    Implicit(f64),
}

pub struct ExplicitDrag {
    /// C_D
    coefficient: f64,
}

impl Process for ExplicitDrag {
    const KEYS: Keys = KEYS;
    type Settings = Option<BottomDrag>;

    fn read(config: &mut Reader) -> Self::Settings {
        let drag = if config.get(&IS_IMPLICIT) { BottomDrag::Implicit } else { BottomDrag::Explicit };
        Some(config.coefficient(&DRAG, &DRAG_COEFFICIENT)).filter(|&coefficient| coefficient != 0.0).map(drag)
    }

    /// 2 C_D |u|/h in the lowest layer of each edge.
    fn damping(&drag: &Self::Settings, input @ Input { mesh, vertical, state, .. }: &Input) -> Option<Damping> {
        let BottomDrag::Explicit(coefficient) = drag? else { return None };
        let shear = |edge: usize| {
            let sides @ [Some(c1), Some(c2)] = mesh.edges.cells[edge] else { return None };
            let layer = vertical.wet_in_all(sides).last()?;
            let thickness = |cell: Id<Cell>| state.thickness[[cell.index(), layer]];
            Some(2.0 * state.velocity[[edge, layer]].abs() / (thickness(c1) + thickness(c2)))
        };
        let greatest =
            |cell: usize| mesh.cells.edges[cell].iter().filter_map(|edge| shear(edge.index())).fold(0.0, f64::max);
        let damping = Damping::new("explicit bottom drag", input, |cell| 2.0 * coefficient * greatest(cell));
        Some(Damping { follows_the_flow: true, ..damping })
    }

    fn new(&drag: &Self::Settings, _: &mut Setup) -> Result<Option<Self>, Error> {
        let Some(BottomDrag::Explicit(coefficient)) = drag else { return Ok(None) };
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
