//! Temperature, salinity and wind from a climatology.

use crate::Error;
use crate::layer::Layer;
use ndarray::{Array1, Array2, Zip};
use omega_mesh::{Mesh, Raster};
use omega_physics::{GRAVITY, REFERENCE_DENSITY, TemperatureKind};

/// How many grid points a level's values are extrapolated into its sea floor. Farther in, they could be those of another basin,
/// and the level above is the better guess.
const EXTRAPOLATION_REACH: usize = 2;

/// What replaces the idealised climate.
#[derive(Clone, Debug, Default)]
pub struct Climatology {
    /// In °C.
    pub temperature: Option<(Profiles, TemperatureKind)>,
    /// Absolute, in g/kg.
    pub salinity: Option<Profiles>,
    /// Eastward and northward on each cell, in Pa.
    pub wind_stress: Option<[Array1<f64>; 2]>,
}

/// A field under each cell, at the climatology's own depths.
#[derive(Clone, Debug, Default)]
pub struct Profiles {
    depths: Vec<f64>,
    levels: Vec<Array1<f64>>,
    /// The last level, without gaps.
    above: Option<Raster>,
}

impl Profiles {
    /// Adds a level below the others, at a `depth` in m.
    pub fn push(&mut self, mesh: &Mesh, depth: f64, mut level: Raster) -> Result<(), Error> {
        if let Some(above) = &self.above {
            level.extrapolate(EXTRAPOLATION_REACH);
            Zip::from(&mut level.values).and(&above.values).for_each(|value, &above| {
                *value = if value.is_nan() { above } else { *value };
            });
        }
        self.levels.push(on_cells(mesh, &mut level)?);
        self.depths.push(depth);
        self.above = Some(level);
        Ok(())
    }

    /// The values by cell and layer: linear between the levels, and constant beyond them.
    pub(super) fn in_layers(&self, layers: &[Layer]) -> Array2<f64> {
        let mut values = Array2::zeros((self.levels[0].len(), layers.len()));
        for (mut values, layer) in values.columns_mut().into_iter().zip(layers) {
            let next = self.depths.partition_point(|&depth| depth < layer.depth);
            let (upper, lower) = (next.max(1) - 1, next.min(self.depths.len() - 1));
            let gap = self.depths[lower] - self.depths[upper];
            let share = if gap > 0.0 { (layer.depth - self.depths[upper]) / gap } else { 0.0 };
            values.assign(&(&self.levels[upper] + share * (&self.levels[lower] - &self.levels[upper])));
        }
        values
    }
}

/// The values at the cell centres. The raster is first extrapolated over its land, whose coast is not that of the mesh.
pub fn on_cells(mesh: &Mesh, raster: &mut Raster) -> Result<Array1<f64>, Error> {
    raster.extrapolate(usize::MAX);
    let points = &mesh.cells.points;
    let at = |(cell, position)| {
        let [latitude, longitude] = [&points.latitude, &points.longitude].map(|radians| f64::to_degrees(radians[cell]));
        raster.at(position).ok_or(Error::Uncovered { latitude, longitude })
    };
    points.positions().enumerate().map(at).collect()
}

/// Θ, by cell and layer. For the pressure, the depth is close enough: 1% of it moves Θ by under 0.01 °C.
pub(super) fn to_conservative(
    kind: TemperatureKind,
    mut values: Array2<f64>,
    salinity: &Array2<f64>,
    layers: &[Layer],
) -> Array2<f64> {
    Zip::indexed(&mut values).and(salinity).for_each(|(_, layer), value, &salinity| {
        *value = kind.to_conservative(*value, salinity, REFERENCE_DENSITY * GRAVITY * layers[layer].depth);
    });
    values
}
