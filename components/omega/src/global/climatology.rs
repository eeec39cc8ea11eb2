//! The temperature, the salinity and the wind of files, on the cells.

use super::Survey;
use super::zeros::Quantity;
use crate::input::GREATEST_FRACTION;
use crate::{Log, Result};
use ndarray::Array1;
use omega_cases::{Profiles, on_cells};
use omega_mesh::{Mesh, Raster};
use omega_streams::{Level, Observed};

/// Below this depth, in m, the ocean is so nearly uniform that a level may stand for all beneath it.
const ABYSS: f64 = 3000.0;
/// Above that, the last level must reach this share of the greatest depth.
const REACH: f64 = 0.8;
/// The first level may stand for the water above it from this depth, in m.
const MIXED_LAYER: f64 = 100.0;

/// Reads a variable level by level, from the top.
pub(super) struct Sampler<'a> {
    pub observed: &'a Observed,
    pub quantity: Quantity,
    pub mesh: &'a Mesh,
    pub survey: &'a Survey,
    pub log: &'a mut Log,
    /// Whether a level has shown that the file marks land with 0.
    has_zero_land: bool,
    /// Whether one has had zeros that look like land, but lie in the sea.
    has_zeros_at_sea: bool,
}

impl<'a> Sampler<'a> {
    pub fn new(
        observed: &'a Observed,
        quantity: Quantity,
        mesh: &'a Mesh,
        survey: &'a Survey,
        log: &'a mut Log,
    ) -> Self {
        Self { observed, quantity, mesh, survey, log, has_zero_land: false, has_zeros_at_sea: false }
    }

    fn level(&mut self, level: Option<usize>, depth: f64) -> Result<Raster> {
        let Level { raster, without_zeros } = self.observed.read(level, self.survey.detail)?;
        let Some(values) = without_zeros else { return Ok(raster) };
        if !self.has_zero_land && !self.has_zeros_at_sea {
            let (field, verdict) =
                (&self.observed.field, self.survey.sea.zeros_are_land(self.quantity, &raster, &values, depth));
            (self.has_zero_land, self.has_zeros_at_sea) = (verdict == Some(true), verdict.is_none());
            if self.has_zero_land {
                self.log.note(field.error("its zeros are taken for land"))?;
            } else if self.has_zeros_at_sea {
                self.log.note(field.error(
                    "its zeros lie in the sea, and are taken for values; missing_value = 0 would make them land",
                ))?;
            }
        }
        Ok(if self.has_zero_land { Raster { values, ..raster } } else { raster })
    }

    /// The values of the top level are spread over its land, which may therefore not be most of the sea.
    fn check_top(&self, top: &Raster) -> Result {
        let (sea, field) = (&self.survey.sea, &self.observed.field);
        if sea.extent(0.0, |at| top.at(at).is_none()) > 0.5 * sea.extent(0.0, |_| true) {
            return Err(field.error("it has no value at most of the cells of the mesh").into());
        }
        let greatest = top.values.iter().copied().fold(0.0, f32::max);
        if self.quantity == Quantity::Salinity && f64::from(greatest) < GREATEST_FRACTION {
            let advice = "if it is a mass fraction, give it the units \"kg/kg\"";
            return Err(field
                .error(format_args!("it is at most {greatest:.4} g/kg, which no sea is; {advice}"))
                .into());
        }
        Ok(())
    }

    pub fn surface(mut self) -> Result<Array1<f64>> {
        let mut raster = self.level(None, 0.0)?;
        self.check_top(&raster)?;
        Ok(on_cells(self.mesh, &mut raster).map_err(|cause| self.observed.field.error(cause))?)
    }

    /// Unless they only `set_the_grid` of a restart, the levels must span the water.
    pub fn profiles(mut self, set_the_grid: bool) -> Result<Profiles> {
        let field = &self.observed.field;
        let mut levels = Vec::from_iter(field.depths()?.into_iter().enumerate());
        levels.sort_by(|a, b| a.1.total_cmp(&b.1));
        let [(_, first), _, ..] = levels[..] else {
            return Err(field.error("it needs two or more depth levels").into());
        };
        let (mut profiles, mut last, mut is_uniform) = (Profiles::default(), None::<(f64, Raster)>, false);
        for (level, depth) in levels {
            let raster = self.level(Some(level), depth)?;
            last.as_ref().map_or_else(|| self.check_top(&raster), |_| Ok(()))?;
            if raster.values.iter().any(|value| !value.is_nan()) {
                let is_same = |(a, b): (&f32, &f32)| a == b || a.is_nan() || b.is_nan();
                is_uniform = last.is_some_and(|(_, above)| above.values.iter().zip(&raster.values).all(is_same));
                last = Some((depth, raster.clone()));
            }
            profiles.push(self.mesh, depth, raster).map_err(|cause| field.error(cause))?;
        }
        let (last, deepest) = (last.map_or(first, |(depth, _)| depth), self.survey.sea.deepest());
        let problem = match (last < ABYSS.min(REACH * deepest) && !is_uniform, first > MIXED_LAYER) {
            _ if set_the_grid => return Ok(profiles),
            (true, _) => format!(
                "its values end at {last:.0} m, but the sea is up to {deepest:.0} m deep; take a file of the full depth"
            ),
            (_, true) => format!("its values begin at {first:.0} m, far below the surface"),
            _ => return Ok(profiles),
        };
        Err(field.error(problem).into())
    }
}
