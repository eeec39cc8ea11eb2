//! The steppers that go by stages, and what all steppers share.

use crate::auxiliary::{Auxiliary, Needs};
use crate::band::Band;
use crate::exchange::Exchange;
use crate::forcing::Wind;
use crate::mixing::Mixer;
use crate::model::{Fixed, Ocean};
use crate::momentum::Momentum;
use crate::operators::Flow;
use crate::stage::Stage;
use crate::transport::bounded::Share;
use crate::transport::{BATCH, Concentration, Tracer, Transport, tracer_laplacians};
use crate::{BottomDrag, Stepper};
use exec_space::{At, Field, Output, Param, Recording, Result, Space, kernel};
use omega_mesh::Cell;

/// Each stage with, in units of Δt: the time of its state, how far it advances, τ, the interval in which the layers
/// are to reach their targets, and its weight in the whole step.
type Tableau = [(Stage, [f64; 4])];

const RUNGE_KUTTA_2: &Tableau = &[(Stage::First, [0.0, 0.5, 0.5, 0.0]), (Stage::Midpoint, [0.5, 1.0, 0.5, 1.0])];
const RUNGE_KUTTA_4: &Tableau = &[
    (Stage::First, [0.0, 0.5, 0.5, 1.0 / 6.0]),
    (Stage::Second, [0.5, 0.5, 0.5, 1.0 / 3.0]),
    (Stage::Third, [0.5, 1.0, 1.0, 1.0 / 3.0]),
    (Stage::Fourth, [1.0, 1.0 / 6.0, 1.0, 1.0 / 6.0]),
];

/// What a stage does to the thickness and the tracers.
#[derive(Clone, Copy)]
pub(crate) struct Advance {
    pub stage: Stage,
    pub time: f64,
    /// How far it goes, in s.
    pub step: f64,
    /// Its part in the fluxes of the whole step, if it has one.
    pub share: Option<Share>,
    pub is_last: bool,
}

impl Advance {
    pub fn tendency(time: f64, step: f64) -> Self {
        Self { stage: Stage::Tendency, time, step, share: None, is_last: false }
    }
}

impl Fixed {
    pub fn momentum<'a>(&'a self, flow: Flow<'a>, fields: &'a Auxiliary, time: f64) -> Momentum<'a> {
        let wind_stress = self.wind.as_ref().map(Wind::normal_stress);
        let sources = self.wave.as_ref().map(|wave| wave.at_time(time));
        Momentum { terms: self.settings.momentum, flow, fields, wind_stress, sources }
    }
}

/// What vertical mixing has to do.
#[derive(Clone, Copy)]
pub(crate) struct MixingPlan {
    velocity: bool,
    tracers: bool,
    /// The rings that the coefficients depend on, unless there is no interface.
    coefficients: Option<i32>,
}

impl MixingPlan {
    pub fn reach(self) -> i32 {
        i32::from(self.velocity) + self.coefficients.unwrap_or(0)
    }
}

impl Ocean {
    /// A whole step. On a small mesh the launches cost more than the kernels, so a step that neither depends on the
    /// time nor exchanges a halo is recorded, and repeated two steps later when the copies are in the same places.
    pub fn step_by_stages(
        &mut self,
        (space, recording): (&mut Space, &mut Option<Recording>),
        exchange: &mut Exchange,
        time: f64,
    ) -> Result {
        if let Some(recording) = recording {
            if self.fixed.settings.stepper != Stepper::RungeKutta2 {
                self.accept(exchange);
            }
            return space.replay(recording);
        }
        let is_steady = self.fixed.wave.is_none() && self.fixed.deformation.is_none() && !exchange.has_halo();
        let mut step =
            |space: &mut Space| self.take_stages(space, exchange, time).and_then(|()| self.end_step(space, exchange));
        if is_steady { space.record(step).map(|recorded| *recording = recorded) } else { step(space) }
    }

    fn take_stages(&mut self, space: &mut Space, exchange: &mut Exchange, time: f64) -> Result {
        match self.fixed.settings.stepper {
            Stepper::ForwardBackward => self.forward_backward(space, exchange, time),
            Stepper::RungeKutta2 => self.runge_kutta(space, exchange, time, RUNGE_KUTTA_2),
            Stepper::RungeKutta4 => self.runge_kutta(space, exchange, time, RUNGE_KUTTA_4),
            Stepper::SplitExplicitRK2 | Stepper::UnsplitRK2 => unreachable!("these take passes"),
        }
    }

    /// What follows the explicit terms in every stepper.
    pub fn end_step(&mut self, space: &mut Space, exchange: &mut Exchange) -> Result {
        if let Self { fixed, state, bounds: Some(bounds), .. } = self {
            bounds.apply(
                (space, exchange.fractions.as_mut()),
                (&fixed.settings, &fixed.grid),
                state.thickness.state(),
                &mut state.tracers,
            )?;
            exchange.invalidate(0);
        }
        if let Some(thickness) = &self.fixed.thickness {
            space.parallel_for(&self.fixed.grid.cells.domain, copy(thickness, self.state.thickness.state_mut()))?;
        }
        let Some(plan) = self.mixing_plan() else { return Ok(()) };
        exchange.update((space, self), plan.reach(), &|ocean, space, band| ocean.mix(space, plan, band))
    }

