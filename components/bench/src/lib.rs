//! The commands of `omega bench`: one workload, suites of workloads, and the linear solvers.

#![forbid(unsafe_code)]

mod kernels;
mod one_workload;
mod peer;
pub mod solver;
pub mod suite;
mod workload;

pub use one_workload::{Options, bench};
