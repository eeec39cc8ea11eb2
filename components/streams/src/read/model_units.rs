//! Converts a field from a file's unit and sign to the model's.

use super::components::component_in;
use crate::cf::{Conversion, Dataset, Direction, Unit, Variable};
use crate::field::Values;
use crate::{Result, fields};
use omega_physics::{SALINITY, TEMPERATURE};
use std::ops::Range;
use std::sync::LazyLock;

/// A field's name, its unit, and its CF standard name.
type Meaning = (String, &'static str, &'static str);

/// The variables of MPAS-Ocean that are read although they are no fields of the model.
const MPAS_OCEAN: [(&str, &str, &str); 8] = [
    ("refBottomDepth", "m", "depth"),
    ("atmosphericPressure", "Pa", ""),
    ("seaSurfacePressure", "Pa", ""),
    ("seaIcePressure", "Pa", ""),
    ("landIcePressure", "Pa", ""),
    ("frazilSurfacePressure", "Pa", ""),
    ("temperaturePistonVelocity", "m s-1", ""),
    ("salinityPistonVelocity", "m s-1", ""),
];

static MEANINGS: LazyLock<Vec<Meaning>> = LazyLock::new(|| {
    let all = fields::mesh::fields().into_iter().chain(fields::model::fields());
    let all = all.chain([TEMPERATURE, SALINITY].map(fields::model::tracer));
    let measured = all.filter(|field| field.values != Values::Integer && !field.cf_units.is_empty());
    let others = MPAS_OCEAN.map(|(name, unit, standard_name)| (name.into(), unit, standard_name));
    measured.map(|field| (field.name, field.cf_units, field.cf_name)).chain(others).collect()
});

impl Variable {
    fn meaning(&self) -> Option<&'static Meaning> {
        MEANINGS.iter().find(|(name, ..)| self.name_rank(name).is_some())
    }

    /// The model's unit, if this is one of its fields or a time mean of one.
    pub fn model_unit(&self) -> Option<&'static str> {
        self.meaning().map(|&(_, unit, _)| unit)
    }

    /// The conversion to [`Self::model_unit`], and to the model's sign.
    pub fn conversion_to_model(&self) -> Result<Conversion, String> {
        let Some((name, unit, standard_name)) = self.meaning() else { return Ok(Conversion::NONE) };
        let conversion = match name.as_str() {
            SALINITY => self.salinity_conversion()?,
            // Polaris leaves on it the attributes of the bottom pressure from which it was made.
            "RefPseudoThickness" if self.units == "Pa" && self.description.contains("pressure") => Conversion::NONE,
            _ => self.conversion_to(unit)?,
        };
        let along = |(wanted, _)| self.sign_for(wanted, component_in(&self.standard_name()));
        let conversion = conversion.times(component_in(standard_name).map_or(Ok(1.0), along)?);
        let directions = self.direction().zip(Direction::of_standard_name(standard_name));
        Ok(if directions.is_some_and(|(own, models)| own != models) { conversion.times(-1.0) } else { conversion })
    }

    /// Whether it has no unit but 1, as both a practical salinity of 35 and a mass fraction of 0.035 may.
    pub(super) fn is_bare_number(&self) -> bool {
        Unit::is_unstated(&self.units) || self.units.parse() == Ok(1.0)
    }

    /// The conversion to g/kg. A salinity without a unit is taken to be in g/kg already.
    pub(super) fn salinity_conversion(&self) -> Result<Conversion, String> {
        if self.is_bare_number() { Ok(Conversion::NONE) } else { self.conversion_to("g kg-1") }
    }
}

impl Dataset {
    /// Turns values of the variable into the model's unit and sign.
    pub fn convert(&self, variable: &Variable, values: &mut [f64]) -> Result {
        variable.conversion_to_model().map(|conversion| conversion.apply(values)).map_err(|problem| self.error(problem))
    }

    /// As [`Self::read`], in the model's unit and sign.
    pub fn read_converted(&self, variable: &Variable, ranges: &[Range<usize>]) -> Result<Vec<f64>> {
        let mut values = self.read(variable, ranges)?;
        self.convert(variable, &mut values).map(|()| values)
    }
}
