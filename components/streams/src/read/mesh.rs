//! An MPAS mesh file, also one of another tool that a run may not be able to use.

use super::connectivity::Connectivity;
use super::{FieldReader, InputFile, ReadRules};
use crate::Result;
use crate::cf::{Dataset, Variable};
use crate::dimension::{Dimension, Shape};
use crate::fields::*;
use crate::names::{CUSTOM_CORIOLIS, mpas_name};
use itertools::Itertools;
use omega_mesh::{Cells, EARTH_RADIUS, Edges, Id, Mesh, Points, Surface, Vertices, require_memory};
use std::path::Path;

/// Reads a mesh that a run can use, and checks that it is consistent.
pub fn read_mesh(path: &Path) -> Result<Mesh> {
    read_mesh_with_notes(path).map(|(mesh, _)| mesh)
}

/// As [`read_mesh`], with [`Inspection::notes`].
pub fn read_mesh_with_notes<'a>(file: impl Into<InputFile<'a>>) -> Result<(Mesh, Vec<String>)> {
    let file = file.into();
    let Inspection { mesh, obstacles, notes, .. } = inspect_mesh(file)?;
    refuse_if!(!obstacles.is_empty(), file.path, "{}; `omega mesh convert` mends that", obstacles.join("; "));
    Ok((mesh, notes))
}

/// Opens a mesh file, and takes the shape from its dimensions.
fn open(file: InputFile) -> Result<FieldReader> {
    let mut file = FieldReader::open(file, Shape::default())?;
    refuse_ugrid(&file)?;
    use Dimension::{CellSides, EdgeEnds, EdgeStencil, VertexDegree};
    let mut shape = Shape::default().with(EdgeEnds, 2);
    for dimension in [Dimension::Cells, Dimension::Edges, Dimension::Vertices, CellSides, EdgeStencil, VertexDegree] {
        let ([omega, mpas], length) = (dimension.names(), file.length(dimension)?);
        let Some(length) = length else { refuse!(file, "not an MPAS mesh: it has no dimension {omega} (or {mpas})") };
        shape = shape.with(dimension, length);
    }
    file.decomposition.shape = shape;
    // A small NetCDF-4 file can promise any size. The connectivity is most of it, as read and as it is then held.
    let slots = |dimensions: &[Dimension]| dimensions.iter().map(|&axis| shape.length(axis) as f64).product::<f64>();
    let bytes = 32.0 * (slots(CELL_SIDE) + slots(EDGE_STENCIL) + slots(VERTEX_SIDE));
    require_memory("its mesh", bytes).map_err(|problem| file.error(problem))?;
    Ok(file)
}

fn points<L>(file: &FieldReader, kind: &str, dimensions: &[Dimension]) -> Result<Points<L>> {
    let read = |prefix| file.vector(&format!("{prefix}{kind}"), dimensions);
    let count = file.decomposition.shape.size(dimensions);
    Ok(Points {
        x: read("X")?,
        y: read("Y")?,
        z: read("Z")?,
        latitude: read("Lat")?,
        longitude: read("Lon")?,
        coriolis: file.vector_or(&format!("F{kind}"), dimensions, 0.0)?,
        global: (0..count).map(Id::new).collect(),
        owned: count,
    })
}

fn cells(file: &FieldReader) -> Result<Cells> {
    let edges = Connectivity::read(file, "EdgesOnCell", CELL_SIDE, Dimension::Edges)?;
    let neighbours = Connectivity::read(file, "CellsOnCell", CELL_SIDE, Dimension::Cells)?;
    let vertices = Connectivity::read(file, "VerticesOnCell", CELL_SIDE, Dimension::Vertices)?;
    let sides = &edges.slots_in_use("NEdgesOnCell")?;
    Ok(Cells {
        points: points(file, "Cell", CELL)?,
        area: file.vector("AreaCell", CELL)?,
        density: file.vector_or("MeshDensity", CELL, 1.0)?,
        edges: edges.gather(sides, |slot| edges.required(slot).map(Some))?,
        neighbours: neighbours.gather(sides, |slot| neighbours.optional(slot).map(Some))?,
        vertices: vertices.gather(sides, |slot| vertices.required(slot).map(Some))?,
    })
}

