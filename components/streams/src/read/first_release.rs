//! How the first release read its input. A run that it began reads its files again in each job, and must find the same.

use super::LatLonField;
use crate::Result;
use crate::cf::{Conversion, Dataset, Variable};
use omega_mesh::Raster;
use omega_physics::{GRAMS_PER_PRACTICAL_UNIT, TemperatureKind};
use std::path::Path;

/// Which release's rules a file is read by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReadRules {
    #[default]
    Present,
    /// Most attributes have no effect, nothing is derived anew, and the checks that came later are not made.
    FirstRelease,
}

/// A file, or `PATH:VARIABLE` for a map. A bare path is read by the present rules.
#[derive(Clone, Copy)]
pub struct InputFile<'a> {
    pub path: &'a Path,
    pub reading: ReadRules,
}

impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for InputFile<'a> {
    fn from(path: &'a P) -> Self {
        ReadRules::Present.of(path.as_ref())
    }
}

impl ReadRules {
    pub fn of(self, path: &Path) -> InputFile<'_> {
        InputFile { path, reading: self }
    }

    /// Drops the attributes that these rules ignore from a file on a mesh.
    pub(super) fn restrict(self, file: &mut Dataset) {
        for variable in file.variables.iter_mut().filter(|_| self == Self::FirstRelease) {
            variable.keep_attributes(&PACKING);
            (variable.units, variable.description) = Default::default();
        }
    }

    /// Drops the attributes that these rules ignore from a map and its axes.
    pub(super) fn restrict_map(self, file: &mut Dataset) {
        for variable in file.variables.iter_mut().filter(|_| self == Self::FirstRelease) {
            if variable.axes.len() > 1 {
                variable.keep_attributes(&[&PACKING[..], &["standard_name", "positive"]].concat());
                continue;
            }
            let is_vertical = !variable.text("positive").is_empty();
            variable.keep_attributes(&[]);
            variable.attributes.extend(is_vertical.then(|| ("positive".into(), "down".into())));
            variable.units = match variable.units.to_lowercase() {
                angle if angle.starts_with("degree") => angle.replace("west", "east").replace("south", "north"),
                other => first_word(&other).into(),
            };
        }
    }
}

const PACKING: [&str; 5] = ["_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned"];

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

impl Variable {
    fn keep_attributes(&mut self, names: &[&str]) {
        self.attributes.retain(|(name, _)| names.contains(&name.as_str()));
    }
}

/// A map as the first release understood it. That release refused any unit that is not handled here.
impl LatLonField {
    fn has_unit(&self, spellings: &[&str]) -> bool {
        spellings.contains(&&*self.variable.units.to_lowercase().replace([' ', '_', '^', '*', '.'], ""))
    }

    fn is_called(&self, names: &[&str], word: &str) -> bool {
        let texts = [self.variable.standard_name(), self.variable.description.to_lowercase()];
        self.has_name(names) || texts.iter().any(|text| text.contains(word))
    }

    pub(super) fn first_release_temperature(&self) -> Conversion {
        Conversion::NONE.plus(if self.has_unit(&["k", "kelvin", "degk", "degreesk"]) { -273.15 } else { 0.0 })
    }

    pub(super) fn first_release_temperature_kind(&self) -> TemperatureKind {
        if self.is_called(&["ct_an", "bigthetao"], "conservative") {
            TemperatureKind::Conservative
        } else if self.is_called(&["thetao", "theta", "ptemp"], "potential") {
            TemperatureKind::Potential
        } else {
            TemperatureKind::InSitu
        }
    }

    pub(super) fn first_release_salinity(&self) -> Conversion {
        let grams = if self.is_called(&["sa_an"], "absolute") { 1.0 } else { GRAMS_PER_PRACTICAL_UNIT };
        Conversion::NONE.times(if self.has_unit(&["kg/kg", "kgkg-1"]) { 1e3 } else { grams })
    }

    pub(super) fn first_release_stress(&self) -> Conversion {
        let pascals = if self.has_unit(&["dyn/cm2", "dyne/cm2", "dynes/cm2", "dyncm-2"]) { 0.1 } else { 1.0 };
        Conversion::NONE.times(if self.is_called(&["uflx", "vflx"], "upward") { -pascals } else { pascals })
    }

    /// The mean over the records of a `level`, or of the first. Zeros are values.
    pub(super) fn first_release_mean(&self, level: Option<usize>, detail: f64) -> Result<Raster> {
        let raster = self.sums(level.or(Some(0)), detail, |_| Ok(()), |_| false)?.take_means();
        Ok(Raster { wraps: raster.seam() < 1.5 * raster.column_spacing().to_degrees(), ..raster })
    }

    pub(super) fn first_release_elevation(&self, detail: f64) -> Result<Raster> {
        let (variable, mut raster) = (&self.variable, self.first_release_mean(None, detail)?);
        let names = variable.name.to_lowercase() + &variable.standard_name();
        let points_down = match variable.text("positive").to_lowercase().as_str() {
            "" if names.contains("depth") || names.contains("bathy") => {
                raster.values.iter().filter(|value| !value.is_nan()).map(|&value| f64::from(value)).sum::<f64>() > 0.0
            }
            direction => direction == "down",
        };
        let length = Variable { units: first_word(&variable.units).to_lowercase(), ..variable.clone() };
        let metres = length.conversion_to("m").map_err(|problem| self.file.error(problem))?.of(1.0);
        raster.values *= if points_down { -metres } else { metres } as f32;
        Ok(raster)
    }
}
