//! The final states of small runs against those that Omega wrote. The files are in `tests/regression`.

use crate::folder::Folder;
use omega_streams::read_mesh;
use std::fs;
use std::ops::Range;
use std::path::Path;
use yaml_rust2::YamlLoader;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/regression");

/// All the values of a variable. Each file here has at most one record.
fn values(path: &Path, name: &str) -> Vec<f64> {
    // This keeps HDF5 on this thread from printing the errors that it handles itself.
    omega_streams::config_of(path).unwrap();
    netcdf::open(path).unwrap().variable(name).unwrap().get_values(..).unwrap()
}

/// The wet layers of each cell, and of each edge. An edge is wet where both its cells are.
fn wet_layers(folder: &Folder) -> [Vec<Range<usize>>; 2] {
    let [tops, bottoms] = ["MinLayerCell", "MaxLayerCell"].map(|name| values(&folder.path("init.nc"), name));
    let cells = Vec::from_iter(tops.iter().zip(bottoms).map(|(&top, bottom)| top as usize - 1..bottom as usize));
    let edges = read_mesh(&folder.path("mesh.nc")).unwrap().edges.cells.into_iter().map(|pair| {
        let [first, second] = pair.map(|cell| cell.map_or(0..0, |cell| cells[cell.index()].clone()));
        first.start.max(second.start)..first.end.min(second.end)
    });
    let edges = edges.collect();
    [cells, edges]
}

#[track_caller]
fn assert_matches_omega(name: &str) {
    let (case, folder) = (Path::new(CASES).join(name), Folder::empty());
    let about = &YamlLoader::load_from_str(&fs::read_to_string(case.join("case.yml")).unwrap()).unwrap()[0];
    folder.write("mesh.nc", fs::read(Path::new(CASES).join(about["mesh"].as_str().unwrap())).unwrap());
    ["omega.yml", "init.nc"].iter().for_each(|file| folder.write(file, fs::read(case.join(file)).unwrap()));
    folder.run(&[]);

    let ([cells, edges], tolerance) = (wet_layers(&folder), about["tolerance"].as_f64().unwrap());
    for field in about["fields"].as_vec().unwrap().iter().map(|field| field.as_str().unwrap()) {
        let (expected, found) = (values(&case.join("expected.nc"), field), values(&folder.path("output.nc"), field));
        assert_eq!(found.len(), expected.len(), "{field}");
        let wet = if field == "NormalVelocity" { &edges } else { &cells };
        let layers = expected.len() / wet.len();
        let points = wet.iter().enumerate().flat_map(|(row, wet)| wet.clone().map(move |layer| row * layers + layer));
        let (mut error, mut size) = (0.0_f64, 0.0_f64);
        for point in points {
            assert!(found[point].is_finite(), "{field}");
            (error, size) = (error.max((found[point] - expected[point]).abs()), size.max(expected[point].abs()));
        }
        assert!(size > 0.0 && size < 1e30, "{field} has no wet values");
        assert!(error <= tolerance * size, "{field} is off by {:e}, more than {tolerance:e}", error / size);
    }
}

#[test]
fn viscosity() {
    assert_matches_omega("viscosity");
}

#[test]
fn vertical_limiter() {
    assert_matches_omega("vertical-limiter");
}

#[test]
fn surface_and_bottom() {
    assert_matches_omega("surface-and-bottom");
}

#[test]
fn high_order_plane() {
    assert_matches_omega("high-order-plane");
}

#[test]
fn vertical_mixing() {
    assert_matches_omega("vertical-mixing");
}
