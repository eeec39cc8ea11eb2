//! Every key outside `IOStreams`. Each is declared once, in the module that reads it.

use crate::key::AnyKey;
use crate::{analysis, case, eos, job, mixing, splitting, tendencies, time, tracers};

/// In the order of `Default.yml`.
const SECTIONS: [&[&dyn AnyKey]; 10] = [
    job::TIMING_KEYS,
    time::KEYS,
    splitting::KEYS,
    job::KEYS,
    tendencies::KEYS,
    tracers::KEYS,
    eos::KEYS,
    mixing::KEYS,
    analysis::KEYS,
    case::KEYS,
];

pub fn all_keys() -> impl Iterator<Item = &'static dyn AnyKey> {
    SECTIONS.into_iter().flatten().copied()
}
