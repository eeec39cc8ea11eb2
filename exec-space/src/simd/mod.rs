//! The back ends on which Rust compiles a kernel for the host: SIMD packs, and plain numbers.
//!
//! Loops in device code are written with `for`: an adaptor such as `fold` may not be inlined, and is
//! then compiled for the baseline instruction set.
//!
//! # Safety
//!
//! The trace of a launch, or of one with the same signature, has checked every array's extent, layers and slots.
//! Gathered indices were checked when their links were built, and padding absorbs partial packs and shifts. A task
//! writes only to the tiles of its own elements, in arrays that only the launching space can reach. A kernel
//! whose [`crate::Purity`] is promised makes the accesses of its trace. Any other has each access checked.

mod access;
mod across;
mod along;
mod job;
mod pack;

pub use access::mark_arguments;
pub use job::{Instructions, Job, Task};
pub use pack::HALF_PACK;
