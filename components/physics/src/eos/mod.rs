//! The equation of state, and the stratification that follows from it.
//!
//! Θ is conservative temperature in °C, S absolute salinity in g/kg, and p the pressure above that
//! of the standard atmosphere in Pa.

pub mod temperature;
mod teos10;

use crate::{Eos, GRAVITY, REFERENCE_DENSITY};
use exec_space::{Real, device};

/// The water in the middle of a layer.
#[derive(Clone, Copy)]
pub struct Parcel<V> {
    pub temperature: Real<V>,
    pub salinity: Real<V>,
    pub pressure: Real<V>,
    pub specific_volume: Real<V>,
    pub height: Real<V>,
}

#[device]
impl Eos {
    /// α(Θ, S, p), in m³/kg.
    pub fn specific_volume(self, temperature: Real, salinity: Real, pressure: Real) -> Real {
        match self {
            Self::Constant => Real::from(1.0 / REFERENCE_DENSITY),
            Self::Linear { density, per_degree, per_salinity } => {
                1.0 / (density + (per_degree * temperature + per_salinity * salinity))
            }
            Self::Teos10 => teos10::specific_volume(temperature, salinity, pressure),
        }
    }

    /// N² at the interface between two layers, in 1/s².
    pub fn stratification(self, above: Parcel<V>, below: Parcel<V>) -> Real {
        match self {
            Self::Constant => Real::zero(),
            // −(g/ρ₀) ∂ρ/∂z
            Self::Linear { .. } => {
                let density_jump = 1.0 / above.specific_volume - 1.0 / below.specific_volume;
                -(GRAVITY / REFERENCE_DENSITY) * density_jump / (above.height - below.height)
            }
            // −(g/α)² (∂α/∂Θ ∂Θ/∂p + ∂α/∂S ∂S/∂p)
            Self::Teos10 => {
                let [per_degree, per_salinity] = teos10::slopes(
                    0.5 * (above.temperature + below.temperature),
                    0.5 * (above.salinity + below.salinity),
                    0.5 * (above.pressure + below.pressure),
                );
                let volume_jump = per_degree * (above.temperature - below.temperature)
                    + per_salinity * (above.salinity - below.salinity);
                let volume = 0.5 * (above.specific_volume + below.specific_volume);
                GRAVITY * GRAVITY * volume_jump / (volume.square() * (below.pressure - above.pressure))
            }
        }
    }
}

impl Eos {
    /// [`Self::specific_volume`] on the host.
    pub fn specific_volume_of(self, temperature: f64, salinity: f64, pressure: f64) -> f64 {
        self.specific_volume(Real::<f64>::from(temperature), salinity.into(), pressure.into()).to_f64()
    }
}
