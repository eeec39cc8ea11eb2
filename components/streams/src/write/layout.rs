//! The header of an output file, and the writing of its variables.

use super::attributes::{describe, describe_time, describe_whole};
use super::{Encoding, Format, Precision};
use crate::dimension::{BOUNDS_DIMENSION, Dimension, Shape, TIME_BOUNDS};
use crate::field::{Field, Source, Values, mpas_name};
use netcdf::types::{FloatType, IntType, NcVariableType};
use netcdf::{AttributeValue, Extent, Extents, FileMut, Options, VariableMut};
use omega_calendar::{Calendar, Instant, Period};
use omega_decomp::slabs;
use omega_mesh::{Mesh, Surface};
use std::ops::Range;
use std::path::Path;

/// What a file holds, and how.
pub(super) struct Layout<'a> {
    pub fields: &'a [Field],
    pub shape: Shape,
    pub encoding: Encoding,
    /// The calendar and the origin of `time`. A file without it is a mesh file, and has MPAS's names.
    pub time: Option<(Calendar, Instant)>,
}

/// When a record is, in seconds since the origin of its file's time axis.
#[derive(Clone, Copy)]
pub(super) struct RecordTime {
    pub time: f64,
    /// The start and the end of a time mean.
    pub bounds: Option<[f64; 2]>,
}

impl RecordTime {
    pub fn of_snapshot(time: f64) -> Self {
        Self { time, bounds: None }
    }

    pub fn of_mean([start, end]: [f64; 2]) -> Self {
        Self { time: start.midpoint(end), bounds: Some([start, end]) }
    }

    pub fn put(self, file: &mut FileMut, record: usize) -> netcdf::Result<()> {
        self.bounds.iter().try_for_each(|bounds| variable(file, TIME_BOUNDS)?.put_values(bounds, (record, ..)))?;
        variable(file, "time")?.put_value(self.time, record)
    }
}

/// Consecutive rows of a field, or of one tracer's part of it. No whole field is needed in one place.
pub(super) struct Slab {
    pub tracer: Option<usize>,
    pub rows: Range<usize>,
}

impl Slab {
    /// Whether the field has a part for each tracer, the dimension of its rows, and the values in each.
    pub fn axes(field: &Field, shape: &Shape) -> (bool, Dimension, usize) {
        let rest = field.part_dimensions();
        (rest.len() < field.dimensions.len(), rest[0], shape.size(&rest[1..]))
    }

    pub fn all(field: &Field, shape: &Shape) -> impl Iterator<Item = Self> + use<> {
        let ((by_tracer, axis, width), shape) = (Self::axes(field, shape), *shape);
        let of_tracer = move |tracer| {
            slabs(shape.length(axis), width).map(move |rows| Self { tracer: by_tracer.then_some(tracer), rows })
        };
        (0..if by_tracer { shape.tracers } else { 1 }).flat_map(of_tracer)
    }
}