    fn runge_kutta(&mut self, space: &mut Space, exchange: &mut Exchange, time: f64, tableau: &Tableau) -> Result {
        let time_step = self.fixed.settings.time_step;
        for (number, &(stage, fractions)) in tableau.iter().enumerate() {
            let [elapsed, step, projection_interval, weight] = fractions.map(|fraction| fraction * time_step);
            let is_first = tableau[..number].iter().all(|(_, earlier)| earlier[3] == 0.0);
            let share = (weight != 0.0).then_some(Share { weight: Param(weight), is_first });
            let advance = Advance { stage, time: time + elapsed, step, share, is_last: number + 1 == tableau.len() };
            self.prescribe_velocity(space, time + elapsed)?;
            exchange.stage((space, self), stage, &|ocean, space, band| {
                ocean.diagnose(space, stage, projection_interval, band)?;
                if ocean.computes_velocity() {
                    ocean.advance_velocity(space, stage, [time + elapsed, step], band)?;
                }
                ocean.advance_cells(space, advance, band)
            })?;
            if stage == Stage::Fourth {
                self.accept(exchange);
            }
        }
        self.prescribe_velocity(space, time + time_step)
    }

    /// The velocity goes first, and then carries thickness and tracers. W stays that of the old velocity.
    fn forward_backward(&mut self, space: &mut Space, exchange: &mut Exchange, time: f64) -> Result {
        let time_step = self.fixed.settings.time_step;
        exchange.stage((space, self), Stage::First, &|ocean, space, band| {
            ocean.prescribe_velocity(space, time)?;
            ocean.diagnose(space, Stage::First, time_step, band)?;
            if ocean.computes_velocity() {
                ocean.advance_velocity(space, Stage::First, [time + time_step, time_step], band)?;
            }
            ocean.prescribe_velocity(space, time + time_step)?;
            let share = Some(Share::whole(time_step));
            ocean.advance_cells(
                space,
                Advance { stage: Stage::First, time, step: time_step, share, is_last: true },
                band,
            )
        })?;
        self.accept(exchange);
        Ok(())
    }

    pub fn computes_velocity(&self) -> bool {
        self.fixed.settings.prescribed.velocity.is_none()
    }

    fn accept(&mut self, exchange: &mut Exchange) {
        if self.computes_velocity() {
            self.state.velocity.accept();
        }
        self.state.swap_cells(0, 1);
        exchange.accept();
    }

    pub fn prescribe_velocity(&mut self, space: &mut Space, time: f64) -> Result {
        let Some(flow) = &self.fixed.deformation else { return Ok(()) };
        flow.impose(space, &self.fixed.grid, time, self.state.velocity.state_mut())
    }

    /// Computes the auxiliary fields that the tendencies of `stage` need on `band`.
    pub fn diagnose(&mut self, space: &mut Space, stage: Stage, projection_interval: f64, band: Band) -> Result {
        let momentum = self.computes_velocity() || stage == Stage::Tendency;
        let needs = Needs::of_tendencies(&self.fixed.settings, self.fixed.grid.layers(), momentum, projection_interval);
        self.auxiliary.evaluate(space, &self.fixed.snapshot(&self.state, stage), needs, band.further(momentum.into()))
    }

    pub fn advance_velocity(&mut self, space: &mut Space, stage: Stage, [time, step]: [f64; 2], band: Band) -> Result {
        let (fixed, (velocity, target)) = (&self.fixed, self.state.velocity.split(stage));
        let momentum = fixed.momentum(fixed.flow(self.state.thickness.current(stage), velocity), &self.auxiliary, time);
        momentum.advance(space, &target, step, band)
    }

