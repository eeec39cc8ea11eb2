//! A config's text, with the command line's settings and the default streams merged in.

use crate::keys::{BASE_TRACERS, HORIZONTAL_LIMITER, RUN_DURATION, STOP_TIME, STOP_TYPE, VERTICAL_LIMITER};
use crate::kinds::{Key, Kind, Names};
use crate::stream_keys::*;
use crate::yaml::{MAX_DEPTH, Node, Origin, Value};
use crate::{Error, Result};
use std::fmt::Display;

pub const ROOT: &str = "Omega";
pub const STREAMS: &str = "IOStreams";
pub const TRACERS: &str = "Tracers";

#[derive(Clone, Debug)]
pub struct Document {
    /// The file's name, for messages.
    pub name: String,
    /// What is under the key `Omega`.
    pub root: Node,
    /// What is beside it.
    pub outside: Node,
}

/// A section of a document, whose keys can be read.
#[derive(Clone)]
pub struct Scope<'a> {
    document: &'a Document,
    /// Empty, or a path and a dot.
    prefix: String,
}

impl Document {
    /// Each of `overrides` is `Section.Key=value`.
    pub fn parse(name: &str, text: &str, overrides: &[String]) -> Result<Self> {
        // Text that was pasted from a web page has no-break spaces, which look like blanks but are none to YAML.
        // A tab after a colon is valid, but the parser refuses it.
        let text = &text.trim_start_matches('\u{feff}').replace('\u{a0}', " ").replace(":\t", ": ");
        // The parser would take it for the end of the file.
        if let Some((before, _)) = text.split_once('\0') {
            let line = before.split('\n').count();
            return Err(Error::Config(format!(
                "{name}:{line}: a null byte; the file is damaged, or is not UTF-8 text"
            )));
        }
        let top = Node::parse(text, Origin::Line).map_err(|problem| {
            let marked = problem.marker().line();
            let mut rest = text.lines().zip(1..).skip(marked.saturating_sub(1));
            // Within a plain value, the parser marks the start of that, and not the tab that follows.
            let is_tabbed = |(line, _): &(&str, usize)| {
                line.trim_start_matches(' ').starts_with('\t')
                    && !matches!(line.trim().chars().next(), None | Some('#'))
            };
            Error::Config(match rest.clone().find(is_tabbed) {
                Some((_, line)) if line == marked || problem.info().contains("tab") => {
                    format!("{name}:{line}: this line is indented with a tab; YAML is indented with blanks")
                }
                _ if rest.next().is_some_and(|(line, _)| line.trim_start().starts_with('`')) => {
                    format!("{name}:{marked}: {}; remove the lines of Markdown around the config", problem.info())
                }
                _ => format!("{name}:{marked}: {}", problem.info()),
            })
        })?;
        let root = top
            .child(ROOT)
            .ok_or_else(|| Error::Config(format!("{name}: a config has its sections under the key {ROOT}")))?;
        let outside = top.entries().iter().filter(|(key, _)| !key.eq_ignore_ascii_case(ROOT)).cloned().collect();
        let mut document =
            Self { name: name.into(), root: root.clone(), outside: Node { value: Value::Map(outside), ..Node::EMPTY } };

        let default_streams = Node::builtin(DEFAULT_STREAMS);
        document.root.supply(STREAMS, &default_streams);
        overrides.iter().try_for_each(|setting| document.set(setting))?;
        if let Some(streams) = document.root.make(STREAMS, Origin::Default) {
            complete_streams(streams, &default_streams);
        }
        document.complete_base_tracers();
        // Every config for Omega gives the vertical limiter's key, and such a config gets Omega's transport.
        if document.root.at(VERTICAL_LIMITER.path).is_some() {
            document.root.supply(HORIZONTAL_LIMITER.path, &Node::builtin("false"));
        }
        // The default StopTime need not even exist in the calendar if the run ends in another way.
        let has_duration = document.scope().given(&RUN_DURATION).is_ok_and(|duration| duration.flatten().is_some());
        if has_duration || document.root.at(STOP_TYPE.path).is_some() {
            document.root.supply(STOP_TIME.path, &Node::builtin("none"));
        }
        Ok(document)
    }

    fn set(&mut self, setting: &str) -> Result {
        let refuse = |problem: &str| Error::Config(format!("--set {setting}: {problem}"));
        let (path, text) = setting.split_once('=').ok_or_else(|| refuse("write Section.Key=value"))?;
        let path = path.trim();
        let path =
            path.split_once('.').filter(|(first, _)| first.eq_ignore_ascii_case(ROOT)).map_or(path, |(_, rest)| rest);
        if path.split('.').count() > MAX_DEPTH {
            return Err(refuse(&format!("more than {MAX_DEPTH} levels")));
        }
        let value = Node::of_setting(text).map_err(|problem| refuse(problem.info()))?.value;
        let node =
            self.root.make(path, Origin::CommandLine).ok_or_else(|| refuse("a part of that path is not a section"))?;
        *node = Node { origin: Origin::CommandLine, value };
        Ok(())
    }

