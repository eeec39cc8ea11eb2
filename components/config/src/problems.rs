//! Gathers all that is wrong with a config, so that it is reported at once.

use crate::{Error, Problem, Result};
use std::collections::HashSet;

/// The most problems that are reported.
const SHOWN: usize = 50;

#[derive(Default)]
pub struct Problems {
    found: Vec<Problem>,
    /// Their messages, in lower case.
    seen: HashSet<String>,
}

impl Problems {
    /// A key that several checks read is reported once, as it was first spelt.
    pub fn add(&mut self, problem: Problem) {
        if self.seen.insert(problem.message.to_ascii_lowercase()) {
            self.found.push(problem);
        }
    }

    /// The value, or else `None` with the error noted.
    pub fn take<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| error.problems().into_iter().for_each(|problem| self.add(problem))).ok()
    }

    /// Fails if there are any problems, with them in the order of the lines of the `file`.
    pub fn refuse(&mut self, file: &str) -> Result {
        self.found.sort_by_key(|problem| problem.line.unwrap_or(usize::MAX));
        if self.found.len() > SHOWN {
            let more = self.found.drain(SHOWN..).count();
            self.found.push(Problem::in_file(file, None, format_args!("and {more} more")));
        }
        if self.found.is_empty() { Ok(()) } else { Err(Error::Config(std::mem::take(&mut self.found))) }
    }
}

/// Every value, or else every error.
pub fn all<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut problems = Problems::default();
    let values = Vec::from_iter(results.into_iter().filter_map(|result| problems.take(result)));
    if problems.found.is_empty() { Ok(values) } else { Err(Error::Config(problems.found)) }
}

/// Both values, or else the errors of both.
pub fn both<A, B>(first: Result<A>, second: Result<B>) -> Result<(A, B)> {
    match (first, second) {
        (Err(first), Err(second)) => Err(Error::Config([first.problems(), second.problems()].concat())),
        (first, second) => Ok((first?, second?)),
    }
}
