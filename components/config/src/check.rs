//! Checks every key of a document against the declarations, and reports all that is wrong at once.

use crate::document::{Document, STREAMS, TRACERS};
use crate::error::Problems;
use crate::kinds::MOST_STREAMS;
use crate::sections::all_keys;
use crate::stream_keys::{DEFAULT_STREAMS, FREQUENCY, Frequency, STREAM_KEYS};
use crate::yaml::{Node, Origin, Value};
use crate::{Problem, Result};
use itertools::Itertools;
use omega_keys::spelling::{did_you_mean, misspelt};
use omega_keys::{AnyKey, Flag, Kind};
use std::sync::LazyLock;

/// Polaris writes this key here, where Omega ignores it.
const POLARIS_KEY: &str = "Tendencies.BottomDragCoeff";

/// More are not looked into, since each unknown key is compared with every declared one.
const MOST_UNKNOWN_KEYS: usize = 1000;

/// Returns the warnings, and fails only if the document is past a limit. Misspelt keys get their right names, so that
/// what they hold is checked too, and no default takes their place in later checks.
pub fn check(document: &mut Document, problems: &mut Problems) -> Result<Vec<String>> {
    if document.entries(STREAMS).len() > MOST_STREAMS {
        return Err(document.blame(STREAMS, format!("there may be at most {MOST_STREAMS} streams")).into());
    }
    loop {
        let mut checker = Checker { document, problems, warnings: vec![], misspellings: vec![], unknown_keys: 0 };
        checker.outside();
        checker.section(&document.root, &Vec::from_iter(all_keys()), "", "");
        let Checker { warnings, misspellings, unknown_keys, .. } = checker;
        if unknown_keys > MOST_UNKNOWN_KEYS {
            let problem = format!("not a config: it has over {MOST_UNKNOWN_KEYS} unknown keys");
            return Err(Problem::in_file(&document.name, None, problem).into());
        }
        if misspellings.iter().filter(|(path, meant)| document.root.rename(path, meant)).count() == 0 {
            return Ok(warnings);
        }
    }
}

/// The names directly under `prefix`, which is empty or ends in a dot.
fn children<'a>(keys: &'a [&dyn AnyKey], prefix: &'a str) -> impl Iterator<Item = &'static str> + 'a {
    keys.iter().filter_map(move |key| key.path().strip_prefix(prefix)?.split('.').next())
}

/// The path of every key, section and default stream that has this name, joined by "or".
fn places(name: &str) -> String {
    static PATHS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let mut paths = Vec::from_iter(all_keys().map(|key| key.path().to_owned()));
        paths.extend(STREAM_KEYS.iter().map(|key| format!("{STREAMS}.<stream>.{}", key.path())));
        paths.extend(Node::builtin(DEFAULT_STREAMS).entries().iter().map(|(stream, _)| format!("{STREAMS}.{stream}")));
        paths
    });
    let up_to_name = |path: &String| {
        let parts = Vec::from_iter(path.split('.'));
        parts.iter().position(|part| part.eq_ignore_ascii_case(name)).map(|last| parts[..=last].join("."))
    };
    PATHS.iter().filter_map(up_to_name).sorted().dedup().join(" or ")
}

struct Checker<'a> {
    document: &'a Document,
    problems: &'a mut Problems,
    warnings: Vec<String>,
    /// The path of each misspelt key, and the name that was meant.
    misspellings: Vec<(String, &'static str)>,
    unknown_keys: usize,
}

