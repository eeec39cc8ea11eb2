//! Meshes made of some of another's elements.

use crate::{Cell, Cells, Edge, Edges, Id, Mesh, Points, Table, Vertex, Vertices};
use ndarray::Array1;

/// Takes any number of subsets of one mesh, each in a time that depends on its own size alone.
pub struct Subset<'a> {
    mesh: &'a Mesh,
    cells: Selection<Cell>,
    edges: Selection<Edge>,
    vertices: Selection<Vertex>,
}

impl<'a> Subset<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let Mesh { cells, edges, vertices, .. } = mesh;
        Self {
            mesh,
            cells: Selection::of(&cells.points),
            edges: Selection::of(&edges.points),
            vertices: Selection::of(&vertices.points),
        }
    }

    /// These elements in this order, all owned, with their global numbers and their geometry. Others become missing.
    ///
    /// # Panics
    ///
    /// If an edge or a vertex of one of the cells is left out, or an end of one of the edges.
    pub fn take(&mut self, cells: &[Id<Cell>], edges: &[Id<Edge>], vertices: &[Id<Vertex>]) -> Mesh {
        let (cells, edges, vertices) =
            (self.cells.select(cells), self.edges.select(edges), self.vertices.select(vertices));
        let whole = self.mesh;
        let stencil = |edge: Id<Edge>| {
            whole.edges.neighbours[edge.index()]
                .iter()
                .filter_map(|&(other, weight)| Some((edges.renumber(other)?, weight)))
        };
        Mesh {
            surface: whole.surface,
            cells: Cells {
                points: cells.points(&whole.cells.points),
                area: cells.values(&whole.cells.area),
                density: cells.values(&whole.cells.density),
                edges: cells.rows(&whole.cells.edges, |edge| edges.number(edge)),
                neighbours: cells.rows(&whole.cells.neighbours, |cell| cells.renumber(cell?)),
                vertices: cells.rows(&whole.cells.vertices, |vertex| vertices.number(vertex)),
            },
            edges: Edges {
                points: edges.points(&whole.edges.points),
                spacing: edges.values(&whole.edges.spacing),
                length: edges.values(&whole.edges.length),
                angle: edges.values(&whole.edges.angle),
                cells: edges.map(|edge| whole.edges.cells[edge.index()].map(|cell| cells.renumber(cell?))),
                vertices: edges.map(|edge| whole.edges.vertices[edge.index()].map(|end| vertices.number(end))),
                neighbours: edges.map(stencil),
            },
            vertices: Vertices {
                points: vertices.points(&whole.vertices.points),
                area: vertices.values(&whole.vertices.area),
                edges: vertices.rows(&whole.vertices.edges, |edge| edges.renumber(edge?)),
                cells: vertices
                    .rows(&whole.vertices.cells, |(cell, area)| (cell.and_then(|cell| cells.renumber(cell)), area)),
            },
        }
    }
}

/// The elements of one kind that remain.
struct Selection<L> {
    /// The old number of each new element.
    kept: Vec<Id<L>>,
    /// The new number of each old element.
    numbers: Vec<Option<Id<L>>>,
}

impl<L: Copy> Selection<L> {
    fn of(points: &Points<L>) -> Self {
        Self { kept: Vec::new(), numbers: vec![None; points.count()] }
    }

    fn select(&mut self, kept: &[Id<L>]) -> &Self {
        self.kept.iter().for_each(|old| self.numbers[old.index()] = None);
        self.kept = kept.to_vec();
        self.kept.iter().enumerate().for_each(|(new, old)| self.numbers[old.index()] = Some(Id::new(new)));
        self
    }

    fn renumber(&self, old: Id<L>) -> Option<Id<L>> {
        self.numbers[old.index()]
    }

    fn number(&self, old: Id<L>) -> Id<L> {
        self.renumber(old).expect("in a valid mesh, a cell's edges and their ends remain with it")
    }

    fn map<T, All: FromIterator<T>>(&self, value: impl Fn(Id<L>) -> T) -> All {
        self.kept.iter().copied().map(value).collect()
    }

    fn values(&self, values: &Array1<f64>) -> Array1<f64> {
        self.map(|old| values[old.index()])
    }

    fn rows<T: Copy>(&self, table: &Table<T>, entry: impl Fn(T) -> T) -> Table<T> {
        self.map(|old| table[old.index()].iter().copied().map(&entry))
    }

    fn points(&self, points: &Points<L>) -> Points<L> {
        Points {
            global: self.map(|old| points.global[old.index()]),
            owned: self.kept.len(),
            x: self.values(&points.x),
            y: self.values(&points.y),
            z: self.values(&points.z),
            latitude: self.values(&points.latitude),
            longitude: self.values(&points.longitude),
            coriolis: self.values(&points.coriolis),
        }
    }
}
