//! Norms, orders of convergence and assertions. NaN fails every one.

use ndarray::{Array1, Array2};
use omega_mesh::Mesh;
use omega_physics::FILL;

#[track_caller]
pub fn assert_close(what: &str, found: f64, expected: f64, tolerance: f64) {
    let error = (found - expected).abs();
    assert!(error <= tolerance * expected.abs(), "{what} is {found:e}, not {expected:e}");
}

pub fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().map(|value| value.abs()).max_by(f64::total_cmp).unwrap()
}

/// [`FILL`] must be in the same places, and the rest within `tolerance` of the largest expected value.
#[track_caller]
pub fn assert_field(what: &str, found: &Array2<f64>, tolerance: f64, expected: impl Fn(usize, usize) -> f64) {
    let expected = Array2::from_shape_fn(found.dim(), |(element, layer)| expected(element, layer));
    let scale = largest(expected.iter().filter(|&&value| value != FILL));
    assert!(scale > 0.0 && scale < 1e30, "{what} is expected to reach {scale:e}");
    for ((point, found), expected) in found.indexed_iter().zip(&expected) {
        assert!((found - expected).abs() <= tolerance * scale, "{what} at {point:?} is {found:e}, not {expected:e}");
    }
}

/// The errors of one layer, relative to the exact field.
#[derive(Clone, Copy, Debug)]
pub struct Norms {
    /// L∞ = max |error| / max |X|
    pub maximum: f64,
    /// L2 = √(Σ A error² / Σ A X²)
    pub mean: f64,
}

impl Norms {
    /// The number of rows tells cells, edges and vertices apart.
    pub fn new(mesh: &Mesh, found: &Array2<f64>, exact: &Array2<f64>) -> Self {
        let (areas, error) = (areas(mesh, found.nrows()), found - exact);
        let square = |field: &Array2<f64>| (field.column(0).pow2() * &areas).sum();
        Self { maximum: largest(&error) / largest(exact), mean: (square(&error) / square(exact)).sqrt() }
    }

    #[track_caller]
    pub fn assert(self, [maximum, mean]: [f64; 2], tolerance: f64) {
        assert_close("L∞", self.maximum, maximum, tolerance);
        assert_close("L2", self.mean, mean, tolerance);
    }
}

fn areas(mesh: &Mesh, count: usize) -> Array1<f64> {
    let all = [mesh.cells.area.clone(), mesh.vertices.area.clone(), 0.5 * &mesh.edges.spacing * &mesh.edges.length];
    all.into_iter().find(|areas| areas.len() == count).unwrap()
}

/// The order of convergence from each error to the next, which has half the spacing or the step.
pub fn orders(errors: &[f64]) -> impl Iterator<Item = f64> {
    assert!(errors.len() > 1);
    errors.windows(2).map(|pair| (pair[0] / pair[1]).log2())
}

/// At least `order`, to within 10%.
#[track_caller]
pub fn assert_converges(what: &str, errors: &[f64], order: f64) {
    assert!(orders(errors).all(|found| found >= 0.9 * order), "{what}: {errors:?} is not of order {order}");
}

/// The terms must sum to zero, but for round-off.
#[track_caller]
pub fn assert_cancels(what: &str, terms: impl IntoIterator<Item = f64>) {
    let (sum, scale) = terms.into_iter().fold((0.0, 0.0), |(sum, scale), term| (sum + term, scale + term.abs()));
    assert!(scale > 0.0 && f64::abs(sum) <= 1e-13 * scale, "{what}: {sum:e} is left of {scale:e}");
}
