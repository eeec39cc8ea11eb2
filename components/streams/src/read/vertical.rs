//! The vertical grid.

use super::field_reader::{as_index, describe};
use super::{FieldReader, InputFile, ReadStream};
use crate::dimension::{Dimension, Shape};
use crate::fields::{CELL, CELL_LAYER, LAYER};
use crate::{IoDecomposition, Result};
use ndarray::Array1;
use omega_mesh::{Floor, Mesh};
use omega_physics::{VerticalGrid, is_number};
use std::ops::Range;
use std::path::Path;

const COUNTED_FROM_0: &str = "; output counts layers from 0 and input from 1, so add 1";

/// The number of layers, and the wet ones of every cell of the whole `mesh`.
pub fn read_wet_layers(stream: &ReadStream, mesh: &Mesh) -> Result<(usize, Vec<Range<usize>>)> {
    let file = open_with_layers(stream.file(), mesh)?;
    let wet = wet_layers(&file, |name| stream.lists(name))?;
    let (layers, is_all_land) = (file.layers(), wet.iter().all(|layers| layers.is_empty()));
    refuse_if!(is_all_land, file, "MinLayerCell and MaxLayerCell, which count from 1, leave no cell wet");
    // If the file has MinLayerCell, a 0 in that has already shown that it counts from 0.
    let has_records = file.find("MaxLayerCell").is_some_and(|bottom| bottom.axes.len() > 1);
    let counts_from_0 =
        file.is_output() && has_records && !file.has("MinLayerCell") && wet.iter().all(|wet| wet.end < layers);
    refuse_if!(counts_from_0, file, "MaxLayerCell is below {layers} in every cell{COUNTED_FROM_0}");
    Ok((layers, wet))
}

/// Opens a file on the whole `mesh`, with as many layers as it has.
fn open_with_layers(file: InputFile, mesh: &Mesh) -> Result<FieldReader> {
    let mut file = FieldReader::open(file, Shape::default())?;
    file.decomposition.shape = Shape::new(mesh, file.length(Dimension::Layers)?.unwrap_or(1), 0);
    Ok(file)
}

/// A bound of the layers that the file lacks, or that is not `listed`, is the top or the bottom of the grid.
pub(super) fn wet_layers(file: &FieldReader, listed: impl Fn(&str) -> bool) -> Result<Vec<Range<usize>>> {
    let (cells, layers) = (file.decomposition.length(Dimension::Cells), file.layers());
    let has = |name| listed(name) && file.has(name);
    let bound = |name, default| if has(name) { file.reals(name, CELL) } else { Ok(vec![default; cells]) };
    let bounds = bound("MinLayerCell", 1.0)?.into_iter().zip(bound("MaxLayerCell", layers as f64)?);
    let wet = bounds.zip(1..).map(|((top, bottom), cell): (_, usize)| {
        if is_land(bottom) || is_number(top) && bottom < top {
            return Ok(0..0);
        }
        Ok(layer_number(file, "MinLayerCell", top, cell)? - 1..layer_number(file, "MaxLayerCell", bottom, cell)?)
    });
    wet.collect()
}

/// The bottom layer of a land cell is 0, or else fill or NaN if the file was masked.
fn is_land(bottom_layer: f64) -> bool {
    bottom_layer <= 0.0 || !is_number(bottom_layer)
}

/// Checks the number of a layer. It counts from 1, and so does `cell`.
fn layer_number(file: &FieldReader, name: &str, value: f64, cell: usize) -> Result<usize> {
    let layers = file.layers();
    as_index(value).filter(|layer| (1..=layers).contains(layer)).ok_or_else(|| {
        let problem = if value.fract() == 0.0 { "outside" } else { "but must be a whole number from" };
        let hint = if value == 0.0 && file.is_output() { COUNTED_FROM_0 } else { "" };
        file.error(format!("{name} is {} at cell {cell}, {problem} 1 to {layers}{hint}", describe(value)))
    })
}

