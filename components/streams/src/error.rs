//! An error that names its file.

use std::fmt::Display;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub problem: String,
}

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(path: &Path, problem: impl Display) -> Self {
        Self { path: path.to_owned(), problem: problem.to_string() }
    }
}

/// Adds the file, and what was being done to it, to an error of the system or of the NetCDF library.
pub(crate) trait Context<T> {
    fn context(self, path: &Path, action: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, path: &Path, action: impl Display) -> Result<T> {
        self.map_err(|cause| Error::new(path, format!("{action}: {cause}")))
    }
}
