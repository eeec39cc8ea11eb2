//! Which temperature and which salinity a file holds.

use crate::cf::Variable;
use omega_physics::{SALINITY, TEMPERATURE, TemperatureKind};

/// The default is the model's: conservative temperature, and absolute salinity in g/kg.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scales {
    pub temperature: TemperatureKind,
    pub is_salinity_practical: bool,
    /// Whether the salinity has no unit but 1, so that only its values show whether it is a mass fraction.
    pub is_salinity_bare: bool,
}

impl Scales {
    /// For the `variable` that the tracer of this name was read from. Omega takes any state as the model's, so a
    /// description that is left over from another model counts for nothing here.
    pub(super) fn follow_standard_name(&mut self, tracer: &str, variable: &Variable) {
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
    /// If its standard name or its description says.
    pub(super) fn temperature_kind(&self) -> Option<TemperatureKind> {
        use TemperatureKind::*;
        let words = [("conservative", Conservative), ("potential", Potential), ("situ", InSitu)];
        // Many a potential temperature has this standard name, so a description that says so comes first.
        self.is_called(&words).or((self.standard_name() == "sea_water_temperature").then_some(InSitu))
    }

    /// Of a salinity, if its standard name or its description says.
    pub(super) fn is_practical(&self) -> Option<bool> {
        self.is_called(&[("absolute", false), ("reference", false), ("practical", true)])
    }
}
