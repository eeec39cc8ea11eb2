#![doc = include_str!("../README.md")]
// A trace records much that only the OpenCL back end reads.
#![cfg_attr(not(feature = "opencl"), allow(dead_code))]

// The attributes name this crate, and are used inside it too.
extern crate self as exec_space;

mod array;
mod backend;
mod bandwidth;
mod cpu;
mod domain;
mod error;
mod halo;
mod language;
mod links;
#[cfg_attr(not(feature = "opencl"), path = "opencl/absent.rs")]
mod opencl;
mod packing;
mod plan;
mod reduce;
mod space;
mod storage;
mod teams;
mod timing;
mod trace;
mod view;

pub use backend::{Backend, Columns, Lanes};
pub use cpu::Instructions;
pub use domain::{Domain, RangePolicy};
pub use error::{Abort, Error, Result};
pub use exec_space_macros::{device, kernel};
pub use halo::{Halo, Neighbour, Traffic, Transport};
pub use language::{
    At, Column, ColumnKernel, Combine, Kernel, Level, Mask, Param, Profile, Purity, PurityOf, Real, Slot, Team,
    TeamKernel, Total, sort_by_key, unless_promised,
};
pub use links::{Links, Weights};
pub use opencl::{
    Assignment, DeviceChoice, DeviceDescription, DeviceKind, KernelAttributes, Share, TeamNeeds, Tuning, assign,
    device_masks, devices,
};
pub use packing::{HaloBuffer, PackList};
pub use plan::{AnyField, Arena, Plan, Recording};
pub use reduce::Tally;
pub use space::{Precision, Space};
pub use storage::{Form, Row};
pub use teams::TeamPolicy;
pub use timing::KernelProfile;
pub use view::{Field, Flat, Output};

// SAFETY: the triad reads nothing but its fields.
const KERNEL_PURITY: Purity = unsafe { Purity::promised() };

/// Whether the feature `opencl` is on. Without it there are no devices.
pub const HAS_OPENCL: bool = cfg!(feature = "opencl");
