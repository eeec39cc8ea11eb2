//! The errors of OpenCL calls.

use crate::devices::Assignment;
use crate::error::{Error, Result};
use std::fmt::Display;

/// Turns a failed OpenCL call into an error of this crate. All go through here, so each error names its device.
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
        (Some(call), Some(status)) => format!("{}{call} gave {status}", meaning(status)),
        _ => text.trim().into(),
    }
}

/// Explains the status codes that are faults of the device, not of the caller. OpenCL has none for a lost device:
/// NVIDIA's driver then gives its own -9999, CL_OUT_OF_RESOURCES or CL_INVALID_COMMAND_QUEUE.
fn meaning(status: &str) -> &'static str {
    match status.split(' ').next().unwrap_or_default() {
        "CL_MEM_OBJECT_ALLOCATION_FAILURE" => "the device has no memory left: ",
        "CL_OUT_OF_HOST_MEMORY" => "the driver has no host memory left: ",
        "CL_OUT_OF_RESOURCES" => "the device has no memory left, or has faulted: ",
        "CL_DEVICE_NOT_AVAILABLE" => "the device is lost, or another process has it to itself: ",
        "CL_NV_INVALID_MEM_ACCESS" | "CL_INVALID_COMMAND_QUEUE" | "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST" => {
            "the device is lost, after a fault or a reset: "
        }
        _ => "",
    }
}

/// The start of the compiler's log, without the rules that `ocl` draws around it.
pub fn failed_build(cause: impl Display) -> String {
    const LINES: usize = 10;
    let text = without_banner(&cause.to_string());
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.contains("########"));
    format!("the driver cannot build a kernel:\n{}", Vec::from_iter(lines.take(LINES)).join("\n"))
}
