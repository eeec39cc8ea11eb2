//! From a state of MPAS-Ocean to input files and a config.

use super::{CONFIG, Options, files};
use ndarray::Array2;
use omega_cases::pseudo_thickness_under;
use omega_driver::input::{Start, accept, check_columns};
use omega_driver::{Config, Log, Ranks, Result};
use omega_physics::{Eos, Input, SALINITY, TEMPERATURE, Tracer, is_number};
use omega_streams::{Error, MpasOcean, read_mpas_ocean, refuse_if};
use std::path::Path;

/// Omega's default physics, for a day.
const TEMPLATE: &str = "
Omega:
  TimeIntegration: {TimeStepper: RungeKutta4, RunDuration: 1 day}
  IOStreams:
    InitialState: {Contents: [State, Tracers, TracersMonthlySurfClimoCell]}
    Forcing: {FreqUnits: OnStartup}
    History: {Filename: history.nc, IfExists: append, Freq: 6, FreqUnits: hours, Contents: [State, Tracers, SshCell]}";

/// Returns the files that were written.
pub fn convert(path: &Path, options: &Options, log: &mut Log) -> Result<Vec<&'static str>> {
    let mesh = options.mesh.as_deref().unwrap_or(path);
    let source = read_mpas_ocean(path, mesh, &options.leave_out)?;
    let config = Config::parse(CONFIG, TEMPLATE, &[settings(&source), options.set.clone()].concat())?;
    files::refuse_to_replace(&files::names(&config), options, &[path, mesh])?;
    let MpasOcean { mut input, scales, notes, .. } = source;

    let (all, refused) = (std::mem::take(&mut input.state.tracers), |problem: String| Error::new(path, problem));
    for name in &config.tracers {
        let found = all.iter().find(|tracer| tracer.name == *name).cloned();
        input.state.tracers.push(found.ok_or_else(|| refused(format!("it has nothing for the tracer {name}")))?);
    }
    let (settings, ranks) = (&config.settings, &Ranks::default());
    accept(&mut input, scales, settings, Start::Initial, ranks).map_err(|cause| refused(cause.to_string()))?;
    to_pseudo_thickness(&mut input, settings.eos, path)?;
    // A surface that is merely displaced is for the run to judge, which may take the files as a restart.
    check_columns(&input, settings, Start::Restart, ranks).map_err(|cause| refused(cause.to_string()))?;
    notes.iter().try_for_each(|note| log.note(note))?;
    files::write(&config, &input, !config.has_time_step(), log)
}

/// What the file says of the run. JSON's strings are YAML's too.
fn settings(MpasOcean { input, date, eos, restoring, .. }: &MpasOcean) -> Vec<String> {
    let passive = input.state.tracers[2..].iter().map(|tracer| tracer.name.as_str());
    let mut settings = vec![
        format!("Tracers.Debug={}", serde_json::json!(Vec::from_iter(passive))),
        format!("Tendencies.SfcStressForcingTendencyEnable={}", input.forcing.wind_stress().is_some()),
    ];
    if let Some((calendar, start)) = *date {
        settings.push(format!("TimeIntegration.CalendarType={calendar}"));
        settings.push(format!("TimeIntegration.StartTime={}", calendar.date(start)));
    }
    if let Some(Eos::Linear { density, per_degree, per_salinity }) = eos {
        settings.push("Eos.EosType=linear".into());
        let keys = [("RhoT0S0", density), ("DRhoDT", per_degree), ("DRhoDS", per_salinity)];
        settings.extend(keys.map(|(key, value)| format!("Eos.Linear.{key}={value:?}")));
    }
    if let Some((tracers, velocity)) = restoring {
        settings.push("Tendencies.SurfaceTracerRestoringEnable=true".into());
        settings.push(format!("SurfaceRestoring.TracersToRestore=[{}]", tracers.join(", ")));
        settings.push(format!("SurfaceRestoring.PistonVelocity={velocity:e}"));
    }
    settings
}

/// The reference thickness is that of the resting layers under no surface pressure.
fn to_pseudo_thickness(Input { vertical, state, .. }: &mut Input, eos: Eos, path: &Path) -> Result {
    let positions = [TEMPERATURE, SALINITY].map(|name| state.tracer_position(name));
    for (cell, wet) in vertical.wet.iter().enumerate() {
        let water =
            |layer: usize| positions.map(|tracer| tracer.map_or(0.0, |at| state.tracers[at].values[[cell, layer]]));
        let (number, is_active) = (cell + 1, |tracer: &Tracer| [TEMPERATURE, SALINITY].contains(&tracer.name.as_str()));
        for Tracer { name, values, .. } in state.tracers.iter().filter(|tracer| !is_active(tracer)) {
            let has_gap = wet.clone().any(|layer| !is_number(values[[cell, layer]]));
            refuse_if!(
                has_gap,
                path,
                "{name} lacks a value in cell {number}, which is wet; --leave-out does without a variable"
            );
        }
        let pressure = state.surface_pressure[cell];
        let fields: [(&mut Array2<f64>, _, _); 2] = [
            (&mut state.thickness, pressure, "layerThickness"),
            (&mut vertical.reference_thickness, 0.0, "restingThickness"),
        ];
        for (field, pressure, name) in fields {
            let mut column = field.row_mut(cell);
            let converted =
                pseudo_thickness_under(eos, pressure, wet.clone().map(|layer| (column[layer], water(layer))));
            for (layer, thickness) in wet.clone().zip(converted) {
                let (height, [temperature, salinity]) = (column[layer], water(layer));
                let are_numbers = [thickness, height, temperature, salinity, pressure].into_iter().all(is_number);
                refuse_if!(
                    !(thickness >= 0.0 && are_numbers),
                    path,
                    "cell {number}, layer {} is wet, but has {name} {height:?}, temperature {temperature:?} and \
                     salinity {salinity:?}, under a surface pressure of {pressure:?}",
                    layer + 1
                );
                column[layer] = thickness;
            }
        }
    }
    Ok(())
}
