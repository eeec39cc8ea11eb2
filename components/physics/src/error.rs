//! Why a model cannot start or go on.

use crate::Quantity;
use serde::{Deserialize, Serialize};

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
    /// Raised within a step. [`crate::Model::step`] locates the cell, and returns [`Self::State`] instead.
    #[error("the depth of a water column is no longer a positive number")]
    Collapsed,
    #[error(transparent)]
    Solver(#[from] omega_solver::Error),
    #[error(transparent)]
    Space(exec_space::Error),
}

/// The worst value of its kind that a check found. Cells and layers count from 1, as in files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{field} is {value:?} at cell {cell}, layer {layer}, after step {step}")]
pub struct Violation {
    pub field: String,
    pub value: f64,
    pub cell: usize,
    pub layer: usize,
    pub step: u64,
    /// NaN, a negative thickness or larger than any ocean can have, as against merely out of range.
    pub broken: bool,
    /// The rank that owns the cell.
    pub rank: usize,
}

impl Violation {
    /// The cell's index in this rank's `mesh`, if the rank owns it.
    pub fn owned_cell(&self, mesh: &omega_mesh::Mesh) -> Option<usize> {
        mesh.cells.points.global[..mesh.cells.points.owned].iter().position(|id| id.index() + 1 == self.cell)
    }
}

impl From<exec_space::Error> for Error {
    /// Unwraps a model error that a plan's host call has returned.
    fn from(error: exec_space::Error) -> Self {
        let exec_space::Error::Call(cause) = error else { return Self::Space(error) };
        cause.downcast().map_or_else(|other| Self::Space(exec_space::Error::Call(other)), |own| *own)
    }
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
