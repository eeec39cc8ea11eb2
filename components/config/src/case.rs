//! The section `Case`.

use crate::document::{Document, Scope};
use crate::keys::*;
use crate::kinds::Key;
use crate::problems::{all, both};
use crate::yaml::Node;
use crate::{Error, Result};
use crate::{Ocean, global};
use omega_cases::{Idealised, Parameters, sphere_spacing};

/// The built-in ocean, if the config names one.
pub fn ocean(config: &Scope) -> Result<Option<Ocean>> {
    let name = config.get(&CASE)?;
    both(refuse_foreign_keys(config, name), named(config, name)).map(|((), ocean)| ocean)
}

fn named(config: &Scope, name: CaseName) -> Result<Option<Ocean>> {
    let layers = config.get(&CASE_LAYERS)?.map(|layers| layers as usize);
    Ok(Some(match name {
        CaseName::None => return Ok(None),
        CaseName::Workload(workload) => {
            Ocean::Workload(workload.specimen(config.get(&CASE_SIZE)?.map(|size| size.get() as usize)))
        }
        CaseName::GlobalOcean => Ocean::Global(Box::new(global::of(config, layers)?)),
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

/// A key that would be ignored is a mistake.
fn refuse_foreign_keys(config: &Scope, name: CaseName) -> Result {
    all(foreign_keys(config, name)?.into_iter().map(|(_, refusal)| Err::<(), _>(refusal))).map(drop)
}

/// The first release took some keys that had no effect. Its runs go on with configs from which they have been removed.
pub(crate) fn remove_idle_keys(document: &mut Document) {
    let config = document.scope();
    let foreign = config.get(&CASE).and_then(|name| foreign_keys(&config, name)).unwrap_or_default();
    let is_calm = config.get(&WIND_STRESS).is_ok_and(|blows| !blows);
    let winds = [CASE_ZONAL_STRESS.path, CASE_MERIDIONAL_STRESS.path].into_iter().filter(|_| is_calm);
    foreign.into_iter().map(|(key, _)| key).chain(winds).for_each(|key| _ = document.root.remove(key));
}

/// Each key that is given and does not apply to the case, with its refusal.
fn foreign_keys(config: &Scope, name: CaseName) -> Result<Vec<(&'static str, Error)>> {
    fn only<T>(config: &Scope, key: &Key<Option<T>>, applies: bool, cases: &str) -> Option<(&'static str, Error)> {
        match config.get(key) {
            Ok(Some(_)) if !applies => Some((key.path, config.error(key, format!("it applies only to {cases}")))),
            found => found.err().map(|error| (key.path, error)),
        }
    }
    let kind = if let CaseName::Idealised(kind) = name { Some(kind) } else { None };
    let is_planar = kind.is_some_and(|kind| !kind.is_spherical());
    let is_icosahedral = config.get(&CASE_QUASI_UNIFORM)? != Some(true);
    let has_resolution = kind.is_some() || name == CaseName::GlobalOcean;
    let (listed, sized) = ("the cases of omega init", "baroclinic_channel, overflow, seamount and barotropic_gyre");
    let files =
        [&CASE_TOPOGRAPHY, &CASE_MESH, &CASE_TEMPERATURE, &CASE_SALINITY, &CASE_ZONAL_STRESS, &CASE_MERIDIONAL_STRESS];
    let others = [
        only(config, &CASE_RESOLUTION, has_resolution, listed),
        only(config, &CASE_STEP, has_resolution, listed),
        only(config, &CASE_LAYERS, has_resolution, listed),
        only(config, &CASE_LONGEST_STEP, config.get(&CASE_STEP)?.is_some(), "a step that follows from TimeStepPerKm"),
        only(
            config,
            &CASE_SUBDIVISIONS,
            has_resolution && !is_planar && is_icosahedral,
            "an icosahedral sphere; set Resolution",
        ),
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

/// Of each side of a sphere's icosahedron.
pub(crate) fn parts(config: &Scope) -> Result<Option<usize>> {
    let given = config.get(&CASE_SUBDIVISIONS)?.map(|subdivisions| 1 << subdivisions);
    let Some(resolution) = config.get(&CASE_RESOLUTION)? else { return Ok(given) };
    let parts = (sphere_spacing(1) / resolution).round().max(1.0) as usize;
    match given {
        Some(given) if given != parts => {
            Err(config.error(&CASE_SUBDIVISIONS, "Resolution asks for another mesh; keep one of the two keys"))
        }
        _ => Ok(Some(parts)),
    }
}

/// Makes TimeStep follow the resolution, if TimeStepPerKm asks for that.
pub fn supply_time_step(document: &mut Document, ocean: Option<&Ocean>, warnings: &mut Vec<String>) -> Result {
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
    document.root.supply(TIME_STEP.path, &Node::builtin(&format!("{seconds} s")));
    Ok(())
}
