//! Checks that the axes of a map are the Earth's latitude and longitude. Those of a model's own grid often look like them.

use super::LatLonField;
use crate::Result;
use crate::cf::{Coordinate, Unit, Variable};
use omega_physics::is_number;

/// How many rows of a two-dimensional coordinate are compared with the axis.
const ROWS: usize = 40;
/// The share of their points that may be more than a step off, as where longitudes were interpolated across their jump.
const OUTLIERS: f64 = 0.02;
/// A model's grid that goes north of this latitude, in degrees, has its poles moved onto land.
const ARCTIC: f64 = 80.0;

impl LatLonField {
    pub(super) fn require_geographic(&self) -> Result {
        let [(north, latitudes), (east, longitudes)] = self.horizontal_axes();
        let description = latitudes.description.to_lowercase();
        let has_compass = Unit::compass(&latitudes.units).is_some();
        let is_rotated = latitudes.name.eq_ignore_ascii_case("rlat") || description.contains("rotated");
        let is_true = !is_rotated && (has_compass || latitudes.standard_name() == "latitude");

        // CF's long form of the attribute has a colon after the name of each mapping.
        let named = self.variable.text("grid_mapping");
        let mappings = named.split([' ', ':']).filter_map(|name| self.file.named(name));
        let mut mappings = mappings.map(|mapping| mapping.text("grid_mapping_name").to_lowercase());
        if let Some(name) = mappings.find(|name| !["", "latitude_longitude"].contains(&name.as_str())) {
            let is_projected = !is_true || name.starts_with("rotated");
            refuse_if!(is_projected, self, "its grid is {name}, by its grid_mapping; regrid it first");
        }
        refuse_if!(is_rotated, self, "its grid is rotated, by its axis {}; regrid it first", latitudes.name);

        let [rows, columns] = [north, east].map(|position| &self.variable.axes[position]);
        let is_on_grid = |angles: &&Variable| matches!(&angles.axes[..], [a, b] if [a, b] == [rows, columns] || [b, a] == [rows, columns]);
        let mut is_confirmed = false;
        for angles in self.file.variables.iter().filter(is_on_grid) {
            let axis = match angle_of(angles) {
                Some(Coordinate::Latitude) => latitudes,
                Some(Coordinate::Longitude) => longitudes,
                _ => continue,
            };
            let (follows, [own, nominal]) = (self.follows(angles, axis)?, [&angles.name, &axis.name]);
            refuse_if!(!follows, self, "its grid is curvilinear, since {own} is not {nominal}; regrid it first");
            is_confirmed = true;
        }
        let is_nominal = description.contains("nominal") && !is_confirmed;
        if is_nominal && self.file.coordinate_values(latitudes, "degree")?.iter().any(|&latitude| latitude > ARCTIC) {
            refuse!(self, "its grid is tripolar, since {} is only a nominal latitude; regrid it first", latitudes.name);
        }
        Ok(())
    }

    /// Whether the two-dimensional `angles` are those of the `axis`, to within its widest step.
    fn follows(&self, angles: &Variable, axis: &Variable) -> Result<bool> {
        let apart = |a: f64, b: f64| ((a - b + 180.0).rem_euclid(360.0) - 180.0).abs();
        let nominal = self.file.coordinate_values(axis, "degree")?;
        let step = nominal.windows(2).map(|pair| apart(pair[0], pair[1])).fold(0.0, f64::max);
        let conversion = angles.conversion_to("degree").map_err(|problem| self.file.error(problem))?;
        let (rows, along_rows) = (angles.axes[0].length, angles.axes[0] == axis.axes[0]);
        let (mut outliers, mut all) = (0.0, 0.0);
        for row in (0..rows).rev().step_by(rows.div_ceil(ROWS).max(1)) {
            let found = self.file.read(angles, &[row..row + 1, 0..angles.axes[1].length])?;
            for (column, angle) in found.into_iter().enumerate().filter(|&(_, angle)| is_number(angle)) {
                let expected = nominal[if along_rows { row } else { column }];
                (outliers, all) = (outliers + f64::from(apart(conversion.of(angle), expected) > step), all + 1.0);
            }
        }
        Ok(outliers <= OUTLIERS * all)
    }
}

/// Whether a variable holds latitudes or longitudes, as do MOM's `geolat` and NEMO's `nav_lon`, whose unit may be plain degrees.
fn angle_of(angles: &Variable) -> Option<Coordinate> {
    let (name, is_in_degrees) = (angles.name.to_lowercase(), angles.units.to_lowercase().starts_with("deg"));
    let names = [("lat", Coordinate::Latitude), ("lon", Coordinate::Longitude)];
    let by_name = names.into_iter().find(|(part, _)| is_in_degrees && name.contains(part)).map(|(_, kind)| kind);
    let is_angle = angles.holds_numbers() && angles.conversion_to("degree").is_ok();
    Coordinate::of(angles).or(by_name).filter(|_| is_angle)
}