impl Checker<'_> {
    fn refuse(&mut self, path: &str, node: &Node, problem: impl std::fmt::Display) {
        self.problems.0.push(self.document.describe(path, Some(node), problem));
    }

    fn warn(&mut self, path: &str, node: &Node, remark: impl std::fmt::Display) {
        self.warnings.push(self.document.describe(path, Some(node), remark).message);
    }

    /// Counts an unknown key, and says whether there are now too many.
    fn has_too_many_unknown(&mut self) -> bool {
        self.unknown_keys += 1;
        self.unknown_keys > MOST_UNKNOWN_KEYS
    }

    fn outside(&mut self) {
        let keys = Vec::from_iter(all_keys());
        for (name, node) in self.document.outside.entries() {
            // Anchors may live here, so only a section that has slipped out of Omega is an error.
            if children(&keys, "").chain([STREAMS]).any(|section| section.eq_ignore_ascii_case(name)) {
                self.refuse(name, node, "must be indented, under Omega");
            } else if !self.has_too_many_unknown() {
                self.warn(name, node, "is outside Omega, and is ignored");
            }
        }
    }

    fn entries<'n>(&mut self, node: &'n Node, typed: &str) -> &'n [(String, Node)] {
        if matches!(node.value, Value::Text(_) | Value::List(_)) {
            let path = if typed.is_empty() { "Omega" } else { typed.trim_end_matches('.') };
            self.refuse(path, node, "must be a section of keys");
        }
        node.entries()
    }

    /// `declared` is the section's prefix among `keys`, and `typed` is its prefix as the config spells it.
    fn section(&mut self, section: &Node, keys: &[&dyn AnyKey], declared: &str, typed: &str) {
        let known = || children(keys, declared).chain(typed.is_empty().then_some(STREAMS));
        for (name, node) in self.entries(section, typed) {
            let path = format!("{typed}{name}");
            let found = known().find(|known| known.eq_ignore_ascii_case(name));
            match found.map(|known| format!("{declared}{known}")).as_deref() {
                Some(STREAMS) => self.streams(node, &format!("{path}.")),
                // The groups of tracers have any names, and are checked as they are read.
                Some(TRACERS) => _ = self.entries(node, &path),
                Some(declared) => match keys.iter().find(|key| key.path() == declared) {
                    Some(key) => key.check(&node.written()).unwrap_or_else(|problem| self.refuse(&path, node, problem)),
                    None => self.section(node, keys, &format!("{declared}."), &format!("{path}.")),
                },
                None if self.has_too_many_unknown() => return,
                None if name.contains('.') => {
                    self.refuse(&path, node, "a key has no dots; put each part on a line of its own")
                }
                None if let Some(meant) = misspelt(name, known()) => {
                    self.refuse(&path, node, format_args!("unknown key; did you mean {meant}?"));
                    self.misspellings.push((path, meant));
                }
                None if places(name).is_empty() || path.eq_ignore_ascii_case(POLARIS_KEY) => self.unknown(&path, node),
                None => self.refuse(&path, node, format_args!("is misplaced; did you mean {}?", places(name))),
            }
        }
    }

    fn streams(&mut self, streams: &Node, typed: &str) {
        for (name, stream) in self.entries(streams, typed) {
            if name.contains('.') {
                self.refuse(&format!("{typed}{name}"), stream, "a stream's name has no dots");
            } else if !matches!(self.document.stream(name).given(&FREQUENCY), Ok(Some(Frequency::Never))) {
                self.section(stream, STREAM_KEYS, "", &format!("{typed}{name}."));
            }
        }
    }

    fn unknown(&mut self, path: &str, node: &Node) {
        if !node.entries().is_empty() {
            for (name, child) in node.entries() {
                if !self.has_too_many_unknown() {
                    self.unknown(&format!("{path}.{name}"), child);
                }
            }
            return;
        }
        let name = |path: &str| path.rsplit('.').next().map(str::to_ascii_lowercase);
        let namesakes = all_keys().map(|key| key.path()).filter(|known| name(known) == name(path));
        let hint = did_you_mean(namesakes.exactly_one().ok());
        if Flag.read(&node.written()) == Ok(true) {
            self.refuse(path, node, format!("unknown key, which may ask for something that this program lacks{hint}"));
        } else if node.origin == Origin::CommandLine {
            self.refuse(path, node, format!("unknown key{hint}"));
        } else {
            self.warn(path, node, format!("unknown key, which is ignored{hint}"));
        }
    }
}
