//! The momentum equation: a sum of terms, each in a file of its own, which one sweep over the edges evaluates.

use super::process::processes;
use super::{Diagnosis, Process};
use crate::fields::{Flow, Target};
use exec_space::{At, Backend, Column, Lanes, Param, Plan, Profile, Real, device, kernel};
use omega_mesh::Edge;

/// A process that accelerates the flow.
pub trait MomentumTerm: Process + Sync {
    /// What [`Self::at`] reads beside the process and the flow.
    type Inputs<'a>: Copy + Sync;

    /// Whether [`Self::at`] is for the top of a layer. A layer then takes the sum over its two interfaces.
    const IS_ON_INTERFACES: bool = false;

    fn inputs<'a>(&'a self, diagnosis: &mut Diagnosis<'a>) -> Self::Inputs<'a>;

    /// The term's contribution to ∂u/∂t, in m/s².
    fn at<V: Lanes, B: Backend<Value = V>>(&self, inputs: &Self::Inputs<'_>, flow: &Flow, e: At<B, Edge>) -> Real<V>;
}

/// Makes a sum of terms into a set of processes, and the kernel that adds them up in this order.
macro_rules! tendency {
    ($(+ $term:ident::$Term:ident)*) => {
        processes!(MomentumProcesses, MomentumSettings: $($term::$Term)*);

        /// The terms at one state, each with its inputs.
        #[derive(Clone, Copy)]
        pub struct Momentum<'a> {
            flow: Flow<'a>,
            $(pub $term: Option<Prepared<'a, $term::$Term>>,)*
        }

        impl<'a> Momentum<'a> {
            pub fn new(diagnosis: &mut Diagnosis<'a>) -> Self {
                let (flow, terms) = (diagnosis.state.flow, &diagnosis.ocean.momentum);
                Self { flow, $($term: terms.$term.as_ref().map(|term| (term, term.inputs(diagnosis))),)* }
            }
        }

        #[device]
        impl Momentum<'_> {
            fn sweep(&self, column: Column<Edge>, target: &Target<Edge>, step: Param) {
                $(let $term = on_interfaces(&self.$term, &self.flow, column);)*
                column.for_layers(|e| {
                    let tendency = Real::zero() $(+ in_layer(&self.$term, &self.flow, $term, e))*;
                    target.store(e, target.advance(e, step, tendency));
                });
            }
        }
    };
}

// ∂u/∂t = q F⊥ − ∇(K + gz) − α∇p + ν₂∇²u − ν₄∇⁴u − W ∂u/∂z + τ/(ρ₀h) − C_D |u| u/h
tendency! {
    + vorticity_flux::VorticityFlux
    + bernoulli_gradient::BernoulliGradient
    + pressure_gradient::PressureGradient
    + friction::LateralFriction
    + vertical_advection::VerticalAdvection
    + wind::WindStress
    + bottom_drag::ExplicitDrag
    + manufactured::WaveForce
}

type Prepared<'a, T> = (&'a T, <T as MomentumTerm>::Inputs<'a>);

/// Each interface serves the layers on both its sides, so a term on interfaces is evaluated beforehand.
#[device]
fn on_interfaces<T: MomentumTerm>(term: &Option<Prepared<T>>, flow: &Flow, column: Column<Edge>) -> Option<Profile> {
    let (term, inputs) = term.as_ref().filter(|_| T::IS_ON_INTERFACES)?;
    let profile = column.profile();
    column.for_layers(|e| profile.set(e, term.at(inputs, flow, e)));
    Some(profile)
}

/// A term that is switched off is `None`.
#[device]
fn in_layer<T: MomentumTerm>(
    term: &Option<Prepared<T>>,
    flow: &Flow,
    tops: Option<Profile>,
    e: At<Edge>,
) -> Option<Real> {
    if T::IS_ON_INTERFACES {
        return Some(tops?.at(e) + e.is_bottom().select(0.0, tops?.at(e.below())));
    }
    let (term, inputs) = term.as_ref()?;
    Some(term.at(inputs, flow, e))
}

#[kernel]
fn advance_velocity(column: Column<Edge>, momentum: &Momentum<'_>, target: &Target<'_, Edge>, step: Param) {
    momentum.sweep(column, target, step);
}

impl<'a> Momentum<'a> {
    /// Evaluates the tendency and advances the target by `step` seconds, in one sweep.
    pub fn advance(self, plan: &mut Plan<'a>, target: Target<'a, Edge>, step: f64) {
        plan.for_columns(&self.flow.grid.edges, advance_velocity(plan.keep(self), plan.keep(target), Param(step)));
    }
}
