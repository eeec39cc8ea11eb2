//! The attributes of variables. Omega's, which are capitalised, have Omega's texts. CF's have what CF allows.

use crate::field::{Field, Source, Values};
use netcdf::types::{FloatType, NcVariableType};
use netcdf::{AttributeValue, VariableMut};
use omega_calendar::{Calendar, Instant};
use omega_physics::FILL;

pub const CONVENTIONS: (&str, &str) = ("Conventions", "CF-1.8");

/// Readers hide what is outside `valid_min` and `valid_max`, so these exclude little but the fill value.
const LARGEST_REAL: f64 = 1e36;
const LARGEST_INTEGER: f64 = 2_147_483_646.0;
const INTEGER_FILL: f64 = -2_147_483_647.0;

type Attributes = Vec<(&'static str, AttributeValue)>;

pub fn describe(variable: &mut VariableMut, field: &Field) -> netcdf::Result<()> {
    let attributes = of_field(variable, field, [field.units, field.cf_units]);
    put(variable, attributes)
}

/// Without a fill value, for which xarray would turn the indices of a mesh file into reals.
pub fn describe_whole(variable: &mut VariableMut, field: &Field) -> netcdf::Result<()> {
    let mut attributes = of_field(variable, field, [field.units, field.cf_units]);
    attributes.retain(|&(name, _)| name != "_FillValue");
    put(variable, attributes)
}

/// The variable of its `bounds` has no attributes, since CF gives it those of this one.
pub fn describe_time(
    variable: &mut VariableMut,
    calendar: Calendar,
    origin: Instant,
    bounds: Option<&str>,
) -> netcdf::Result<()> {
    let since = format!("seconds since {:#}", calendar.date(origin));
    // A calendar without months has no date that CF could count from.
    let (cf_units, cf_name) = if calendar.has_months() { (&since[..], "time") } else { ("s", "") };
    let field = Field::new("time", &[], "", "time", Source::Undefined).standard("time", cf_name).non_negative();
    let mut attributes = of_field(variable, &field, [&since, cf_units]);
    // CF allows a coordinate no missing values.
    attributes.retain(|&(name, _)| name != "_FillValue");
    attributes.push(("calendar", calendar.attribute().into()));
    attributes.extend(bounds.map(|name| ("bounds", name.into())));
    put(variable, attributes)
}

/// `units` are Omega's and CF's.
fn of_field(variable: &VariableMut, field: &Field, units: [&str; 2]) -> Attributes {
    let number = |value: f64| match variable.vartype() {
        NcVariableType::Int(_) => AttributeValue::Int(value as i32),
        NcVariableType::Float(FloatType::F32) => AttributeValue::Float(value as f32),
        _ => AttributeValue::Double(value),
    };
    let [least, most, fill] = match field.values {
        Values::Real => [-LARGEST_REAL, LARGEST_REAL, FILL],
        Values::NonNegative => [0.0, LARGEST_REAL, FILL],
        Values::Integer => [-LARGEST_INTEGER, LARGEST_INTEGER, INTEGER_FILL],
    };
    let mut attributes = vec![("_FillValue", number(fill))];
    for (names, value) in [(["ValidMin", "valid_min"], least), (["ValidMax", "valid_max"], most)] {
        attributes.extend(names.map(|name| (name, number(value))));
    }
    for ([omega, cf], [omega_text, cf_text]) in [
        (["Name", "name"], [&variable.name()[..]; 2]),
        (["Description", "long_name"], [&field.description[..]; 2]),
        (["Units", "units"], units),
        (["StdName", "standard_name"], [field.standard_name, field.cf_name]),
    ] {
        attributes.push((omega, omega_text.into()));
        attributes.extend((!cf_text.is_empty()).then(|| (cf, cf_text.into())));
    }
    attributes.extend((!field.positive.is_empty()).then(|| ("positive", field.positive.into())));
    attributes.extend(field.averaged().map(|_| ("cell_methods", "time: mean".into())));
    attributes
}

fn put(variable: &mut VariableMut, mut attributes: Attributes) -> netcdf::Result<()> {
    attributes.sort_by_key(|&(name, _)| name);
    attributes.into_iter().try_for_each(|(name, value)| variable.put_attribute(name, value).map(drop))
}
