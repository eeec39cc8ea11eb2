//! Reads the model's [`Settings`], and refuses those that contradict each other.

use crate::document::{Document, TRACERS};
use crate::error::Problems;
use crate::sections::all_keys;
use crate::tracers::BASE_TRACERS;
use crate::yaml::Node;
use omega_keys::{Conflict, Reader};
use omega_physics::Settings;

/// The settings, and the warnings about them.
pub fn checked_settings(document: &Document, tracers: &[String], problems: &mut Problems) -> (Settings, Vec<String>) {
    let written = |path: &str| document.root.at(path).map(Node::written);
    let mut reader = Reader::new(&written, tracers);
    let settings = Settings::read(&mut reader);

    // A value that is refused has its own message, and the default that stood in for it is to blame for nothing.
    let refused = all_keys().filter(|key| written(key.path()).is_some_and(|value| key.check(&value).is_err()));
    let mut refused = Vec::from_iter(refused.map(|key| key.path()));
    refused.extend(refused.contains(&BASE_TRACERS.path).then_some(TRACERS));
    let blame = |Conflict { keys, problem }: Conflict| {
        let path = *keys.iter().find(|path| document.root.chooses(path)).unwrap_or(&keys[0]);
        let default = all_keys().find(|key| key.path() == path).and_then(|key| key.default()).map(Node::builtin);
        let blamed = document.describe(path, document.root.at(path).or(default.as_ref()), problem);
        (!keys.iter().any(|key| refused.contains(key))).then_some(blamed)
    };
    let conflicts = settings.conflicts(&Vec::from_iter(tracers.iter().map(String::as_str)));
    problems.0.extend(reader.errors.0.into_iter().chain(conflicts).filter_map(blame));
    (settings, reader.warnings.0.into_iter().filter_map(blame).map(|remark| remark.message).collect())
}
