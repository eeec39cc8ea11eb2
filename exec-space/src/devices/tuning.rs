//! Preferences for how a device maps points to work-items.

use super::{DeviceDescription, DeviceKind};
use crate::error::{Error, Result};
use crate::precision::Precision;

/// The bytes that a GPU's work-item can load at once.
const WIDEST_LOAD: usize = 16;
const VARIABLE: &str = "EXEC_SPACE_TUNING";

/// The environment variable `EXEC_SPACE_TUNING` sets these as `lanes,group,columns`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// Layers for each work-item: 1, 2 or 4.
    pub lanes: usize,
    /// About how many work-items a group has.
    pub group: usize,
    /// The most columns that a group sweeps at once. Sweeps without a division take half as many.
    pub columns: usize,
}

impl Tuning {
    pub(crate) fn for_device(device: &DeviceDescription, precision: Precision) -> Result<Self> {
        let Some(text) = std::env::var_os(VARIABLE) else {
            // A CPU's compiler takes far longer over vectors, and vectorises across items anyway.
            let lanes = if device.kind == DeviceKind::Gpu { WIDEST_LOAD / precision.bytes() } else { 1 };
            return Ok(Self { lanes, group: 128, columns: 16 });
        };
        let numbers: Option<Vec<usize>> = text.to_string_lossy().split(',').map(|n| n.trim().parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[lanes, group, columns]) => Self { lanes, group, columns }.checked(),
            _ => Err(Error::Tuning(format!("{VARIABLE} is {text:?}, but must be `lanes,group,columns`"))),
        }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        if [1, 2, 4].contains(&self.lanes)
            && (1..=1024).contains(&self.group)
            && (1..=self.group).contains(&self.columns)
        {
            return Ok(self);
        }
        Err(Error::Tuning(format!(
            "{self:?} needs 1, 2 or 4 lanes, a group of at most 1024, and no more columns than that"
        )))
    }
}
