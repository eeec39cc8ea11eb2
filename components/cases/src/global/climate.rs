//! A zonally uniform climate. Latitudes are in degrees.
//!
//! The surface is everywhere warmer and fresher than the abyss, so every column is stable.

use super::bell;
use libm::exp;

/// In °C.
pub const ABYSSAL_TEMPERATURE: f64 = 1.0;
/// In g/kg.
pub const ABYSSAL_SALINITY: f64 = 35.0;

/// In °C: 28 at the equator, and under 4 at the polar coasts.
pub fn surface_temperature(latitude: f64) -> f64 {
    2.0 + 26.0 * bell(latitude / 42.0)
}

/// In g/kg: highest in the subtropics, where evaporation exceeds rain.
pub fn surface_salinity(latitude: f64) -> f64 {
    34.2 + 0.7 * bell((latitude.abs() - 25.0) / 22.0)
}

/// The share of the surface's difference from the abyss that is left `depth` metres down.
pub fn thermocline(depth: f64) -> f64 {
    0.7 * exp(-depth / 400.0) + 0.3 * exp(-depth / 1200.0)
}

/// Eastward, in Pa: the trade winds, and the westerlies, which are stronger over the circumpolar channel.
pub fn zonal_wind_stress(latitude: f64) -> f64 {
    let belt = |stress: f64, centre: f64| stress * bell((latitude - centre) / 13.0);
    belt(0.16, -52.0) + belt(-0.07, -15.0) + belt(-0.07, 15.0) + belt(0.10, 45.0)
}
