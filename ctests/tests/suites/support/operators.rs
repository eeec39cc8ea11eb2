//! The model's horizontal operators, applied to given fields.

use super::case::Case;
use super::spaces::On;
use exec_space::{At, Field, Precision, kernel};
use ndarray::{Array2, Axis};
use omega_mesh::{Cell, Edge, Mesh, Vertex};
use omega_physics::Interpolation;
use omega_physics::grid::Grid;

/// The discrete operators applied to a scalar φ on cells and a vector's normal components F on edges.
pub struct Operators {
    pub divergence: Array2<f64>,
    pub curl: Array2<f64>,
    pub gradient: Array2<f64>,
    pub tangential: Array2<f64>,
    pub mean: Array2<f64>,
    pub isotropic: Array2<f64>,
}

#[kernel]
fn on_cells(c: At<Cell>, grid: &Grid, vector: &Field<Edge>, divergence: &mut Field<Cell>) {
    divergence.set(c, grid.div(vector, c));
}

#[kernel]
fn on_vertices(v: At<Vertex>, grid: &Grid, vector: &Field<Edge>, curl: &mut Field<Vertex>) {
    curl.set(v, grid.curl(vector, v));
}

#[kernel]
fn on_edges(e: At<Edge>, grid: &Grid, scalar: &Field<Cell>, vector: &Field<Edge>, results: &mut [Field<Edge>]) {
    for (result, value) in
        results.each().iter().zip([grid.grad(scalar, e), grid.tangential(vector, e), grid.mean(scalar, e)])
    {
        result.set(e, value);
    }
}

impl Operators {
    pub fn apply(on: On, mesh: &Mesh, scalar: &Array2<f64>, vector: &Array2<f64>) -> Self {
        let vertical = Case::at_rest(mesh.clone(), 1, 1.0).input.vertical;
        let [divergence, curl, gradient, tangential, mean] = on.agree(Precision::F64, |mut space| {
            let grid = Grid::new(&space, mesh, &vertical, &Default::default()).unwrap();
            let Grid { cells, edges, vertices, .. } = &grid;
            let scalar = cells.upload(&space, "scalar", scalar.view()).unwrap();
            let vector = edges.upload(&space, "vector", vector.view()).unwrap();
            let divergence = cells.zeros(&space, "divergence").unwrap();
            let curl = vertices.zeros(&space, "curl").unwrap();
            let results = [(); 3].map(|()| edges.zeros(&space, "result").unwrap());
            space.parallel_for(&cells.domain, on_cells(&grid, &vector, &divergence)).unwrap();
            space.parallel_for(&vertices.domain, on_vertices(&grid, &vector, &curl)).unwrap();
            space.parallel_for(&edges.domain, on_edges(&grid, &scalar, &vector, &results)).unwrap();
            let [gradient, tangential, mean] = results.map(|field| edges.download(&space, &field, (0.0, 0)));
            let divergence = cells.download(&space, &divergence, (0.0, 0));
            [divergence, vertices.download(&space, &curl, (0.0, 0)), gradient, tangential, mean].map(Result::unwrap)
        });
        let values = scalar.index_axis(Axis(1), 0).to_owned();
        let isotropic = Array2::from_shape_fn(mean.dim(), |(edge, _)| {
            Interpolation::Isotropic
                .shares(mesh, &vertical, edge)
                .map(|(cell, share)| share * values[cell.index()])
                .sum()
        });
        Self { divergence, curl, gradient, tangential, mean, isotropic }
    }
}
