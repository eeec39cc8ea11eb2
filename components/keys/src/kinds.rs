//! The kinds of value that a key can take.

use crate::spelling::{letters, suggestion};
use crate::{Kind, Written};
use omega_calendar::Interval;
use std::num::NonZeroU32;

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

    fn read(&self, value: &Written) -> Result<Option<T>, String> {
        match value {
            Written::Empty => Ok(None),
            Written::Text(text) => self.parse(text.trim()),
            _ => Err(self.refusal()),
        }
    }
}

/// Text of the sort that is described.
pub struct Text(pub &'static str);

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

    fn read(&self, value: &Written) -> Result<Vec<String>, String> {
        match value {
            Written::Empty => Ok(Vec::new()),
            Written::Text(text) => self.parse(text.trim()),
            Written::List(items) => items.iter().map(|item| Text("a list of names").read(item)).collect(),
            Written::Section => Err(self.refusal()),
        }
    }
}
