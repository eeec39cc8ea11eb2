//! The parts of a mesh that a picture needs, each read when it is asked for. The mesh need not be fit to run on.

use super::{Archive, Role};
use crate::Result;
use omega_mesh::{EARTH_RADIUS, Id, Mesh, Surface, Table, sphere};
use std::f64::consts::FRAC_PI_2;

pub enum Geometry {
    File(Box<Archive>),
    Made(Box<Mesh>),
}

#[derive(Clone, Copy, Debug)]
pub enum Measure {
    /// Of each cell, or of the dual cell of each vertex, or ½ `DcEdge` `DvEdge`.
    Area(Role),
    /// `DcEdge`.
    Spacing,
    /// `DvEdge`.
    Length,
}

impl Geometry {
    /// Refuses a file that has no polygons.
    pub fn require(file: &Archive) -> Result {
        let is_placed =
            |name: &str| name.strip_prefix('X').is_some_and(|kind| file.variable(&format!("Lat{kind}")).is_some());
        let missing = ["VerticesOnCell", "XVertex", "XCell"]
            .into_iter()
            .find(|name| file.variable(name).is_none() && !is_placed(name));
        missing.map_or(Ok(()), |name| Err(file.error(format!("not an MPAS mesh: it has no variable {name}"))))
    }

    pub fn count(&self, place: Role) -> usize {
        match (self, place) {
            (Self::File(file), _) => file.length(place).unwrap_or(0),
            (Self::Made(mesh), Role::Cells) => mesh.cells.points.count(),
            (Self::Made(mesh), Role::Edges) => mesh.edges.points.count(),
            (Self::Made(mesh), _) => mesh.vertices.points.count(),
        }
    }

    pub fn surface(&self) -> Result<Surface> {
        let file = match self {
            Self::File(file) => file,
            Self::Made(mesh) => return Ok(mesh.surface),
        };
        let is_sphere = match (file.is_on_sphere()?, file.variable("ZCell"), file.variable("XCell")) {
            (Some(answer), ..) => answer,
            (None, Some(_), _) => self.values(file, "ZCell", Role::Cells)?.windows(2).any(|pair| pair[0] != pair[1]),
            (None, None, x) => x.is_none(),
        };
        if !is_sphere {
            return file.plane();
        }
        Ok(Surface::Sphere { radius: file.sphere_radius()?.filter(|&radius| radius > 0.0).unwrap_or(EARTH_RADIUS) })
    }

    /// (x, y, z) in m.
    pub fn points(&self, place: Role) -> Result<Vec<[f64; 3]>> {
        Ok(match (self, place) {
            (Self::File(file), _) => self.positions(file, place)?,
            (Self::Made(mesh), Role::Cells) => mesh.cells.points.positions().map(Into::into).collect(),
            (Self::Made(mesh), Role::Edges) => mesh.edges.points.positions().map(Into::into).collect(),
            (Self::Made(mesh), _) => mesh.vertices.points.positions().map(Into::into).collect(),
        })
    }

    pub fn measure(&self, measure: Measure) -> Result<Vec<f64>> {
        match (self, measure) {
            (_, Measure::Area(Role::Edges)) => {
                let (spacings, lengths) = (self.measure(Measure::Spacing)?, self.measure(Measure::Length)?);
                Ok(spacings.iter().zip(lengths).map(|(spacing, length)| 0.5 * spacing * length).collect())
            }
            (Self::File(file), Measure::Area(Role::Cells)) => self.values(file, "AreaCell", Role::Cells),
            (Self::File(file), Measure::Area(_)) => self.values(file, "AreaTriangle", Role::Vertices),
            (Self::File(file), Measure::Spacing) => self.values(file, "DcEdge", Role::Edges),
            (Self::File(file), Measure::Length) => self.values(file, "DvEdge", Role::Edges),
            (Self::Made(mesh), Measure::Area(Role::Cells)) => Ok(mesh.cells.area.to_vec()),
            (Self::Made(mesh), Measure::Area(_)) => Ok(mesh.vertices.area.to_vec()),
            (Self::Made(mesh), Measure::Spacing) => Ok(mesh.edges.spacing.to_vec()),
            (Self::Made(mesh), Measure::Length) => Ok(mesh.edges.length.to_vec()),
        }
    }

