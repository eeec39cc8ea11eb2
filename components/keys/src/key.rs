//! The declaration of a key.

/// A value as a config has it. Only its key's kind says what the text means.
pub enum Written<'a> {
    Empty,
    Text(&'a str),
    List(Vec<Self>),
    Section,
}

pub struct Key<T: 'static> {
    /// `Section.Key`
    pub path: &'static str,
    pub kind: &'static dyn Kind<T>,
    /// As a config would spell it: plain text, or a list such as `[A, B]`.
    pub default: Option<&'static str>,
    pub help: &'static str,
}

impl<T> Key<T> {
    pub fn default_value(&self) -> Option<T> {
        let text = self.default?;
        let list = |items: &'static str| Written::List(items.split_terminator(',').map(Written::Text).collect());
        let written = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).map_or(Written::Text(text), list);
        Some(self.kind.read(&written).unwrap_or_else(|problem| panic!("the default of {} {problem}", self.path)))
    }
}

pub type Keys = &'static [&'static dyn AnyKey];

/// A [`Key`] of any type, for checking and for the manual.
pub trait AnyKey: Sync {
    fn path(&self) -> &'static str;
    fn default(&self) -> Option<&'static str>;
    fn help(&self) -> &'static str;
    fn allowed(&self) -> String;
    fn check(&self, value: &Written) -> Result<(), String>;
    /// Whether two spellings give one value.
    fn is_same(&self, values: [&Written; 2]) -> bool;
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

    fn check(&self, value: &Written) -> Result<(), String> {
        self.kind.read(value).map(drop)
    }

    fn is_same(&self, values: [&Written; 2]) -> bool {
        matches!(values.map(|value| self.kind.read(value)), [Ok(first), Ok(second)] if first == second)
    }
}

/// Declares a constant for each key, and a list of them all: `NAME: type = path, kind, [default], help;`
#[macro_export]
macro_rules! keys {
    ($all:ident; $($name:ident: $type:ty = $path:literal, $kind:expr, [$($default:literal)?], $help:literal;)*) => {
        $(pub const $name: $crate::Key<$type> = $crate::Key { path: $path, kind: &$kind, default: $crate::keys!(@ $($default)?), help: $help };)*
        pub const $all: $crate::Keys = &[$(&$name),*];
    };
    (@) => { None };
    (@ $default:literal) => { Some($default) };
}

/// The values that a key may take, and how they are read.
pub trait Kind<T>: Sync {
    /// Completes "must be".
    fn allowed(&self) -> String;

    fn parse(&self, text: &str) -> Result<T, String>;

    fn read(&self, value: &Written) -> Result<T, String> {
        if let Written::Text(text) = value { self.parse(text.trim()) } else { Err(self.refusal()) }
    }

    fn refusal(&self) -> String {
        format!("must be {}", self.allowed())
    }
}
