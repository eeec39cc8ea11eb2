//! Validation names each planted fault, and lets through the harmless oddities of real files.

use omega_mesh::{Id, Mesh, Surface, Table, generate};

/// A change to a good mesh.
type Edit = fn(&mut Mesh);

fn edit_row<T: Clone>(table: &mut Table<T>, row: usize, edit: impl FnOnce(&mut Vec<T>)) {
    let mut rows = Vec::from_iter(table.rows().map(<[T]>::to_vec));
    edit(&mut rows[row]);
    *table = rows.into_iter().collect();
}

fn assert_found(faults: &[(Edit, &str)]) {
    for (plant, expected) in faults {
        let mut mesh = generate::hexagons(4, 4, 1.0).unwrap();
        plant(&mut mesh);
        let message = mesh.validate().expect_err(expected).to_string();
        assert!(message.starts_with(expected), "expected {expected:?}, found {message:?}");
    }
}

#[test]
fn wrong_lengths_are_found() {
    assert_found(&[
        (|mesh| *mesh = mesh.cull(|_| false), "nCells is 0"),
        (|mesh| mesh.edges.points.owned = 49, "nEdges is 48, but must be at least the 49"),
        (|mesh| mesh.cells.area = ndarray::Array1::ones(3), "areaCell has 3 rows, but nCells is 16"),
        (|mesh| mesh.vertices.points.coriolis = ndarray::Array1::ones(0), "fVertex has 0 rows, but nVertices is 32"),
        (|mesh| mesh.edges.cells.truncate(47), "cellsOnEdge has 47 rows"),
        (|mesh| mesh.edges.neighbours = Table::default(), "edgesOnEdge has 0 rows"),
        (|mesh| edit_row(&mut mesh.cells.edges, 2, |row| row.truncate(2)), "nEdgesOnCell, row 3: 2 edges"),
        (|mesh| edit_row(&mut mesh.cells.neighbours, 2, |row| row.truncate(5)), "cellsOnCell, row 3: 5 entries"),
        (|mesh| edit_row(&mut mesh.vertices.edges, 2, |row| row.push(None)), "edgesOnVertex, row 3: 4 entries"),
    ]);
}

#[test]
fn indices_out_of_range_are_found() {
    assert_found(&[
        (|mesh| edit_row(&mut mesh.cells.edges, 4, |row| row[1] = Id::new(48)), "edgesOnCell, row 5: 49 is out"),
        (|mesh| edit_row(&mut mesh.cells.neighbours, 4, |row| row[1] = Some(Id::new(16))), "cellsOnCell, row 5: 17"),
        (|mesh| edit_row(&mut mesh.cells.vertices, 4, |row| row[1] = Id::new(32)), "verticesOnCell, row 5: 33"),
        (|mesh| mesh.edges.cells[4][1] = Some(Id::new(16)), "cellsOnEdge, row 5: 17 is out"),
        (|mesh| mesh.edges.vertices[4][1] = Id::new(32), "verticesOnEdge, row 5: 33 is out"),
        (|mesh| edit_row(&mut mesh.edges.neighbours, 4, |row| row[1].0 = Id::new(48)), "edgesOnEdge, row 5: 49"),
        (|mesh| edit_row(&mut mesh.vertices.cells, 4, |row| row[1].0 = Some(Id::new(16))), "cellsOnVertex, row 5: 17"),
        (|mesh| edit_row(&mut mesh.vertices.edges, 4, |row| row[1] = Some(Id::new(48))), "edgesOnVertex, row 5: 49"),
    ]);
}

#[test]
fn contradictions_are_found() {
    assert_found(&[
        (|mesh| mesh.edges.cells[0][1] = None, "edgesOnCell, row 2: 1 is listed, but row 1 of cellsOnEdge lacks 2"),
        (|mesh| edit_row(&mut mesh.cells.edges, 0, |row| row[5] = row[4]), "edgesOnCell, row 1: 47 is listed twice"),
        (|mesh| edit_row(&mut mesh.cells.neighbours, 0, |row| row.swap(0, 1)), "cellsOnCell, row 1: entry 1 is 5"),
        (|mesh| edit_row(&mut mesh.cells.neighbours, 0, |row| row[2] = None), "cellsOnCell, row 1: entry 3 is 0"),
        (|mesh| edit_row(&mut mesh.vertices.cells, 0, |row| row[0].0 = None), "verticesOnCell, row 1: 1 is listed"),
        (|mesh| edit_row(&mut mesh.vertices.edges, 0, |row| row[1] = None), "verticesOnEdge, row 1: 1 is listed"),
        (|mesh| mesh.edges.vertices[0].reverse(), "edgesOnCell, row 1: edge 1 ends at vertex 26"),
        (|mesh| mesh.edges.cells[0].reverse(), "edgesOnCell, row 1: edge 1 ends at vertex 26"),
        (|mesh| edit_row(&mut mesh.edges.neighbours, 0, |row| row[0].0 = Id::new(30)), "edgesOnEdge, row 1: 31 is not"),
    ]);
}

