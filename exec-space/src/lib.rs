#![doc = include_str!("../README.md")]
// A trace records much that only a device reads.
#![cfg_attr(not(feature = "opencl"), allow(dead_code))]

// The attributes name this crate, and are used inside it too.
extern crate self as exec_space;

mod array;
mod bandwidth;
mod cpu;
mod devices;
mod domain;
mod engine;
mod error;
mod halo;
mod language;
mod layout;
mod memory;
#[cfg(feature = "opencl")]
mod opencl;
mod plan;
mod precision;
mod simd;
mod space;
mod tally;
mod teams;
mod timing;
mod trace;
mod view;
mod workers;

pub use devices::{
    Assignment, DeviceChoice, DeviceDescription, DeviceKind, KernelAttributes, Share, TeamNeeds, Tuning, assign,
    device_masks,
};
pub use domain::{Domain, RangePolicy};
pub use error::{Abort, Error, Result};
pub use exec_space_macros::{device, kernel};
pub use halo::{Halo, Neighbour, Traffic, Transport};
pub use language::{
    At, Backend, Column, ColumnKernel, Columns, Combine, Kernel, Lanes, Level, Mask, Param, Profile, Purity, PurityOf,
    Real, Slot, Team, TeamKernel, Total, sort_by_key, unless_promised,
};
pub use memory::{Form, Row};
pub use plan::{AnyField, Arena, Plan, Recording};
pub use precision::Precision;
pub use simd::Instructions;
pub use space::{HAS_OPENCL, HaloBuffer, PackList, Space, devices};
pub use tally::Tally;
pub use teams::TeamPolicy;
pub use timing::KernelProfile;
pub use view::{Field, Flat, Links, Output, Weights};

// SAFETY: the triad reads nothing but its fields.
const KERNEL_PURITY: Purity = unsafe { Purity::promised() };
