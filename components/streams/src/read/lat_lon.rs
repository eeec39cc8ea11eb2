//! Finds a variable on a latitude-longitude grid in a file as its publisher wrote it.

use super::{Dataset, text};
use crate::dimension::Shape;
use crate::{Context, Error, Result};
use netcdf::Variable;
use std::fmt::Display;
use std::path::Path;

/// How to know a variable.
pub struct Wanted {
    /// For messages.
    pub meaning: &'static str,
    /// Names and CF standard names, in any case, the most trusted first.
    pub names: &'static [&'static str],
    /// Whether the file's only variable on the grid is it, whatever its name.
    pub takes_any: bool,
}

/// What a dimension of the variable runs along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    Latitude,
    Longitude,
    Depth,
    /// Time, as a rule.
    Other,
}

/// A variable with a latitude and a longitude, and perhaps depth levels and records.
pub struct LatLonField {
    pub(super) file: Dataset,
    name: String,
    pub(super) axes: Vec<Axis>,
}

impl LatLonField {
    /// A source is a path, or `PATH:VARIABLE` to choose the variable.
    pub fn split(source: &Path) -> (&Path, Option<&str>) {
        let parts = source.to_str().filter(|_| !source.exists()).and_then(|source| source.rsplit_once(':'));
        parts.map_or((source, None), |(path, name)| (Path::new(path), Some(name)))
    }

    pub fn open(source: &Path, wanted: &Wanted) -> Result<Self> {
        let (path, chosen) = Self::split(source);
        let file = Dataset::open(path, Shape::default())?;
        let gridded = Vec::from_iter(file.file.variables().filter(|variable| {
            let axes = axes(&file, variable);
            let count = |kind| axes.iter().filter(|&&axis| axis == kind).count();
            count(Axis::Latitude) == 1 && count(Axis::Longitude) == 1 && count(Axis::Depth) <= 1
        }));
        let by_name = |name: &&str| gridded.iter().find(|variable| variable.name().eq_ignore_ascii_case(name));
        let by_standard =
            |name: &&str| gridded.iter().find(|variable| attribute(variable, "standard_name").as_deref() == Some(name));
        let found = match (chosen, &gridded[..]) {
            (_, []) if file.has("x_range") => {
                let remedy = "of ETOPO1 take the gmt4 file, or convert this one with gmt grdconvert";
                return Err(file.error(format!("it has GMT's old one-dimensional layout; {remedy}")));
            }
            (_, []) => {
                return Err(
                    file.error("no variable has latitude and longitude as dimensions, with their values in degrees")
                );
            }
            (Some(name), _) => gridded.iter().find(|variable| variable.name() == name),
            (None, [only]) if wanted.takes_any => Some(only),
            (None, _) => wanted.names.iter().find_map(|name| by_name(name).or_else(|| by_standard(name))),
        };
        let Some(variable) = found else {
            let names = Vec::from_iter(gridded.iter().map(Variable::name)).join(", ");
            let sought = chosen.unwrap_or(wanted.meaning);
            return Err(
                file.error(format!("cannot find {sought} among {names}; choose one as {}:NAME", path.display()))
            );
        };
        let (name, axes) = (variable.name(), axes(&file, variable));
        Ok(Self { file, name, axes })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn error(&self, problem: impl Display) -> Error {
        self.file.error(format_args!("{}: {problem}", self.name))
    }

    pub(super) fn variable(&self) -> Variable<'_> {
        self.file.file.variable(&self.name).expect("it was found on opening")
    }

    /// In lower case, and empty if there is none.
    pub fn attribute(&self, name: &str) -> String {
        attribute(&self.variable(), name).unwrap_or_default()
    }

    /// Whether it has one of the `names`, or the `word` in its standard name or its description.
    pub fn is_called(&self, names: &[&str], word: &str) -> bool {
        names.iter().any(|name| self.name.eq_ignore_ascii_case(name))
            || ["standard_name", "long_name"].iter().any(|name| self.attribute(name).contains(word))
    }

