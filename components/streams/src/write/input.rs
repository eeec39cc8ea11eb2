//! Files for a run to start from, laid out as Polaris lays them out for Omega.

use super::{Header, Naming, Writer};
use crate::cf::Axis;
use crate::dimension::{Dimension, Shape};
use crate::field::{Field, Source, Values};
use crate::names::TIME;
use crate::{Encoding, Format, Precision, ReadStream, Result};
use omega_physics::{Input, Quantity};

/// Writes what `stream` is to read: fields of the vertical grid, the state or the forcing. The tracers of `input` are
/// those of the run, in its order. It replaces any file that is there.
pub fn write_input(stream: &ReadStream, input: &Input) -> Result {
    let shape = Shape::new(&input.mesh, input.vertical.layers(), input.state.tracers.len());
    let is_used = |dimension: &Dimension| stream.contents.iter().any(|field| field.dimensions.contains(dimension));
    let encoding = Encoding { format: Format::Cdf5, precision: Precision::Double };
    let mut header = Header::new(encoding, Naming::Omega, shape, is_used);
    for field in &stream.contents {
        let time = (!field.is_in("InitVertCoord") && field.name != "SurfacePressure").then(|| Axis::new(TIME, 1));
        time.iter().for_each(|time| header.add_dimension(time.clone()));
        header.add_field(field, time);
    }
    Writer::publish(&stream.path, &header, |file| {
        let mut variables = header.variables.iter().zip(&stream.contents);
        variables.try_for_each(|(variable, field)| file.put(variable, &variable.extents(), &values(field, input)))
    })
}

fn values(field: &Field, input: &Input) -> Vec<f64> {
    let (state, flat) = (&input.state, |array: &ndarray::Array2<f64>| Vec::from_iter(array.iter().copied()));
    match field.source {
        // The integers are layers, which count from 1 on input.
        Source::Input(values) if field.values == Values::Integer => {
            values(input).iter().map(|layer| layer + 1.0).collect()
        }
        Source::Input(values) => values(input),
        Source::Forcing => input.forcing_or_zeros(&field.name),
        Source::InputByTracer(values) => state.tracers.iter().filter_map(values).flatten().collect(),
        Source::Model(Quantity::PseudoThickness) => flat(&state.thickness),
        Source::Model(Quantity::NormalVelocity) => flat(&state.velocity),
        // The library refuses a field that the input lacks, for having no values.
        _ => state.tracer_position(&field.name).map(|tracer| flat(&state.tracers[tracer].values)).unwrap_or_default(),
    }
}
