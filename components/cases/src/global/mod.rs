//! A stratified, wind-driven global ocean with idealised continents or the Earth's.

mod climate;
mod geography;
mod observed;

pub use observed::{Climatology, Profiles, on_cells};

use crate::hydrostatic::level_surface;
use crate::layer::{EVEN, Layer, STRETCHED};
use crate::{Error, field, restored};
use ndarray::{Array1, Array2};
use omega_mesh::sphere::DVec3;
use omega_mesh::{EARTH_RADIUS, Floor, Mesh, generate};
use omega_physics::{Eos, Forcing, Input, SALINITY, State, TEMPERATURE, VerticalGrid};

/// No layer is thinner, in m, so that none is emptied by a change of sea level.
const THINNEST: f64 = 10.0;
/// The largest mean thickness, in m. It keeps the lowest layer under 1000 m; too few layers make a shallower ocean.
const THICKEST_MEAN: f64 = 500.0;

/// Three basins and a circumpolar channel, at rest under a level surface, as the trade winds and westerlies set in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GlobalOcean {
    /// Into how many parts each side of the icosahedron is cut. The spacing is 7680 km over this.
    pub parts: usize,
    pub layers: usize,
}

impl Default for GlobalOcean {
    fn default() -> Self {
        Self { parts: 16, layers: 16 }
    }
}

impl GlobalOcean {
    /// The depth of the abyssal plains, in m.
    pub const ABYSS: f64 = 4000.0;

    pub fn mesh(&self) -> Result<Mesh, Error> {
        stack(self.layers, Self::ABYSS)?;
        let globe = generate::geodesic(self.parts, EARTH_RADIUS)?;
        let is_sea = Vec::from_iter(directions(&globe).map(geography::is_sea));
        Ok(globe.cull(|cell| is_sea[cell.index()]).largest_sea())
    }

    /// Layers are whole, so that they are level and the steps of the bottom drive no spurious flow.
    pub fn wet_layers(&self, mesh: &Mesh) -> Result<Vec<std::ops::Range<usize>>, Error> {
        let layers = stack(self.layers, Self::ABYSS)?;
        let full_depth: f64 = layers.iter().map(|layer| layer.thickness).sum();
        let wet = directions(mesh).map(|point| {
            let depth = full_depth * geography::relative_depth(point);
            0..layers.partition_point(|layer| layer.depth < depth).max(1)
        });
        Ok(wet.collect())
    }

    /// The ocean on its [`Self::mesh`], or on a part of that. The `floor`, which is that of the whole mesh, and the parts
    /// of the `climatology` that are given replace the idealised ones. The surface is level under `eos`.
    pub fn input_on(
        &self,
        mesh: Mesh,
        floor: Option<&Floor>,
        climatology: Climatology,
        eos: Eos,
    ) -> Result<Input, Error> {
        let (layers, wet) = match floor {
            None => (stack(self.layers, Self::ABYSS)?, self.wet_layers(&mesh)?),
            Some(floor) => {
                let wet = mesh.cells.points.global.iter().map(|cell| 0..floor.wet_layers[cell.index()]);
                (Layer::of_floor(floor), wet.collect())
            }
        };

        let latitudes = Vec::from_iter(mesh.cells.points.latitude.iter().map(|latitude| latitude.to_degrees()));
        let stratified = |at_surface: fn(f64) -> f64, in_abyss: f64| {
            let surface = Vec::from_iter(latitudes.iter().copied().map(at_surface));
            let decay = Vec::from_iter(layers.iter().map(|layer| climate::thermocline(layer.depth)));
            field(&surface, &decay, |surface, decay| in_abyss + (surface - in_abyss) * decay)
        };
        let salinity = match climatology.salinity {
            Some(profiles) => profiles.in_layers(&layers),
            None => stratified(climate::surface_salinity, climate::ABYSSAL_SALINITY),
        };
        let temperature = match climatology.temperature {
            Some((profiles, kind)) => observed::to_conservative(kind, profiles.in_layers(&layers), &salinity, &layers),
            None => stratified(climate::surface_temperature, climate::ABYSSAL_TEMPERATURE),
        };

        let heights = Vec::from_iter(layers.iter().map(|layer| layer.thickness));
        let zeros = || Array1::zeros(latitudes.len());
        let (reference_thickness, movement_weights) = (Array2::zeros(temperature.dim()), Array1::ones(layers.len()));
        let mut vertical = VerticalGrid { wet, bottom_depth: zeros(), reference_thickness, movement_weights };
        level_surface(&mut vertical, &heights, eos, [&temperature, &salinity]);
        let zonal_wind = || [latitudes.iter().copied().map(climate::zonal_wind_stress).collect(), zeros()];
        Ok(Input {
            state: State {
                thickness: vertical.reference_thickness.clone(),
                velocity: Array2::zeros((mesh.edges.points.count(), layers.len())),
                tracers: vec![restored(TEMPERATURE, temperature), restored(SALINITY, salinity)],
                surface_pressure: zeros(),
            },
            forcing: Forcing::of_wind(climatology.wind_stress.unwrap_or_else(zonal_wind)),
            vertical,
            mesh,
        })
    }
}

/// The depths, in m, of the bottoms of layers that thicken downwards from at least 10 m. They reach `depth`, unless
/// that takes more than 500 m a layer.
pub fn layer_bottoms(layers: usize, depth: f64) -> Result<Vec<f64>, Error> {
    let add = |above: &mut f64, layer: &Layer| {
        *above += layer.thickness;
        Some(*above)
    };
    Ok(stack(layers, depth)?.iter().scan(0.0, add).collect())
}

fn stack(layers: usize, depth: f64) -> Result<Vec<Layer>, Error> {
    let most = ((depth / THINNEST) as usize).max(1);
    if !(1..=most).contains(&layers) {
        return Err(Error::Layers { layers, most });
    }
    let mean = (depth / layers as f64).min(THICKEST_MEAN);
    Ok(Layer::stack(layers, mean * layers as f64, (THINNEST / mean).clamp(STRETCHED, EVEN)))
}

/// The cell centres on the unit sphere.
fn directions(mesh: &Mesh) -> impl Iterator<Item = DVec3> {
    mesh.cells.points.positions().map(DVec3::normalize)
}

/// exp(−x²)
fn bell(x: f64) -> f64 {
    libm::exp(-x * x)
}