impl Layout<'_> {
    /// A new file with the mesh fields in it and no records. It needs the whole `mesh` if it has any.
    pub fn create(
        &self,
        path: &Path,
        mesh: Option<&Mesh>,
        attributes: &[(&str, AttributeValue)],
    ) -> netcdf::Result<FileMut> {
        let format = match self.encoding.format {
            Format::Cdf1 => Options::empty(),
            Format::Cdf5 => Options::_64BIT_DATA,
            Format::NetCdf4 | Format::Compressed => Options::NETCDF4,
        };
        crate::hdf5::silence();
        let mut file = netcdf::create_with(path, format)?;
        // NetCDF takes a dimension of length 0 for an unlimited one.
        let is_defined = |&dimension: &Dimension| match self.time {
            Some(_) => self.shape.length(dimension) > 0,
            None => self.fields.iter().any(|field| field.dimensions.contains(&dimension)),
        };
        for dimension in Dimension::ALL.into_iter().filter(is_defined) {
            file.add_dimension(self.dimension_name(dimension), self.shape.length(dimension))?;
        }
        let bounds = self.mean_period().map(|_| TIME_BOUNDS);
        bounds.iter().try_for_each(|_| file.add_dimension(BOUNDS_DIMENSION, 2).map(drop))?;
        file.add_unlimited_dimension(if self.time.is_some() { "time" } else { "Time" })?;
        for field in self.fields {
            let mut variable =
                file.add_variable_with_type(&self.name(field), &self.dimensions(field), &self.kind(field))?;
            if self.encoding.format == Format::Compressed {
                variable.set_compression(1, true)?;
            }
            let describe = if self.time.is_some() { describe } else { describe_whole };
            describe(&mut variable, field)?;
        }
        if let Some((calendar, origin)) = self.time {
            describe_time(&mut file.add_variable::<f64>("time", &["time"])?, calendar, origin, bounds)?;
            bounds.iter().try_for_each(|name| file.add_variable::<f64>(name, &["time", BOUNDS_DIMENSION]).map(drop))?;
        }
        let mesh = mesh.filter(|_| self.fields.iter().any(|field| !field.has_records()));
        let surface = mesh.map_or_else(Vec::new, |mesh| surface_attributes(mesh.surface));
        for (name, value) in attributes.iter().chain(&surface) {
            file.add_attribute(name, value.clone())?;
        }
        file.enddef()?;
        for field in self.fields {
            if let (Source::Mesh(values), Some(mesh)) = (field.source, mesh) {
                self.put(&mut file, field, .., &values(mesh, &self.shape))?;
            }
        }
        Ok(file)
    }

    /// That of the time means, if the file holds any.
    pub fn mean_period(&self) -> Option<Period> {
        self.fields.iter().find_map(Field::averaged).map(|(_, named)| named.period)
    }

    fn name(&self, field: &Field) -> String {
        if self.time.is_some() { field.name.clone() } else { mpas_name(&field.name) }
    }

    fn dimension_name(&self, dimension: Dimension) -> &'static str {
        dimension.names()[usize::from(self.time.is_none())]
    }

    pub fn dimensions(&self, field: &Field) -> Vec<&'static str> {
        let time = self.time.filter(|_| field.has_records()).map(|_| "time");
        time.into_iter().chain(field.dimensions.iter().map(|&dimension| self.dimension_name(dimension))).collect()
    }

    pub fn kind(&self, field: &Field) -> NcVariableType {
        match (field.values, self.encoding.precision) {
            (Values::Integer, _) => NcVariableType::Int(IntType::I32),
            (_, Precision::Single) => NcVariableType::Float(FloatType::F32),
            (_, Precision::Double) => NcVariableType::Float(FloatType::F64),
        }
    }

    /// Where a slab of one record of a field lies.
    pub fn extents(&self, field: &Field, record: usize, slab: &Slab) -> Vec<Extent> {
        let inner = &field.dimensions[usize::from(slab.tracer.is_some()) + 1..];
        let leading = [record].into_iter().chain(slab.tracer).map(Extent::Index);
        let ranges =
            [slab.rows.clone()].into_iter().chain(inner.iter().map(|&dimension| 0..self.shape.length(dimension)));
        leading.chain(ranges.map(Extent::from)).collect()
    }

    pub fn put(
        &self,
        file: &mut FileMut,
        field: &Field,
        extents: impl Into<Extents>,
        values: &[f64],
    ) -> netcdf::Result<()> {
        let (mut variable, extents) = (variable(file, &self.name(field))?, extents.into());
        if self.kind(field) == NcVariableType::Float(FloatType::F32) {
            // The library would fail on a value beyond the range of f32, as unused entries of a mesh may hold.
            variable.put_values(&Vec::from_iter(values.iter().map(|&value| value as f32)), extents)
        } else {
            variable.put_values(values, extents)
        }
    }
}

pub(super) fn variable<'a>(file: &'a mut FileMut, name: &str) -> netcdf::Result<VariableMut<'a>> {
    file.variable_mut(name).ok_or_else(|| netcdf::Error::NotFound(name.to_owned()))
}

/// `nc_close` ignores a failure to flush a classic file, and `nc_sync` reports it (netCDF-C, `nc3internal.c`).
pub(super) fn close(file: FileMut) -> netcdf::Result<()> {
    file.sync()?;
    file.close()
}

fn surface_attributes(surface: Surface) -> Vec<(&'static str, AttributeValue)> {
    let (radius, x_period, y_period) = match surface {
        Surface::Sphere { radius } => (Some(radius), None, None),
        Surface::Plane { x_period, y_period } => (None, x_period, y_period),
    };
    let answer = |yes| if yes { "YES" } else { "NO" }.into();
    vec![
        ("on_a_sphere", answer(radius.is_some())),
        ("sphere_radius", radius.unwrap_or(0.0).into()),
        ("is_periodic", answer(x_period.or(y_period).is_some())),
        ("x_period", x_period.unwrap_or(0.0).into()),
        ("y_period", y_period.unwrap_or(0.0).into()),
    ]
}
