//! Output. Each quantity depends only on the state beside it: it is that of one evaluation of the
//! tendencies with τ = Δt, or of the mixing coefficients, whatever the stepper.

mod catalogue;
mod kernels;

pub use catalogue::{declarations, needed_forcing};

use crate::Quantity;
use crate::fields::{Parts, Prognostic, Sample, Time, Update};
use crate::processes::columns::mixing::MixingCoefficients;
use crate::processes::transport::Stage;
use crate::processes::{Compute, Diagnosis, Ocean, Role};
use exec_space::{Arena, Plan, Result, Space};
use std::cell::RefCell;

/// Is shown a quantity, with its position among those that were asked for.
pub type Observer<'a> = dyn FnMut(&mut Space, usize, Sample) -> Result + 'a;

/// How a quantity is computed, and the number of its tracer. `None` if the model does not compute it.
pub fn computation(quantity: Quantity) -> Option<(Compute, usize)> {
    use Quantity::*;
    let (Tracer(n) | Del2TracerCell(n) | VertFlux(n) | LowOrderVertFlux(n) | TracerTend(n)) = quantity else {
        return declarations().iter().enumerate().find_map(|(position, field)| match field.role {
            Role::Computed(own, compute) if own == quantity => Some((compute, 0)),
            Role::State if quantity == Named(field.name) => Some((Compute::State(process_state), position)),
            _ => None,
        });
    };
    let declared = declarations().iter().find_map(|field| match field.role {
        Role::ComputedByTracer(own, compute) if own(n) == quantity => Some(compute),
        _ => None,
    });
    Some((declared.unwrap_or(Compute::State(|diagnosis, n| diagnosis.variables.tracers[n].into())), n))
}

/// That with this `position` among the declarations. It is undefined if its process is off.
fn process_state<'a>(diagnosis: &mut Diagnosis<'a>, position: usize) -> Sample<'a> {
    Sample::Cells(Parts { layers: None, flat: diagnosis.ocean.states.get(declarations()[position].name) })
}

/// Makes each of the `quantities` that the model computes a field on the space, and shows it to `observer`. Collective.
pub fn observe(
    space: &mut Space,
    ocean: &Ocean,
    state: &Prognostic,
    quantities: &[Quantity],
    time: f64,
    observer: &mut Observer,
) -> Result {
    let wanted =
        Vec::from_iter(quantities.iter().enumerate().filter_map(|(position, &it)| Some((position, computation(it)?))));
    let (time, arena, observer) = (Time::from(time), Arena::default(), RefCell::new(observer));
    let mut plan = Plan::new(&arena);
    let variables = state.variables(&plan);

    // The three kinds take turns, so that each can have the buffers of the one before.
    let mut diagnosis = Diagnosis::new(&plan, ocean, variables, time);
    diagnosis.barotropic_velocity = state.barotropic_velocity.as_ref();
    for &(position, (compute, tracer)) in &wanted {
        if let Compute::State(compute) = compute {
            let sample = compute(&mut diagnosis, tracer);
            show(&mut diagnosis.plan, &observer, position, sample);
        }
    }
    diagnosis.finish(&mut plan);

    let (mut diagnosis, mut coefficients) = (Diagnosis::new(&plan, ocean, variables, time), None);
    for &(position, (compute, _)) in &wanted {
        if let Compute::Mixing(compute) = compute {
            let coefficients = coefficients.get_or_insert_with(|| MixingCoefficients::new(&mut diagnosis, true));
            let sample = compute(&mut diagnosis, coefficients);
            show(&mut diagnosis.plan, &observer, position, sample);
        }
    }
    diagnosis.finish(&mut plan);

    let mut rates = None;
    for &(position, (compute, tracer)) in &wanted {
        if let Compute::Tendencies(compute) = compute {
            let rates = *rates.get_or_insert_with(|| {
                let (rates, step) = (variables.scratch(&plan, &ocean.grid), ocean.settings.time_step);
                let tendencies = ocean.tendencies(&mut plan, variables, time, step, true);
                if let Some(momentum) = tendencies.momentum {
                    momentum.advance(&mut plan, Update::Tendency(rates.velocity), step);
                }
                let stage = Stage { update: Update::Tendency(rates), step, weight: 0.0, is_last: false };
                tendencies.transport.advance(&mut plan, stage, None);
                rates
            });
            show(&mut plan, &observer, position, compute(rates, tracer));
        }
    }
    space.run(plan)
}

fn show<'a>(plan: &mut Plan<'a>, observer: &'a RefCell<&mut Observer>, position: usize, sample: Sample<'a>) {
    plan.call(&sample.fields(), &[], move |space| observer.borrow_mut()(space, position, sample));
}