fn edges(file: &FieldReader) -> Result<Edges> {
    let cells = Connectivity::read(file, "CellsOnEdge", EDGE_END, Dimension::Cells)?;
    let vertices = Connectivity::read(file, "VerticesOnEdge", EDGE_END, Dimension::Vertices)?;
    let neighbours = Connectivity::read(file, "EdgesOnEdge", EDGE_STENCIL, Dimension::Edges)?;
    let weights = file.reals("WeightsOnEdge", EDGE_STENCIL)?;
    let ends = || (0..file.decomposition.length(Dimension::Edges)).map(|edge| (2 * edge, 2 * edge + 1));
    let stencil_entry = |slot| Ok(neighbours.optional(slot)?.map(|edge| (edge, weights[slot])));
    Ok(Edges {
        points: points(file, "Edge", EDGE)?,
        spacing: file.vector("DcEdge", EDGE)?,
        length: file.vector("DvEdge", EDGE)?,
        angle: file.vector("AngleEdge", EDGE)?,
        cells: ends().map(|(a, b)| Ok([cells.optional(a)?, cells.optional(b)?])).try_collect()?,
        vertices: ends().map(|(a, b)| Ok([vertices.required(a)?, vertices.required(b)?])).try_collect()?,
        neighbours: neighbours.gather(&neighbours.slots_in_use("NEdgesOnEdge")?, stencil_entry)?,
    })
}

fn vertices(file: &FieldReader) -> Result<Vertices> {
    let cells = Connectivity::read(file, "CellsOnVertex", VERTEX_SIDE, Dimension::Cells)?;
    let edges = Connectivity::read(file, "EdgesOnVertex", VERTEX_SIDE, Dimension::Edges)?;
    let kites = file.reals("KiteAreasOnVertex", VERTEX_SIDE)?;
    let all = &vec![true; kites.len()];
    Ok(Vertices {
        points: points(file, "Vertex", VERTEX)?,
        area: file.vector("AreaTriangle", VERTEX)?,
        cells: cells.gather(all, |slot| Ok(Some((cells.optional(slot)?, kites[slot]))))?,
        edges: edges.gather(all, |slot| edges.optional(slot).map(Some))?,
    })
}

/// A consistent mesh, and what keeps a run from using its file.
pub struct Inspection {
    pub mesh: Mesh,
    /// Whether the file has a Coriolis parameter that a run can use, at least on one kind of element.
    pub has_coriolis: bool,
    pub obstacles: Vec<String>,
    /// A note on each variable that was derived anew.
    pub notes: Vec<String>,
}

/// Accepts a sphere of any radius, and does without the Coriolis parameter and the global attributes.
pub fn inspect_mesh<'a>(source: impl Into<InputFile<'a>>) -> Result<Inspection> {
    let source = source.into();
    let (file, mut obstacles) = (open(source)?, Vec::new());
    let cells = cells(&file)?;
    let surface = surface(&file, &cells, &mut obstacles)?;
    let mut mesh = Mesh { surface, cells, edges: edges(&file)?, vertices: vertices(&file)? };
    let names = ["FCell", "FEdge", "FVertex"];
    let missing = names.into_iter().filter(|name| !file.has(name));
    obstacles.extend(missing.map(|name| format!("no variable {name} (or {})", mpas_name(name))));
    let is_given = names.map(|name| file.has(name));
    if source.reading == ReadRules::FirstRelease {
        mesh.validate().map_err(|problem| file.error(problem))?;
        return Ok(Inspection { mesh, has_coriolis: is_given == [true; 3], obstacles, notes: Vec::new() });
    }
    let derived = mesh.validate_and_repair(is_given).map_err(|problem| file.error(problem))?;
    let notes = Vec::from_iter(derived.map(|note| file.error(note).to_string()));

    let is_custom = file.yes_or_no([CUSTOM_CORIOLIS; 2])? == Some(true);
    let mismatch = mesh.coriolis_mismatch().filter(|_| !is_custom);
    let has_coriolis = is_given.contains(&true) && mismatch.is_none();
    let advice = format!("(if that is meant, set the global attribute {CUSTOM_CORIOLIS} to YES)");
    obstacles.extend(mismatch.filter(|_| is_given[2]).map(|problem| format!("{problem} {advice}")));
    Ok(Inspection { mesh, has_coriolis, obstacles, notes })
}

