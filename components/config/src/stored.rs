//! The resolved config that a journal or a file holds, and how another config differs from it.

use crate::case::{CASE, CaseName};
use crate::defaults::complete_document;
use crate::document::{Document, ROOT, STREAMS, TRACERS};
use crate::sections::all_keys;
use crate::stream_keys::*;
use crate::time::*;
use crate::yaml::{Node, Origin};
use crate::{Config, Ocean, Result, analysis, input_streams, render};
use itertools::Itertools;
use omega_calendar::Instant;
use omega_keys::spelling::letters;
use omega_keys::{AnyKey, Duration, Flag, Kind, Names, Real};
use omega_physics::keys::{BAROTROPIC_STEPPER, PROJECT_STRESS, RESTORING, WET_AREA, WIND};
use omega_streams::{ReadRules, Template};
use std::collections::BTreeSet;

/// These sections, and the keys that end a job, have no bearing on the state at a given time.
const JOB_SECTIONS: [&str; 5] = ["Timing", "Decomp", "IO", "Analysis", "State.Validation"];
const STOP_KEYS: [&str; 5] =
    [STOP_TIME.path, RUN_DURATION.path, STOP_TYPE.path, STOP_CRITERION.path, WALL_CLOCK_LIMIT.path];

/// Keys that are newer than some stored configs, with the value that gives what those runs did. It takes the place of the
/// default in such a config, and in [`Config::canonical_physics`].
const LATER_KEYS: [(&str, &str); 2] = [(WET_AREA.path, "false"), (PROJECT_STRESS.path, "false")];

/// A config from a journal or a file. It is not checked again, since it has passed the checks of the release that wrote it.
pub struct StoredConfig {
    document: Document,
    /// The [key](Template::key) of each stream that is written.
    pub files: BTreeSet<String>,
}

/// A key in which another run differs, with its value there and here.
#[derive(derive_more::Display)]
#[display("{key} was {}, and is now {}", values[0], values[1])]
pub struct Difference {
    pub key: String,
    pub values: [String; 2],
}

impl Difference {
    /// Whether the key is the `Filename` of this input stream.
    pub fn is_file_of(&self, stream: &str) -> bool {
        self.key == filename_key(stream)
    }
}

fn filename_key(stream: &str) -> String {
    format!("{STREAMS}.{stream}.{}", FILENAME.path)
}

/// The keys that bear on the state, but for the groups of tracers and the input files.
fn physical_keys() -> impl Iterator<Item = &'static str> {
    let is_in = |key: &str, section: &str| key.strip_prefix(section).is_some_and(|rest| rest.starts_with('.'));
    let keys = all_keys().map(|key| key.path()).filter(|key| !STOP_KEYS.contains(key));
    keys.filter(move |key| !JOB_SECTIONS.iter().chain([&TRACERS]).any(|section| is_in(key, section)))
}

/// Whether the key bears on the state, and does not choose the input.
fn is_of_physics(key: &str) -> bool {
    !key.starts_with("Case.") && key != START_TYPE.path && physical_keys().any(|known| known == key)
}

/// The same text for each spelling of a value, and for a list in any order.
fn canonical(node: &Node) -> String {
    let word = |text: &String| {
        let number = Real::Any("").parse(text).or_else(|_| Duration.parse(text).map(|duration| duration.seconds()));
        let flag = || Flag.parse(text).map(|flag| flag.to_string());
        number.map(|number| format!("{:e}", number + 0.0)).or_else(|_| flag()).unwrap_or_else(|_| letters(text))
    };
    Names.read(&node.written()).iter().flatten().map(word).filter(|word| word != "none").sorted().dedup().join(",")
}

impl StoredConfig {
    pub fn parse(text: &str) -> Result<Self> {
        let mut document = complete_document(ROOT, text, &[])?;
        LATER_KEYS.iter().for_each(|(key, value)| document.root.set_default(key, Node::builtin(value)));
        crate::case::remove_idle_keys(&mut document);
        Ok(Self::of(document))
    }

    fn of(mut document: Document) -> Self {
        for (key, default) in all_keys().filter_map(|key| Some((key.path(), key.default()?))) {
            document.root.set_default(key, Node::builtin(default));
        }
        let written = document.entries(STREAMS).iter().map(|(name, _)| name).filter(|name| !is_input(name));
        let names = written.map(|name| document.stream(name)).filter_map(|stream| {
            stream.get(&FREQUENCY).ok().filter(|&frequency| frequency != Frequency::Never)?;
            stream.get(&FILENAME).ok().map(Template)
        });
        let names = names.chain(analysis::filenames(&document.scope()));
        let files = names.map(|name| name.key().to_owned()).collect();
        Self { document, files }
    }

    /// StartTime.
    pub fn origin(&self) -> Option<Instant> {
        let config = self.document.scope();
        instant(&config, config.get(&CALENDAR).ok()?, &START_TIME).ok()
    }

    pub fn has_case(&self) -> bool {
        self.document.scope().get(&CASE).is_ok_and(|case| case != CaseName::None)
    }

    /// A config with the same mesh and vertical grid. It has none of the other streams, which today's checks might refuse.
    pub fn without_streams(&self) -> Result<Config> {
        let (mut document, has_case) = (self.document.clone(), self.has_case());
        let mut streams = Node::builtin("{}");
        for name in [MESH, VERTICAL_GRID].into_iter().filter(|_| !has_case) {
            let file = document.root.at(&filename_key(name));
            file.iter().for_each(|file| streams.set(&format!("{name}.{}", FILENAME.path), (*file).clone()));
        }
        let needing_streams = [WIND.path, RESTORING.path, TRACERS].into_iter().filter(|_| !has_case);
        needing_streams.chain([STREAMS, "Analysis", START_TYPE.path]).for_each(|key| _ = document.root.remove(key));
        document.root.set(STREAMS, streams);
        Config::parse(ROOT, &render::yaml(&document, false), &[])
    }
}

