//! The global ocean, with whatever parts of it come from files.

use crate::parts::Whole;
use crate::{Config, Log, Result};
use omega_cases::{Climatology, GlobalOcean, Profiles, Temperature, layer_bottoms, on_cells};
use omega_mesh::{Basin, EARTH_RADIUS, Floor, Mesh, generate};
use omega_physics::Input;
use omega_streams::{LatLonField, Observed, TOPOGRAPHY, read_floor, read_mesh};
use std::path::{Path, PathBuf};

/// The sources are paths, or `PATH:VARIABLE`.
#[derive(Clone, Debug)]
pub(crate) struct Global {
    pub idealised: GlobalOcean,
    pub layers: Option<usize>,
    pub mesh: Option<PathBuf>,
    pub topography: Option<PathBuf>,
    pub temperature: Option<PathBuf>,
    pub salinity: Option<PathBuf>,
    pub wind_stress: Option<[PathBuf; 2]>,
}

/// What all ranks need to know of the whole mesh: its floor if that is not the idealised one, and the detail, in
/// radians, that it can take from a map.
pub(crate) type Survey = (Option<Floor>, f64);

impl Global {
    pub fn files(&self) -> Vec<&Path> {
        let sources = [&self.mesh, &self.topography, &self.temperature, &self.salinity].into_iter().flatten();
        sources.chain(self.wind_stress.iter().flatten()).map(|source| LatLonField::split(source).0).collect()
    }

    /// What would keep it from running and can be found without making a mesh or reading a map.
    pub fn check(&self, config: &Config) -> Result {
        if let (None, Some(_)) = (&self.topography, &self.mesh) {
            self.whole(config, 1)?;
        } else {
            let depth = if self.topography.is_some() { Floor::DEEPEST } else { GlobalOcean::ABYSS };
            layer_bottoms(self.idealised.layers, depth).map_err(|problem| config.error("Case.Layers", problem))?;
        }
        self.topography.iter().try_for_each(|source| LatLonField::open(source, &TOPOGRAPHY).map(drop))?;
        self.temperature.iter().try_for_each(|source| Observed::temperature(source).map(drop))?;
        self.salinity.iter().try_for_each(|source| Observed::salinity(source).map(drop))?;
        for (component, source) in self.wind_stress.iter().flatten().enumerate() {
            Observed::wind_stress(source, component)?;
        }
        Ok(())
    }

    pub fn whole(&self, config: &Config, ranks: usize) -> Result<(Whole, Survey)> {
        let refused = |problem| config.error("Case", problem);
        let (mesh, floor) = match (&self.topography, &self.mesh) {
            (Some(source), file) => {
                let bottoms = layer_bottoms(self.idealised.layers, Floor::DEEPEST).map_err(refused)?;
                let basin = crate::mesh::basin(source, &[], || match file {
                    Some(file) => Ok(read_mesh(file)?),
                    None => Ok(generate::geodesic(self.idealised.parts, EARTH_RADIUS)?),
                })?;
                let floor = Floor::new(&basin, bottoms, Floor::SHALLOWEST);
                (basin.mesh, Some(floor))
            }
            (None, Some(file)) => {
                let mesh = read_mesh(file)?;
                let floor = self.own_floor(file, &mesh, config)?;
                (mesh, Some(floor))
            }
            (None, None) => (self.idealised.mesh(ranks).map_err(refused)?, None),
        };
        let (layers, wet) = match &floor {
            Some(floor) => (floor.bottoms.len(), floor.wet_layers.iter().map(|&layers| 0..layers).collect()),
            None => (self.idealised.layers, self.idealised.wet_layers(&mesh).map_err(refused)?),
        };
        let detail = Basin::detail(&mesh).map_err(|_| config.error("Case.Mesh", "it is a plane, not the globe"))?;
        Ok(((mesh, layers, wet), (floor, detail)))
    }

    fn own_floor(&self, file: &Path, mesh: &Mesh, config: &Config) -> Result<Floor> {
        let bare = "the file has no layers; add Case.Topography, or make it with omega mesh sphere --topography";
        let floor = read_floor(file, mesh)?.ok_or_else(|| config.error("Case.Mesh", bare))?;
        match floor.bottoms.len() {
            own if self.layers.is_some_and(|layers| layers != own) => {
                Err(config.error("Case.Layers", format!("the file of Case.Mesh has {own}; leave this key out")))
            }
            _ => Ok(floor),
        }
    }

    /// On a rank's part of the mesh.
    pub fn input_on(&self, mesh: Mesh, (floor, detail): Survey, config: &Config, log: &mut Log) -> Result<Input> {
        let deepest = floor.as_ref().map_or(0.0, |floor| floor.depths().fold(0.0, f64::max));
        let mut climatology = Climatology::default();
        if let Some(source) = &self.temperature {
            let observed = Observed::temperature(source)?;
            let kind = temperature_kind(&observed.field);
            log.info(format_args!("The temperature {} is taken as {kind:?}", observed.field.name()))?;
            climatology.temperature = Some((profiles(&observed, &mesh, detail, deepest, log)?, kind));
        }
        if let Some(source) = &self.salinity {
            climatology.salinity = Some(profiles(&Observed::salinity(source)?, &mesh, detail, deepest, log)?);
        }
        if let Some(sources) = &self.wind_stress {
            let stress = |component: usize| -> Result<_> {
                let observed = Observed::wind_stress(&sources[component], component)?;
                Ok(on_cells(&mesh, &mut observed.read(0, detail)?).map_err(|cause| observed.field.error(cause))?)
            };
            climatology.wind_stress = Some([stress(0)?, stress(1)?]);
        }
        let input = self.idealised.observed_on(mesh, floor.as_ref(), climatology, config.settings.eos);
        input.map_err(|problem| config.error("Case", problem))
    }
}

fn temperature_kind(field: &LatLonField) -> Temperature {
    if field.is_called(&["ct_an", "bigthetao"], "conservative") {
        Temperature::Conservative
    } else if field.is_called(&["thetao", "theta", "ptemp"], "potential") {
        Temperature::Potential
    } else {
        Temperature::InSitu
    }
}

fn profiles(observed: &Observed, mesh: &Mesh, detail: f64, deepest: f64, log: &mut Log) -> Result<Profiles> {
    let field = &observed.field;
    let mut levels = Vec::from_iter(field.depths()?.into_iter().enumerate());
    levels.sort_by(|a, b| a.1.total_cmp(&b.1));
    let [_, .., (_, last)] = levels[..] else { return Err(field.error("it needs two or more depth levels").into()) };
    if last < 0.8 * deepest {
        log.warn(field.error(format_args!("its last level, at {last} m, is carried down to {deepest:.0} m")))?;
    }
    let mut profiles = Profiles::default();
    for (level, depth) in levels {
        profiles.push(mesh, depth, observed.read(level, detail)?).map_err(|cause| field.error(cause))?;
    }
    Ok(profiles)
}