impl Dataset {
    /// A global attribute that is YES or NO, under Omega's name or MPAS's.
    fn yes_or_no(&self, names: [&str; 2]) -> Result<Option<bool>> {
        match self.text_attribute(&names)? {
            None => Ok(None),
            Some(text) if text.eq_ignore_ascii_case("yes") => Ok(Some(true)),
            Some(text) if text.eq_ignore_ascii_case("no") => Ok(Some(false)),
            Some(text) => Err(self.error(format!("the attribute {} is \"{text}\", but must be YES or NO", names[1]))),
        }
    }

    /// `None` if the file does not say, as old MPAS files do not.
    pub(crate) fn is_on_sphere(&self) -> Result<Option<bool>> {
        self.yes_or_no(["OnSphere", "on_a_sphere"])
    }

    pub(crate) fn sphere_radius(&self) -> Result<Option<f64>> {
        self.real_attribute(&["SphereRadius", "sphere_radius"])
    }

    pub(crate) fn plane(&self) -> Result<Surface> {
        if self.yes_or_no(["IsPeriodic", "is_periodic"])? != Some(true) {
            return Ok(Surface::Plane { x_period: None, y_period: None });
        }
        let period = |names: [&str; 2]| self.real_attribute(&names).map(|period| period.filter(|&period| period > 0.0));
        match (period(["XPeriod", "x_period"])?, period(["YPeriod", "y_period"])?) {
            (None, None) => Err(self.error("is_periodic is YES, but neither x_period nor y_period is positive")),
            (x_period, y_period) => Ok(Surface::Plane { x_period, y_period }),
        }
    }
}

fn surface(file: &FieldReader, cells: &Cells, obstacles: &mut Vec<String>) -> Result<Surface> {
    let mut missing = |name| obstacles.push(format!("no global attribute {name}"));
    let is_sphere = file.is_on_sphere()?.unwrap_or_else(|| {
        missing("on_a_sphere");
        cells.points.z.iter().any(|&z| z != cells.points.z[0])
    });
    if !is_sphere {
        return file.plane();
    }
    let radius = file.sphere_radius()?.unwrap_or_else(|| {
        missing("sphere_radius");
        cells.points.positions().map(|position| position.length()).sum::<f64>() / cells.points.count() as f64
    });
    if (radius / EARTH_RADIUS - 1.0).abs() > 1e-4 {
        obstacles.push(format!("sphere_radius is {radius} m, but must be within 0.01% of {EARTH_RADIUS} m"));
    }
    Ok(Surface::Sphere { radius })
}

/// What the scheme needs, and the name under which UGRID or uxarray would hold it, if either has one.
const UGRID_COUNTERPARTS: [(&str, &str); 15] = [
    ("verticesOnCell", "face_node_connectivity"),
    ("edgesOnCell", "face_edge_connectivity"),
    ("cellsOnCell", "face_face_connectivity"),
    ("verticesOnEdge", "edge_node_connectivity"),
    ("cellsOnEdge", "edge_face_connectivity"),
    ("cellsOnVertex", "node_face_connectivity"),
    ("edgesOnVertex", "node_edge_connectivity"),
    ("areaCell", "face_areas"),
    ("dcEdge", "edge_face_distances"),
    ("dvEdge", "edge_node_distances"),
    ("areaTriangle", ""),
    ("kiteAreasOnVertex", ""),
    ("angleEdge", ""),
    ("edgesOnEdge", ""),
    ("weightsOnEdge", ""),
];

/// Refuses a file of the UGRID conventions, and says what it lacks, unless it has MPAS's variables too.
fn refuse_ugrid(file: &FieldReader) -> Result {
    let is_topology = |variable: &&Variable| variable.text("cf_role") == "mesh_topology";
    let Some(topology) = file.variables.iter().find(is_topology).filter(|_| !file.has("WeightsOnEdge")) else {
        return Ok(());
    };
    // The topology's attributes give the names of its variables.
    let counterpart = |role: &str| file.named(&topology.text(role)).or(file.named(role));
    let faces =
        counterpart("face_node_connectivity").and_then(|faces| faces.axes.first()).map_or(0, |axis| axis.length);
    let lacking = UGRID_COUNTERPARTS.iter().filter(|(_, role)| counterpart(role).is_none()).map(|it| it.0).join(", ");
    Err(file.error(format!(
        "not an MPAS mesh, but a UGRID one of {faces} faces. It has nothing in the place of {lacking}; \
         use the MPAS file that it was made from"
    )))
}
