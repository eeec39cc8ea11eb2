//! Tracers in a fixed overturning, with the streamfunction P(x) Q(z).
//!
//! Debug1 is constant along the streamlines, so its exact solution is its initial field.

use super::plane::Plane;
use super::setup::{Position, STANDARD_SALINITY, Setup};
use omega_physics::Eos;

pub const DEPTH: f64 = 500.0;

pub fn setup(plane: Plane) -> Setup {
    let ([west, east], margin) = (plane.x_span(), plane.spacing / 8.0);
    // ξ = 2s/L − 1, where s is the distance from the western wall and L that between the outermost cell centres.
    let across = move |at: Position| 2.0 * (at.x - west + 0.5 * plane.spacing) / (east - west) - 1.0;
    // P = 1 − ξ⁴
    let horizontal = move |at| 1.0 - (across(at) * across(at)) * (across(at) * across(at));
    // ζ, from −1 at the bottom to 1 at the surface. Q = 1 − ζ².
    let upward = |z: f64| 2.0 * z / DEPTH + 1.0;
    let streamfunction = move |at, z| horizontal(at) * (1.0 - upward(z) * upward(z));
    // u = P dQ/dz, between the outermost cell centres. Edges lie at multiples of a quarter of the spacing.
    let flow = move |at: Position, z| {
        let is_inside = (west + margin..east - margin).contains(&at.x);
        [if is_inside { horizontal(at) * -4.0 * upward(z) / DEPTH } else { 0.0 }, 0.0]
    };
    Setup {
        passive_tracers: vec![
            Box::new(move |at, z| 0.5 * (1.0 + libm::tanh(2.0 * streamfunction(at, z) - 1.0))),
            Box::new(|_, _| 10.0),
            Box::new(|_, _| 20.0),
        ],
        flow: Box::new(flow),
        // The layers must be even in pseudo-thickness, or the flow would diverge.
        eos: Some(Eos::Constant),
        deep_movement_weight: 0.0,
        ..Setup::at_rest(DEPTH, move |at, _| [if across(at) < 0.0 { 5.0 } else { 30.0 }, STANDARD_SALINITY])
    }
}
