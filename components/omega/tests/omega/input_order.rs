//! A state whose own coordinates put it in another order than the run's is refused.

use crate::folder::Folder;
use crate::input_units::{Edit, folder};
use crate::netcdf_file::{COASTAL, NetCdf};

const STATE: [&str; 4] = ["PseudoThickness", "NormalVelocity", "Temperature", "Salinity"];
const APART: [&str; 1] = ["IOStreams.InitialState.Filename=state.nc"];

/// With the state in a file of its own, beside a copy of the mesh's variable `original`.
fn with_coordinate(name: &str, original: &str, edit: impl Fn(&mut Vec<f64>)) -> Folder {
    let folder = folder(&|_| {});
    folder.copy_edited("OmegaMesh.nc", "state.nc", &|file| {
        file.variables.retain(|name, _| STATE.contains(&name.as_str()));
        let mut coordinate = COASTAL.variables[original].clone();
        coordinate.attributes.clear();
        edit(&mut coordinate.values);
        file.variables.insert(name.into(), coordinate);
    });
    folder
}

#[test]
fn cells_and_edges_must_be_in_the_order_of_the_mesh() {
    for (name, original, scale) in [
        ("xCell", "xCell", 1.0 / omega_mesh::EARTH_RADIUS),
        ("yEdge", "yEdge", 1.00004),
        ("lon", "lonCell", 1_f64.to_degrees()),
        ("latCell", "latCell", 1.0),
        ("indexToCellID", "indexToCellID", 3.0),
        ("nCells", "indexToCellID", 1.0),
    ] {
        with_coordinate(name, original, |values| values.iter_mut().for_each(|value| *value *= scale)).run(&APART);
        let message = with_coordinate(name, original, |values| values.reverse()).refusal(&APART);
        assert!(message.contains("state.nc: it is not in the order of the mesh"), "{name}: {message}");
    }
    with_coordinate("xCell", "xCell", |values| values.fill(0.0)).run(&APART);
}

#[test]
fn layers_must_go_down() {
    let axis = |name: &'static str, positive: &'static str, first: f64, step: f64| {
        move |file: &mut NetCdf| {
            file.add(name, &["nVertLevels"], |layer| first + step * layer as f64).set("positive", positive);
        }
    };
    folder(&axis("nVertLevels", "down", 50.0, 100.0)).run(&[]);
    folder(&axis("z", "up", -50.0, -100.0)).run(&[]);
    let upward: [Edit; 4] = [
        &axis("nVertLevels", "down", 250.0, -100.0),
        &axis("z", "up", -250.0, 100.0),
        &axis("refBottomDepth", "", 300.0, -100.0),
        &|file| _ = file.add("GeomZMid", &["time", "nCells", "nVertLevels"], |at| -250.0 + 100.0 * (at % 3) as f64),
    ];
    for edit in upward {
        assert!(folder(edit).refusal(&[]).contains("its layers are not in order from the surface down"));
    }
}
