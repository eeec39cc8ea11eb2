//! An ocean dynamical core that takes the configs and files of E3SM's Omega.
//!
//! [`CoupledOcean`] is the ocean as a coupler drives it. [`run()`] is the whole of `omega run`, and a [`Simulation`]
//! takes one step at a time:
//!
//! ```
//! use omega::{Config, Device, Log, Precision, Simulation};
//!
//! let config = Config::parse("example", "Omega: {Case: {Name: tiny}, TimeIntegration: {TimeStep: 30}}", &[])?;
//! let space = Device::Cpu.open(Precision::F64, None)?;
//! let mut log = Log::silent();
//! let mut simulation = Simulation::new(&config, space, Default::default(), &mut log)?;
//! let before = simulation.model().totals()?;
//! simulation.advance(&mut log)?;
//! assert!((simulation.model().totals()?.mass / before.mass - 1.0).abs() < 1e-14);
//! # Ok::<(), omega::Error>(())
//! ```

#![forbid(unsafe_code)]

pub mod bench;
mod check;
pub mod compare;
pub mod config;
mod coupled;
mod device;
mod digests;
mod dry;
mod global;
pub mod init;
mod input;
mod interrupt;
mod log;
mod memory;
pub mod mesh;
mod parts;
mod places;
pub mod plot;
mod pointer;
mod provenance;
mod resume;
mod run;
mod runs;
mod simulation;
mod summary;
mod surroundings;
mod timing;
pub mod verify;

pub use check::{Prospect, check, check_resume};
pub use config::{Config, CoupledConfig, Coupling, StartFrom};
pub use coupled::{CoupledOcean, Exports, Imports, OwnedCells};
pub use device::{Device, describe_devices};
pub use exec_space::{Precision, Space, Tally};
pub use interrupt::{Interruption, Interrupts};
pub use log::Log;
pub use memory::{Memory, Usage};
pub use omega_calendar::{Calendar, Instant, Interval};
pub use omega_decomp::{Job, Ranks};
pub use omega_physics::Quantity;
pub use run::{Resumed, resume, run};
pub use simulation::{Simulation, Timers};
pub use summary::Summary;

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
    Unstable { account: String, prospect: Option<Box<Prospect>> },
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

/// The name and version that logs and files carry.
pub const VERSION: &str = concat!("omega ", env!("CARGO_PKG_VERSION"));
