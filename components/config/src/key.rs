//! The declaration of a key.

use crate::yaml::{Node, Value};

pub struct Key<T: 'static> {
    /// `Section.Key`
    pub path: &'static str,
    pub kind: &'static dyn Kind<T>,
    /// The default value, as YAML.
    pub default: Option<&'static str>,
    pub help: &'static str,
}

/// A [`Key`] of any type, for checking and for the manual.
pub trait AnyKey: Sync {
    fn path(&self) -> &'static str;
    fn default(&self) -> Option<&'static str>;
    fn help(&self) -> &'static str;
    fn allowed(&self) -> String;
    fn check(&self, node: &Node) -> Result<(), String>;
    /// Whether two spellings give one value.
    fn is_same(&self, nodes: [&Node; 2]) -> bool;
}

impl<T: PartialEq> AnyKey for Key<T> {
    fn path(&self) -> &'static str {
        self.path
    }

    fn default(&self) -> Option<&'static str> {
        self.default
    }

    fn help(&self) -> &'static str {
        self.help
    }

    fn allowed(&self) -> String {
        self.kind.allowed()
    }

    fn check(&self, node: &Node) -> Result<(), String> {
        self.kind.read(node).map(drop)
    }

    fn is_same(&self, nodes: [&Node; 2]) -> bool {
        matches!(nodes.map(|node| self.kind.read(node)), [Ok(first), Ok(second)] if first == second)
    }
}

/// Declares a constant for each key, and a list of them all: `NAME: type = path, kind, [default], help;`
macro_rules! keys {
    ($all:ident; $($name:ident: $type:ty = $path:literal, $kind:expr, [$($default:literal)?], $help:literal;)*) => {
        $(pub const $name: $crate::key::Key<$type> = $crate::key::Key { path: $path, kind: &$kind, default: keys!(@ $($default)?), help: $help };)*
        pub const $all: &[&dyn $crate::key::AnyKey] = &[$(&$name),*];
    };
    (@) => { None };
    (@ $default:literal) => { Some($default) };
}
pub(crate) use keys;

/// The values that a key may take, and how they are read.
pub trait Kind<T>: Sync {
    /// Completes "must be".
    fn allowed(&self) -> String;

    fn parse(&self, text: &str) -> Result<T, String>;

    fn read(&self, node: &Node) -> Result<T, String> {
        if let Value::Text(text) = &node.value { self.parse(text.trim()) } else { Err(self.refusal()) }
    }

    fn refusal(&self) -> String {
        format!("must be {}", self.allowed())
    }
}
