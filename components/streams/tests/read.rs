//! Files as other programs write them, and damaged ones.

use netcdf::{FileMut, Options};
use omega_mesh::{EARTH_RADIUS, Mesh, generate};
use omega_physics::{FILL, Settings};
use omega_streams::{Catalogue, Format, PartialState, ReadStream, Shape, read_mesh, read_wet_layers, write_mesh};
use proptest::prelude::*;
use tempfile::NamedTempFile;

/// With pentagons and a coast.
fn globe() -> Mesh {
    let globe = generate::icosahedral(1, EARTH_RADIUS).unwrap();
    globe.cull(|cell| globe.cells.points.latitude[cell.index()] < 1.0)
}

fn mesh_file(mesh: &Mesh, format: Format, edit: impl FnOnce(&mut FileMut)) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    write_mesh(file.path(), mesh, format).unwrap();
    edit(&mut netcdf::append(file.path()).unwrap());
    file
}

fn problem(edit: impl FnOnce(&mut FileMut)) -> String {
    read_mesh(mesh_file(&globe(), Format::Cdf5, edit).path()).map(drop).unwrap_err().problem
}

/// Replaces each 0 in a connectivity array.
fn fill_zeros(file: &mut FileMut, name: &str, filler: i32) {
    let mut variable = file.variable_mut(name).unwrap();
    let numbers =
        variable.get_values::<i32, _>(..).unwrap().into_iter().map(|number| if number == 0 { filler } else { number });
    variable.put_values(&Vec::from_iter(numbers), ..).unwrap();
}

#[test]
fn a_mesh_comes_back_from_its_file() {
    for mesh in [globe(), generate::hexagons(4, 6, 1e3).unwrap()] {
        for format in [Format::Cdf1, Format::Cdf5] {
            assert!(read_mesh(mesh_file(&mesh, format, |_| {}).path()).unwrap() == mesh, "{format:?}");
        }
    }
}

#[test]
fn padding_may_hold_anything_and_one_past_the_end_is_no_neighbour() {
    let mesh = globe();
    let file = mesh_file(&mesh, Format::Cdf5, |file| {
        fill_zeros(file, "edgesOnCell", 1);
        fill_zeros(file, "edgesOnEdge", -7);
        fill_zeros(file, "cellsOnEdge", mesh.cells.points.count() as i32 + 1);
    });
    assert!(read_mesh(file.path()).unwrap() == mesh);
}

#[test]
fn without_counts_a_row_is_its_entries() {
    let file = mesh_file(&globe(), Format::Cdf5, |_| {});
    let mut bytes = std::fs::read(file.path()).unwrap();
    while let Some(start) = bytes.windows(8).position(|window| window == b"nEdgesOn") {
        bytes[start] = b'x';
    }
    std::fs::write(file.path(), bytes).unwrap();
    assert!(read_mesh(file.path()).unwrap() == globe());
}

#[test]
fn bad_meshes_are_refused() {
    let set = |name, value: i32| problem(|file| file.variable_mut(name).unwrap().put_value(value, [2, 1]).unwrap());
    let problems = [
        set("cellsOnEdge", 9999),
        set("verticesOnCell", 0),
        set("edgesOnCell", 100),
        problem(|file| file.variable_mut("nEdgesOnCell").unwrap().put_value(7, 4).unwrap()),
        problem(|file| file.variable_mut("areaCell").unwrap().put_value(-1.0, 4).unwrap()),
        problem(|file| drop(file.add_attribute("sphere_radius", 1.0))),
        read_mesh(mesh_file(&generate::icosahedral(1, 1.0).unwrap(), Format::Cdf5, |_| {}).path()).unwrap_err().problem,
        problem(|file| drop(file.add_attribute("on_a_sphere", "yea"))),
        problem(|file| file.redef().and_then(|()| file.add_dimension("NCells", 3).map(drop)).unwrap()),
    ];
    insta::assert_snapshot!(problems.join("\n"));
}

/// A file of the given dimensions, and a stream that reads the state and the vertical grid from it.
fn data_file(dimensions: &[(&str, usize)], fill: impl FnOnce(&mut FileMut)) -> (NamedTempFile, ReadStream) {
    let temporary = NamedTempFile::new().unwrap();
    let mut file = netcdf::create_with(temporary.path(), Options::_64BIT_OFFSET).unwrap();
    for &(name, length) in dimensions {
        file.add_dimension(name, length).unwrap();
    }
    fill(&mut file);
    let names = ["PseudoThickness".into(), "InitVertCoord".into()];
    let contents = Catalogue::new(&[], &Settings::default()).select(&names).unwrap();
    let path = temporary.path().into();
    (temporary, ReadStream { path, contents, reading: Default::default() })
}

