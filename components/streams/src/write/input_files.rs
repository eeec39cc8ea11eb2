//! The files that a run starts from: a mesh under MPAS's names, and the others as Polaris lays them out for Omega.

use super::{Header, Naming, Writer};
use crate::cf::{Axis, Dataset, Role, Storage, Variable};
use crate::dimension::{Dimension, Shape};
use crate::field::{Field, Source, Values};
use crate::fields::{self, CELL, CELL_LAYER, LAYER};
use crate::names::{CUSTOM_CORIOLIS, TIME};
use crate::{Encoding, Error, Format, Precision, ReadStream, Result};
use netcdf::AttributeValue;
use omega_decomp::slabs;
use omega_mesh::{Floor, Mesh};
use omega_physics::{Input, Quantity};
use std::path::Path;

/// Omega's global attributes of a mesh. They are not copied, since MPAS's are written in their place.
const MESH_ATTRIBUTES: [&str; 6] = ["OnSphere", "SphereRadius", "IsPeriodic", "XPeriod", "YPeriod", CUSTOM_CORIOLIS];
const MPAS_TIME: &str = "Time";

pub struct MeshFile<'a> {
    pub mesh: &'a Mesh,
    /// With a sea floor, the file also serves as the vertical grid of a run.
    pub floor: Option<&'a Floor>,
    /// The command that made it.
    pub history: &'a str,
    /// The file that the mesh came from, whose other variables are copied.
    pub source: Option<&'a Dataset>,
}

/// Writes a bare mesh. It replaces any file at `path`.
pub fn write_mesh(path: &Path, mesh: &Mesh, format: Format) -> Result {
    MeshFile { mesh, floor: None, history: "", source: None }.write(path, format).map(drop)
}

impl MeshFile<'_> {
    /// Replaces any file at `path`. Returns the variables of the `source` that it cannot hold.
    pub fn write(&self, path: &Path, format: Format) -> Result<Vec<String>> {
        let (vectors, thicknesses) =
            self.floor.map(|floor| (floor_vectors(floor), floor.thicknesses())).unwrap_or_default();
        let reference =
            Field::new("RefPseudoThickness", CELL_LAYER, "m", "Thickness of the layer at rest", Source::Undefined);
        let mut fields = fields::mesh::fields();
        fields.extend(vectors.iter().map(|(field, _)| field).chain(self.floor.map(|_| &reference)).cloned());
        let shape = Shape::new(self.mesh, thicknesses.len(), 0);
        let is_used = |dimension: &Dimension| fields.iter().any(|field| field.dimensions.contains(dimension));
        let mut header = Header::new(Encoding { format, precision: Precision::Double }, Naming::Mpas, shape, is_used);
        header.add_dimension(Axis::new(MPAS_TIME, 0));
        fields.iter().for_each(|field| header.add_field(field, None));
        let attributes = [("Conventions", "MPAS"), ("mesh_spec", "1.0"), ("history", self.history)].into_iter();
        for (name, text) in attributes.chain(self.mesh.coriolis_mismatch().map(|_| (CUSTOM_CORIOLIS, "YES"))) {
            header.add_attribute(name, text);
        }
        header.add_surface(self.mesh.surface);

        let others = self.source.into_iter().flat_map(|source| source.non_mesh_variables().map(move |it| (source, it)));
        let (copied, left_out): (Vec<_>, Vec<_>) = others.partition(|(_, variable)| can_copy(variable, &shape));
        copied.iter().for_each(|(_, variable)| add_copy(&mut header, variable));
        for (name, value) in self.source.into_iter().flat_map(Dataset::attributes) {
            if !MESH_ATTRIBUTES.contains(&name.as_str()) {
                header.add_attribute(&name, classic(value));
            }
        }

        let written = Writer::publish(path, &header, |file| {
            for (field, variable) in fields.iter().zip(&header.variables) {
                let vector = vectors.iter().find(|(own, _)| own.name == field.name);
                if let Source::Mesh(values) = field.source {
                    file.put(variable, &variable.extents(), &values(self.mesh, &shape))?;
                } else if let Some((_, values)) = vector {
                    file.put(variable, &variable.extents(), values)?;
                } else if let Some(floor) = self.floor {
                    let column =
                        |&wet: &usize| thicknesses.iter().enumerate().map(move |(k, &h)| if k < wet { h } else { 0.0 });
                    for cells in slabs(floor.wet_layers.len(), thicknesses.len()) {
                        let values = Vec::from_iter(floor.wet_layers[cells.clone()].iter().flat_map(column));
                        file.put(variable, &[cells, 0..thicknesses.len()], &values)?;
                    }
                }
            }
            let mut copies = header.variables[fields.len()..].iter().zip(&copied);
            copies.try_for_each(|(variable, (source, from))| file.copy(variable, &from.extents(), source, from))
        });
        written.map_err(|fault| match self.source {
            Some(source) => Error::new(path, format!("{}, while copying {}", fault.problem, source.path().display())),
            None => fault,
        })?;
        Ok(left_out.into_iter().map(|(_, variable)| variable.name.clone()).collect())
    }
}

