//! What a file says of the ocean that it holds, so that no job takes another's for its own.
//!
//! The model gives the same bits from the same start and settings. So an ocean is known by digests of those, and its
//! files are the same whichever job, folder or machine they come from.

use crate::journal::CONFIG;
use crate::read::Dataset;
use crate::{Context, RESTART_VERSION, Result, SIMULATION_TIME, Shape};
use omega_calendar::{Calendar, Instant};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The global attributes.
pub(crate) const LINEAGE: &str = "Lineage";
pub(crate) const INPUTS: &str = "Inputs";

/// Stands for the time before a restart that has no lineage, such as Omega's.
const UNKNOWN: &str = "unknown";

/// How an ocean came to be: the state that it began from, and each later change of settings. The default is unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lineage {
    /// Whether the first leg begins from an initial state, and not from a restart without a lineage.
    has_root: bool,
    legs: Vec<Leg>,
}

/// A stretch of time with the same settings.
#[derive(Clone, Debug, PartialEq)]
struct Leg {
    /// To the nearest second.
    since: Instant,
    settings: u64,
    /// Of the state, if that was read as an initial one.
    state: Option<u64>,
}

impl Lineage {
    /// That of an ocean which begins at `start`. The numbers are digests.
    pub fn beginning(start: Instant, settings: u64, state: u64) -> Self {
        Self { has_root: true, ..Self::default() }.continued(start, settings, Some(state))
    }

    /// That of a job which goes on at `start`, with a `state` of its own if it does not read a restart.
    pub fn continued(mut self, start: Instant, settings: u64, state: Option<u64>) -> Self {
        if state.is_some() || self.legs.last().is_none_or(|last| last.settings != settings) {
            self.legs.push(Leg { since: start.rounded(), settings, state });
        }
        self
    }

    /// When the settings last changed.
    pub fn unchanged_since(&self) -> Option<Instant> {
        self.legs.last().map(|leg| leg.since)
    }

    pub(crate) fn has_root(&self) -> bool {
        self.has_root
    }

    /// Whether both are the same ocean up to and including `time`.
    pub fn agrees_with(&self, other: &Self, time: Instant) -> bool {
        let [own, others] = [self, other].map(|Self { has_root, legs }| {
            let earlier = legs.iter().take_while(|leg| leg.since < time.rounded()).count();
            (has_root, &legs[..earlier.max(usize::from(*has_root)).min(legs.len())])
        });
        own == others
    }

    /// `DATE SETTINGS [STATE]` for each leg, with semicolons between them.
    pub(crate) fn text(&self, calendar: Calendar) -> String {
        let legs = self.legs.iter().map(|Leg { since, settings, state }| {
            let state = state.map(|state| format!(" {state:016x}")).unwrap_or_default();
            format!("{} {settings:016x}{state}", calendar.date(*since))
        });
        Vec::from_iter((!self.has_root).then(|| UNKNOWN.to_owned()).into_iter().chain(legs)).join("; ")
    }

    /// `None` if the file has none that can be read.
    pub(crate) fn of(file: &Dataset, calendar: Calendar) -> Option<Self> {
        let text = file.text_attribute(&[LINEAGE]).ok()??;
        let leg = |text: &str| {
            let mut words = text.split(' ');
            let since = calendar.parse(words.next()?).ok()?;
            let mut digest = || u64::from_str_radix(words.next()?, 16).ok();
            Some(Leg { since, settings: digest()?, state: digest() })
        };
        let legs = text.split("; ").filter(|&leg| leg != UNKNOWN).map(leg).collect::<Option<_>>()?;
        Some(Self { has_root: !text.starts_with(UNKNOWN), legs })
    }
}

/// What a restart tells the next job of the things that it does not hold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Inputs {
    /// Of the values that every job reads again, by what they are.
    pub digests: BTreeMap<String, String>,
    /// The CRC-32 of each file that the run took its initial state from.
    pub initial_files: BTreeMap<PathBuf, u32>,
    /// The `Filename` of each stream that has [`names_means_by_end`](crate::WriteStream::names_means_by_end).
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub means_named_by_end: BTreeSet<String>,
}

/// What a file's attributes say of where it comes from. Omega's files say nothing, and those of this program's
/// first release have only their config.
pub struct Provenance {
    /// The resolved config of the job that made the file.
    pub config: Option<String>,
    pub lineage: Option<Lineage>,
    /// Only a restart has them.
    pub inputs: Option<Inputs>,
    /// Whether this program or Omega wrote it in a run.
    pub is_output: bool,
    /// Whether this program wrote it as a restart.
    pub is_restart: bool,
}

impl Provenance {
    pub fn of(path: &Path, calendar: Calendar) -> Result<Self> {
        let file = Dataset::open(path, Shape::default())?;
        let inputs = file.text_attribute(&[INPUTS]).ok().flatten().filter(|_| file.file.attribute(CONFIG).is_some());
        let inputs = inputs.map(|text| serde_json::from_str(&text)).transpose();
        Ok(Self {
            config: file.text_attribute(&[CONFIG]).ok().flatten(),
            lineage: Lineage::of(&file, calendar),
            inputs: inputs.context(path, format_args!("the attribute {INPUTS} is damaged"))?,
            is_output: file.file.attribute(SIMULATION_TIME).is_some(),
            is_restart: file.file.attribute(RESTART_VERSION.0).is_some(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn oceans_agree_until_their_settings_part() {
        let day = |day| Calendar::NoLeap.parse(&format!("1-1-{day}")).unwrap();
        let parent = Lineage::beginning(day(1), 10, 99);
        assert_eq!(parent.clone().continued(day(5), 10, None), parent);
        let branch = parent.clone().continued(day(5), 11, None);
        assert_eq!([1, 5, 6].map(|time| branch.agrees_with(&parent, day(time))), [true, true, false]);
        assert!(!parent.agrees_with(&Lineage::beginning(day(1), 10, 98), day(1)));

        let [first, second] = [10, 11].map(|settings| Lineage::default().continued(day(5), settings, None));
        assert_eq!([5, 6].map(|time| first.agrees_with(&second, day(time))), [true, false]);
        assert!(!first.agrees_with(&parent, day(1)));
    }
}
