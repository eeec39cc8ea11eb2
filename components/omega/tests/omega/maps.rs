//! Latitude-longitude files in other spellings, signs and layouts give the same ocean, or are refused with the cause.

use crate::folder::Folder;
use crate::netcdf_file::{Format, NetCdf, SHORT, Variable};
use omega_physics::FILL;

/// A latitude and a longitude in degrees, and a depth in m.
pub type Place = [f64; 3];

pub fn steps(first: f64, step: f64, count: usize) -> Vec<f64> {
    (0..count).map(|index| first + step * index as f64).collect()
}

/// The variable `name` on axes of latitude, longitude and perhaps depth, which have no attributes.
pub fn map_on(axes: [&[f64]; 3], name: &str, value: impl Fn(Place) -> f64) -> NetCdf {
    let mut file =
        NetCdf { dimensions: Default::default(), attributes: Default::default(), variables: Default::default() };
    let [latitudes, longitudes, depths] = axes;
    let used = &[("depth", depths), ("lat", latitudes), ("lon", longitudes)][usize::from(depths.is_empty())..];
    for &(axis, places) in used {
        file.dimensions.insert(axis.into(), places.len());
        file.add(axis, &[axis], |at| places[at]);
    }
    let (rows, columns) = (latitudes.len(), longitudes.len());
    file.add(name, &Vec::from_iter(used.iter().map(|axis| axis.0)), |at| {
        let depth = depths.get(at / columns / rows).copied().unwrap_or(0.0);
        value([latitudes[at / columns % rows], longitudes[at % columns], depth])
    });
    file
}

/// On a global grid of 4°. Temperatures and salinities have levels.
pub fn map(name: &str, value: impl Fn(Place) -> f64) -> NetCdf {
    let depths: &[f64] = if ["temp", "salt"].contains(&name) { &[0.0, 200.0, 1000.0, 5500.0] } else { &[] };
    map_on([&steps(-88.0, 4.0, 45), &steps(2.0, 4.0, 90), depths], name, value)
}

pub fn with(mut file: NetCdf, name: &str, edit: impl FnOnce(&mut Variable) -> &mut Variable) -> NetCdf {
    edit(file.variable(name));
    file
}

pub fn is_land([latitude, longitude, _]: Place) -> bool {
    latitude.abs() < 50.0 && (40.0..120.0).contains(&longitude.rem_euclid(360.0))
}

pub fn height(at: Place) -> f64 {
    if is_land(at) { 500.0 } else { -3000.0 - 10.0 * at[0] }
}

pub fn temperature([latitude, _, depth]: Place) -> f64 {
    3.0 + 20.0 * latitude.to_radians().cos() * (-depth / 800.0).exp()
}

pub fn on_land(mark: f64, value: impl Fn(Place) -> f64) -> impl Fn(Place) -> f64 {
    move |at| if is_land(at) { mark } else { value(at) }
}

/// What `omega init` makes of the file when it is given to the `option`: the values, or the refusal.
pub fn ocean(option: &str, file: &NetCdf) -> Result<Vec<f64>, String> {
    let folder = Folder::empty();
    file.save(&folder.path("map.nc"), Format::Cdf5).unwrap();
    map("z", height).save(&folder.path("z.nc"), Format::Cdf5).unwrap();
    map("tauy", |_| 0.01).save(&folder.path("tauy.nc"), Format::Cdf5).unwrap();
    let (others, output, name) = match option {
        "topography" => ("", "vert_coord.nc", "BottomGeomDepth"),
        "temperature" => ("--topography z.nc", "init.nc", "Temperature"),
        "salinity" => ("--topography z.nc", "init.nc", "Salinity"),
        _ => ("tauy.nc --topography z.nc", "forcing.nc", "SfcStressZonal"),
    };
    let line = format!("init global_ocean --resolution 1500km --layers 12 --files --{option} map.nc {others}");
    let done = folder.command(crate::folder::OMEGA).args(line.split_whitespace()).output().unwrap();
    match done.status.code() {
        Some(0) => Ok(folder.values(output, name)),
        status => Err(Some(crate::folder::stderr(&done)).filter(|_| status == Some(3)).unwrap()),
    }
}

/// The first file is the plain one.
#[track_caller]
pub fn assert_alike(option: &str, tolerance: f64, files: &[NetCdf]) {
    let plain = ocean(option, &files[0]).unwrap();
    for (number, file) in files.iter().enumerate().skip(1) {
        let found = ocean(option, file).unwrap_or_else(|message| panic!("file {number}: {message}"));
        let worst = found.iter().zip(&plain).fold(0.0, |worst, (a, b)| (a - b).abs().max(worst));
        assert!(found.len() == plain.len() && worst <= tolerance, "file {number} is {worst} off");
    }
}

#[test]
fn a_topography_may_have_any_unit_and_sign() {
    let depth = |at| -height(at);
    let files = [
        map("z", height),
        with(map("z", |at| height(at) / 0.3048), "z", |z| z.set("units", "feet")),
        with(map("z", depth), "z", |z| z.set("positive", "Down")),
        with(map("h", depth), "h", |h| h.set("standard_name", "sea_floor_depth_below_geoid")),
        with(map("bathymetry", height), "bathymetry", |z| z.set("positive", "up")),
        map("depth_of_sea", on_land(0.0, depth)),
        map("bathymetry", on_land(FILL, height)),
    ];
    assert_alike("topography", 0.0, &files);
}

#[test]
fn a_region_may_lie_across_the_seam_of_its_file() {
    let region = |longitudes: &[f64]| map_on([&steps(-40.0, 4.0, 21), longitudes, &[]], "z", height);
    let jumping = [steps(-180.0, 4.0, 26), steps(140.0, 4.0, 10)].concat();
    let descending = steps(280.0, -4.0, 36);
    assert_alike("topography", 0.0, &[region(&steps(140.0, 4.0, 36)), region(&jumping), region(&descending)]);
}

