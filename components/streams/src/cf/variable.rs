//! What a file's header says of a variable.

use super::dataset::readable;
use super::{Conversion, Unit};
use crate::dimension::Dimension;
use crate::names::mpas_name;
use netcdf::AttributeValue;
use netcdf::types::{FloatType, NcVariableType};
use std::ops::Range;

/// Omega's names and MPAS-Ocean's, where [`mpas_name`] cannot derive them. MPAS-Ocean's thicknesses are geometric.
const MPAS_OCEAN: [(&str, &str); 8] = [
    ("PseudoThickness", "layerThickness"),
    ("RefPseudoThickness", "restingThickness"),
    ("BottomGeomDepth", "bottomDepth"),
    ("SshCell", "ssh"),
    ("RelVortVertex", "relativeVorticity"),
    ("GeomZInterface", "zInterface"),
    ("SfcStressZonal", "windStressZonal"),
    ("SfcStressMeridional", "windStressMeridional"),
];

pub type Attribute = (String, AttributeValue);

/// What a dimension counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Time,
    Cells,
    Edges,
    Vertices,
    Layers,
    Interfaces,
    Tracers,
    Other,
}

impl Role {
    pub const HORIZONTAL: [Self; 3] = [Self::Cells, Self::Edges, Self::Vertices];

    /// The singular noun that messages use.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Time => "record",
            Self::Cells => "cell",
            Self::Edges => "edge",
            Self::Vertices => "vertex",
            Self::Layers => "layer",
            Self::Interfaces => "interface",
            Self::Tracers => "tracer",
            Self::Other => "entry",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    pub name: String,
    pub role: Role,
    pub length: usize,
}

