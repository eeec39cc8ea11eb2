//! YAML as a tree of text that remembers where each value was written.
//!
//! Scalars stay text, because only a key's declaration says what `020` or `10:00` means.

use std::collections::{HashMap, HashSet};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, ScanError, TScalarStyle};

const MAX_DEPTH: usize = 32;
/// Counted with aliases expanded.
const MAX_VALUES: usize = 100_000;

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
        let mut reader = Reader { parser: Parser::new_from_str(text), origin, anchors: HashMap::new(), values: 0 };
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

    /// A value that is written in this program.
    pub fn builtin(text: &str) -> Self {
        Self::parse(text, |_| Origin::Default).expect("the defaults are valid YAML")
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

    /// Adds `value` under `name`, unless there is something already.
    pub fn supply(&mut self, name: &str, value: &Self) {
        if self.at(name).is_none()
            && let Some(node) = self.make(name, Origin::Default)
        {
            *node = value.clone();
        }
    }

    /// The number of values in this tree, and its depth.
    fn size(&self) -> (usize, usize) {
        let add = |(values, depth): (usize, usize), child: &Self| {
            let (child_values, child_depth) = child.size();
            (values + child_values, depth.max(child_depth + 1))
        };
        match &self.value {
            Value::Empty | Value::Text(_) => (1, 0),
            Value::List(items) => items.iter().fold((1, 0), add),
            Value::Map(entries) => entries.iter().map(|(_, node)| node).fold((1, 0), add),
        }
    }
}

/// YAML on one line.
impl std::fmt::Display for Node {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.value {
            Value::Empty => out.write_str("~"),
            Value::Text(text) => out.write_str(&scalar(text)),
            Value::List(items) => write!(out, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", ")),
            Value::Map(entries) => {
                let entries = entries.iter().map(|(key, node)| format!("{}: {node}", scalar(key)));
                write!(out, "{{{}}}", Vec::from_iter(entries).join(", "))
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
    values: usize,
}

impl Reader<'_> {
    /// `None` at the end of a list or a map.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, ScanError> {
        let (event, place) = self.parser.next_token()?;
        self.spend((1, depth), place)?;
        let (value, anchor) = match event {
            Event::Scalar(text, TScalarStyle::Plain, anchor, _) if is_null(&text) => (Value::Empty, anchor),
            Event::Scalar(text, _, anchor, _) => (Value::Text(text), anchor),
            Event::SequenceStart(anchor, _) => (
                Value::List(std::iter::from_fn(|| self.node(depth + 1).transpose()).collect::<Result<_, _>>()?),
                anchor,
            ),
            Event::MappingStart(anchor, _) => (Value::Map(self.entries(depth + 1)?), anchor),
            Event::Alias(anchor) => {
                let node = self
                    .anchors
                    .get(&anchor)
                    .ok_or_else(|| ScanError::new(place, "an alias inside its own anchor"))?
                    .clone();
                let (values, height) = node.size();
                self.spend((values, depth + height), place)?;
                (node.value, 0)
            }
            _ => return Ok(None),
        };
        let node = Node { origin: (self.origin)(place.line()), value };
        if anchor > 0 {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some(node))
    }

    fn spend(&mut self, (values, depth): (usize, usize), place: Marker) -> Result<(), ScanError> {
        self.values += values;
        if self.values > MAX_VALUES || depth > MAX_DEPTH {
            return Err(ScanError::new_string(place, format!("more than {MAX_VALUES} values, or {MAX_DEPTH} levels")));
        }
        Ok(())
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
