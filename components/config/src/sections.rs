//! Every key outside `IOStreams`. Each is declared once, in the module or the process that reads it.

use crate::key::{AnyKey, Key};
use crate::kinds::Real;
use crate::{analysis, case, eos, job, mixing, splitting, tendencies, time, tracers};
use omega_physics::{Bounds, Parameter, parameters};
use std::sync::LazyLock;

/// In the order of `Default.yml`, where the sections of the processes come between the two.
const BEFORE: [&[&dyn AnyKey]; 5] = [job::TIMING_KEYS, time::KEYS, splitting::KEYS, job::KEYS, tendencies::KEYS];
const AFTER: [&[&dyn AnyKey]; 5] = [tracers::KEYS, eos::KEYS, mixing::KEYS, analysis::KEYS, case::KEYS];

/// The parameters that the processes declare, each with its key.
pub static OF_PROCESSES: LazyLock<Vec<(Parameter, Key<f64>)>> = LazyLock::new(|| {
    let key = |parameter: Parameter| {
        let kind = Box::leak(Box::new(match parameter.bounds {
            Bounds::Any => Real::Any(parameter.units),
            Bounds::NotNegative => Real::NonNegative(parameter.units),
            Bounds::Positive => Real::Positive(parameter.units),
        }));
        (parameter, Key { path: parameter.key, kind, default: Some(parameter.default), help: parameter.help })
    };
    parameters().into_iter().map(key).collect()
});

/// The key of a process joins those of its section, or starts a new one.
static ALL: LazyLock<Vec<&dyn AnyKey>> = LazyLock::new(|| {
    let (mut keys, later) = ([BEFORE, AFTER].concat().concat(), AFTER.concat().len());
    for (_, key) in OF_PROCESSES.iter() {
        let is_of_section = |other: &&dyn AnyKey| other.path().split('.').next() == key.path.split('.').next();
        keys.insert(keys.iter().rposition(is_of_section).map_or(keys.len() - later, |last| last + 1), key);
    }
    keys
});

pub fn all_keys() -> impl Iterator<Item = &'static dyn AnyKey> {
    ALL.iter().copied()
}
