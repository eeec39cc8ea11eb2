//! The sources of thickness and of tracers: a sum of terms, each in a file of its own, which the transport adds.

use super::Process;
use super::process::processes;
use crate::fields::Time;
use exec_space::{At, Backend, Field, Lanes, Real, device};
use omega_mesh::Cell;

/// A process that adds water or tracers. Each of its parts is `None` unless it has one.
pub trait Source: Process + Sync {
    /// What it derives from the time.
    type Inputs: Copy + Sync;

    /// Whether it has a [`Self::thickness`] and a [`Self::column_thickness`].
    const ADDS_WATER: bool = false;

    fn inputs(&self, time: Time) -> Self::Inputs;

    /// Its part of ∂h/∂t, in m/s.
    fn thickness<V: Lanes, B: Backend<Value = V>>(&self, _inputs: Self::Inputs, _c: At<B, Cell>) -> Option<Real<V>> {
        None
    }

    /// The sum of that over a column, for the barotropic step. It can read only flat fields.
    fn column_thickness<V: Lanes, B: Backend<Value = V>>(
        &self,
        _inputs: Self::Inputs,
        _c: At<B, Cell>,
    ) -> Option<Real<V>> {
        None
    }

    /// Its part of ∂(hφ)/∂t in the top layer, for the tracer φ with this number.
    fn surface_flux<V: Lanes, B: Backend<Value = V>>(
        &self,
        _inputs: Self::Inputs,
        _number: usize,
        _tracer: &Field<Cell>,
        _c: At<B, Cell>,
    ) -> Option<Real<V>> {
        None
    }
}

/// Makes a sum of terms into a set of processes, and the functions that add them up in this order.
macro_rules! sources {
    ($(+ $term:ident::$Term:ident)*) => {
        processes!(SourceProcesses, SourceSettings: $($term::$Term)*);

        /// The terms at one time, each with its inputs.
        #[derive(Clone, Copy)]
        pub struct Sources<'a> {
            $($term: Option<(&'a $term::$Term, <$term::$Term as Source>::Inputs)>,)*
        }

        impl SourceProcesses {
            pub fn at(&self, time: Time) -> Sources<'_> {
                Sources { $($term: self.$term.as_ref().map(|term| (term, term.inputs(time))),)* }
            }

            pub fn add_water(&self) -> bool {
                $(self.$term.is_some() && $term::$Term::ADDS_WATER)||*
            }
        }

        #[device]
        impl Sources<'_> {
            pub fn thickness(&self, c: At<Cell>) -> Option<Real> {
                let mut sum = None;
                $(if let Some((term, inputs)) = self.$term { sum = add(sum, term.thickness(inputs, c)); })*
                sum
            }

            pub fn column_thickness(&self, c: At<Cell>) -> Option<Real> {
                let mut sum = None;
                $(if let Some((term, inputs)) = self.$term { sum = add(sum, term.column_thickness(inputs, c)); })*
                sum
            }

            /// Zero below the top layer.
            pub fn surface_flux(&self, number: usize, tracer: &Field<Cell>, c: At<Cell>) -> Option<Real> {
                let mut sum = None;
                $(if let Some((term, inputs)) = self.$term { sum = add(sum, term.surface_flux(inputs, number, tracer, c)); })*
                Some(c.is_top().select(sum?, 0.0))
            }
        }
    };
}

sources! {
    + restoring::SurfaceRestoring
    + manufactured::WaveInflow
}

#[device]
fn add(sum: Option<Real>, term: Option<Real>) -> Option<Real> {
    if let Some(sum) = sum { Some(sum + term) } else { term }
}
