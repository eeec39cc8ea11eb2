//! The keys of the case `global_ocean`.

use super::case::subdivisions;
use super::document::Scope;
use super::keys::*;
use super::kinds::Key;
use super::{Config, Ocean};
use crate::Result;
use crate::global::Global;
use omega_cases::GlobalOcean;
use omega_mesh::{EARTH_RADIUS, generate};
use omega_streams::LatLonField;
use std::path::{Path, PathBuf};

pub(super) fn of(config: &Scope, layers: Option<usize>) -> Result<Global> {
    let path = |key: &Key<Option<String>>| config.get(key).map(|path| path.map(PathBuf::from));
    let (mesh, topography, resolution) = (path(&CASE_MESH)?, path(&CASE_TOPOGRAPHY)?, config.get(&CASE_RESOLUTION)?);
    let has_subdivisions = config.get(&CASE_SUBDIVISIONS)?.is_some();
    if mesh.is_some() && (resolution.is_some() || has_subdivisions || config.get(&CASE_STEP)?.is_some()) {
        return Err(
            config.error(&CASE_MESH, "it has its own resolution; leave out Resolution, Subdivisions and TimeStepPerKm")
        );
    }
    let mut idealised = GlobalOcean::default();
    idealised.layers = layers.unwrap_or(idealised.layers);
    let parts = match resolution.filter(|_| topography.is_some() && !has_subdivisions) {
        Some(resolution) => {
            generate::geodesic_parts(resolution, EARTH_RADIUS).map_err(|cause| config.error(&CASE_RESOLUTION, cause))?
        }
        None => {
            idealised.subdivisions = subdivisions(config)?.unwrap_or(idealised.subdivisions);
            1 << idealised.subdivisions
        }
    };
    let wind_stress = match (path(&CASE_ZONAL_STRESS)?, path(&CASE_MERIDIONAL_STRESS)?) {
        (None, None) => None,
        (None, Some(_)) => return Err(config.error(&CASE_MERIDIONAL_STRESS, "it needs WindStressZonal too")),
        (Some(zonal), meridional) => {
            let meridional = meridional.unwrap_or_else(|| LatLonField::split(&zonal).0.into());
            Some([zonal, meridional])
        }
    };
    let (temperature, salinity) = (path(&CASE_TEMPERATURE)?, path(&CASE_SALINITY)?);
    Ok(Global { idealised, parts, layers, mesh, topography, temperature, salinity, wind_stress })
}

impl Config {
    /// The files that the section `Case` names.
    pub(crate) fn case_files(&self) -> Vec<&Path> {
        if let Ocean::Global(ocean) = &self.ocean { ocean.files() } else { Vec::new() }
    }

    /// The settings for cells that are `scale` times as wide, with that `share` of the step.
    pub(crate) fn settings_at_scale(&self, scale: f64, share: f64) -> Result<Vec<String>> {
        const DAY: u32 = 864_000;
        let config = self.document.scope();
        // In tenths of a second. It divides a day, so that daily output falls on steps.
        let longest = 10.0 * share * config.get(&TIME_STEP)?.seconds();
        let step = (1..=DAY).rfind(|&step| DAY.is_multiple_of(step) && f64::from(step) <= longest).unwrap_or(1);
        let mut settings = vec![format!("{}={} s", TIME_STEP.path, f64::from(step) / 10.0)];
        for (key, power) in [(&VISCOSITY, 2), (&HYPERVISCOSITY, 3), (&DIFFUSIVITY, 1)] {
            settings.push(format!("{}={:.2e}", key.path, config.get(key)? * scale.powi(power)));
        }
        Ok(settings)
    }
}
