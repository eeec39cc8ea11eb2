//! Reference layers whose thickness grows linearly with their number.

/// The thickness towards the surface, as a share of the mean, for layers that resolve a thermocline.
pub(crate) const STRETCHED: f64 = 0.1;
/// The same for layers that are all alike.
pub(crate) const EVEN: f64 = 1.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layer {
    /// (r + 2 (1 − r) s) H/K, in m, for the surface share r and s = (k + ½)/K.
    pub thickness: f64,
    /// (r s + (1 − r) s²) H, in m: the depth at which the layer's tracers are taken.
    pub depth: f64,
}

impl Layer {
    /// `count` layers that fill `depth` metres.
    pub fn stack(count: usize, depth: f64, surface_share: f64) -> Vec<Self> {
        let growth = 1.0 - surface_share;
        let layers = (0..count).map(|layer| (layer as f64 + 0.5) / count as f64).map(|s| Self {
            thickness: (surface_share + 2.0 * growth * s) * depth / count as f64,
            depth: (surface_share + growth * s) * s * depth,
        });
        layers.collect()
    }

    /// Layers of any thickness, whose tracers are taken in their middles.
    pub fn of_floor(floor: &omega_mesh::Floor) -> Vec<Self> {
        let layers = floor
            .thicknesses()
            .into_iter()
            .zip(&floor.bottoms)
            .map(|(thickness, bottom)| Self { thickness, depth: bottom - 0.5 * thickness });
        layers.collect()
    }
}
