//! The variables of a climatology, in the units of the model.

use super::meaning::Component;
use super::{InputFile, LatLonField, ReadRules, VariableQuery};
use crate::Result;
use crate::cf::{Conversion, Direction, MarkerSample, Storage, Unit};
use ndarray::{Array2, Zip};
use omega_mesh::Raster;
use omega_physics::{FILL, GRAMS_PER_PRACTICAL_UNIT, TemperatureKind, is_number};
use std::ops::RangeInclusive;

/// The World Ocean Atlas has `t_an` and `s_an`, and CMIP `thetao`, `so`, `tauuo` and `tauvo`.
const TEMPERATURE: VariableQuery = VariableQuery {
    meaning: "the temperature",
    names: &[
        "t_an",
        "ct_an",
        "thetao",
        "bigthetao",
        "temperature",
        "temp",
        "ptemp",
        "theta",
        "sea_water_conservative_temperature",
        "sea_water_potential_temperature",
        "sea_water_temperature",
    ],
    quantity: &["temp"],
};
const SALINITY: VariableQuery = VariableQuery {
    meaning: "the salinity",
    names: &[
        "s_an",
        "sa_an",
        "so",
        "salinity",
        "salt",
        "sea_water_absolute_salinity",
        "sea_water_practical_salinity",
        "sea_water_salinity",
        "sea_water_reference_salinity",
    ],
    quantity: &["sal"],
};
const STRESSES: [VariableQuery; 2] = [
    VariableQuery {
        meaning: "the eastward wind stress",
        names: &[
            "taux",
            "tauuo",
            "tauu",
            "uflx",
            "surface_downward_eastward_stress",
            "surface_downward_x_stress",
            "downward_x_stress_at_sea_water_surface",
            "downward_eastward_momentum_flux_in_air",
            "surface_upward_eastward_stress",
            "upward_eastward_momentum_flux_in_air",
        ],
        quantity: &["stress", "momentum", "tau"],
    },
    VariableQuery {
        meaning: "the northward wind stress",
        names: &[
            "tauy",
            "tauvo",
            "tauv",
            "vflx",
            "surface_downward_northward_stress",
            "surface_downward_y_stress",
            "downward_y_stress_at_sea_water_surface",
            "downward_northward_momentum_flux_in_air",
            "surface_upward_northward_stress",
            "upward_northward_momentum_flux_in_air",
        ],
        quantity: &["stress", "momentum", "tau"],
    },
];

/// A variable of a climatology, and its conversion to the model's unit.
pub struct Observed {
    pub field: LatLonField,
    conversion: Conversion,
    /// The plausible range and its unit. A value outside it has another unit, or is an undeclared missing value.
    plausible: (RangeInclusive<f64>, &'static str),
}

/// One level of an [`Observed`] variable. Many files hold 0 on land, and do not say so.
pub struct Level {
    /// The level with each 0 taken as a value.
    pub raster: Raster,
    /// The level with each 0 taken as a missing value, if there is any 0.
    pub without_zeros: Option<Array2<f32>>,
}

impl Observed {
    /// Opens a temperature, to be read in °C.
    pub fn temperature<'a>(source: impl Into<InputFile<'a>>) -> Result<Self> {
        let field = LatLonField::open(source, &TEMPERATURE)?;
        let conversion = match field.reading {
            ReadRules::Present => field.conversion_to("degree_C")?,
            ReadRules::FirstRelease => field.first_release_temperature(),
        };
        Ok(Self { field, conversion, plausible: (-5.0..=45.0, "°C") })
    }

    /// The temperature is in situ, unless its attributes or its name say otherwise.
    pub fn temperature_kind(&self) -> TemperatureKind {
        if self.field.reading == ReadRules::FirstRelease {
            return self.field.first_release_temperature_kind();
        }
        let by_name = match &self.field {
            field if field.has_name(&["ct_an", "bigthetao"]) => TemperatureKind::Conservative,
            field if field.has_name(&["thetao", "theta", "ptemp"]) => TemperatureKind::Potential,
            _ => TemperatureKind::InSitu,
        };
        self.field.variable.temperature_kind().unwrap_or(by_name)
    }

