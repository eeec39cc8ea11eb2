//! An open NetCDF file, of whose contents nothing is assumed.

use super::{Attribute, Axis, Packing, Role, Storage, Variable, size, text};
use crate::dimension::Dimension;
use crate::formats::{classic, hdf5};
use crate::names::{RESTART_VERSION, SIMULATION_TIME};
use crate::{Context, Error, Result};
use netcdf::AttributeValue;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The most values in one read of scattered rows.
const SLAB: usize = 1 << 22;
const MOST_RECORDS: usize = 100_000_000;

pub struct Dataset {
    file: netcdf::File,
    path: PathBuf,
    pub(crate) dimensions: Vec<Axis>,
    pub variables: Vec<Variable>,
}

impl Dataset {
    pub fn open(path: &Path) -> Result<Self> {
        check_length(path)?;
        // The library takes a path that looks like a URL for one; an absolute path never does.
        let absolute = path.canonicalize().context(path, "cannot read")?;
        let file = match hdf5::open_checked(&absolute) {
            Err(netcdf::Error::Netcdf(netcdf_sys::NC_EHDFERR | netcdf_sys::NC_EATTMETA)) => {
                refuse!(path, "HDF5 cannot open the file: it is truncated, damaged or being written")
            }
            Err(netcdf::Error::Netcdf(netcdf_sys::NC_ENOTNC)) => {
                let hint = match path.extension().and_then(|ending| ending.to_str()) {
                    Some("gz" | "zip" | "bz2" | "xz" | "tar" | "tgz") => "; unpack it first",
                    Some("tif" | "tiff" | "asc") => "; download the NetCDF form of these data",
                    _ => "",
                };
                refuse!(path, "not a NetCDF file{hint}");
            }
            file => file.context(path, "cannot read as NetCDF")?,
        };
        let variables = file.variables().map(|it| Variable::of(&it)).collect();
        let dimensions = Vec::from_iter(file.dimensions().map(|axis| Axis::new(&axis.name(), axis.len())));
        for Axis { name, role, length } in &dimensions {
            let other = if *role == Role::Time { MOST_RECORDS } else { usize::MAX };
            // A small NetCDF-4 file can promise any length.
            let most = Dimension::named(name).map_or(other, Dimension::longest);
            refuse_if!(*length > most, path, "the dimension {name} is {length}, but may be at most {most}");
        }
        Ok(Self { file, path: path.to_owned(), dimensions, variables })
    }

    /// Opens a file whose header this job knows, for [`Self::read_packed`] alone. To read and check the header again would
    /// take longer than to copy a record.
    pub(crate) fn reopen(path: &Path) -> netcdf::Result<Self> {
        hdf5::silence();
        let file = netcdf::open(path.canonicalize().map_err(|cause| cause.to_string())?)?;
        Ok(Self { file, path: path.to_owned(), dimensions: Vec::new(), variables: Vec::new() })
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

    pub(crate) fn has_attribute(&self, name: &str) -> bool {
        self.file.attribute(name).is_some()
    }

    /// The global attributes that can be read.
    pub(crate) fn attributes(&self) -> impl Iterator<Item = Attribute> {
        readable(self.file.attributes())
    }

    /// Whether a stream wrote it, in this model or in Omega.
    pub fn is_output(&self) -> bool {
        self.has_attribute(SIMULATION_TIME)
    }

    /// Omega's own restarts can be told only by their name or, with RungeKutta4, by their copies of the state.
    pub fn is_restart(&self) -> bool {
        let name = self.path().file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        self.has_attribute(RESTART_VERSION.0)
            || self.variable("NormalVelocityProvisDefault").is_some()
            || name.contains("restart")
    }

    pub fn length(&self, role: Role) -> Option<usize> {
        self.dimensions.iter().find(|axis| axis.role == role).map(|axis| axis.length)
    }

    pub(crate) fn is_unlimited(&self, dimension: &str) -> bool {
        self.file.dimension(dimension).is_some_and(|dimension| dimension.is_unlimited())
    }

    /// The names of its NetCDF-4 groups, which are not read.
    pub(crate) fn groups(&self) -> impl Iterator<Item = String> {
        self.file.groups().into_iter().flatten().map(|group| group.name())
    }

    /// The variable with exactly this name.
    pub(crate) fn named(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// The variable with Omega's `name`, in any letter case or as MPAS-Ocean has it, or else a time mean of that.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        let matches = self.variables.iter().filter_map(|variable| Some((variable.name_rank(name)?, variable)));
        matches.min_by_key(|&(rank, _)| rank).map(|(_, variable)| variable)
    }

    pub fn required(&self, name: &str) -> Result<&Variable> {
        self.variable(name).ok_or_else(|| self.error(format!("no variable {name}")))
    }

    pub(crate) fn stored(&self, variable: &Variable) -> Result<netcdf::Variable<'_>> {
        let name = &variable.name;
        self.file.variable(name).ok_or_else(|| self.error(format!("no variable {name}")))
    }

