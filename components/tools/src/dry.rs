//! Where a file's water is, for the tools that read files.

use crate::surroundings::{Surroundings, Vertical};
use omega_driver::Result;
use omega_streams::inspect::{Archive, WetLayers};

/// From the file itself, or else from its vertical grid, or else from the values of its tracers.
pub(crate) fn wet_layers(file: &Archive, surroundings: &Surroundings) -> Result<Option<WetLayers>> {
    if let Some(wet) = file.wet_layers()? {
        return Ok(Some(wet));
    }
    let of_grid = match surroundings.vertical(false) {
        Some(Vertical::File(grid)) => grid.wet_layers()?,
        Some(Vertical::Made(grid)) => Some(WetLayers(grid.wet)),
        None => None,
    };
    if of_grid.is_some() { Ok(of_grid) } else { Ok(file.wet_layers_by_tracers()?) }
}
