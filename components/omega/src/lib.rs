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

pub use omega_bench as bench;
pub use omega_config as config;
pub use omega_decomp::Handle as Communicator;
pub use omega_driver::{
    Calendar, Config, CoupledConfig, CoupledOcean, Coupling, Device, Error, ErrorKind, Exports, Imports, Instant,
    Interruption, Interrupts, Interval, Job, Log, Memory, OwnedCells, Precision, Problem, Prospect, Quantity, Ranks,
    Result, Resumed, Simulation, Space, StartFrom, Summary, Tally, Timers, Usage, VERSION, check, check_resume,
    describe_devices, resume, run,
};
pub use omega_tools::{compare, init, mesh, plot, verify};

/// An ocean in memory, for [`Config::with_arrays`].
pub mod arrays {
    pub use ndarray::{self, Array1, Array2};
    pub use omega_mesh::{Mesh, generate};
    pub use omega_physics::{Forcing, Input, State, Tracer, VerticalGrid};
}

/// `cargo test` runs the manual's example.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
