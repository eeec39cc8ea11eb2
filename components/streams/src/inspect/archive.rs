//! An open file, of which nothing is assumed.

use super::{Role, Storage, Variable};
use crate::dimension::Dimension;
use crate::read::{Dataset, Packing};
use crate::{Context, Error, Result, SIMULATION_TIME, Shape};
use netcdf::Extent;
use omega_physics::FILL;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

/// The most values in one read of scattered rows.
const SLAB: usize = 1 << 22;
const MOST_RECORDS: usize = 100_000_000;

pub struct Archive {
    pub(super) dataset: Dataset,
    pub variables: Vec<Variable>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let dataset = Dataset::open(path, Shape::default())?;
        for axis in dataset.file.dimensions() {
            let other = if Role::of(&axis) == Role::Time { MOST_RECORDS } else { usize::MAX };
            dataset.require_at_most(
                &axis.name(),
                axis.len(),
                Dimension::named(&axis.name()).map_or(other, Dimension::longest),
            )?;
        }
        let variables = dataset.file.variables().map(|variable| Variable::of(&variable)).collect();
        Ok(Self { dataset, variables })
    }

    pub fn path(&self) -> &Path {
        &self.dataset.path
    }

    pub fn error(&self, problem: impl Display) -> Error {
        self.dataset.error(problem)
    }

    /// A global attribute, if it is text.
    pub fn attribute(&self, name: &str) -> Option<String> {
        self.dataset.text_attribute(&[name]).ok().flatten()
    }

    /// Whether a stream wrote it, in this model or in Omega.
    pub fn is_output(&self) -> bool {
        self.attribute(SIMULATION_TIME).is_some()
    }

    /// Omega's restarts have no mark but their name and, with RungeKutta4, two fields.
    pub fn is_restart(&self) -> bool {
        let name = self.path().file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        self.dataset.file.attribute(crate::RESTART_VERSION.0).is_some()
            || self.variable("NormalVelocityProvisDefault").is_some()
            || name.contains("restart")
    }

    pub fn length(&self, role: Role) -> Option<usize> {
        self.dataset.file.dimensions().find(|dimension| Role::of(dimension) == role).map(|dimension| dimension.len())
    }

    /// The one with Omega's `name`, in any letter case or as MPAS-Ocean has it, or else a time mean of that.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        let matches = self.variables.iter().filter_map(|variable| Some((variable.remoteness(name)?, variable)));
        matches.min_by_key(|&(remoteness, _)| remoteness).map(|(_, variable)| variable)
    }

    pub fn required(&self, name: &str) -> Result<&Variable> {
        self.variable(name).ok_or_else(|| self.error(format!("no variable {name}")))
    }

    fn stored(&self, variable: &Variable) -> Result<netcdf::Variable<'_>> {
        let name = &variable.name;
        self.dataset.file.variable(name).ok_or_else(|| self.error(format!("no variable {name}")))
    }

    /// One range of each axis, in the file's order. Values are unpacked, and missing ones are [`FILL`].
    pub fn read(&self, variable: &Variable, ranges: &[Range<usize>]) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        self.read_into(variable, ranges, &mut values).map(|()| values)
    }

    pub(super) fn read_into(&self, variable: &Variable, ranges: &[Range<usize>], values: &mut Vec<f64>) -> Result {
        let (stored, action) = (self.stored(variable)?, format_args!("cannot read {}", variable.name));
        let size = ranges.iter().map(Range::len).fold(1, usize::saturating_mul);
        values.try_reserve_exact(size.saturating_sub(values.len())).context(self.path(), action)?;
        values.resize(size, FILL);
        let extents = Vec::from_iter(ranges.iter().cloned().map(Extent::from));
        if size == 0 {
            return Ok(());
        } else if variable.storage == Storage::Characters {
            *values = stored.get_raw_values(extents).context(self.path(), action)?.into_iter().map(f64::from).collect();
            return Ok(());
        }
        stored.get_values_into(values, extents).context(self.path(), action)?;
        let packing = Packing::of(&self.dataset, &stored)?;
        packing.unpack(values);
        if packing.marks_with_nan() {
            values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = FILL);
        }
        Ok(())
    }

    /// The length of a NetCDF-4 chunk along an axis. A compressed one is unpacked whole, however little is read.
    pub(super) fn chunk_length(&self, variable: &Variable, axis: usize) -> Option<usize> {
        self.stored(variable).ok()?.chunking().ok()??.get(axis).copied()
    }

    pub fn read_whole(&self, variable: &Variable) -> Result<Vec<f64>> {
        self.read(variable, &Vec::from_iter(variable.axes.iter().map(|axis| 0..axis.length)))
    }

    /// As [`Self::read`], but along the horizontal axis it takes `rows`, in their order. Any axes before that one
    /// must be given a single index.
    pub fn read_rows(&self, variable: &Variable, ranges: &[Range<usize>], rows: &[usize]) -> Result<Vec<f64>> {
        let axis = variable.axes.iter().position(|axis| Some(axis.role) == variable.place());
        let axis = axis.ok_or_else(|| self.error(format!("{} is not on the mesh", variable.name)))?;
        let width: usize = ranges[axis + 1..].iter().map(Range::len).product();
        let chunk = self.chunk_length(variable, axis).unwrap_or(16).min(SLAB / width.max(1)).max(1);
        let mut wanted = Vec::from_iter(rows.iter().copied().zip(0..));
        wanted.sort_unstable();
        let (mut ranges, mut values) = (ranges.to_vec(), vec![FILL; rows.len() * width]);
        for group in wanted.chunk_by(|a, b| a.0 / chunk == b.0 / chunk) {
            ranges[axis] = group[0].0..group[group.len() - 1].0 + 1;
            let slab = self.read(variable, &ranges)?;
            for &(row, position) in group {
                values[position * width..][..width].copy_from_slice(&slab[(row - group[0].0) * width..][..width]);
            }
        }
        Ok(values)
    }
}
