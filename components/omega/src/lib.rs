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
///
/// ```
/// use omega::arrays::{Array1, Array2, Forcing, Input, State, Tracer, VerticalGrid, generate};
/// use omega::{Config, Device, Log, Precision, Quantity, Simulation};
///
/// let mesh = generate::plane([8, 8], 10e3, [true, false])?;
/// let (cells, edges, layers) = (mesh.cells.points.count(), mesh.edges.points.count(), 4);
/// let filled = |value| Array2::from_elem((cells, layers), value);
/// let tracer = |name: &str, value| Tracer { name: name.into(), values: filled(value), restoring_target: None };
/// let input = Input {
///     mesh,
///     vertical: VerticalGrid {
///         wet: vec![0..layers; cells],
///         bottom_depth: Array1::from_elem(cells, 100.0),
///         reference_thickness: filled(25.0),
///         movement_weights: Array1::ones(layers),
///     },
///     state: State {
///         thickness: filled(25.0),
///         velocity: Array2::zeros((edges, layers)),
///         tracers: vec![tracer("Temperature", 10.0), tracer("Salinity", 35.0)],
///         surface_pressure: Array1::zeros(cells),
///     },
///     forcing: Forcing { wind_stress: Some([Array1::from_elem(cells, 0.1), Array1::zeros(cells)]) },
/// };
/// let text = "Omega:
///   TimeIntegration: {TimeStep: 1 min, RunDuration: 1 hour}
///   Tendencies: {SfcStressForcingTendencyEnable: true}
///   IOStreams: {}";
/// let config = Config::with_arrays("channel", text, &[], input)?;
///
/// let (space, mut log) = (Device::Cpu.open(Precision::F64, None)?, Log::silent());
/// let mut simulation = Simulation::new(&config, space, Default::default(), &mut log)?;
/// simulation.finish(&mut log)?;
/// assert!(simulation.read(&[Quantity::VelocityZonal])?[0].column(0).iter().all(|&eastward| eastward > 0.0));
/// # Ok::<(), omega::Error>(())
/// ```
pub mod arrays {
    pub use ndarray::{self, Array1, Array2};
    pub use omega_mesh::{Mesh, generate};
    pub use omega_physics::{Forcing, Input, State, Tracer, VerticalGrid};
}
