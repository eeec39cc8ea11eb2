//! An MPAS mesh file.

use super::Dataset;
use super::inspect::{Inspection, inspect_mesh, refuse_ugrid};
use crate::dimension::{Dimension, Shape};
use crate::fields::*;
use crate::{Error, Result};
use ndarray::Array1;
use omega_mesh::{Cells, Edges, Id, Mesh, Points, Surface, Table, Vertices};
use std::marker::PhantomData;
use std::path::Path;

/// Reads a mesh that a run can use, and checks that it is consistent.
pub fn read_mesh(path: &Path) -> Result<Mesh> {
    let Inspection { mesh, obstacles, .. } = inspect_mesh(path)?;
    match &obstacles[..] {
        [] => Ok(mesh),
        _ => Err(Error::new(path, format!("{}; `omega mesh convert` mends that", obstacles.join("; ")))),
    }
}

/// With the lengths of the mesh's dimensions.
pub(super) fn open(path: &Path) -> Result<Dataset> {
    let mut file = Dataset::open(path, Shape::default())?;
    refuse_ugrid(&file)?;
    let length = |dimension: Dimension| {
        let [omega, mpas] = dimension.names();
        let length = file.length(dimension)?;
        length.ok_or_else(|| file.error(format!("not an MPAS mesh: it has no dimension {omega} (or {mpas})")))
    };
    file.holding.shape = Shape {
        cells: length(Dimension::Cells)?,
        edges: length(Dimension::Edges)?,
        vertices: length(Dimension::Vertices)?,
        cell_sides: length(Dimension::CellSides)?,
        edge_stencil: length(Dimension::EdgeStencil)?,
        vertex_degree: length(Dimension::VertexDegree)?,
        ..Shape::default()
    };
    Ok(file)
}

/// Without the attributes that describe it, the `surface` follows from the cells.
pub(super) fn elements(file: &Dataset, surface: impl FnOnce(&Cells) -> Result<Surface>) -> Result<Mesh> {
    let cells = cells(file)?;
    let mesh = Mesh { surface: surface(&cells)?, cells, edges: edges(file)?, vertices: vertices(file)? };
    mesh.validate().map_err(|problem| file.error(problem))?;
    Ok(mesh)
}

fn points<L>(file: &Dataset, kind: &str, dimensions: &[Dimension]) -> Result<Points<L>> {
    let read = |prefix| file.vector(&format!("{prefix}{kind}"), dimensions);
    let count = file.holding.shape.size(dimensions);
    Ok(Points {
        x: read("X")?,
        y: read("Y")?,
        z: read("Z")?,
        latitude: read("Lat")?,
        longitude: read("Lon")?,
        coriolis: if file.has(&format!("F{kind}")) { read("F")? } else { Array1::zeros(count) },
        global: (0..count).map(Id::new).collect(),
        owned: count,
    })
}

fn cells(file: &Dataset) -> Result<Cells> {
    let edges = Links::read(file, "EdgesOnCell", CELL_SIDE, Dimension::Edges)?;
    let neighbours = Links::read(file, "CellsOnCell", CELL_SIDE, Dimension::Cells)?;
    let vertices = Links::read(file, "VerticesOnCell", CELL_SIDE, Dimension::Vertices)?;
    let sides = edges.slots_in_use("NEdgesOnCell")?;
    let has_density = file.has("MeshDensity");
    Ok(Cells {
        points: points(file, "Cell", CELL)?,
        area: file.vector("AreaCell", CELL)?,
        density: if has_density { file.vector("MeshDensity", CELL)? } else { Array1::ones(file.holding.shape.cells) },
        edges: gather(&sides, |slot| edges.required(slot).map(Some))?,
        neighbours: gather(&sides, |slot| neighbours.optional(slot).map(Some))?,
        vertices: gather(&sides, |slot| vertices.required(slot).map(Some))?,
    })
}

fn edges(file: &Dataset) -> Result<Edges> {
    let cells = Links::read(file, "CellsOnEdge", EDGE_END, Dimension::Cells)?;
    let vertices = Links::read(file, "VerticesOnEdge", EDGE_END, Dimension::Vertices)?;
    let neighbours = Links::read(file, "EdgesOnEdge", EDGE_STENCIL, Dimension::Edges)?;
    let weights = file.reals("WeightsOnEdge", EDGE_STENCIL)?;
    let first_slots = (0..2 * file.holding.shape.edges).step_by(2);
    Ok(Edges {
        points: points(file, "Edge", EDGE)?,
        spacing: file.vector("DcEdge", EDGE)?,
        length: file.vector("DvEdge", EDGE)?,
        angle: file.vector("AngleEdge", EDGE)?,
        cells: first_slots
            .clone()
            .map(|slot| Ok([cells.optional(slot)?, cells.optional(slot + 1)?]))
            .collect::<Result<_>>()?,
        vertices: first_slots
            .map(|slot| Ok([vertices.required(slot)?, vertices.required(slot + 1)?]))
            .collect::<Result<_>>()?,
        neighbours: gather(&neighbours.slots_in_use("NEdgesOnEdge")?, |slot| {
            Ok(neighbours.optional(slot)?.map(|edge| (edge, weights[slot])))
        })?,
    })
}