#[test]
fn bad_geometry_is_found() {
    assert_found(&[
        (|mesh| mesh.surface = Surface::Sphere { radius: 0.0 }, "sphere_radius is 0"),
        (|mesh| mesh.cells.area[6] = -2.0, "areaCell, row 7: -2 is not positive"),
        (|mesh| mesh.edges.spacing[6] = 0.0, "dcEdge, row 7: 0 is not positive"),
        (|mesh| mesh.edges.length[6] = f64::INFINITY, "dvEdge, row 7: inf is not finite"),
        (|mesh| mesh.edges.angle[6] = f64::NAN, "angleEdge, row 7: NaN"),
        (|mesh| mesh.vertices.area[6] = 0.0, "areaTriangle, row 7: 0"),
        (|mesh| mesh.vertices.points.coriolis[6] = f64::NAN, "fVertex, row 7: NaN"),
        (|mesh| edit_row(&mut mesh.edges.neighbours, 6, |row| row[0].1 = f64::NAN), "weightsOnEdge, row 7: NaN"),
        (|mesh| edit_row(&mut mesh.vertices.cells, 6, |row| row[0].1 = -9.0), "kiteAreasOnVertex, row 7: the sum, -8"),
    ]);
}

#[test]
fn fill_values_are_found() {
    const FILL: f64 = 9.969_209_968_386_869e36;
    assert_found(&[
        (|mesh| mesh.cells.area[6] = FILL, "areaCell, row 7: 9.969209968386869e36 is a fill value"),
        (|mesh| mesh.edges.spacing[6] = FILL, "dcEdge, row 7: 9.9"),
        (|mesh| mesh.edges.length[6] = FILL, "dvEdge, row 7: 9.9"),
        (|mesh| mesh.edges.angle[6] = -1e34, "angleEdge, row 7: -1e34 is a fill value"),
        (|mesh| mesh.vertices.area[6] = FILL, "areaTriangle, row 7: 9.9"),
        (|mesh| mesh.vertices.points.coriolis[6] = FILL, "fVertex, row 7: 9.9"),
        (|mesh| edit_row(&mut mesh.edges.neighbours, 6, |row| row[0].1 = FILL), "weightsOnEdge, row 7: 9.9"),
        (|mesh| edit_row(&mut mesh.vertices.cells, 6, |row| row[0].1 = FILL), "kiteAreasOnVertex, row 7: 9.9"),
    ]);
}

#[test]
fn measures_that_do_not_go_together_are_found() {
    fn relabel_a_unit_sphere(mesh: &mut Mesh) {
        *mesh = Mesh { surface: Surface::Sphere { radius: 6e6 }, ..generate::icosahedral(2, 1.0).unwrap() };
    }
    assert_found(&[
        (|mesh| mesh.cells.area *= 1e-6, "areaCell, row 1: 8.660e-7, but its kiteAreasOnVertex add up to 8.660e-1"),
        (|mesh| mesh.vertices.area[6] *= 10.0, "areaTriangle, row 7: 4.330e0, but its kiteAreasOnVertex"),
        (|mesh| mesh.edges.spacing *= 1e3, "areaCell, row 1: 8.660e-1, but the dcEdge and dvEdge of its edges"),
        (|mesh| mesh.edges.angle.mapv_inplace(f64::to_degrees), "angleEdge, row 2: "),
        (|mesh| mesh.edges.length[6] *= 2.0, "weightsOnEdge, row "),
        (
            |mesh| edit_row(&mut mesh.edges.neighbours, 0, |row| row.truncate(2)),
            "weightsOnEdge, row 1: with edgesOnEdge",
        ),
        (
            |mesh| edit_row(&mut mesh.edges.neighbours, 0, |row| row.extend_from_within(..2)),
            "weightsOnEdge, row 1: with edgesOnEdge",
        ),
        (
            relabel_a_unit_sphere,
            "sphere_radius is 6000000, but must be that of the sphere on which dcEdge was measured",
        ),
    ]);
    let mut globe = generate::icosahedral(1, 1.0).unwrap();
    globe.cells.points.x *= 1e3;
    assert!(globe.validate_coordinates().unwrap_err().to_string().contains("but xCell, yCell and zCell make it"));
    globe.edges.points.latitude.mapv_inplace(f64::to_degrees);
    assert!(globe.validate_coordinates().unwrap_err().to_string().ends_with("is too large for radians"));
}

#[test]
fn what_the_scheme_never_reads_may_be_odd() {
    let mut mesh = generate::hexagons(6, 4, 1.0).unwrap().cull(|cell| cell.index() % 6 != 3);
    let coast = mesh.edges.points.ids().find(|&edge| !mesh.edges.is_interior(edge)).unwrap().index();
    mesh.edges.cells[coast].reverse();
    mesh.edges.spacing[coast] = 0.0;
    edit_row(&mut mesh.edges.neighbours, coast, |row| row.push((Id::new(40), f64::NAN)));
    let corner = mesh.edges.vertices[coast][0].index();
    edit_row(&mut mesh.vertices.cells, corner, |row| {
        row.iter_mut().find(|kite| kite.0.is_none()).unwrap().1 = f64::NAN
    });
    mesh.edges.points.y[8] = f64::NAN;

    assert_eq!(mesh.validate(), Ok(()));
    assert_eq!(mesh.validate_coordinates().unwrap_err().to_string(), "yEdge, row 9: NaN is not finite");
}