    pub fn vertices_on_cell(&self) -> Result<Table<u32>> {
        match self {
            Self::File(file) => self.links(file, "VerticesOnCell", [Role::Cells, Role::Vertices], "NEdgesOnCell"),
            Self::Made(mesh) => Ok(mesh.cells.vertices.rows().map(|row| row.iter().map(index)).collect()),
        }
    }

    /// Here and below, missing neighbours are left out.
    pub fn cells_on_edge(&self) -> Result<Table<u32>> {
        match self {
            Self::File(file) => self.links(file, "CellsOnEdge", [Role::Edges, Role::Cells], ""),
            Self::Made(mesh) => Ok(mesh.edges.cells.iter().map(|row| row.iter().flatten().map(index)).collect()),
        }
    }

    pub fn vertices_on_edge(&self) -> Result<Table<u32>> {
        match self {
            Self::File(file) => self.links(file, "VerticesOnEdge", [Role::Edges, Role::Vertices], ""),
            Self::Made(mesh) => Ok(mesh.edges.vertices.iter().map(|row| row.iter().map(index)).collect()),
        }
    }

    pub fn cells_on_vertex(&self) -> Result<Table<u32>> {
        match self {
            Self::File(file) => self.links(file, "CellsOnVertex", [Role::Vertices, Role::Cells], ""),
            Self::Made(mesh) => {
                Ok(mesh.vertices.cells.rows().map(|row| row.iter().flat_map(|(cell, _)| cell).map(index)).collect())
            }
        }
    }

    /// A mesh that was cut down for drawing may have latitudes and longitudes alone, or x and y alone.
    fn positions(&self, file: &Archive, place: Role) -> Result<Vec<[f64; 3]>> {
        let name = |prefix: &str| format!("{prefix}{}", place.noun());
        let (has, read) =
            (|prefix| file.variable(&name(prefix)).is_some(), |prefix| self.values(file, &name(prefix), place));
        match self.surface()? {
            Surface::Sphere { radius } if has("Lat") && !["X", "Y", "Z"].into_iter().all(has) => {
                let latitudes = read("Lat")?;
                if let Some(latitude) =
                    latitudes.iter().find(|latitude| (1.001 * FRAC_PI_2..=90.0).contains(&latitude.abs()))
                {
                    let problem = "which is too large for radians; if it is in degrees, say so in its units";
                    return Err(
                        file.error(format!("{} holds {latitude}, {problem}", file.required(&name("Lat"))?.name))
                    );
                }
                let places = latitudes.into_iter().zip(read("Lon")?);
                Ok(places.map(|(latitude, longitude)| (radius * sphere::point(latitude, longitude)).into()).collect())
            }
            surface => {
                let is_flat = matches!(surface, Surface::Plane { .. }) && !has("Z");
                let z = if is_flat { vec![0.0; self.count(place)] } else { read("Z")? };
                Ok(read("X")?.into_iter().zip(read("Y")?).zip(z).map(|((x, y), z)| [x, y, z]).collect())
            }
        }
    }

    /// One for each element, in the model's unit.
    fn values(&self, file: &Archive, name: &str, place: Role) -> Result<Vec<f64>> {
        let variable = file.required(name)?;
        match &variable.axes[..] {
            [axis] if axis.role == place && axis.length == self.count(place) => {
                file.read_converted(variable, &variable.whole())
            }
            _ => Err(file.error(format!("{} must have one value for each {}", variable.name, place.noun()))),
        }
    }

    /// The variable `counts`, if there is one, says how much of each row is in use.
    fn links(&self, file: &Archive, name: &str, [from, to]: [Role; 2], counts: &str) -> Result<Table<u32>> {
        let variable = file.required(name)?;
        let width = match &variable.axes[..] {
            [rows, row] if rows.role == from && rows.length == self.count(from) && row.length > 0 => row.length,
            _ => return Err(file.error(format!("{name} must have one row for each {}", from.noun()))),
        };
        let counts = file.variable(counts).map(|_| self.values(file, counts, from)).transpose()?;
        let (numbers, targets) = (file.read_whole(variable)?, 1.0..=self.count(to) as f64);
        let rows = numbers.chunks(width).enumerate().map(|(element, row)| {
            let row = row.iter().take(counts.as_ref().map_or(width, |counts| counts[element] as usize));
            row.filter(|&number| targets.contains(number)).map(|&number| number as u32 - 1)
        });
        Ok(rows.collect())
    }
}

fn index<L: Copy>(id: &Id<L>) -> u32 {
    id.index() as u32
}
