//! The ocean: a hydrostatic, non-Boussinesq model on an MPAS mesh, written as `exec-space` kernels.
//!
//! [`Model`] is all that a driver needs. The equations are in [`processes`], which draw on the [`fields`] and the
//! operators of the [`grid`]. Each module uses only those that are listed before it.

#![deny(unsafe_code)]

mod constants;
mod quantity;

mod error;
mod settings;

pub mod eos;
mod input;

pub mod grid;

pub mod fields;
mod stability;

pub mod processes;

mod diagnostics;
mod steppers;

mod analysis;
mod checks;
mod validation;

mod model;

pub use analysis::{Location, Observable, RunningSum, Statistic};
pub use checks::{MOST_LAYERS, check_input};
pub use constants::*;
pub use diagnostics::{MODES, SurfaceMeans, SurfaceSums, declarations, needed_forcing};
pub use eos::temperature::TemperatureKind;
pub use error::{Error, Violation};
pub use input::*;
pub use model::{Model, Totals};
pub use omega_mesh::is_number;
pub use omega_solver::{Algorithm, Method, Preconditioner};
pub use processes::momentum::manufactured::Manufactured;
pub use processes::{Declaration, Place, Role, Values, parameters};
pub use quantity::Quantity;
pub use settings::*;
pub use stability::{Estimate, Growth, Stability, StepLimits, Steps, Term};
pub use validation::{CourantNumbers, Validator};

// SAFETY: the kernels read only settings and arrays. The crate has no state that changes behind a reference which a kernel
// could hold, and its `clippy.toml` forbids the types that would allow any.
#[allow(unsafe_code)]
const KERNEL_PURITY: exec_space::Purity = unsafe { exec_space::Purity::promised() };
