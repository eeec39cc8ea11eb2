//! A mesh file, under MPAS's names and in double precision.

use super::carried::carry;
use super::layout::{Layout, close};
use super::{Encoding, Format, Precision};
use crate::cf::Archive;
use crate::dimension::Shape;
use crate::drafts::Draft;
use crate::field::{Field, Source};
use crate::fields::{self, CELL, CELL_LAYER, LAYER};
use crate::{CUSTOM_CORIOLIS, Context, Result};
use omega_decomp::slabs;
use omega_mesh::{Floor, Mesh};
use std::path::Path;

pub struct MeshFile<'a> {
    pub mesh: &'a Mesh,
    /// With it, the file also serves as the vertical grid of a run.
    pub floor: Option<&'a Floor>,
    /// The command that made it.
    pub history: &'a str,
    /// The file that the mesh came from, whose other variables are copied.
    pub source: Option<&'a Archive>,
}

/// Writes a bare mesh. It replaces any file at `path`.
pub fn write_mesh(path: &Path, mesh: &Mesh, format: Format) -> Result {
    MeshFile { mesh, floor: None, history: "", source: None }.write(path, format).map(drop)
}

impl MeshFile<'_> {
    /// It replaces any file at `path`. Returns the variables of the `source` that it cannot hold.
    pub fn write(&self, path: &Path, format: Format) -> Result<Vec<String>> {
        let draft = Draft::new(path).context(path, "cannot write")?;
        self.write_in_place(draft.path(), format).map_err(crate::hdf5::with_cause).context(path, "cannot write")?;
        let left_out = self.source.map(|source| carry(source, draft.path(), &Shape::new(self.mesh, 0, 0)));
        let left_out = left_out.transpose()?.unwrap_or_default();
        crate::classic::trim(draft.path()).context(path, "cannot write")?;
        draft.publish().context(path, "cannot write").map(|()| left_out)
    }

    fn write_in_place(&self, path: &Path, format: Format) -> netcdf::Result<()> {
        let (vectors, thicknesses) =
            self.floor.map(|floor| (floor_vectors(floor), floor.thicknesses())).unwrap_or_default();
        let reference =
            Field::new("RefPseudoThickness", CELL_LAYER, "m", "Thickness of the layer at rest", Source::Undefined);
        let mut fields = fields::mesh::fields();
        fields.extend(vectors.iter().map(|(field, _)| field).chain(self.floor.map(|_| &reference)).cloned());
        let (shape, encoding) =
            (Shape::new(self.mesh, thicknesses.len(), 0), Encoding { format, precision: Precision::Double });
        let layout = Layout { fields: &fields, shape, encoding, time: None };

        let attributes = [("Conventions", "MPAS"), ("mesh_spec", "1.0"), ("history", self.history)].into_iter();
        let attributes = attributes.chain(self.mesh.foreign_rotation().map(|_| (CUSTOM_CORIOLIS, "YES")));
        let attributes = Vec::from_iter(attributes.map(|(name, text)| (name, text.into())));
        let mut file = layout.create(path, Some(self.mesh), &attributes)?;
        for (field, values) in &vectors {
            layout.put(&mut file, field, .., values)?;
        }
        if let Some(floor) = self.floor {
            let column =
                |&wet: &usize| thicknesses.iter().enumerate().map(move |(k, &h)| if k < wet { h } else { 0.0 });
            for cells in slabs(shape.cells, shape.layers) {
                let values = Vec::from_iter(floor.wet_layers[cells.clone()].iter().flat_map(column));
                layout.put(&mut file, &reference, [cells, 0..shape.layers], &values)?;
            }
        }
        close(file)
    }
}

/// MPAS-Ocean's variables, and the depth under Omega's name as well.
fn floor_vectors(floor: &Floor) -> Vec<(Field, Vec<f64>)> {
    let field =
        |name, dimensions, units, description| Field::new(name, dimensions, units, description, Source::Undefined);
    let depth = |name| {
        (field(name, CELL, "m", "Depth of the sea floor, positive down").positive("down"), floor.depths().collect())
    };
    let layers = floor.wet_layers.iter().map(|&layers| layers as f64).collect();
    vec![
        (
            field("RefBottomDepth", LAYER, "m", "Depth of the bottom of the layer at rest").positive("down"),
            floor.bottoms.clone(),
        ),
        (field("MinLayerCell", CELL, "", "Top wet layer, counted from 1").integer(), vec![1.0; floor.wet_layers.len()]),
        (field("MaxLayerCell", CELL, "", "Bottom wet layer, counted from 1").integer(), layers),
        depth("BottomDepth"),
        depth("BottomGeomDepth"),
    ]
}
