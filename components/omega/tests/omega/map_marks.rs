//! What a map holds on land and below its sea floor is not taken for sea.

use crate::maps::*;
use crate::netcdf_file::NetCdf;
use omega_physics::FILL;

const LEVELS: [f64; 6] = [0.0, 200.0, 1000.0, 3200.0, 4000.0, 5400.0];

fn profiles(name: &str, value: impl Fn(Place) -> f64) -> NetCdf {
    map_on([&steps(-88.0, 4.0, 45), &steps(2.0, 4.0, 90), &LEVELS], name, value)
}

/// A patch that lies wholly in the water of the mesh.
fn is_in_bank([latitude, longitude, depth]: Place) -> bool {
    latitude.abs() < 20.0 && (200.0..240.0).contains(&longitude) && (100.0..2000.0).contains(&depth)
}

#[test]
fn zeros_below_the_floor_are_missing_values() {
    let floors: [fn(Place) -> bool; 2] = [|at| is_in_bank(at) || at[2] > -height(at), |[.., depth]| depth > 5000.0];
    for is_floor in floors {
        let file = |mark| profiles("temp", on_land(FILL, move |at| if is_floor(at) { mark } else { temperature(at) }));
        assert_alike("temperature", 0.0, &[file(FILL), file(0.0)]);
    }
}

#[test]
fn the_salinity_tells_whether_a_patch_of_zeros_at_sea_is_water() {
    let file = |mark: f64, salt: Option<f64>| {
        let mut file = profiles("temp", |at| if is_in_bank(at) { mark } else { temperature(at) });
        let salinity = salt.map(|salt| profiles("salt", |at| if is_in_bank(at) { salt } else { 35.0 }));
        file.variables.extend(salinity.into_iter().flat_map(|salinity| salinity.variables));
        file
    };
    assert_alike("temperature", 0.0, &[file(FILL, None), file(0.0, Some(0.0)), file(0.0, Some(FILL))]);
    assert!(ocean("temperature", &file(0.0, None)).unwrap_err().contains("it jumps to 0 in patches at 200 m"));
    assert_alike("temperature", 1e-6, &[file(1e-9, None), file(0.0, Some(35.0))]);
}

#[test]
fn water_that_is_at_zero_in_the_deep_stays_water() {
    let waters: [fn(Place) -> f64; 2] =
        [|[.., depth]| 20.0 * (1.0 - depth / 5400.0), |[.., depth]| if depth < 500.0 { 10.0 } else { 0.0 }];
    for water in waters {
        let file = |warmer: f64| profiles("temp", on_land(FILL, move |at| water(at) + warmer));
        assert_alike("temperature", 1e-5, &[file(1e-9), file(0.0)]);
    }
}

#[test]
fn undeclared_marks_are_refused_in_any_unit_and_sign() {
    let depth = |mark| with(map("deptho", on_land(mark, |at| -height(at))), "deptho", |z| z.set("positive", "down"));
    let centimetres = with(map("z", on_land(-99999.0, |at| 100.0 * height(at))), "z", |z| z.set("units", "cm"));
    let heights = [-99.0, -999.9, -999.99, -9999.0, -9999.9].map(|mark| map("z", on_land(mark, height)));
    let topographies = heights.into_iter().chain([depth(9999.0), centimetres]).map(|file| ("topography", file));
    for (option, file) in topographies.chain([("wind-stress", map("taux", on_land(-9.99, |_| 0.1)))]) {
        let message = ocean(option, &file).unwrap_err();
        assert!(message.contains("make it the attribute missing_value"), "{message}");
    }
    assert_alike("topography", 0.0, &[map("z", height), map("z", on_land(999.0, height)), depth(-999.0)]);
    // A shelf sea in whole metres is as often 99 m deep as 98.
    ocean("topography", &map("z", on_land(5.0, |[_, longitude, _]| -90.0 - (longitude / 4.0).floor() % 20.0))).unwrap();
}
