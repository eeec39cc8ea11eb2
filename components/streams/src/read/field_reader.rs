//! Reads this rank's rows of the fields in a [`Dataset`], and checks them against the dimensions of the run.

use super::InputFile;
use crate::cf::{Axis, Dataset, Packing, Variable};
use crate::dimension::Dimension;
use crate::names::{mpas_name, with_either_initial};
use crate::{Context, IoDecomposition, Result};
use itertools::Itertools;
use ndarray::{Array1, Array2};
use omega_decomp::slabs;
use omega_physics::is_number;
use std::ops::Range;

#[derive(derive_more::Deref)]
pub(crate) struct FieldReader {
    #[deref]
    pub dataset: Dataset,
    /// The lengths that variables must have, and the rows of them that are read.
    pub decomposition: IoDecomposition,
    /// The record that is read. A variable with fewer records gives its last.
    pub record: usize,
}

impl FieldReader {
    pub const LAST_RECORD: usize = usize::MAX;

    pub fn open<'a>(file: impl Into<InputFile<'a>>, decomposition: impl Into<IoDecomposition>) -> Result<Self> {
        let InputFile { path, reading } = file.into();
        let mut dataset = Dataset::open(path)?;
        reading.restrict(&mut dataset);
        Ok(Self { dataset, decomposition: decomposition.into(), record: 0 })
    }

    pub fn length(&self, dimension: Dimension) -> Result<Option<usize>> {
        let mut found = self.dimensions.iter().filter(|axis| Dimension::named(&axis.name) == Some(dimension));
        let Some(first) = found.next() else { return Ok(None) };
        if let Some(other) = found.find(|other| other.length != first.length) {
            let [first, other] = [first, other].map(|axis| format!("{} is {}", axis.name, axis.length));
            refuse!(self, "the dimension {first} but {other}");
        }
        refuse_if!(first.length == 0, self, "the dimension {} is 0", dimension.name());
        Ok(Some(first.length))
    }

    pub(super) fn layers(&self) -> usize {
        self.decomposition.length(Dimension::Layers)
    }

    pub(super) fn find(&self, name: &str) -> Option<&Variable> {
        let ([_, lower], [level, mpas]) = (with_either_initial(name), with_either_initial(&mpas_name(name)));
        [name, &mpas, &lower, &level].into_iter().find_map(|name| self.named(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub(super) fn needed(&self, name: &str) -> Result<&Variable> {
        let Some(variable) = self.find(name) else {
            refuse!(self, "no variable {name} (or {}){}", mpas_name(name), super::mpas_ocean::hint(self, name))
        };
        Ok(variable)
    }

    /// The part of a variable to read: one record of it, if it has a leading time dimension. With it comes the
    /// number of such dimensions.
    fn extents(&self, variable: &Variable, mut expected: &[Dimension]) -> Result<(Vec<Range<usize>>, usize)> {
        let Variable { name, axes: found, .. } = variable;
        // A field of one layer needs no dimension for it.
        if let ([horizontal, Dimension::Layers], Some(last)) = (expected, found.last())
            && self.layers() == 1
            && Dimension::named(&last.name) == Some(*horizontal)
        {
            expected = &expected[..1];
        }
        let (leading, axes) = found.split_at(found.len().saturating_sub(expected.len()));
        let is_misplaced = |axis: &Axis, wanted| Dimension::named(&axis.name).is_some_and(|is| Some(is) != wanted);
        if axes.len() < expected.len()
            || leading.len() > 1
            || leading.iter().any(|axis| is_misplaced(axis, None))
            || axes.iter().zip(expected).any(|(axis, &wanted)| is_misplaced(axis, Some(wanted)))
        {
            let found = found.iter().map(|axis| &axis.name).join(", ");
            let expected = expected.iter().map(|dimension| dimension.name()).join(", ");
            refuse!(self, "{name} has the dimensions ({found}), but needs ([time,] {expected})");
        }
        let mut extents = Vec::new();
        if let [Axis { length: records, .. }] = *leading {
            let last = records.checked_sub(1).ok_or_else(|| self.error(format!("{name} has no records")))?;
            let record = self.record.min(last);
            extents.push(record..record + 1);
        }
        for (Axis { name: axis, length, .. }, &dimension) in axes.iter().zip(expected) {
            let needed = self.decomposition.shape.length(dimension);
            refuse_if!(
                *length != needed,
                self,
                "{name}: the dimension {axis} is {length} here, but {needed} in this run"
            );
            extents.push(0..needed);
        }
        Ok((extents, leading.len()))
    }

    /// The rows that this rank holds, as they are stored.
    fn values(&self, variable: &Variable, dimensions: &[Dimension]) -> Result<Vec<f64>> {
        refuse_if!(!variable.holds_numbers(), self, "{} does not hold numbers", variable.name);
        let (extents, records) = self.extents(variable, dimensions)?;
        let Self { decomposition, .. } = self;
        let held = dimensions.iter().enumerate().find_map(|(axis, &it)| Some((axis, decomposition.rows(it)?)));
        let Some((axis, rows)) = held else { return self.read_packed(variable, &extents) };
        let slab = slabs(usize::MAX, decomposition.shape.size(&dimensions[axis + 1..])).next().unwrap_or_default();
        self.read_packed_rows(variable, &extents, records + axis, rows.all.iter().map(|&row| row as usize), slab.len())
    }

    /// Reads indices of any type. Padding may hold anything, so the caller checks that those in use are [whole numbers](as_index).
    pub fn indices(&self, name: &str, dimensions: &[Dimension]) -> Result<Vec<f64>> {
        let variable = self.needed(name)?;
        let mut values = self.values(variable, dimensions)?;
        // The marker of missing values may be the 0 that means "no neighbour".
        Packing { markers: Vec::new(), valid: None, ..self.packing(variable)? }.unpack(&mut values);
        Ok(values)
    }

    /// Reads values in the model's unit and sign, with [`omega_physics::FILL`] for those that are marked as missing.
    pub fn reals(&self, name: &str, dimensions: &[Dimension]) -> Result<Vec<f64>> {
        let variable = self.needed(name)?;
        let mut values = self.values(variable, dimensions)?;
        self.packing(variable)?.unpack(&mut values);
        self.convert(variable, &mut values).map(|()| values)
    }

    pub fn vector(&self, name: &str, dimensions: &[Dimension]) -> Result<Array1<f64>> {
        self.reals(name, dimensions).map(Array1::from)
    }

    /// As [`Self::vector`], with the `default` throughout if the file lacks the variable.
    pub fn vector_or(&self, name: &str, dimensions: &[Dimension], default: f64) -> Result<Array1<f64>> {
        let length = self.decomposition.length(dimensions[0]);
        if self.has(name) { self.vector(name, dimensions) } else { Ok(Array1::from_elem(length, default)) }
    }

    pub fn matrix(&self, name: &str, dimensions: &[Dimension]) -> Result<Array2<f64>> {
        let size = (self.decomposition.length(dimensions[0]), self.decomposition.length(dimensions[1]));
        Array2::from_shape_vec(size, self.reals(name, dimensions)?).context(self.path(), name)
    }
}

/// The count or index that a value is, if it is one.
#[inline]
pub(super) fn as_index(value: f64) -> Option<usize> {
    Some(value as u32).filter(|&number| f64::from(number) == value).map(|number| number as usize)
}

/// The text of a value in a message.
pub(super) fn describe(value: f64) -> String {
    if value.is_finite() && !is_number(value) { "a fill value".into() } else { value.to_string() }
}
