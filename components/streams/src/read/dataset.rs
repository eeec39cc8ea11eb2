//! A file whose variables are checked against the dimensions of the run, and of which a rank reads its own rows.

use super::InputFile;
use crate::cf::{Archive, Axis, Counts, Variable};
use crate::dimension::Dimension;
use crate::field::{mpas_name, with_either_initial};
use crate::{Context, Holding, Result};
use ndarray::{Array1, Array2};
use omega_calendar::{Calendar, Instant, Interval};
use omega_decomp::slabs;
use omega_physics::is_number;
use std::ops::{Deref, Range};

pub(crate) struct Dataset {
    pub archive: Archive,
    /// The lengths that variables must have, and the rows of them that are read.
    pub holding: Holding,
    /// The record that is read. A variable with fewer records gives its last.
    pub record: usize,
}

/// A file's `time` variable.
pub(crate) struct TimeAxis {
    pub origin: Instant,
    pub unit: Interval,
    pub records: Vec<Instant>,
}

impl Deref for Dataset {
    type Target = Archive;

    fn deref(&self) -> &Archive {
        &self.archive
    }
}

impl Dataset {
    pub const LAST_RECORD: usize = usize::MAX;

    pub fn open<'a>(file: impl Into<InputFile<'a>>, holding: impl Into<Holding>) -> Result<Self> {
        let InputFile { path, reading } = file.into();
        let mut archive = Archive::open(path)?;
        reading.restrict(&mut archive);
        Ok(Self { archive, holding: holding.into(), record: 0 })
    }

    pub fn length(&self, dimension: Dimension) -> Result<Option<usize>> {
        let mut found = self.file.dimensions().filter(|axis| Dimension::named(&axis.name()) == Some(dimension));
        let Some(first) = found.next() else { return Ok(None) };
        if let Some(other) = found.find(|other| other.len() != first.len()) {
            let [first, other] = [first, other].map(|axis| format!("{} is {}", axis.name(), axis.len()));
            return Err(self.error(format!("the dimension {first} but {other}")));
        }
        if first.len() == 0 {
            return Err(self.error(format!("the dimension {} is 0", dimension.name())));
        }
        Ok(Some(first.len()))
    }

    pub(super) fn find(&self, name: &str) -> Option<&Variable> {
        let ([_, lower], [level, mpas]) = (with_either_initial(name), with_either_initial(&mpas_name(name)));
        [name, &mpas, &lower, &level].into_iter().find_map(|name| self.named(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub(super) fn needed(&self, name: &str) -> Result<&Variable> {
        self.find(name).ok_or_else(|| {
            let hint = super::mpas_ocean::hint(self, name);
            self.error(format!("no variable {name} (or {}){hint}", mpas_name(name)))
        })
    }

    /// The part of a variable to read: one record of it, if it has a leading time dimension. With it comes the
    /// number of such dimensions.
    fn extents(&self, variable: &Variable, mut expected: &[Dimension]) -> Result<(Vec<Range<usize>>, usize)> {
        let Variable { name, axes: found, .. } = variable;
        // A field of one layer needs no dimension for it.
        if let ([horizontal, Dimension::Layers], Some(last)) = (expected, found.last())
            && self.holding.shape.layers == 1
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
            let found = Vec::from_iter(found.iter().map(|axis| axis.name.as_str())).join(", ");
            let expected = Vec::from_iter(expected.iter().map(|dimension| dimension.name())).join(", ");
            return Err(self.error(format!("{name} has the dimensions ({found}), but needs ([time,] {expected})")));
        }
        let mut extents = Vec::new();
        if let [Axis { length: records, .. }] = *leading {
            let last = records.checked_sub(1).ok_or_else(|| self.error(format!("{name} has no records")))?;
            let record = self.record.min(last);
            extents.push(record..record + 1);
        }
        for (Axis { name: axis, length, .. }, &dimension) in axes.iter().zip(expected) {
            let needed = self.holding.shape.length(dimension);
            if *length != needed {
                return Err(
                    self.error(format!("{name}: the dimension {axis} is {length} here, but {needed} in this run"))
                );
            }
            extents.push(0..needed);
        }
        Ok((extents, leading.len()))
    }

    /// The rows that this rank holds, as they are stored.
    fn values(&self, variable: &Variable, dimensions: &[Dimension]) -> Result<Vec<f64>> {
        if !variable.holds_numbers() {
            return Err(self.error(format!("{} does not hold numbers", variable.name)));
        }
        let (mut extents, records) = self.extents(variable, dimensions)?;
        let held =
            dimensions.iter().enumerate().find_map(|(axis, &dimension)| Some((axis, self.holding.rows(dimension)?)));
        let Some((axis, rows)) = held else { return self.read_packed(variable, &extents) };

        let (width, count) = (self.holding.shape.size(&dimensions[axis + 1..]), rows.all.len());
        let size =
            dimensions.iter().fold(1_usize, |size, &dimension| size.saturating_mul(self.holding.length(dimension)));
        let mut values = Vec::new();
        values.try_reserve_exact(size).context(&self.path, format_args!("cannot read {}", variable.name))?;

        let mut wanted: Vec<_> = rows.all.iter().map(|&row| row as usize).zip(0_usize..).collect();
        wanted.sort_unstable();
        values.resize(size, 0.0);
        let mut rest = &wanted[..];
        for bounds in slabs(self.holding.shape.length(dimensions[axis]), width) {
            let slab = rest.split_off(..rest.partition_point(|&(row, _)| row < bounds.end)).unwrap_or_default();
            if slab.is_empty() {
                continue;
            }
            let span = slab[0].0..slab[slab.len() - 1].0 + 1;
            extents[records + axis] = span.clone();
            let read = self.read_packed(variable, &extents)?;
            for (block, place) in read.chunks(span.len() * width).zip(values.chunks_mut(count * width)) {
                for &(row, position) in slab {
                    place[position * width..][..width].copy_from_slice(&block[(row - span.start) * width..][..width]);
                }
            }
        }
        Ok(values)
    }

    /// Any type may hold them, and padding may hold anything, so it is for the caller to see that they are [`whole`].
    pub fn indices(&self, name: &str, dimensions: &[Dimension]) -> Result<Vec<f64>> {
        let variable = self.needed(name)?;
        let mut values = self.values(variable, dimensions)?;
        self.packing(variable)?.without_markers().unpack(&mut values);
        Ok(values)
    }

    /// Unpacked, in the model's unit and sign, and with [`omega_physics::FILL`] for each that the file marks as missing.
    pub fn reals(&self, name: &str, dimensions: &[Dimension]) -> Result<Vec<f64>> {
        let variable = self.needed(name)?;
        let mut values = self.values(variable, dimensions)?;
        self.packing(variable)?.unpack(&mut values);
        self.convert(variable, &mut values).map(|()| values)
    }

    pub fn vector(&self, name: &str, dimensions: &[Dimension]) -> Result<Array1<f64>> {
        self.reals(name, dimensions).map(Array1::from)
    }

    pub fn matrix(&self, name: &str, dimensions: &[Dimension]) -> Result<Array2<f64>> {
        let size = (self.holding.length(dimensions[0]), self.holding.length(dimensions[1]));
        Array2::from_shape_vec(size, self.reals(name, dimensions)?).context(&self.path, name)
    }

    /// `None` unless the file counts its records in a unit of time since some date.
    pub fn time_axis(&self, calendar: Calendar) -> Result<Option<TimeAxis>> {
        let Some(Counts { variable, unit, seconds, origin: Some(origin) }) = self.counts(calendar)? else {
            return Ok(None);
        };
        let name = variable.text("calendar");
        let origin = match origin {
            Ok((own, origin)) if own == calendar => origin,
            Ok(_) => return Err(self.error(format!("its calendar is {name}, but CalendarType is {calendar}"))),
            Err(problem) => return Err(self.error(problem)),
        };
        let interval = |seconds: f64| {
            Interval::from_seconds(seconds)
                .map_err(|_| self.error(format!("time holds {:e}, which is no time", seconds / unit)))
        };
        let records = seconds.into_iter().map(|seconds| Ok(origin + interval(seconds)?)).collect::<Result<_>>()?;
        Ok(Some(TimeAxis { origin, unit: interval(unit)?, records }))
    }
}

/// The count or index that a value is, if it is one.
#[inline]
pub(super) fn whole(value: f64) -> Option<usize> {
    Some(value as u32).filter(|&number| f64::from(number) == value).map(|number| number as usize)
}

/// For a message.
pub(super) fn describe(value: f64) -> String {
    if value.is_finite() && !is_number(value) { "a fill value".into() } else { value.to_string() }
}
