//! The error of configs, simulations and tools.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// One problem on each line.
    #[error("{0}")]
    Config(String),
    /// The coupler has asked for what cannot be done.
    #[error("{0}")]
    Coupling(String),
    /// The options of a command do not suit its files.
    #[error("{0}")]
    Usage(String),
    /// The stepper would amplify waves with this step. A check also gives its report, which has the stable steps.
    #[error("{account}")]
    Unstable { account: String, report: Option<String> },
    /// The run would not fit.
    #[error("{0}")]
    Memory(String),
    #[error("cannot listen for signals: {0}")]
    Signals(std::io::Error),
    #[error(transparent)]
    File(#[from] omega_streams::Error),
    #[error(transparent)]
    Mesh(#[from] omega_mesh::Error),
    #[error(transparent)]
    Device(#[from] exec_space::Error),
    #[error(transparent)]
    Model(#[from] omega_physics::Error),
    /// The state has left its bounds in a cell of this rank. All ranks stop with the same account of it.
    #[error("{account}")]
    Stopped { rank: usize, account: String },
    #[error(transparent)]
    Ranks(#[from] omega_decomp::Error),
}

pub type Result<T = ()> = std::result::Result<T, Error>;
