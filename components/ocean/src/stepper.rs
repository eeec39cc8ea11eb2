//! The time steppers. None carries anything from step to step but h, u and the tracers.

use crate::auxiliary::Needs;
use crate::mixing::Mixer;
use crate::model::Ocean;
use crate::momentum::Momentum;
use crate::stage::{Copies, Stage};
use crate::transport::{BATCH, Tracer, Transport, tracer_laplacians};
use crate::{BottomDrag, Stepper};
use exec_space::{At, Field, Output, Result, Space, kernel};
use omega_mesh::Cell;

/// Each stage with, in units of Δt: the time of its state, how far it advances, and τ, the
/// interval in which the layers are to reach their targets.
type Tableau = [(Stage, [f64; 3])];

const RUNGE_KUTTA_2: &Tableau = &[(Stage::First, [0.0, 0.5, 0.5]), (Stage::Midpoint, [0.5, 1.0, 0.5])];
const RUNGE_KUTTA_4: &Tableau = &[
    (Stage::First, [0.0, 0.5, 0.5]),
    (Stage::Second, [0.5, 0.5, 0.5]),
    (Stage::Third, [0.5, 1.0, 1.0]),
    (Stage::Fourth, [1.0, 1.0 / 6.0, 1.0]),
];

impl Ocean {
    pub fn step(&mut self, space: &mut Space, time: f64) -> Result {
        match self.fixed.settings.stepper {
            Stepper::ForwardBackward => self.forward_backward(space, time)?,
            Stepper::RungeKutta2 => self.runge_kutta(space, time, RUNGE_KUTTA_2)?,
            Stepper::RungeKutta4 => self.runge_kutta(space, time, RUNGE_KUTTA_4)?,
        }
        if let Some(thickness) = &self.fixed.thickness {
            space.parallel_for(&self.fixed.grid.cells.domain, copy(thickness, self.state.thickness.state_mut()))?;
        }
        self.mix(space)
    }

    fn runge_kutta(&mut self, space: &mut Space, time: f64, tableau: &Tableau) -> Result {
        let time_step = self.fixed.settings.time_step;
        for &(stage, fractions) in tableau {
            let [elapsed, step, projection_interval] = fractions.map(|fraction| fraction * time_step);
            self.prescribe_velocity(space, time + elapsed)?;
            self.diagnose(space, stage, projection_interval)?;
            if self.computes_velocity() {
                self.advance_velocity(space, stage, time + elapsed, step)?;
            }
            self.advance_cells(space, stage, time + elapsed, step)?;
            if stage == Stage::Fourth {
                self.accept_velocity();
                self.accept_cells();
            }
        }
        self.prescribe_velocity(space, time + time_step)
    }

    /// The velocity goes first, and then carries thickness and tracers. W stays that of the old velocity.
    fn forward_backward(&mut self, space: &mut Space, time: f64) -> Result {
        let time_step = self.fixed.settings.time_step;
        self.prescribe_velocity(space, time)?;
        self.diagnose(space, Stage::First, time_step)?;
        if self.computes_velocity() {
            self.advance_velocity(space, Stage::First, time + time_step, time_step)?;
        }
        self.accept_velocity();
        self.prescribe_velocity(space, time + time_step)?;
        self.advance_cells(space, Stage::First, time, time_step)?;
        self.accept_cells();
        Ok(())
    }

    fn computes_velocity(&self) -> bool {
        self.fixed.settings.prescribed.velocity.is_none()
    }

    fn accept_velocity(&mut self) {
        if self.computes_velocity() {
            self.state.velocity.accept();
        }
    }

    fn accept_cells(&mut self) {
        self.state.thickness.accept();
        self.state.tracers.iter_mut().for_each(Copies::accept);
    }

    fn prescribe_velocity(&mut self, space: &mut Space, time: f64) -> Result {
        let Some(flow) = &self.fixed.deformation else { return Ok(()) };
        flow.impose(space, &self.fixed.grid, time, self.state.velocity.state_mut())
    }

    /// Computes the auxiliary fields that the tendencies of `stage` need.
    pub fn diagnose(&mut self, space: &mut Space, stage: Stage, projection_interval: f64) -> Result {
        let momentum = self.computes_velocity() || stage == Stage::Tendency;
        let needs = Needs::of_tendencies(&self.fixed.settings, self.fixed.grid.layers(), momentum, projection_interval);
        self.auxiliary.evaluate(space, &self.fixed.snapshot(&self.state, stage), needs)
    }

