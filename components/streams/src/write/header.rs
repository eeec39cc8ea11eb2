//! The dimensions, variables and attributes of a file that is to be written.
//!
//! A variable has Omega's attributes, which are capitalised and have Omega's texts, and CF's, which have what CF allows.

use crate::cf::{Attribute, Axis, Variable};
use crate::dimension::{Dimension, Shape};
use crate::field::{Field, Source, Values};
use crate::names::{BOUNDS_DIMENSION, TIME, TIME_BOUNDS, mpas_name};
use crate::{Encoding, Precision};
use netcdf::AttributeValue;
use netcdf::types::{FloatType, IntType, NcVariableType};
use omega_calendar::{Calendar, Instant};
use omega_mesh::Surface;
use omega_physics::FILL;
use strum::IntoEnumIterator;

/// Readers hide what is outside `valid_min` and `valid_max`, so these exclude little but the fill value.
const LARGEST_REAL: f64 = 1e36;
const LARGEST_INTEGER: f64 = 2_147_483_646.0;
const INTEGER_FILL: f64 = -2_147_483_647.0;

const DOUBLE: NcVariableType = NcVariableType::Float(FloatType::F64);

/// Whose spelling the names in a file have.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    Omega,
    Mpas,
}

/// The file has its parts in the order in which they are added.
pub struct Header {
    pub encoding: Encoding,
    naming: Naming,
    shape: Shape,
    /// The one of length 0 is unlimited.
    pub dimensions: Vec<Axis>,
    pub variables: Vec<Variable>,
    pub attributes: Vec<Attribute>,
}

impl Header {
    /// A header with those dimensions of the `shape` that are `wanted` and not empty.
    pub fn new(encoding: Encoding, naming: Naming, shape: Shape, wanted: impl Fn(&Dimension) -> bool) -> Self {
        let (dimensions, variables, attributes) = Default::default();
        let mut header = Self { encoding, naming, shape, dimensions, variables, attributes };
        let axes = Dimension::iter().filter(wanted).map(|dimension| header.axis(dimension));
        header.dimensions = axes.filter(|axis| axis.length > 0).collect();
        header
    }

    fn axis(&self, dimension: Dimension) -> Axis {
        Axis::new(dimension.names()[usize::from(self.naming == Naming::Mpas)], self.shape.length(dimension))
    }

    /// Does nothing if there is a dimension of this name.
    pub fn add_dimension(&mut self, axis: Axis) {
        if self.dimensions.iter().all(|own| own.name != axis.name) {
            self.dimensions.push(axis);
        }
    }

    /// Does nothing if there is a global attribute of this name.
    pub fn add_attribute(&mut self, name: &str, value: impl Into<AttributeValue>) {
        if self.attributes.iter().all(|(own, _)| own != name) {
            self.attributes.push((name.into(), value.into()));
        }
    }

    /// Adds a variable for the field, with `time` as its first dimension if that is given.
    pub fn add_field(&mut self, field: &Field, time: Option<Axis>) {
        let kind = match (field.values, self.encoding.precision) {
            (Values::Integer, _) => NcVariableType::Int(IntType::I32),
            (_, Precision::Single) => NcVariableType::Float(FloatType::F32),
            (_, Precision::Double) => DOUBLE,
        };
        let name = if self.naming == Naming::Mpas { mpas_name(&field.name) } else { field.name.clone() };
        // xarray would turn the indices of a mesh file into reals if they had a fill value.
        let attributes = attributes(&name, &kind, field, [field.units, field.cf_units], self.naming == Naming::Omega);
        let axes = time.into_iter().chain(field.dimensions.iter().map(|&dimension| self.axis(dimension)));
        self.variables.push(Variable::new(name, kind, axes.collect(), attributes));
    }

