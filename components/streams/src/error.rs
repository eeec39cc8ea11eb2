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

/// Gives a path the method by which an open file makes its errors.
pub trait FileError {
    fn error(&self, problem: impl Display) -> Error;
}

impl FileError for Path {
    fn error(&self, problem: impl Display) -> Error {
        Error::new(self, problem)
    }
}

/// Returns the error that `$file.error(message)` gives. The message is written as for `format!`.
#[macro_export]
macro_rules! refuse {
    ($file:expr, $($message:tt)+) => {{
        #[allow(unused_imports, reason = "only a path needs the trait")]
        use $crate::FileError as _;
        return Err($file.error(format!($($message)+)).into());
    }};
}

/// [`refuse!`] if the condition holds.
#[macro_export]
macro_rules! refuse_if {
    ($condition:expr, $($refusal:tt)+) => {
        if $condition {
            $crate::refuse!($($refusal)+)
        }
    };
}
