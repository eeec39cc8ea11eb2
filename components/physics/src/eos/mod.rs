//! The equation of state, and the stratification that follows from it.
//!
//! Θ is conservative temperature in °C, S absolute salinity in g/kg, and p the pressure above that
//! of the standard atmosphere in Pa.

pub mod temperature;
mod teos10;

use crate::{GRAVITY, REFERENCE_DENSITY, SALINITY, TEMPERATURE};
use exec_space::{Real, device};
use omega_keys::Real::{Any, Positive};
use omega_keys::{Choice, Conflicts, Reader, keys};

keys! { KEYS;
    EOS_TYPE: EosType = "Eos.EosType", EOS_TYPES, ["teos10"], "The equation of state; constant is 1026 kg/m³";
    DENSITY_PER_DEGREE: f64 = "Eos.Linear.DRhoDT", Any("kg/m³ per °C"), ["-0.2"], "The change of density with temperature";
    DENSITY_PER_SALINITY: f64 = "Eos.Linear.DRhoDS", Any("kg/m³ per g/kg"), ["0.8"], "The change of density with salinity";
    DENSITY_AT_ZERO: f64 = "Eos.Linear.RhoT0S0", Positive("kg/m³"), ["1000.0"], "The density at zero temperature and salinity";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EosType {
    Teos10,
    Linear,
    Constant,
}

const EOS_TYPES: Choice<EosType> = Choice(&[
    ("teos10", EosType::Teos10),
    ("teos-10", EosType::Teos10),
    ("linear", EosType::Linear),
    ("constant", EosType::Constant),
]);

/// The equation of state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eos {
    /// ρ = ρ₀
    Constant,
    /// ρ = `density` + `per_degree` Θ + `per_salinity` S, in kg/m³.
    Linear { density: f64, per_degree: f64, per_salinity: f64 },
    /// The 75-term polynomial of Roquet et al. (2015).
    Teos10,
}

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
    pub(crate) fn read(config: &Reader) -> Self {
        match config.get(&EOS_TYPE) {
            EosType::Teos10 => Self::Teos10,
            EosType::Constant => Self::Constant,
            EosType::Linear => Self::Linear {
                density: config.get(&DENSITY_AT_ZERO),
                per_degree: config.get(&DENSITY_PER_DEGREE),
                per_salinity: config.get(&DENSITY_PER_SALINITY),
            },
        }
    }

    pub(crate) fn check(self, tracers: &[&str], conflicts: &mut Conflicts) {
        for name in [TEMPERATURE, SALINITY] {
            let problem = format!("any equation of state but the constant one needs the tracer {name}");
            conflicts.require(self == Self::Constant || tracers.contains(&name), &[EOS_TYPE.path, "Tracers"], problem);
        }
    }

    /// [`Self::specific_volume`] on the host.
    pub fn specific_volume_of(self, temperature: f64, salinity: f64, pressure: f64) -> f64 {
        self.specific_volume(Real::<f64>::from(temperature), salinity.into(), pressure.into()).to_f64()
    }
}
