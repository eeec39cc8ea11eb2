//! From MPAS-Ocean's geometric thickness to Omega's pseudo-thickness.

use super::{CONFIG, Options, files};
use crate::{Config, Log, Result};
use ndarray::Array2;
use omega_cases::pseudo_thickness_under;
use omega_physics::{Eos, Input, is_number};
use omega_streams::{Error, read_mpas_ocean};
use std::path::Path;

/// Omega's default physics, for a day.
const TEMPLATE: &str = "
Omega:
  TimeIntegration: {TimeStepper: RungeKutta4, RunDuration: 1 day}
  IOStreams:
    InitialState: {Contents: [State, Tracers]}
    Forcing: {FreqUnits: OnStartup}
    History: {Filename: history.nc, IfExists: append, Freq: 6, FreqUnits: hours, Contents: [State, Tracers, SshCell]}";

/// Returns the files that were written.
pub fn convert(path: &Path, options: &Options, log: &mut Log) -> Result<Vec<&'static str>> {
    let mesh = options.mesh.as_deref().unwrap_or(path);
    let mut input = read_mpas_ocean(path, mesh)?;
    let passive = Vec::from_iter(input.state.tracers[2..].iter().map(|tracer| tracer.name.as_str()));
    let mut settings = vec![
        format!("Tracers.Debug=[{}]", passive.join(", ")),
        format!("Tendencies.SfcStressForcingTendencyEnable={}", input.forcing.wind_stress.is_some()),
    ];
    settings.extend_from_slice(&options.set);
    let config = Config::parse(CONFIG, TEMPLATE, &settings)?;
    files::refuse_to_replace(&files::names(&config), options, &[path, mesh])?;

    weigh(&mut input, config.settings.eos).map_err(|problem| Error::new(path, problem))?;
    let tracers = config.tracers.iter().map(|name| match input.state.tracer_position(name) {
        Some(position) => Ok(input.state.tracers[position].clone()),
        None => Err(Error::new(path, format!("it has nothing for the tracer {name}"))),
    });
    input.state.tracers = tracers.collect::<std::result::Result<_, _>>()?;
    if config.settings.eos == Eos::Teos10 {
        log.warn("temperature and salinity are taken as they are, for conservative temperature and absolute salinity")?;
    }
    files::write(&config, &input, !config.has_time_step(), log)
}

/// The reference thickness is that of the resting layers under no surface pressure.
fn weigh(Input { vertical, state, .. }: &mut Input, eos: Eos) -> std::result::Result<(), String> {
    for (cell, wet) in vertical.wet.iter().enumerate() {
        let water = |layer: usize| [0, 1].map(|tracer| state.tracers[tracer].values[[cell, layer]]);
        let pressure = state.surface_pressure[cell];
        let fields: [(&mut Array2<f64>, _, _); 2] = [
            (&mut state.thickness, pressure, "layerThickness"),
            (&mut vertical.reference_thickness, 0.0, "restingThickness"),
        ];
        for (field, pressure, name) in fields {
            let mut column = field.row_mut(cell);
            let weighed = pseudo_thickness_under(eos, pressure, wet.clone().map(|layer| (column[layer], water(layer))));
            for (layer, thickness) in wet.clone().zip(weighed) {
                let (height, [temperature, salinity]) = (column[layer], water(layer));
                if !(thickness >= 0.0
                    && [thickness, height, temperature, salinity, pressure].into_iter().all(is_number))
                {
                    return Err(format!(
                        "cell {}, layer {} is wet, but has {name} {height:?}, temperature {temperature:?} and \
                         salinity {salinity:?}, under a surface pressure of {pressure:?}",
                        cell + 1,
                        layer + 1
                    ));
                }
                column[layer] = thickness;
            }
        }
    }
    Ok(())
}
