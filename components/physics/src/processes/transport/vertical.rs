//! The upward flux of a tracer through the top of a layer. None passes the surface or the sea floor.

use crate::{Order, TracerTerms};
use exec_space::{At, Field, Real, device};
use omega_mesh::Cell;

/// The net inflow to a layer, from an upward flux at the top of each layer.
#[device]
pub fn convergence(c: At<Cell>, flux: impl Fn(At<Cell>) -> Real) -> Real {
    c.is_bottom().select(0.0, flux(c.below())) - flux(c)
}

/// h* = h − Δt ∇·(ĥu), the thickness after a whole step of horizontal transport.
#[device]
pub fn provisional(thickness: Real, outflow: Real, time_step: f64) -> Real {
    outflow.mul_add(-time_step, thickness)
}

/// The first-order flux between two values.
#[device]
pub fn upwind(vertical_transport: Real, above: Real, below: Real) -> Real {
    vertical_transport * vertical_transport.gt(0.0).select(below, above)
}

#[derive(Clone, Copy)]
pub struct VerticalAdvection<'a> {
    vertical_transport: &'a Field<Cell>,
    order: Order,
    /// β, the upwind weight of the third-order flux.
    upwind_weight: f64,
    limited: bool,
}

#[device]
impl<'a> VerticalAdvection<'a> {
    pub fn new(terms: &TracerTerms, vertical_transport: &'a Field<Cell>, limited: bool) -> Self {
        Self { vertical_transport, order: terms.vertical_order, upwind_weight: terms.upwind_weight, limited }
    }

    /// The tracer's upward flux, or with the limiter its excess over the upwind flux.
    pub fn flux(&self, c: At<Cell>, tracer: &Field<Cell>, thickness: impl Fn(At<Cell>) -> Real) -> Real {
        let (vertical_transport, above, below) = (self.vertical_transport.at(c), tracer.at(c.above()), tracer.at(c));
        let second_order = || {
            let (upper, lower) = (thickness(c.above()), thickness(c));
            vertical_transport * ((upper * below + lower * above) / (upper + lower))
        };
        let mut flux = if self.order == Order::Second {
            second_order()
        } else {
            let (far_above, far_below) = (tracer.at(c.above().above()), tracer.at(c.below()));
            let mut twelvefold = vertical_transport * (below + above).mul_add(7.0, -(far_below + far_above));
            if self.order == Order::Third {
                let third_difference = (below - above).mul_add(-3.0, far_below - far_above);
                twelvefold = (-self.upwind_weight * vertical_transport.abs()).mul_add(third_difference, twelvefold);
            }
            (c.above().is_top() | c.is_bottom()).then_or(second_order, twelvefold * (1.0 / 12.0))
        };
        if self.limited {
            flux = flux - upwind(vertical_transport, above, below);
        }
        c.is_top().select(0.0, flux)
    }
}
