//! Every key outside `IOStreams`. Each is declared once, in the module or the process that reads it.

use crate::{analysis, case, job, time, tracers};
use omega_keys::AnyKey;
use omega_physics::Settings;
use std::sync::LazyLock;

/// In the order of `Default.yml`: the keys of each section stand together, where the first of them is declared.
static ALL: LazyLock<Vec<&dyn AnyKey>> = LazyLock::new(|| {
    let declared =
        [job::TIMING_KEYS, time::KEYS, job::KEYS, &Settings::keys(), tracers::KEYS, analysis::KEYS, case::KEYS]
            .concat();
    let first_under = |start: &str| declared.iter().position(|key| key.path().starts_with(start));
    let place = |path: &str| {
        let sections = path.match_indices('.').map(|(dot, _)| first_under(&path[..=dot]));
        Vec::from_iter(sections.chain([declared.iter().position(|key| key.path() == path)]))
    };
    let mut keys = declared.clone();
    keys.sort_by_cached_key(|key| place(key.path()));
    keys
});

pub fn all_keys() -> impl Iterator<Item = &'static dyn AnyKey> {
    ALL.iter().copied()
}
