//! The equations of thickness and tracers:
//!
//! ```text
//! ∂h/∂t    = −∇·(ĥu)   − δW + sources
//! ∂(hφ)/∂t = −∇·(ĥu φ) − δ(Wφ) + κ₂ ∇·(h∇φ) − κ₄ ∇²∇·(h∇φ) + sources
//! ```
//!
//! where δ is the value at a layer's top less that at its bottom.

mod bounded;
mod correction;
mod high_order;
mod horizontal;
mod limiter;
mod quadratic;
pub mod terms;
pub mod vertical;

pub use bounded::FluxSums;
pub use correction::StepTransport;
pub(super) use high_order::HighOrder;
pub use horizontal::tracer_laplacians;
pub use terms::{Order, ThicknessTerms, TracerTerms};

use super::sources::Sources;
use super::{Diagnosis, Ocean};
use crate::fields::{Flow, Mass, Target, Update, Variables};
use exec_space::{At, Column, Field, Param, Plan, Real, device, kernel};
use horizontal::Concentration;
use limiter::Limiter;
use omega_mesh::{Cell, Edge};
use vertical::VerticalAdvection;

/// The most tracers in one sweep. They share the loads of the flow, and each takes registers and arguments.
pub const BATCH: usize = 6;

/// The tendencies of the thickness and the tracers at one state.
#[derive(Clone, Copy)]
pub struct Transport<'a> {
    pub ocean: &'a Ocean,
    pub tracers: &'a [&'a Field<Cell>],
    pub thickness_terms: ThicknessTerms,
    pub terms: &'a TracerTerms,
    pub flow: Flow<'a>,
    /// W, if it is needed and there is more than one layer.
    pub vertical_transport: Option<&'a Field<Cell>>,
    pub sources: Sources<'a>,
    /// Δt, the whole step.
    pub time_step: f64,
    /// Whether, without the limiter, tracers are interpolated to interfaces with this stage's updated thickness.
    pub interpolates_with_next: bool,
    /// Whether the vertical flux is limited in this stage.
    pub vertical_limiter: bool,
    /// Whether the stage is a two-pass stepper's pass, which aims at a whole step from time n even if stored halfway.
    pub is_pass: bool,
}

/// What a stage of a step does with the tendencies.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub update: Update<Variables<'a>>,
    /// The length of the stage, in s.
    pub step: f64,
    /// The stage's weight in the fluxes of the whole step, in s.
    pub weight: f64,
    pub is_last: bool,
}

/// One tracer's arguments in a sweep.
#[derive(Clone, Copy)]
struct Tracer<'a> {
    pub number: usize,
    pub water: Concentration<'a>,
    /// The horizontal flux, which is precomputed at third and fourth order.
    pub flux: Option<&'a Field<Edge>>,
    pub target: Target<'a, Cell>,
}

