//! From geometric thickness to pseudo-thickness.

use ndarray::{Array1, ArrayView1};
use omega_physics::{Eos, GRAVITY, REFERENCE_DENSITY};

/// Each sweep shrinks the error by g Δz / 2c², which is 0.002 for a layer of 1000 m.
const SWEEPS: usize = 6;

/// As [`pseudo_thickness_under`], with no surface pressure.
pub(crate) fn pseudo_thickness(
    eos: Eos,
    geometric: &[f64],
    temperature: ArrayView1<f64>,
    salinity: ArrayView1<f64>,
) -> Array1<f64> {
    let layers = geometric.iter().enumerate().map(|(layer, &height)| (height, [temperature[layer], salinity[layer]]));
    pseudo_thickness_under(eos, 0.0, layers)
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
