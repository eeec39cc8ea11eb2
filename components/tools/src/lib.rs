//! The commands that set a run up and look at its output. Each has its `Options` and one function.

#![forbid(unsafe_code)]

pub mod compare;
mod coordinates;
mod dry;
pub mod init;
pub mod mesh;
pub mod plot;
mod surroundings;
pub mod verify;
