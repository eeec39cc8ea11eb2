//! Which temperature and which salinity a file holds.

use crate::cf::{Unit, Variable};
use omega_physics::{SALINITY, TEMPERATURE, TemperatureKind};

/// MPAS-Ocean gives its practical salinity this unit, which therefore does not tell the kind.
const MPAS_UNIT: &str = "grams salt per kilogram seawater";

/// The default is the model's: conservative temperature, and absolute salinity in g/kg.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scales {
    pub temperature: TemperatureKind,
    pub is_salinity_practical: bool,
    /// Whether the salinity has no unit but 1, so that only its values show whether it is a mass fraction.
    pub is_salinity_bare: bool,
}

impl Scales {
    /// For the `variable` that the tracer of this name was read from. Tools that write a state for Omega leave
    /// MPAS-Ocean's description on its temperature, so only the standard name tells of that.
    pub(super) fn follow(&mut self, tracer: &str, variable: &Variable) {
        match (tracer, variable.standard_name().as_str()) {
            (TEMPERATURE, "sea_water_temperature") => self.temperature = TemperatureKind::InSitu,
            (TEMPERATURE, "sea_water_potential_temperature") => self.temperature = TemperatureKind::Potential,
            (TEMPERATURE, _) => self.temperature = TemperatureKind::Conservative,
            (SALINITY, _) => {
                self.is_salinity_practical = variable.is_practical(false);
                self.is_salinity_bare = variable.is_bare_number();
            }
            _ => {}
        }
    }
}

impl Variable {
    /// If its standard name or its description says.
    pub(super) fn temperature_kind(&self) -> Option<TemperatureKind> {
        use TemperatureKind::*;
        let words = [("conservative", Conservative), ("potential", Potential), ("situ", InSitu)];
        // Many a potential temperature has this standard name, so a description that says so comes first.
        self.is_called(&words).or((self.standard_name() == "sea_water_temperature").then_some(InSitu))
    }

    /// Of a salinity, in any kind of file. One that does not say is what is `usual` in its kind of file.
    pub(super) fn is_practical(&self, usual: bool) -> bool {
        let by_label = || match &self.units {
            units if units.eq_ignore_ascii_case(MPAS_UNIT) => None,
            units if Unit::is_practical_salinity(units) => Some(true),
            units if Unit::is_mass_fraction(units) || self.name.eq_ignore_ascii_case("sa_an") => Some(false),
            _ => (self.standard_name() == "sea_water_salinity").then_some(true),
        };
        self.is_called(&[("absolute", false), ("reference", false), ("practical", true)])
            .or_else(by_label)
            .unwrap_or(usual)
    }
}