    pub fn advance_cells(&mut self, space: &mut Space, advance: Advance, band: Band) -> Result {
        let Advance { stage, time, step, share, is_last } = advance;
        let (fixed, settings, grid) = (&self.fixed, &self.fixed.settings, &self.fixed.grid);
        let (thickness, thickness_target) = self.state.thickness.split(stage);
        let stepping = stage != Stage::Tendency;
        let (backward, is_pass) =
            (stepping && settings.stepper == Stepper::ForwardBackward, stepping && settings.takes_passes());
        let mut bounds = self.bounds.as_mut().filter(|_| stepping);
        // Forward-Backward transports with the velocity that it has just found.
        let flow =
            fixed.flow(thickness, fixed.velocity(&self.state.velocity, if backward { Stage::Second } else { stage }));
        // A pass has found the flux to carry, and so has a stage that needed it for the vorticity flux.
        let has_flux = is_pass || settings.momentum.vorticity_flux && !backward;
        let given_flux = (has_flux && settings.prescribed.velocity.is_none()).then_some(&self.auxiliary.flux);
        let flow = Flow { given_flux, ..flow };
        let transport = Transport {
            thickness_terms: settings.thickness,
            terms: &settings.tracers,
            flow,
            ascent: (grid.layers() > 1).then_some(&self.auxiliary.ascent),
            sources: fixed.wave.as_ref().map(|wave| wave.at_time(time)),
            time_step: settings.time_step,
            interpolate_with_next: backward,
            vertical_limiter: settings.tracers.vertical_limiter && bounds.is_none(),
            is_pass,
        };
        if self.state.tracers.is_empty() {
            return transport.advance(space, &thickness_target, &[], (step, true), band);
        }

        let (count, hyperdiffusion) = (self.state.tracers.len(), settings.tracers.hyperdiffusivity != 0.0);
        let size = count.div_ceil(count.div_ceil(BATCH));
        for (first, batch) in (0..).step_by(size).zip(self.state.tracers.chunks_mut(size)) {
            let values: Vec<_> = batch.iter().map(|copies| copies.current(stage)).collect();
            if hyperdiffusion {
                tracer_laplacians(
                    space,
                    grid,
                    flow.thickness,
                    &values,
                    &mut self.tracer_laplacians,
                    band.widened(1, 1),
                )?;
            }
            let laplacians = self.tracer_laplacians.iter().map(|laplacian| hyperdiffusion.then_some(laplacian));
            let waters = Vec::from_iter(
                values.iter().zip(laplacians).map(|(&values, laplacian)| Concentration { values, laplacian }),
            );
            if let Some(scheme) = &fixed.high_order {
                scheme.find_fluxes(space, &transport, &waters, &mut self.tracer_fluxes, band.widened(1, 0))?;
            }
            if let (Some(bounds), Stage::First) = (&mut bounds, stage) {
                bounds.remember(space, grid, (first, &values), band)?;
            }
            let tracers =
                batch.iter_mut().map(|copies| copies.split(stage)).enumerate().map(|(n, (values, target))| Tracer {
                    water: Concentration { values, laplacian: hyperdiffusion.then(|| &self.tracer_laplacians[n]) },
                    flux: fixed.high_order.as_ref().map(|_| &self.tracer_fluxes[n]),
                    restoring_target: fixed.restoring_targets[first + n].as_ref(),
                    target,
                });
            let mut tracers = Vec::from_iter(tracers);
            if let (Some(bounds), Some(share)) = (&mut bounds, share) {
                bounds.add(space, &transport, (first, &tracers), share, band)?;
                // The limiter ends their step.
                if is_last {
                    tracers.clear();
                }
            }
            transport.advance(space, &thickness_target, &tracers, (step, first + size >= count), band)?;
        }
        Ok(())
    }

    pub(crate) fn mixing_plan(&self) -> Option<MixingPlan> {
        let (settings, layered) = (&self.fixed.settings, self.fixed.grid.layers() > 1);
        let implicit_drag = matches!(settings.momentum.bottom_drag, Some(BottomDrag::Implicit(_)));
        let velocity = settings.mixing.velocity && self.computes_velocity() && (layered || implicit_drag);
        let tracers = settings.mixing.tracers && layered && !self.state.tracers.is_empty();
        (velocity || tracers).then_some(MixingPlan {
            velocity,
            tracers,
            coefficients: layered.then(|| settings.mixing.reach()),
        })
    }

    /// Both solves use the coefficients, α and K from before either. What they change lies too far
    /// inside `band` for the next band to read it.
    fn mix(&mut self, space: &mut Space, plan: MixingPlan, band: Band) -> Result {
        let (fixed, settings, drag) = (&self.fixed, &self.fixed.settings, self.fixed.settings.momentum.bottom_drag);
        let snapshot = fixed.snapshot(&self.state, Stage::First);
        self.auxiliary.evaluate(space, &snapshot, settings.mixing.needs(drag), band.further(plan.reach()))?;
        let mut mixer = Mixer::new(settings.mixing, &fixed.grid, self.state.thickness.state(), &mut self.auxiliary);
        if plan.coefficients.is_some() {
            mixer.find_coefficients(space, &snapshot.flow, None, band.further(plan.velocity.into()))?;
        }
        if plan.velocity {
            mixer.mix_velocity(space, self.state.velocity.state_mut(), drag, settings.time_step, band)?;
        }
        if plan.tracers {
            let tracers: Vec<_> = self.state.tracers.iter_mut().map(|copies| Output::new(copies.state_mut())).collect();
            mixer.mix_tracers(space, &tracers, settings.time_step, band)?;
        }
        Ok(())
    }
}

#[kernel]
fn copy(c: At<Cell>, from: &Field<Cell>, to: &mut Field<Cell>) {
    to.set(c, from.at(c));
}
