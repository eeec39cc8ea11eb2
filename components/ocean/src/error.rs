//! Why a model cannot start or go on.

use crate::{Quantity, Violation};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A bad or missing value in the [`crate::Input`]. `variable` is its name in Omega's files.
    #[error("{variable}: {problem}")]
    Input { variable: String, problem: String },
    /// [`crate::Settings`] that contradict each other or the input. `key` is as in Omega's config, `Section.Key`.
    #[error("{key}: {problem}")]
    Settings { key: &'static str, problem: String },
    #[error("the model has no {quantity:?}; it has {tracers} tracers, which count from 0")]
    NoQuantity { quantity: Quantity, tracers: usize },
    #[error(transparent)]
    State(Violation),
    /// Within a step. [`crate::Model::step`] finds the place, and returns [`Self::State`].
    #[error("the depth of a water column is no longer a positive number")]
    Collapsed,
    #[error(transparent)]
    Solver(#[from] omega_solver::Error),
    #[error(transparent)]
    Space(#[from] exec_space::Error),
}

impl Error {
    pub(crate) fn input(variable: &str, problem: impl Into<String>) -> Self {
        Self::Input { variable: variable.into(), problem: problem.into() }
    }

    pub(crate) fn settings(key: &'static str, problem: impl Into<String>) -> Self {
        Self::Settings { key, problem: problem.into() }
    }
}

impl From<omega_mesh::Error> for Error {
    fn from(error: omega_mesh::Error) -> Self {
        match error {
            omega_mesh::Error::Row { variable, row, problem } => {
                Self::input(&variable, format!("row {row}: {problem}"))
            }
            other => Self::input("the mesh", other.to_string()),
        }
    }
}
