//! The kinds of value that a key can take.

use crate::key::{Key, Kind};
use crate::spelling::{letters, suggestion};
use crate::yaml::{Node, Value};
use omega_calendar::{Interval, Unit};
use omega_streams::Template;
use std::num::NonZeroU32;

/// The most streams in a config, and the most periods of each kind of statistics.
pub const MOST_STREAMS: usize = 256;

/// A script may write a whole number as `2.0` or `1e3`.
fn whole(text: &str) -> Option<u32> {
    let is_whole = |number: &f64| f64::from(*number as u32) == *number;
    text.parse().ok().filter(is_whole).map(|number| number as u32)
}

pub struct Flag;

impl Kind<bool> for Flag {
    fn allowed(&self) -> String {
        "true or false".into()
    }

    fn parse(&self, text: &str) -> Result<bool, String> {
        match &text.to_ascii_lowercase()[..] {
            "true" | "yes" | "on" | "y" => Ok(true),
            "false" | "no" | "off" | "n" => Ok(false),
            _ => Err(self.refusal() + &suggestion(text, ["true", "false"])),
        }
    }
}

/// An integer from the first bound to the second.
pub struct Whole(pub u32, pub u32);

impl Kind<u32> for Whole {
    fn allowed(&self) -> String {
        match *self {
            Self(least, u32::MAX) => format!("an integer, {least} or more"),
            Self(least, most) => format!("an integer from {least} to {most}"),
        }
    }

    fn parse(&self, text: &str) -> Result<u32, String> {
        whole(text).filter(|value| (self.0..=self.1).contains(value)).ok_or_else(|| self.refusal())
    }
}

/// An integer from 1 to this bound.
pub struct CountTo(pub u32);

pub const ANY_COUNT: CountTo = CountTo(u32::MAX);

impl Kind<NonZeroU32> for CountTo {
    fn allowed(&self) -> String {
        Whole(1, self.0).allowed()
    }

    fn parse(&self, text: &str) -> Result<NonZeroU32, String> {
        Whole(1, self.0).parse(text).map(|count| count.try_into().expect("it is at least 1"))
    }
}

