//! Errors, their orders and their pictures.

use super::case_run::CaseRun;
use super::metric::{Criterion, length};
use super::verifier::Verifier;
use ndarray::Array1;
use omega_driver::{Quantity, Result};
use omega_mesh::{Mesh, Surface};
use omega_plot::{Axis, Chart, Colours, Map, Picture, Projection, Series, Title};

/// Each spacing in m with its error, from coarse to fine.
pub type Errors = Vec<[f64; 2]>;

/// A field in the top layer at the end of a run.
pub struct Solution {
    pub quantity: Quantity,
    pub values: Array1<f64>,
    pub exact: Array1<f64>,
}

/// Runs of one case at several resolutions.
pub struct Convergence {
    /// The errors of each field.
    pub errors: Vec<Errors>,
    /// The finest mesh, its spacing in m, and each field on it.
    pub mesh: Mesh,
    pub spacing: f64,
    pub solutions: Vec<Solution>,
}

/// Polaris's norm, ‖A (φ − exact)‖₂ / ‖A exact‖₂, of triples (A, φ, exact).
pub fn relative_error(points: impl Iterator<Item = [f64; 3]>) -> f64 {
    let squares = points.map(|[area, value, exact]| [area * (value - exact), area * exact].map(|term| term * term));
    let [error, size] = squares.fold([0.0; 2], |sums, terms| [sums[0] + terms[0], sums[1] + terms[1]]);
    (error / size).sqrt()
}

/// Takes a run to its end, at which the `quantities` should be as they began.
pub fn back_at_start(run: &mut CaseRun, quantities: &[Quantity]) -> Result<Vec<Solution>> {
    let initial: Vec<_> = quantities.iter().map(|&quantity| run.top_layer(quantity)).collect::<Result<_>>()?;
    run.finish()?;
    let solution = |(&quantity, exact)| Ok(Solution { quantity, values: run.top_layer(quantity)?, exact });
    quantities.iter().zip(initial).map(solution).collect()
}

impl Verifier<'_> {
    /// Runs the case at each of the `resolutions`, in m.
    pub fn refine(
        &mut self,
        resolutions: &[f64],
        settings: &[&str],
        solve: impl Fn(&mut CaseRun) -> Result<Vec<Solution>>,
    ) -> Result<Convergence> {
        let (mut errors, mut finest) = (Vec::<Errors>::new(), None);
        for metres in resolutions {
            let resolution = format!("Case.Resolution={metres}m");
            let observe = |run: &mut CaseRun| Ok((solve(run)?, run.mesh.clone(), run.case.spacing));
            let (solutions, mesh, spacing) =
                finest.insert(self.run(&[&[&resolution[..]], settings].concat(), observe)?);
            errors.resize(solutions.len(), Vec::new());
            for (errors, Solution { quantity, values, exact }) in errors.iter_mut().zip(solutions) {
                let area = |at: usize| match quantity {
                    Quantity::NormalVelocity => mesh.edges.spacing[at] * mesh.edges.length[at],
                    _ => mesh.cells.area[at],
                };
                errors.push([*spacing, relative_error((0..values.len()).map(|at| [area(at), values[at], exact[at]]))]);
            }
        }
        let (solutions, mesh, spacing) = finest.expect("there were runs");
        Ok(Convergence { errors, mesh, spacing, solutions })
    }

    /// The order is the slope of the least-squares line through log error against log spacing.
    pub fn check_order(&mut self, measure: impl Into<String>, errors: &Errors, criterion: Criterion) {
        let logs = Vec::from_iter(errors.iter().map(|pair| pair.map(f64::ln)));
        let mean = logs.iter().map(|[x, _]| x).sum::<f64>() / logs.len() as f64;
        let [rise, run] = [1, 0].map(|axis| logs.iter().map(|log| (log[0] - mean) * log[axis]).sum::<f64>());
        self.check(measure, rise / run, criterion).errors = errors.clone();
    }

    /// Checks the error at one `spacing`, in m.
    pub fn check_error(&mut self, errors: &Errors, spacing: f64, criterion: Criterion) {
        let error = errors.iter().find(|pair| pair[0] == spacing).map_or(f64::NAN, |pair| pair[1]);
        self.check(format!("Its error at {}", length(spacing)), error, criterion);
    }
}

pub fn chart<Label: AsRef<str>>(title: &str, error: &str, labels: &[Label], errors: &[Errors]) -> Picture {
    let (unit, metres) = if errors[0][0][0] < 100.0 { ("m", 1.0) } else { ("km", 1e3) };
    let chart = Chart::new(title, Axis::log(format!("Cell size ({unit})")), Axis::log(error));
    let curves = labels.iter().zip(errors).map(|(label, errors)| {
        Series::marked_line(label.as_ref(), errors.iter().map(|&[spacing, error]| [spacing / metres, error]))
    });
    curves.fold(chart, Chart::with).with_slope("Second order", 2.0).draw()
}

/// Curves on two linear axes, which have the labels `x` and `y`.
pub fn curves(title: &str, [x, y]: [&str; 2], series: impl IntoIterator<Item = Series>) -> Picture {
    series.into_iter().fold(Chart::new(title, Axis::linear(x), Axis::linear(y)), Chart::with).draw()
}

/// A value for each cell.
pub fn map(mesh: &Mesh, title: impl Into<Title>, label: &str, values: &Array1<f64>) -> Picture {
    let points = &mesh.vertices.points;
    let corners = |cell: usize| mesh.cells.vertices[cell].iter().map(|&vertex| points.position(vertex).to_array());
    let polygons = (0..values.len()).map(|cell| (cell, corners(cell)));
    let map = match mesh.surface {
        Surface::Plane { x_period, y_period } => Map::plane([x_period, y_period], None, polygons),
        Surface::Sphere { .. } => Map::sphere(Projection::LonLat([[0.0, 360.0], [-90.0, 90.0]]), polygons),
    };
    map.draw(title, &values.to_vec(), &Colours::fitted(label, values.iter().copied()))
}
