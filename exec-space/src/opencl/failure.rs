//! The errors of OpenCL calls.

use super::Assignment;
use crate::error::{Error, Result};
use std::fmt::Display;

/// Turns a failed OpenCL call into an error of this crate. It is the only way, so each names its device.
pub trait OnDevice<T> {
    fn on(self, device: &Assignment) -> Result<T>;
}

impl<T, E: Display> OnDevice<T> for std::result::Result<T, E> {
    fn on(self, device: &Assignment) -> Result<T> {
        self.map_err(|cause| Error::OpenCl { device: device.label(), cause: without_banner(&cause.to_string()) })
    }
}

/// `ocl` frames a failed call's name and status in eleven lines.
fn without_banner(text: &str) -> String {
    let after = |label| text.lines().find_map(|line| line.strip_prefix(label)).map(str::trim);
    match (after("Error executing function:"), after("Status error code:")) {
        (Some(call), Some(status)) => format!("{call} gave {status}"),
        _ => text.trim().into(),
    }
}
