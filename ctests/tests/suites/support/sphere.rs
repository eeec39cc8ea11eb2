//! Analytic fields on icosahedral meshes of the unit sphere. They are made of harmonics of degree 2, for
//! which ∇² = −6.

use super::case::Case;
use super::compare::{Norms, assert_converges};
use super::spaces::On;
use ndarray::Array2;
use omega_mesh::sphere::DVec3;
use omega_mesh::{Mesh, Points, generate};
use std::sync::LazyLock;

pub const EIGENVALUE: f64 = -6.0;

/// It has f = z.
pub struct Sphere {
    pub mesh: Mesh,
    pub on: On,
}

/// Each has half the spacing of the one before.
pub static SPHERES: LazyLock<[Sphere; 3]> = LazyLock::new(|| {
    [2, 3, 4].map(|subdivisions| {
        let mut mesh = generate::icosahedral(subdivisions, 1.0).unwrap();
        mesh.set_coriolis(|at| at.z);
        Sphere { mesh, on: On::all_if(subdivisions == 3) }
    })
});

/// χ = xz
pub fn potential(at: DVec3) -> f64 {
    at.x * at.z
}

/// ∇χ
pub fn potential_gradient(at: DVec3) -> DVec3 {
    DVec3::new(at.z, 0.0, at.x).reject_from(at)
}

/// U = ∇χ + r̂ × ∇(xy)
pub fn velocity(at: DVec3) -> DVec3 {
    potential_gradient(at) + at.cross(DVec3::new(at.y, at.x, 0.0))
}

pub fn divergence(at: DVec3) -> f64 {
    EIGENVALUE * potential(at)
}

pub fn vorticity(at: DVec3) -> f64 {
    EIGENVALUE * at.x * at.y
}

/// H = 2 + χ
pub fn thickness(at: DVec3) -> f64 {
    2.0 + potential(at)
}

pub fn sample<L>(points: &Points<L>, value: impl Fn(DVec3) -> f64) -> Array2<f64> {
    Array2::from_shape_vec((points.count(), 1), points.positions().map(value).collect()).unwrap()
}

impl Sphere {
    pub fn cells(&self, value: impl Fn(DVec3) -> f64) -> Array2<f64> {
        sample(&self.mesh.cells.points, value)
    }

    pub fn edges(&self, value: impl Fn(DVec3) -> f64) -> Array2<f64> {
        sample(&self.mesh.edges.points, value)
    }

    pub fn vertices(&self, value: impl Fn(DVec3) -> f64) -> Array2<f64> {
        sample(&self.mesh.vertices.points, value)
    }

    /// The component along n̂.
    pub fn normal(&self, vector: impl Fn(DVec3) -> DVec3) -> Array2<f64> {
        let (centres, edges) = (Vec::from_iter(self.mesh.cells.points.positions()), &self.mesh.edges);
        let components = edges.points.positions().zip(&edges.cells).map(|(at, cells)| {
            let [from, to] = cells.map(|cell| centres[cell.unwrap().index()]);
            vector(at).dot((to - from).normalize())
        });
        Array2::from_shape_vec((edges.points.count(), 1), components.collect()).unwrap()
    }

    /// The component along r̂×n̂.
    pub fn tangential(&self, vector: impl Fn(DVec3) -> DVec3) -> Array2<f64> {
        self.normal(|at| vector(at).cross(at))
    }

    /// One layer with h = H and u = U·n̂.
    pub fn case(&self) -> Case {
        Case::layer(&self.mesh, self.cells(thickness), self.normal(velocity))
    }
}

/// A result's name, the order at which its L2 error must fall, the result, and the exact field.
pub type Comparison = (&'static str, f64, Array2<f64>, Array2<f64>);

#[track_caller]
pub fn assert_all_converge(compare: impl Fn(&Sphere) -> Vec<Comparison>) {
    let levels = SPHERES.each_ref().map(|sphere| (&sphere.mesh, compare(sphere)));
    for (position, &(name, order, ..)) in levels[0].1.iter().enumerate() {
        let errors = levels.each_ref().map(|(mesh, results)| {
            let (.., found, exact) = &results[position];
            Norms::new(mesh, found, exact).mean
        });
        assert_converges(name, &errors, order);
    }
}