    pub(crate) fn packing(&self, variable: &Variable) -> Result<Packing> {
        Packing::of(variable).map_err(|problem| self.error(problem))
    }

    /// One range of each axis, in the file's order and unit. Values are unpacked, and missing ones are the model's fill value.
    pub fn read(&self, variable: &Variable, ranges: &[Range<usize>]) -> Result<Vec<f64>> {
        let mut values = self.read_packed(variable, ranges)?;
        self.packing(variable)?.unpack(&mut values);
        Ok(values)
    }

    /// The values as they are stored. Characters are read as their codes.
    pub(crate) fn read_packed(&self, variable: &Variable, ranges: &[Range<usize>]) -> Result<Vec<f64>> {
        let (stored, action) = (self.stored(variable)?, format_args!("cannot read {}", variable.name));
        let size = size(ranges);
        // A compressed or damaged file can promise more than any memory holds, and `get_values` would abort.
        omega_mesh::require_memory("it", 8.0 * size as f64).context(&self.path, action)?;
        let values = match variable.storage {
            _ if size == 0 => Ok(Vec::new()),
            Storage::Characters => stored.get_raw_values(ranges).map(|text| text.into_iter().map(f64::from).collect()),
            _ => stored.get_values(ranges),
        };
        values.context(&self.path, action)
    }

    /// The lengths of a NetCDF-4 chunk. A compressed one is unpacked whole, however little is read.
    pub(crate) fn chunk(&self, variable: &Variable) -> Option<Vec<usize>> {
        self.stored(variable).ok()?.chunking().ok()?
    }

    pub fn read_whole(&self, variable: &Variable) -> Result<Vec<f64>> {
        self.read(variable, &variable.extents())
    }

    /// As [`Self::read`], but along the horizontal axis it takes `rows`, in their order.
    pub fn read_rows(&self, variable: &Variable, ranges: &[Range<usize>], rows: &[usize]) -> Result<Vec<f64>> {
        let axis = variable.axes.iter().position(|axis| Some(axis.role) == variable.place());
        let axis = axis.ok_or_else(|| self.error(format!("{} is not on the mesh", variable.name)))?;
        let width = size(&ranges[axis + 1..]);
        let chunk = self.chunk(variable).map_or(16, |chunk| chunk[axis]).min(SLAB / width.max(1)).max(1);
        let mut values = self.read_packed_rows(variable, ranges, axis, rows.iter().copied(), chunk)?;
        self.packing(variable)?.unpack(&mut values);
        Ok(values)
    }

    /// As [`Self::read_packed`], but along `axis` it takes `rows`, in their order. Each read spans at most `group` rows.
    pub(crate) fn read_packed_rows(
        &self,
        variable: &Variable,
        ranges: &[Range<usize>],
        axis: usize,
        rows: impl Iterator<Item = usize>,
        group: usize,
    ) -> Result<Vec<f64>> {
        let (mut wanted, mut ranges) = (Vec::from_iter(rows.zip(0_usize..)), ranges.to_vec());
        wanted.sort_unstable();
        ranges[axis] = 0..wanted.len();
        let (width, size) = (size(&ranges[axis + 1..]), size(&ranges));
        let mut values = Vec::new();
        values.try_reserve_exact(size).context(&self.path, format_args!("cannot read {}", variable.name))?;
        values.resize(size, 0.0);
        for slab in wanted.chunk_by(|a, b| a.0 / group == b.0 / group).filter(|_| size > 0) {
            let span = slab[0].0..slab[slab.len() - 1].0 + 1;
            ranges[axis] = span.clone();
            let read = self.read_packed(variable, &ranges)?;
            for (block, place) in read.chunks(span.len() * width).zip(values.chunks_mut(wanted.len() * width)) {
                for &(row, position) in slab {
                    place[position * width..][..width].copy_from_slice(&block[(row - span.start) * width..][..width]);
                }
            }
        }
        Ok(values)
    }
}

pub(super) fn readable<'a>(attributes: impl Iterator<Item = netcdf::Attribute<'a>>) -> impl Iterator<Item = Attribute> {
    attributes.filter_map(|attribute| Some((attribute.name().to_owned(), attribute.value().ok()?)))
}

/// Refuses a classic file that is shorter than its header says, of which the library would read zeros.
fn check_length(path: &Path) -> Result {
    let metadata = fs::metadata(path).context(path, "cannot read")?;
    refuse_if!(!metadata.is_file(), path, "cannot read: not a regular file");
    let (length, layout) = (metadata.len(), classic::layout(&File::open(path).context(path, "cannot read")?));
    let ends_early = layout.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::UnexpectedEof);
    refuse_if!(ends_early, path, "the file is truncated: it ends in its header, after {length} bytes");
    let promised = layout.context(path, "cannot read")?.map_or(0, |layout| layout.length);
    refuse_if!(length < promised, path, "the file is truncated: it has {length} of {promised} bytes");
    Ok(())
}
