//! The analytic fields on 48 × 48 periodic hexagons, for which Omega's unit tests assert error norms.

use super::compare::Norms;
use ndarray::Array2;
use omega_mesh::{Mesh, Points, generate};
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// a = 2π/Lx, with Lx = 1.
pub const A: f64 = TAU;
/// b = 2π/Ly, with Ly = √3/2.
pub const B: f64 = TAU / 0.866_025_403_784_438_6;
/// k² = a² + b²
pub const WAVENUMBER_SQUARED: f64 = A * A + B * B;
/// The norms are given to 12 digits, of which round-off in a small difference leaves 9.
pub const TOLERANCE: f64 = 1e-9;

/// It has f = σ.
pub static MESH: LazyLock<Mesh> = LazyLock::new(|| {
    let mut mesh = generate::hexagons(48, 48, 1.0 / 48.0).unwrap();
    mesh.set_coriolis(|at| Place::new(at.x, at.y).scalar());
    mesh
});

/// The sines and cosines of ax and by.
#[derive(Clone, Copy)]
pub struct Place {
    pub sin_x: f64,
    pub cos_x: f64,
    pub sin_y: f64,
    pub cos_y: f64,
}

impl Place {
    fn new(x: f64, y: f64) -> Self {
        let ((sin_x, cos_x), (sin_y, cos_y)) = ((A * x).sin_cos(), (B * y).sin_cos());
        Self { sin_x, cos_x, sin_y, cos_y }
    }

    /// σ
    pub fn scalar(self) -> f64 {
        self.sin_x * self.sin_y
    }

    /// H
    pub fn thickness(self) -> f64 {
        2.0 + self.cos_x * self.cos_y
    }

    /// U, for which ∇²U = −k² U.
    pub fn velocity(self) -> [f64; 2] {
        [self.sin_x * self.cos_y, self.cos_x * self.sin_y]
    }

    /// ∇·U
    pub fn divergence(self) -> f64 {
        (A + B) * self.cos_x * self.cos_y
    }

    /// ẑ·∇×U
    pub fn vorticity(self) -> f64 {
        (B - A) * self.sin_x * self.sin_y
    }
}

fn sample<L>(points: &Points<L>, value: impl Fn(usize, Place) -> f64) -> Array2<f64> {
    Array2::from_shape_fn((points.count(), 1), |(row, _)| value(row, Place::new(points.x[row], points.y[row])))
}

pub fn cells(value: impl Fn(Place) -> f64) -> Array2<f64> {
    sample(&MESH.cells.points, |_, place| value(place))
}

pub fn edges(value: impl Fn(Place) -> f64) -> Array2<f64> {
    sample(&MESH.edges.points, |_, place| value(place))
}

pub fn vertices(value: impl Fn(Place) -> f64) -> Array2<f64> {
    sample(&MESH.vertices.points, |_, place| value(place))
}

/// The component along n̂.
pub fn normal(vector: impl Fn(Place) -> [f64; 2]) -> Array2<f64> {
    sample(&MESH.edges.points, |edge, place| {
        let ([x, y], (sine, cosine)) = (vector(place), MESH.edges.angle[edge].sin_cos());
        x * cosine + y * sine
    })
}

/// The component along ẑ×n̂.
pub fn tangential(vector: impl Fn(Place) -> [f64; 2]) -> Array2<f64> {
    normal(|place| [vector(place)[1], -vector(place)[0]])
}

pub fn norms(found: &Array2<f64>, exact: &Array2<f64>) -> Norms {
    Norms::new(&MESH, found, exact)
}

/// The error norms of ∇δ + ẑ×∇ζ from the analytic δ and ζ, against ∇²U·n̂.
pub const LAPLACIAN_NORMS: [f64; 2] = [1.13090174766e-3, 1.34324628764e-3];

/// ∇²U·n̂
pub fn laplacian() -> Array2<f64> {
    -WAVENUMBER_SQUARED * normal(Place::velocity)
}

/// The error norms of the divergence of U·n̂, against ∇·U.
pub const DIVERGENCE_NORMS: [f64; 2] = [1.24886886594e-3, 1.24886886591e-3];
/// The error norms of the gradient of σ, against [`gradient`].
pub const GRADIENT_NORMS: [f64; 2] = [1.25026071879e-3, 1.34354611117e-3];

/// ∇σ·n̂
pub fn gradient() -> Array2<f64> {
    normal(|at| [A * at.cos_x * at.sin_y, B * at.sin_x * at.cos_y])
}
