//! The configs that the program carries.

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::{Arg, Command};
use omega_driver::{Error, Result};
use std::ffi::OsStr;

/// The name of a case, and its config. The first line of that is a comment that sums it up.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! entries {
    ($($name:literal),*) => {
        [
            $(Entry { name: $name, text: include_str!(concat!("../../configs/", $name, ".yml")) },)*
            Entry { name: "global_ocean", text: include_str!("../../configs/showcase.yml") },
        ]
    };
}

pub const CASES: &[Entry] = &entries![
    "baroclinic_channel",
    "overflow",
    "seamount",
    "barotropic_gyre",
    "manufactured_solution",
    "merry_go_round",
    "cosine_bell",
    "rotation_2d",
    "nondivergent_2d",
    "divergent_2d",
    "geostrophic",
    "vmix_stable",
    "vmix_unstable",
    "ekman",
    "inertial",
    "two_columns"
];

pub fn find(name: &str) -> Result<Entry> {
    let name = if name.eq_ignore_ascii_case("showcase") { "global_ocean" } else { name };
    position(name, &names()).map(|position| CASES[position])
}

pub fn names() -> Vec<&'static str> {
    CASES.iter().map(|entry| entry.name).collect()
}

/// Gives these names to a shell's completion, and takes any word, for [`position`] to judge.
#[derive(Clone)]
pub struct Completions(pub Vec<&'static str>);

impl TypedValueParser for Completions {
    type Value = String;

    fn parse_ref(&self, command: &Command, argument: Option<&Arg>, word: &OsStr) -> clap::error::Result<String> {
        StringValueParser::new().parse_ref(command, argument, word)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(PossibleValue::new)))
    }
}

/// The position of a case that a user has typed, in any letter case and with hyphens for underscores.
pub fn position(typed: &str, names: &[&str]) -> Result<usize> {
    let name = typed.to_lowercase().replace('-', "_");
    names.iter().position(|&known| known == name).ok_or_else(|| {
        let is_meant =
            |known: &&&str| strsim::osa_distance(known, &name) <= 2 || name.len() > 3 && known.contains(&name);
        Error::Usage(match names.iter().find(is_meant) {
            Some(meant) => format!("there is no case {typed}; did you mean {meant}?"),
            None => format!("there is no case {typed}, only {}", names.join(", ")),
        })
    })
}

pub fn listing() -> String {
    let line = |entry: &Entry| {
        format!("{:23}{}\n", entry.name, entry.text.lines().next().unwrap_or_default().trim_start_matches("# "))
    };
    String::from_iter(CASES.iter().map(line)) + "\nWrite one as omega.yml with: omega init CASE\n"
}
