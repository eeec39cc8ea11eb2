//! YAML as a tree of text that remembers where each value was written.
//!
//! Scalars stay text, because only a key's declaration says what `020` or `10:00` means.

use itertools::Itertools;
use omega_keys::Written;
use std::collections::{HashMap, HashSet};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, ScanError, TScalarStyle};

pub const MAX_DEPTH: usize = 32;
/// The most entries in one list or section.
const MAX_ENTRIES: usize = 2000;
/// The most values and bytes in a document, counted with its aliases expanded.
const MAX_VALUES: usize = 100_000;
pub const MAX_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Node {
    pub origin: Origin,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Line(usize),
    CommandLine,
    Default,
}

#[derive(Clone, Debug)]
pub enum Value {
    Empty,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub const EMPTY: Self = Self { origin: Origin::Default, value: Value::Empty };

    /// Reads one document. `origin` says what a line number stands for.
    pub fn parse(text: &str, origin: fn(usize) -> Origin) -> Result<Self, ScanError> {
        let (parser, anchors) = (Parser::new_from_str(text), HashMap::new());
        let mut reader = Reader { parser, origin, anchors, values: 0, bytes: 0 };
        let mut document = None;
        loop {
            match reader.parser.next_token()? {
                (Event::StreamEnd, _) => return Ok(document.unwrap_or(Self::EMPTY)),
                (Event::DocumentStart, place) => match reader.node(0)? {
                    None | Some(Self { value: Value::Empty, .. }) => {}
                    _ if document.is_some() => {
                        return Err(ScanError::new(place, "a second YAML document; a config has one"));
                    }
                    node => document = node,
                },
                _ => {}
            }
        }
    }

    /// The value of a setting on the command line. It is YAML if it is quoted, a list or a section. Anything else is
    /// text as it stands, in which `#`, `&` or `!` means nothing.
    pub fn of_setting(text: &str) -> Result<Self, ScanError> {
        let (text, origin) = (text.trim(), Origin::CommandLine);
        match Self::parse(text, |_| Origin::CommandLine) {
            parsed if is_null(text) || text.starts_with(['"', '\'', '[', '{']) => parsed,
            parsed @ Ok(Self { value: Value::List(_) | Value::Map(_), .. }) => parsed,
            _ => Ok(Self { origin, value: Value::Text(text.into()) }),
        }
    }

    /// A value that is written in this program.
    pub fn builtin(text: &str) -> Self {
        Self::parse(text, |_| Origin::Default).expect("the defaults are valid YAML")
    }

    pub fn written(&self) -> Written<'_> {
        match &self.value {
            Value::Empty => Written::Empty,
            Value::Text(text) => Written::Text(text),
            Value::List(items) => Written::List(items.iter().map(Self::written).collect()),
            Value::Map(_) => Written::Section,
        }
    }

    pub fn entries(&self) -> &[(String, Self)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// Names match in any letter case.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.entries().iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, node)| node)
    }

    pub fn at(&self, path: &str) -> Option<&Self> {
        path.split('.').try_fold(self, Self::child)
    }

    /// The node at `path`, made empty if there is none. `None` if the path leads through a value.
    pub fn make(&mut self, path: &str, origin: Origin) -> Option<&mut Self> {
        path.split('.').try_fold(self, |node, name| {
            if let Value::Empty = node.value {
                node.value = Value::Map(Vec::new());
            }
            let Value::Map(entries) = &mut node.value else { return None };
            let position = entries.iter().position(|(key, _)| key.eq_ignore_ascii_case(name)).unwrap_or_else(|| {
                entries.push((name.to_owned(), Self { origin, value: Value::Empty }));
                entries.len() - 1
            });
            Some(&mut entries[position].1)
        })
    }

    /// Puts `value` at `path`, unless the path leads through another value.
    pub fn set(&mut self, path: &str, value: Self) {
        if let Some(node) = self.make(path, Origin::Default) {
            *node = value;
        }
    }

    /// Puts `value` at `path`, unless there is something already.
    pub fn set_default(&mut self, path: &str, value: Self) {
        if self.at(path).is_none() {
            self.set(path, value);
        }
    }

    /// Whether the config or the command line gives what is at `path`, which is so not left to a default.
    pub fn chooses(&self, path: &str) -> bool {
        self.at(path).is_some_and(|node| node.origin != Origin::Default)
    }

    /// Takes away the node at `path`, if there is one.
    pub fn remove(&mut self, path: &str) -> Option<Self> {
        self.at(path)?;
        let (section, name) = match path.rsplit_once('.') {
            Some((section, name)) => (self.make(section, Origin::Default)?, name),
            None => (self, path),
        };
        let Value::Map(entries) = &mut section.value else { return None };
        Some(entries.remove(entries.iter().position(|(key, _)| key.eq_ignore_ascii_case(name))?).1)
    }

    /// Gives the key at `path` another name, unless its section has been given that one too. Says whether it did.
    pub fn rename(&mut self, path: &str, name: &str) -> bool {
        let new = format!("{}{name}", path.trim_end_matches(|letter| letter != '.'));
        let node = if self.chooses(&new) { None } else { self.remove(path) };
        node.map(|node| self.set(&new, node)).is_some()
    }
}

