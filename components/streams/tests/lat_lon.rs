//! Latitude-longitude files in the layouts that their publishers use.

use netcdf::{FileMut, Options};
use omega_mesh::{Raster, sphere};
use omega_streams::{LatLonField, Result, TOPOGRAPHY, read_cell_widths, read_elevation};
use std::path::Path;
use tempfile::NamedTempFile;

/// Smooth over the poles, and with no symmetry that would hide a mirrored axis.
fn height(latitude: f64, longitude: f64) -> f64 {
    sphere::point(latitude.to_radians(), longitude.to_radians()).dot([1000.0, 2000.0, 3000.0].into()) - 2000.0
}

fn steps(first: f64, step: f64, count: usize) -> Vec<f64> {
    (0..count).map(|index| first + step * index as f64).collect()
}

/// A dimension's name, units and values.
type Axis = (&'static str, &'static str, Vec<f64>);

fn file(axes: &[Axis], fill: impl FnOnce(&mut FileMut)) -> NamedTempFile {
    let temporary = NamedTempFile::new().unwrap();
    let mut file = netcdf::create_with(temporary.path(), Options::NETCDF4).unwrap();
    for (name, units, values) in axes {
        file.add_dimension(name, values.len()).unwrap();
        let mut variable = file.add_variable::<f64>(name, &[name]).unwrap();
        variable.put_attribute("units", *units).unwrap();
        variable.put_values(values, ..).unwrap();
    }
    fill(&mut file);
    temporary
}

fn grid(rows: &Axis, columns: &Axis, value: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    rows.2
        .iter()
        .flat_map(|&row| columns.2.iter().map(move |&column| (row, column)))
        .map(|(a, b)| value(a, b))
        .collect()
}

fn centred() -> [Axis; 2] {
    [("lat", "degrees_north", steps(-89.5, 1.0, 180)), ("lon", "degrees_east", steps(-179.5, 1.0, 360))]
}

fn simple(axes: &[Axis; 2], names: &[&str], units: &str, value: impl Fn(f64, f64) -> f64) -> NamedTempFile {
    file(axes, |file| {
        for name in names {
            let mut variable = file.add_variable::<f32>(name, &[axes[0].0, axes[1].0]).unwrap();
            variable.put_attribute("units", units).unwrap();
            variable.put_values(&grid(&axes[0], &axes[1], &value), ..).unwrap();
        }
    })
}

fn elevation(source: &Path, degrees: f64) -> Result<Raster> {
    read_elevation(&LatLonField::open(source, &TOPOGRAPHY)?, degrees.to_radians())
}

#[track_caller]
fn check(file: &NamedTempFile) {
    // Linear interpolation and a block mean err by Δ²/8 and Δ²/24 of the curvature along each axis, and packing by 1 m.
    for (detail, tolerance) in [(0.0, 1.5), (3.1, 5.0)] {
        let raster = elevation(file.path(), detail).unwrap();
        assert!(raster.is_global() && (raster.longitudes.len() == 120) == (detail > 0.0));
        for latitude in steps(-85.0, 17.0, 11) {
            for longitude in [-179.9, -0.1, 0.1, 77.7, 179.9] {
                let value = raster.at(sphere::point(latitude.to_radians(), f64::to_radians(longitude))).unwrap();
                assert!((value - height(latitude, longitude)).abs() < tolerance, "{latitude} {longitude} {value}");
            }
        }
    }
}

#[test]
fn either_convention_and_any_order_of_the_axes_give_the_same_earth() {
    let [north, east] = centred();
    let across_greenwich = [steps(180.5, 1.0, 180), steps(0.5, 1.0, 180)].concat();
    for axes in [
        [north.clone(), east.clone()],
        [("y", "degrees_north", steps(-90.0, 1.0, 181)), ("x", "degrees_east", steps(-180.0, 1.0, 361))],
        [("latitude", "", steps(90.0, -1.0, 181)), ("longitude", "degrees", steps(0.0, 1.0, 360))],
        [("ETOPO60Y", "degrees_N", north.2.clone()), ("ETOPO60X", "degree_E", steps(379.5, -1.0, 360))],
        [north.clone(), ("lon", "degrees_east", across_greenwich)],
    ] {
        check(&simple(&axes, &["anything"], "meters", height));
    }
    check(&simple(&[east, north], &["tid", "z"], "", |longitude, latitude| height(latitude, longitude)));
}

