//! How a variable marks its missing values and packs the others, by the NetCDF User Guide's attribute conventions.
//!
//! `valid_min` and `valid_max` are passed over, because Omega's exclude the negative values of many signed fields.

use super::{Dataset, text};
use crate::Result;
use netcdf::types::{FloatType, IntType, NcVariableType};
use netcdf::{AttributeValue, Variable};
use omega_physics::FILL;

pub(crate) struct Packing {
    /// As they are stored.
    markers: Vec<f64>,
    /// What a negative value lacks, where a format without unsigned types holds one under `_Unsigned`.
    wrap: f64,
    scale: f64,
    offset: f64,
}

impl Packing {
    pub fn of(file: &Dataset, variable: &Variable) -> Result<Self> {
        let attribute = |name| variable.attribute_value(name).and_then(std::result::Result::ok);
        let factor = |name, default| match attribute(name).map(numbers).as_deref() {
            None => Ok(default),
            Some(&[factor]) if factor.is_finite() => Ok(factor),
            Some(_) => Err(file.error(format_args!("the attribute {name} of {} is not a number", variable.name()))),
        };
        let kind = variable.vartype();
        let mut markers = attribute("_FillValue").map_or_else(|| Vec::from_iter(default_fill(&kind)), numbers);
        markers.extend(attribute("missing_value").into_iter().flat_map(numbers));
        if kind == NcVariableType::Float(FloatType::F32) {
            // A conversion to single precision often leaves the attributes in double.
            markers.iter_mut().for_each(|marker| *marker = f64::from(*marker as f32));
        }
        let is_unsigned = attribute("_Unsigned").and_then(text).is_some_and(|text| text.eq_ignore_ascii_case("true"));
        let wrap = if is_unsigned && matches!(kind, NcVariableType::Int(_)) { 1_u128 << (8 * kind.size()) } else { 0 };
        Ok(Self { markers, wrap: wrap as f64, scale: factor("scale_factor", 1.0)?, offset: factor("add_offset", 0.0)? })
    }

    /// For indices, whose marker may be the 0 that means "no neighbour".
    pub fn without_markers(self) -> Self {
        Self { markers: Vec::new(), ..self }
    }

    pub fn marks_with_nan(&self) -> bool {
        self.markers.iter().any(|marker| marker.is_nan())
    }

    /// Turns stored values into what they mean, and missing ones into [`FILL`]. NaN stays.
    pub fn unpack(&self, values: &mut [f64]) {
        let is_packed = (self.wrap, self.scale, self.offset) != (0.0, 1.0, 0.0);
        if !is_packed && self.markers.iter().all(|&marker| marker == FILL || marker.is_nan()) {
            return;
        }
        for value in values {
            if self.markers.contains(value) {
                *value = FILL;
            } else if is_packed {
                *value = (if *value < 0.0 { *value + self.wrap } else { *value }) * self.scale + self.offset;
            }
        }
    }
}

/// What the library leaves where nothing was written. Every value of a byte counts as data.
fn default_fill(kind: &NcVariableType) -> Option<f64> {
    match kind {
        NcVariableType::Int(IntType::I16) => Some((i16::MIN + 1).into()),
        NcVariableType::Int(IntType::U16) => Some(u16::MAX.into()),
        NcVariableType::Int(IntType::I32) => Some((i32::MIN + 1).into()),
        NcVariableType::Int(IntType::U32) => Some(u32::MAX.into()),
        NcVariableType::Int(IntType::I64) => Some((i64::MIN + 2) as f64),
        NcVariableType::Int(IntType::U64) => Some((u64::MAX - 1) as f64),
        NcVariableType::Float(_) => Some(FILL),
        _ => None,
    }
}

/// `missing_value` may be a list, and a number that was typed into `ncatted` may have become text.
fn numbers(value: AttributeValue) -> Vec<f64> {
    fn widen<T: Into<f64>>(values: Vec<T>) -> Vec<f64> {
        values.into_iter().map(T::into).collect()
    }
    match value {
        AttributeValue::Uchars(values) => widen(values),
        AttributeValue::Schars(values) => widen(values),
        AttributeValue::Ushorts(values) => widen(values),
        AttributeValue::Shorts(values) => widen(values),
        AttributeValue::Uints(values) => widen(values),
        AttributeValue::Ints(values) => widen(values),
        AttributeValue::Ulonglongs(values) => values.into_iter().map(|value| value as f64).collect(),
        AttributeValue::Longlongs(values) => values.into_iter().map(|value| value as f64).collect(),
        AttributeValue::Floats(values) => widen(values),
        AttributeValue::Doubles(values) => values,
        AttributeValue::Str(_) | AttributeValue::Strs(_) => {
            Vec::from_iter(text(value).and_then(|text| text.parse().ok()))
        }
        single => Vec::from_iter(f64::try_from(single)),
    }
}
