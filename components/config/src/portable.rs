//! A config as Omega of 2026-08-07 needs it: every key of its own, and its one form of a duration. Of our keys it
//! keeps those that choose the physics and the time means, which Omega ignores.

use crate::analysis::STATS_TOTALS;
use crate::document::{ROOT, STREAMS, TRACERS};
use crate::render::nested;
use crate::sections::all_keys;
use crate::stream_keys::{self as stream, DEFAULT_STREAMS, FORCING, INITIAL_STATE, MESH, VERTICAL_GRID};
use crate::time::*;
use crate::tracers::BASE_TRACERS;
use crate::yaml::{Node, Value};
use crate::{Config, Result};
use omega_calendar::Interval;
use omega_keys::AnyKey;
use omega_physics::keys::{HORIZONTAL_LIMITER, STEPPER, TIME_STEP};
use omega_physics::{RESTORING_TARGET, SALINITY, Stepper, TEMPERATURE};
use omega_streams::IfExists;

/// The input streams, and their files.
pub const FILES: [(&str, &str); 4] =
    [(MESH, "mesh.nc"), (VERTICAL_GRID, "vert_coord.nc"), (INITIAL_STATE, "init.nc"), (FORCING, "forcing.nc")];

/// The keys and sections that are left out.
const FOREIGN_KEYS: [&str; 7] = [
    "Case",
    "TimeIntegration.ModeSplitShare",
    WALL_CLOCK_LIMIT.path,
    START_TYPE.path,
    STOP_TYPE.path,
    STOP_CRITERION.path,
    STATS_TOTALS.path,
];
/// The keys of a stream that are written only if the config gives them.
const OPTIONAL_STREAM_KEYS: [&str; 2] = [stream::FORMAT.path, stream::TIME_MEAN.path];
/// Names in Contents that Omega lacks.
const FOREIGN_FIELDS: [&str; 9] = [
    "Mesh",
    "AuxState",
    "CellVelocity",
    "VelocityZonal",
    "VelocityMeridional",
    "ModeSplit",
    "NormalBarotropicVelocity",
    "NormalBaroclinicVelocity",
    "BarotropicPressureAnomaly",
];
const OMEGAS_TRACERS: [&str; 5] = [TEMPERATURE, SALINITY, "Debug1", "Debug2", "Debug3"];

impl Config {
    /// Whether Omega has the stepper.
    pub fn has_portable_stepper(&self) -> bool {
        !matches!(self.settings.stepper, Stepper::SplitExplicitRK2 | Stepper::UnsplitRK2)
    }

    fn foreign_tracer(&self) -> Option<String> {
        let tracer = self.tracers.iter().find(|tracer| !OMEGAS_TRACERS.contains(&tracer.as_str()))?;
        Some(format!("Omega has no {tracer}, only {}", OMEGAS_TRACERS.join(", ")))
    }

    pub fn require_omegas_tracers(&self) -> Result {
        self.foreign_tracer().map_or(Ok(()), |problem| Err(self.error(TRACERS, problem)))
    }

    /// The same run from the [`FILES`], with this `step`, and remarks on how it differs.
    pub fn portable(&self, step: Interval) -> Result<(String, Vec<String>)> {
        let (config, mut remarks) = (self.document.scope(), Vec::new());
        remarks.extend(self.foreign_tracer().map(|problem| problem + ", so it cannot run these files"));
        if config.get(&HORIZONTAL_LIMITER)? {
            let remark =
                "Omega has no horizontal limiter, so in its runs of this config tracers will overshoot at fronts";
            remarks.push(remark.into());
        }
        let mut root = Node::EMPTY;
        for key in all_keys().filter(|key| !FOREIGN_KEYS.iter().any(|foreign| key.path().starts_with(foreign))) {
            // The groups keep their order, which is that of the tracers.
            if let Some(groups) = self.document.root.child(TRACERS).filter(|_| key.path() == BASE_TRACERS.path) {
                root.set(TRACERS, groups.clone());
            }
            copy(key, &self.document.root, &mut root);
        }
        let clock = self.clock(None)?;
        let length = self.end(clock.start) - clock.start;
        set(&mut root, TIME_STEP.path, step);
        set(&mut root, STOP_TIME.path, "none");
        set(&mut root, RUN_DURATION.path, length);
        if !self.has_portable_stepper() {
            set(&mut root, STEPPER.path, "RungeKutta4");
            let step = step.seconds();
            remarks.push(format!("Omega has no split stepper, so this takes RungeKutta4 steps of {step} s"));
        }
        root.set(STREAMS, self.portable_streams(&mut remarks)?);
        let mut text = String::new();
        nested(&mut text, ROOT, &root, 0);
        Ok((text, remarks))
    }

    fn portable_streams(&self, remarks: &mut Vec<String>) -> Result<Node> {
        let document = &self.document;
        let (defaults, mut streams) = (Node::builtin(DEFAULT_STREAMS), Node::EMPTY);
        for (name, file) in FILES.into_iter().filter(|&(name, _)| name != FORCING || self.has_wind()) {
            streams.set(name, defaults.child(name).expect("the input streams have defaults").clone());
            set(&mut streams, &format!("{name}.Filename"), file);
            set(&mut streams, &format!("{name}.FreqUnits"), "OnStartup");
        }
        let target = if self.settings.sources.restoring.is_some() { RESTORING_TARGET } else { "" };
        set(&mut streams, &format!("{INITIAL_STATE}.Contents"), format!("[State, Tracers, {target}]"));

        for (name, given) in document.entries(STREAMS) {
            let Some(written) = self.outputs.iter().find(|output| output.name == *name) else { continue };
            let mut output = Node::EMPTY;
            for key in stream::STREAM_KEYS.iter().filter(|key| key.path() != stream::WRITE_INITIAL_STATE.path) {
                if !OPTIONAL_STREAM_KEYS.contains(&key.path()) || given.at(key.path()).is_some() {
                    copy(*key, given, &mut output);
                }
            }
            if document.stream(name).get(&stream::TIME_MEAN)? {
                remarks.push(format!("Omega has no TimeMean, so in its runs the stream {name} will hold snapshots"));
            }
            if written.if_exists == IfExists::Keep {
                set(&mut output, stream::IF_EXISTS.path, if written.is_restart { "fail" } else { "append" });
            }
            // Omega appends only to files that have a period.
            if written.appends() {
                output.set_default(stream::FILE_COUNT.path, Node::builtin("9999"));
                output.set_default(stream::FILE_UNIT.path, Node::builtin("years"));
            }
            let mut contents = document.stream(name).get(&stream::CONTENTS)?;
            contents.retain(|name| !FOREIGN_FIELDS.iter().any(|foreign| foreign.eq_ignore_ascii_case(name)));
            let contents = contents.into_iter().map(|name| Node { value: Value::Text(name), ..Node::EMPTY });
            output.set(stream::CONTENTS.path, Node { value: Value::List(contents.collect()), ..Node::EMPTY });
            streams.set(name, output);
        }
        Ok(streams)
    }

    pub fn has_time_step(&self) -> bool {
        self.document.root.at(TIME_STEP.path).is_some()
    }
}

/// The key's value in `from`, or its default.
fn copy(key: &dyn AnyKey, from: &Node, to: &mut Node) {
    if let Some(value) = from.at(key.path()).cloned().or(key.default().map(Node::builtin)) {
        to.set_default(key.path(), value);
    }
}

fn set(root: &mut Node, path: &str, value: impl ToString) {
    root.set(path, Node::builtin(&value.to_string()));
}
