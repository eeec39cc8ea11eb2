//! Errors, their orders and their pictures.

use ndarray::Array1;
use omega_mesh::{Mesh, Surface};
use omega_plot::{Axis, Chart, Colours, Map, Picture, Projection, Series, Title};

/// Each spacing in m with its error, from coarse to fine.
pub type Errors = [[f64; 2]];

/// Polaris's norm, ‖A (φ − exact)‖₂ / ‖A exact‖₂, of triples (A, φ, exact).
pub fn relative_error(points: impl Iterator<Item = [f64; 3]>) -> f64 {
    let squares = points.map(|[area, value, exact]| [area * (value - exact), area * exact].map(|term| term * term));
    let [error, size] = squares.fold([0.0; 2], |sums, terms| [sums[0] + terms[0], sums[1] + terms[1]]);
    (error / size).sqrt()
}

pub fn error_on_cells(mesh: &Mesh, values: &Array1<f64>, exact: &Array1<f64>) -> f64 {
    relative_error((0..values.len()).map(|cell| [mesh.cells.area[cell], values[cell], exact[cell]]))
}

/// The slope of the least-squares line through log error against log spacing.
pub fn order(errors: &Errors) -> f64 {
    let logs = Vec::from_iter(errors.iter().map(|pair| pair.map(f64::ln)));
    let mean = logs.iter().map(|[x, _]| x).sum::<f64>() / logs.len() as f64;
    logs.iter().map(|[x, y]| (x - mean) * y).sum::<f64>() / logs.iter().map(|[x, _]| (x - mean) * x).sum::<f64>()
}

pub fn chart<Label: AsRef<str>>(title: &str, error: &str, curves: &[(Label, Vec<[f64; 2]>)]) -> Picture {
    let (unit, metres) = if curves[0].1[0][0] < 100.0 { ("m", 1.0) } else { ("km", 1e3) };
    let chart = Chart::new(title, Axis::log(format!("Cell size ({unit})")), Axis::log(error));
    let with_curve = |chart: Chart, (label, errors): &(Label, Vec<[f64; 2]>)| {
        chart
            .with(Series::marked_line(label.as_ref(), errors.iter().map(|[spacing, error]| [spacing / metres, *error])))
    };
    curves.iter().fold(chart, with_curve).with_slope("Second order", 2.0).draw()
}

/// A value for each cell.
pub fn map(mesh: &Mesh, title: impl Into<Title>, label: &str, values: &Array1<f64>) -> Picture {
    let points = &mesh.vertices.points;
    let corners = |cell: usize| {
        mesh.cells.vertices[cell]
            .iter()
            .map(|vertex| [&points.x, &points.y, &points.z].map(|axis| axis[vertex.index()]))
    };
    let polygons = (0..values.len()).map(|cell| (cell, corners(cell)));
    let map = match mesh.surface {
        Surface::Plane { x_period, y_period } => Map::plane([x_period, y_period], None, polygons),
        Surface::Sphere { .. } => Map::sphere(Projection::LonLat([[0.0, 360.0], [-90.0, 90.0]]), polygons),
    };
    map.draw(title, &values.to_vec(), &Colours::fitted(label, values.iter().copied()))
}
