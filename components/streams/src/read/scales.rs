//! Which temperature and which salinity a file holds.

use crate::cf::{Unit, Variable};
use omega_physics::{SALINITY, TEMPERATURE, TemperatureKind};

/// MPAS-Ocean gives its practical salinity this unit, which therefore does not imply absolute salinity.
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
    /// Takes the scale of a tracer from the `variable` that it was read from. Tools that write a state for Omega leave
    /// MPAS-Ocean's descriptions and its `PSU` on it, so only the standard name counts.
    pub(super) fn take_from(&mut self, tracer: &str, variable: &Variable) {
        match (tracer, variable.standard_name().as_str()) {
            (TEMPERATURE, "sea_water_temperature") => self.temperature = TemperatureKind::InSitu,
            (TEMPERATURE, "sea_water_potential_temperature") => self.temperature = TemperatureKind::Potential,
            (TEMPERATURE, _) => self.temperature = TemperatureKind::Conservative,
            (SALINITY, name) => {
                self.is_salinity_practical = name == "sea_water_practical_salinity";
                self.is_salinity_bare = variable.is_bare_number();
            }
            _ => {}
        }
    }
}

impl Variable {
    /// The kind of temperature, if its standard name or its description gives one.
    pub(super) fn temperature_kind(&self) -> Option<TemperatureKind> {
        use TemperatureKind::*;
        let words = [("conservative", Conservative), ("potential", Potential), ("situ", InSitu)];
        // Many a potential temperature has this standard name, so a description that says so comes first.
        self.described_as(&words).or((self.standard_name() == "sea_water_temperature").then_some(InSitu))
    }

    /// Whether a salinity on a grid or from MPAS-Ocean is practical, as it is unless the file says otherwise.
    pub(super) fn is_practical(&self) -> bool {
        let is_mass_fraction = !self.units.eq_ignore_ascii_case(MPAS_UNIT) && Unit::is_mass_fraction(&self.units);
        let by_unit =
            Unit::is_practical_salinity(&self.units) || !is_mass_fraction && !self.name.eq_ignore_ascii_case("sa_an");
        self.described_as(&[("absolute", false), ("reference", false), ("practical", true)]).unwrap_or(by_unit)
    }
}