impl Dataset {
    /// Its variables that are no part of the horizontal mesh.
    pub fn non_mesh_variables(&self) -> impl Iterator<Item = &Variable> {
        let mesh = fields::mesh::fields();
        self.variables.iter().filter(move |it| !mesh.iter().any(|field| field.name.eq_ignore_ascii_case(&it.name)))
    }
}

/// A classic file of this `shape` cannot hold strings, an empty dimension or a `time` that is not the first. Nor can it
/// hold rows of connectivity that had another length.
fn can_copy(variable: &Variable, shape: &Shape) -> bool {
    let fits = |(position, axis): (usize, &Axis)| match Dimension::named(&axis.name) {
        Some(row @ (Dimension::CellSides | Dimension::EdgeStencil)) => axis.length == shape.length(row),
        _ if axis.role == Role::Time => position == 0,
        _ => axis.length > 0,
    };
    variable.storage != Storage::Other && variable.axes.iter().enumerate().all(fits)
}

/// Adds a variable of another file, with MPAS's names for its dimensions.
fn add_copy(header: &mut Header, variable: &Variable) {
    let mut copy = variable.clone();
    for axis in &mut copy.axes {
        let mpas = Dimension::named(&axis.name).map(|dimension| dimension.names()[1]);
        axis.name = mpas.or((axis.name == TIME).then_some(MPAS_TIME)).unwrap_or(&axis.name).into();
        header.add_dimension(axis.clone());
    }
    copy.attributes.iter_mut().for_each(|(_, value)| *value = classic(value.clone()));
    header.variables.push(copy);
}

/// The classic formats have no lists of strings.
fn classic(value: AttributeValue) -> AttributeValue {
    if let AttributeValue::Strs(texts) = value { texts.join(" ").into() } else { value }
}

/// MPAS-Ocean's variables, and the depth under Omega's name as well.
fn floor_vectors(floor: &Floor) -> Vec<(Field, Vec<f64>)> {
    let field =
        |name, dimensions, units, description| Field::new(name, dimensions, units, description, Source::Undefined);
    let bottoms = field("RefBottomDepth", LAYER, "m", "Depth of the bottom of the layer at rest").positive("down");
    let depth = |name| field(name, CELL, "m", "Depth of the sea floor, positive down").positive("down");
    let index = |name, description| field(name, CELL, "", description).holding(Values::Integer);
    let layers = floor.wet_layers.iter().map(|&layers| layers as f64).collect();
    vec![
        (bottoms, floor.bottoms.clone()),
        (index("MinLayerCell", "Top wet layer, counted from 1"), vec![1.0; floor.wet_layers.len()]),
        (index("MaxLayerCell", "Bottom wet layer, counted from 1"), layers),
        (depth("BottomDepth"), floor.depths().collect()),
        (depth("BottomGeomDepth"), floor.depths().collect()),
    ]
}

/// Writes what `stream` is to read: fields of the vertical grid, the state or the forcing. The tracers of `input` are
/// those of the run, in its order. It replaces any file that is there.
pub fn write_input(stream: &ReadStream, input: &Input) -> Result {
    let shape = Shape::new(&input.mesh, input.vertical.layers(), input.state.tracers.len());
    let is_used = |dimension: &Dimension| stream.contents.iter().any(|field| field.dimensions.contains(dimension));
    let mut header = Header::new(Encoding::default(), Naming::Omega, shape, is_used);
    for field in &stream.contents {
        let time = (!field.is_in("InitVertCoord") && field.name != "SurfacePressure").then(|| Axis::new(TIME, 1));
        time.iter().for_each(|time| header.add_dimension(time.clone()));
        header.add_field(field, time);
    }
    Writer::publish(&stream.path, &header, |file| {
        let mut variables = header.variables.iter().zip(&stream.contents);
        variables.try_for_each(|(variable, field)| file.put(variable, &variable.extents(), &values(field, input)))
    })
}

fn values(field: &Field, input: &Input) -> Vec<f64> {
    let (state, flat) = (&input.state, |array: &ndarray::Array2<f64>| Vec::from_iter(array.iter().copied()));
    match field.source {
        // The integers are layers, which count from 1 on input.
        Source::Input(values) if field.values == Values::Integer => {
            values(input).iter().map(|layer| layer + 1.0).collect()
        }
        Source::Input(values) => values(input),
        Source::Forcing => input.forcing_or_zeros(&field.name),
        Source::InputByTracer(values) => state.tracers.iter().filter_map(values).flatten().collect(),
        Source::Model(Quantity::PseudoThickness) => flat(&state.thickness),
        Source::Model(Quantity::NormalVelocity) => flat(&state.velocity),
        // The library refuses a field that the input lacks, for having no values.
        _ => state.tracer_position(&field.name).map(|tracer| flat(&state.tracers[tracer].values)).unwrap_or_default(),
    }
}
