//! Tracers in a fixed overturning, with the streamfunction P(x) Q(z).
//!
//! Debug1 is constant along the streamlines, so its exact solution is its initial field.

use super::plane::Plane;
use super::setup::{DEBUG_TRACERS, Position, STANDARD_SALINITY, Setup};
use super::vertical::{Column, Level};
use omega_physics::Eos;

pub const DEPTH: f64 = 500.0;

pub struct MerryGoRound(pub Plane);

impl MerryGoRound {
    /// 2s/L − 1, where s is the distance from the western wall and L that between the outermost cell centres.
    fn across(&self, at: Position) -> f64 {
        let [west, east] = self.0.x_span();
        2.0 * (at.x - west + 0.5 * self.0.spacing) / (east - west) - 1.0
    }

    /// P(x) = 1 − (2s/L − 1)⁴
    fn horizontal(&self, at: Position) -> f64 {
        let squared = self.across(at) * self.across(at);
        1.0 - squared * squared
    }
}

/// ζ, from −1 at the bottom to 1 at the surface. Q = 1 − ζ².
fn upward(z: f64) -> f64 {
    2.0 * z / DEPTH + 1.0
}

impl Setup for MerryGoRound {
    fn column(&self, _: Position) -> Column {
        Column::of_depth(DEPTH)
    }

    fn active_tracers(&self, at: Position, _: Level) -> [f64; 2] {
        [if self.across(at) < 0.0 { 5.0 } else { 30.0 }, STANDARD_SALINITY]
    }

    /// The layers must be even in pseudo-thickness, or the flow would diverge.
    fn eos(&self, _: Eos) -> Eos {
        Eos::Constant
    }

    fn passive_names(&self) -> &'static [&'static str] {
        DEBUG_TRACERS
    }

    fn passive(&self, tracer: usize, at: Position, z: f64) -> f64 {
        let streamfunction = self.horizontal(at) * (1.0 - upward(z) * upward(z));
        [0.5 * (1.0 + libm::tanh(2.0 * streamfunction - 1.0)), 10.0, 20.0][tracer]
    }

    /// u = P dQ/dz, between the outermost cell centres. Edges lie at multiples of a quarter of the spacing.
    fn flow(&self, at: Position, z: f64) -> [f64; 2] {
        let ([west, east], margin) = (self.0.x_span(), self.0.spacing / 8.0);
        let is_inside = (west + margin..east - margin).contains(&at.x);
        [if is_inside { self.horizontal(at) * -4.0 * upward(z) / DEPTH } else { 0.0 }, 0.0]
    }

    fn movement_weight(&self, layer: usize) -> f64 {
        if layer == 0 { 1.0 } else { 0.0 }
    }
}
