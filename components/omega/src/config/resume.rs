//! A config as a later job of the same run takes it.

use super::document::{Document, ROOT, STREAMS};
use super::keys::{BAROTROPIC_STEPPER, KEYS, START_TIME, START_TYPE, StartType};
use super::kinds::letters;
use super::stream_keys::{FILENAME, READ_STREAMS, RESTART};
use super::time::{Stop, instant};
use super::yaml::{Node, Origin};
use super::{Config, Location, Ocean, RESTORING_TARGET, Source, render};
use crate::Result;
use omega_calendar::Instant;
use omega_streams::{Catalogue, Field, Timing, TracerGroup};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The sections and keys that have no bearing on the state at a given time. Of the streams, only the input files have.
const FREE: [&str; 11] = [
    "Timing",
    "Decomp",
    "IO",
    "Analysis",
    "State.Validation",
    "TimeIntegration.StopTime",
    "TimeIntegration.RunDuration",
    "TimeIntegration.StopType",
    "TimeIntegration.StopCriterion",
    "TimeIntegration.WallClockLimit",
    STREAMS,
];

/// A key in which another run differs, with its value there and here.
pub(crate) struct Difference {
    pub key: String,
    pub values: [String; 2],
}

/// The keys under `node` that are not [`FREE`].
fn add_keys(node: &Node, prefix: &str, keys: &mut Vec<String>) {
    for (name, child) in node.entries() {
        let key = format!("{prefix}{name}");
        match child.entries() {
            _ if FREE.iter().any(|free| free.eq_ignore_ascii_case(&key)) => {}
            [] => keys.push(key),
            _ => add_keys(child, &format!("{key}."), keys),
        }
    }
}

impl Config {
    pub(crate) fn origin(&self) -> Instant {
        self.time.origin
    }

    /// The stop time of a run that began at `start`.
    pub(crate) fn end(&self, start: Instant) -> Instant {
        match self.time.stop {
            Stop::At(time) => time,
            Stop::After(duration) => start + duration,
        }
    }

    /// Why the run with the resolved config `other` is not this run, if it is not.
    pub(crate) fn difference(&self, other: &str) -> Result<Option<Difference>> {
        // The other may be of a version with fewer keys.
        let complete =
            |text: &str| Document::parse(ROOT, &render::yaml(&Document::parse(ROOT, text, &[])?, false), &[]);
        let documents = [complete(other)?, complete(&self.resolved())?];
        let mut keys = Vec::new();
        documents.iter().for_each(|document| add_keys(&document.root, "", &mut keys));
        keys.extend(READ_STREAMS.map(|name| format!("{STREAMS}.{name}.{}", FILENAME.path)));

        // To continue is to resume, unless that starts a duration anew.
        let [then, now] = [documents[0].scope().given(&START_TYPE)?, documents[1].scope().given(&START_TYPE)?];
        let is_next_leg = matches!(self.time.stop, Stop::After(_)) && self.restart.is_some();
        if !is_next_leg && ![then, now].contains(&Some(StartType::Hybrid)) {
            keys.retain(|key| key != START_TYPE.path);
        }
        let difference = |key: String| {
            let nodes = documents.each_ref().map(|it| it.root.at(&key));
            let values = nodes.map(|node| node.map_or("not given".into(), Node::to_string));
            let [then, now] = &values;
            let is_same = match (KEYS.iter().find(|known| known.path() == key), nodes) {
                _ if key.starts_with(STREAMS) => then == now,
                _ if then.eq_ignore_ascii_case(now) => true,
                _ if key == BAROTROPIC_STEPPER.path => letters(then) == letters(now),
                _ if key == START_TIME.path => {
                    instant(&documents[0].scope(), self.calendar(), &START_TIME).is_ok_and(|then| then == self.origin())
                }
                (Some(known), [Some(then), Some(now)]) => known.is_same([then, now]),
                _ => false,
            };
            (!is_same).then_some(Difference { key, values })
        };
        Ok(keys.into_iter().find_map(difference))
    }

    /// The files that every job of a run reads again.
    pub(crate) fn lasting_inputs(&self) -> Vec<PathBuf> {
        let mut sources =
            Vec::from_iter(self.initial_state.iter().filter(|_| self.settings.tracers.restoring.is_some()));
        if let Ocean::Files { mesh, vertical_grid, forcing } = &self.ocean {
            sources.extend([mesh, vertical_grid].into_iter().chain(forcing));
        }
        let mut paths = BTreeSet::from_iter(sources.into_iter().filter_map(|source| Some(source.locate().ok()?.path)));
        for path in self.case_files() {
            paths.insert(path.into());
        }
        Vec::from_iter(paths)
    }

    /// For the job that reads the first job's `restart` again, wherever a pointer may lead by now.
    pub(crate) fn beginning_from(&self, restart: &Path) -> Self {
        let pinned = |source: Source| Source { location: Location::File(restart.into()), ..source };
        Self { restart: self.restart.clone().map(pinned), ..self.clone() }
    }

    /// For the job that takes the whole state and the `time` from a `restart` of the run that began at `start`.
    pub(crate) fn resuming_from(&self, restart: &Path, time: Instant, start: Instant) -> Self {
        let mut config = self.clone();
        config.time.stop = Stop::At(self.end(start));
        config.outputs.retain(|stream| stream.timing != Timing::OnStartup || time == start);
        if self.takes_restart_time().is_ok_and(|takes| !takes)
            && let Some(node) = config.document.root.make(START_TYPE.path, Origin::Default)
        {
            *node = Node::builtin("Continue");
        }

        let tracers = [TracerGroup { name: "Base".into(), tracers: self.tracers.clone() }];
        let mut contents = Catalogue::new(&tracers, &self.settings).select(&["Restart".into()]).unwrap_or_default();
        let is_target = |field: &Field| field.name() == RESTORING_TARGET;
        contents.extend(self.restart.iter().flat_map(|source| &source.contents).filter(|it| is_target(it)).cloned());
        config.restart = Some(Source { name: RESTART, location: Location::File(restart.into()), contents });
        config.initial_state.iter_mut().for_each(|source| source.contents.retain(is_target));
        config.initial_state.take_if(|source| source.contents.is_empty());
        config
    }
}
