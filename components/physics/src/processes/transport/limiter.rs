//! Flux-corrected transport in the vertical (Zalesak 1979).
//!
//! The upwind flux makes no new extremum. To it is added as much of the high-order flux's excess
//! as keeps each layer within the range of its neighbours over one forward step.

use super::vertical::upwind;
use exec_space::{At, Column, Field, Profile, Real, device};
use omega_mesh::Cell;

/// ε: smaller changes of a tracer are left to the upwind flux.
const SMALL: f64 = 1e-10;

pub struct Limiter<'a> {
    vertical_transport: &'a Field<Cell>,
    /// The provisional thickness h*.
    thickness: Profile,
    time_step: f64,
    /// The fractions of the excess flux that a layer can take in and give out.
    intake: Profile,
    release: Profile,
}

/// `room / demand`, within 0 and 1.
#[device]
pub(super) fn fraction(room: Real, demand: Real) -> Real {
    room.lt(demand).then_or(|| (room / demand).max(0.0).min(1.0), 1.0)
}

#[device]
impl<'a> Limiter<'a> {
    pub fn new(column: Column<Cell>, vertical_transport: &'a Field<Cell>, thickness: Profile, time_step: f64) -> Self {
        Self { vertical_transport, thickness, time_step, intake: column.profile(), release: column.profile() }
    }

    /// Adds to `tendency` what the upwind flux and the allowed part of the `excess` bring into each layer.
    pub fn add_convergence(&self, column: Column<Cell>, tracer: &Field<Cell>, excess: Profile, tendency: Profile) {
        column.for_layers(|c| {
            let own = tracer.at(c);
            let above = c.is_top().select(own, tracer.at(c.above()));
            let below = c.is_bottom().select(own, tracer.at(c.below()));
            let (top, bottom) =
                (self.vertical_transport.at(c), c.is_bottom().select(0.0, self.vertical_transport.at(c.below())));
            let convergence = upwind(bottom, own, below) - upwind(top, above, own);
            tendency.set(c, tendency.at(c) + convergence);

            // The layer's thickness and content after a step of the upwind flux.
            let thickness = (bottom - top).mul_add(self.time_step, self.thickness.at(c));
            let content = convergence.mul_add(self.time_step, own * self.thickness.at(c));
            let (leaving, entering) = (excess.at(c), c.is_bottom().select(0.0, excess.at(c.below())));
            let gain = (entering.max(0.0) - leaving.min(0.0)).mul_add(self.time_step, SMALL * thickness);
            let loss = (leaving.max(0.0) - entering.min(0.0)).mul_add(self.time_step, SMALL * thickness);
            self.intake.set(c, fraction(own.max(above).max(below) * thickness - content, gain));
            self.release.set(c, fraction(content - own.min(above).min(below) * thickness, loss));
        });
        column.for_layers(|c| {
            let leaving = c.is_top().select(0.0, self.allowed(c, excess));
            let entering = c.is_bottom().select(0.0, self.allowed(c.below(), excess));
            tendency.set(c, tendency.at(c) + (entering - leaving));
        });
    }

    /// The part of the excess at the top of a layer that both sides allow.
    fn allowed(&self, c: At<Cell>, excess: Profile) -> Real {
        let (intake, release, flux) = (self.intake, self.release, excess.at(c));
        flux * flux.gt(0.0).select(release.at(c).min(intake.at(c.above())), release.at(c.above()).min(intake.at(c)))
    }
}
