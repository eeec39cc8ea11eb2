//! The fields of the vertical grid, the state and the forcing, and the diagnostics.

use super::*;
use crate::field::{Field, PROVISIONAL, Source};
use omega_physics::{Declaration, Place, Quantity, Role, SALINITY, TEMPERATURE, declarations};

/// The fields that the model declares, in the order of the manual.
pub(crate) fn fields() -> Vec<Field> {
    declarations().iter().map(declared).collect()
}

fn declared(field: &Declaration) -> Field {
    let (source, is_by_tracer) = match field.role {
        Role::Input(values) => (Source::Input(values), false),
        Role::InputByTracer(values) => (Source::InputByTracer(values), true),
        Role::Forcing(_) => (Source::Forcing, false),
        Role::State => (Source::Model(Quantity::Named(field.name)), false),
        Role::Computed(quantity, _) => (Source::Model(quantity), false),
        Role::ComputedByTracer(quantity, _) => (Source::ModelByTracer(quantity), true),
        Role::Undefined => (Source::Undefined, false),
    };
    let dimensions: &[Dimension] = match field.place {
        Place::Layers => &[Tracers, Layers],
        Place::Cells => &[Tracers, Cells],
        Place::Edges => &[Tracers, Edges],
        Place::CellLayers => &[Tracers, Cells, Layers],
        Place::CellInterfaces => &[Tracers, Cells, Interfaces],
        Place::EdgeLayers => &[Tracers, Edges, Layers],
        Place::VertexLayers => &[Tracers, Vertices, Layers],
    };
    let &Declaration { name, description, units, standard_name, cf_units, cf_name, positive, values, groups, .. } =
        field;
    let plain = Field::new(name, &dimensions[usize::from(!is_by_tracer)..], units, description, source);
    Field { standard_name, cf_units, cf_name, positive, values, ..plain }.in_groups(groups)
}

pub(crate) fn tracer(name: &str) -> Field {
    let field = |units, description| Field::new(name, CELL_LAYER, units, description, Source::Tracer);
    let field = match name {
        TEMPERATURE => field("degree_C", "Conservative temperature")
            .standard("sea_water_conservative_temperature", "sea_water_conservative_temperature"),
        SALINITY => {
            field("g kg-1", "Absolute salinity").standard("sea_water_absolute_salinity", "sea_water_absolute_salinity")
        }
        _ => field("none", "Passive tracer").standard("none", "").cf_units(""),
    };
    field.in_groups(&["Tracers", "Restart"])
}

/// Omega does not continue with RungeKutta4 unless a restart has these, although it uses neither.
pub(crate) fn provisional_state() -> impl Iterator<Item = Field> {
    let state = fields().into_iter().filter(|field| field.is_in("State") && matches!(field.source, Source::Model(_)));
    state.map(|field| {
        let description = "Copy of the state, for Omega's RungeKutta4".into();
        Field { name: field.name + PROVISIONAL, description, groups: vec!["Restart".into()], ..field }
    })
}
