//! Lengths of arrays and ranges of indices: what must hold before anything is looked up.

use super::require;
use crate::error::ensure;
use crate::{Error, Id, Mesh, Points};
use ndarray::Array1;

pub(super) fn check(mesh: &Mesh) -> Result<(), Error> {
    let Mesh { cells, edges, vertices, .. } = mesh;
    let cell = Dimension::of(&cells.points, "Cell", "nCells")?;
    let edge = Dimension::of(&edges.points, "Edge", "nEdges")?;
    let vertex = Dimension::of(&vertices.points, "Vertex", "nVertices")?;

    cell.spans("areaCell", cells.area.len())?;
    cell.spans("meshDensity", cells.density.len())?;
    edge.spans("dcEdge", edges.spacing.len())?;
    edge.spans("dvEdge", edges.length.len())?;
    edge.spans("angleEdge", edges.angle.len())?;
    vertex.spans("areaTriangle", vertices.area.len())?;

    cell.lists(edge, "edgesOnCell", cells.edges.rows(), Some)?;
    cell.lists(cell, "cellsOnCell", cells.neighbours.rows(), |cell| cell)?;
    cell.lists(vertex, "verticesOnCell", cells.vertices.rows(), Some)?;
    edge.lists(cell, "cellsOnEdge", edges.cells.iter().map(|pair| &pair[..]), |cell| cell)?;
    edge.lists(vertex, "verticesOnEdge", edges.vertices.iter().map(|pair| &pair[..]), Some)?;
    edge.lists(edge, "edgesOnEdge", edges.neighbours.rows(), |(edge, _)| Some(edge))?;
    vertex.lists(cell, "cellsOnVertex", vertices.cells.rows(), |(cell, _)| cell)?;
    vertex.lists(edge, "edgesOnVertex", vertices.edges.rows(), |edge| edge)?;

    for (row, sides) in cells.edges.rows().map(<[_]>::len).enumerate() {
        require!(sides >= 3, "nEdgesOnCell", row, "{sides} edges do not make a polygon");
        let (neighbours, corners) = (cells.neighbours[row].len(), cells.vertices[row].len());
        require!(neighbours == sides, "cellsOnCell", row, "{neighbours} entries, but the cell has {sides} edges");
        require!(corners == sides, "verticesOnCell", row, "{corners} entries, but the cell has {sides} edges");
    }
    let degree = vertices.cells[0].len();
    for row in 0..vertex.count {
        let (kites, spokes) = (vertices.cells[row].len(), vertices.edges[row].len());
        require!(kites == degree, "cellsOnVertex", row, "{kites} entries, but vertexDegree is {degree}");
        require!(spokes == degree, "edgesOnVertex", row, "{spokes} entries, but vertexDegree is {degree}");
    }
    Ok(())
}

/// The arrays of `points`, under their MPAS names.
pub(super) fn named_arrays<'a, L>(points: &'a Points<L>, kind: &str) -> [(String, &'a Array1<f64>); 6] {
    let Points { x, y, z, latitude, longitude, coriolis, .. } = points;
    [("x", x), ("y", y), ("z", z), ("lat", latitude), ("lon", longitude), ("f", coriolis)]
        .map(|(prefix, values)| (format!("{prefix}{kind}"), values))
}

#[derive(Clone, Copy)]
struct Dimension {
    name: &'static str,
    count: usize,
}

impl Dimension {
    fn of<L>(points: &Points<L>, kind: &str, name: &'static str) -> Result<Self, Error> {
        let count = points.count();
        ensure(count > 0, name, count, "at least 1")?;
        ensure(count >= points.owned, name, count, format!("at least the {} that are owned", points.owned))?;
        let dimension = Self { name, count };
        named_arrays(points, kind).iter().try_for_each(|(name, values)| dimension.spans(name, values.len()))?;
        Ok(dimension)
    }

    fn spans(self, variable: &str, found: usize) -> Result<(), Error> {
        let Self { name: dimension, count: expected } = self;
        if found == expected {
            Ok(())
        } else {
            Err(Error::Length { variable: variable.into(), found, dimension, expected })
        }
    }

    /// Checks that `variable` has a row for each of these elements, with indices that `target` has.
    fn lists<'a, T: Copy + 'a, L>(
        self,
        target: Self,
        variable: &str,
        rows: impl ExactSizeIterator<Item = &'a [T]>,
        id: impl Fn(T) -> Option<Id<L>>,
    ) -> Result<(), Error> {
        self.spans(variable, rows.len())?;
        let Self { name, count } = target;
        for (row, entries) in rows.enumerate() {
            for index in entries.iter().filter_map(|&entry| id(entry)).map(Id::index) {
                require!(index < count, variable, row, "{} is out of range, as {name} is {count}", index + 1);
            }
        }
        Ok(())
    }
}