fn put<T: netcdf::NcTypeDescriptor>(file: &mut FileMut, name: &str, values: &[T]) {
    file.variable_mut(name).unwrap().put_values(values, ..).unwrap();
}

fn thickness(layers: usize, fill: impl FnOnce(&mut FileMut)) -> Result<Vec<f64>, String> {
    let (_file, stream) = data_file(&[("Time", 2), ("nCells", 16), ("nVertLevels", 16)], fill);
    let mut state = PartialState::default();
    let shape = Shape::new(&generate::hexagons(4, 4, 1e3).unwrap(), layers, 0);
    state.read_initial(&stream, &shape.into(), &[]).map_err(|error| error.problem)?;
    Ok(state.thickness.unwrap().into_iter().collect())
}

#[test]
fn a_state_may_be_single_packed_or_without_layers() {
    let single = thickness(16, |file| {
        file.add_variable::<f32>("pseudoThickness", &["Time", "nCells", "nVertLevels"]).unwrap();
        file.enddef().unwrap();
        put(file, "pseudoThickness", &[[0.1_f32; 256], [7.0; 256]].concat());
    });
    assert_eq!(single, Ok(vec![0.1_f32.into(); 256]));

    let packed = thickness(1, |file| {
        let mut variable = file.add_variable::<i16>("PseudoThickness", &["nCells"]).unwrap();
        variable.set_fill_value(-1_i16).unwrap();
        variable.put_attribute("scale_factor", 0.5).unwrap();
        variable.put_attribute("add_offset", 100.0).unwrap();
        file.enddef().unwrap();
        put(file, "PseudoThickness", &[3_i16, -1].repeat(8));
    });
    assert_eq!(packed, Ok([101.5, FILL].repeat(8)));
}

#[test]
fn a_state_of_another_shape_is_refused() {
    let problem = |layers, name, dimensions: &[&str]| {
        thickness(layers, |file| drop(file.add_variable::<f64>(name, dimensions))).unwrap_err()
    };
    let problems = [
        problem(16, "PseudoThickness", &["nVertLevels", "nCells"]),
        problem(16, "PseudoThickness", &["Time", "nCells"]),
        problem(10, "PseudoThickness", &["nCells", "nVertLevels"]),
        problem(16, "layerThickness", &["nCells", "nVertLevels"]),
    ];
    insta::assert_snapshot!(problems.join("\n"));
}

#[test]
fn wet_layers_count_from_one() {
    let wet = |top: [i32; 4], bottom: [i32; 4]| {
        let (_file, stream) = data_file(&[("NCells", 16), ("NVertLayers", 3)], |file| {
            file.add_variable::<f64>("RefPseudoThickness", &["NCells", "NVertLayers"]).unwrap();
            file.add_variable::<f64>("BottomGeomDepth", &["NCells"]).unwrap();
            file.add_variable::<i32>("minLevelCell", &["NCells"]).unwrap();
            file.add_variable::<i32>("MaxLayerCell", &["NCells"]).unwrap();
            file.enddef().unwrap();
            put(file, "minLevelCell", &top.repeat(4));
            put(file, "MaxLayerCell", &bottom.repeat(4));
        });
        let grid = read_wet_layers(&stream, &generate::hexagons(4, 4, 1e3).unwrap());
        grid.map(|(_, wet)| wet[..4].to_vec()).map_err(|error| error.problem)
    };
    assert_eq!(wet([1, 2, 1, 0], [3, 2, 0, 0]), Ok(vec![0..3, 1..2, 0..0, 0..0]));
    assert_eq!(wet([0; 4], [2; 4]), Err("MinLayerCell is 0 at cell 1, outside 1 to 3".into()));
    assert_eq!(wet([1; 4], [3, 4, 3, 3]), Err("MaxLayerCell is 4 at cell 2, outside 1 to 3".into()));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_file_cut_anywhere_is_truncated(format in 0..2_usize, share in 0.01..1.0_f64) {
        let file = mesh_file(&globe(), [Format::Cdf1, Format::Cdf5][format], |_| {});
        let bytes = std::fs::read(file.path()).unwrap();
        std::fs::write(file.path(), &bytes[..(share * bytes.len() as f64) as usize]).unwrap();
        let problem = read_mesh(file.path()).unwrap_err().problem;
        prop_assert!(problem.contains("truncated"), "{}", problem);
    }
}
