//! The temperature, the salinity and the wind of files, on the cells.

use super::zeros::{ABYSS, Meaning, Quantity, Zeros};
use super::{Bathymetry, GREATEST_FRACTION};
use crate::{Log, Result};
use ndarray::{Array1, Array2, Zip};
use omega_cases::{Profiles, on_cells};
use omega_mesh::{Mesh, Raster};
use omega_streams::{Level, Observed, ReadRules};

/// Above the abyss, the last level must reach this share of the greatest depth.
const REACH: f64 = 0.8;
/// The first level may stand for the water above it from this depth, in m.
const MIXED_LAYER: f64 = 100.0;

/// Reads a variable level by level, from the top.
pub(super) struct Sampler<'a> {
    pub observed: &'a Observed,
    pub quantity: Quantity,
    /// For a temperature: the salinity that goes with it, and so has the same sea floor.
    pub salinity: Option<&'a Observed>,
    pub mesh: &'a Mesh,
    pub bathymetry: &'a Bathymetry,
    /// Whether a restart replaces the state. The levels then only serve to make the layers, and need not span the water.
    pub has_restart: bool,
}

impl Sampler<'_> {
    fn zeros<'a>(&'a self, level: &'a Raster, without_zeros: &'a Array2<f32>, depth: f64) -> Zeros<'a> {
        let are_zero =
            Zip::from(&level.values).and(without_zeros).map_collect(|&all, rest| all == 0.0 && rest.is_nan());
        Zeros { quantity: self.quantity, sea: &self.bathymetry.sea, level, without_zeros, depth, are_zero }
    }

    /// The top level, and whether its zeros were land, in which case they are now missing values.
    fn top(&self, level: Option<usize>, depth: f64, log: &mut Log) -> Result<(Raster, bool)> {
        let Level { mut raster, without_zeros } = self.observed.read(level, self.bathymetry.detail)?;
        let meaning = without_zeros.as_ref().map(|values| self.zeros(&raster, values, depth).meaning_at_surface());
        let (field, at_sea) = (&self.observed.field, "its zeros lie in the sea, and are taken for values");
        if let (Some(Meaning::Land), Some(values)) = (meaning, without_zeros) {
            raster.values = values;
            log.note(field.error("its zeros are taken for land"))?;
        } else if meaning == Some(Meaning::AtSea) {
            log.note(field.error(format_args!("{at_sea}; missing_value = 0 would make them land")))?;
        }
        self.check_top(&raster).map(|()| (raster, meaning == Some(Meaning::Land)))
    }

    /// Whether the salinity has water at most of the `zeros`. `None` unless it has their grid and their level.
    fn has_salt(&self, zeros: &Zeros) -> Option<bool> {
        let (salinity, grid) = (self.salinity?, zeros.level);
        let depths = salinity.field.depths().ok()?;
        let read = |depth: f64| {
            let level = depths.iter().position(|own| (own - depth).abs() <= 1e-3 * depth.abs())?;
            let raster = salinity.read(Some(level), self.bathymetry.detail).ok()?.raster;
            (raster.latitudes == grid.latitudes && raster.longitudes == grid.longitudes).then_some(raster.values)
        };
        let (own, top, mut votes) = (read(zeros.depth)?, read(depths.iter().copied().reduce(f64::min)?)?, 0);
        Zip::from(&zeros.are_zero).and(&own).and(&top).for_each(|&is_zero, &own, &top| {
            votes += i64::from(is_zero) * if own.is_nan() || own == 0.0 && top > 0.0 { -1 } else { 1 };
        });
        Some(votes > 0)
    }

    /// The values of the top level are spread over its land, which may therefore not be most of the sea.
    fn check_top(&self, top: &Raster) -> Result {
        let (sea, field) = (&self.bathymetry.sea, &self.observed.field);
        if field.reading == ReadRules::FirstRelease {
            return Ok(());
        } else if sea.extent(0.0, |at| top.at(at).is_none()) > 0.5 * sea.extent(0.0, |_| true) {
            return Err(field.error("it has no value at most of the cells of the mesh").into());
        }
        let greatest = top.values.iter().copied().fold(0.0, f32::max);
        let may_be_fraction = self.quantity == Quantity::Salinity && !self.observed.is_by_mass();
        if may_be_fraction && greatest > 0.0 && f64::from(greatest) < GREATEST_FRACTION {
            let advice = "if it is a mass fraction, give it the units \"kg/kg\", or \"g/kg\" if the water is fresh";
            return Err(field.error(format!("it is at most {greatest:.4} g/kg, which no sea is; {advice}")).into());
        }
        Ok(())
    }

    pub fn surface(&self, log: &mut Log) -> Result<Array1<f64>> {
        let (mut raster, _) = self.top(None, 0.0, log)?;
        Ok(on_cells(self.mesh, &mut raster).map_err(|cause| self.observed.field.error(cause))?)
    }

    pub fn profiles(&self, log: &mut Log) -> Result<Profiles> {
        let field = &self.observed.field;
        let mut levels = Vec::from_iter(field.depths()?.into_iter().enumerate());
        levels.sort_by(|a, b| a.1.total_cmp(&b.1));
        let [(top, first), _, ..] = levels[..] else {
            return Err(field.error("it needs two or more depth levels").into());
        };
        let (top, mut are_land) = self.top(Some(top), first, log)?;
        loop {
            if let Some(profiles) = self.read_levels(&top, &levels, are_land)? {
                return Ok(profiles);
            }
            are_land = true;
            log.note(field.error("its zeros below the surface are taken for the sea floor"))?;
        }
    }

    /// `None` if a level shows that the zeros are the sea floor, unless it is known that they `are_land`. Shallow levels
    /// seldom show it, since the file's shelves are not the mesh's.
    fn read_levels(&self, top: &Raster, levels: &[(usize, f64)], are_land: bool) -> Result<Option<Profiles>> {
        let (field, first, mut profiles) = (&self.observed.field, levels[0].1, Profiles::default());
        profiles.push(self.mesh, first, top.clone()).map_err(|cause| field.error(cause))?;
        // Where the top level has water of 0, the zeros beneath it are water too.
        let at_surface = top.values.mapv(|it| it == 0.0);
        let (mut above, mut in_doubt) = (vec![(first, top.clone())], None);
        for &(level, depth) in &levels[1..] {
            let Level { mut raster, without_zeros } = self.observed.read(Some(level), self.bathymetry.detail)?;
            if let (Some(values), true) = (&without_zeros, are_land) {
                let points = Zip::from(&mut raster.values).and(values).and(&at_surface);
                points.for_each(|value, &other, &is_water| *value = if is_water { *value } else { other });
            } else if let Some(values) = &without_zeros {
                let mut zeros = self.zeros(&raster, values, depth);
                zeros.are_zero.zip_mut_with(&at_surface, |is_zero, &is_water| *is_zero &= !is_water);
                match zeros.meaning_below(&above, || self.has_salt(&zeros)) {
                    Meaning::Land => return Ok(None),
                    Meaning::AtSea => in_doubt = in_doubt.or(Some(depth)),
                    Meaning::Water => {}
                }
            }
            if raster.values.iter().any(|value| !value.is_nan()) {
                above.drain(..above.len() - 1);
                above.push((depth, raster.clone()));
            }
            profiles.push(self.mesh, depth, raster).map_err(|cause| field.error(cause))?;
        }
        // A last level that repeats the one above may stand for all below it.
        let is_same = |(a, b): (&f32, &f32)| a == b || a.is_nan() || b.is_nan();
        let is_uniform = matches!(&above[..], [(_, a), (_, b)] if a.values.iter().zip(&b.values).all(is_same));
        let (last, deepest) = (above[above.len() - 1].0, self.bathymetry.sea.deepest());
        let advice = "if they mark the sea floor, give it missing_value = 0; water needs another value, such as 0.001";
        let problem = match in_doubt {
            Some(depth) => format!("it jumps to 0 in patches at {depth:.0} m, where the mesh has sea; {advice}"),
            _ if self.has_restart || field.reading == ReadRules::FirstRelease => return Ok(Some(profiles)),
            _ if last < ABYSS.min(REACH * deepest) && !is_uniform => format!(
                "its values end at {last:.0} m, but the sea is up to {deepest:.0} m deep; take a file of the full depth"
            ),
            _ if first > MIXED_LAYER => format!("its values begin at {first:.0} m, far below the surface"),
            _ => return Ok(Some(profiles)),
        };
        Err(field.error(problem).into())
    }
}
