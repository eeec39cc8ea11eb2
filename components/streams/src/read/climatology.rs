//! The variables of a climatology, in the units of the model.

use super::{LatLonField, Wanted};
use crate::Result;
use omega_mesh::Raster;
use std::ops::RangeInclusive;
use std::path::Path;

/// The World Ocean Atlas has `t_an` and `s_an`, and CMIP `thetao`, `so`, `tauuo` and `tauvo`.
const TEMPERATURE: Wanted = Wanted {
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
    takes_any: false,
};
const SALINITY: Wanted = Wanted {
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
    ],
    takes_any: false,
};
const STRESSES: [Wanted; 2] = [
    Wanted {
        meaning: "the eastward wind stress",
        names: &["taux", "tauuo", "tauu", "uflx", "surface_downward_eastward_stress"],
        takes_any: false,
    },
    Wanted {
        meaning: "the northward wind stress",
        names: &["tauy", "tauvo", "tauv", "vflx", "surface_downward_northward_stress"],
        takes_any: false,
    },
];

/// The reference salinity, in g/kg, for each unit of practical salinity (TEOS-10).
const GRAMS_PER_PRACTICAL_UNIT: f64 = 35.16504 / 35.0;

/// A variable, and how to make the model's value of it.
pub struct Observed {
    pub field: LatLonField,
    scale: f64,
    offset: f64,
    /// What lies outside it has another unit, or is an undeclared mark of missing values.
    plausible: (RangeInclusive<f32>, &'static str),
}

impl Observed {
    /// In °C. Each source is a path or `PATH:VARIABLE`.
    pub fn temperature(source: &Path) -> Result<Self> {
        let field = LatLonField::open(source, &TEMPERATURE)?;
        let offset = if matches!(&unit(&field)[..], "k" | "kelvin" | "degk" | "degreesk") { -273.15 } else { 0.0 };
        Ok(Self { field, scale: 1.0, offset, plausible: (-5.0..=45.0, "°C") })
    }

    /// In g/kg.
    pub fn salinity(source: &Path) -> Result<Self> {
        let field = LatLonField::open(source, &SALINITY)?;
        let is_absolute = field.is_called(&["sa_an"], "absolute");
        let scale = match &unit(&field)[..] {
            "kg/kg" | "kgkg-1" => 1e3,
            _ if is_absolute => 1.0,
            _ => GRAMS_PER_PRACTICAL_UNIT,
        };
        Ok(Self { field, scale, offset: 0.0, plausible: (0.0..=50.0, "g/kg") })
    }

    /// In Pa, on the ocean: the eastward `component` 0, or the northward 1.
    pub fn wind_stress(source: &Path, component: usize) -> Result<Self> {
        let field = LatLonField::open(source, &STRESSES[component])?;
        let pascals = match &unit(&field)[..] {
            "" | "pa" | "pascal" | "n/m2" | "nm-2" | "newtonmeter-2" => 1.0,
            "dyn/cm2" | "dyne/cm2" | "dynes/cm2" | "dyncm-2" => 0.1,
            _ => {
                let units = field.attribute("units");
                return Err(
                    field.error(format_args!("the units are \"{units}\", but a stress needs Pa, N/m2 or dyn/cm2"))
                );
            }
        };
        // NCEP's reanalyses give the flux of momentum upwards.
        let sign = if field.is_called(&["uflx", "vflx"], "upward") { -1.0 } else { 1.0 };
        Ok(Self { field, scale: sign * pascals, offset: 0.0, plausible: (-20.0..=20.0, "Pa") })
    }

    /// As [`LatLonField::read`].
    pub fn read(&self, level: usize, detail: f64) -> Result<Raster> {
        let (mut raster, (range, unit)) = (self.field.read(level, detail)?, &self.plausible);
        raster.values.mapv_inplace(|value| (f64::from(value) * self.scale + self.offset) as f32);
        match raster.values.iter().find(|value| !value.is_nan() && !range.contains(value)) {
            None => Ok(raster),
            Some(value) => Err(self.field.error(format_args!(
                "it holds {value} {unit}, outside {} to {}; see its units and its _FillValue",
                range.start(),
                range.end()
            ))),
        }
    }
}

/// Without what only spaces it or marks a power.
fn unit(field: &LatLonField) -> String {
    field.attribute("units").replace([' ', '_', '^', '*', '.'], "")
}