    /// Adds the unlimited dimension `time` with its coordinate in seconds since `origin`, and any bounds.
    pub fn add_time(&mut self, calendar: Calendar, origin: Instant, has_bounds: bool) {
        let (time, ends) = (Axis::new(TIME, 0), Axis::new(BOUNDS_DIMENSION, 2));
        let since = format!("seconds since {:#}", calendar.date(origin));
        // A calendar without months has no date that CF could count from.
        let (cf_units, cf_name) = if calendar.has_months() { (&since[..], TIME) } else { ("s", "") };
        let field =
            Field::new(TIME, &[], "", TIME, Source::Undefined).standard(TIME, cf_name).holding(Values::NonNegative);
        // CF allows a coordinate no missing values.
        let mut attributes = attributes(TIME, &DOUBLE, &field, [&since, cf_units], false);
        attributes.push(("calendar".into(), calendar.attribute().into()));
        attributes.extend(has_bounds.then(|| ("bounds".into(), TIME_BOUNDS.into())));
        attributes.sort_by(|a, b| a.0.cmp(&b.0));
        self.variables.push(Variable::new(TIME.into(), DOUBLE, vec![time.clone()], attributes));
        if has_bounds {
            // CF gives the bounds the attributes of their coordinate.
            self.variables.push(Variable::new(TIME_BOUNDS.into(), DOUBLE, vec![time.clone(), ends.clone()], vec![]));
            self.add_dimension(ends);
        }
        self.add_dimension(time);
    }

    /// Adds MPAS's global attributes of a mesh.
    pub fn add_surface(&mut self, surface: Surface) {
        let (radius, x_period, y_period) = match surface {
            Surface::Sphere { radius } => (Some(radius), None, None),
            Surface::Plane { x_period, y_period } => (None, x_period, y_period),
        };
        let answer = |yes| if yes { "YES" } else { "NO" };
        self.add_attribute("on_a_sphere", answer(radius.is_some()));
        self.add_attribute("sphere_radius", radius.unwrap_or(0.0));
        self.add_attribute("is_periodic", answer(x_period.or(y_period).is_some()));
        self.add_attribute("x_period", x_period.unwrap_or(0.0));
        self.add_attribute("y_period", y_period.unwrap_or(0.0));
    }
}

/// The attributes of the variable `name` that holds a field, sorted by name. `units` are Omega's and CF's.
fn attributes(name: &str, kind: &NcVariableType, field: &Field, units: [&str; 2], has_fill: bool) -> Vec<Attribute> {
    let number = |value: f64| match kind {
        NcVariableType::Int(_) => AttributeValue::Int(value as i32),
        NcVariableType::Float(FloatType::F32) => AttributeValue::Float(value as f32),
        _ => AttributeValue::Double(value),
    };
    let [least, most, fill] = match field.values {
        Values::Real => [-LARGEST_REAL, LARGEST_REAL, FILL],
        Values::NonNegative => [0.0, LARGEST_REAL, FILL],
        Values::Integer => [-LARGEST_INTEGER, LARGEST_INTEGER, INTEGER_FILL],
    };
    let mut attributes = Vec::from_iter(has_fill.then(|| ("_FillValue", number(fill))));
    for (names, value) in [(["ValidMin", "valid_min"], least), (["ValidMax", "valid_max"], most)] {
        attributes.extend(names.map(|name| (name, number(value))));
    }
    for ([omega, cf], [omega_text, cf_text]) in [
        (["Name", "name"], [name; 2]),
        (["Description", "long_name"], [&field.description[..]; 2]),
        (["Units", "units"], units),
        (["StdName", "standard_name"], [field.standard_name, field.cf_name]),
    ] {
        attributes.push((omega, omega_text.into()));
        attributes.extend((!cf_text.is_empty()).then(|| (cf, cf_text.into())));
    }
    attributes.extend((!field.positive.is_empty()).then(|| ("positive", field.positive.into())));
    attributes.extend(field.averaged().map(|_| ("cell_methods", "time: mean".into())));
    attributes.sort_by_key(|&(name, _)| name);
    attributes.into_iter().map(|(name, value)| (name.into(), value)).collect()
}
