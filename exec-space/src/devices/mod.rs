//! What is known of devices as plain data, which needs no driver.

mod binding;
mod description;
mod fit;
mod tuning;

pub use binding::{Assignment, DeviceChoice, Share, assign, device_masks};
pub use description::{DeviceDescription, DeviceKind};
pub use fit::{KernelAttributes, TeamNeeds};
pub use tuning::Tuning;
