//! The section `Case`.

use crate::document::{Document, Scope};
use crate::error::{both, refuse_all};
use crate::kinds::*;
use crate::ocean::{Global, Ocean};
use crate::yaml::Node;
use crate::{Error, Result};
use omega_calendar::Interval;
use omega_cases::{Coordinate, GlobalOcean, Gradient, Idealised, Kind as Case, Parameters, Workload, sphere_spacing};
use omega_keys::Real::Any;
use omega_keys::*;
use omega_physics::keys::{TIME_STEP, WIND};
use omega_physics::{Input, MOST_LAYERS};
use omega_streams::LatLonField;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

keys! { KEYS;
    CASE: CaseName = "Case.Name", CASES, ["none"], "A built-in ocean, in place of HorzMeshIn, InitialVertCoord, InitialState and Forcing";
    CASE_RESOLUTION: Option<f64> = "Case.Resolution", OrNone(LENGTH), ["none"], "The distance between cell centres, if not the case's own; an icosahedral sphere comes as close to it as it can";
    CASE_SUBDIVISIONS: Option<u32> = "Case.Subdivisions", OrNone(Whole(2, 12)), ["none"], "How often the icosahedron of a sphere is subdivided, in place of Resolution: 4 gives cells of 480 km, and each one more halves them";
    CASE_QUASI_UNIFORM: Option<bool> = "Case.Sphere", OrNone(Choice(&[("icos", false), ("qu", true)])), ["none"], "The cells of a test case on the sphere: icosahedral, unless qu makes them quasi-uniform";
    CASE_LAYERS: Option<u32> = "Case.Layers", OrNone(Whole(1, MOST_LAYERS as u32)), ["none"], "The number of layers, if not the case's own";
    CASE_STEP: Option<Interval> = "Case.TimeStepPerKm", OrNone(Duration), ["none"], "Unless TimeStep is given, it is this for each km of the resolution";
    CASE_LONGEST_STEP: Option<Interval> = "Case.MaxTimeStep", OrNone(Duration), ["none"], "The longest step that TimeStepPerKm may give. Rotation and vertical flow limit the step however coarse the cells are";
    CASE_COORDINATE: Option<Coordinate> = "Case.Coordinate", OrNone(COORDINATES), ["none"], "The initial layers of overflow or seamount. With none it is the case's own";
    CASE_LENGTH: Option<f64> = "Case.Length", OrNone(LENGTH), ["none"], "The size along x of baroclinic_channel, overflow, seamount or barotropic_gyre. With none it is the case's own";
    CASE_WIDTH: Option<f64> = "Case.Width", OrNone(LENGTH), ["none"], "The size along y of the same cases";
    CASE_CORIOLIS: Option<f64> = "Case.Coriolis", OrNone(Any("1/s")), ["none"], "The Coriolis parameter of a plane at y = 0, if not the case's own";
    CASE_TOPOGRAPHY: Option<String> = "Case.Topography", OrNone(PATH), ["none"], "A latitude-longitude file, or FILE:VARIABLE, with the coasts and the sea floor of global_ocean";
    CASE_MESH: Option<String> = "Case.Mesh", OrNone(PATH), ["none"], "The mesh of global_ocean, in place of Resolution. Without Topography it must have layers";
    CASE_TEMPERATURE: Option<String> = "Case.Temperature", OrNone(PATH), ["none"], "A file with global_ocean's temperature on depth levels, named like Topography";
    CASE_SALINITY: Option<String> = "Case.Salinity", OrNone(PATH), ["none"], "A file with its salinity on depth levels";
    CASE_ZONAL_STRESS: Option<String> = "Case.WindStressZonal", OrNone(PATH), ["none"], "A file with its eastward wind stress";
    CASE_MERIDIONAL_STRESS: Option<String> = "Case.WindStressMeridional", OrNone(PATH), ["none"], "A file with its northward wind stress, if that is not in the same file";
    CASE_SIZE: Option<NonZeroU32> = "Case.Size", OrNone(ANY_COUNT), ["none"], "The cells along each side of layered, stacked, tiny or single. With none it is the case's own";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseName {
    None,
    GlobalOcean,
    Idealised(Case),
    Workload(Workload),
}

const CASES: Choice<CaseName> = Choice(&[
    ("none", CaseName::None),
    ("global_ocean", CaseName::GlobalOcean),
    ("baroclinic_channel", CaseName::Idealised(Case::BaroclinicChannel)),
    ("overflow", CaseName::Idealised(Case::Overflow)),
    ("seamount", CaseName::Idealised(Case::Seamount)),
    ("barotropic_gyre", CaseName::Idealised(Case::BarotropicGyre)),
    ("manufactured_solution", CaseName::Idealised(Case::ManufacturedSolution)),
    ("merry_go_round", CaseName::Idealised(Case::MerryGoRound)),
    ("vmix_stable", CaseName::Idealised(Case::StableColumn)),
    ("vmix_unstable", CaseName::Idealised(Case::UnstableColumn)),
    ("ekman", CaseName::Idealised(Case::Ekman)),
    ("inertial", CaseName::Idealised(Case::Inertial)),
    ("temperature_gradient", CaseName::Idealised(Case::TwoColumns(Gradient::Temperature))),
    ("salinity_gradient", CaseName::Idealised(Case::TwoColumns(Gradient::Salinity))),
    ("surface_pressure_gradient", CaseName::Idealised(Case::TwoColumns(Gradient::SurfacePressure))),
    ("ztilde_gradient", CaseName::Idealised(Case::TwoColumns(Gradient::Layers))),
    ("cosine_bell", CaseName::Idealised(Case::CosineBell)),
    ("rotation_2d", CaseName::Idealised(Case::Rotation)),
    ("deformation_2d", CaseName::Idealised(Case::Deformation)),
    ("geostrophic", CaseName::Idealised(Case::Geostrophic)),
    ("layered", CaseName::Workload(Workload::Layered)),
    ("stacked", CaseName::Workload(Workload::Stacked)),
    ("tiny", CaseName::Workload(Workload::Tiny)),
    ("single", CaseName::Workload(Workload::Single)),
]);
const COORDINATES: Choice<Coordinate> =
    Choice(&[("z-star", Coordinate::ZStar), ("sigma", Coordinate::Sigma), ("p-star", Coordinate::PStar)]);

/// The built-in ocean that the config names, or the `arrays`, or neither.
pub fn ocean(config: &Scope, arrays: Option<Arc<Input>>) -> Result<Option<Ocean>> {
    let name = config.get(&CASE)?;
    let refusals = inapplicable_keys(config, name).and_then(|keys| refuse_all(keys.into_iter().map(|key| key.1)));
    match (both(refusals, named(config, name))?.1, arrays) {
        (Some(_), Some(_)) => Err(config.error(&CASE, "the ocean is given as arrays; leave out the Case")),
        (case, arrays) => Ok(case.or(arrays.map(Ocean::Arrays))),
    }
}

fn named(config: &Scope, name: CaseName) -> Result<Option<Ocean>> {
    let layers = config.get(&CASE_LAYERS)?.map(|layers| layers as usize);
    Ok(Some(match name {
        CaseName::None => return Ok(None),
        CaseName::Workload(load) => Ocean::Workload(load.ocean(config.get(&CASE_SIZE)?.map(|it| it.get() as usize))),
        CaseName::GlobalOcean => Ocean::Global(Box::new(global_ocean(config, layers)?)),
        CaseName::Idealised(kind) => {
            let is_quasi_uniform = config.get(&CASE_QUASI_UNIFORM)? == Some(true);
            let parameters = Parameters {
                is_quasi_uniform,
                resolution: config.get(&CASE_RESOLUTION)?,
                parts: if kind.is_spherical() && !is_quasi_uniform { parts(config)? } else { None },
                layers,
                coordinate: config.get(&CASE_COORDINATE)?,
                size: [config.get(&CASE_LENGTH)?, config.get(&CASE_WIDTH)?],
                coriolis: config.get(&CASE_CORIOLIS)?,
            };
            let case = Idealised::new(kind, &parameters).map_err(|problem| match layers {
                Some(_) => config.error(&CASE_LAYERS, problem),
                None => config.error(&CASE_RESOLUTION, problem),
            });
            Ocean::Idealised(case?)
        }
    }))
}

fn global_ocean(config: &Scope, layers: Option<usize>) -> Result<Global> {
    let path = |key: &Key<Option<String>>| config.get(key).map(|path| path.map(PathBuf::from));
    let (mesh, topography, resolution) = (path(&CASE_MESH)?, path(&CASE_TOPOGRAPHY)?, config.get(&CASE_RESOLUTION)?);
    let has_subdivisions = config.get(&CASE_SUBDIVISIONS)?.is_some();
    let has_size = resolution.is_some() || has_subdivisions || config.get(&CASE_STEP)?.is_some();
    let problem = "it has its own resolution; leave out Resolution, Subdivisions and TimeStepPerKm";
    config.require(mesh.is_none() || !has_size, &CASE_MESH, problem)?;
    let own = GlobalOcean::default();
    let idealised = GlobalOcean { parts: parts(config)?.unwrap_or(own.parts), layers: layers.unwrap_or(own.layers) };
    let (zonal, meridional) = (path(&CASE_ZONAL_STRESS)?, path(&CASE_MERIDIONAL_STRESS)?);
    config.require(zonal.is_some() || meridional.is_none(), &CASE_MERIDIONAL_STRESS, "it needs WindStressZonal too")?;
    let problem = format!("{} is false, so the wind would not blow; switch that on, or make this none", WIND.path);
    config.require(zonal.is_none() || config.get(&WIND)?, &CASE_ZONAL_STRESS, problem)?;
    let meridional = meridional.or_else(|| Some(LatLonField::split(zonal.as_ref()?).0.into()));
    let wind_stress = zonal.zip(meridional).map(Into::into);
    let (temperature, salinity) = (path(&CASE_TEMPERATURE)?, path(&CASE_SALINITY)?);
    Ok(Global { idealised, layers, mesh, topography, temperature, salinity, wind_stress })
}

/// The first release took some keys that had no effect. Its runs go on with configs from which they have been removed.
pub(crate) fn remove_idle_keys(document: &mut Document) {
    let config = document.scope();
    let idle = config.get(&CASE).and_then(|name| inapplicable_keys(&config, name)).unwrap_or_default();
    let is_calm = config.get(&WIND).is_ok_and(|blows| !blows);
    let winds = [CASE_ZONAL_STRESS.path, CASE_MERIDIONAL_STRESS.path].into_iter().filter(|_| is_calm);
    idle.into_iter().map(|(key, _)| key).chain(winds).for_each(|key| _ = document.root.remove(key));
}

/// Each key that is given and does not apply to the case, with its refusal. It would be ignored, so it is a mistake.
fn inapplicable_keys(config: &Scope, name: CaseName) -> Result<Vec<(&'static str, Error)>> {
    fn only<T>(config: &Scope, key: &Key<Option<T>>, applies: bool, cases: &str) -> Option<(&'static str, Error)> {
        match config.get(key) {
            Ok(Some(_)) if !applies => Some((key.path, config.error(key, format!("it applies only to {cases}")))),
            found => found.err().map(|error| (key.path, error)),
        }
    }
    let kind = if let CaseName::Idealised(kind) = name { Some(kind) } else { None };
    let is_planar = kind.is_some_and(|kind| !kind.is_spherical());
    let has_resolution = kind.is_some() || name == CaseName::GlobalOcean;
    let is_icosahedral = config.get(&CASE_QUASI_UNIFORM)? != Some(true) && has_resolution && !is_planar;
    let (listed, sized) = ("the cases of omega init", "baroclinic_channel, overflow, seamount and barotropic_gyre");
    let files =
        [&CASE_TOPOGRAPHY, &CASE_MESH, &CASE_TEMPERATURE, &CASE_SALINITY, &CASE_ZONAL_STRESS, &CASE_MERIDIONAL_STRESS];
    let others = [
        only(config, &CASE_RESOLUTION, has_resolution, listed),
        only(config, &CASE_STEP, has_resolution, listed),
        only(config, &CASE_LAYERS, has_resolution, listed),
        only(config, &CASE_LONGEST_STEP, config.get(&CASE_STEP)?.is_some(), "a step that follows from TimeStepPerKm"),
        only(config, &CASE_SUBDIVISIONS, is_icosahedral, "an icosahedral sphere; set Resolution"),
        only(config, &CASE_QUASI_UNIFORM, kind.is_some() && !is_planar, "the test cases on the sphere"),
        only(config, &CASE_SIZE, matches!(name, CaseName::Workload(_)), "the workloads of omega bench; set Resolution"),
        only(config, &CASE_COORDINATE, kind.is_some_and(|kind| kind.has_slope()), "overflow and seamount"),
        only(config, &CASE_LENGTH, kind.is_some_and(|kind| kind.has_free_size()), sized),
        only(config, &CASE_WIDTH, kind.is_some_and(|kind| kind.has_free_size()), sized),
        only(config, &CASE_CORIOLIS, is_planar, "the planar cases of omega init"),
    ];
    let files = files.map(|key| only(config, key, name == CaseName::GlobalOcean, "global_ocean"));
    Ok(files.into_iter().chain(others).flatten().collect())
}

/// Into how many parts each side of a sphere's icosahedron is divided.
fn parts(config: &Scope) -> Result<Option<usize>> {
    let given = config.get(&CASE_SUBDIVISIONS)?.map(|subdivisions| 1 << subdivisions);
    let Some(resolution) = config.get(&CASE_RESOLUTION)? else { return Ok(given) };
    let parts = (sphere_spacing(1) / resolution).round().max(1.0) as usize;
    let problem = "Resolution asks for another mesh; keep one of the two keys";
    config.require(given.is_none_or(|given| given == parts), &CASE_SUBDIVISIONS, problem).map(|()| Some(parts))
}

/// Makes TimeStep follow the resolution, if TimeStepPerKm asks for that.
pub fn scale_time_step(document: &mut Document, ocean: Option<&Ocean>, warnings: &mut Vec<String>) -> Result {
    let config = document.scope();
    let (per_km, spacing) = match (config.get(&CASE_STEP)?, ocean) {
        (Some(per_km), Some(Ocean::Idealised(case))) => (per_km, case.spacing),
        (Some(per_km), Some(Ocean::Global(ocean))) => (per_km, sphere_spacing(ocean.idealised.parts)),
        _ => return Ok(()),
    };
    // The resolution as it was asked for gives a round step, where the nearest that a mesh can have would not.
    let spacing = config.get(&CASE_RESOLUTION)?.unwrap_or(spacing);
    let longest = config.get(&CASE_LONGEST_STEP)?.map_or(f64::INFINITY, |step| step.seconds());
    // Twelve digits drop the round-off of the product.
    let seconds: f64 =
        format!("{:.11e}", longest.min(per_km.seconds() * spacing / 1e3)).parse().expect("a number was written");
    if config.given(&TIME_STEP)?.is_some_and(|step| step.seconds() > seconds * (1.0 + 1e-9)) {
        let remark = format!("that overrides {}, which gives {seconds} s at this resolution", CASE_STEP.path);
        warnings.push(config.remark(&TIME_STEP, remark));
    }
    document.root.set_default(TIME_STEP.path, Node::builtin(&format!("{seconds} s")));
    Ok(())
}
