//! The equations of thickness and tracers:
//!
//! ```text
//! ∂h/∂t    = −∇·(ĥu)   − δW
//! ∂(hφ)/∂t = −∇·(ĥu φ) − δ(Wφ) + κ₂ ∇·(h∇φ) − κ₄ ∇²∇·(h∇φ) + restoring
//! ```
//!
//! where δ is the value at a layer's top less that at its bottom.

pub mod bounded;
pub mod correction;
pub mod high_order;
mod horizontal;
mod limiter;
mod quadratic;
pub mod vertical;

use crate::band::Band;
use crate::manufactured::Sources;
use crate::operators::Flow;
use crate::stage::{Mass, Target};
use crate::{ThicknessTerms, TracerTerms};
use exec_space::{At, Column, Field, Flat, Param, Real, Result, Space, device, kernel};
use limiter::Limiter;
use omega_mesh::{Cell, Edge};
use vertical::VerticalAdvection;

pub use horizontal::{Concentration, tracer_laplacians};

/// The most tracers in one sweep. They share the loads of the flow, and each takes registers and arguments.
pub const BATCH: usize = 6;

pub struct Transport<'a> {
    pub thickness_terms: ThicknessTerms,
    pub terms: &'a TracerTerms,
    pub flow: Flow<'a>,
    /// W, if it is needed and there is more than one layer.
    pub ascent: Option<&'a Field<Cell>>,
    pub sources: Option<Sources<'a>>,
    /// Δt, the whole step.
    pub time_step: f64,
    /// Whether, without the limiter, tracers are taken to interfaces with the thickness that this stage gives.
    pub interpolate_with_next: bool,
    /// Whether the vertical flux is limited in this stage.
    pub vertical_limiter: bool,
    /// Whether the stage is a pass, which goes from time n towards a whole step, even if it is stored halfway.
    pub is_pass: bool,
}

/// One tracer's part in a sweep.
pub struct Tracer<'a> {
    pub water: Concentration<'a>,
    /// Its horizontal flux, which above second order is found beforehand.
    pub flux: Option<&'a Field<Edge>>,
    pub restoring_target: Option<&'a Flat<Cell>>,
    pub target: Target<'a, Cell>,
}

#[device]
impl Transport<'_> {
    /// ∂h/∂t, given ∇·(ĥu).
    fn thickness_tendency(&self, c: At<Cell>, outflow: Real) -> Real {
        Real::zero()
            + self.thickness_terms.horizontal_advection.then(|| -outflow)
            + self.vertical_inflow(c)
            + self.manufactured_source(c)
    }

    /// −δW
    fn vertical_inflow(&self, c: At<Cell>) -> Option<Real> {
        let ascent = self.ascent.filter(|_| self.thickness_terms.vertical_advection)?;
        Some(vertical::convergence(c, |c| ascent.at(c)))
    }

    fn manufactured_source(&self, c: At<Cell>) -> Option<Real> {
        Some(self.sources.as_ref()?.thickness(c))
    }

    /// V_p (φ_target − φ) in the top layer.
    fn restoring(&self, c: At<Cell>, tracer: &Tracer) -> Option<Real> {
        let (target, piston_velocity) = (tracer.restoring_target?, self.terms.restoring.as_ref()?.piston_velocity);
        Some(c.is_top().select(piston_velocity * (target.at(c) - tracer.water.values.at(c)), 0.0))
    }
}

/// The thickness is stored only by the `last` batch, since a stage may overwrite what the others need.
#[kernel]
fn advance_cells(
    column: Column<Cell>,
    transport: &Transport<'_>,
    thickness: &Target<'_, Cell>,
    tracers: &[Tracer<'_>],
    step: Param,
    last: bool,
) {
    let Transport { terms, flow, time_step, vertical_limiter, is_pass, .. } = *transport;
    let ascent = transport.ascent.filter(|_| terms.vertical_advection && !tracers.is_empty());
    // ∂h/∂t, each tracer's ∂(hφ)/∂t so far, and the thickness that vertical advection sees.
    let (growth, advecting) = (column.profile(), column.profile());
    let mut tendencies = [growth; BATCH];
    for tendency in &mut tendencies[..tracers.len()] {
        *tendency = column.profile();
    }

    column.for_layers(|c| {
        let mut sums = [Real::zero(); BATCH + 1];
        horizontal::exchange(transport, tracers, c, &mut sums);
        for (n, tracer) in tracers.iter().enumerate() {
            tendencies[n].set(c, sums[n] + transport.restoring(c, tracer));
        }
        let (outflow, own) = (sums[BATCH], flow.thickness.at(c));
        let tendency = transport.thickness_tendency(c, outflow);
        growth.set(c, tendency);
        if ascent.is_some() {
            let unlimited = if transport.interpolate_with_next { tendency.mul_add(step, own) } else { own };
            let start = if is_pass { thickness.start(c) } else { own };
            advecting
                .set(c, if vertical_limiter { vertical::provisional(start, outflow, time_step) } else { unlimited });
        }
    });

    if let Some(ascent) = ascent {
        let advection = VerticalAdvection::new(terms, ascent, vertical_limiter);
        let flux = column.profile();
        let limiter = vertical_limiter.then(|| Limiter::new(column, ascent, advecting, time_step));
        for (tracer, &tendency) in tracers.iter().zip(&tendencies) {
            column.for_layers(|c| flux.set(c, advection.flux(c, tracer.water.values, |c| advecting.at(c))));
            match &limiter {
                Some(limiter) => limiter.add_convergence(column, tracer.water.values, flux, tendency),
                None => {
                    column.for_layers(|c| tendency.set(c, tendency.at(c) + vertical::convergence(c, |c| flux.at(c))))
                }
            }
        }
    }

    column.for_layers(|c| {
        let advanced = thickness.advance(c, step, growth.at(c));
        let whole = is_pass.then(|| growth.at(c).mul_add(time_step, thickness.start(c)));
        let mass = Mass::new(thickness, step, advanced, whole);
        for (Tracer { target, .. }, tendency) in tracers.iter().zip(&tendencies) {
            target.store(c, target.advance_content(c, &mass, tendency.at(c)));
        }
        if last {
            thickness.store(c, advanced);
        }
    });
}

impl Transport<'_> {
    /// Evaluates the tendencies of at most [`BATCH`] tracers and moves their targets on by `step`
    /// seconds, in one sweep. The `last` batch, which may be empty, moves the thickness on too.
    pub fn advance(
        &self,
        space: &mut Space,
        thickness: &Target<Cell>,
        tracers: &[Tracer],
        (step, last): (f64, bool),
        band: Band,
    ) -> Result {
        space.for_columns(self.flow.grid.cells.within(band), advance_cells(self, thickness, tracers, Param(step), last))
    }
}
