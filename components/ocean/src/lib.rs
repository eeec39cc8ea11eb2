//! The ocean: a hydrostatic, non-Boussinesq model on an MPAS mesh, written as `exec-space` kernels.
//!
//! [`Model`] is all that a driver needs. The equations are in [`momentum`], [`transport`] and
//! [`mixing`]; they draw on the [`auxiliary`] fields and the operators of the [`grid`].

#![deny(unsafe_code)]

pub mod auxiliary;
pub mod band;
pub mod eos;
pub mod forcing;
pub mod friction;
pub mod grid;
pub mod hydrostatics;
pub mod manufactured;
pub mod mixing;
pub mod momentum;
pub mod operators;
pub mod stage;
pub mod transport;

mod analysis;
mod angle;
mod checks;
mod conflicts;
mod diagnostics;
mod error;
mod exchange;
mod input;
mod model;
mod prescribed;
mod quantity;
mod settings;
mod split;
mod stability;
mod stepper;
mod surface;
mod validation;

pub use analysis::{Location, Observable, RunningSum, Statistic, Totals};
pub use checks::{MOST_LAYERS, check as check_input};
pub use conflicts::{Conflict, MOST_SMOOTHING_PASSES, MOST_TRACERS};
pub use error::Error;
pub use exchange::Traffic;
pub use input::*;
pub use model::Model;
pub use omega_mesh::is_number;
pub use omega_solver::{Algorithm, Method, Preconditioner};
pub use quantity::{FILL, Quantity};
pub use settings::*;
pub use stability::{Estimate, Growth, Stability, StepLimits, Steps, Term};
pub use surface::{SurfaceMeans, SurfaceSums};
pub use validation::{CourantNumbers, Violation};

/// g, in m/s².
pub const GRAVITY: f64 = 9.80665;
/// ρ₀, in kg/m³. A layer's pseudo-thickness is its mass per area over this.
pub const REFERENCE_DENSITY: f64 = 1026.0;

// SAFETY: the kernels read only settings and arrays. The crate has no state that changes behind a shared reference, which
// its `clippy.toml` enforces.
#[allow(unsafe_code)]
const KERNEL_PURITY: exec_space::Purity = unsafe { exec_space::Purity::promised() };
