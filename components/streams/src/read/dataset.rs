//! An open NetCDF file, whose variables are checked against the dimensions of the run.

use super::Packing;
use crate::dimension::Dimension;
use crate::field::{mpas_name, with_either_initial};
use crate::{Context, Error, Holding, Result, classic, hdf5};
use ndarray::{Array1, Array2};
use netcdf::types::NcVariableType;
use netcdf::{AttributeValue, Extent, Variable};
use omega_calendar::{Calendar, Instant, Interval, Unit};
use omega_decomp::slabs;
use omega_physics::is_number;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// All that the library says of a NetCDF-4 file that is cut short or damaged.
const HDF5_ERRORS: [i32; 2] = [netcdf_sys::NC_EHDFERR, netcdf_sys::NC_EATTMETA];

pub(crate) struct Dataset {
    pub file: netcdf::File,
    pub path: PathBuf,
    /// The lengths that variables must have, and the rows of them that are read.
    pub holding: Holding,
    /// Whether a variable with several records gives its last one, or its first.
    pub last_record: bool,
}

/// A file's `time` variable.
pub(crate) struct TimeAxis {
    pub origin: Instant,
    pub unit: Interval,
    pub records: Vec<Instant>,
}

impl Dataset {
    pub fn open(path: &Path, holding: impl Into<Holding>) -> Result<Self> {
        let is_classic = check_length(path)?;
        // The library takes a path that looks like a URL for one; an absolute path never does.
        let absolute = path.canonicalize().context(path, "cannot read")?;
        hdf5::silence();
        let metadata = if is_classic { Ok(()) } else { hdf5::read_metadata(&absolute) };
        let file = match metadata.and_then(|()| netcdf::open(absolute)) {
            Err(netcdf::Error::Netcdf(code)) if HDF5_ERRORS.contains(&code) => {
                return Err(Error::new(path, "HDF5 cannot open the file: it is truncated, damaged or being written"));
            }
            Err(netcdf::Error::Netcdf(netcdf_sys::NC_ENOTNC)) => {
                let hint = match path.extension().and_then(|ending| ending.to_str()) {
                    Some("gz" | "zip" | "bz2" | "xz" | "tar" | "tgz") => "; unpack it first",
                    Some("tif" | "tiff" | "asc") => "; download the NetCDF form of these data",
                    _ => "",
                };
                return Err(Error::new(path, format!("not a NetCDF file{hint}")));
            }
            file => file.context(path, "cannot read as NetCDF")?,
        };
        Ok(Self { file, path: path.to_owned(), holding: holding.into(), last_record: false })
    }

    pub fn error(&self, problem: impl Display) -> Error {
        Error::new(&self.path, problem)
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
        self.require_at_most(dimension.name(), first.len(), dimension.longest()).map(|()| Some(first.len()))
    }

    /// A small NetCDF-4 file can promise any length.
    pub fn require_at_most(&self, dimension: &str, length: usize, most: usize) -> Result {
        if length > most {
            return Err(self.error(format!("the dimension {dimension} is {length}, but may be at most {most}")));
        }
        Ok(())
    }

    /// The first of these global attributes that the file has.
    fn attribute(&self, names: &[&str]) -> Result<Option<AttributeValue>> {
        let attribute = names.iter().find_map(|name| self.file.attribute(name));
        attribute.map(|attribute| attribute.value().context(&self.path, names[0])).transpose()
    }

    pub fn text_attribute(&self, names: &[&str]) -> Result<Option<String>> {
        let not_text = || self.error(format!("the attribute {} is not text", names.join(" or ")));
        self.attribute(names)?.map(|value| text(value).ok_or_else(not_text)).transpose()
    }

    pub fn real_attribute(&self, names: &[&str]) -> Result<Option<f64>> {
        let not_real = |_| self.error(format!("the attribute {} is not a number", names.join(" or ")));
        self.attribute(names)?.map(|value| value.try_into().map_err(not_real)).transpose()
    }

