//! An MPAS mesh file.

use super::connectivity::Connectivity;
use super::inspect::{Inspection, inspect_mesh, refuse_ugrid};
use super::{FieldReader, InputFile};
use crate::dimension::{Dimension, Shape};
use crate::fields::*;
use crate::{Error, Result};
use itertools::Itertools;
use omega_mesh::{Cells, Edges, Id, Mesh, Points, Surface, Vertices, require_memory};
use std::path::Path;

/// Reads a mesh that a run can use, and checks that it is consistent.
pub fn read_mesh(path: &Path) -> Result<Mesh> {
    read_mesh_with_notes(path).map(|(mesh, _)| mesh)
}

/// As [`read_mesh`], with [`Inspection::notes`].
pub fn read_mesh_with_notes<'a>(file: impl Into<InputFile<'a>>) -> Result<(Mesh, Vec<String>)> {
    let file = file.into();
    let Inspection { mesh, obstacles, notes, .. } = inspect_mesh(file)?;
    match &obstacles[..] {
        [] => Ok((mesh, notes)),
        _ => Err(Error::new(file.path, format!("{}; `omega mesh convert` mends that", obstacles.join("; ")))),
    }
}

/// Opens a mesh file, and takes the shape from its dimensions.
pub(super) fn open(file: InputFile) -> Result<FieldReader> {
    let mut file = FieldReader::open(file, Shape::default())?;
    refuse_ugrid(&file)?;
    let length = |dimension: Dimension| {
        let [omega, mpas] = dimension.names();
        let length = file.length(dimension)?;
        length.ok_or_else(|| file.error(format!("not an MPAS mesh: it has no dimension {omega} (or {mpas})")))
    };
    file.decomposition.shape = Shape {
        cells: length(Dimension::Cells)?,
        edges: length(Dimension::Edges)?,
        vertices: length(Dimension::Vertices)?,
        cell_sides: length(Dimension::CellSides)?,
        edge_stencil: length(Dimension::EdgeStencil)?,
        vertex_degree: length(Dimension::VertexDegree)?,
        ..Shape::default()
    };
    // A small NetCDF-4 file can promise any size. The connectivity is most of it, as read and as it is then held.
    let slots = |dimensions: &[Dimension]| {
        dimensions.iter().map(|&axis| file.decomposition.length(axis) as f64).product::<f64>()
    };
    let bytes = 32.0 * (slots(CELL_SIDE) + slots(EDGE_STENCIL) + slots(VERTEX_SIDE));
    require_memory("its mesh", bytes).map_err(|problem| file.error(problem))?;
    Ok(file)
}

/// Reads the mesh. `surface` is given the cells, from which it follows if the file has no attributes for it.
pub(super) fn elements(file: &FieldReader, surface: impl FnOnce(&Cells) -> Result<Surface>) -> Result<Mesh> {
    let cells = cells(file)?;
    Ok(Mesh { surface: surface(&cells)?, cells, edges: edges(file)?, vertices: vertices(file)? })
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
    let sides = edges.slots_in_use("NEdgesOnCell")?;
    Ok(Cells {
        points: points(file, "Cell", CELL)?,
        area: file.vector("AreaCell", CELL)?,
        density: file.vector_or("MeshDensity", CELL, 1.0)?,
        edges: sides.gather(|slot| edges.required(slot).map(Some))?,
        neighbours: sides.gather(|slot| neighbours.optional(slot).map(Some))?,
        vertices: sides.gather(|slot| vertices.required(slot).map(Some))?,
    })
}

fn edges(file: &FieldReader) -> Result<Edges> {
    let cells = Connectivity::read(file, "CellsOnEdge", EDGE_END, Dimension::Cells)?;
    let vertices = Connectivity::read(file, "VerticesOnEdge", EDGE_END, Dimension::Vertices)?;
    let neighbours = Connectivity::read(file, "EdgesOnEdge", EDGE_STENCIL, Dimension::Edges)?;
    let weights = file.reals("WeightsOnEdge", EDGE_STENCIL)?;
    let ends = || (0..file.decomposition.shape.edges).map(|edge| (2 * edge, 2 * edge + 1));
    let stencil_entry = |slot| Ok(neighbours.optional(slot)?.map(|edge| (edge, weights[slot])));
    Ok(Edges {
        points: points(file, "Edge", EDGE)?,
        spacing: file.vector("DcEdge", EDGE)?,
        length: file.vector("DvEdge", EDGE)?,
        angle: file.vector("AngleEdge", EDGE)?,
        cells: ends().map(|(a, b)| Ok([cells.optional(a)?, cells.optional(b)?])).try_collect()?,
        vertices: ends().map(|(a, b)| Ok([vertices.required(a)?, vertices.required(b)?])).try_collect()?,
        neighbours: neighbours.slots_in_use("NEdgesOnEdge")?.gather(stencil_entry)?,
    })
}

fn vertices(file: &FieldReader) -> Result<Vertices> {
    let cells = Connectivity::read(file, "CellsOnVertex", VERTEX_SIDE, Dimension::Cells)?;
    let edges = Connectivity::read(file, "EdgesOnVertex", VERTEX_SIDE, Dimension::Edges)?;
    let kites = file.reals("KiteAreasOnVertex", VERTEX_SIDE)?;
    let slots = cells.all_slots();
    Ok(Vertices {
        points: points(file, "Vertex", VERTEX)?,
        area: file.vector("AreaTriangle", VERTEX)?,
        cells: slots.gather(|slot| Ok(Some((cells.optional(slot)?, kites[slot]))))?,
        edges: slots.gather(|slot| edges.optional(slot).map(Some))?,
    })
}
