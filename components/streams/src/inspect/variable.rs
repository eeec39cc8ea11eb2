//! What a file's header says of a variable.

use crate::dimension::Dimension;
use crate::field::mpas_name;
use crate::read::text;
use netcdf::types::{FloatType, NcVariableType};

/// Omega's names with those of MPAS-Ocean that no rule gives. A thickness there is geometric.
const MPAS_OCEAN: [(&str, &str); 6] = [
    ("PseudoThickness", "layerThickness"),
    ("RefPseudoThickness", "restingThickness"),
    ("BottomGeomDepth", "bottomDepth"),
    ("SshCell", "ssh"),
    ("RelVortVertex", "relativeVorticity"),
    ("GeomZInterface", "zInterface"),
];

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

    pub(super) fn of(dimension: &netcdf::Dimension) -> Self {
        match Dimension::named(&dimension.name()) {
            Some(Dimension::Cells) => Self::Cells,
            Some(Dimension::Edges) => Self::Edges,
            Some(Dimension::Vertices) => Self::Vertices,
            Some(Dimension::Layers) => Self::Layers,
            Some(Dimension::Interfaces) => Self::Interfaces,
            Some(Dimension::Tracers) => Self::Tracers,
            None if dimension.name().eq_ignore_ascii_case("time") => Self::Time,
            _ => Self::Other,
        }
    }

    /// What one of them is called.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Double,
    Single,
    Integer,
    /// They are read as their codes.
    Characters,
    /// Strings and the user-defined types of NetCDF-4, which are not read.
    Other,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// Empty if the file gives none.
    pub description: String,
    pub units: String,
    pub storage: Storage,
    pub axes: Vec<Axis>,
}

impl Variable {
    pub(super) fn of(variable: &netcdf::Variable) -> Self {
        let attribute = |names: [&str; 2]| {
            let found = names.into_iter().find_map(|name| variable.attribute_value(name)?.ok().and_then(text));
            found.unwrap_or_default()
        };
        let axis = |axis: &netcdf::Dimension| Axis { name: axis.name(), role: Role::of(axis), length: axis.len() };
        Self {
            name: variable.name(),
            description: attribute(["long_name", "Description"]),
            units: attribute(["units", "Units"]),
            storage: match variable.vartype() {
                NcVariableType::Float(FloatType::F64) => Storage::Double,
                NcVariableType::Float(FloatType::F32) => Storage::Single,
                NcVariableType::Int(_) => Storage::Integer,
                NcVariableType::Char => Storage::Characters,
                _ => Storage::Other,
            },
            axes: variable.dimensions().iter().map(axis).collect(),
        }
    }

    pub fn length(&self, role: Role) -> Option<usize> {
        self.axes.iter().find(|axis| axis.role == role).map(|axis| axis.length)
    }

    /// Cells, edges or vertices.
    pub fn place(&self) -> Option<Role> {
        Role::HORIZONTAL.into_iter().find(|&role| self.length(role).is_some())
    }

    /// How far its name is from Omega's `name`: 0 for the same, then another case or MPAS's, then a time mean of it.
    pub(super) fn remoteness(&self, name: &str) -> Option<u8> {
        let mpas = MPAS_OCEAN.iter().find(|(omega, _)| omega.eq_ignore_ascii_case(name)).map(|(_, mpas)| *mpas);
        let is_named = |own: &str| [name, mpas.unwrap_or(&mpas_name(name))].iter().any(|n| n.eq_ignore_ascii_case(own));
        let averaged = match self.name.split_once("_TimeMean") {
            Some((field, _)) => Some(field),
            None => self.name.split_once("_avg_").and_then(|(_, field)| field.rsplit('_').next()),
        };
        let tests = [self.name == name, is_named(&self.name), averaged.is_some_and(is_named)];
        (0..).zip(tests).find_map(|(remoteness, passes)| passes.then_some(remoteness))
    }
}
