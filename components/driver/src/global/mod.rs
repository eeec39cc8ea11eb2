//! The global ocean, with whatever parts of it come from files.

mod climatology;
mod zeros;

use crate::parts::WholeMesh;
use crate::{Config, Log, Result};
use climatology::Sampler;
use omega_cases::{Climatology, GlobalOcean, layer_bottoms};
use omega_config::Global;
use omega_mesh::{Basin, EARTH_RADIUS, Floor, Mesh, Transect, generate};
use omega_physics::Input;
use omega_streams::inspect::{Dataset, Role};
use omega_streams::{
    InputFile, LatLonField, Observed, ReadRules, TOPOGRAPHY, count_partial_cells, read_elevation, read_floor,
    read_mesh_with_notes, read_relief,
};
use std::path::Path;
use zeros::Quantity::{Salinity, Stress, Temperature};
use zeros::SeaSample;

/// The saltiest sea, as a mass fraction.
pub(crate) const GREATEST_FRACTION: f64 = 0.05;

/// What all ranks need to know of the sea floor of the whole mesh.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Bathymetry {
    /// The sea floor, unless it is the idealised one.
    floor: Option<Floor>,
    /// The detail, in radians, that the mesh can take from a map.
    detail: f64,
    sea: SeaSample,
    /// Notes for the user on what was derived anew.
    pub notes: Vec<String>,
}

/// Refuses what is wrong with the ocean, as far as that shows without making a mesh or reading a map.
pub fn check(ocean: &Global, config: &Config) -> Result {
    if let (None, Some(_)) = (&ocean.topography, &ocean.mesh) {
        whole(ocean, config, None)?;
    } else {
        let depth = if ocean.topography.is_some() { Floor::DEEPEST } else { GlobalOcean::ABYSS };
        layer_bottoms(ocean.idealised.layers, depth).map_err(|problem| config.error("Case.Layers", problem))?;
    }
    ocean.topography.iter().try_for_each(|source| LatLonField::open(source, &TOPOGRAPHY).map(drop))?;
    ocean.temperature.iter().try_for_each(|source| Observed::temperature(source).map(drop))?;
    ocean.salinity.iter().try_for_each(|source| Observed::salinity(source).map(drop))?;
    for (component, source) in ocean.wind_stress.iter().flatten().enumerate() {
        Observed::wind_stress(source, component)?;
    }
    Ok(())
}

pub fn whole(ocean: &Global, config: &Config, stored: Option<&Path>) -> Result<(WholeMesh, Bathymetry)> {
    let (refused, mut notes) = (|problem| config.error("Case", problem), Vec::new());
    let reading = config.reading();
    let (mesh, floor) = match (&ocean.topography, &ocean.mesh) {
        (Some(source), file) => {
            let bottoms = layer_bottoms(ocean.idealised.layers, Floor::DEEPEST).map_err(refused)?;
            let globe = match file {
                Some(file) => earth_from(reading.of(file), &mut notes)?,
                None => generate::geodesic(ocean.idealised.parts, EARTH_RADIUS)?,
            };
            let (layers, deepest) = (bottoms.len(), bottoms.last().copied().unwrap_or_default().round());
            if deepest < Floor::DEEPEST {
                notes.push(format!("{layers} layers reach down to {deepest} m, so deeper seas end there"));
            }
            let (mesh, floor) = cut_out(&globe, reading.of(source), bottoms, stored)?;
            (mesh, Some(floor))
        }
        (None, Some(file)) => {
            let mesh = earth_from(reading.of(file), &mut notes)?;
            let floor = own_floor(ocean, file, &mesh, config)?;
            let partial = (reading == ReadRules::Present).then(|| count_partial_cells(file, &mesh, &floor));
            if let Some(count @ 1..) = partial.transpose()? {
                notes.push(format!("{}: {count} partial cells are deepened to whole layers", file.display()));
            }
            (mesh, Some(floor))
        }
        (None, None) => (ocean.idealised.mesh().map_err(refused)?, None),
    };
    let detail = Basin::detail(&mesh).map_err(|_| config.error("Case.Mesh", "it is a plane, not the globe"))?;
    let (bottoms, wet): (_, Vec<_>) = match &floor {
        Some(floor) => (floor.bottoms.clone(), floor.wet_layers.iter().map(|&layers| 0..layers).collect()),
        None => (
            layer_bottoms(ocean.idealised.layers, GlobalOcean::ABYSS).map_err(refused)?,
            ocean.idealised.wet_layers(&mesh).map_err(refused)?,
        ),
    };
    let depths = wet.iter().map(|wet| wet.clone().next_back().map_or(0.0, |lowest| bottoms[lowest]));
    let sea = SeaSample::of(&mesh, depths, floor.is_some());
    Ok((WholeMesh { mesh, layers: bottoms.len(), wet }, Bathymetry { floor, detail, sea, notes }))
}

