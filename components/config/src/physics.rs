//! Puts the model's [`Settings`] together from their sections, and refuses those that contradict each other.

use crate::document::{Document, Scope, TRACERS};
use crate::eos::equation_of_state;
use crate::job::HALO_WIDTH;
use crate::mixing::mixing;
use crate::problems::Problems;
use crate::sections::{OF_PROCESSES, all_keys};
use crate::splitting::splitting;
use crate::tendencies::{PRESSURE_GRADIENT, SURFACE_SLOPE};
use crate::time::{STEPPER, TIME_STEP};
use crate::tracers::BASE_TRACERS;
use crate::yaml::Origin;
use crate::{Result, tendencies};
use omega_physics::{Conflict, Settings};

/// A key whose value is refused counts as absent, so that the others can still be held against each other.
pub fn checked_settings(
    document: &Document,
    tracers: &[String],
    problems: &mut Problems,
    warnings: &mut Vec<String>,
) -> Result<Settings> {
    let (mut sound, config) = (document.clone(), document.scope());
    let refused = all_keys().filter(|key| document.root.at(key.path()).is_some_and(|node| key.check(node).is_err()));
    let mut refused = Vec::from_iter(refused.map(|key| key.path()));
    refused.iter().for_each(|path| drop(sound.root.remove(path)));
    refused.extend(refused.contains(&BASE_TRACERS.path).then_some(TRACERS));

    let settings = settings(&sound.scope(), tracers, problems, warnings)?;
    if let (Ok(true), Ok(true)) = (config.get(&SURFACE_SLOPE), config.get(&PRESSURE_GRADIENT)) {
        let problem = format!("so is {}, and together they count the surface slope twice", PRESSURE_GRADIENT.path);
        problems.add(config.problem(&SURFACE_SLOPE, problem));
    }
    let conflicts = settings.conflicts(&Vec::from_iter(tracers.iter().map(String::as_str)));
    for Conflict { keys, problem } in conflicts.iter().filter(|it| !it.keys.iter().any(|key| refused.contains(key))) {
        // Defaults agree with each other, so one of the keys has a line to blame.
        let is_given = |path: &&&str| document.root.at(path).is_some_and(|node| node.origin != Origin::Default);
        let path = keys.iter().find(is_given).unwrap_or(&keys[0]);
        problems.add(document.blame(path, problem));
    }
    Ok(settings)
}

fn settings(
    config: &Scope,
    tracers: &[String],
    problems: &mut Problems,
    warnings: &mut Vec<String>,
) -> Result<Settings> {
    let mut settings = Settings {
        stepper: config.get(&STEPPER)?,
        time_step: config.get(&TIME_STEP)?.seconds(),
        splitting: problems.take(splitting(config, warnings)).unwrap_or_default(),
        eos: equation_of_state(config)?,
        thickness: tendencies::thickness(config, warnings)?,
        momentum: tendencies::momentum(config)?,
        tracers: tendencies::tracer_terms(config, tracers)?,
        mixing: mixing(config)?,
        manufactured: tendencies::manufactured(config, warnings)?,
        parameters: Default::default(),
        prescribed: tendencies::prescribed(config)?,
        validation: tendencies::validation(config)?,
        halo_width: config.get(&HALO_WIDTH)? as usize,
    };
    for (parameter, key) in OF_PROCESSES.iter() {
        settings.set(parameter, config.get(key)?);
    }
    Ok(settings)
}