    /// Unless it is given, the group Base comes first and has those of its usual tracers that no other group has.
    fn complete_base_tracers(&mut self) {
        let has_base = self.root.at(BASE_TRACERS.path).is_some();
        let Some(Node { value: Value::Map(groups), .. }) =
            self.root.make(TRACERS, Origin::Default).filter(|_| !has_base)
        else {
            return;
        };
        let taken: Vec<String> = groups.iter().filter_map(|(_, group)| Names.read(group).ok()).flatten().collect();
        let mut base = Node::builtin(BASE_TRACERS.default.unwrap_or_default());
        if let Value::List(names) = &mut base.value {
            names.retain(|name| !taken.iter().any(|taken| taken.eq_ignore_ascii_case(&name.to_string())));
        }
        groups.insert(0, ("Base".into(), base));
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { document: self, prefix: String::new() }
    }

    pub fn stream(&self, name: &str) -> Scope<'_> {
        self.section(&format!("{STREAMS}.{name}"))
    }

    pub fn section(&self, path: &str) -> Scope<'_> {
        Scope { document: self, prefix: format!("{path}.") }
    }

    /// `file:line: Section.Key is value: problem`
    pub fn describe(&self, path: &str, node: Option<&Node>, problem: impl Display) -> String {
        let place = match node.map(|node| node.origin) {
            Some(Origin::Line(line)) => format!("{}:{line}", self.name),
            Some(Origin::CommandLine) => "--set".into(),
            Some(Origin::Default) | None => self.name.clone(),
        };
        let value = match node {
            None | Some(Node { value: Value::Map(_), .. }) => String::new(),
            Some(Node { value: Value::Empty, .. }) => " is empty".into(),
            Some(node) if node.origin == Origin::Default => format!(" is {node} by default"),
            Some(node) => format!(" is {node}"),
        };
        format!("{place}: {}{}: {}", one_line(path, 200), one_line(&value, 200), one_line(&problem.to_string(), 1000))
    }
}

/// The first `most` characters, with none that could move a terminal's cursor.
fn one_line(text: &str, most: usize) -> String {
    let shown = |letter: char| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() };
    text.chars().take(most).map(shown).chain(text.chars().nth(most).map(|_| "...".into())).collect()
}

/// A stream with the name of a default one inherits the keys that say what it is, and not those that may be left
/// out in Omega too. Of the streams that are not named, only the input streams are added.
fn complete_streams(streams: &mut Node, defaults: &Node) {
    let names_restart = streams.child(RESTART).is_some();
    for (name, default) in defaults.entries() {
        let is_named = streams.child(name).is_some();
        if !is_named && READ_STREAMS.contains(&name.as_str()) && !(name == INITIAL_STATE && names_restart) {
            streams.supply(name, default);
        } else if is_named && let Some(stream) = streams.make(name, Origin::Default) {
            // The count goes with the unit, and a reader that names its file wants no pointer.
            let has_unit = stream.child(FREQUENCY.path).is_some();
            let reads_named_file = name == RESTART && stream.child(FILENAME.path).is_some();
            let inherited = [MODE.path, POINTER.path, FILENAME.path, FREQUENCY.path, CONTENTS.path];
            let dependent = [(!has_unit).then_some(COUNT.path), (!reads_named_file).then_some(USE_POINTER.path)];
            for key in inherited.into_iter().chain(dependent.into_iter().flatten()) {
                if let Some(value) = default.child(key) {
                    stream.supply(key, value);
                }
            }
        }
    }
}

impl Scope<'_> {
    fn node(&self, path: &str) -> Option<&Node> {
        self.document.root.at(&format!("{}{path}", self.prefix))
    }

    /// The value, if the config has one.
    pub fn given<T>(&self, key: &Key<T>) -> Result<Option<T>> {
        self.node(key.path).map(|node| key.kind.read(node).map_err(|problem| self.error(key, problem))).transpose()
    }

    /// Whether the config or the command line gives the key, which is so not left to a default.
    pub fn chooses<T>(&self, key: &Key<T>) -> bool {
        self.node(key.path).is_some_and(|node| node.origin != Origin::Default)
    }

    /// The value or the default. A key with neither is an error.
    pub fn get<T>(&self, key: &Key<T>) -> Result<T> {
        if let Some(value) = self.given(key)? {
            return Ok(value);
        }
        let default = key.default.ok_or_else(|| self.error(key, format!("is missing, and {}", key.kind.refusal())))?;
        key.kind.read(&Node::builtin(default)).map_err(|problem| self.error(key, problem))
    }

    pub fn remark<T>(&self, key: &Key<T>, problem: impl Display) -> String {
        let default = key.default.map(Node::builtin);
        self.document.describe(
            &format!("{}{}", self.prefix, key.path),
            self.node(key.path).or(default.as_ref()),
            problem,
        )
    }

    pub fn error<T>(&self, key: &Key<T>, problem: impl Display) -> Error {
        Error::Config(self.remark(key, problem))
    }
}
