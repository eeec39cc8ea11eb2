//! Analytic oceans: each makes a model's [`Input`](omega_physics::Input) from a few numbers, with no file.

#![forbid(unsafe_code)]

mod global;
mod hydrostatic;
mod idealised;
mod irregular;
mod layer;
mod workload;

pub use global::{Climatology, GlobalOcean, Profiles, layer_bottoms, on_cells};
pub use hydrostatic::pseudo_thickness_under;
pub use idealised::{
    Coordinate, Gradient, Idealised, Kind, PASCALS_PER_METRE, Parameters, SINGLE_COLUMN_EOS, exact, sphere_spacing,
};
pub use workload::{Workload, WorkloadOcean};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Mesh(#[from] omega_mesh::Error),
    #[error("the number of layers is {layers}, but must be from 1 to {most}")]
    Layers { layers: usize, most: usize },
    #[error("its stratification needs a density that depends on the temperature; see Eos")]
    Unstratified,
    #[error("it has no value at {latitude:.1}° N, {longitude:.1}° E, where the mesh has a cell")]
    Uncovered { latitude: f64, longitude: f64 },
}

/// A field by element and layer, from what varies only horizontally and what varies only with depth.
fn field<Column: Copy, Layer: Copy>(
    columns: &[Column],
    layers: &[Layer],
    value: impl Fn(Column, Layer) -> f64,
) -> ndarray::Array2<f64> {
    ndarray::Array2::from_shape_fn((columns.len(), layers.len()), |(row, layer)| value(columns[row], layers[layer]))
}

/// A tracer whose restoring target is its initial top layer.
fn restored(name: &str, values: ndarray::Array2<f64>) -> omega_physics::Tracer {
    omega_physics::Tracer { name: name.into(), restoring_target: Some(values.column(0).to_owned()), values }
}