#[test]
fn depths_of_one_sign_may_have_either_and_be_in_km() {
    let depth = |latitude, longitude| 5000.0 - height(latitude, longitude);
    for (name, units, factor) in [("depth", "km", 1e-3), ("bathymetry", "m", -1.0)] {
        let raster = elevation(simple(&centred(), &[name], units, |a, b| factor * depth(a, b)).path(), 0.0).unwrap();
        assert!((f64::from(raster.values[[0, 0]]) + depth(-89.5, -179.5)).abs() < 1e-2);
    }
}

#[test]
fn packed_and_chunked_records_are_unpacked_and_averaged() {
    let [north, east] = centred();
    check(&file(&[("time", "days", vec![0.0, 1.0, 2.0]), north.clone(), east.clone()], |file| {
        let mut variable = file.add_variable::<i16>("elevation", &["time", "lat", "lon"]).unwrap();
        variable.set_chunking(&[1, 50, 70]).unwrap();
        variable.put_attribute("scale_factor", 0.5_f32).unwrap();
        variable.put_attribute("add_offset", -2000.0).unwrap();
        variable.put_attribute("missing_value", 32767_i16).unwrap();
        let record = |shift: f64| grid(&north, &east, |a, b| (2.0 * (height(a, b) + 2000.0)).round() + shift);
        variable.put_values(&[record(100.0), vec![32767.0; 180 * 360], record(-100.0)].concat(), ..).unwrap();
    }));
}

#[test]
fn a_grid_of_several_pieces_is_read_whole() {
    let axes = [("lat", "", steps(89.94, -0.12, 1500)), ("lon", "", steps(0.06, 0.12, 3000))];
    let raster = elevation(simple(&axes, &["z"], "m", |a, b| a + b).path(), 1.21).unwrap();
    assert_eq!(raster.values.dim(), (150, 300));
    for ((row, column), &value) in raster.values.indexed_iter() {
        assert!((f64::from(value) - raster.latitudes[row] - raster.longitudes[column]).abs() < 1e-3);
    }
}

#[test]
fn cell_widths_are_in_km_unless_they_say_otherwise() {
    for (units, width) in [("", 60.0), ("m", 6e4)] {
        let widths = read_cell_widths(simple(&centred(), &["cellWidth", "mask"], units, |_, _| width).path()).unwrap();
        assert!(widths.values.iter().all(|&width| width == 6e4));
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let [north, east] = centred();
    let two = simple(&centred(), &["bed", "surface"], "m", height);
    assert!(elevation(Path::new(&format!("{}:bed", two.path().display())), 0.0).is_ok());
    let with_latitudes = |latitudes| simple(&[("lat", "", latitudes), east.clone()], &["z"], "m", height);
    for (file, cause) in [
        (two, "cannot find the topography among bed, surface; choose one as"),
        (simple(&centred(), &["z"], "m**2 s**-2", height), "cannot be converted to m"),
        (simple(&[("y", "m", north.2), ("x", "m", east.2.clone())], &["z"], "m", height), "no variable has latitude"),
        (with_latitudes(vec![0.0, 100.0]), "a latitude is 100"),
        (with_latitudes(vec![0.0, 2.0, 1.0]), "ascending or descending"),
        (with_latitudes(vec![0.0, f64::NAN]), "lat holds NaN"),
    ] {
        let problem = elevation(file.path(), 0.0).unwrap_err().problem;
        assert!(problem.contains(cause), "{problem}");
    }
}
