//! The keys of the case `global_ocean`.

use crate::Result;
use crate::case::parts;
use crate::document::Scope;
use crate::keys::*;
use crate::kinds::Key;
use crate::{Config, Ocean};
use omega_cases::GlobalOcean;
use omega_streams::LatLonField;
use std::path::{Path, PathBuf};

/// The sources are paths, or `PATH:VARIABLE`.
#[derive(Clone, Debug)]
pub struct Global {
    pub idealised: GlobalOcean,
    pub layers: Option<usize>,
    pub mesh: Option<PathBuf>,
    pub topography: Option<PathBuf>,
    pub temperature: Option<PathBuf>,
    pub salinity: Option<PathBuf>,
    pub wind_stress: Option<[PathBuf; 2]>,
}

impl Global {
    pub fn files(&self) -> Vec<&Path> {
        let sources = [&self.mesh, &self.topography, &self.temperature, &self.salinity].into_iter().flatten();
        sources.chain(self.wind_stress.iter().flatten()).map(|source| LatLonField::split(source).0).collect()
    }
}

pub(crate) fn of(config: &Scope, layers: Option<usize>) -> Result<Global> {
    let path = |key: &Key<Option<String>>| config.get(key).map(|path| path.map(PathBuf::from));
    let (mesh, topography, resolution) = (path(&CASE_MESH)?, path(&CASE_TOPOGRAPHY)?, config.get(&CASE_RESOLUTION)?);
    let has_subdivisions = config.get(&CASE_SUBDIVISIONS)?.is_some();
    if mesh.is_some() && (resolution.is_some() || has_subdivisions || config.get(&CASE_STEP)?.is_some()) {
        return Err(
            config.error(&CASE_MESH, "it has its own resolution; leave out Resolution, Subdivisions and TimeStepPerKm")
        );
    }
    let own = GlobalOcean::default();
    let idealised = GlobalOcean { parts: parts(config)?.unwrap_or(own.parts), layers: layers.unwrap_or(own.layers) };
    let wind_stress = match (path(&CASE_ZONAL_STRESS)?, path(&CASE_MERIDIONAL_STRESS)?) {
        (None, None) => None,
        (None, Some(_)) => return Err(config.error(&CASE_MERIDIONAL_STRESS, "it needs WindStressZonal too")),
        (Some(_), _) if !config.get(&WIND_STRESS)? => {
            let problem =
                format!("{} is false, so the wind would not blow; switch that on, or make this none", WIND_STRESS.path);
            return Err(config.error(&CASE_ZONAL_STRESS, problem));
        }
        (Some(zonal), meridional) => {
            let meridional = meridional.unwrap_or_else(|| LatLonField::split(&zonal).0.into());
            Some([zonal, meridional])
        }
    };
    let (temperature, salinity) = (path(&CASE_TEMPERATURE)?, path(&CASE_SALINITY)?);
    Ok(Global { idealised, layers, mesh, topography, temperature, salinity, wind_stress })
}

impl Config {
    /// The files that the section `Case` names.
    pub fn case_files(&self) -> Vec<&Path> {
        if let Ocean::Global(ocean) = &self.ocean { ocean.files() } else { Vec::new() }
    }
}
