//! Why a solver is refused, or a solve fails.

use crate::Method;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;

const SECTION: &str = "TimeIntegration.ModeSplitShare.Barotropic";
/// The most residuals that a message lists.
const LISTED: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Space(#[from] exec_space::Error),
    /// The same on all ranks.
    #[error("{0}")]
    Unconverged(Box<Unconverged>),
    #[error("{SECTION}.{key} is {value}, but must be from {} to {}", range.start(), range.end())]
    Setting { key: &'static str, value: usize, range: RangeInclusive<usize> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Stalled,
    Diverged,
    NotFinite,
    IterationLimit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unconverged {
    pub method: Method,
    pub failure: Failure,
    /// The residual that was asked for, in metres.
    pub target: f64,
    /// Iterations, each with the residual after it.
    pub history: Vec<(usize, f64)>,
}

impl Display for Unconverged {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { method, failure, target, history } = self;
        let (first, iterations) = (history[0].1, history[history.len() - 1].0);
        let what = match failure {
            Failure::Stalled => "stalled after",
            Failure::Diverged => "diverged after",
            Failure::NotFinite => "met a value that is not finite after",
            Failure::IterationLimit => "reached its cap of",
        };
        write!(out, "the barotropic solver ({method}) {what} {iterations} iterations. ")?;
        if first.is_finite() {
            let listed = history.len().min(LISTED);
            let entry = |n: usize| history[n * (history.len() - 1) / (listed - 1).max(1)];
            let entries: Vec<_> = (0..listed).map(entry).map(|(at, norm)| format!("{norm:.1e} at {at}")).collect();
            write!(out, "Its residual had to fall to {target:.1e} m, and was {}. ", entries.join(", "))?;
        }
        match failure {
            Failure::Stalled => write!(
                out,
                "Round-off may allow no better: under {SECTION}, raise or remove RelTolerance, or try another \
                 LinearSolver"
            ),
            Failure::Diverged => write!(
                out,
                "A column may have run dry: shorten TimeIntegration.TimeStep or, under {SECTION}, try another \
                 LinearSolver or Preconditioner"
            ),
            Failure::NotFinite => {
                write!(out, "The ocean's state or forcing has gone wrong: try a shorter TimeIntegration.TimeStep")
            }
            Failure::IterationLimit => write!(
                out,
                "Under {SECTION}, raise MaxIterations or RelTolerance, or try LinearSolver: PCG with \
                 Preconditioner: Multigrid"
            ),
        }
    }
}
