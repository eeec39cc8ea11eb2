//! Running sums in restart files. They are further variables, which a reader that does not know them passes over.

use crate::dimension::{Dimension, SCALAR};
use crate::read::FieldReader;
use crate::{Field, IoDecomposition, NamedPeriod, Result, WriteStream};
use ndarray::Array2;
use std::path::Path;

/// Adds the running sums of all the streams' time means to the restarts among them. The sum of a whole field
/// has so many `terms`.
pub fn add_running_sums(streams: &mut [WriteStream], terms: usize) {
    let mut sums = Vec::new();
    for mean in streams.iter().flat_map(|stream| &stream.contents) {
        if let Some((_, period)) = mean.averaged() {
            sums.extend(period.progress());
            sums.extend((0..if mean.dimensions == SCALAR { 1 } else { terms }).map(|term| mean.running_sum(term)));
        }
    }
    for stream in streams.iter_mut().filter(|stream| stream.is_restart) {
        stream.contents.extend(sums.iter().cloned());
        stream.contents.sort_by(|a, b| a.name.cmp(&b.name));
        stream.contents.dedup_by(|a, b| a.name == b.name);
    }
}

/// The sums in the restart that a job continues from.
pub struct SavedSums(FieldReader);

impl SavedSums {
    pub fn open(path: &Path, decomposition: &IoDecomposition) -> Result<Self> {
        let mut file = FieldReader::open(path, decomposition.clone())?;
        (file.record, file.decomposition.shape) =
            (FieldReader::LAST_RECORD, decomposition.shape.with(Dimension::Scalar, 1));
        Ok(Self(file))
    }

    /// The values of [`NamedPeriod::progress`], if the file has them.
    pub fn progress(&self, period: &NamedPeriod) -> Result<Option<[f64; 3]>> {
        let fields = period.progress();
        let read = |field: &Field| match self.0.reals(&field.name, SCALAR)?[0] {
            value @ 0.0..1e30 => Ok(value),
            value => Err(self.0.error(format!("{} is {value:e}, which is no count or time", field.name))),
        };
        let has_all = fields.iter().all(|field| self.0.has(&field.name));
        has_all.then(|| Ok([read(&fields[0])?, read(&fields[1])?, read(&fields[2])?])).transpose()
    }

    /// The terms that the file has of the running sum of one tracer's part of a `mean`.
    pub fn terms(&self, mean: &Field, tracer: usize) -> Result<Vec<Array2<f64>>> {
        let (rows, width) = mean.part_shape(&self.0.decomposition);
        let read = |term: Field| {
            let values = self.0.reals(&term.name, term.dimensions)?;
            Ok(Array2::from_shape_fn((rows, width), |(row, column)| values[(tracer * rows + row) * width + column]))
        };
        (0..2).map(|term| mean.running_sum(term)).take_while(|term| self.0.has(&term.name)).map(read).collect()
    }
}