/// [`read_wet_layers`] must have passed, and given the decomposition its layers.
pub fn read_vertical_grid(stream: &ReadStream, decomposition: &IoDecomposition) -> Result<VerticalGrid> {
    let file = FieldReader::open(stream.file(), decomposition.clone())?;
    let reference_thickness = file.matrix("RefPseudoThickness", CELL_LAYER)?;
    let (wet, bottom_depth) = (wet_layers(&file, |name| stream.lists(name))?, file.vector("BottomGeomDepth", CELL)?);
    let weights = "VertCoordMovementWeights";
    let movement_weights =
        if stream.lists(weights) { file.vector_or(weights, LAYER, 1.0)? } else { Array1::ones(file.layers()) };
    Ok(VerticalGrid { wet, bottom_depth, reference_thickness, movement_weights })
}

/// The level layers of a mesh file, if it has MPAS-Ocean's `refBottomDepth` and `maxLevelCell`.
pub fn read_floor<'a>(file: impl Into<InputFile<'a>>, mesh: &Mesh) -> Result<Option<Floor>> {
    let file = file.into();
    let plain = FieldReader::open(file, Shape::default())?;
    if !(plain.has("RefBottomDepth") && plain.has("MaxLayerCell")) {
        return Ok(None);
    }
    let file = open_with_layers(file, mesh)?;
    let bottoms = file.reals("RefBottomDepth", LAYER)?;
    let lowest = |(layer, cell)| if is_land(layer) { Ok(0) } else { layer_number(&file, "maxLevelCell", layer, cell) };
    let wet_layers = file.reals("MaxLayerCell", CELL)?.into_iter().zip(1..).map(lowest).collect::<Result<_>>()?;
    let floor = Floor { bottoms, wet_layers };
    let grows = floor.thicknesses().iter().all(|thickness| (f64::MIN_POSITIVE..1e5).contains(thickness));
    refuse_if!(!grows, file, "refBottomDepth must be in metres, and grow from each layer to the next");
    Ok(Some(floor))
}

/// Checks the rest of a mesh file's vertical grid against its `floor`. Returns how many cells end within their last layer.
pub fn count_partial_cells(path: &Path, mesh: &Mesh, floor: &Floor) -> Result<usize> {
    let file = FieldReader::open(path, Shape::new(mesh, floor.bottoms.len(), 0))?;
    let of_wet_cells = |name: &str| -> Result<Vec<(usize, f64)>> {
        let values = if file.has(name) { file.reals(name, CELL)? } else { Vec::new() };
        Ok(values.into_iter().enumerate().filter(|&(cell, _)| floor.wet_layers[cell] > 0).collect())
    };
    if let Some((cell, top)) = of_wet_cells("MinLayerCell")?.into_iter().find(|&(_, top)| top > 1.0) {
        let problem =
            "but this case has no ice-shelf cavities; convert a state that has them with omega init --from-mpas";
        refuse!(file, "minLevelCell is {} at cell {}, {problem}", describe(top), cell + 1);
    }
    let (thicknesses, mut is_partial) = (floor.thicknesses(), vec![false; floor.wet_layers.len()]);
    for name in ["bottomDepth", "BottomGeomDepth"] {
        for (cell, depth) in of_wet_cells(name)? {
            let (layer, bottom) = (floor.wet_layers[cell], floor.bottoms[floor.wet_layers[cell] - 1]);
            let (top, rounding) = (bottom - thicknesses[layer - 1], 1e-4 * bottom);
            if !(top - rounding..=bottom + rounding).contains(&depth) {
                return Err(file.error(format!(
                    "{name} is {} at cell {}, but maxLevelCell is {layer}, which refBottomDepth puts from {top:.1} to {bottom:.1} m",
                    describe(depth),
                    cell + 1
                )));
            }
            is_partial[cell] |= depth < bottom - rounding;
        }
    }
    Ok(is_partial.into_iter().filter(|&is_partial| is_partial).count())
}
