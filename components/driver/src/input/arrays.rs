//! A rank's rows of an ocean that is given as arrays.

use ndarray::{Array1, Array2};
use omega_mesh::{Id, Mesh};
use omega_physics::{Forcing, Input, Settings, State, Tracer, VerticalGrid, needed_forcing};

/// The `whole` ocean on a part of its mesh, without the forcing that the `settings` leave unused and so unchecked.
pub fn rows_on(mesh: Mesh, whole: &Input, settings: &Settings) -> Input {
    let (Input { vertical, state, forcing, .. }, cells) = (whole, &mesh.cells.points.global);
    let by_cell = |values: &Array1<f64>| Array1::from_iter(cells.iter().map(|cell| values[cell.index()]));
    let restored = settings.restored_tracers();
    let needed = needed_forcing(settings).filter_map(|name| Some((name, by_cell(forcing.fields.get(name)?))));
    let tracer = |tracer: &Tracer| Tracer {
        name: tracer.name.clone(),
        values: columns(&tracer.values, cells),
        restoring_target: tracer.restoring_target.as_ref().filter(|_| restored.contains(&tracer.name)).map(by_cell),
    };
    Input {
        vertical: VerticalGrid {
            wet: cells.iter().map(|cell| vertical.wet[cell.index()].clone()).collect(),
            bottom_depth: by_cell(&vertical.bottom_depth),
            reference_thickness: columns(&vertical.reference_thickness, cells),
            movement_weights: vertical.movement_weights.iter().copied().collect(),
        },
        state: State {
            thickness: columns(&state.thickness, cells),
            velocity: columns(&state.velocity, &mesh.edges.points.global),
            tracers: state.tracers.iter().map(tracer).collect(),
            surface_pressure: by_cell(&state.surface_pressure),
        },
        forcing: Forcing { fields: needed.collect() },
        mesh,
    }
}

/// Each column is contiguous in the result, whatever the order of the `values` in memory.
fn columns<L: Copy>(values: &Array2<f64>, elements: &[Id<L>]) -> Array2<f64> {
    Array2::from_shape_fn((elements.len(), values.ncols()), |(row, layer)| values[[elements[row].index(), layer]])
}
