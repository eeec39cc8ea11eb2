//! Gathers all that is wrong with a config, so that it is reported at once.

use crate::{Error, Result};
use std::collections::HashSet;

/// The most that are shown.
const SHOWN: usize = 50;

#[derive(Default)]
pub struct Problems {
    lines: Vec<String>,
    /// The same in lower case.
    seen: HashSet<String>,
}

impl Problems {
    /// A key that several checks read is reported once, as it was first spelt.
    pub fn add(&mut self, problem: &str) {
        if self.seen.insert(problem.to_ascii_lowercase()) {
            self.lines.push(problem.into());
        }
    }

    /// The value, or else `None` with the error noted.
    pub fn take<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| error.to_string().lines().for_each(|line| self.add(line))).ok()
    }

    /// Fails with them all, in the order of the lines of the `file`.
    pub fn refuse(&mut self, file: &str) -> Result {
        let line = |problem: &String| problem.strip_prefix(file)?.split(':').nth(1)?.parse::<usize>().ok();
        self.lines.sort_by_cached_key(|problem| line(problem).unwrap_or(usize::MAX));
        if self.lines.len() > SHOWN {
            let more = self.lines.drain(SHOWN..).count();
            self.lines.push(format!("{file}: and {more} more"));
        }
        if self.lines.is_empty() { Ok(()) } else { Err(Error::Config(self.lines.join("\n"))) }
    }
}

/// Every value, or else every error.
pub fn all<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut problems = Problems::default();
    let values = Vec::from_iter(results.into_iter().filter_map(|result| problems.take(result)));
    if problems.lines.is_empty() { Ok(values) } else { Err(Error::Config(problems.lines.join("\n"))) }
}

pub fn both<A, B>(first: Result<A>, second: Result<B>) -> Result<(A, B)> {
    match (first, second) {
        (Err(first), Err(second)) => Err(Error::Config(format!("{first}\n{second}"))),
        (first, second) => Ok((first?, second?)),
    }
}