#[device]
impl Transport<'_> {
    /// ∂h/∂t, given ∇·(ĥu).
    fn thickness_tendency(&self, c: At<Cell>, outflow: Real) -> Real {
        Real::zero()
            + self.thickness_terms.horizontal_advection.then(|| -outflow)
            + self.vertical_inflow(c)
            + self.sources.thickness(c)
    }

    /// −δW
    fn vertical_inflow(&self, c: At<Cell>) -> Option<Real> {
        let vertical_transport = self.vertical_transport.filter(|_| self.thickness_terms.vertical_advection)?;
        Some(vertical::convergence(c, |c| vertical_transport.at(c)))
    }

    fn surface_flux(&self, c: At<Cell>, tracer: &Tracer) -> Option<Real> {
        self.sources.surface_flux(tracer.number, tracer.water.values, c)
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
    let vertical_transport = transport.vertical_transport.filter(|_| terms.vertical_advection && !tracers.is_empty());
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
            tendencies[n].set(c, sums[n] + transport.surface_flux(c, tracer));
        }
        let (outflow, own) = (sums[BATCH], flow.thickness.at(c));
        let tendency = transport.thickness_tendency(c, outflow);
        growth.set(c, tendency);
        if vertical_transport.is_some() {
            let unlimited = if transport.interpolates_with_next { tendency.mul_add(step, own) } else { own };
            let start = if is_pass { thickness.start(c) } else { own };
            advecting
                .set(c, if vertical_limiter { vertical::provisional(start, outflow, time_step) } else { unlimited });
        }
    });

    if let Some(vertical_transport) = vertical_transport {
        let advection = VerticalAdvection::new(terms, vertical_transport, vertical_limiter);
        let flux = column.profile();
        let limiter = vertical_limiter.then(|| Limiter::new(column, vertical_transport, advecting, time_step));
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

impl<'a> Transport<'a> {
    pub fn new(diagnosis: &mut Diagnosis<'a>) -> Self {
        let (ocean, settings) = (diagnosis.ocean, &diagnosis.ocean.settings);
        let is_vertical =
            (settings.thickness.vertical_advection || settings.tracers.vertical_advection) && ocean.grid.layers() > 1;
        Self {
            ocean,
            tracers: diagnosis.variables.tracers,
            thickness_terms: settings.thickness,
            terms: &settings.tracers,
            flow: diagnosis.state.flow,
            vertical_transport: is_vertical.then(|| diagnosis.vertical_transport()),
            sources: ocean.sources.at(diagnosis.time),
            time_step: settings.time_step,
            interpolates_with_next: false,
            vertical_limiter: settings.tracers.vertical_limiter,
            is_pass: false,
        }
    }

    /// Makes the stage's update of the thickness and the tracers, in one sweep for each [`BATCH`] of them. With
    /// `flux_sums` the tracers are bounded: each stage adds its fluxes, and the last ends their step from those.
    pub fn advance(self, plan: &mut Plan<'a>, stage: Stage<'a>, mut flux_sums: Option<&mut FluxSums<'a>>) {
        let (grid, count, is_bounded) = (self.flow.grid, self.tracers.len(), flux_sums.is_some());
        let this = plan.keep(Self { vertical_limiter: self.vertical_limiter && !is_bounded, ..self });
        let thickness = plan.keep(stage.update.target(|variables| variables.thickness));
        // Bounded tracers keep their values of the start of the step until its end.
        let update = match stage.update {
            Update::Blend { start, first: next, .. } if is_bounded => Update::Euler { start, next },
            update => update,
        };
        let batches = count.div_ceil(BATCH).max(1);
        for number in 0..batches {
            let size = count.div_ceil(batches);
            let batch = (number * size).min(count)..((number + 1) * size).min(count);
            let mut tracers = this.prepare_tracers(plan, batch.clone(), update);
            if let Some(sums) = &mut flux_sums {
                sums.add(plan, this, batch.start, tracers, stage.weight);
                tracers = if stage.is_last { &[] } else { tracers };
            }
            let is_last = number + 1 == batches;
            plan.for_columns(&grid.cells, advance_cells(this, thickness, tracers, Param(stage.step), is_last));
        }
        if let Some(sums) = flux_sums {
            sums.end_stage(plan, self.ocean, stage);
        }
    }

    /// Adds the launches that a `batch` of the tracers needs before their sweep.
    fn prepare_tracers(
        &'a self,
        plan: &mut Plan<'a>,
        batch: std::ops::Range<usize>,
        update: Update<Variables<'a>>,
    ) -> &'a [Tracer<'a>] {
        let values = &self.tracers[batch.clone()];
        let laplacians = (self.terms.hyperdiffusivity != 0.0).then(|| tracer_laplacians(plan, &self.flow, values));
        let water = |(n, &values)| Concentration { values, laplacian: laplacians.map(|all: &[_]| all[n]) };
        let waters = plan.keep_all(values.iter().enumerate().map(water));
        let fluxes = self.ocean.high_order.as_ref().map(|scheme| scheme.fluxes(plan, self, waters));
        plan.keep_all(batch.zip(waters).enumerate().map(|(n, (tracer, &water))| Tracer {
            number: tracer,
            water,
            flux: fluxes.map(|all| all[n]),
            target: update.target(|variables| variables.tracers[tracer]),
        }))
    }
}
