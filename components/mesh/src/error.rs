//! Why a mesh is refused, or cannot be made.

/// A `variable` is named as in MPAS files, and rows and indices count from 1, as they do there.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{variable} has {found} rows, but {dimension} is {expected}")]
    Length { variable: String, found: usize, dimension: &'static str, expected: usize },
    #[error("{variable}, row {row}: {problem}")]
    Row { variable: String, row: usize, problem: String },
    /// A dimension, an attribute or a generator's argument.
    #[error("{name} is {value}, but must be {requirement}")]
    Parameter { name: &'static str, value: String, requirement: String },
    #[error("{what} needs about {gigabytes:.0} GB of memory, more than this machine can give")]
    Memory { what: String, gigabytes: f64 },
    #[error("no cell of the mesh is mostly below sea level; the topography must be in metres, positive up")]
    NoSea,
}

impl Error {
    pub fn parameter(name: &'static str, value: impl ToString, requirement: impl ToString) -> Self {
        Self::Parameter { name, value: value.to_string(), requirement: requirement.to_string() }
    }
}

/// Fails with an [`Error::Parameter`] unless the requirement `is_met`.
pub(crate) fn ensure(is_met: bool, name: &'static str, value: impl ToString, need: impl ToString) -> Result<(), Error> {
    if is_met { Ok(()) } else { Err(Error::parameter(name, value, need)) }
}

pub(crate) fn require_length(name: &'static str, metres: f64) -> Result<(), Error> {
    ensure(metres > 0.0 && metres.is_finite(), name, metres, "positive and finite")
}

/// Fails unless the system grants `bytes` in one piece, which are not touched. With overcommit, many smaller arrays
/// would each be granted, and the process would be killed while it fills them.
pub fn require_memory(what: impl ToString, bytes: f64) -> Result<(), Error> {
    let mut block = Vec::<u8>::new();
    std::hint::black_box(&mut block)
        .try_reserve_exact(bytes as usize)
        .map_err(|_| Error::Memory { what: what.to_string(), gigabytes: bytes / 1e9 })
}
