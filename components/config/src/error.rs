//! The error of configs, simulations and tools, as a message and as data.

use itertools::Itertools;
use omega_physics::Error as ModelError;
use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// All that is wrong with a config. Each problem is printed on a line of its own.
    #[error("{}", .0.iter().format("\n"))]
    Config(Vec<Problem>),
    /// The coupler has asked for what cannot be done.
    #[error("{0}")]
    Coupling(String),
    /// A command or a call cannot be carried out with these options and files.
    #[error("{0}")]
    Usage(String),
    /// The stepper would amplify waves with this step. A check also gives its `report`, which has the stable steps.
    #[error("{account}")]
    Unstable { account: Box<Problem>, report: Option<String> },
    /// The run would not fit in memory.
    #[error("{0}")]
    Memory(String),
    #[error("cannot listen for signals: {0}")]
    Signals(std::io::Error),
    #[error(transparent)]
    File(#[from] omega_streams::Error),
    /// The model refuses a variable that was read from this file.
    #[error("{}: {cause}", path.display())]
    Input { path: PathBuf, cause: Box<ModelError> },
    #[error(transparent)]
    Mesh(#[from] omega_mesh::Error),
    #[error(transparent)]
    Device(#[from] exec_space::Error),
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The state has left its bounds in a cell of this rank. All ranks stop with the same message.
    #[error("{account}")]
    Stopped { rank: usize, account: String },
    #[error(transparent)]
    Ranks(#[from] omega_decomp::Error),
}

pub type Result<T = ()> = std::result::Result<T, Error>;

/// What has to change for the call to succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A key of the config, or its YAML.
    Config,
    /// The options of a command, or the order or the arguments of a coupler's calls.
    Usage,
    /// A file cannot be read or written, or does not hold what it must.
    File,
    /// The values of the mesh, the layers, the state or the forcing.
    Input,
    /// The stepper or the time step would amplify waves, so no step was taken.
    Unstable,
    /// A step has failed, or has left the state out of its bounds.
    Stopped,
    /// The run does not fit in the memory of the host or of the device.
    Memory,
    /// The device is missing, or has failed.
    Device,
    /// MPI, the launcher or the operating system.
    System,
}

/// One thing that is wrong, with whatever is known of where.
#[derive(Clone, Debug, Default, PartialEq, Eq, derive_more::Display)]
#[display("{message}")]
pub struct Problem {
    /// As it is printed, with the file, the line and the key.
    pub message: String,
    /// A key of the config, as `Section.Key`, or the name of an input variable.
    pub key: Option<String>,
    /// For a config that was parsed from text, this is the name that it was given.
    pub file: Option<PathBuf>,
    /// Counted from 1. A key that has its default, or is set by an override, has no line.
    pub line: Option<usize>,
}

impl Error {
    pub fn file(path: &Path, problem: impl fmt::Display) -> Self {
        omega_streams::Error::new(path, problem).into()
    }

    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Config(_) | Self::Model(ModelError::Settings { .. }) => ErrorKind::Config,
            Self::Coupling(_) | Self::Usage(_) | Self::Model(ModelError::NoQuantity { .. }) => ErrorKind::Usage,
            Self::File(_) => ErrorKind::File,
            Self::Memory(_) | Self::Mesh(omega_mesh::Error::Memory { .. }) => ErrorKind::Memory,
            Self::Input { .. } | Self::Mesh(_) | Self::Model(ModelError::Input { .. }) => ErrorKind::Input,
            Self::Unstable { .. } => ErrorKind::Unstable,
            Self::Device(cause) | Self::Model(ModelError::Space(cause)) => match cause {
                exec_space::Error::Memory { .. } | exec_space::Error::TooLarge { .. } => ErrorKind::Memory,
                _ => ErrorKind::Device,
            },
            Self::Stopped { .. } | Self::Model(_) => ErrorKind::Stopped,
            Self::Signals(_) | Self::Ranks(_) => ErrorKind::System,
        }
    }

    /// There is at least one, and only a config has several. Their messages make up that of the error.
    pub fn problems(&self) -> Vec<Problem> {
        let key_of = |cause: &ModelError| match cause {
            ModelError::Input { variable, .. } => Some(variable.clone()),
            ModelError::Settings { key, .. } => Some(key.to_string()),
            _ => None,
        };
        let (key, file) = match self {
            Self::Config(problems) => return problems.clone(),
            Self::Unstable { account, .. } => return vec![(**account).clone()],
            Self::File(cause) => (None, Some(cause.path.clone())),
            Self::Input { path, cause } => (key_of(cause), Some(path.clone())),
            Self::Model(cause) => (key_of(cause), None),
            Self::Mesh(omega_mesh::Error::Length { variable, .. } | omega_mesh::Error::Row { variable, .. }) => {
                (Some(variable.clone()), None)
            }
            _ => (None, None),
        };
        vec![Problem { message: self.to_string(), key, file, line: None }]
    }
}

impl Problem {
    /// `file:line: text`, of a config as a whole or of its YAML.
    pub(crate) fn in_file(file: &str, line: Option<usize>, text: impl fmt::Display) -> Self {
        let message = line.map_or_else(|| format!("{file}: {text}"), |line| format!("{file}:{line}: {text}"));
        Self { message, key: None, file: Some(file.into()), line }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Config(vec![problem])
    }
}

/// The most problems that are reported.
const SHOWN: usize = 50;

/// Gathers all that is wrong with a config, so that it is reported at once.
#[derive(Default)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    /// The value, or else `None` with the error noted.
    pub fn take<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.0.extend(error.problems())).ok()
    }

    /// Fails if there are any problems, with them in the order of the lines of the `file`. A key that several checks
    /// read is reported once, as it was first spelt.
    pub fn refuse(&mut self, file: &str) -> Result {
        let distinct = self.0.drain(..).unique_by(|problem| problem.message.to_ascii_lowercase());
        let sorted = distinct.sorted_by_key(|problem| problem.line.unwrap_or(usize::MAX));
        let more = sorted.len().saturating_sub(SHOWN);
        let last = (more > 0).then(|| Problem::in_file(file, None, format_args!("and {more} more")));
        refuse_all(sorted.take(SHOWN).chain(last))
    }
}

/// Fails with all of the `errors`, if there are any.
pub fn refuse_all(errors: impl IntoIterator<Item: Into<Error>>) -> Result {
    let problems = Vec::from_iter(errors.into_iter().flat_map(|error| error.into().problems()));
    if problems.is_empty() { Ok(()) } else { Err(Error::Config(problems)) }
}

/// Both values, or else the errors of both.
pub fn both<A, B>(first: Result<A>, second: Result<B>) -> Result<(A, B)> {
    match (first, second) {
        (Err(first), Err(second)) => Err(Error::Config([first.problems(), second.problems()].concat())),
        (first, second) => Ok((first?, second?)),
    }
}
