//! The maps from which a mesh is made.

use super::{LatLonField, Wanted};
use crate::Result;
use omega_mesh::Raster;
use std::path::Path;

/// GEBCO has `elevation` and ETOPO `z`; GDAL, ERDDAP and Ferret rename them.
pub const TOPOGRAPHY: Wanted = Wanted {
    meaning: "the topography",
    names: &[
        "elevation",
        "z",
        "topo",
        "topography",
        "altitude",
        "rose",
        "band1",
        "height_above_mean_sea_level",
        "surface_altitude",
        "bathymetry",
        "depth",
        "deptho",
        "sea_floor_depth_below_geoid",
    ],
    takes_any: true,
};

/// As MPAS-Tools hands it to JIGSAW.
const CELL_WIDTH: Wanted = Wanted { meaning: "the cell width", names: &["cellwidth", "cell_width"], takes_any: true };

/// The height of the ground in m, negative under the sea, down to a `detail` in radians.
pub fn read_elevation(field: &LatLonField, detail: f64) -> Result<Raster> {
    let (unit, mut raster) = (field.length_unit(1.0)?, field.read(0, detail)?);
    let names = [field.name().to_lowercase(), field.attribute("standard_name")].concat();
    let points_down = match field.attribute("positive").as_str() {
        // What is called a depth is published with either sign, and is mostly under the sea.
        "" if names.contains("depth") || names.contains("bathy") => {
            raster.values.iter().filter(|value| !value.is_nan()).map(|&value| f64::from(value)).sum::<f64>() > 0.0
        }
        direction => direction == "down",
    };
    raster.values *= if points_down { -unit } else { unit } as f32;
    Ok(raster)
}

/// In m. The file's are in km unless it says otherwise.
pub fn read_cell_widths(source: &Path) -> Result<Raster> {
    let field = LatLonField::open(source, &CELL_WIDTH)?;
    let (unit, mut raster) = (field.length_unit(1e3)?, field.read(0, 0.0)?);
    raster.values *= unit as f32;
    Ok(raster)
}
