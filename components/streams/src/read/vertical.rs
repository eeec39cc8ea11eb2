//! The vertical grid.

use super::{Dataset, ReadStream};
use crate::dimension::{Dimension, Shape};
use crate::fields::{CELL, CELL_LAYER, LAYER};
use crate::{Holding, Result};
use ndarray::Array1;
use omega_mesh::{Floor, Mesh};
use omega_physics::VerticalGrid;
use std::ops::Range;
use std::path::Path;

/// The number of layers, and the wet ones of every cell of the whole `mesh`.
pub fn read_wet_layers(stream: &ReadStream, mesh: &Mesh) -> Result<(usize, Vec<Range<usize>>)> {
    let mut file = Dataset::open(&stream.path, Shape::new(mesh, 1, 0))?;
    file.holding.shape.layers = file.length(Dimension::Layers)?.unwrap_or(1);
    let wet = wet_layers(&file, stream)?;
    if wet.iter().all(|layers| layers.is_empty()) {
        return Err(file.error("MinLayerCell and MaxLayerCell, which count from 1, leave no cell wet"));
    }
    Ok((file.holding.shape.layers, wet))
}

pub(super) fn wet_layers(file: &Dataset, stream: &ReadStream) -> Result<Vec<Range<usize>>> {
    let (cells, layers) = (file.holding.length(Dimension::Cells), file.holding.shape.layers);
    let has = |name| stream.lists(name) && file.has(name);
    let bound = |name, default| if has(name) { file.integers(name, CELL) } else { Ok(vec![default; cells]) };
    let bounds = bound("MinLayerCell", 1)?.into_iter().zip(bound("MaxLayerCell", layers as i32)?);
    let wet = bounds.zip(1..).map(|((top, bottom), cell): (_, usize)| {
        let outside = |name, value| Err(file.error(format!("{name} is {value} at cell {cell}, outside 1 to {layers}")));
        if bottom < top.max(1) {
            Ok(0..0)
        } else if top < 1 {
            outside("MinLayerCell", top)
        } else if bottom as usize > layers {
            outside("MaxLayerCell", bottom)
        } else {
            Ok(top as usize - 1..bottom as usize)
        }
    });
    wet.collect()
}

/// [`read_wet_layers`] must have passed, and given the holding its layers.
pub fn read_vertical_grid(stream: &ReadStream, holding: &Holding) -> Result<VerticalGrid> {
    let (file, layers) = (Dataset::open(&stream.path, holding.clone())?, holding.shape.layers);
    let reference_thickness = file.matrix("RefPseudoThickness", CELL_LAYER)?;
    let weights = "VertCoordMovementWeights";
    Ok(VerticalGrid {
        wet: wet_layers(&file, stream)?,
        bottom_depth: file.vector("BottomGeomDepth", CELL)?,
        reference_thickness,
        movement_weights: if stream.lists(weights) && file.has(weights) {
            file.vector(weights, LAYER)?
        } else {
            Array1::ones(layers)
        },
    })
}

/// The level layers of a mesh file, if it has MPAS-Ocean's `refBottomDepth` and `maxLevelCell`.
pub fn read_floor(path: &Path, mesh: &Mesh) -> Result<Option<Floor>> {
    let mut file = Dataset::open(path, Shape::new(mesh, 1, 0))?;
    if !(file.has("RefBottomDepth") && file.has("MaxLayerCell")) {
        return Ok(None);
    }
    file.holding.shape.layers = file.length(Dimension::Layers)?.unwrap_or(1);
    let bottoms = file.reals("RefBottomDepth", LAYER)?;
    let lowest = |(layer, cell): (i32, usize)| match usize::try_from(layer) {
        Ok(layer) if layer <= bottoms.len() => Ok(layer),
        _ => Err(file.error(format!("maxLevelCell is {layer} at cell {cell}, outside 0 to {}", bottoms.len()))),
    };
    let wet_layers = file.integers("MaxLayerCell", CELL)?.into_iter().zip(1..).map(lowest).collect::<Result<_>>()?;
    let floor = Floor { bottoms, wet_layers };
    if !floor.thicknesses().iter().all(|thickness| (f64::MIN_POSITIVE..1e5).contains(thickness)) {
        return Err(file.error("refBottomDepth must be in metres, and grow from each layer to the next"));
    }
    Ok(Some(floor))
}
