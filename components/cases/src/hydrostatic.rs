//! From geometric thickness to pseudo-thickness.

use ndarray::{Array1, ArrayView1};
use omega_physics::{Eos, GRAVITY, REFERENCE_DENSITY};

/// Each sweep shrinks the error by g Δz / 2c², which is 0.002 for a layer of 1000 m.
const SWEEPS: usize = 6;

/// h = Δz / (ρ₀ α) down a column with no surface pressure. α is taken at the pressure in the middle of the layer,
/// p = ρ₀ g (Σ h above + h/2), so h is a fixed point.
pub(crate) fn pseudo_thickness(
    eos: Eos,
    geometric: &[f64],
    temperature: ArrayView1<f64>,
    salinity: ArrayView1<f64>,
) -> Array1<f64> {
    let mut above = 0.0;
    let layers = geometric.iter().enumerate().map(|(layer, &height)| {
        let thickness = (0..SWEEPS).fold(height, |thickness, _| {
            let pressure = REFERENCE_DENSITY * GRAVITY * (above + 0.5 * thickness);
            height / (REFERENCE_DENSITY * eos.specific_volume_of(temperature[layer], salinity[layer], pressure))
        });
        above += thickness;
        thickness
    });
    layers.collect()
}