fn own_floor(ocean: &Global, file: &Path, mesh: &Mesh, config: &Config) -> Result<Floor> {
    let bare = "the file has no layers; add Case.Topography, or make it with omega mesh sphere --topography";
    let floor = read_floor(config.reading().of(file), mesh)?.ok_or_else(|| config.error("Case.Mesh", bare))?;
    let own = floor.bottoms.len();
    let other = || config.error("Case.Layers", format!("the file of Case.Mesh has {own}; leave this key out"));
    ocean.layers.is_none_or(|layers| layers == own).then_some(floor).ok_or_else(other)
}

/// On a rank's part of the mesh.
pub fn input_on(ocean: &Global, mesh: Mesh, bathymetry: Bathymetry, config: &Config, log: &mut Log) -> Result<Input> {
    let (mut climatology, has_restart, reading) = (Climatology::default(), config.restart.is_some(), config.reading());
    let bathymetry = &bathymetry;
    let salinity = ocean.salinity.as_deref().map(|source| Observed::salinity(reading.of(source))).transpose()?;
    if let Some(source) = &ocean.temperature {
        let observed = &Observed::temperature(reading.of(source))?;
        let kind = observed.temperature_kind();
        log.info(format_args!("The temperature {} is taken as {kind:?}", observed.field.name()))?;
        let beside = Observed::salinity(LatLonField::split(source).0).ok();
        let (quantity, salinity) = (Temperature, beside.as_ref().or(salinity.as_ref()));
        let sampler = Sampler { observed, quantity, salinity, mesh: &mesh, bathymetry, has_restart };
        climatology.temperature = Some((sampler.profiles(log)?, kind));
    }
    if let Some(observed) = &salinity {
        let sampler = Sampler { observed, quantity: Salinity, salinity: None, mesh: &mesh, bathymetry, has_restart };
        climatology.salinity = Some(sampler.profiles(log)?);
    }
    if let Some(sources) = &ocean.wind_stress {
        let mut stress = |component: usize| {
            let observed = &Observed::wind_stress(reading.of(&sources[component]), component)?;
            Sampler { observed, quantity: Stress, salinity: None, mesh: &mesh, bathymetry, has_restart }.surface(log)
        };
        climatology.wind_stress = Some([stress(0)?, stress(1)?]);
    }
    let input = ocean.idealised.input_on(mesh, bathymetry.floor.as_ref(), climatology, config.settings.eos);
    input.map_err(|problem| config.error("Case", problem))
}

/// Tools that make meshes leave 0 in the place of the Coriolis parameter.
fn earth_from(file: InputFile, notes: &mut Vec<String>) -> Result<Mesh> {
    let mut mesh;
    (mesh, *notes) = read_mesh_with_notes(file)?;
    if file.reading == ReadRules::Present && mesh.vertices.points.coriolis.iter().all(|&f| f == 0.0) {
        mesh.rotate_with_earth();
        notes.push(format!("{}: its Coriolis parameter is 0, so the Earth's is taken", file.path.display()));
    }
    Ok(mesh)
}

/// The ocean that a `topography` leaves of the globe. A run keeps the coast of the file in which it was `stored`, which
/// may be that of the first release.
fn cut_out(globe: &Mesh, topography: InputFile, bottoms: Vec<f64>, stored: Option<&Path>) -> Result<(Mesh, Floor)> {
    let ocean_by = |reading: ReadRules| -> Result<_> {
        let field = LatLonField::open(reading.of(topography.path), &TOPOGRAPHY)?;
        let basin = match reading {
            ReadRules::Present => basin(&field, &[], globe)?,
            ReadRules::FirstRelease => Basin::of_mean_heights(globe, &read_elevation(&field, Basin::detail(globe)?)?)
                .map_err(|cause| field.error(cause))?,
        };
        let floor = Floor::new(&basin, bottoms.clone(), Floor::SHALLOWEST);
        Ok((basin.mesh, floor))
    };
    let ocean = ocean_by(topography.reading);
    let stored = stored.filter(|_| topography.reading == ReadRules::Present);
    let Some(stored) = stored.and_then(|path| Dataset::open(path).ok()) else { return ocean };
    let wet = stored.wet_layers()?;
    let fits = |(_, floor): &(Mesh, Floor)| {
        let is_as_deep =
            wet.as_ref().is_none_or(|wet| wet.0.iter().map(|wet| wet.end).eq(floor.wet_layers.iter().copied()));
        stored.length(Role::Cells) == Some(floor.wet_layers.len()) && is_as_deep
    };
    if ocean.as_ref().is_ok_and(fits) {
        return ocean;
    }
    ocean_by(ReadRules::FirstRelease).ok().filter(fits).map_or(ocean, Ok)
}

/// The ocean that a topography leaves of a globe.
pub fn basin(topography: &LatLonField, transects: &[Transect], globe: &Mesh) -> Result<Basin> {
    let relief = read_relief(topography, Basin::detail(globe)?)?;
    Ok(Basin::new(globe, &relief, transects).map_err(|cause| topography.error(cause))?)
}