    /// The metres in the variable's unit, which are `unstated` if it has none.
    pub fn length_unit(&self, unstated: f64) -> Result<f64> {
        let units = self.attribute("units");
        metres(&units, unstated)
            .ok_or_else(|| self.error(format_args!("the units are \"{units}\", but must be m or km")))
    }

    /// The depth of each level in m, in the file's order. A variable without levels has none.
    pub fn depths(&self) -> Result<Vec<f64>> {
        let Some(position) = self.axes.iter().position(|&axis| axis == Axis::Depth) else { return Ok(Vec::new()) };
        let levels = self.coordinate(position);
        let units = attribute(&levels, "units").unwrap_or_default();
        let unit = metres(&units, 1.0)
            .ok_or_else(|| self.error(format_args!("its levels are in \"{units}\", but must be depths in m")))?;
        Ok(self.coordinates(position)?.into_iter().map(|level| level.abs() * unit).collect())
    }

    pub(super) fn coordinates(&self, position: usize) -> Result<Vec<f64>> {
        let variable = self.coordinate(position);
        let action = format!("cannot read {}", variable.name());
        omega_mesh::require_memory(variable.name(), 64.0 * variable.len() as f64).context(&self.file.path, &action)?;
        let values: Vec<f64> = variable.get_values(..).context(&self.file.path, action)?;
        match values.iter().find(|value| !value.is_finite()) {
            Some(value) => Err(self.file.error(format_args!("{} holds {value}", variable.name()))),
            None => Ok(values),
        }
    }

    fn coordinate(&self, position: usize) -> Variable<'_> {
        coordinate(&self.file, &self.variable().dimensions()[position].name()).expect("its axis is known from it").0
    }
}

fn attribute(variable: &Variable, name: &str) -> Option<String> {
    Some(text(variable.attribute_value(name)?.ok()?)?.to_lowercase())
}

fn metres(units: &str, unstated: f64) -> Option<f64> {
    match units.split_whitespace().next() {
        None => Some(unstated),
        Some("m" | "meter" | "meters" | "metre" | "metres") => Some(1.0),
        Some("km" | "kilometer" | "kilometers" | "kilometre" | "kilometres") => Some(1e3),
        Some("cm" | "centimeters" | "centimetres") => Some(0.01),
        Some(_) => None,
    }
}

fn axes(file: &Dataset, variable: &Variable) -> Vec<Axis> {
    let axis =
        |dimension: &netcdf::Dimension| coordinate(file, &dimension.name()).map_or(Axis::Other, |(_, axis)| axis);
    variable.dimensions().iter().map(axis).collect()
}

/// The variable that gives the places along a dimension. As a rule it has the dimension's name.
fn coordinate<'a>(file: &'a Dataset, dimension: &str) -> Option<(Variable<'a>, Axis)> {
    let candidates = file.file.variable(dimension).into_iter().chain(file.file.variables());
    candidates.filter(|variable| matches!(variable.dimensions(), [only] if only.name() == dimension)).find_map(
        |variable| {
            let [units, positive] = ["units", "positive"].map(|name| attribute(&variable, name).unwrap_or_default());
            // CF knows a latitude by any of degrees_north, degree_north, degrees_N, degree_N, degreesN and degreeN.
            let compass = units.strip_prefix("degree").map(|rest| rest.trim_start_matches(['s', '_', ' ']));
            let may_be_degrees = units.is_empty() || compass.is_some();
            let axis = match (compass, variable.name().to_lowercase().as_str()) {
                (Some("north" | "n"), _) => Axis::Latitude,
                (Some("east" | "e"), _) => Axis::Longitude,
                (_, "lat" | "latitude" | "y") if may_be_degrees => Axis::Latitude,
                (_, "lon" | "longitude" | "x") if may_be_degrees => Axis::Longitude,
                (_, "depth" | "lev" | "level" | "z") => Axis::Depth,
                _ if !positive.is_empty() => Axis::Depth,
                _ => return None,
            };
            Some((variable, axis))
        },
    )
}
