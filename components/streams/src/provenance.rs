//! What a file says of the simulation that it comes from, so that no job takes another run's file for its own.
//!
//! The model gives the same bits from the same initial state and settings. So digests of those identify a simulation,
//! whichever job, folder or machine its files come from.

use crate::cf::Dataset;
use crate::names::{CONFIG, INPUTS, LINEAGE, RESTART_VERSION};
use crate::{Context, Result};
use itertools::Itertools;
use omega_calendar::{Calendar, Instant};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Stands for the time before a restart that has no lineage, such as Omega's.
const UNKNOWN: &str = "unknown";

/// The history of a simulation: the state that it began from, and each later change of settings. The default is unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lineage {
    /// Whether the first segment begins from an initial state, and not from a restart without a lineage.
    pub(crate) has_root: bool,
    segments: Vec<Segment>,
}

/// A stretch of time with the same settings.
#[derive(Clone, Debug, PartialEq)]
struct Segment {
    /// To the nearest second.
    since: Instant,
    settings: u64,
    /// The digest of the state, if the segment began from an initial state and not from a restart.
    state: Option<u64>,
}

impl Lineage {
    /// The lineage of a simulation that begins at `start`, from the digests of its `settings` and its initial `state`.
    pub fn beginning(start: Instant, settings: u64, state: u64) -> Self {
        Self { has_root: true, ..Self::default() }.continued(start, settings, Some(state))
    }

    /// The lineage of a job that continues at `start`. It has the digest of a `state` unless it reads a restart.
    pub fn continued(mut self, start: Instant, settings: u64, state: Option<u64>) -> Self {
        if state.is_some() || self.segments.last().is_none_or(|last| last.settings != settings) {
            self.segments.push(Segment { since: start.rounded(), settings, state });
        }
        self
    }

    /// When the settings last changed.
    pub fn unchanged_since(&self) -> Option<Instant> {
        self.segments.last().map(|segment| segment.since)
    }

    /// Whether both are the same simulation up to and including `time`.
    pub fn agrees_with(&self, other: &Self, time: Instant) -> bool {
        let [own, others] = [self, other].map(|Self { has_root, segments }| {
            let earlier = segments.iter().take_while(|segment| segment.since < time.rounded()).count();
            (has_root, &segments[..earlier.max(usize::from(*has_root)).min(segments.len())])
        });
        own == others
    }

    /// `DATE SETTINGS [STATE]` for each segment, with semicolons between them.
    pub(crate) fn text(&self, calendar: Calendar) -> String {
        let segments = self.segments.iter().map(|Segment { since, settings, state }| {
            let state = state.map(|state| format!(" {state:016x}")).unwrap_or_default();
            format!("{} {settings:016x}{state}", calendar.date(*since))
        });
        (!self.has_root).then(|| UNKNOWN.to_owned()).into_iter().chain(segments).join("; ")
    }

    /// `None` if the file has no lineage that can be read.
    pub(crate) fn of(file: &Dataset, calendar: Calendar) -> Option<Self> {
        let text = file.attribute(LINEAGE)?;
        let segment = |text: &str| {
            let mut words = text.split(' ');
            let since = calendar.parse(words.next()?).ok()?;
            let mut digest = || u64::from_str_radix(words.next()?, 16).ok();
            Some(Segment { since, settings: digest()?, state: digest() })
        };
        let segments = text.split("; ").filter(|&segment| segment != UNKNOWN).map(segment).collect::<Option<_>>()?;
        Some(Self { has_root: !text.starts_with(UNKNOWN), segments })
    }
}

/// Digests of the inputs that a restart does not hold, so that the next job can check its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Inputs {
    /// The digest of each input that every job reads again, by a name such as "mesh".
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
    /// The digests of the inputs, which only a restart has.
    pub inputs: Option<Inputs>,
    /// Whether this program or Omega wrote it in a run.
    pub is_output: bool,
    /// Whether this program wrote it as a restart.
    pub is_restart: bool,
}

impl Provenance {
    pub fn of(path: &Path, calendar: Calendar) -> Result<Self> {
        let file = Dataset::open(path)?;
        let inputs = file.attribute(INPUTS).filter(|_| file.has_attribute(CONFIG));
        let inputs = inputs.map(|text| serde_json::from_str(&text)).transpose();
        Ok(Self {
            config: file.attribute(CONFIG),
            lineage: Lineage::of(&file, calendar),
            inputs: inputs.context(path, format_args!("the attribute {INPUTS} is damaged"))?,
            is_output: file.is_output(),
            is_restart: file.has_attribute(RESTART_VERSION.0),
        })
    }
}

/// The config of the job that made a file, if it was a job of this program.
pub fn config_of(path: &Path) -> Result<Option<String>> {
    Dataset::open(path)?.text_attribute(&[CONFIG])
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
