//! The Courant numbers that led to a blow-up.

use crate::steppers::Integrator;
use crate::{Error, GRAVITY, Input, Violation};
use exec_space::{Field, Space};
use omega_mesh::Id;
use serde::{Deserialize, Serialize};

/// The Courant numbers at one point, with d the distance to a neighbouring cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CourantNumbers {
    /// The greatest |u| Δt/d.
    pub horizontal: f64,
    /// |w| Δt/h at the top or the bottom, where w is what continuity asks of layers that move with the surface.
    pub vertical: f64,
    /// The greatest √(gH) Δt/d.
    pub gravity_wave: f64,
}

/// Unlike `f64::max`, this does not hide NaN.
fn greater(a: f64, b: f64) -> f64 {
    if a.is_nan() || a > b { a } else { b }
}

impl CourantNumbers {
    pub(crate) fn find(
        space: &Space,
        integrator: &Integrator,
        input: &Input,
        at: &Violation,
    ) -> Result<Option<Self>, Error> {
        let (Input { mesh, vertical, .. }, ocean, early) = (input, &integrator.ocean, integrator.early_flow());
        let Some(cell) = at.owned_cell(mesh) else { return Ok(None) };
        let (element, wet, layer) = (ocean.grid.cells.element(Id::new(cell)), vertical.wet[cell].clone(), at.layer - 1);

        // The mid-step thickness may have blown up too: then use the reference thickness.
        let (mut thickness, reference) =
            (column(space, early.thickness, element)?, vertical.reference_thickness.row(cell));
        if ocean.settings.prescribed.thickness
            || !thickness[wet.clone()].iter().all(|&h| h > 0.0 && h < super::THICKNESS_LIMIT)
        {
            thickness = reference.to_vec();
        }
        let wave_speed = (GRAVITY * thickness[wet.clone()].iter().sum::<f64>()).sqrt();

        let (mut horizontal, mut gravity_wave, mut outflow) = (0.0, 0.0, vec![0.0; thickness.len()]);
        for (edge, _) in ocean.grid.open_faces(mesh, element) {
            let element = ocean.grid.edges.element(edge);
            let mut velocity = column(space, early.velocity, element)?;
            if let Some([barotropic, _]) = early.barotropic {
                let barotropic = column(space, barotropic, element)?[0];
                early.velocity.wet_layers(element).for_each(|k| velocity[k] += barotropic);
            }
            let (spacing, length) = (mesh.edges.spacing[edge.index()], mesh.edges.length[edge.index()]);
            horizontal = greater(horizontal, velocity[layer].abs() / spacing);
            gravity_wave = greater(gravity_wave, wave_speed / spacing);
            let weight = mesh.edges.outward_sign(Id::new(cell), edge) * length / mesh.cells.area[cell];
            wet.clone().for_each(|k| outflow[k] += weight * thickness[k] * velocity[k]);
        }

        let flow =
            vertical.continuity(cell, |k| outflow[k]).find(|flow| flow.layer == layer).expect("the point is wet");
        let vertical = greater(flow.top.abs(), flow.bottom.abs()) / thickness[layer];
        let [horizontal, vertical, gravity_wave] =
            [horizontal, vertical, gravity_wave].map(|rate| rate * ocean.settings.time_step);
        Ok(Some(Self { horizontal, vertical, gravity_wave }))
    }
}

/// One element's values in all layers, with zero at dry points.
fn column<L, const FLAT: bool>(space: &Space, field: &Field<L, FLAT>, element: usize) -> exec_space::Result<Vec<f64>> {
    let mut values = Vec::new();
    space.read_columns(field, element..element + 1, |_, column| values = column.into())?;
    Ok(values)
}
