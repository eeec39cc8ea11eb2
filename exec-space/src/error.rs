//! What can go wrong at run time. A kernel that breaks the rules of the language is a bug, and panics.

/// A kernel may abort with any code below this.
pub const ABORT_CODES: usize = 32;

/// The first point, by element and then by layer, that aborted with `code`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abort {
    pub code: u8,
    pub element: usize,
    pub layer: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// One entry for each code that was raised, the lowest first.
    #[error("a kernel aborted: {0:?}")]
    Aborted(Vec<Abort>),
    #[error("{0}")]
    NoDevice(String),
    #[error("`{name}` needs {needed} {unit}, but {limit} is {available}")]
    TooLarge { name: &'static str, needed: u128, unit: &'static str, limit: &'static str, available: u64 },
    #[error("`{name}` {reason}")]
    Refused { name: &'static str, reason: String },
    #[error("cannot allocate {bytes} bytes for `{name}`: {cause}")]
    Memory { name: &'static str, bytes: usize, cause: std::io::Error },
    #[error("cannot start the threads: {0}")]
    Threads(String),
    #[error("{0}")]
    Tuning(String),
    #[error("OpenCL on {device}: {cause}")]
    OpenCl { device: String, cause: String },
    /// The error of a plan's [`crate::Plan::call`], if it is of another type.
    #[error(transparent)]
    Call(Box<dyn std::error::Error + Send + Sync>),
}

pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    /// Fails unless `needed` is at most `available`.
    pub(crate) fn check_size(
        name: &'static str,
        (needed, unit): (u128, &'static str),
        (available, limit): (u64, &'static str),
    ) -> Result {
        if needed > available.into() { Err(Self::TooLarge { name, needed, unit, limit, available }) } else { Ok(()) }
    }
}
