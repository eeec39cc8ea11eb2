//! Finds a variable on a latitude-longitude grid in a file as its publisher wrote it, and checks that its axes are
//! the Earth's latitude and longitude. Those of a model's own grid often look like them.

use super::{InputFile, ReadRules};
use crate::cf::{Conversion, Coordinate, Dataset, Unit, Variable, size};
use crate::{Error, Result};
use itertools::Itertools;
use omega_physics::is_number;
use std::fmt::Display;
use std::path::Path;

/// Words in the standard name of a quantity that is derived from another.
const DERIVED: [&str; 5] = ["anomaly", "tendency", "standard_error", "number_of_observations", "status_flag"];

/// How to recognise a variable.
pub struct VariableQuery {
    /// The quantity's name in messages.
    pub meaning: &'static str,
    /// Names and CF standard names, in any case, the most trusted first.
    pub names: &'static [&'static str],
    /// Words of which its standard name has one, if it has a standard name. Without such words, any standard name
    /// fits, and the file's only variable on the grid is taken whatever its name.
    pub quantity: &'static [&'static str],
}

/// A variable with a latitude and a longitude, and perhaps depth levels and records.
pub struct LatLonField {
    pub(super) file: Dataset,
    pub(super) variable: Variable,
    /// What each dimension runs along. This may be unknown for a dimension of length 1.
    pub(super) axes: Vec<Option<Coordinate>>,
    pub reading: ReadRules,
}

fn axes(file: &Dataset, variable: &Variable) -> Vec<Option<Coordinate>> {
    variable.axes.iter().map(|axis| file.axis_kind(&axis.name)).collect()
}

fn find<'a>(
    file: &'a Dataset,
    wanted: &VariableQuery,
    chosen: Option<&str>,
    reading: ReadRules,
) -> Result<&'a Variable> {
    let gridded = Vec::from_iter(file.variables.iter().filter(|variable| {
        let axes = axes(file, variable);
        let count = |kind| axes.iter().filter(|&&axis| axis == Some(kind)).count();
        let is_on_grid = count(Coordinate::Latitude) == 1 && count(Coordinate::Longitude) == 1;
        is_on_grid && count(Coordinate::Vertical) <= 1 && variable.holds_numbers()
    }));
    let all = |test: &dyn Fn(&Variable) -> bool| gridded.iter().copied().filter(|found| test(found)).collect_vec();
    let matching =
        |name: &&str| [all(&|it| it.name.eq_ignore_ascii_case(name)), all(&|it| it.standard_name() == *name)];
    let is_old_gmt = gridded.is_empty() && file.named("x_range").is_some();
    let remedy = "of ETOPO1 take the gmt4 file, or convert this one with gmt grdconvert";
    refuse_if!(is_old_gmt, file, "it has GMT's old one-dimensional layout; {remedy}");
    let found = match (chosen, &gridded[..]) {
        (_, []) => refuse!(file, "no variable has latitude and longitude as dimensions, with their values in degrees"),
        (Some(name), _) => all(&|variable| variable.name == name),
        (None, [only]) if wanted.quantity.is_empty() => vec![*only],
        (None, _) => wanted.names.iter().flat_map(matching).find(|found| !found.is_empty()).unwrap_or_default(),
    };
    let (verb, among) = match found[..] {
        [only] => return Ok(only),
        [first, ..] if reading == ReadRules::FirstRelease => return Ok(first),
        [] => ("find", &gridded),
        _ => ("choose", &found),
    };
    let names = among.iter().map(|variable| &variable.name).join(", ");
    let sought = chosen.unwrap_or(wanted.meaning);
    Err(file.error(format!("cannot {verb} {sought} among {names}; choose one as {}:NAME", file.path().display())))
}

/// How many rows of a two-dimensional coordinate are compared with the axis.
const ROWS: usize = 40;
/// The share of their points that may be more than a step off, as where longitudes were interpolated across their jump.
const OUTLIERS: f64 = 0.02;
/// A model's grid that goes north of this latitude, in degrees, has its poles moved onto land.
const ARCTIC: f64 = 80.0;

