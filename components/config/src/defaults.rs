//! The defaults that depend on what else a config says: its streams, its first tracers, its limiter and its stop time.

use crate::Result;
use crate::document::{Document, STREAMS, TRACERS};
use crate::stream_keys::*;
use crate::time::{RUN_DURATION, STOP_TIME, STOP_TYPE};
use crate::tracers::BASE_TRACERS;
use crate::yaml::{Node, Origin, Value};
use omega_keys::{Kind, Names};
use omega_physics::keys::{HORIZONTAL_LIMITER, VERTICAL_LIMITER};

/// The `text` with those defaults and the `overrides`, each of which is `Section.Key=value`. Messages call it `name`.
pub fn complete_document(name: &str, text: &str, overrides: &[String]) -> Result<Document> {
    let mut document = Document::parse(name, text)?;
    let default_streams = Node::builtin(DEFAULT_STREAMS);
    document.root.set_default(STREAMS, default_streams.clone());
    overrides.iter().try_for_each(|setting| document.set(setting))?;
    if let Some(streams) = document.root.make(STREAMS, Origin::Default) {
        complete_streams(streams, &default_streams);
    }
    complete_base_tracers(&mut document);
    // Every config for Omega gives the vertical limiter's key, and such a config gets Omega's transport.
    if document.root.at(VERTICAL_LIMITER.path).is_some() {
        document.root.set_default(HORIZONTAL_LIMITER.path, Node::builtin("false"));
    }
    // The default StopTime need not even exist in the calendar if the run ends in another way.
    let has_duration = document.scope().given(&RUN_DURATION).is_ok_and(|duration| duration.flatten().is_some());
    if has_duration || document.root.at(STOP_TYPE.path).is_some() {
        document.root.set_default(STOP_TIME.path, Node::builtin("none"));
    }
    Ok(document)
}

/// The document of a config that gives no key.
pub fn default_document() -> Document {
    complete_document("Default.yml", "Omega:", &[]).expect("it is valid YAML")
}

/// Unless it is given, the group Base comes first and has those of its usual tracers that no other group has.
fn complete_base_tracers(document: &mut Document) {
    let has_base = document.root.at(BASE_TRACERS.path).is_some();
    let section = document.root.make(TRACERS, Origin::Default).filter(|_| !has_base);
    let Some(Node { value: Value::Map(groups), .. }) = section else { return };
    let taken = Vec::from_iter(groups.iter().flat_map(|(_, group)| Names.read(&group.written())).flatten());
    let mut base = Node::builtin(BASE_TRACERS.default.unwrap_or_default());
    if let Value::List(names) = &mut base.value {
        names.retain(|name| !taken.iter().any(|taken| taken.eq_ignore_ascii_case(&name.to_string())));
    }
    groups.insert(0, ("Base".into(), base));
}

/// A stream with the name of a default one inherits its mode, files, frequency and contents. Its other keys keep their own
/// defaults, as in Omega. Of the streams that are not named, only the input streams are added.
fn complete_streams(streams: &mut Node, defaults: &Node) {
    let names_restart = streams.child(RESTART).is_some();
    for (name, default) in defaults.entries() {
        let is_named = streams.child(name).is_some();
        if !is_named && READ_STREAMS.contains(&name.as_str()) && !(name == INITIAL_STATE && names_restart) {
            streams.set_default(name, default.clone());
        } else if is_named && let Some(stream) = streams.make(name, Origin::Default) {
            // Freq is inherited only with FreqUnits, and a RestartRead that names its file uses no pointer.
            let has_unit = stream.child(FREQUENCY.path).is_some();
            let reads_named_file = name == RESTART && stream.child(FILENAME.path).is_some();
            let inherited = [MODE.path, POINTER.path, FILENAME.path, FREQUENCY.path, CONTENTS.path];
            let dependent = [(!has_unit).then_some(COUNT.path), (!reads_named_file).then_some(USE_POINTER.path)];
            for key in inherited.into_iter().chain(dependent.into_iter().flatten()) {
                default.child(key).into_iter().for_each(|value| stream.set_default(key, value.clone()));
            }
        }
    }
}
