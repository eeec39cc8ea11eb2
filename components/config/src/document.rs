//! A config as a tree of values, each of which knows where it was written.

use crate::yaml::{MAX_BYTES, MAX_DEPTH, Node, Origin, Value};
use crate::{Error, Problem, Result};
use omega_keys::Key;
use std::fmt::Display;
use std::io::{ErrorKind::NotFound, Read};
use std::path::Path;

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
pub struct Scope<'a> {
    document: &'a Document,
    /// The section's path and a dot, or nothing for the whole config.
    prefix: String,
}

impl Document {
    /// What the `text` says, without any default.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        // Text that was pasted from a web page has no-break spaces, which look like blanks but are none to YAML.
        // A tab after a colon is valid, but the parser refuses it.
        let text = &text.trim_start_matches('\u{feff}').replace('\u{a0}', " ").replace(":\t", ": ");
        // The parser would take it for the end of the file.
        if let Some((before, _)) = text.split_once('\0') {
            let problem = "a null byte; the file is damaged, or is not UTF-8 text";
            return Err(Problem::in_file(name, Some(before.split('\n').count()), problem).into());
        }
        let mut top = Node::parse(text, Origin::Line).map_err(|problem| {
            let marked = problem.marker().line();
            let mut rest = text.lines().zip(1..).skip(marked.saturating_sub(1));
            // Within a plain value, the parser marks the start of that, and not the tab that follows.
            let is_tabbed = |(line, _): &(&str, usize)| {
                line.trim_start_matches(' ').starts_with('\t')
                    && !matches!(line.trim().chars().next(), None | Some('#'))
            };
            let (line, text) = match rest.clone().find(is_tabbed) {
                Some((_, line)) if line == marked || problem.info().contains("tab") => {
                    (line, "this line is indented with a tab; YAML is indented with blanks".into())
                }
                _ if rest.next().is_some_and(|(line, _)| line.trim_start().starts_with('`')) => {
                    (marked, format!("{}; remove the lines of Markdown around the config", problem.info()))
                }
                _ => (marked, problem.info().into()),
            };
            Problem::in_file(name, Some(line), text)
        })?;
        let Some(root) = top.remove(ROOT) else {
            return Err(Problem::in_file(name, None, format!("a config has its sections under the key {ROOT}")).into());
        };
        Ok(Self { name: name.into(), root, outside: top })
    }

    /// Applies an override, `Section.Key=value`.
    pub fn set(&mut self, setting: &str) -> Result {
        let refuse = |problem: &str| {
            let key = setting.split_once('=').map(|(path, _)| path.trim().to_owned());
            Error::from(Problem { message: format!("--set {setting}: {problem}"), key, ..Problem::default() })
        };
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

    /// The entries of a section, in the order in which they were written.
    pub fn entries(&self, section: &str) -> &[(String, Node)] {
        self.root.at(section).map_or(&[], Node::entries)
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

    /// Blames the key or the section at `path`.
    pub fn blame(&self, path: &str, problem: impl Display) -> Problem {
        self.describe(path, self.root.at(path), problem)
    }

    /// `file:line: Section.Key is value: problem`
    pub fn describe(&self, path: &str, node: Option<&Node>, problem: impl Display) -> Problem {
        let value = match node {
            None | Some(Node { value: Value::Map(_), .. }) => String::new(),
            Some(Node { value: Value::Empty, .. }) => " is empty".into(),
            Some(node) if node.origin == Origin::Default => format!(" is {node} by default"),
            Some(node) => format!(" is {node}"),
        };
        let text =
            format!("{}{}: {}", one_line(path, 200), one_line(&value, 200), one_line(&problem.to_string(), 1000));
        let located = match node.map(|node| node.origin) {
            Some(Origin::Line(line)) => Problem::in_file(&self.name, Some(line), text),
            Some(Origin::CommandLine) => Problem { message: format!("--set: {text}"), ..Problem::default() },
            Some(Origin::Default) | None => Problem::in_file(&self.name, None, text),
        };
        Problem { key: Some(path.into()), ..located }
    }
}

/// The first `most` characters, with none that could move a terminal's cursor.
fn one_line(text: &str, most: usize) -> String {
    let shown = |letter: char| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() };
    text.chars().take(most).map(shown).chain(text.chars().nth(most).map(|_| "...".into())).collect()
}

impl Scope<'_> {
    fn path(&self, key: &str) -> String {
        format!("{}{key}", self.prefix)
    }

    /// The value, if the config has one.
    pub fn given<T>(&self, key: &Key<T>) -> Result<Option<T>> {
        let value = self.document.root.at(&self.path(key.path)).map(|node| key.kind.read(&node.written()));
        value.transpose().map_err(|problem| self.error(key, problem))
    }

    /// [`Node::chooses`]
    pub fn chooses<T>(&self, key: &Key<T>) -> bool {
        self.document.root.chooses(&self.path(key.path))
    }

    /// The value or the default. A key with neither is an error.
    pub fn get<T>(&self, key: &Key<T>) -> Result<T> {
        let value = self.given(key)?.or_else(|| key.default_value());
        value.ok_or_else(|| self.error(key, format!("is missing, and {}", key.kind.refusal())))
    }

    /// Blames the key, with its value or its default.
    pub fn error<T>(&self, key: &Key<T>, problem: impl Display) -> Error {
        let (path, default) = (self.path(key.path), key.default.map(Node::builtin));
        self.document.describe(&path, self.document.root.at(&path).or(default.as_ref()), problem).into()
    }

    /// Fails with the [error](Self::error) unless the condition `holds`.
    pub fn require<T>(&self, holds: bool, key: &Key<T>, problem: impl Display) -> Result {
        if holds { Ok(()) } else { Err(self.error(key, problem)) }
    }

    /// The text of a warning about the key.
    pub fn remark<T>(&self, key: &Key<T>, problem: impl Display) -> String {
        self.error(key, problem).to_string()
    }
}

/// The text of a config's file.
pub fn read_text(path: &Path) -> Result<String> {
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    let length = std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    let problem = match length {
        Ok(..=MAX_BYTES) => return Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
        Ok(_) => format!("not a config: it is larger than {} MiB", MAX_BYTES >> 20),
        Err(cause) if cause.kind() == NotFound => format!("cannot read the config: {cause}; omega init writes one"),
        Err(cause) => format!("cannot read the config: {cause}"),
    };
    Err(Problem::in_file(&name, None, problem).into())
}
