//! What follows from the positions of a mesh must fit them.

use omega_mesh::{EARTH_RADIUS, Mesh, Surface, generate};

type Edit = fn(&mut Mesh);

/// A globe, one with a coast, and a periodic plane.
fn meshes() -> [Mesh; 3] {
    let globe = generate::geodesic(6, EARTH_RADIUS).unwrap();
    let coastal = globe.cull(|cell| globe.cells.points.latitude[cell.index()] < 0.7);
    [globe, coastal, generate::hexagons(6, 6, 1e4).unwrap()]
}

fn in_single_precision(mut mesh: Mesh) -> Mesh {
    macro_rules! round {
        ($($points:expr),*) => {$(
            for values in [&mut $points.x, &mut $points.y, &mut $points.z, &mut $points.latitude, &mut $points.longitude] {
                values.mapv_inplace(|value| (value as f32).into());
            }
        )*};
    }
    round!(mesh.cells.points, mesh.edges.points, mesh.vertices.points);
    mesh
}

#[test]
fn good_meshes_keep_every_bit() {
    for mesh in meshes().into_iter().flat_map(|mesh| [mesh.clone(), in_single_precision(mesh)]) {
        let mut checked = mesh.clone();
        assert_eq!(checked.validate_and_repair([true; 3]).unwrap(), None);
        assert!(checked == mesh && mesh.coriolis_mismatch().is_none());
    }
}

#[test]
fn each_field_that_does_not_fit_is_named() {
    let faults: [(Edit, &str); 10] = [
        (|mesh| mesh.cells.points.latitude *= -1.0, "latCell"),
        (|mesh| mesh.vertices.points.longitude += 0.1, "lonVertex"),
        (|mesh| mesh.surface = Surface::Sphere { radius: 1.01 * EARTH_RADIUS }, "sphere_radius"),
        (|mesh| mesh.edges.spacing *= 1.05, "dcEdge"),
        (|mesh| mesh.edges.length *= 0.95, "dvEdge"),
        (|mesh| mesh.cells.area[7] *= 1.1, "areaCell, row 8"),
        (|mesh| mesh.vertices.area *= 1.05, "areaTriangle"),
        (|mesh| mesh.cells.points.coriolis *= -1.0, "fCell"),
        (|mesh| mesh.edges.points.coriolis *= 0.5, "fEdge"),
        (
            |mesh| {
                let turned = |row: &[(_, f64)]| Vec::from_iter(row.iter().map(|&(edge, weight)| (edge, -weight)));
                mesh.edges.neighbours = mesh.edges.neighbours.rows().map(turned).collect();
            },
            "weightsOnEdge",
        ),
    ];
    let [globe, ..] = meshes();
    for (plant, expected) in faults {
        let mut mesh = globe.clone();
        plant(&mut mesh);
        let message = mesh.validate_and_repair([true; 3]).expect_err(expected).to_string();
        assert!(message.contains(expected), "expected {expected:?}, found {message:?}");
    }
}

#[test]
fn angles_and_a_missing_coriolis_parameter_are_derived() {
    for right in meshes() {
        let mut mesh = right.clone();
        mesh.edges.angle += 0.5;
        mesh.edges.points.coriolis.fill(0.0);
        assert!(mesh.validate_and_repair([true, false, true]).unwrap().unwrap().contains("29° off"));
        let mut errors = mesh.edges.angle.iter().zip(&right.edges.angle).map(|(found, right)| (found - right).sin());
        assert!(errors.all(|error| error.abs() < 0.01));
        assert!((&mesh.edges.points.coriolis - &right.edges.points.coriolis).iter().all(|error| error.abs() < 2e-6));
    }
}

#[test]
fn a_rotation_that_is_not_the_earths_is_found() {
    let [globe, ..] = meshes();
    for (factor, is_foreign) in [(1.003, false), (0.0, false), (0.5, true), (-1.0, true)] {
        let mut mesh = globe.clone();
        mesh.vertices.points.coriolis *= factor;
        assert_eq!(mesh.coriolis_mismatch().is_some(), is_foreign, "{factor}");
    }
}
