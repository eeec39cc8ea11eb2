//! An open file, of which nothing is assumed.

use super::{Packing, Role, Storage, Variable, text};
use crate::dimension::Dimension;
use crate::{Context, Error, RESTART_VERSION, Result, SIMULATION_TIME, classic, hdf5};
use netcdf::{AttributeValue, Extent};
use omega_physics::FILL;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The most values in one read of scattered rows.
const SLAB: usize = 1 << 22;
const MOST_RECORDS: usize = 100_000_000;

/// All that the library says of a NetCDF-4 file that is cut short or damaged.
const HDF5_ERRORS: [i32; 2] = [netcdf_sys::NC_EHDFERR, netcdf_sys::NC_EATTMETA];

pub struct Archive {
    pub(crate) file: netcdf::File,
    pub(crate) path: PathBuf,
    pub variables: Vec<Variable>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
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
        let variables = file.variables().map(|variable| Variable::of(&variable)).collect();
        let archive = Self { file, path: path.to_owned(), variables };
        for axis in archive.file.dimensions() {
            let other = if Role::of(&axis) == Role::Time { MOST_RECORDS } else { usize::MAX };
            let (name, length) = (axis.name(), axis.len());
            // A small NetCDF-4 file can promise any length.
            let most = Dimension::named(&name).map_or(other, Dimension::longest);
            if length > most {
                return Err(archive.error(format!("the dimension {name} is {length}, but may be at most {most}")));
            }
        }
        Ok(archive)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn error(&self, problem: impl Display) -> Error {
        Error::new(&self.path, problem)
    }

    /// The first of these global attributes that the file has.
    fn global(&self, names: &[&str]) -> Result<Option<AttributeValue>> {
        let attribute = names.iter().find_map(|name| self.file.attribute(name));
        attribute.map(|attribute| attribute.value().context(&self.path, names[0])).transpose()
    }

    pub(crate) fn text_attribute(&self, names: &[&str]) -> Result<Option<String>> {
        let not_text = || self.error(format!("the attribute {} is not text", names.join(" or ")));
        self.global(names)?.map(|value| text(value).ok_or_else(not_text)).transpose()
    }

    pub(crate) fn real_attribute(&self, names: &[&str]) -> Result<Option<f64>> {
        let not_real = |_| self.error(format!("the attribute {} is not a number", names.join(" or ")));
        self.global(names)?.map(|value| value.try_into().map_err(not_real)).transpose()
    }

    /// A global attribute, if it is text.
    pub fn attribute(&self, name: &str) -> Option<String> {
        self.text_attribute(&[name]).ok().flatten()
    }

    /// Whether a stream wrote it, in this model or in Omega.
    pub fn is_output(&self) -> bool {
        self.file.attribute(SIMULATION_TIME).is_some()
    }

    /// Omega's restarts have no mark but their name and, with RungeKutta4, two fields.
    pub fn is_restart(&self) -> bool {
        let name = self.path().file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        self.file.attribute(RESTART_VERSION.0).is_some()
            || self.variable("NormalVelocityProvisDefault").is_some()
            || name.contains("restart")
    }

    pub fn length(&self, role: Role) -> Option<usize> {
        self.file.dimensions().find(|dimension| Role::of(dimension) == role).map(|dimension| dimension.len())
    }

    /// The one with exactly this name.
    pub(crate) fn named(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// The one with Omega's `name`, in any letter case or as MPAS-Ocean has it, or else a time mean of that.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        let matches = self.variables.iter().filter_map(|variable| Some((variable.remoteness(name)?, variable)));
        matches.min_by_key(|&(remoteness, _)| remoteness).map(|(_, variable)| variable)
    }

    pub fn required(&self, name: &str) -> Result<&Variable> {
        self.variable(name).ok_or_else(|| self.error(format!("no variable {name}")))
    }

    pub(super) fn stored(&self, variable: &Variable) -> Result<netcdf::Variable<'_>> {
        let name = &variable.name;
        self.file.variable(name).ok_or_else(|| self.error(format!("no variable {name}")))
    }

    pub(crate) fn packing(&self, variable: &Variable) -> Result<Packing> {
        Packing::of(variable).map_err(|problem| self.error(problem))
    }

    /// One range of each axis, in the file's order and unit. Values are unpacked, and missing ones are [`FILL`].
    pub fn read(&self, variable: &Variable, ranges: &[Range<usize>]) -> Result<Vec<f64>> {
        let mut values = self.read_packed(variable, ranges)?;
        self.packing(variable)?.unpack(&mut values);
        Ok(values)
    }

    /// As they are stored. Characters are read as their codes.
    pub(crate) fn read_packed(&self, variable: &Variable, ranges: &[Range<usize>]) -> Result<Vec<f64>> {
        let (stored, action) = (self.stored(variable)?, format_args!("cannot read {}", variable.name));
        let size = ranges.iter().map(Range::len).fold(1, usize::saturating_mul);
        // A compressed or damaged file can promise more than any memory holds, and `get_values` would abort.
        omega_mesh::require_memory("it", 8.0 * size as f64).context(&self.path, action)?;
        let extents = Vec::from_iter(ranges.iter().cloned().map(Extent::from));
        match variable.storage {
            _ if size == 0 => Ok(Vec::new()),
            Storage::Characters => {
                stored.get_raw_values(extents).map(|codes| codes.into_iter().map(f64::from).collect())
            }
            _ => stored.get_values(extents),
        }
        .context(&self.path, action)
    }

    /// The lengths of a NetCDF-4 chunk. A compressed one is unpacked whole, however little is read.
    pub(crate) fn chunk(&self, variable: &Variable) -> Option<Vec<usize>> {
        self.stored(variable).ok()?.chunking().ok()?
    }

    pub(crate) fn chunk_length(&self, variable: &Variable, axis: usize) -> Option<usize> {
        self.chunk(variable)?.get(axis).copied()
    }

    pub fn read_whole(&self, variable: &Variable) -> Result<Vec<f64>> {
        self.read(variable, &variable.whole())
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
