//! The parts of a mesh that a picture needs, each read when it is asked for. The mesh need not be fit to run on.

use super::{Dataset, Role};
use crate::field::Source;
use crate::names::with_either_initial;
use crate::{Result, Shape, fields};
use omega_mesh::{EARTH_RADIUS, Mesh, Surface, Table, sphere};
use std::f64::consts::FRAC_PI_2;
use std::path::Path;

pub enum Geometry {
    File(Box<Dataset>),
    Generated(Box<Mesh>),
}

impl Geometry {
    /// Refuses a file that has no polygons.
    pub fn open(path: &Path) -> Result<Self> {
        let file = Dataset::open(path)?;
        for name in ["VerticesOnCell", "XVertex", "XCell"] {
            let is_missing = file.variable(name).or(file.variable(&name.replace('X', "Lat"))).is_none();
            refuse_if!(is_missing, file, "not an MPAS mesh: it has no variable {name}");
        }
        Ok(Self::File(file.into()))
    }

    pub fn count(&self, place: Role) -> usize {
        match (self, place) {
            (Self::File(file), _) => file.length(place).unwrap_or(0),
            (Self::Generated(mesh), Role::Cells) => mesh.cells.points.count(),
            (Self::Generated(mesh), Role::Edges) => mesh.edges.points.count(),
            (Self::Generated(mesh), _) => mesh.vertices.points.count(),
        }
    }

    pub fn surface(&self) -> Result<Surface> {
        let file = match self {
            Self::File(file) => file,
            Self::Generated(mesh) => return Ok(mesh.surface),
        };
        let is_sphere = match (file.is_on_sphere()?, file.variable("ZCell"), file.variable("XCell")) {
            (Some(answer), ..) => answer,
            (None, Some(_), _) => self.values("ZCell", Role::Cells)?.windows(2).any(|pair| pair[0] != pair[1]),
            (None, None, x) => x.is_none(),
        };
        if !is_sphere {
            return file.plane();
        }
        Ok(Surface::Sphere { radius: file.sphere_radius()?.filter(|&radius| radius > 0.0).unwrap_or(EARTH_RADIUS) })
    }

    /// (x, y, z) in m. A mesh that was cut down for drawing may have only latitudes and longitudes, or only x and y.
    pub fn points(&self, place: Role) -> Result<Vec<[f64; 3]>> {
        let name = |prefix: &str| format!("{prefix}{}", place.noun());
        let (has, read) = (|prefix| self.has(&name(prefix)), |prefix| self.values(&name(prefix), place));
        match (self.surface()?, self) {
            (Surface::Sphere { radius }, Self::File(file)) if has("Lat") && !["X", "Y", "Z"].into_iter().all(has) => {
                let latitudes = read("Lat")?;
                if let Some(latitude) = latitudes.iter().find(|it| (1.001 * FRAC_PI_2..=90.0).contains(&it.abs())) {
                    let name = &file.required(&name("Lat"))?.name;
                    refuse!(
                        file,
                        "{name} holds {latitude}, which is too large for radians; if it is in degrees, say so in its units"
                    );
                }
                let places = latitudes.into_iter().zip(read("Lon")?);
                Ok(places.map(|(latitude, longitude)| (radius * sphere::point(latitude, longitude)).into()).collect())
            }
            (surface, _) => {
                let is_flat = matches!(surface, Surface::Plane { .. }) && !has("Z");
                let z = if is_flat { vec![0.0; self.count(place)] } else { read("Z")? };
                Ok(read("X")?.into_iter().zip(read("Y")?).zip(z).map(|((x, y), z)| [x, y, z]).collect())
            }
        }
    }

    /// The area of each cell, or of the dual cell of each vertex, or ½ `DcEdge` `DvEdge` for each edge.
    pub fn areas(&self, place: Role) -> Result<Vec<f64>> {
        match place {
            Role::Cells => self.values("AreaCell", place),
            Role::Edges => {
                let (spacings, lengths) = (self.values("DcEdge", place)?, self.values("DvEdge", place)?);
                Ok(spacings.iter().zip(lengths).map(|(spacing, length)| 0.5 * spacing * length).collect())
            }
            _ => self.values("AreaTriangle", Role::Vertices),
        }
    }

    fn has(&self, name: &str) -> bool {
        !matches!(self, Self::File(file) if file.variable(name).is_none())
    }

    /// A field of the mesh that has one value for each element, in the model's unit.
    pub fn values(&self, name: &str, place: Role) -> Result<Vec<f64>> {
        let file = match self {
            Self::File(file) => file,
            Self::Generated(mesh) => return Ok(as_written(mesh, name)),
        };
        let variable = file.required(name)?;
        let fits = matches!(&variable.axes[..], [axis] if axis.role == place && axis.length == self.count(place));
        refuse_if!(!fits, file, "{} must have one value for each {}", variable.name, place.noun());
        file.read_converted(variable, &variable.extents())
    }

    /// The elements of kind `to` on each one of kind `from`, as in `CellsOnEdge`. Missing neighbours are left out.
    pub fn connectivity(&self, to: Role, from: Role) -> Result<Table<u32>> {
        let name = &format!("{to:?}On{}", with_either_initial(from.noun())[0]);
        let numbers = match self {
            Self::Generated(mesh) => as_written(mesh, name),
            Self::File(file) => match file.required(name).map(|variable| (variable, &variable.axes[..]))? {
                (variable, [rows, row]) if rows.role == from && rows.length == self.count(from) && row.length > 0 => {
                    file.read_whole(variable)?
                }
                _ => refuse!(file, "{name} must have one row for each {}", from.noun()),
            },
        };
        let is_counted = from == Role::Cells && self.has("NEdgesOnCell");
        let counts = is_counted.then(|| self.values("NEdgesOnCell", from)).transpose()?;
        let (width, targets) = (numbers.len().checked_div(self.count(from)).unwrap_or(1), 1.0..=self.count(to) as f64);
        let rows = numbers.chunks(width).enumerate().map(|(element, row)| {
            let row = row.iter().take(counts.as_ref().map_or(width, |counts| counts[element] as usize));
            row.filter(|&number| targets.contains(number)).map(|&number| number as u32 - 1)
        });
        Ok(rows.collect())
    }
}

/// The values that a file would hold for a field of the mesh.
fn as_written(mesh: &Mesh, name: &str) -> Vec<f64> {
    match fields::mesh::fields().into_iter().find(|field| field.name.eq_ignore_ascii_case(name)).map(|it| it.source) {
        Some(Source::Mesh(values)) => values(mesh, &Shape::new(mesh, 0, 0)),
        _ => unreachable!("{name} is a field of the mesh"),
    }
}
