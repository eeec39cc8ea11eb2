//! The section `Eos`.

use crate::Result;
use crate::document::Scope;
use crate::key::keys;
use crate::kinds::Choice;
use crate::kinds::Real::{Any, Positive};
use omega_physics::Eos;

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

pub fn equation_of_state(config: &Scope) -> Result<Eos> {
    Ok(match config.get(&EOS_TYPE)? {
        EosType::Teos10 => Eos::Teos10,
        EosType::Constant => Eos::Constant,
        EosType::Linear => Eos::Linear {
            density: config.get(&DENSITY_AT_ZERO)?,
            per_degree: config.get(&DENSITY_PER_DEGREE)?,
            per_salinity: config.get(&DENSITY_PER_SALINITY)?,
        },
    })
}
