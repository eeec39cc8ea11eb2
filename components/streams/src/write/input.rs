//! Files for a run to start from, laid out as Polaris lays them out for Omega.

use super::attributes::describe;
use super::layout::{close, variable};
use crate::dimension::{Dimension, Shape};
use crate::drafts::Draft;
use crate::field::{Field, Source, Values};
use crate::{Context, ReadStream, Result};
use omega_physics::{Input, Quantity};

/// Writes what `stream` is to read: fields of the vertical grid, the state or the forcing. The tracers of `input` are
/// those of the run, in its order. It replaces any file that is there.
pub fn write_input(stream: &ReadStream, input: &Input) -> Result {
    let (path, shape) = (&stream.path, Shape::new(&input.mesh, input.vertical.layers(), input.state.tracers.len()));
    let has_time =
        |field: &Field| !field.groups.iter().any(|group| group == "InitVertCoord") && field.name != "SurfacePressure";
    let draft = Draft::new(path).context(path, "cannot write")?;
    let write = || {
        crate::hdf5::silence();
        let mut file = netcdf::create_with(draft.path(), netcdf::Options::_64BIT_DATA)?;
        let is_used = |dimension: &Dimension| stream.contents.iter().any(|field| field.dimensions.contains(dimension));
        for dimension in Dimension::ALL.into_iter().filter(is_used) {
            file.add_dimension(dimension.name(), shape.length(dimension))?;
        }
        if stream.contents.iter().any(has_time) {
            file.add_dimension("time", 1)?;
        }
        for field in &stream.contents {
            let time = has_time(field).then_some("time");
            let dimensions = Vec::from_iter(time.into_iter().chain(field.dimensions.iter().map(|axis| axis.name())));
            let mut variable = match field.values {
                Values::Integer => file.add_variable::<i32>(&field.name, &dimensions)?,
                _ => file.add_variable::<f64>(&field.name, &dimensions)?,
            };
            describe(&mut variable, field)?;
        }
        file.enddef()?;
        for field in &stream.contents {
            variable(&mut file, &field.name)?.put_values(&values(field, input), ..)?;
        }
        close(file)
    };
    write().context(path, "cannot write")?;
    crate::classic::trim(draft.path()).context(path, "cannot write")?;
    draft.publish().context(path, "cannot write")
}

fn values(field: &Field, input: &Input) -> Vec<f64> {
    let (state, flat) = (&input.state, |array: &ndarray::Array2<f64>| Vec::from_iter(array.iter().copied()));
    match field.source {
        // The integers are layers, which count from 1 on input.
        Source::Input(values) if field.values == Values::Integer => {
            values(input).iter().map(|layer| layer + 1.0).collect()
        }
        Source::Input(values) => values(input),
        Source::InputByTracer(values) => state.tracers.iter().filter_map(values).flatten().collect(),
        Source::Model(Quantity::PseudoThickness) => flat(&state.thickness),
        Source::Model(Quantity::NormalVelocity) => flat(&state.velocity),
        // The library refuses a field that the input lacks, for having no values.
        _ => state.tracer_position(&field.name).map(|tracer| flat(&state.tracers[tracer].values)).unwrap_or_default(),
    }
}