#[test]
fn a_cell_is_sea_if_most_of_it_is() {
    let northern_cells = |points_of_sea: f64, [land, sea]: [f64; 2]| {
        let stripes = |[latitude, longitude, _]: Place| {
            if latitude < 0.0 || longitude % 4.0 < points_of_sea { sea } else { land }
        };
        let folder = Folder::empty();
        let file = map_on([&steps(-89.5, 1.0, 180), &steps(0.5, 1.0, 360), &[]], "z", stripes);
        file.save(&folder.path("z.nc"), Format::Cdf5).unwrap();
        folder.mesh("sphere --resolution 1900km --topography z.nc");
        folder.values("mesh.nc", "latCell").into_iter().filter(|&latitude| (0.3..1.2).contains(&latitude)).count()
    };
    assert_eq!(northern_cells(1.0, [20.0, -5000.0]), 0);
    assert_eq!(northern_cells(3.0, [5000.0, -50.0]), northern_cells(4.0, [0.0, -50.0]));
}

#[test]
fn temperatures_may_have_any_unit_and_any_kind_of_axis() {
    let plain = || map("temp", temperature);
    let mut renamed = plain();
    let levels = renamed.variables.remove("depth").unwrap();
    renamed.variables.insert("k".into(), levels);
    renamed.variable("k").map(|depth| -100.0 * depth).set("axis", "Z").set("units", "cm").set("positive", "up");
    let files = [
        plain(),
        with(plain(), "temp", |temp| temp.map(|value| 1.8 * value + 32.0).set("units", "degrees Fahrenheit")),
        with(plain(), "lat", |lat| lat.store_as(SHORT).map(|place| 10.0 * place).set("scale_factor", 0.1)),
        with(plain(), "lon", |lon| lon.map(|place| -place).set("units", "degrees_west")),
        map_on([&steps(88.0, -4.0, 45), &steps(-178.0, 4.0, 90), &[5500.0, 1000.0, 200.0, 0.0]], "temp", temperature),
        renamed,
    ];
    assert_alike("temperature", 1e-4, &files);
}

#[test]
fn zeros_on_land_are_missing_values() {
    let both = |name, value: fn(Place) -> f64| [FILL, 0.0].map(|mark| map(name, on_land(mark, value)));
    assert_alike("temperature", 0.0, &both("temp", temperature));
    assert_alike("salinity", 0.0, &both("salt", |_| 35.0));
    assert_alike("wind-stress", 0.0, &both("taux", |_| 0.1));
}

#[test]
fn freezing_fresh_and_calm_seas_are_water() {
    let least = |option, name, value: fn(Place) -> f64| {
        ocean(option, &map(name, on_land(FILL, value))).unwrap().into_iter().fold(f64::INFINITY, f64::min)
    };
    assert!(least("temperature", "temp", |[latitude, ..]| if latitude > 60.0 { 0.0 } else { 10.0 }) < 0.02);
    assert_eq!(least("salinity", "salt", |[latitude, ..]| (0.5 * (65.0 - latitude)).clamp(0.0, 35.0)), 0.0);
    assert!(
        (least("salinity", "salt", |[latitude, ..]| if latitude > 60.0 { 3.5 } else { 35.0 }) - 3.516504).abs() < 1e-5
    );
    assert_eq!(least("wind-stress", "taux", |[latitude, ..]| if latitude > 60.0 { 0.0 } else { 0.1 }), 0.0);
}

#[test]
fn a_global_field_takes_its_last_row_to_the_pole() {
    let stress = |[latitude, ..]: Place| 1e-3 * latitude.clamp(-72.0, 72.0) + 0.1;
    let short = map_on([&steps(-72.0, 4.0, 37), &steps(2.0, 4.0, 90), &[]], "taux", stress);
    let upward =
        with(map("taux", |at| -stress(at)), "taux", |taux| taux.set("standard_name", "surface_upward_eastward_stress"));
    assert_alike("wind-stress", 1e-7, &[map("taux", stress), short, upward]);
}

#[test]
fn what_is_ambiguous_or_no_sea_is_refused() {
    let globe = [steps(-88.0, 4.0, 45), steps(2.0, 4.0, 90)];
    let levels = |depths: &[f64]| map_on([&globe[0], &globe[1], depths], "temp", temperature);
    for (option, file, cause) in [
        ("topography", map("bathymetry", height), "it has values of both signs"),
        ("topography", map("z", on_land(-32767.0, height)), "no height on Earth"),
        ("temperature", map("temp", |at| temperature(at) + 273.15), "°C, outside -5 to 45"),
        ("temperature", map("temp", on_land(1e20, temperature)), "see its units and its _FillValue"),
        ("temperature", levels(&[0.0, 500.0, 1000.0]), "its values end at 1000 m"),
        ("temperature", levels(&[1000.0, 5000.0]), "its values begin at 1000 m"),
        ("temperature", with(levels(&[0.0, 5000.0]), "depth", |depth| depth.set("units", "kg m-3")), "kg m-3"),
        ("salinity", map("salt", |_| 0.035), "if it is a mass fraction"),
        ("wind-stress", map("taux", on_land(-999.0, |_| 0.1)), "it holds -999.0 Pa"),
        ("wind-stress", map_on([&steps(-40.0, 4.0, 21), &globe[1], &[]], "taux", |_| 0.1), "no value at"),
    ] {
        let message = ocean(option, &file).unwrap_err();
        assert!(message.contains("map.nc: ") && message.contains(cause), "{cause}: {message}");
    }
}
