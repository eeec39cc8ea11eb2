//! The commands that set a run up and look at its output. Each has its `Options` and one function.

#![forbid(unsafe_code)]

pub mod compare;
mod coordinates;
pub mod init;
pub mod mesh;
mod mesh_sources;
mod output;
pub mod plot;
pub mod verify;

pub use output::{CommandLine, print, within};