    pub(super) fn find(&self, name: &str) -> Option<Variable<'_>> {
        let ([_, lower], [level, mpas]) = (with_either_initial(name), with_either_initial(&mpas_name(name)));
        [name, &mpas, &lower, &level].into_iter().find_map(|name| self.file.variable(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn variable(&self, name: &str) -> Result<Variable<'_>> {
        self.find(name).ok_or_else(|| {
            let hint = super::mpas_ocean::hint(self, name);
            self.error(format!("no variable {name} (or {}){hint}", mpas_name(name)))
        })
    }

    /// The part of a variable to read: one record of it, if it has a leading time dimension.
    fn extents(&self, variable: &Variable, mut expected: &[Dimension]) -> Result<Vec<Extent>> {
        let name = variable.name();
        let found: Vec<(String, usize)> = variable.dimensions().iter().map(|axis| (axis.name(), axis.len())).collect();
        // A field of one layer needs no dimension for it.
        if let ([horizontal, Dimension::Layers], Some((last, _))) = (expected, found.last())
            && self.holding.shape.layers == 1
            && Dimension::named(last) == Some(*horizontal)
        {
            expected = &expected[..1];
        }
        let (leading, axes) = found.split_at(found.len().saturating_sub(expected.len()));
        let is_misplaced =
            |(name, _): &(String, usize), wanted| Dimension::named(name).is_some_and(|is| Some(is) != wanted);
        if axes.len() < expected.len()
            || leading.len() > 1
            || leading.iter().any(|axis| is_misplaced(axis, None))
            || axes.iter().zip(expected).any(|(axis, &wanted)| is_misplaced(axis, Some(wanted)))
        {
            let found = Vec::from_iter(found.iter().map(|(name, _)| name.as_str())).join(", ");
            let expected = Vec::from_iter(expected.iter().map(|dimension| dimension.name())).join(", ");
            return Err(self.error(format!("{name} has the dimensions ({found}), but needs ([time,] {expected})")));
        }
        let mut extents = Vec::new();
        if let [(_, records)] = *leading {
            let last = records.checked_sub(1).ok_or_else(|| self.error(format!("{name} has no records")))?;
            extents.push(Extent::Index(if self.last_record { last } else { 0 }));
        }
        for ((axis, length), &dimension) in axes.iter().zip(expected) {
            let needed = self.holding.shape.length(dimension);
            if *length != needed {
                return Err(
                    self.error(format!("{name}: the dimension {axis} is {length} here, but {needed} in this run"))
                );
            }
            extents.push((0..needed).into());
        }
        Ok(extents)
    }

    /// The rows that this rank holds, as they are stored.
    fn values(&self, variable: &Variable, dimensions: &[Dimension]) -> Result<Vec<f64>> {
        if !matches!(variable.vartype(), NcVariableType::Int(_) | NcVariableType::Float(_)) {
            return Err(self.error(format!("{} does not hold numbers", variable.name())));
        }
        let mut extents = self.extents(variable, dimensions)?;
        // A compressed or damaged file can promise more than any memory holds, and `get_values` would abort.
        let size =
            dimensions.iter().fold(1_usize, |size, &dimension| size.saturating_mul(self.holding.length(dimension)));
        let (action, mut values) = (format!("cannot read {}", variable.name()), Vec::new());
        values.try_reserve_exact(size).context(&self.path, &action)?;
        let held =
            dimensions.iter().enumerate().find_map(|(axis, &dimension)| Some((axis, self.holding.rows(dimension)?)));
        let Some((axis, rows)) = held else { return variable.get_values(extents).context(&self.path, action) };

        let (width, count) = (self.holding.shape.size(&dimensions[axis + 1..]), rows.all.len());
        let records = usize::from(matches!(extents[0], Extent::Index(_)));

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
            extents[records + axis] = span.clone().into();
            let read: Vec<f64> = variable.get_values(&extents[..]).context(&self.path, &action)?;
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
        let variable = self.variable(name)?;
        let mut values = self.values(&variable, dimensions)?;
        Packing::of(self, &variable)?.without_markers().unpack(&mut values);
        Ok(values)
    }

    /// Unpacked, and with [`omega_physics::FILL`] for each that the file marks as missing.
    pub fn reals(&self, name: &str, dimensions: &[Dimension]) -> Result<Vec<f64>> {
        let variable = self.variable(name)?;
        let mut values = self.values(&variable, dimensions)?;
        Packing::of(self, &variable)?.unpack(&mut values);
        Ok(values)
    }

    pub fn vector(&self, name: &str, dimensions: &[Dimension]) -> Result<Array1<f64>> {
        self.reals(name, dimensions).map(Array1::from)
    }

    pub fn matrix(&self, name: &str, dimensions: &[Dimension]) -> Result<Array2<f64>> {
        let size = (self.holding.length(dimensions[0]), self.holding.length(dimensions[1]));
        Array2::from_shape_vec(size, self.reals(name, dimensions)?).context(&self.path, name)
    }

    /// `None` unless the file has a variable `time` in seconds, minutes, hours or days since some date.
    pub fn time_axis(&self, calendar: Calendar) -> Result<Option<TimeAxis>> {
        let Some(variable) = self.file.variable("time") else { return Ok(None) };
        let attribute = |name| variable.attribute_value(name)?.ok().and_then(text);
        let counted = |name| {
            let units = attribute(name)?;
            let (unit, origin) = units.split_once(" since ")?;
            Some((Unit::named(unit)?.length()?, calendar.parse(origin), units))
        };
        let Some((unit, origin, units)) = counted("units").or_else(|| counted("Units")) else { return Ok(None) };
        if let Some(other) = attribute("calendar").filter(|name| !calendar.answers_to(name)) {
            return Err(self.error(format!("its calendar is {other}, but CalendarType is {calendar}")));
        }
        let origin = origin.context(&self.path, format_args!("time:units is \"{units}\""))?;
        omega_mesh::require_memory("time", 64.0 * variable.len() as f64).context(&self.path, "cannot read time")?;
        let mut counts: Vec<f64> = variable.get_values(..).context(&self.path, "cannot read time")?;
        Packing::of(self, &variable)?.unpack(&mut counts);
        // A count of days is exact only to its last bit, which in the year 2000 is 10 µs.
        let seconds =
            |count: f64| if unit == Interval::SECOND { count } else { (1e3 * count * unit.seconds()).round() / 1e3 };
        let record = |count| match Interval::from_seconds(seconds(count)) {
            Ok(elapsed) => Ok(origin + elapsed),
            Err(_) => Err(self.error(format!("time holds {count:e}, which is no time"))),
        };
        Ok(Some(TimeAxis { origin, unit, records: counts.into_iter().map(record).collect::<Result<_>>()? }))
    }
}

/// The count or index that a value is, if it is one.
pub(super) fn whole(value: f64) -> Option<usize> {
    Some(value as u32).filter(|&number| f64::from(number) == value).map(|number| number as usize)
}

/// For a message.
pub(super) fn describe(value: f64) -> String {
    if value.is_finite() && !is_number(value) { "a fill value".into() } else { value.to_string() }
}

/// Without the blanks and nulls that Fortran and C leave at its end.
pub(crate) fn text(value: AttributeValue) -> Option<String> {
    let text = match value {
        AttributeValue::Str(text) => text,
        AttributeValue::Strs(mut texts) if texts.len() == 1 => texts.remove(0),
        _ => return None,
    };
    Some(text.trim_matches([' ', '\0']).to_owned())
}

/// Returns whether the file has one of the classic formats.
fn check_length(path: &Path) -> Result<bool> {
    let metadata = fs::metadata(path).context(path, "cannot read")?;
    if !metadata.is_file() {
        return Err(Error::new(path, "cannot read: not a regular file"));
    }
    let length = metadata.len();
    match classic::extent(&File::open(path).context(path, "cannot read")?) {
        Ok(Some(extent)) if length < extent.whole => {
            Err(Error::new(path, format!("the file is truncated: it has {length} of {} bytes", extent.whole)))
        }
        Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
            Err(Error::new(path, format!("the file is truncated: it ends in its header, after {length} bytes")))
        }
        other => other.map(|extent| extent.is_some()).context(path, "cannot read"),
    }
}
