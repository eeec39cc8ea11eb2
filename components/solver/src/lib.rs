//! Solves (K y)ᵢ = Aᵢ yᵢ + Σ k (yᵢ − yⱼ) = rᵢ on cells, on any space and any number of ranks.
//!
//! ```
//! use exec_space::{Precision, Space};
//! use omega_decomp::Ranks;
//! use omega_solver::{Matrix, Method, Solver, Stopping};
//!
//! let couplings = [[(1, 2.0)], [(0, 2.0)]].into_iter().collect();
//! let matrix = Matrix { areas: vec![1.0; 2], couplings, rings: vec![2], sources: vec![] };
//! let mut space = Space::serial(Precision::F64);
//! let cells = space.domain("cells", 1, [0..1, 0..1])?;
//! let rhs = space.field_from("rhs", &cells, |cell, _| [5.0, 0.0][cell])?;
//!
//! let mut solver = Solver::new(&mut space, &matrix, Method::default(), &Ranks::default())?;
//! solver.solve(&mut space, &rhs, Stopping::relative(1e-10))?;
//! assert!((space.mirror(solver.solution())?[[0, 0]] - 3.0).abs() < 1e-9);
//! # Ok::<(), omega_solver::Error>(())
//! ```

#![deny(unsafe_code)]

mod chebyshev;
mod error;
mod krylov;
mod lattice;
mod matrix;
mod method;
mod operator;
mod precondition;
mod solver;
mod sparse;
mod spectrum;

pub use error::{Error, Failure, Unconverged};
pub use lattice::Lattice;
pub use matrix::Matrix;
pub use method::{Algorithm, Convergence, Method, Preconditioner, Stopping};
pub use solver::Solver;

/// A value for each row.
type Vector = exec_space::Field<omega_mesh::Cell>;

// SAFETY: the kernels read only settings and arrays. The crate has no state that changes behind a shared reference, which
// its `clippy.toml` enforces.
#[allow(unsafe_code)]
const KERNEL_PURITY: exec_space::Purity = unsafe { exec_space::Purity::promised() };
