//! A simulation: its input, its steps and its output, as a whole job or driven by a coupler.

#![forbid(unsafe_code)]

mod check;
mod coupled;
mod device;
mod digests;
pub mod global;
pub mod input;
mod interrupt;
mod log;
mod memory;
mod parts;
mod periodic_halo;
pub mod places;
mod pointer;
mod provenance;
mod resume;
mod run;
mod runs;
mod simulation;
mod summary;
mod timing;

pub use check::{Prospect, check, check_resume};
pub use coupled::{CoupledOcean, Exports, Imports, OwnedCells};
pub use device::{Device, describe_devices};
pub use exec_space::{Precision, Space, Tally};
pub use interrupt::{Interruption, Interrupts};
pub use log::Log;
pub use memory::{Memory, Usage};
pub use omega_calendar::{Calendar, Instant, Interval};
pub use omega_config::{Config, CoupledConfig, Coupling, Error, ErrorKind, Problem, Result, StartFrom};
pub use omega_decomp::{Job, Ranks};
pub use omega_physics::Quantity;
pub use run::{Resumed, resume, run};
pub use simulation::{Simulation, Timers};
pub use summary::Summary;

/// The name and version that logs and files carry.
pub const VERSION: &str = concat!("omega ", env!("CARGO_PKG_VERSION"));
