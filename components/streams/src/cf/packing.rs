//! How a variable marks its missing values and packs the others, by the NetCDF User Guide's attribute conventions.

use super::{Storage, Variable, text};
use netcdf::AttributeValue;
use netcdf::types::{IntType, NcVariableType};
use omega_physics::FILL;

pub(crate) struct Packing {
    /// The markers of missing values, as they are stored.
    pub markers: Vec<f64>,
    /// The least and the greatest value that is not missing, after `wrap` and before `scale`.
    pub valid: Option<[f64; 2]>,
    /// What is added to a negative value, where a format without unsigned types holds one under `_Unsigned`.
    pub wrap: f64,
    /// The step between packed integers.
    pub scale: f64,
    pub offset: f64,
}

impl Packing {
    pub fn of(variable: &Variable) -> Result<Self, String> {
        let attribute = |name| variable.attribute(name).cloned();
        let factor = |name, default| match attribute(name).map(numbers).as_deref() {
            None => Ok(default),
            Some(&[factor]) if factor.is_finite() => Ok(factor),
            Some(_) => Err(format!("the attribute {name} of {} is not a number", variable.name)),
        };
        let (scale, offset) = (factor("scale_factor", 1.0)?, factor("add_offset", 0.0)?);
        let is_integer = variable.storage == Storage::Integer;
        let is_unsigned = is_integer && variable.text("_Unsigned").eq_ignore_ascii_case("true");
        let wrap = if is_unsigned { (1_u128 << (8 * variable.kind.size())) as f64 } else { 0.0 };
        // A conversion to single precision often leaves the attributes in double.
        let rounded = |value: f64| if variable.storage == Storage::Single { f64::from(value as f32) } else { value };
        // Beside packed integers, a real attribute is in the unpacked unit.
        let stored = |name| {
            use AttributeValue::{Double, Doubles, Float, Floats};
            let is_real = matches!(variable.attribute(name), Some(Float(_) | Floats(_) | Double(_) | Doubles(_)));
            attribute(name).into_iter().flat_map(numbers).map(move |value| match value {
                _ if is_real && is_integer => ((value - offset) / scale).round(),
                ..0.0 => rounded(value + wrap),
                _ => rounded(value),
            })
        };

        let unwritten = default_fill(&variable.kind).filter(|_| !is_unsigned);
        let mut markers = attribute("_FillValue").map_or_else(|| Vec::from_iter(unwritten), numbers);
        markers.extend(attribute("missing_value").into_iter().flat_map(numbers).chain(stored("missing_value")));
        for marker in &mut markers {
            *marker = rounded(*marker - if *marker >= wrap / 2.0 { wrap } else { 0.0 });
        }

        let ends = match Vec::from_iter(stored("valid_range"))[..] {
            [one, other] => [Some(one.min(other)), Some(one.max(other))],
            _ => ["valid_min", "valid_max"].map(|name| stored(name).next()),
        };
        // Omega's bounds, which come with `ValidMin` and `ValidMax`, exclude the negative values of many signed fields.
        let has_bounds = ends != [None; 2] && attribute("ValidMin").is_none() && ends[0] != Some(f64::MIN_POSITIVE);
        let valid = has_bounds.then(|| [ends[0].unwrap_or(f64::NEG_INFINITY), ends[1].unwrap_or(f64::INFINITY)]);
        Ok(Self { markers, valid, wrap, scale, offset })
    }

    /// Turns stored values into what they mean, and missing ones into [`FILL`]. NaN stays unless it is a marker.
    pub fn unpack(&self, values: &mut [f64]) {
        let is_packed = (self.wrap, self.scale, self.offset) != (0.0, 1.0, 0.0);
        if !is_packed && self.valid.is_none() && self.markers.iter().all(|&marker| marker == FILL) {
            return;
        }
        let marks_with_nan = self.markers.iter().any(|marker| marker.is_nan());
        let [least, most] = self.valid.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
        for value in values {
            let whole = if *value < 0.0 { *value + self.wrap } else { *value };
            if self.markers.contains(value) || whole < least || whole > most || marks_with_nan && value.is_nan() {
                *value = FILL;
            } else if is_packed {
                *value = whole * self.scale + self.offset;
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
    macro_rules! with_lists {
        ($($list:ident),*) => {
            match value {
                $(AttributeValue::$list(values) => values.into_iter().map(|value| value as f64).collect(),)*
                single => Vec::from_iter(f64::try_from(single.clone()).ok().or_else(|| text(single)?.parse().ok())),
            }
        };
    }
    with_lists!(Uchars, Schars, Ushorts, Shorts, Uints, Ints, Ulonglongs, Longlongs, Floats, Doubles)
}
