//! Writes values into a new file, or into the next record of an old one.

use super::Header;
use crate::cf::{Dataset, Variable, blocks};
use crate::commit::{NO_RUN, PendingRecord, TempFile};
use crate::formats::{classic, hdf5};
use crate::names::{SIMULATION_TIME, TIME, TIME_BOUNDS};
use crate::{Context, Format, Result};
use netcdf::types::FloatType::{F32, F64};
use netcdf::types::IntType::I64;
use netcdf::types::NcVariableType::{self, Char, Float, Int};
use netcdf::{FileMut, NcTypeDescriptor, Options};
use std::ops::Range;
use std::path::Path;

/// The result of a write, which does not name its file yet.
pub type NcResult = netcdf::Result<()>;

/// The most values that a copy holds in memory.
const COPY_BLOCK: usize = 1 << 20;

/// An open file. Each function that opens one passes it to `fill`, and then closes it.
pub enum Writer<'a> {
    Library(&'a mut FileMut),
    /// The next record of a classic file, and a buffer for the bytes of each write.
    Classic(&'a PendingRecord, Vec<u8>),
}

/// A letter of a text such as `xtime`.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct NcChar(u8);

// SAFETY: it is one byte, as NetCDF's character is.
#[allow(unsafe_code)]
unsafe impl NcTypeDescriptor for NcChar {
    fn type_descriptor() -> NcVariableType {
        Char
    }
}

impl Writer<'_> {
    /// Writes a new file that belongs to no run, and commits it in the place of any file at `path`.
    pub fn publish(path: &Path, header: &Header, fill: impl FnOnce(&mut Writer) -> NcResult) -> Result {
        let temporary = TempFile::new(NO_RUN, path).context(path, "cannot write")?;
        Self::create(&temporary, header, fill).context(path, "cannot write")?;
        temporary.commit().context(path, "cannot write")
    }

    pub fn create(temporary: &TempFile, header: &Header, fill: impl FnOnce(&mut Writer) -> NcResult) -> NcResult {
        hdf5::silence();
        let complete = |mut file| fill(&mut Writer::Library(&mut file)).and_then(|()| close(file));
        define(temporary.path(), header).and_then(complete).map_err(hdf5::with_cause)?;
        classic::trim(temporary.path()).map_err(failure)
    }

    /// Adds records to a NetCDF-4 file in place, and sets its `SimulationTime` to `stamp`.
    pub fn append_netcdf4(path: &Path, stamp: &str, fill: impl FnOnce(&mut Writer) -> NcResult) -> NcResult {
        hdf5::silence();
        let append = || {
            let mut file = netcdf::append(path)?;
            fill(&mut Writer::Library(&mut file))?;
            file.add_attribute(SIMULATION_TIME, stamp)?;
            close(file)
        };
        hdf5::without_leak(append).map_err(hdf5::with_cause)
    }

    /// Fills the next record of a classic file, and commits it with `stamp` as the file's `SimulationTime`.
    pub fn append_classic(record: PendingRecord, stamp: &str, fill: impl FnOnce(&mut Writer) -> NcResult) -> NcResult {
        if let Err(fault) = fill(&mut Writer::Classic(&record, Vec::new())) {
            record.abort();
            return Err(fault);
        }
        record.commit(stamp).map_err(failure)
    }

    /// About how many values one [`Self::put`] should have. Few enough stay in the cache from their check to their
    /// copy, but HDF5 is fastest with whole chunks.
    pub fn best_size(&self) -> usize {
        if matches!(self, Self::Classic(..)) { 1 << 16 } else { usize::MAX }
    }

    /// Writes one range of each axis. In a classic record the values must be contiguous.
    pub fn put(&mut self, variable: &Variable, ranges: &[Range<usize>], values: &[f64]) -> NcResult {
        let Variable { name, kind, axes, .. } = variable;
        match self {
            Self::Library(file) => {
                let mut stored = file.variable_mut(name).ok_or_else(|| netcdf::Error::NotFound(name.clone()))?;
                let each = values.iter().copied();
                match kind {
                    // The library would refuse a value beyond the range of f32, as unused entries of a mesh may hold.
                    Float(F32) => stored.put_values(&Vec::from_iter(each.map(|value| value as f32)), ranges),
                    Int(I64) => stored.put_values(&Vec::from_iter(each.map(|value| value as i64)), ranges),
                    Char => stored.put_values(&Vec::from_iter(each.map(|code| NcChar(code as u8))), ranges),
                    _ => stored.put_values(values, ranges),
                }
            }
            Self::Classic(record, buffer) => {
                match kind {
                    Float(F64) => encode(values, buffer, f64::to_be_bytes),
                    Float(F32) => encode(values, buffer, |x| (x as f32).to_be_bytes()),
                    _ => encode(values, buffer, |x| (x as i32).to_be_bytes()),
                }
                let first = axes.iter().zip(ranges).skip(1).fold(0, |at, (axis, range)| at * axis.length + range.start);
                record.write(name, first * kind.size(), buffer).map_err(failure)
            }
        }
    }

    /// Copies these `ranges` of the variable `from` in another file, as they are stored.
    pub fn copy(&mut self, to: &Variable, ranges: &[Range<usize>], source: &Dataset, from: &Variable) -> NcResult {
        blocks(ranges, COPY_BLOCK)
            .try_for_each(|block| self.put(to, &block, &source.read_packed(from, &block).map_err(failure)?))
    }
}

fn define(path: &Path, header: &Header) -> netcdf::Result<FileMut> {
    let options = match header.encoding.format {
        Format::Cdf1 => Options::empty(),
        Format::Cdf5 => Options::_64BIT_DATA,
        Format::NetCdf4 | Format::Compressed => Options::NETCDF4,
    };
    let mut file = netcdf::create_with(path, options)?;
    for axis in &header.dimensions {
        file.add_dimension(&axis.name, axis.length)?;
    }
    for Variable { name, kind, axes, attributes, .. } in &header.variables {
        let mut stored = file.add_variable_with_type(name, &Vec::from_iter(axes.iter().map(|it| &*it.name)), kind)?;
        if header.encoding.format == Format::Compressed && name != TIME && name != TIME_BOUNDS {
            stored.set_compression(1, true)?;
        }
        attributes.iter().try_for_each(|(name, value)| stored.put_attribute(name, value.clone()).map(drop))?;
    }
    header.attributes.iter().try_for_each(|(name, value)| file.add_attribute(name, value.clone()).map(drop))?;
    file.enddef().map(|()| file)
}

/// `nc_close` ignores a failure to flush a classic file, and `nc_sync` reports it (netCDF-C, `nc3internal.c`).
fn close(file: FileMut) -> NcResult {
    file.sync()?;
    file.close()
}

fn encode<const N: usize>(values: &[f64], buffer: &mut Vec<u8>, bytes: impl Fn(f64) -> [u8; N]) {
    buffer.resize(values.len() * N, 0);
    buffer.as_chunks_mut().0.iter_mut().zip(values).for_each(|(place, &value)| *place = bytes(value));
}

/// An error from outside the NetCDF library, in the library's type.
pub fn failure(cause: impl ToString) -> netcdf::Error {
    cause.to_string().into()
}