    /// Opens a salinity, to be read in g/kg.
    pub fn salinity<'a>(source: impl Into<InputFile<'a>>) -> Result<Self> {
        let field = LatLonField::open(source, &SALINITY)?;
        let grams = if field.variable.is_practical() { GRAMS_PER_PRACTICAL_UNIT } else { 1.0 };
        let conversion = match field.reading {
            ReadRules::Present => field.variable.salinity_conversion().map_err(|it| field.file.error(it))?.times(grams),
            ReadRules::FirstRelease => field.first_release_salinity(),
        };
        Ok(Self { field, conversion, plausible: (0.0..=50.0, "g/kg") })
    }

    /// Whether its unit is a mass over a mass, so that small values cannot be those of a fraction that lacks its unit.
    pub fn is_by_mass(&self) -> bool {
        Unit::is_mass_fraction(&self.field.variable.units)
    }

    /// Opens a stress on the ocean, to be read in Pa. The `component` is 0 for eastward and 1 for northward.
    pub fn wind_stress<'a>(source: impl Into<InputFile<'a>>, component: usize) -> Result<Self> {
        let (field, plausible) = (LatLonField::open(source, &STRESSES[component])?, (-20.0..=20.0, "Pa"));
        if field.reading == ReadRules::FirstRelease {
            return Ok(Self { conversion: field.first_release_stress(), field, plausible });
        }
        let (variable, pascals) = (&field.variable, field.conversion_to("Pa")?);
        let wanted = [Component::Eastward, Component::Northward][component];
        let along = variable.sign_for(wanted, variable.component()).map_err(|cause| field.file.error(cause))?;
        let described = variable.described_as(&[("upward", Direction::Up), ("downward", Direction::Down)]);
        // NCEP's reanalyses give the flux of momentum upwards.
        let by_name = field.has_name(&["uflx", "vflx"]).then_some(Direction::Up);
        let sign = if variable.direction().or(described).or(by_name) == Some(Direction::Up) { -1.0 } else { 1.0 };
        Ok(Self { conversion: pascals.times(sign * along), field, plausible })
    }

    /// The mean over all records at a position in [`LatLonField::depths`], in blocks of `detail` radians.
    pub fn read(&self, level: Option<usize>, detail: f64) -> Result<Level> {
        let Self { field, conversion, plausible: (range, unit) } = self;
        if field.reading == ReadRules::FirstRelease {
            let mut raster = field.first_release_mean(level, detail)?;
            raster.values.mapv_inplace(|value| conversion.of(value.into()) as f32);
            return Ok(Level { raster, without_zeros: None });
        }
        // Packing and single precision round a 0 that has an offset.
        let step = field.file.packing(&field.variable)?.scale * (conversion.of(1.0) - conversion.of(0.0));
        let rounding = if field.variable.storage == Storage::Integer { 0.5 * step } else { 1e-7 * conversion.of(0.0) };
        let is_zero = |value: f64| conversion.of(value).abs() <= rounding.abs();
        // A marker such as −9.99 is in the range of a stress, so its frequency must show it. That test does not suit a
        // temperature or a salinity, which may really be 9 throughout.
        let mut sample = (*unit == "Pa").then(|| MarkerSample::new(field.size()));
        let check = |values: &mut [f64]| {
            sample.iter_mut().for_each(|sample| sample.add(values));
            for value in values.iter_mut().filter(|value| is_number(**value)) {
                match conversion.of(*value) {
                    converted if range.contains(&converted) || is_zero(*value) => {}
                    _ if *value == 0.0 => *value = FILL,
                    converted => {
                        let (least, most, converted) = (range.start(), range.end(), converted as f32);
                        let problem = format!("it holds {converted:?} {unit}, outside {least} to {most}");
                        return Err(field.error(problem + "; see its units and its _FillValue"));
                    }
                }
            }
            Ok(())
        };
        let mut sums = field.sums(level, detail, check, is_zero)?;
        sample.map_or(Ok(()), |sample| sample.check(|_| false)).map_err(|problem| field.error(problem))?;
        let mut raster = sums.take_means();
        raster.values.mapv_inplace(|value| conversion.of(value.into()) as f32);
        let without_zeros = sums.excluded.iter().any(|&zeros| zeros > 0.0).then(|| raster.values.clone());
        Zip::from(&mut raster.values).and(&sums.counts).and(&sums.excluded).for_each(|value, &others, &zeros| {
            if zeros > 0.0 {
                *value = if others > 0.0 { *value * others / (others + zeros) } else { 0.0 };
            }
        });
        Ok(Level { raster, without_zeros })
    }
}
