//! The parts of a mesh that a picture needs, each read when it is asked for. The mesh need not be fit to run on.

use super::{Archive, Role};
use crate::Result;
use omega_mesh::{Id, Mesh, Surface, Table};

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
        let missing = ["VerticesOnCell", "XVertex", "XCell"].into_iter().find(|name| file.variable(name).is_none());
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
        let answer =
            |names: [&str; 2]| names.iter().find_map(|name| Some(file.attribute(name)?.to_lowercase() == "yes"));
        // Old MPAS files do not say.
        let is_sphere = match answer(["OnSphere", "on_a_sphere"]) {
            Some(answer) => answer,
            None => self.values(file, "ZCell", Role::Cells)?.windows(2).any(|pair| pair[0] != pair[1]),
        };
        if is_sphere {
            let radius = file.dataset.real_attribute(&["SphereRadius", "sphere_radius"])?;
            return Ok(Surface::Sphere { radius: radius.unwrap_or(1.0) });
        }
        let is_periodic = answer(["IsPeriodic", "is_periodic"]) == Some(true);
        let [x_period, y_period] = [["XPeriod", "x_period"], ["YPeriod", "y_period"]].map(|names| {
            file.dataset.real_attribute(&names).map(|period| period.filter(|&period| is_periodic && period > 0.0))
        });
        Ok(Surface::Plane { x_period: x_period?, y_period: y_period? })
    }

    /// (x, y, z) in m.
    pub fn points(&self, place: Role) -> Result<Vec<[f64; 3]>> {
        Ok(match (self, place) {
            (Self::File(file), _) => {
                let [x, y, z] =
                    ["X", "Y", "Z"].map(|axis| self.values(file, &format!("{axis}{}", place.noun()), place));
                x?.into_iter().zip(y?).zip(z?).map(|((x, y), z)| [x, y, z]).collect()
            }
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

    /// One for each element.
    fn values(&self, file: &Archive, name: &str, place: Role) -> Result<Vec<f64>> {
        let variable = file.required(name)?;
        match &variable.axes[..] {
            [axis] if axis.role == place && axis.length == self.count(place) => file.read_whole(variable),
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