impl Config {
    pub fn stored(&self) -> StoredConfig {
        StoredConfig::of(self.document.clone())
    }

    /// The physics and the time step as text that every release writes alike, so that its hash can identify a run. It
    /// has a line for each key that is not at its default, so a new key leaves the text of earlier configs as it was.
    pub fn canonical_physics(&self) -> String {
        let line = |key: &dyn AnyKey| {
            let (path, default) = (key.path(), key.default().map(Node::builtin));
            let first_default = LATER_KEYS.iter().find(|later| later.0 == path).map(|later| Node::builtin(later.1));
            let value = canonical(self.document.root.at(path).or(default.as_ref())?);
            let is_default = first_default.or(default).is_some_and(|default| canonical(&default) == value);
            (!is_default).then(|| format!("{path}={value}\n"))
        };
        let has_effect = |key: &&dyn AnyKey| key.path() != START_TIME.path && !key.help().starts_with("No effect");
        let keys = all_keys().filter(|key| is_of_physics(key.path())).filter(has_effect);
        BTreeSet::from_iter(keys.filter_map(line)).into_iter().collect()
    }

    /// Whether the key is one of the physics, and the config leaves it to its default.
    fn leaves_to_default(&self, key: &str) -> bool {
        is_of_physics(key) && !self.document.root.chooses(key)
    }

    /// For a job that resumes the run of `former`, whose defaults were others: each key that this config leaves to its
    /// default has that run's value. That run's scheme is not refused, whatever it amplifies.
    pub fn with_defaults_of(&self, former: &StoredConfig) -> Result<Self> {
        let mut document = self.document.clone();
        for key in physical_keys().filter(|key| self.leaves_to_default(key)) {
            if let Some(value) = former.document.root.at(key) {
                document.root.set(key, Node { origin: Origin::Default, ..value.clone() });
            }
        }
        let arrays = if let Ocean::Arrays(input) = &self.ocean { Some(input.clone()) } else { None };
        let config = Self::of_document(document, self.coupling, arrays)?;
        Ok(Self { path: self.path.clone(), keeps_former_defaults: true, accepts_growth: true, ..config })
    }

    /// Every key in which the ocean of `other` is not this config's.
    pub fn differences(&self, other: &StoredConfig) -> Vec<Difference> {
        let own = self.stored();
        let documents = [&other.document, &own.document];
        let groups = documents.iter().flat_map(|it| it.root.child(TRACERS)).flat_map(Node::entries);
        let groups = groups.map(|(name, _)| format!("{TRACERS}.{name}"));
        let mut keys =
            Vec::from_iter(physical_keys().map(String::from).chain(groups).chain(READ_STREAMS.map(filename_key)));

        // A change of StartType alone makes no other run, unless it resets the clock or starts a duration anew.
        let [then, now] = documents.map(|document| document.scope().given(&START_TYPE).ok().flatten());
        let is_next_leg = matches!(self.time.stop, Stop::After(_)) && self.restart.is_some();
        if !is_next_leg && ![then, now].contains(&Some(StartType::Hybrid)) {
            keys.retain(|key| key != START_TYPE.path);
        }
        // A case takes the place of these streams.
        if own.has_case() && other.has_case() {
            keys.retain(|key| !key.starts_with(STREAMS) || *key == filename_key(RESTART));
        }
        let difference = |key: String| {
            let nodes = documents.map(|it| it.root.at(&key));
            let values = nodes.map(|node| node.map_or("not given".into(), Node::to_string));
            let [then, now] = &values;
            let is_same = match (all_keys().find(|known| known.path() == key), nodes) {
                _ if key.starts_with(STREAMS) => then == now,
                _ if then.eq_ignore_ascii_case(now) => true,
                _ if key == BAROTROPIC_STEPPER.path => letters(then) == letters(now),
                _ if key == START_TIME.path => other.origin() == Some(self.origin()),
                (Some(known), [Some(then), Some(now)]) => known.is_same([&then.written(), &now.written()]),
                _ => false,
            };
            (!is_same).then_some(Difference { key, values })
        };
        keys.into_iter().filter_map(difference).collect()
    }

    /// The first key that makes the ocean of `other` another one, wherever each job starts. What this config leaves to
    /// a default does not count unless the other `has_present_defaults`.
    pub fn physical_difference(&self, other: &StoredConfig, has_present_defaults: bool) -> Option<Difference> {
        let counts = |difference: &Difference| {
            let key = &difference.key[..];
            let is_start = [START_TYPE.path, START_TIME.path].contains(&key) || difference.is_file_of(RESTART);
            let is_unread =
                difference.is_file_of(INITIAL_STATE) && self.restart.is_some() && !self.names_initial_file();
            !is_start && !is_unread && (has_present_defaults || !self.leaves_to_default(key))
        };
        self.differences(other).into_iter().find(counts)
    }

    /// Whether InitialState has a file of the config's choice.
    pub fn names_initial_file(&self) -> bool {
        !input_streams::is_as_default(&self.document, INITIAL_STATE, &FILENAME)
    }

    /// A resumed run reads its input as it did when it began.
    pub fn reading(&self) -> ReadRules {
        if self.keeps_former_defaults { ReadRules::FirstRelease } else { ReadRules::Present }
    }
}
