//! A NetCDF file in memory, to be changed and saved again as a user's tools would.

use crate::folder::Folder;
use netcdf::types::{FloatType, IntType, NcVariableType};
use netcdf::{AttributeValue, Options};
use omega_mesh::{EARTH_RADIUS, generate};
use omega_physics::FILL;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

pub const DOUBLE: NcVariableType = NcVariableType::Float(FloatType::F64);
pub const SINGLE: NcVariableType = NcVariableType::Float(FloatType::F32);
pub const SHORT: NcVariableType = NcVariableType::Int(IntType::I16);
pub const INT: NcVariableType = NcVariableType::Int(IntType::I32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Cdf1,
    Cdf2,
    Cdf5,
    NetCdf4,
    ClassicModel,
    Deflated,
}

pub const FORMATS: [Format; 6] =
    [Format::Cdf1, Format::Cdf2, Format::Cdf5, Format::NetCdf4, Format::ClassicModel, Format::Deflated];

pub type Attributes = BTreeMap<String, AttributeValue>;

#[derive(Clone)]
pub struct NetCdf {
    /// The one named `time` is unlimited.
    pub dimensions: BTreeMap<String, usize>,
    pub attributes: Attributes,
    pub variables: BTreeMap<String, Variable>,
}

#[derive(Clone)]
pub struct Variable {
    pub dimensions: Vec<String>,
    pub kind: NcVariableType,
    pub attributes: Attributes,
    /// As they are stored. They are cut or repeated to fit the dimensions. A string has the codes of its letters.
    pub values: Vec<f64>,
}

/// All input in one file: 36 cells on a sphere with a coast, in three layers with bottom steps, and wind.
/// Cell 2 is dry, cell 3 has one layer, and dry points hold fill.
pub static COASTAL: LazyLock<NetCdf> = LazyLock::new(|| {
    let (mut globe, folder) = (generate::icosahedral(1, EARTH_RADIUS).unwrap(), Folder::empty());
    globe.rotate_with_earth();
    let mesh = globe.cull(|cell| globe.cells.points.latitude[cell.index()] < 1.0);
    omega_streams::write_mesh(&folder.path("mesh.nc"), &mesh, omega_streams::Format::Cdf5).unwrap();
    let mut file = NetCdf::load(&folder.path("mesh.nc"));
    file.dimensions.retain(|_, length| *length > 0);
    file.dimensions.extend([("time".into(), 1), ("nVertLevels".into(), 3)]);

    let layers = |cell: usize| [3, 0, 1, 3, 3, 2, 3, 3, 3][cell % 9];
    let wet = |value: fn(f64, f64) -> f64| {
        move |at: usize| if at % 3 < layers(at / 3) { value((at / 3) as f64, (at % 3) as f64) } else { FILL }
    };
    let state = ["time", "nCells", "nVertLevels"];
    file.add("MinLayerCell", &["nCells"], |_| 1.0).kind = INT;
    file.add("MaxLayerCell", &["nCells"], |cell| layers(cell) as f64).kind = INT;
    file.add("BottomGeomDepth", &["nCells"], |cell| 100.0 * layers(cell) as f64);
    file.add("RefPseudoThickness", &state[1..], wet(|_, _| 100.0));
    file.add("PseudoThickness", &state, wet(|cell, _| 100.0 + 0.1 * cell.sin()));
    file.add("Temperature", &state, wet(|cell, layer| 15.0 - 4.0 * layer + cell.cos()));
    file.add("Salinity", &state, wet(|cell, layer| 34.5 + 0.1 * (layer + cell.sin())));
    file.add("NormalVelocity", &["time", "nEdges", "nVertLevels"], |at| 0.1 * (at as f64).sin());
    file.add("SfcStressZonal", &state[..2], |cell| 0.1 * (cell as f64).cos());
    file.add("SfcStressMeridional", &state[..2], |_| 0.02);
    file
});

