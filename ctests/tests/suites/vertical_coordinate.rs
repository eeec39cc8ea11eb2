//! Pressure, height and the p* target of each column.

use crate::support::compare::assert_field;
use crate::support::rugged::{CASE, assert_quantity, field, stencils};
use crate::support::spaces::On;
use exec_space::Precision;
use omega_physics::Quantity::*;
use omega_physics::{GRAVITY, REFERENCE_DENSITY};

#[test]
fn pressure_is_the_weight_above() {
    assert_quantity(PressureInterface, |c, k| {
        let above: f64 = (stencils().column(c).start..k).map(|j| field(PseudoThickness)(c, j)).sum();
        CASE.input.state.surface_pressure[c] + GRAVITY * REFERENCE_DENSITY * above
    });
    assert_quantity(PressureMid, |c, k| 0.5 * (field(PressureInterface)(c, k) + field(PressureInterface)(c, k + 1)));
}

#[test]
fn height_is_summed_from_the_sea_floor() {
    assert_quantity(GeomZInterface, |c, k| {
        let below = (k..stencils().column(c).end).map(|j| field(SpecVol)(c, j) * field(PseudoThickness)(c, j));
        REFERENCE_DENSITY * below.sum::<f64>() - CASE.input.vertical.bottom_depth[c]
    });
    assert_quantity(GeomZMid, |c, k| 0.5 * (field(GeomZInterface)(c, k) + field(GeomZInterface)(c, k + 1)));
    assert_quantity(SshCell, |c, _| field(GeomZInterface)(c, stencils().column(c).start));
}

/// hᵀ = h⁰ (1 + μ Σ (h − h⁰) / Σ μ h⁰)
fn target(weight: impl Fn(usize) -> f64, c: usize, k: usize) -> f64 {
    let reference = |k| CASE.input.vertical.reference_thickness[[c, k]];
    let excess: f64 = stencils().column(c).map(|j| field(PseudoThickness)(c, j) - reference(j)).sum();
    reference(k) * (1.0 + excess * weight(k) / stencils().column(c).map(|j| weight(j) * reference(j)).sum::<f64>())
}

#[test]
fn target_shares_out_the_excess_mass() {
    assert_quantity(PseudoThicknessTarget, |c, k| target(|j| CASE.input.vertical.movement_weights[j], c, k));
}

#[test]
fn weights_that_are_all_zero_count_as_ones() {
    let mut case = CASE.clone();
    case.input.vertical.movement_weights.fill(0.0);
    assert_field("hᵀ", &case.read(On::All, Precision::F64, PseudoThicknessTarget), 1e-14, |c, k| {
        stencils().placeholder(PseudoThicknessTarget, c, k).unwrap_or_else(|| target(|_| 1.0, c, k))
    });
}