/// YAML on one line.
impl std::fmt::Display for Node {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.value {
            Value::Empty => out.write_str("~"),
            Value::Text(text) => out.write_str(&scalar(text)),
            Value::List(items) => write!(out, "[{}]", items.iter().format(", ")),
            Value::Map(entries) => {
                let entries = entries.iter().map(|(key, node)| format!("{}: {node}", scalar(key)));
                write!(out, "{{{}}}", entries.format(", "))
            }
        }
    }
}

/// Quoted unless it is safe without.
pub fn scalar(text: &str) -> String {
    let is_word = |word: &str| {
        word.chars().all(|c| c.is_alphanumeric() || "_-+.:$/".contains(c))
            && !word.ends_with(':')
            && word != "-"
            && !is_null(word)
    };
    if text.split(' ').all(is_word) { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

fn is_null(plain: &str) -> bool {
    matches!(plain, "" | "~" | "null" | "Null" | "NULL")
}

struct Reader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    origin: fn(usize) -> Origin,
    anchors: HashMap<usize, Node>,
    /// The size of the document so far, with its aliases expanded.
    values: usize,
    bytes: usize,
}

impl Reader<'_> {
    /// `None` at the end of a list or a map.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, ScanError> {
        let (event, place) = self.parser.next_token()?;
        let bytes = if let Event::Scalar(text, ..) = &event { text.len() } else { 0 };
        self.count(bytes, depth, place)?;
        let (value, anchor) = match event {
            Event::Scalar(text, TScalarStyle::Plain, anchor, _) if is_null(&text) => (Value::Empty, anchor),
            Event::Scalar(text, _, anchor, _) => (Value::Text(text), anchor),
            Event::SequenceStart(anchor, _) => {
                (Value::List(std::iter::from_fn(|| self.node(depth + 1).transpose()).try_collect()?), anchor)
            }
            Event::MappingStart(anchor, _) => (Value::Map(self.entries(depth + 1)?), anchor),
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).cloned();
                let node = node.ok_or_else(|| ScanError::new(place, "an alias inside its own anchor"))?;
                self.count_copy("", &node, depth, place)?;
                (node.value, 0)
            }
            _ => return Ok(None),
        };
        let node = Node { origin: (self.origin)(place.line()), value };
        if node.entries().len() > MAX_ENTRIES || matches!(&node.value, Value::List(items) if items.len() > MAX_ENTRIES)
        {
            return Err(ScanError::new(place, &format!("more than {MAX_ENTRIES} entries in one list or section")));
        }
        if anchor > 0 {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some(node))
    }

    /// Counts one value against the limits.
    fn count(&mut self, bytes: usize, depth: usize, place: Marker) -> Result<(), ScanError> {
        (self.values, self.bytes) = (self.values + 1, self.bytes + bytes);
        let excess = match () {
            _ if depth > MAX_DEPTH => format!("more than {MAX_DEPTH} levels"),
            _ if self.values > MAX_VALUES => format!("more than {MAX_VALUES} values, with aliases expanded"),
            _ if self.bytes > MAX_BYTES => format!("more than {} MiB, with aliases expanded", MAX_BYTES >> 20),
            _ => return Ok(()),
        };
        Err(ScanError::new_string(place, excess))
    }

    /// Counts all that an alias copies: the `node`, which has this `name` in its section.
    fn count_copy(&mut self, name: &str, node: &Node, depth: usize, place: Marker) -> Result<(), ScanError> {
        self.count(name.len() + if let Value::Text(text) = &node.value { text.len() } else { 0 }, depth, place)?;
        match &node.value {
            Value::List(items) => items.iter().try_for_each(|item| self.count_copy("", item, depth + 1, place)),
            _ => node.entries().iter().try_for_each(|(name, child)| self.count_copy(name, child, depth + 1, place)),
        }
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<(String, Node)>, ScanError> {
        let (mut entries, mut merged, mut names) = (Vec::new(), Vec::new(), HashSet::new());
        loop {
            let place = self.parser.peek()?.1;
            let Some(key) = self.node(depth)? else { break };
            let Value::Text(name) = key.value else { return Err(ScanError::new(place, "a key must be a name")) };
            if !names.insert(name.to_ascii_lowercase()) {
                return Err(ScanError::new_string(place, format!("{name} is given twice in this section")));
            }
            let node = Node { origin: key.origin, ..self.node(depth)?.unwrap_or(Node::EMPTY) };
            if name != "<<" {
                entries.push((name, node));
                continue;
            }
            for source in if let Value::List(sources) = node.value { sources } else { vec![node] } {
                let Value::Map(more) = source.value else {
                    return Err(ScanError::new(place, "<< merges only sections"));
                };
                merged.extend(more);
            }
        }
        entries.extend(merged.into_iter().filter(|(name, _)| names.insert(name.to_ascii_lowercase())));
        Ok(entries)
    }
}
