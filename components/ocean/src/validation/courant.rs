//! The Courant numbers that led to a blow-up.

use super::Violation;
use super::search::earliest;
use crate::{Error, GRAVITY, Input, Model};
use exec_space::Field;
use omega_mesh::Id;
use serde::{Deserialize, Serialize};

/// At one point, with d the distance to a neighbouring cell.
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

impl Model {
    /// Those at the place of the broken value that has just been found, from the earliest flow that is left of the step.
    /// `None` on a rank that does not own the cell. `input` is the one that the model was built from.
    pub fn courant_numbers(&self, input: &Input, at: &Violation) -> Result<Option<CourantNumbers>, Error> {
        let (Input { mesh, vertical, .. }, fixed, state) = (input, &self.ocean.fixed, &self.ocean.state);
        let owned = &mesh.cells.points.global[..mesh.cells.points.owned];
        let Some(cell) = owned.iter().position(|id| id.index() + 1 == at.cell) else { return Ok(None) };
        let (element, wet, layer) = (fixed.grid.cells.element(Id::new(cell)), vertical.wet[cell].clone(), at.layer - 1);

        let stage = earliest(&fixed.settings);
        // The middle of the step may be broken too.
        let (mut thickness, reference) =
            (self.column(state.thickness.current(stage), element)?, vertical.reference_thickness.row(cell));
        if fixed.thickness.is_some() || !thickness[wet.clone()].iter().all(|&h| h > 0.0 && h < super::THICKNESS_LIMIT) {
            thickness = reference.to_vec();
        }
        let wave_speed = (GRAVITY * thickness[wet.clone()].iter().sum::<f64>()).sqrt();

        let (mut horizontal, mut gravity_wave, mut outflow) = (0.0, 0.0, vec![0.0; thickness.len()]);
        for (edge, _) in fixed.grid.open_faces(mesh, element) {
            let velocity = self.column(fixed.velocity(&state.velocity, stage), fixed.grid.edges.element(edge))?;
            let (spacing, length) = (mesh.edges.spacing[edge.index()], mesh.edges.length[edge.index()]);
            horizontal = greater(horizontal, velocity[layer].abs() / spacing);
            gravity_wave = greater(gravity_wave, wave_speed / spacing);
            let weight = mesh.edges.outward_sign(Id::new(cell), edge) * length / mesh.cells.area[cell];
            wet.clone().for_each(|k| outflow[k] += weight * thickness[k] * velocity[k]);
        }

        let (weight, sum) = (vertical.movement_weight(), |from: usize| outflow[from..wet.end].iter().sum::<f64>());
        let share = |from: usize| (from..wet.end).map(|k| weight(k) * reference[k]).sum::<f64>();
        let ascent = |top: usize| sum(wet.start) * share(top) / share(wet.start).max(f64::MIN_POSITIVE) - sum(top);
        let vertical = greater(ascent(layer).abs(), ascent(layer + 1).abs()) / thickness[layer];
        let [horizontal, vertical, gravity_wave] =
            [horizontal, vertical, gravity_wave].map(|rate| rate * fixed.settings.time_step);
        Ok(Some(CourantNumbers { horizontal, vertical, gravity_wave }))
    }

    /// With zero at dry points.
    fn column<L>(&self, field: &Field<L>, element: usize) -> exec_space::Result<Vec<f64>> {
        let (mut values, wet) = (vec![0.0; field.layers()], field.wet_layers(element));
        let copy = |_, column: &[f64]| values[wet.clone()].copy_from_slice(&column[wet.clone()]);
        self.space.read_columns(field, element..element + 1, copy)?;
        Ok(values)
    }
}