/// A finite number, with its unit.
pub enum Real {
    Any(&'static str),
    NonNegative(&'static str),
    Positive(&'static str),
    /// From 0 to 1.
    Fraction,
}

impl Kind<f64> for Real {
    fn allowed(&self) -> String {
        let (range, unit) = match *self {
            Self::Any(unit) => ("a number", unit),
            Self::NonNegative(unit) => ("a number, 0 or more", unit),
            Self::Positive(unit) => ("a number above 0", unit),
            Self::Fraction => ("a number from 0 to 1", ""),
        };
        if unit.is_empty() { range.into() } else { format!("{range} ({unit})") }
    }

    fn parse(&self, text: &str) -> Result<f64, String> {
        let is_allowed = |&value: &f64| match self {
            Self::Any(_) => true,
            Self::NonNegative(_) => value >= 0.0,
            Self::Positive(_) => value > 0.0,
            Self::Fraction => (0.0..=1.0).contains(&value),
        };
        // Fortran, and so MPAS's namelists, write the exponent of a double with a d.
        let text = text.replace(['d', 'D'], "e");
        text.parse().ok().filter(|value: &f64| value.is_finite()).filter(is_allowed).ok_or_else(|| self.refusal())
    }
}

/// A length in m. The unit must be written, since some people count in m and some in km.
pub struct Length;

impl Kind<f64> for Length {
    fn allowed(&self) -> String {
        "a length in m or km, such as 10 km".into()
    }

    fn parse(&self, text: &str) -> Result<f64, String> {
        let text = text.to_ascii_lowercase();
        let in_unit = |(unit, metres): (&str, f64)| {
            Some(metres * Real::Positive("").parse(text.strip_suffix(unit)?.trim_end()).ok()?)
        };
        let length = [("km", 1e3), ("m", 1.0)].into_iter().find_map(in_unit);
        length.filter(|metres| (1e-3..=1e9).contains(metres)).ok_or_else(|| self.refusal())
    }
}

/// One of some words, in any letter case and with any of ` `, `_` and `-` between their parts.
pub struct Choice<T: 'static>(pub &'static [(&'static str, T)]);

impl<T: Copy + Sync> Kind<T> for Choice<T> {
    fn allowed(&self) -> String {
        match &Vec::from_iter(self.0.iter().map(|&(word, _)| word))[..] {
            [only] => (*only).into(),
            words => format!("one of {}", words.join(", ")),
        }
    }

    fn parse(&self, text: &str) -> Result<T, String> {
        self.0
            .iter()
            .find(|(word, _)| letters(word) == letters(text))
            .map(|&(_, value)| value)
            .ok_or_else(|| self.refusal() + &suggestion(text, self.0.iter().map(|&(word, _)| word)))
    }
}

/// A kind, and further words that Omega knows but this program does not implement.
pub struct Lacking<K>(pub K, pub &'static [&'static str]);

impl<T, K: Kind<T>> Kind<T> for Lacking<K> {
    fn allowed(&self) -> String {
        self.0.allowed()
    }

    fn parse(&self, text: &str) -> Result<T, String> {
        if self.1.iter().any(|word| word.eq_ignore_ascii_case(text)) {
            return Err(format!("that is not implemented; it {}", self.refusal()));
        }
        self.0.parse(text)
    }
}

/// A kind, or `none`.
pub struct OrNone<K>(pub K);

impl<T, K: Kind<T>> Kind<Option<T>> for OrNone<K> {
    fn allowed(&self) -> String {
        format!("{}, or none", self.0.allowed())
    }

    fn parse(&self, text: &str) -> Result<Option<T>, String> {
        if text.is_empty() || text.eq_ignore_ascii_case("none") { Ok(None) } else { self.0.parse(text).map(Some) }
    }

    fn read(&self, node: &Node) -> Result<Option<T>, String> {
        match &node.value {
            Value::Empty => Ok(None),
            Value::Text(text) => self.parse(text.trim()),
            _ => Err(self.refusal()),
        }
    }
}

/// Text of the sort that is described.
pub struct Text(pub &'static str);

/// Instants stay text until the calendar is known.
pub const INSTANT: Text = Text("an instant");

impl Kind<String> for Text {
    fn allowed(&self) -> String {
        self.0.into()
    }

    fn parse(&self, text: &str) -> Result<String, String> {
        match text {
            _ if text.is_empty() || text.contains(char::is_control) => Err(self.refusal()),
            _ if text.contains(char::REPLACEMENT_CHARACTER) => Err("that is not UTF-8; save the file as such".into()),
            _ if text.starts_with(['‘', '“', '„']) => {
                Err("those quotes are typographic; use ' or \", or none".into())
            }
            _ => Ok(text.into()),
        }
    }
}

pub struct Duration;

impl Kind<Interval> for Duration {
    fn allowed(&self) -> String {
        "a duration above 0".into()
    }

    fn parse(&self, text: &str) -> Result<Interval, String> {
        Self::positive(text, text.parse())
    }
}

impl Duration {
    /// What `text` has been `parsed` as.
    pub fn positive(text: &str, parsed: Result<Interval, omega_calendar::Error>) -> Result<Interval, String> {
        match parsed {
            Ok(interval) if interval > Interval::ZERO => Ok(interval),
            Err(cause) if !text.starts_with('-') => Err(cause.to_string()),
            _ => Err(Self.refusal()),
        }
    }
}

/// A lone name counts as a list of one.
pub struct Names;

impl Kind<Vec<String>> for Names {
    fn allowed(&self) -> String {
        "a list of names".into()
    }

    fn parse(&self, text: &str) -> Result<Vec<String>, String> {
        if text.contains(',') {
            Err(format!("{}, such as [A, B]", self.refusal()))
        } else {
            Text("a name").parse(text).map(|name| vec![name])
        }
    }

    fn read(&self, node: &Node) -> Result<Vec<String>, String> {
        match &node.value {
            Value::Empty => Ok(Vec::new()),
            Value::Text(text) => self.parse(text.trim()),
            Value::List(items) => items.iter().map(|item| Text("a list of names").read(item)).collect(),
            Value::Map(_) => Err(self.refusal()),
        }
    }
}

/// A list of values of a kind, in which repeats merge.
pub struct Each<K>(pub K);

impl<T: PartialEq, K: Kind<T>> Kind<Vec<T>> for Each<K> {
    fn allowed(&self) -> String {
        format!("a list, each {}", self.0.allowed())
    }

    fn parse(&self, text: &str) -> Result<Vec<T>, String> {
        self.0.parse(text).map(|value| vec![value]).map_err(|_| self.refusal())
    }

    fn read(&self, node: &Node) -> Result<Vec<T>, String> {
        let mut values = Vec::new();
        for name in Names.read(node).map_err(|_| self.refusal())? {
            let value = self.0.parse(&name).map_err(|problem| format!("{name} {problem}"))?;
            if !values.contains(&value) {
                values.push(value);
            }
            if values.len() > MOST_STREAMS {
                return Err(format!("it may list at most {MOST_STREAMS}"));
            }
        }
        Ok(values)
    }
}

/// The kind of another key.
pub struct As<T: 'static>(pub Key<T>);

impl<T> Kind<T> for As<T> {
    fn allowed(&self) -> String {
        self.0.kind.allowed()
    }

    fn parse(&self, text: &str) -> Result<T, String> {
        self.0.kind.parse(text)
    }
}

pub const UNITS: [&str; 6] = ["years", "months", "days", "hours", "minutes", "seconds"];

pub struct PeriodUnit;

impl Kind<Unit> for PeriodUnit {
    fn allowed(&self) -> String {
        format!("one of {}", UNITS.join(", "))
    }

    fn parse(&self, text: &str) -> Result<Unit, String> {
        Unit::named(text).ok_or_else(|| self.refusal() + &suggestion(text, UNITS))
    }
}

/// A path in which a leading `~` is the home folder. A variable of the shell is refused, since the config would then
/// mean one thing in one job and another in the next.
pub struct FileName {
    has_tokens: bool,
}

pub const PATH: FileName = FileName { has_tokens: false };
/// A path that may hold the time.
pub const TEMPLATE: FileName = FileName { has_tokens: true };

impl Kind<String> for FileName {
    fn allowed(&self) -> String {
        "a path".into()
    }

    fn parse(&self, text: &str) -> Result<String, String> {
        let path = Template(Text("a path").parse(text)?);
        if let Some(name) = path.unknown_token() {
            let tokens = "; the time is written $Y, $M, $D, $h, $m, $s, $SimTime or $WallTime";
            let hint = if self.has_tokens { tokens } else { "" };
            return Err(format!("{name} is not replaced, as no variable of the shell is; write the path out{hint}"));
        }
        if path.has_time() && !self.has_tokens {
            return Err("this path cannot hold the time".into());
        }
        match text.strip_prefix('~').and_then(|rest| rest.split_once('/')) {
            Some(("", rest)) => {
                let home = std::env::home_dir().and_then(|home| home.join(rest).into_os_string().into_string().ok());
                home.ok_or_else(|| "the home folder is not known; write the path out".into())
            }
            Some(_) => Err("only ~/ stands for a home folder; write the path out".into()),
            None => Ok(path.0),
        }
    }
}

/// A length with its unit, as a key takes it, in m.
pub fn parse_length(text: &str) -> Result<f64, String> {
    Length.parse(text)
}