impl LatLonField {
    /// A source is a path, or `PATH:VARIABLE` to choose the variable.
    pub fn split(source: &Path) -> (&Path, Option<&str>) {
        let parts = source.to_str().filter(|_| !source.exists()).and_then(|source| source.rsplit_once(':'));
        parts.map_or((source, None), |(path, name)| (Path::new(path), Some(name)))
    }

    pub fn open<'a>(source: impl Into<InputFile<'a>>, wanted: &VariableQuery) -> Result<Self> {
        let InputFile { path, reading } = source.into();
        let (path, chosen) = Self::split(path);
        let mut file = Dataset::open(path)?;
        reading.restrict_map(&mut file);
        let variable = find(&file, wanted, chosen, reading)?.clone();
        let field = Self { axes: axes(&file, &variable), file, variable, reading };
        if reading == ReadRules::Present {
            field.require_meaning(wanted)?;
            field.require_geographic()?;
        }
        Ok(field)
    }

    /// Refuses a variable that is of another quantity, or that has a dimension of an unknown kind.
    fn require_meaning(&self, wanted: &VariableQuery) -> Result {
        let name = self.variable.standard_name();
        let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let is_wanted = has_any(wanted.quantity) && !name.starts_with("air_") && !has_any(&DERIVED);
        // A single word is a model's own name and not CF's, so it fits any quantity.
        let is_other = name.contains('_') && !wanted.quantity.is_empty() && !is_wanted;
        refuse_if!(is_other, self, "its standard name is {name}, which is not {}", wanted.meaning);
        let unknown = self.variable.axes.iter().zip(&self.axes).find(|(axis, kind)| kind.is_none() && axis.length > 1);
        let Some((axis, _)) = unknown else { return Ok(()) };
        let advice = "give that a coordinate whose attribute axis is Z or T";
        Err(self.error(format!("nothing says what its dimension {} is; {advice}", axis.name)))
    }

    /// How many values it has.
    pub(super) fn size(&self) -> usize {
        size(&self.variable.extents())
    }

    pub fn name(&self) -> &str {
        &self.variable.name
    }

    pub fn error(&self, problem: impl Display) -> Error {
        self.file.error(format_args!("{}: {problem}", self.name()))
    }

    pub(super) fn has_name(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name().eq_ignore_ascii_case(name))
    }

    pub(super) fn conversion_to(&self, unit: &str) -> Result<Conversion> {
        self.variable.conversion_to(unit).map_err(|problem| self.file.error(problem))
    }

    /// The depth of each level in m, in the file's order. A variable without levels has none.
    pub fn depths(&self) -> Result<Vec<f64>> {
        self.coordinate(Coordinate::Vertical).map_or(Ok(Vec::new()), |(_, levels)| self.file.depths(levels))
    }

    /// The position of a dimension of this kind, and its coordinate variable.
    pub(super) fn coordinate(&self, kind: Coordinate) -> Option<(usize, &Variable)> {
        let position = self.axes.iter().position(|&axis| axis == Some(kind))?;
        Some((position, self.file.coordinate(&self.variable.axes[position].name)?.0))
    }

    /// The [coordinates](Self::coordinate) of latitude and of longitude.
    pub(super) fn horizontal_axes(&self) -> [(usize, &Variable); 2] {
        [Coordinate::Latitude, Coordinate::Longitude].map(|kind| self.coordinate(kind).expect("the variable has both"))
    }

    fn require_geographic(&self) -> Result {
        let [(north, latitudes), (east, longitudes)] = self.horizontal_axes();
        let description = latitudes.description.to_lowercase();
        let has_compass = Unit::compass(&latitudes.units).is_some();
        let is_rotated = latitudes.name.eq_ignore_ascii_case("rlat") || description.contains("rotated");
        let is_true = !is_rotated && (has_compass || latitudes.standard_name() == "latitude");

        // CF's long form of the attribute has a colon after the name of each mapping.
        let named = self.variable.text("grid_mapping");
        let mappings = named.split([' ', ':']).filter_map(|name| self.file.named(name));
        let mut mappings = mappings.map(|mapping| mapping.text("grid_mapping_name").to_lowercase());
        if let Some(name) = mappings.find(|name| !["", "latitude_longitude"].contains(&name.as_str())) {
            let is_projected = !is_true || name.starts_with("rotated");
            refuse_if!(is_projected, self, "its grid is {name}, by its grid_mapping; regrid it first");
        }
        refuse_if!(is_rotated, self, "its grid is rotated, by its axis {}; regrid it first", latitudes.name);

        let [rows, columns] = [north, east].map(|position| &self.variable.axes[position]);
        let is_on_grid = |angles: &&Variable| matches!(&angles.axes[..], [a, b] if [a, b] == [rows, columns] || [b, a] == [rows, columns]);
        let mut is_confirmed = false;
        for angles in self.file.variables.iter().filter(is_on_grid) {
            let axis = match angle_of(angles) {
                Some(Coordinate::Latitude) => latitudes,
                Some(Coordinate::Longitude) => longitudes,
                _ => continue,
            };
            let (follows, [own, nominal]) = (self.follows(angles, axis)?, [&angles.name, &axis.name]);
            refuse_if!(!follows, self, "its grid is curvilinear, since {own} is not {nominal}; regrid it first");
            is_confirmed = true;
        }
        let is_nominal = description.contains("nominal") && !is_confirmed;
        if is_nominal && self.file.coordinate_values(latitudes, "degree")?.iter().any(|&latitude| latitude > ARCTIC) {
            refuse!(self, "its grid is tripolar, since {} is only a nominal latitude; regrid it first", latitudes.name);
        }
        Ok(())
    }

    /// Whether the two-dimensional `angles` are those of the `axis`, to within its widest step.
    fn follows(&self, angles: &Variable, axis: &Variable) -> Result<bool> {
        let apart = |a: f64, b: f64| ((a - b + 180.0).rem_euclid(360.0) - 180.0).abs();
        let nominal = self.file.coordinate_values(axis, "degree")?;
        let step = nominal.windows(2).map(|pair| apart(pair[0], pair[1])).fold(0.0, f64::max);
        let conversion = angles.conversion_to("degree").map_err(|problem| self.file.error(problem))?;
        let (rows, along_rows) = (angles.axes[0].length, angles.axes[0] == axis.axes[0]);
        let (mut outliers, mut all) = (0.0, 0.0);
        for row in (0..rows).rev().step_by(rows.div_ceil(ROWS).max(1)) {
            let found = self.file.read(angles, &[row..row + 1, 0..angles.axes[1].length])?;
            for (column, angle) in found.into_iter().enumerate().filter(|&(_, angle)| is_number(angle)) {
                let expected = nominal[if along_rows { row } else { column }];
                (outliers, all) = (outliers + f64::from(apart(conversion.of(angle), expected) > step), all + 1.0);
            }
        }
        Ok(outliers <= OUTLIERS * all)
    }
}

/// Whether a variable holds latitudes or longitudes, as do MOM's `geolat` and NEMO's `nav_lon`, whose unit may be plain degrees.
fn angle_of(angles: &Variable) -> Option<Coordinate> {
    let (name, is_in_degrees) = (angles.name.to_lowercase(), angles.units.to_lowercase().starts_with("deg"));
    let names = [("lat", Coordinate::Latitude), ("lon", Coordinate::Longitude)];
    let by_name = names.into_iter().find(|(part, _)| is_in_degrees && name.contains(part)).map(|(_, kind)| kind);
    let is_angle = angles.holds_numbers() && angles.conversion_to("degree").is_ok();
    Coordinate::of(angles).or(by_name).filter(|_| is_angle)
}