impl NetCdf {
    pub fn load(path: &Path) -> Self {
        fn attributes<'a>(all: impl Iterator<Item = netcdf::Attribute<'a>>) -> Attributes {
            all.map(|attribute| (attribute.name().into(), attribute.value().unwrap())).collect()
        }
        let file = netcdf::open(path).unwrap();
        let variable = |stored: &netcdf::Variable| Variable {
            dimensions: stored.dimensions().iter().map(|dimension| dimension.name()).collect(),
            kind: stored.vartype(),
            attributes: attributes(stored.attributes()),
            values: stored.get_values(..).unwrap(),
        };
        Self {
            dimensions: file.dimensions().map(|dimension| (dimension.name(), dimension.len())).collect(),
            attributes: attributes(file.attributes()),
            variables: file.variables().map(|stored| (stored.name(), variable(&stored))).collect(),
        }
    }

    /// It fails if the format cannot hold the contents.
    pub fn save(&self, path: &Path, format: Format) -> netcdf::Result<()> {
        let options = match format {
            Format::Cdf1 => Options::empty(),
            Format::Cdf2 => Options::_64BIT_OFFSET,
            Format::Cdf5 => Options::_64BIT_DATA,
            Format::NetCdf4 | Format::Deflated => Options::NETCDF4,
            Format::ClassicModel => Options::NETCDF4 | Options::CLASSIC,
        };
        let mut file = netcdf::create_with(path, options)?;
        for (name, &length) in &self.dimensions {
            file.add_dimension(name, if name == "time" { 0 } else { length })?;
        }
        for (name, value) in &self.attributes {
            file.add_attribute(name, value.clone())?;
        }
        for (name, Variable { dimensions, kind, attributes, .. }) in &self.variables {
            let mut variable =
                file.add_variable_with_type(name, &Vec::from_iter(dimensions.iter().map(String::as_str)), kind)?;
            if format == Format::Deflated && !dimensions.is_empty() {
                variable.set_compression(1, true)?;
            }
            attributes.iter().try_for_each(|(name, value)| variable.put_attribute(name, value.clone()).map(drop))?;
        }
        file.enddef()?;
        for (name, variable) in self.variables.iter().filter(|(_, variable)| variable.kind != NcVariableType::Char) {
            if variable.kind == NcVariableType::String {
                let text = String::from_iter(variable.values.iter().map(|&code| char::from(code as u8)));
                file.variable_mut(name).unwrap().put_string(&text, ..)?;
                continue;
            }
            let ranges = Vec::from_iter(variable.dimensions.iter().map(|name| 0..self.dimensions[name]));
            let values = variable.values.iter().copied().cycle().take(self.size(&variable.dimensions));
            file.variable_mut(name).unwrap().put_values(&Vec::from_iter(values), &ranges[..])?;
        }
        file.close()
    }

    fn size(&self, dimensions: &[String]) -> usize {
        dimensions.iter().map(|name| self.dimensions[name]).product()
    }

    /// In double precision, from a function of the position in the flat array.
    pub fn add(&mut self, name: &str, dimensions: &[&str], value: impl Fn(usize) -> f64) -> &mut Variable {
        let dimensions = Vec::from_iter(dimensions.iter().map(|&name| name.to_owned()));
        let values = (0..self.size(&dimensions)).map(value).collect();
        self.variables
            .insert(name.into(), Variable { dimensions, kind: DOUBLE, attributes: Attributes::new(), values });
        self.variable(name)
    }

    pub fn variable(&mut self, name: &str) -> &mut Variable {
        self.variables.get_mut(name).unwrap_or_else(|| panic!("no variable {name}"))
    }

    pub fn of_kind(&mut self, kind: NcVariableType) -> impl Iterator<Item = &mut Variable> {
        self.variables.values_mut().filter(move |variable| variable.kind == kind)
    }
}

impl Variable {
    /// It loses its `_FillValue`, which must have the variable's type.
    pub fn store_as(&mut self, kind: NcVariableType) -> &mut Self {
        self.attributes.remove("_FillValue");
        self.kind = kind;
        self
    }

    pub fn set(&mut self, attribute: &str, value: impl Into<AttributeValue>) -> &mut Self {
        self.attributes.insert(attribute.into(), value.into());
        self
    }

    pub fn map(&mut self, change: impl Fn(f64) -> f64) -> &mut Self {
        self.values.iter_mut().for_each(|value| *value = change(*value));
        self
    }
}

impl Folder {
    /// With this input in the place of the usual one.
    pub fn holding(input: &NetCdf, format: Format) -> Self {
        let folder = Self::new();
        input.save(&folder.path("OmegaMesh.nc"), format).unwrap();
        folder
    }
}
