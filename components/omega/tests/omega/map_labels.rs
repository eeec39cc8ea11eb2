//! The names and attributes of a map are obeyed, and are refused where they disagree.

use crate::folder::Folder;
use crate::maps::*;
use crate::netcdf_file::{Format, NetCdf};

#[track_caller]
fn assert_refused(option: &str, file: &NetCdf, cause: &str) {
    let message = ocean(option, file).unwrap_err();
    assert!(message.contains(cause), "{cause}: {message}");
}

#[test]
fn a_name_that_contradicts_the_standard_name_needs_the_attribute_positive() {
    let file = with(map("elevation", height), "elevation", |z| z.set("standard_name", "sea_floor_depth_below_geoid"));
    assert_refused("topography", &file, "its name and its attributes disagree");
    assert_alike("topography", 0.0, &[map("z", height), with(file, "elevation", |z| z.set("positive", "up"))]);
}

#[test]
fn a_topography_of_a_belt_has_no_sea_at_the_poles() {
    let until = |edge: f64, beyond: Option<f64>| match beyond {
        Some(beyond) => map("z", move |[latitude, ..]| if latitude.abs() > edge + 4.0 { beyond } else { -3000.0 }),
        None => map_on([&steps(-edge, 4.0, edge as usize / 2 + 1), &steps(2.0, 4.0, 90), &[]], "z", |_| -3000.0),
    };
    let cells = |file| ocean("topography", &file).unwrap().len();
    assert_eq!(cells(until(76.0, None)), cells(until(76.0, Some(-3000.0))));
    assert!(cells(until(62.0, None)) <= cells(until(64.0, Some(100.0))));
}

#[test]
fn a_grid_that_is_not_geographic_is_refused() {
    let mapped = |name: &str| {
        let mut file = with(map("z", height), "z", |z| z.set("grid_mapping", "crs"));
        file.add("crs", &[], |_| 0.0).set("grid_mapping_name", name);
        file
    };
    let with_places = |cap: f64| {
        let mut file = map("z", height);
        let mut places = map("geolat", |[latitude, ..]| latitude.min(cap));
        file.variables.insert("geolat".into(), places.variable("geolat").set("units", "degrees_north").clone());
        file
    };
    assert_refused("topography", &mapped("rotated_latitude_longitude"), "its grid is rotated");
    assert_refused("topography", &with_places(65.0), "its grid is curvilinear");
    let nominal = with(map("z", height), "lat", |lat| lat.set("long_name", "h point nominal latitude"));
    assert_refused("topography", &nominal, "its grid is tripolar");
    assert_alike("topography", 0.0, &[map("z", height), mapped("latitude_longitude"), with_places(90.0)]);
}

#[test]
fn a_stress_must_be_the_right_component() {
    let stress =
        |name, value: f64, attribute, text: &str| with(map(name, |_| value), name, |it| it.set(attribute, text));
    let files = [
        map("taux", |_| 0.1),
        stress("taux", 0.1, "standard_name", "unknown"),
        stress("taux", -0.1, "standard_name", "surface_downward_westward_stress"),
        stress("taux", 0.1, "long_name", "meridional wind stress"),
    ];
    assert_alike("wind-stress", 0.0, &files);

    let folder = Folder::empty();
    for (name, description) in [("tauy", ""), ("b", "Northward turbulent surface stress")] {
        let file = stress(name, 0.1, "long_name", description);
        file.save(&folder.path("w.nc"), Format::Cdf5).unwrap();
        let source = format!("w.nc:{name}");
        assert!(folder.init(&["global_ocean", "--wind-stress", &source, &source], 3).contains("must be the eastward"));
    }
}

#[test]
fn a_standard_name_that_is_not_of_cf_says_nothing() {
    let named = |variable, name: &str| with(map("temp", temperature), variable, |it| it.set("standard_name", name));
    assert_alike("temperature", 0.0, &[map("temp", temperature), named("temp", "thetao"), named("lon", "lon")]);
    assert_refused("temperature", &named("temp", "sea_water_temperature_anomaly"), "which is not the temperature");
}
