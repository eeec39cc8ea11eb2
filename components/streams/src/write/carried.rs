//! The rest of a file whose mesh is written anew.

use crate::cf::{Archive, Role, Storage, Variable};
use crate::dimension::{Dimension, Shape};
use netcdf::NcTypeDescriptor;
use netcdf::types::{IntType, NcVariableType};
use omega_decomp::slabs;
use std::path::Path;

/// The global attributes that describe the mesh, under Omega's names. MPAS's are written anew.
const OF_THE_MESH: [&str; 6] = ["OnSphere", "SphereRadius", "IsPeriodic", "XPeriod", "YPeriod", crate::CUSTOM_CORIOLIS];

/// A letter of a text such as `xtime`.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Letter(u8);

// SAFETY: it is one byte, as NetCDF's character is.
#[allow(unsafe_code)]
unsafe impl NcTypeDescriptor for Letter {
    fn type_descriptor() -> NcVariableType {
        NcVariableType::Char
    }
}

impl Archive {
    /// Its variables that are no part of the horizontal mesh.
    pub fn beside_mesh(&self) -> impl Iterator<Item = &Variable> {
        let mesh = crate::fields::mesh::fields();
        let is_of_mesh =
            move |variable: &Variable| mesh.iter().any(|field| field.name.eq_ignore_ascii_case(&variable.name));
        self.variables.iter().filter(move |variable| !is_of_mesh(variable))
    }
}

/// Adds those variables of `source`, and its attributes, to the mesh file at `path`, which has that `shape`. Returns the names of those that
/// it cannot hold: strings, and rows of connectivity that had another length.
pub(super) fn carry(source: &Archive, path: &Path, shape: &Shape) -> crate::Result<Vec<String>> {
    let renamed = |name: &str| match Dimension::named(name) {
        Some(dimension) => dimension.names()[1].to_owned(),
        None if name == "time" => "Time".into(),
        None => name.into(),
    };
    let fits = |variable: &&Variable| {
        let is_resized = |axis: &crate::cf::Axis| {
            let of_mesh =
                Dimension::named(&axis.name).filter(|&it| matches!(it, Dimension::CellSides | Dimension::EdgeStencil));
            of_mesh.is_some_and(|dimension| shape.length(dimension) != axis.length)
                || axis.length == 0 && axis.role != Role::Time
        };
        let has_late_time = variable.axes.iter().skip(1).any(|axis| axis.role == Role::Time);
        variable.storage != Storage::Other && !variable.axes.iter().any(is_resized) && !has_late_time
    };
    let (carried, left): (Vec<_>, Vec<_>) = source.beside_mesh().partition(fits);
    let failure = |cause: netcdf::Error| source.error(format!("cannot copy it: {cause}"));
    let mut file = netcdf::append(path).map_err(failure)?;
    let mut define = || -> netcdf::Result<()> {
        file.redef()?;
        for attribute in source.file.attributes().filter(|attribute| !OF_THE_MESH.contains(&attribute.name())) {
            if let (None, Ok(value)) = (file.attribute(attribute.name()), attribute.value()) {
                file.add_attribute(attribute.name(), classic(value))?;
            }
        }
        for variable in &carried {
            let names = Vec::from_iter(variable.axes.iter().map(|axis| renamed(&axis.name)));
            for (name, axis) in names.iter().zip(&variable.axes) {
                if file.dimension(name).is_none() {
                    file.add_dimension(name, axis.length)?;
                }
            }
            let names = Vec::from_iter(names.iter().map(String::as_str));
            let mut copy = file.add_variable_with_type(&variable.name, &names, &variable.kind)?;
            variable
                .attributes
                .iter()
                .try_for_each(|(name, value)| copy.put_attribute(name, classic(value.clone())).map(drop))?;
        }
        file.enddef()
    };
    define().map_err(failure)?;
    for variable in carried {
        let (mut ranges, mut copy) =
            (variable.whole(), super::layout::variable(&mut file, &variable.name).map_err(failure)?);
        let width = ranges.iter().skip(1).map(|range| range.len()).product();
        for rows in slabs(ranges.first().map_or(1, |rows| rows.len()), width) {
            ranges.iter_mut().take(1).for_each(|first| *first = rows.clone());
            let values = source.read_packed(variable, &ranges)?;
            match variable.kind {
                NcVariableType::Char => {
                    copy.put_values(&Vec::from_iter(values.iter().map(|&code| Letter(code as u8))), &ranges[..])
                }
                NcVariableType::Int(IntType::I64) => {
                    copy.put_values(&Vec::from_iter(values.iter().map(|&value| value as i64)), &ranges[..])
                }
                _ => copy.put_values(&values, &ranges[..]),
            }
            .map_err(failure)?;
        }
    }
    super::layout::close(file).map_err(failure)?;
    Ok(left.into_iter().map(|variable| variable.name.clone()).collect())
}

/// The classic formats have no lists of strings.
fn classic(value: netcdf::AttributeValue) -> netcdf::AttributeValue {
    if let netcdf::AttributeValue::Strs(texts) = value { texts.join(" ").into() } else { value }
}