fn vertices(file: &Dataset) -> Result<Vertices> {
    let cells = Links::read(file, "CellsOnVertex", VERTEX_SIDE, Dimension::Cells)?;
    let edges = Links::read(file, "EdgesOnVertex", VERTEX_SIDE, Dimension::Edges)?;
    let kites = file.reals("KiteAreasOnVertex", VERTEX_SIDE)?;
    let slots = cells.rows().collect();
    Ok(Vertices {
        points: points(file, "Vertex", VERTEX)?,
        area: file.vector("AreaTriangle", VERTEX)?,
        cells: gather(&slots, |slot| Ok(Some((cells.optional(slot)?, kites[slot]))))?,
        edges: gather(&slots, |slot| edges.optional(slot).map(Some))?,
    })
}

/// What `entry` makes of each slot, less the slots for which it has nothing.
fn gather<T>(slots: &Table<usize>, entry: impl Fn(usize) -> Result<Option<T>>) -> Result<Table<T>> {
    let (mut table, mut entries) = (Table::default(), Vec::new());
    for row in slots.rows() {
        for &slot in row {
            entries.extend(entry(slot)?);
        }
        table.push(entries.drain(..));
    }
    Ok(table)
}

/// A connectivity array as the file has it, padding included. A slot is a position in the flat array.
struct Links<'a, L> {
    file: &'a Dataset,
    name: &'static str,
    dimensions: &'static [Dimension],
    numbers: Vec<i32>,
    width: usize,
    /// How many elements of kind `L` there are.
    targets: usize,
    kind: PhantomData<L>,
}

impl<'a, L> Links<'a, L> {
    fn read(
        file: &'a Dataset,
        name: &'static str,
        dimensions: &'static [Dimension],
        target: Dimension,
    ) -> Result<Self> {
        let (width, targets) = (file.holding.shape.length(dimensions[1]), file.holding.shape.length(target));
        Ok(Self {
            file,
            name,
            dimensions,
            numbers: file.integers(name, dimensions)?,
            width,
            targets,
            kind: PhantomData,
        })
    }

    fn rows(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        (0..self.numbers.len()).step_by(self.width).map(|first| first..first + self.width)
    }

    /// The first slots of each row, as many as the variable `counts` says; without it, the slots that are not empty.
    fn slots_in_use(&self, counts: &str) -> Result<Table<usize>> {
        if !self.file.has(counts) {
            return Ok(self.rows().map(|row| row.filter(|&slot| !self.is_empty(slot))).collect());
        }
        let rows = self.rows().zip(self.file.integers(counts, &self.dimensions[..1])?).zip(1..);
        rows.map(|((row, count), number): (_, usize)| match usize::try_from(count) {
            Ok(count) if count <= self.width => Ok(row.take(count)),
            _ => Err(self.file.error(format!("{counts} is {count} in row {number}, outside 0 to {}", self.width))),
        })
        .collect()
    }

    /// MPAS marks a missing neighbour with 0, or with one more than the last element.
    fn is_empty(&self, slot: usize) -> bool {
        usize::try_from(self.numbers[slot]).is_ok_and(|number| number == 0 || number == self.targets + 1)
    }

    fn required(&self, slot: usize) -> Result<Id<L>> {
        match usize::try_from(self.numbers[slot]) {
            Ok(number) if (1..=self.targets).contains(&number) => Ok(Id::new(number - 1)),
            _ => Err(self.out_of_range(slot)),
        }
    }

    fn optional(&self, slot: usize) -> Result<Option<Id<L>>> {
        if self.is_empty(slot) { Ok(None) } else { self.required(slot).map(Some) }
    }

    fn out_of_range(&self, slot: usize) -> Error {
        let (row, column) = (slot / self.width + 1, slot % self.width + 1);
        let Self { name, targets, .. } = self;
        self.file
            .error(format!("{name} is {} in row {row}, column {column}, outside 1 to {targets}", self.numbers[slot]))
    }
}
