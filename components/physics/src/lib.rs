//! The ocean: a hydrostatic, non-Boussinesq model on an MPAS mesh, written as `exec-space` kernels.
//!
//! [`Model`] is all that a driver needs. The equations are in [`processes`], which draw on the [`fields`] and the
//! operators of the [`grid`]. Each module uses only those that are listed before it.

#![deny(unsafe_code)]

mod constants;
mod quantity;

mod error;
mod stepping;

pub mod eos;
mod input;

pub mod grid;

pub mod fields;

pub mod processes;

mod stability;

mod diagnostics;
mod steppers;

mod analysis;
mod checks;
mod validation;

mod model;

pub use analysis::{Location, Observable, RunningSum, Statistic, SurfaceMeans, SurfaceSums};
pub use checks::{MOST_LAYERS, check_input};
pub use constants::*;
pub use diagnostics::{declarations, needed_forcing};
pub use eos::Eos;
pub use eos::temperature::TemperatureKind;
pub use error::{Error, Violation};
pub use fields::{FluxThickness, VertexThickness};
pub use input::*;
pub use model::{Model, Totals};
pub use omega_mesh::is_number;
pub use omega_solver::{Algorithm, Method, Preconditioner};
pub use processes::columns::mixing::{Convection, Mixing, Shear};
pub use processes::momentum::bottom_drag::BottomDrag;
pub use processes::momentum::manufactured::Manufactured;
pub use processes::momentum::wind::Interpolation;
pub use processes::prescribed::{Prescribed, PrescribedVelocity};
pub use processes::sources::restoring::{RESTORING_TARGET, Restoring};
pub use processes::transport::{Order, ThicknessTerms, TracerTerms};
pub use processes::{Declaration, MOST_TRACERS, Place, PressureForce, Role, Settings, Validation, Values};
pub use quantity::Quantity;
pub use stability::{Estimate, Growth, Stability, StepLimits, Steps, Term};
pub use stepping::{BarotropicStepper, ImplicitStep, STEPPERS, Splitting, Stepper};
pub use validation::{CourantNumbers, Validator};

/// The keys that other crates name.
pub mod keys {
    pub use crate::eos::EOS_TYPE;
    pub use crate::processes::momentum::friction::{HYPERVISCOSITY, VISCOSITY};
    pub use crate::processes::momentum::vorticity_flux::WET_AREA;
    pub use crate::processes::momentum::wind::{PROJECT_STRESS, WIND};
    pub use crate::processes::sources::restoring::RESTORING;
    pub use crate::processes::transport::terms::{DIFFUSIVITY, HORIZONTAL_LIMITER, VERTICAL_LIMITER};
    pub use crate::stepping::{BAROTROPIC_STEPPER, STEPPER, TIME_STEP};
}

// SAFETY: the kernels read only settings and arrays. The crate has no state that changes behind a reference which a kernel
// could hold, and its `clippy.toml` forbids the types that would allow any.
#[allow(unsafe_code)]
const KERNEL_PURITY: exec_space::Purity = unsafe { exec_space::Purity::promised() };
