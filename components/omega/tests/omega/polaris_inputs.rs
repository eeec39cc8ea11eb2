//! The generated cases against files that Polaris wrote.

use crate::folder::Folder;
use omega_mesh::{Mesh, Points, Surface};
use omega_streams::read_mesh;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use yaml_rust2::{Yaml, YamlLoader};

/// Each folder, and the arguments of `omega init` that make its case.
const CASES: [(&str, &str); 8] = [
    ("polaris-baroclinic-channel", "baroclinic_channel --resolution=10km --layers=20"),
    ("polaris-barotropic-gyre", "barotropic_gyre --resolution=50km"),
    ("polaris-column-convection", "vmix_unstable --set=Tendencies.SurfaceTracerRestoringEnable=true"),
    ("polaris-manufactured", "manufactured_solution"),
    ("polaris-merry-go-round", "merry_go_round"),
    ("polaris-overflow", "overflow --set=Case.Length=100km --set=Case.Width=10km"),
    ("polaris-seamount-sigma", "seamount --resolution=20km"),
    ("polaris-two-columns", "two_columns"),
];

/// For each of `ours`, the one of `theirs` in the same place.
fn partners<L>(mesh: &Mesh, ours: &Points<L>, theirs: &Points<L>) -> Vec<usize> {
    let Surface::Plane { x_period, y_period } = mesh.surface else { panic!("the mesh is a plane") };
    // Every point lies on a lattice of quarter spacings and sixths of a row.
    let steps = [0.25, 3_f64.sqrt() / 12.0].map(|share| share * mesh.edges.spacing[0]);
    let node = |position: f64, period: Option<f64>, step: f64| {
        assert!((position / step - (position / step).round()).abs() < 1e-8);
        ((position / step).round() as i64).rem_euclid(period.map_or(i64::MAX, |period| (period / step).round() as i64))
    };
    let nodes = |points: &Points<L>| {
        Vec::from_iter(points.positions().map(|at| [node(at.x, x_period, steps[0]), node(at.y, y_period, steps[1])]))
    };
    let rows: HashMap<_, _> = nodes(theirs).into_iter().zip(0..).collect();
    assert_eq!((ours.count(), rows.len()), (theirs.count(), theirs.count()));
    nodes(ours).iter().map(|node| rows[node]).collect()
}

/// The largest difference over the largest value.
fn difference(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (error, scale) = pairs.fold((0.0_f64, f64::MIN_POSITIVE), |(error, scale), (ours, theirs)| {
        assert!(ours.is_finite() && theirs.is_finite());
        (error.max((ours - theirs).abs()), scale.max(theirs.abs()))
    });
    error / scale
}

fn differences(ours: &Path, theirs: &Path) -> Vec<(String, f64)> {
    let [mesh, other] = [ours, theirs].map(|folder| read_mesh(&folder.join("mesh.nc")).unwrap());
    let cells = partners(&mesh, &mesh.cells.points, &other.cells.points);
    let edges = partners(&mesh, &mesh.edges.points, &other.edges.points);
    let vertices = partners(&mesh, &mesh.vertices.points, &other.vertices.points);
    let mut found = Vec::new();
    for (name, rows, ours, theirs) in [
        ("AreaCell", &cells, &mesh.cells.area, &other.cells.area),
        ("FCell", &cells, &mesh.cells.points.coriolis, &other.cells.points.coriolis),
        ("DvEdge", &edges, &mesh.edges.length, &other.edges.length),
        ("DcEdge", &edges, &mesh.edges.spacing, &other.edges.spacing),
        ("FEdge", &edges, &mesh.edges.points.coriolis, &other.edges.points.coriolis),
        ("AreaTriangle", &vertices, &mesh.vertices.area, &other.vertices.area),
        ("FVertex", &vertices, &mesh.vertices.points.coriolis, &other.vertices.points.coriolis),
    ] {
        found.push((name.into(), difference(ours.iter().zip(rows).map(|(&value, &row)| (value, theirs[row])))));
    }

    let open = |folder: &Path, file| netcdf::open(folder.join(file));
    let read = |file: &netcdf::File, name: &str| file.variable(name).unwrap().get_values::<f64, _>(..).unwrap();
    let wet = read(&open(ours, "vert_coord.nc").unwrap(), "MaxLayerCell");
    for file in ["vert_coord.nc", "init.nc", "forcing.nc"] {
        let Ok(our_file) = open(ours, file) else { continue };
        for variable in our_file.variables() {
            let (name, axes) = (variable.name(), Vec::from_iter(variable.dimensions().iter().map(|axis| axis.name())));
            let (values, expected) = (read(&our_file, &name), read(&open(theirs, file).unwrap(), &name));
            assert_eq!(values.len(), expected.len(), "{name}");
            let layers =
                if axes.ends_with(&["NVertLayers".into()]) { variable.dimensions().last().unwrap().len() } else { 1 };
            let pairs = values.iter().enumerate().filter_map(|(at, &value)| {
                let (row, layer) = (at / layers, at % layers);
                if axes.contains(&"NEdges".into()) {
                    let turn = (mesh.edges.angle[row] - other.edges.angle[edges[row]]).cos();
                    Some((value * turn, expected[edges[row] * layers + layer]))
                } else if axes.contains(&"NCells".into()) {
                    let (block, cell) = (row - row % cells.len(), row % cells.len());
                    (layer < wet[cell] as usize).then(|| (value, expected[(block + cells[cell]) * layers + layer]))
                } else {
                    Some((value, expected[at]))
                }
            });
            found.push((name, difference(pairs)));
        }
    }
    found
}

/// The path of every key outside the streams, and the name of every key of a stream.
fn keys(folder: &Path) -> [BTreeSet<String>; 2] {
    fn paths(node: &Yaml, path: String) -> Vec<String> {
        let Some(section) = node.as_hash() else { return vec![path] };
        section.iter().flat_map(|(name, node)| paths(node, format!("{path}.{}", name.as_str().unwrap()))).collect()
    }
    let config = YamlLoader::load_from_str(&std::fs::read_to_string(folder.join("omega.yml")).unwrap()).unwrap();
    let (streams, others): (BTreeSet<_>, _) =
        paths(&config[0], String::new()).into_iter().partition(|path| path.starts_with(".Omega.IOStreams"));
    [others, streams.iter().map(|path| path.rsplit('.').next().unwrap().to_owned()).collect()]
}

#[test]
#[ignore = "OMEGA_REFERENCE_CASES must name a folder of Polaris's cases"]
fn the_planar_cases_match_polaris_to_round_off() {
    let reference = PathBuf::from(std::env::var_os("OMEGA_REFERENCE_CASES").unwrap());
    // The reference has Omega's keys, and ours for the thickness at vertices and the projection of the stress.
    let [mut omegas_keys, omegas_stream_keys] = keys(&reference.join("polaris-overflow"));
    omegas_keys.insert(".Omega.Advection.HorzTracerFluxLimiterEnable".into());
    for (name, arguments) in CASES {
        let folder = Folder::empty();
        folder.init(&Vec::from_iter(arguments.split(' ').chain(["--files"])), 0);
        let found = differences(&folder.path(""), &reference.join(name));
        let (worst, size) = found.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        println!("{name}: {} variables; {worst} differs most, by {size:.1e}", found.len());
        assert!(found.len() >= 17 && *size < 1e-11, "{name}: {found:?}");

        let [keys, stream_keys] = keys(&folder.path(""));
        assert_eq!(keys, omegas_keys);
        assert!(stream_keys.is_subset(&omegas_stream_keys), "{stream_keys:?}");
    }
}
