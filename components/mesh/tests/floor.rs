//! Coasts and layers from analytic topographies.

use ndarray::Array2;
use omega_mesh::{Basin, EARTH_RADIUS, Error, Floor, Raster, Relief, Transect, generate};
use std::f64::consts::PI;
use std::ops::Range;

/// A value in the middle of each square degree.
fn raster(latitudes: Range<i32>, longitudes: Range<i32>, elevation: impl Fn(f64, f64) -> f64) -> Relief {
    let [latitudes, longitudes] =
        [latitudes, longitudes].map(|axis| Vec::from_iter(axis.map(|edge| f64::from(edge) + 0.5)));
    let values = Array2::from_shape_fn((latitudes.len(), longitudes.len()), |(row, column)| {
        elevation(latitudes[row], longitudes[column]) as f32
    });
    let (sea, volume) = (values.mapv(|height| f32::from(height < 0.0)), values.mapv(|height| (-height).max(0.0)));
    Relief { sea: Raster::new(latitudes, longitudes, sea), volume }
}

fn basin(elevation: &Relief) -> Result<Basin, Error> {
    Basin::new(&generate::geodesic(30, EARTH_RADIUS)?, elevation, &[])
}

fn share_of_globe(basin: &Basin) -> f64 {
    basin.mesh.cells.area.sum() / (4.0 * PI * EARTH_RADIUS * EARTH_RADIUS)
}

#[test]
fn the_ocean_keeps_its_area_and_volume_and_loses_its_lakes() {
    // The sea lies south of 30° N, with a mean depth of 1500 m. The pole has a lake.
    let slope =
        |latitude: f64, _| if latitude > 80.0 { -100.0 } else { 2000.0 * (libm::sin(latitude.to_radians()) - 0.5) };
    let basin = basin(&raster(-90..90, -180..180, slope)).unwrap();
    assert_eq!(basin.mesh.validate(), Ok(()));
    assert_eq!(basin.isolated_seas.len(), 1);
    assert!((share_of_globe(&basin) - 0.75).abs() < 2e-3);
    let volume: f64 = basin.depths.iter().zip(&basin.mesh.cells.area).map(|(depth, area)| depth * area).sum();
    assert!((volume / (3.0 * PI * EARTH_RADIUS * EARTH_RADIUS) / 1500.0 - 1.0).abs() < 1e-3);
}

#[test]
fn a_regional_topography_has_land_all_round_it() {
    // Its values reach half a degree beyond its squares.
    let basin = basin(&raster(-30..30, 150..240, |_, _| -1000.0)).unwrap();
    assert!((share_of_globe(&basin) / (libm::sin(30.5_f64.to_radians()) * 91.0 / 360.0) - 1.0).abs() < 0.02);
    assert!(basin.mesh.cells.points.longitude.iter().all(|longitude| (149.0..241.0).contains(&longitude.to_degrees())));
    assert!(basin.depths.iter().all(|depth| (depth - 1000.0).abs() < 1e-9));
}

#[test]
fn a_dry_planet_is_refused() {
    assert_eq!(basin(&raster(-90..90, 0..360, |_, _| 1.0)).err(), Some(Error::NoSea));
}

#[test]
fn depths_are_rounded_to_layers_and_pits_are_filled() {
    let mesh = generate::plane([8, 1], 1.0, [false; 2]).unwrap();
    let depths = vec![1.0, 64.0, 66.0, 900.0, 140.0, 160.0, 5e3, 200.0];
    let floor = Floor::new(&Basin { mesh, depths, isolated_seas: Vec::new() }, vec![10.0, 30.0, 100.0, 200.0], 20.0);
    assert_eq!(floor.wet_layers, [2, 2, 3, 3, 3, 4, 4, 4]);
    assert_eq!(floor.thicknesses(), [10.0, 20.0, 70.0, 100.0]);
}

#[test]
fn a_dam_parts_a_sea_and_a_channel_joins_two() {
    let globe = generate::geodesic(9, EARTH_RADIUS).unwrap();
    let seas = |elevation: &Relief, depth| {
        let transect = Transect { places: vec![(-50.0, 170.0), (3.0, -160.0), (50.0, 180.0)], depth };
        [&[][..], &[transect]].map(|transects| Basin::new(&globe, elevation, transects).unwrap())
    };
    let [whole, dammed] = seas(&raster(-30..30, 100..300, |_, _| -100.0), None);
    assert_eq!([whole.isolated_seas.len(), dammed.isolated_seas.len()], [0, 1]);
    let [apart, joined] = seas(&raster(-90..90, 0..360, |north, _| 100.0 - 3.0 * north.abs()), Some(700.0));
    assert_eq!([apart.isolated_seas.len(), joined.isolated_seas.len()], [1, 0]);
    // The transect is about 12 700 km long, and a cell 850 km wide.
    assert!((15..=21).contains(&joined.depths.iter().filter(|&&depth| depth == 700.0).count()));
}
