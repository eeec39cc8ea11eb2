//! The vertical grid.

use super::{Dataset, ReadStream};
use crate::Result;
use crate::dimension::{Dimension, Shape};
use crate::fields::{CELL, CELL_LAYER, LAYER};
use ndarray::Array1;
use omega_mesh::Mesh;
use omega_physics::VerticalGrid;

pub fn read_vertical_grid(stream: &ReadStream, mesh: &Mesh) -> Result<VerticalGrid> {
    let mut file = Dataset::open(&stream.path, Shape::new(mesh, 1, 0))?;
    file.shape.layers = file.length(Dimension::Layers)?.unwrap_or(1);
    let Shape { cells, layers, .. } = file.shape;
    let reference_thickness = file.matrix("RefPseudoThickness", CELL_LAYER)?;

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
    let wet: Vec<_> = wet.collect::<Result<_>>()?;
    if wet.iter().all(|layers| layers.is_empty()) {
        return Err(file.error("MinLayerCell and MaxLayerCell, which count from 1, leave no cell wet"));
    }
    let weights = "VertCoordMovementWeights";
    Ok(VerticalGrid {
        wet,
        bottom_depth: file.vector("BottomGeomDepth", CELL)?,
        reference_thickness,
        movement_weights: if has(weights) { file.vector(weights, LAYER)? } else { Array1::ones(layers) },
    })
}
