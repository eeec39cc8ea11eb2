//! Reading the values of keys, and what they must hold together.

use crate::{Key, Written};
use std::collections::BTreeSet;

/// Values that contradict each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The paths of the keys that take part. The problem reads right after any of them.
    pub keys: Vec<&'static str>,
    pub problem: String,
}

#[derive(Debug, Default)]
pub struct Conflicts(pub Vec<Conflict>);

impl Conflicts {
    pub fn require(&mut self, holds: bool, keys: &[&'static str], problem: impl Into<String>) {
        self.0.extend((!holds).then(|| Conflict { keys: keys.into(), problem: problem.into() }));
    }
}

/// Gives each key its value, and gathers what is to be said about them.
pub struct Reader<'a> {
    written: &'a dyn Fn(&str) -> Option<Written<'a>>,
    /// The names of the run's tracers.
    tracers: &'a [String],
    /// These refuse the config.
    pub errors: Conflicts,
    pub warnings: Conflicts,
}

impl<'a> Reader<'a> {
    /// For a config in which this is `written` at each path.
    pub fn new(written: &'a dyn Fn(&str) -> Option<Written<'a>>, tracers: &'a [String]) -> Self {
        Self { written, tracers, errors: Conflicts::default(), warnings: Conflicts::default() }
    }

    /// A value that its kind refuses counts as absent, so that the others can still be checked against each other.
    ///
    /// # Panics
    ///
    /// If the key has no default.
    pub fn get<T>(&self, key: &Key<T>) -> T {
        let given = (self.written)(key.path).and_then(|value| key.kind.read(&value).ok());
        given.or_else(|| key.default_value()).unwrap_or_else(|| panic!("{} has no default", key.path))
    }

    /// A list of tracers, each once, in order, and in the letter case in which the run has it.
    pub fn tracers(&self, key: &Key<Vec<String>>) -> Vec<String> {
        let as_declared =
            |name: String| self.tracers.iter().find(|it| it.eq_ignore_ascii_case(&name)).cloned().unwrap_or(name);
        BTreeSet::from_iter(self.get(key).into_iter().map(as_declared)).into_iter().collect()
    }

    /// The `value` of a term, or zero if the term's `switch` is off.
    pub fn coefficient(&self, switch: &Key<bool>, value: &Key<f64>) -> f64 {
        if self.get(switch) { self.get(value) } else { 0.0 }
    }
}

impl Default for Reader<'_> {
    /// For a config that gives no key.
    fn default() -> Self {
        Self::new(&|_| None, &[])
    }
}
