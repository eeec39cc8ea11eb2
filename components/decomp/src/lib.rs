//! One ocean on many MPI ranks. Without a launcher there is one rank, and MPI is never started.
//!
//! A method that is called *collective* must be called by every rank, in the same order.

// Some of the crate serves only the transport.
#![cfg_attr(not(feature = "mpi"), allow(dead_code))]

mod allocator;
mod binding;
mod environment;
mod halo;
mod host_halo;
mod job;
mod launcher;
mod message;
mod partition;
mod ranks;
mod rows;
mod signals;
#[cfg_attr(not(feature = "mpi"), path = "transport/absent.rs")]
mod transport;
mod writing;

pub use allocator::release_freed_memory;
pub use binding::{Placement, describe_cores};
pub use environment::set_variable_while_alone;
pub use host_halo::HostHalo;
pub use job::Job;
pub use launcher::restore_opencl_drivers;
pub use partition::{Part, Partition, Source};
pub use ranks::Ranks;
pub use rows::{gather_rows, slabs};
pub use signals::{STOP_SIGNALS, block_file_size_signal, catch_stop_signals};
pub use transport::Handle;
pub use writing::WriteGuard;

/// Whether the feature `mpi` is on. Without it a job has one rank.
pub const HAS_MPI: bool = cfg!(feature = "mpi");

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{variable} says that there are at least {launched} ranks, but MPI has 1: the launcher belongs to another \
         MPI library than the one that this program was built with, which is {library}"
    )]
    WrongLauncher { variable: &'static str, launched: usize, library: String },
    #[error(
        "{variable} says that there are at least {launched} ranks, but this program was built without the Cargo \
         feature mpi; run it without the launcher, and it uses all the cores"
    )]
    LaunchedWithoutMpi { variable: &'static str, launched: usize },
    #[error("this needs MPI, but the program was built without the Cargo feature mpi")]
    NoMpi,
    #[error("the MPI library does not offer MPI_THREAD_MULTIPLE, which this program needs")]
    Threads,
    #[error("cannot join the host's communicator: {0}")]
    Host(&'static str),
    #[error("MPI has already been started in this process")]
    Started,
    #[error("METIS cannot partition {cells} cells among {ranks} ranks: {cause}")]
    Partition { cells: usize, ranks: usize, cause: String },
}
