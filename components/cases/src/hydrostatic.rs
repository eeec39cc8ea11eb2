//! From geometric thickness to pseudo-thickness.

use ndarray::{Array1, Array2};
use omega_physics::{Eos, GRAVITY, REFERENCE_DENSITY, VerticalGrid};

/// Each sweep shrinks the error by g Δz / 2c², which is 0.002 for a layer of 1000 m.
const SWEEPS: usize = 6;

/// Gives the wet layers of each column the pseudo-thickness of their geometric `heights`, so that the surface is level.
pub(crate) fn level_surface(grid: &mut VerticalGrid, heights: &[f64], eos: Eos, water: [&Array2<f64>; 2]) {
    for (cell, wet) in grid.wet.iter().enumerate() {
        let layers = wet.clone().map(|layer| (heights[layer], water.map(|tracer| tracer[[cell, layer]])));
        for (layer, thickness) in wet.clone().zip(pseudo_thickness_under(eos, 0.0, layers)) {
            grid.reference_thickness[[cell, layer]] = thickness;
        }
        grid.bottom_depth[cell] = heights[wet.clone()].iter().sum();
    }
}

/// h = Δz / (ρ₀ α) down a column of `layers`, each Δz with Θ and S. α is taken at the pressure in the middle of the
/// layer, p = pₛ + ρ₀ g (Σ h above + h/2), so h is a fixed point.
pub fn pseudo_thickness_under(
    eos: Eos,
    surface_pressure: f64,
    layers: impl Iterator<Item = (f64, [f64; 2])>,
) -> Array1<f64> {
    let mut above = 0.0;
    let layers = layers.map(|(height, [temperature, salinity])| {
        let thickness = (0..SWEEPS).fold(height, |thickness, _| {
            let pressure = surface_pressure + REFERENCE_DENSITY * GRAVITY * (above + 0.5 * thickness);
            height / (REFERENCE_DENSITY * eos.specific_volume_of(temperature, salinity, pressure))
        });
        above += thickness;
        thickness
    });
    layers.collect()
}
