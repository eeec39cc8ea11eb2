//! Finds a variable on a latitude-longitude grid in a file as its publisher wrote it.

use super::{InputFile, ReadRules};
use crate::cf::{Conversion, Coordinate, Dataset, Variable, size};
use crate::{Error, Result};
use itertools::Itertools;
use std::fmt::Display;
use std::path::Path;

/// Words in the standard name of a quantity that is derived from another.
const DERIVED: [&str; 5] = ["anomaly", "tendency", "standard_error", "number_of_observations", "status_flag"];

/// How to recognise a variable.
pub struct VariableQuery {
    /// What messages call it.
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
