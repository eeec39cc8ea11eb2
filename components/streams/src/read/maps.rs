//! The maps from which a mesh is made.

use super::{LatLonField, ReadRules, VariableQuery};
use crate::Result;
use crate::cf::{Direction, MarkerSample, Unit};
use omega_mesh::{Raster, Relief};
use omega_physics::is_number;
use std::ops::RangeInclusive;
use std::path::Path;

/// GEBCO has `elevation` and ETOPO `z`; GDAL, ERDDAP and Ferret rename them.
pub const TOPOGRAPHY: VariableQuery = VariableQuery {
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
        "sea_floor_depth_below_mean_sea_level",
        "sea_floor_depth_below_sea_surface",
        "sea_floor_depth_below_reference_ellipsoid",
        "height_above_reference_ellipsoid",
        "bedrock_altitude",
    ],
    quantity: &[],
};

/// The map of cell widths that MPAS-Tools hands to JIGSAW.
const CELL_WIDTH: VariableQuery =
    VariableQuery { meaning: "the cell width", names: &["cellwidth", "cell_width"], quantity: &[] };

/// The heights on Earth in m, from the deepest trench to the highest peak.
const HEIGHTS: RangeInclusive<f64> = -12e3..=9.5e3;
/// Half of the equator, in m.
const WIDEST_CELL: f64 = 2e7;

/// Where the sea is and how deep, down to a `detail` in radians. Missing values are land.
pub fn read_relief(field: &LatLonField, detail: f64) -> Result<Relief> {
    let (upward, mut sample) = (metres_upward(field)?, MarkerSample::new(field.size()));
    let to_depths = |values: &mut [f64]| {
        sample.add(values);
        for value in values.iter_mut().filter(|value| is_number(**value)) {
            let is_height = HEIGHTS.contains(&(*value * upward));
            refuse_if!(
                !is_height,
                field,
                "it holds {value:?}, which is no height on Earth; see its units and its _FillValue"
            );
            *value *= -upward;
        }
        Ok(())
    };
    let sums = field.sums(None, detail, to_depths, |depth| depth <= 0.0)?;
    sample.check(|marker| marker * upward >= 0.0).map_err(|problem| field.error(problem))?;
    Ok(sums.into_relief())
}

/// The mean height of the ground in m, negative under the sea, down to a `detail` in radians.
pub fn read_elevation(field: &LatLonField, detail: f64) -> Result<Raster> {
    if field.reading == ReadRules::FirstRelease {
        return field.first_release_elevation(detail);
    }
    let (upward, mut raster) = (metres_upward(field)?, field.read(detail)?);
    raster.values *= upward as f32;
    Ok(raster)
}

/// The height in m that a value of 1 stands for.
fn metres_upward(field: &LatLonField) -> Result<f64> {
    let metres = field.conversion_to("m")?.of(1.0);
    let has = |text: &str, words: &[&str]| words.iter().any(|word| text.to_lowercase().contains(word));
    let (name, description) = (field.name(), &field.variable.description);
    let says_height = has(&format!("{name} {description}"), &["elev", "height", "altitude", "topo", "relief"]);
    let says_depth = has(name, &["depth", "bathy"]) || has(description, &["depth", "bathy"]) && !says_height;
    let names_height = has(&format!("{name} {description}"), &["elev", "height", "altitude"]) && !says_depth;
    let is_stated = !field.variable.text("positive").is_empty();
    let doubt = match field.variable.direction() {
        Some(Direction::Down) if names_height && !is_stated => "its name and its attributes disagree on",
        Some(Direction::Up) if has(name, &["depth"]) && !is_stated => "its name and its attributes disagree on",
        Some(Direction::Down) => return Ok(-metres),
        None if says_depth => "nothing says",
        _ => return Ok(metres),
    };
    // What is called a depth is published with either sign. If its values have one sign, only one reading has a sea.
    let mut signs = [false; 2];
    let note_signs = |values: &mut [f64]| {
        let present = values.iter().filter(|value| is_number(**value) && **value != 0.0);
        present.for_each(|&value| signs[usize::from(value > 0.0)] = true);
        Ok(())
    };
    field.sums(None, 1.0, note_signs, |_| false)?;
    match signs {
        [true, true] => Err(field.error(format_args!(
            "it has values of both signs, and {doubt} which are under the sea; give it the attribute positive, \
             up for heights or down for depths, as in: ncatted -a positive,{name},o,c,up {}",
            field.file.path().display()
        ))),
        [_, is_positive] => Ok(if is_positive { -metres } else { metres }),
    }
}

/// The cell widths in m. The file's are in km unless it says otherwise.
pub fn read_cell_widths(source: &Path) -> Result<Raster> {
    let field = LatLonField::open(source, &CELL_WIDTH)?;
    let metres = if Unit::is_unstated(&field.variable.units) { 1e3 } else { field.conversion_to("m")?.of(1.0) };
    let mut raster = field.read(0.0)?;
    raster.values *= metres as f32;
    match raster.values.iter().find(|&&width| f64::from(width) > WIDEST_CELL) {
        Some(width) => Err(field.error(format_args!("it asks for cells of {} km; see its units", width / 1e3))),
        None => Ok(raster),
    }
}