impl Axis {
    pub(crate) fn new(name: &str, length: usize) -> Self {
        let role = match Dimension::named(name) {
            Some(Dimension::Cells) => Role::Cells,
            Some(Dimension::Edges) => Role::Edges,
            Some(Dimension::Vertices) => Role::Vertices,
            Some(Dimension::Layers) => Role::Layers,
            Some(Dimension::Interfaces) => Role::Interfaces,
            Some(Dimension::Tracers) => Role::Tracers,
            None if name.eq_ignore_ascii_case("time") => Role::Time,
            _ => Role::Other,
        };
        Self { name: name.into(), role, length }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Double,
    Single,
    Integer,
    /// Text, which is read as the code of each byte.
    Characters,
    /// Strings and the user-defined types of NetCDF-4, which are not read as numbers.
    Other,
}

/// Which way a height, a depth or a flux counts as positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

impl Direction {
    /// The direction that a CF standard name implies, as `depth` does.
    pub fn of_standard_name(name: &str) -> Option<Self> {
        name.split('_').find_map(|word| match word {
            "depth" | "downward" => Some(Self::Down),
            "height" | "altitude" | "elevation" | "upward" => Some(Self::Up),
            _ => None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// Empty if the file gives none.
    pub description: String,
    /// CF's `units`, or else Omega's `Units`.
    pub units: String,
    pub storage: Storage,
    pub axes: Vec<Axis>,
    pub(crate) kind: NcVariableType,
    pub(crate) attributes: Vec<Attribute>,
}

impl Variable {
    pub(super) fn of(variable: &netcdf::Variable) -> Self {
        let axes = variable.dimensions().iter().map(|axis| Axis::new(&axis.name(), axis.len()));
        Self::new(variable.name(), variable.vartype(), axes.collect(), readable(variable.attributes()).collect())
    }

    pub(crate) fn new(name: String, kind: NcVariableType, axes: Vec<Axis>, attributes: Vec<Attribute>) -> Self {
        let storage = match kind {
            NcVariableType::Float(FloatType::F64) => Storage::Double,
            NcVariableType::Float(FloatType::F32) => Storage::Single,
            NcVariableType::Int(_) => Storage::Integer,
            NcVariableType::Char => Storage::Characters,
            _ => Storage::Other,
        };
        let bare = Self { name, description: String::new(), units: String::new(), storage, axes, kind, attributes };
        let first = |names: &[&str]| names.iter().map(|name| bare.text(name)).find(|text| !text.is_empty());
        let (description, units) = (first(&["long_name", "Description"]), first(&["units", "Units", "UNITS", "unit"]));
        Self { description: description.unwrap_or_default(), units: units.unwrap_or_default(), ..bare }
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&AttributeValue> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// An attribute as text, or empty. A unit such as 0.001 may have been stored as a number.
    pub(crate) fn text(&self, name: &str) -> String {
        match self.attribute(name).cloned() {
            Some(AttributeValue::Float(number)) => number.to_string(),
            Some(value) => text(value.clone()).or(f64::try_from(value).ok().map(|n| n.to_string())).unwrap_or_default(),
            None => String::new(),
        }
    }

    /// The CF standard name in lower case. It is empty if the file only says that it has none, as those that come from GRIB do.
    pub(crate) fn standard_name(&self) -> String {
        Some(self.text("standard_name").to_lowercase()).filter(|name| !Unit::is_unstated(name)).unwrap_or_default()
    }

    pub fn holds_numbers(&self) -> bool {
        !matches!(self.storage, Storage::Characters | Storage::Other)
    }

    /// The conversion from its own unit to `unit`. A variable that states none is in `unit` already.
    pub(crate) fn conversion_to(&self, unit: &str) -> Result<Conversion, String> {
        let (Self { name, units, .. }, omegas) = (self, self.text("Units"));
        let convert = |from: &str| {
            if Unit::is_unstated(from) || from == unit {
                return Ok(Conversion::NONE);
            }
            let refusal = |why| format!("the units of {name} are \"{from}\", which cannot be {why} {unit}");
            let own = Unit::parse(from).ok_or_else(|| refusal("understood; it needs those of"))?;
            Unit::parse(unit).and_then(|unit| own.conversion_to(unit)).ok_or_else(|| refusal("converted to"))
        };
        let conversion = convert(units)?;
        if Unit::is_unstated(&omegas) || convert(&omegas) == Ok(conversion) {
            return Ok(conversion);
        }
        Err(format!("{name} has the units \"{units}\" but the Units \"{omegas}\"; remove the wrong attribute"))
    }

    /// Its direction by `positive`, or else by the standard name, or else by a remark in the units or the description.
    pub(crate) fn direction(&self) -> Option<Direction> {
        let positive = self.text("positive").to_lowercase();
        let remarks = format!("{} {}", self.units, self.description).to_lowercase().replace("positive=", "positive ");
        let said = |test: &dyn Fn(&str, &str) -> bool| match (test("up", " above "), test("down", " below ")) {
            (true, false) => Some(Direction::Up),
            (false, true) => Some(Direction::Down),
            _ => None,
        };
        said(&|way, _| positive.starts_with(way))
            .or_else(|| Direction::of_standard_name(&self.standard_name()))
            .or_else(|| said(&|way, _| remarks.contains(&format!("positive {way}"))))
            .or_else(|| said(&|_, side| self.units.to_lowercase().contains(side)))
    }

    /// Which of the `words` its standard name has, or else its description.
    pub(crate) fn described_as<T: Copy>(&self, words: &[(&str, T)]) -> Option<T> {
        let found = |text: String| words.iter().find(|(word, _)| text.contains(word)).map(|&(_, meaning)| meaning);
        found(self.standard_name()).or_else(|| found(self.description.to_lowercase()))
    }

    pub fn length(&self, role: Role) -> Option<usize> {
        self.axes.iter().find(|axis| axis.role == role).map(|axis| axis.length)
    }

    /// The hyperslab of the whole variable.
    pub(crate) fn extents(&self) -> Vec<Range<usize>> {
        self.axes.iter().map(|axis| 0..axis.length).collect()
    }

    /// The hyperslab of one record.
    pub fn record(&self, index: usize) -> Vec<Range<usize>> {
        self.axes.iter().map(|axis| if axis.role == Role::Time { index..index + 1 } else { 0..axis.length }).collect()
    }

    /// Layers or interfaces, if it has either.
    pub fn vertical(&self) -> Option<Role> {
        [Role::Layers, Role::Interfaces].into_iter().find(|&role| self.length(role).is_some())
    }

    /// Cells, edges or vertices, if it is on the mesh.
    pub fn place(&self) -> Option<Role> {
        Role::HORIZONTAL.into_iter().find(|&role| self.length(role).is_some())
    }

    /// How well its name matches Omega's `name`: 0 for the same, 1 for another case or MPAS's, and 2 for a time mean.
    pub(crate) fn name_rank(&self, name: &str) -> Option<usize> {
        let mpas = MPAS_OCEAN.iter().find(|(omega, _)| omega.eq_ignore_ascii_case(name)).map(|(_, mpas)| *mpas);
        let is_named = |own: &str| [name, mpas.unwrap_or(&mpas_name(name))].iter().any(|n| n.eq_ignore_ascii_case(own));
        let averaged = match self.name.split_once("_TimeMean") {
            Some((field, _)) => Some(field),
            None => self.name.split_once("_avg_").and_then(|(_, field)| field.rsplit('_').next()),
        };
        [self.name == name, is_named(&self.name), averaged.is_some_and(is_named)].iter().position(|&passes| passes)
    }
}

/// The text of an attribute, without the blanks and nulls that Fortran and C leave at its end.
pub fn text(value: AttributeValue) -> Option<String> {
    let text = match value {
        AttributeValue::Str(text) => text,
        AttributeValue::Strs(mut texts) if texts.len() == 1 => texts.remove(0),
        _ => return None,
    };
    Some(text.trim_matches([' ', '\0']).to_owned())
}