    pub fn advance_velocity(&mut self, space: &mut Space, stage: Stage, time: f64, step: f64) -> Result {
        let (fixed, (velocity, target)) = (&self.fixed, self.state.velocity.split(stage));
        let momentum = Momentum {
            terms: fixed.settings.momentum,
            flow: fixed.flow(self.state.thickness.current(stage), velocity),
            fields: &self.auxiliary,
            wind_stress: fixed.wind_stress.as_ref(),
            sources: fixed.wave.as_ref().map(|wave| wave.at_time(time)),
        };
        momentum.advance(space, &target, step)
    }

    pub fn advance_cells(&mut self, space: &mut Space, stage: Stage, time: f64, step: f64) -> Result {
        let (fixed, settings, grid) = (&self.fixed, &self.fixed.settings, &self.fixed.grid);
        let (thickness, thickness_target) = self.state.thickness.split(stage);
        let flow = fixed.flow(thickness, fixed.velocity(&self.state.velocity, stage));
        let transport = Transport {
            thickness_terms: settings.thickness,
            terms: &settings.tracers,
            flow,
            ascent: (grid.layers() > 1).then_some(&self.auxiliary.ascent),
            sources: fixed.wave.as_ref().map(|wave| wave.at_time(time)),
            time_step: settings.time_step,
            interpolate_with_next: settings.stepper == Stepper::ForwardBackward && stage != Stage::Tendency,
        };
        if self.state.tracers.is_empty() {
            return transport.advance(space, &thickness_target, &[], step, true);
        }

        let (count, hyperdiffusion) = (self.state.tracers.len(), settings.tracers.hyperdiffusivity != 0.0);
        let size = count.div_ceil(count.div_ceil(BATCH));
        for (first, batch) in (0..).step_by(size).zip(self.state.tracers.chunks_mut(size)) {
            let values: Vec<_> = batch.iter().map(|copies| copies.current(stage)).collect();
            if hyperdiffusion {
                tracer_laplacians(space, grid, flow.thickness, &values, &mut self.tracer_laplacians)?;
            }
            if let Some(scheme) = &fixed.high_order {
                scheme.interpolate(space, (grid, flow.velocity), &values, &mut self.tracers_on_edges)?;
            }
            let tracers =
                batch.iter_mut().map(|copies| copies.split(stage)).enumerate().map(|(n, (values, target))| Tracer {
                    values,
                    on_edges: fixed.high_order.as_ref().map(|_| &self.tracers_on_edges[n]),
                    laplacian: hyperdiffusion.then(|| &self.tracer_laplacians[n]),
                    restoring_target: fixed.restoring_targets[first + n].as_ref(),
                    target,
                });
            transport.advance(space, &thickness_target, &tracers.collect::<Vec<_>>(), step, first + size >= count)?;
        }
        Ok(())
    }

    /// Both solves use the coefficients, α and K from before either.
    fn mix(&mut self, space: &mut Space) -> Result {
        let (fixed, settings) = (&self.fixed, &self.fixed.settings);
        let (drag, layered) = (settings.momentum.bottom_drag, fixed.grid.layers() > 1);
        let implicit_drag = matches!(drag, Some(BottomDrag::Implicit(_)));
        let velocity = settings.mixing.velocity && self.computes_velocity() && (layered || implicit_drag);
        let tracers = settings.mixing.tracers && layered && !self.state.tracers.is_empty();
        if !velocity && !tracers {
            return Ok(());
        }
        let snapshot = fixed.snapshot(&self.state, Stage::First);
        self.auxiliary.evaluate(space, &snapshot, settings.mixing.needs(settings.eos, drag))?;
        let mut mixer = Mixer::new(settings.mixing, &fixed.grid, self.state.thickness.state(), &mut self.auxiliary);
        if layered {
            mixer.find_coefficients(space, &snapshot, None)?;
        }
        if velocity {
            mixer.mix_velocity(space, self.state.velocity.state_mut(), drag, settings.time_step)?;
        }
        if tracers {
            let tracers: Vec<_> = self.state.tracers.iter_mut().map(|copies| Output::new(copies.state_mut())).collect();
            mixer.mix_tracers(space, &tracers, settings.time_step)?;
        }
        Ok(())
    }
}

#[kernel]
fn copy(c: At<Cell>, from: &Field<Cell>, to: &mut Field<Cell>) {
    to.set(c, from.at(c));
}
