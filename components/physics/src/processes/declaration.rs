//! How a field is declared. Output, restarts, input and the manual follow from the declaration.

use super::Diagnosis;
use super::columns::mixing::MixingCoefficients;
use crate::fields::{Sample, Variables};
use crate::{Input, Quantity, Settings, Tracer};

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: &'static str,
    pub place: Place,
    pub description: &'static str,
    /// The units and the standard name as Omega writes them.
    pub units: &'static str,
    pub standard_name: &'static str,
    /// The units that UDUNITS parses and the name in CF's table. Each is empty if there is none.
    pub cf_units: &'static str,
    pub cf_name: &'static str,
    /// CF's direction of a height or a depth, `up` or `down`, or else empty.
    pub positive: &'static str,
    pub values: Values,
    /// A stream may name a group in place of its fields.
    pub groups: &'static [&'static str],
    pub role: Role,
    /// Whether the given settings add the field to the group `Restart`.
    pub is_saved: fn(&Settings) -> bool,
}

/// Where a field has its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Layers,
    Cells,
    Edges,
    CellLayers,
    CellInterfaces,
    EdgeLayers,
    VertexLayers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Values {
    #[default]
    Real,
    NonNegative,
    Integer,
}

/// Where a field's values come from. Arrays are flat, with the last dimension fastest.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// A part of the input that the run does not change.
    Input(fn(&Input) -> Vec<f64>),
    InputByTracer(fn(&Tracer) -> Option<Vec<f64>>),
    /// A field of the [`crate::Forcing`], and whether a model with these settings needs it.
    Forcing(fn(&Settings) -> bool),
    /// One of [`super::Ocean::states`].
    State,
    Computed(Quantity, Compute),
    ComputedByTracer(fn(usize) -> Quantity, Compute),
    /// A field of Omega that this model does not compute. It holds the fill value.
    Undefined,
}

/// What a field is computed from. The number is that of a tracer, for a field that has one part for each.
#[derive(Clone, Copy, Debug)]
pub enum Compute {
    State(for<'a> fn(&mut Diagnosis<'a>, usize) -> Sample<'a>),
    Mixing(for<'a> fn(&mut Diagnosis<'a>, &MixingCoefficients<'a>) -> Sample<'a>),
    Tendencies(for<'a> fn(Variables<'a>, usize) -> Sample<'a>),
}

impl Declaration {
    pub fn new(name: &'static str, place: Place, units: &'static str, description: &'static str, role: Role) -> Self {
        let (standard_name, cf_name, positive) = Default::default();
        let (values, groups) = (Values::Real, &[]);
        Self {
            name,
            place,
            description,
            units,
            standard_name,
            cf_units: units,
            cf_name,
            positive,
            values,
            groups,
            role,
            is_saved: |_| false,
        }
    }

    /// A field that `compute` derives from the state. A model reports it as [`Quantity::Named`].
    pub fn diagnostic(
        name: &'static str,
        place: Place,
        units: &'static str,
        description: &'static str,
        compute: for<'a> fn(&mut Diagnosis<'a>, usize) -> Sample<'a>,
    ) -> Self {
        Self::new(name, place, units, description, Role::Computed(Quantity::Named(name), Compute::State(compute)))
    }

    /// A field on cells that the stream `Forcing` gives, if the settings make it `needed`.
    pub fn forcing(
        name: &'static str,
        units: &'static str,
        description: &'static str,
        needed: fn(&Settings) -> bool,
    ) -> Self {
        Self::new(name, Place::Cells, units, description, Role::Forcing(needed)).in_groups(&["Forcing"])
    }

    /// A field on cells that a process carries from step to step, if the settings switch it on. It starts from a restart, or
    /// else at zero.
    pub fn state(
        name: &'static str,
        units: &'static str,
        description: &'static str,
        is_on: fn(&Settings) -> bool,
    ) -> Self {
        Self {
            is_saved: is_on,
            ..Self::new(name, Place::Cells, units, description, Role::State).in_groups(&["ProcessState"])
        }
    }

    /// Whether a restarted run reads this field from the restart, in addition to the thickness, the velocity and the
    /// tracers.
    pub fn is_restored(&self) -> bool {
        matches!(self.role, Role::State | Role::Computed(Quantity::NormalBarotropicVelocity, _))
    }

    /// Omega's standard name, then CF's.
    pub fn standard(self, standard_name: &'static str, cf_name: &'static str) -> Self {
        Self { standard_name, cf_name, ..self }
    }

    /// Overrides the units of a field whose units in Omega are wrong, or unknown to UDUNITS.
    pub fn cf_units(self, cf_units: &'static str) -> Self {
        Self { cf_units, ..self }
    }

    pub fn positive(self, positive: &'static str) -> Self {
        Self { positive, ..self }
    }

    pub fn non_negative(self) -> Self {
        Self { values: Values::NonNegative, ..self }
    }

    pub fn integer(self) -> Self {
        Self { values: Values::Integer, ..self }
    }

    pub fn in_groups(self, groups: &'static [&'static str]) -> Self {
        Self { groups, ..self }
    }
}
