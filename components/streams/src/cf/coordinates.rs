//! What a dimension runs along, and its coordinate values (CF, chapter 4).

use super::{Dataset, Direction, Packing, Unit, Variable};
use crate::{Context, Result};
use omega_physics::{GRAVITY, is_number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coordinate {
    Latitude,
    Longitude,
    Vertical,
    Time,
}

/// The names of vertical and of time axes, for files whose attributes do not identify them.
const VERTICAL_NAMES: [&str; 10] = ["lev", "level", "levels", "z", "zlev", "zt", "z_t", "z_l", "st_ocean", "pres"];
const TIME_NAMES: [&str; 7] = ["t", "month", "months", "season", "year", "day", "record"];

impl Coordinate {
    /// The kind of a coordinate variable by its units, its standard name, `axis` or `positive`, or else by its name.
    pub fn of(variable: &Variable) -> Option<Self> {
        let (units, standard_name) = (&variable.units, variable.standard_name());
        let (axis, name) = (variable.text("axis").to_lowercase(), variable.name.to_lowercase());
        // A rotated pole has `grid_latitude`, and a projection `projection_y_coordinate`.
        let is_angle = !standard_name.contains('_') && variable.conversion_to("degree").is_ok();
        Some(match (Unit::compass(units), standard_name.as_str(), axis.as_str(), name.as_str()) {
            (_, "grid_latitude" | "grid_longitude", ..) => return None,
            (Some('n' | 's'), ..) | (_, "latitude" | "lat", ..) => Self::Latitude,
            (Some(_), ..) | (_, "longitude" | "lon", ..) => Self::Longitude,
            (_, "time", ..) | (_, _, "t", _) => Self::Time,
            _ if units.to_lowercase().contains(" since ") => Self::Time,
            (_, "sea_water_pressure", ..) | (_, _, "z", _) => Self::Vertical,
            _ if variable.direction().is_some() => Self::Vertical,
            (_, _, "y", _) | (.., "lat" | "latitude" | "y") if is_angle => Self::Latitude,
            (_, _, "x", _) | (.., "lon" | "longitude" | "x") if is_angle => Self::Longitude,
            _ if name.starts_with("depth") || VERTICAL_NAMES.contains(&name.as_str()) => Self::Vertical,
            _ if !Unit::is_unstated(units) && variable.conversion_to("Pa").is_ok() => Self::Vertical,
            _ => return None,
        })
    }
}

impl Dataset {
    /// The variable that gives the coordinates along a dimension. As a rule it has the dimension's name.
    pub(crate) fn coordinate(&self, dimension: &str) -> Option<(&Variable, Coordinate)> {
        let candidates = self.named(dimension).into_iter().chain(&self.variables);
        let mut along = candidates.filter(|variable| matches!(&variable.axes[..], [only] if only.name == dimension));
        along.find_map(|variable| Some((variable, Coordinate::of(variable).filter(|_| variable.holds_numbers())?)))
    }

    /// The kind of a dimension. That of the records may lack a coordinate variable.
    pub(crate) fn axis_kind(&self, dimension: &str) -> Option<Coordinate> {
        let name = dimension.to_lowercase();
        let is_time = self.is_unlimited(dimension) || name.contains("time") || TIME_NAMES.contains(&name.as_str());
        self.coordinate(dimension).map(|(_, kind)| kind).or(is_time.then_some(Coordinate::Time))
    }

    /// The values of a coordinate in `unit`. None may be missing.
    pub(crate) fn coordinate_values(&self, coordinate: &Variable, unit: &str) -> Result<Vec<f64>> {
        let conversion = coordinate.conversion_to(unit).map_err(|problem| self.error(problem))?;
        let (name, ranges) = (&coordinate.name, coordinate.extents());
        omega_mesh::require_memory(name, 64.0 * ranges[0].len() as f64).context(self.path(), "cannot read")?;
        let mut values = self.read_packed(coordinate, &ranges)?;
        // Its bounds are often those of another convention of longitude. xarray gives it a marker too, commonly 0.
        let mut packing = Packing { valid: None, ..self.packing(coordinate)? };
        packing.markers.retain(|&marker| marker != 0.0);
        packing.unpack(&mut values);
        conversion.apply(&mut values);
        match values.iter().find(|value| !is_number(**value)) {
            Some(value) if value.is_finite() => Err(self.error(format_args!("{name} holds a fill value"))),
            Some(value) => Err(self.error(format_args!("{name} holds {value}"))),
            None => Ok(values),
        }
    }

    /// The depth in m of each level of a vertical coordinate, which may be a depth, a height or a pressure.
    pub(crate) fn depths(&self, levels: &Variable) -> Result<Vec<f64>> {
        let refusal = |problem: &str| Err(self.error(format_args!("the levels of {} {problem}", levels.name)));
        if levels.attribute("formula_terms").is_some() || levels.standard_name().ends_with("_coordinate") {
            return refusal("follow the sea floor or the density, but must be depths");
        } else if levels.conversion_to("m").is_err() && levels.conversion_to("Pa").is_ok() {
            return Ok(self.coordinate_values(levels, "Pa")?.into_iter().map(depth_at_pressure).collect());
        }
        let values = self.coordinate_values(levels, "m")?;
        let [has_negative, has_positive] = [-1.0, 1.0].map(|sign| values.iter().any(|value| sign * value > 0.0));
        // Heights are often labelled as depths, and no level of an ocean is in the air.
        let sign = match (levels.direction(), has_negative, has_positive) {
            (Some(Direction::Up), false, true) => return refusal("are positive up, and so above the sea"),
            (None, true, true) => return refusal("have both signs, so they need the attribute positive"),
            (Some(Direction::Up), ..) | (_, true, false) => -1.0,
            _ => 1.0,
        };
        Ok(values.into_iter().map(|value| sign * value + 0.0).collect())
    }
}

/// p = g z (ρ + ½ ρ′ z), for sea water of 1027.5 kg/m³ that is compressed by ρ′ = 0.0046 kg/m⁴.
fn depth_at_pressure(pascals: f64) -> f64 {
    (0..3).fold(0.0, |depth, _| pascals / (GRAVITY * (1027.5 + 0.0023 * depth)))
}
