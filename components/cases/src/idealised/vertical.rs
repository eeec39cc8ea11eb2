//! Cutting a column into layers.

use crate::hydrostatic::pseudo_thickness_under;
use omega_physics::{Eos, GRAVITY, REFERENCE_DENSITY};

/// The thinnest partial cell, as a share of a full one. One under half of this is dropped.
const THINNEST: f64 = 0.1;
/// How often p-star corrects the bottom pressure.
const CORRECTIONS: usize = 5;
/// The pressure of one metre of pseudo-depth, in Pa.
pub const PASCALS_PER_METRE: f64 = REFERENCE_DENSITY * GRAVITY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinate {
    /// Level reference layers, cut off by the bottom.
    ZStar,
    /// Every column has all the layers.
    Sigma,
    /// As z-star, but level in pressure.
    PStar,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layering {
    pub coordinate: Coordinate,
    /// The depth that the equal reference layers fill, in m.
    pub depth: f64,
    pub layers: usize,
    pub has_partial_cells: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Column {
    /// D, in m.
    pub depth: f64,
    /// η, in m.
    pub surface_height: f64,
    /// In Pa.
    pub surface_pressure: f64,
    /// What this column adds to the depth of the reference layers, in m.
    pub reference_excess: f64,
}

impl Column {
    /// A column under a level surface.
    pub fn of_depth(depth: f64) -> Self {
        Self { depth, ..Self::default() }
    }
}

/// The middle of a layer.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub layer: usize,
    /// In m; under p-star, the pseudo-height.
    pub z: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct WetLayer {
    pub thickness: f64,
    pub reference_thickness: f64,
    pub height: f64,
    /// Θ and S.
    pub water: [f64; 2],
}

impl Layering {
    /// The height of a reference layer's middle.
    pub fn middle(&self, layer: usize) -> f64 {
        -(layer as f64 + 0.5) * self.depth / self.layers as f64
    }

    /// The thickness of each wet layer under a level surface.
    pub fn at_rest(&self, column: Column) -> Vec<f64> {
        if self.coordinate == Coordinate::Sigma {
            return vec![column.depth / self.layers as f64; self.layers];
        }
        let full = (self.depth + column.reference_excess) / self.layers as f64;
        // Round-off must not leave a sliver below a bottom that lies on an interface.
        let wet = ((column.depth / full - 1e-9).ceil() as usize).clamp(1, self.layers);
        let mut layers = vec![full; wet - 1];
        match (column.depth - full * (wet - 1) as f64).min(full) {
            last if !self.has_partial_cells => layers.push(last),
            last if last < 0.5 * THINNEST * full && wet > 1 => {}
            last => layers.push(last.max(THINNEST * full)),
        }
        layers
    }

    /// The wet layers, and the depth of the bottom, which partial cells may have moved.
    pub fn fill(&self, column: Column, eos: Eos, water: impl Fn(Level) -> [f64; 2]) -> (Vec<WetLayer>, f64) {
        match self.coordinate {
            Coordinate::ZStar | Coordinate::Sigma => self.fill_heights(column, eos, water),
            Coordinate::PStar => self.fill_pressures(column, eos, water),
        }
    }

    fn fill_heights(&self, column: Column, eos: Eos, water: impl Fn(Level) -> [f64; 2]) -> (Vec<WetLayer>, f64) {
        let at_rest = self.at_rest(column);
        let depth = if self.has_partial_cells { at_rest.iter().sum() } else { column.depth };
        let mut layers = stack(&at_rest, 1.0 + column.surface_height / depth, column.surface_height, water);
        let to_pseudo = |pressure: f64, height: fn(&WetLayer) -> f64| {
            pseudo_thickness_under(eos, pressure, layers.iter().map(|layer| (height(layer), layer.water)))
        };
        let thickness = to_pseudo(column.surface_pressure, |layer| layer.thickness);
        let is_at_rest = column.surface_height == 0.0 && column.surface_pressure == 0.0;
        let reference = if is_at_rest { thickness.clone() } else { to_pseudo(0.0, |layer| layer.reference_thickness) };
        for (index, layer) in layers.iter_mut().enumerate() {
            (layer.thickness, layer.reference_thickness) = (thickness[index], reference[index]);
        }
        (layers, depth)
    }

    /// Iterates for the bottom pressure at which the column is D + η high.
    fn fill_pressures(&self, column: Column, eos: Eos, water: impl Fn(Level) -> [f64; 2]) -> (Vec<WetLayer>, f64) {
        let (top, wanted) = (column.surface_pressure / PASCALS_PER_METRE, column.depth + column.surface_height);
        // The layers down to a pseudo-depth, their pseudo-thickness, and their height.
        let cut = |bottom: f64| {
            let at_rest = self.at_rest(Column { depth: bottom, ..column });
            let bottom: f64 = at_rest.iter().sum();
            let layers = stack(&at_rest, 1.0 - top / bottom, -top, &water);
            let heights =
                layers.iter().map(|&WetLayer { thickness, height, water: [temperature, salinity], .. }| {
                    REFERENCE_DENSITY
                        * thickness
                        * eos.specific_volume_of(temperature, salinity, -PASCALS_PER_METRE * height)
                });
            let height: f64 = heights.sum();
            (layers, bottom - top, height)
        };
        let (layers, _, height) =
            (0..CORRECTIONS).fold(cut(top + wanted), |(_, pseudo, height), _| cut(top + pseudo * wanted / height));
        (layers, height - column.surface_height)
    }
}

/// The layers `at_rest`, stretched, and hung from the height `top`.
fn stack(at_rest: &[f64], stretch: f64, mut top: f64, water: impl Fn(Level) -> [f64; 2]) -> Vec<WetLayer> {
    let layers = at_rest.iter().enumerate().map(|(layer, &reference_thickness)| {
        let thickness = stretch * reference_thickness;
        let z = top - 0.5 * thickness;
        top -= thickness;
        WetLayer { thickness, reference_thickness, height: z, water: water(Level { layer, z }) }
    });
    layers.collect()
}
