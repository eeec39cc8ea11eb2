//! The physical meaning of a variable: its unit and its sign against the model's, which component of a vector it is,
//! and which kind of temperature or salinity.

use crate::cf::{Conversion, Dataset, Direction, Unit, Variable};
use crate::field::Values;
use crate::{Result, fields};
use omega_physics::{SALINITY, TEMPERATURE, TemperatureKind};
use std::ops::Range;
use std::sync::LazyLock;

/// A field's name, its unit, and its CF standard name.
type FieldUnit = (String, &'static str, &'static str);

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

static FIELD_UNITS: LazyLock<Vec<FieldUnit>> = LazyLock::new(|| {
    let all = fields::mesh::fields().into_iter().chain(fields::model::fields());
    let all = all.chain([TEMPERATURE, SALINITY].map(fields::model::tracer));
    let measured = all.filter(|field| field.values != Values::Integer && !field.cf_units.is_empty());
    let others = MPAS_OCEAN.map(|(name, unit, standard_name)| (name.into(), unit, standard_name));
    measured.map(|field| (field.name, field.cf_units, field.cf_name)).chain(others).collect()
});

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Component {
    Eastward,
    Northward,
}

/// A component, and −1 if it counts westward or southward or else 1.
type SignedComponent = (Component, f64);

const WORDS: [(&str, SignedComponent); 4] = [
    ("eastward zonal x", (Component::Eastward, 1.0)),
    ("northward meridional y", (Component::Northward, 1.0)),
    ("westward", (Component::Eastward, -1.0)),
    ("southward", (Component::Northward, -1.0)),
];

/// How the names of stresses end in models and reanalyses. ECMWF has `ewss` and `nsss`, or `iews` and `inss`.
const ENDINGS: [(&str, Component); 2] = [
    ("taux tau_x tauu tauuo utau uflx ustr ewss iews metss", Component::Eastward),
    ("tauy tau_y tauv tauvo vtau vflx vstr nsss inss mntss", Component::Northward),
];

/// The component that a standard name or a description names, unless it has words for both components.
fn component_in(text: &str) -> Option<SignedComponent> {
    let text = text.to_lowercase().replace("zonal mean", "");
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    let mut found = words.filter_map(|word| WORDS.iter().find(|(list, _)| list.split(' ').any(|it| it == word)));
    let &(_, first) = found.next()?;
    found.all(|(_, other)| other.0 == first.0).then_some(first)
}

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
    fn model_field(&self) -> Option<&'static FieldUnit> {
        FIELD_UNITS.iter().find(|(name, ..)| self.name_rank(name).is_some())
    }

    /// The model's unit, if this is one of its fields or a time mean of one.
    pub fn model_unit(&self) -> Option<&'static str> {
        self.model_field().map(|&(_, unit, _)| unit)
    }

    /// The conversion to [`Self::model_unit`], and to the model's sign.
    pub fn conversion_to_model(&self) -> Result<Conversion, String> {
        let Some((name, unit, standard_name)) = self.model_field() else { return Ok(Conversion::NONE) };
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

    /// Its component by its standard name, or else its name. The description comes last, since it is often a copy of the
    /// other component's.
    pub(super) fn component(&self) -> Option<SignedComponent> {
        let (name, described) = (self.name.to_lowercase(), component_in(&self.description));
        let named = ENDINGS.iter().find(|(list, _)| list.split(' ').any(|ending| name.ends_with(ending)));
        let named = named.map(|&(_, component)| (component, 1.0)).or_else(|| component_in(&name));
        let described = described.filter(|described| named.is_none_or(|named| named.0 == described.0));
        component_in(&self.standard_name()).or(described).or(named)
    }

    /// The sign that turns it into the `wanted` component, given its `own`. The other component is refused.
    pub(super) fn sign_for(&self, wanted: Component, own: Option<SignedComponent>) -> Result<f64, String> {
        let (name, (own, sign)) = (&self.name, own.unwrap_or((wanted, 1.0)));
        let problem =
            || format!("by its name or its attributes, {name} is the {own} component, but must be the {wanted}");
        if own == wanted { Ok(sign) } else { Err(problem()) }
    }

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
