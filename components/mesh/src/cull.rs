//! Removing land.

use crate::{Cell, Cells, Edge, Edges, Id, Mesh, Points, Table, Vertices};
use ndarray::Array1;
use std::f64::consts::PI;

impl Mesh {
    /// The whole mesh of the cells that `keep` accepts, with their edges and vertices, all in the order they had.
    ///
    /// The coast is as MPAS-Tools leaves it. A coastal edge has its one cell first, so its normal points at the
    /// land, and its TRiSK stencil holds the edges of that cell. A coastal vertex has the area of its remaining kites.
    pub fn cull(&self, keep: impl FnMut(Id<Cell>) -> bool) -> Self {
        let cells = Selection::new(self.cells.points.ids().map(keep));
        let edges = cells.touching(&self.cells.edges, &self.edges.points);
        let vertices = cells.touching(&self.cells.vertices, &self.vertices.points);

        let sides = |edge: Id<Edge>| self.edges.cells[edge.index()].map(|cell| cells.renumber(cell?));
        let reversed = |edge| sides(edge)[0].is_none();
        let sign = |edge| if reversed(edge) { -1.0 } else { 1.0 };
        let opposite = |angle: f64| if angle > 0.0 { angle - PI } else { angle + PI };
        let stencil = |edge: Id<Edge>| {
            let edges = &edges;
            self.edges.neighbours[edge.index()].iter().filter_map(move |&(other, weight)| {
                let shares_a_cell = sides(other).iter().any(|cell| cell.is_some() && sides(edge).contains(cell));
                shares_a_cell.then(|| (edges.number(other), sign(edge) * sign(other) * weight))
            })
        };
        let kites: Table<_> = vertices.rows(&self.vertices.cells, |(cell, area)| {
            cell.and_then(|cell| cells.renumber(cell)).map_or((None, 0.0), |cell| (Some(cell), area))
        });
        let vertex_area = vertices.kept.iter().zip(kites.rows()).map(|(vertex, kites)| {
            let untouched = kites.iter().all(|kite| kite.0.is_some());
            if untouched { self.vertices.area[vertex.index()] } else { kites.iter().map(|kite| kite.1).sum() }
        });

        Self {
            surface: self.surface,
            cells: Cells {
                points: cells.points(&self.cells.points),
                area: cells.values(&self.cells.area),
                density: cells.values(&self.cells.density),
                edges: cells.rows(&self.cells.edges, |edge| edges.number(edge)),
                neighbours: cells.rows(&self.cells.neighbours, |cell| cells.renumber(cell?)),
                vertices: cells.rows(&self.cells.vertices, |vertex| vertices.number(vertex)),
            },
            edges: Edges {
                points: edges.points(&self.edges.points),
                spacing: edges.values(&self.edges.spacing),
                length: edges.values(&self.edges.length),
                angle: edges.map(|edge| {
                    let angle = self.edges.angle[edge.index()];
                    if reversed(edge) { opposite(angle) } else { angle }
                }),
                cells: edges.map(|edge| swap_if(reversed(edge), sides(edge))),
                vertices: edges.map(|edge| {
                    swap_if(reversed(edge), self.edges.vertices[edge.index()].map(|end| vertices.number(end)))
                }),
                neighbours: edges.map(stencil),
            },
            vertices: Vertices {
                points: vertices.points(&self.vertices.points),
                area: vertex_area.collect(),
                edges: vertices.rows(&self.vertices.edges, |edge| edges.renumber(edge?)),
                cells: kites,
            },
        }
    }

    /// The largest set of cells that are joined through edges, without the lakes and inland seas.
    pub fn largest_sea(&self) -> Self {
        // Each sea is known by its first cell.
        let mut sea_of = vec![None; self.cells.points.count()];
        let (mut largest, mut largest_size) = (None, 0);
        for first in self.cells.points.ids() {
            let (mut front, mut size) = (vec![first], 0);
            while let Some(cell) = front.pop() {
                if sea_of[cell.index()].is_none() {
                    sea_of[cell.index()] = Some(first);
                    size += 1;
                    front.extend(self.cells.neighbours[cell.index()].iter().flatten());
                }
            }
            if size > largest_size {
                (largest, largest_size) = (Some(first), size);
            }
        }
        self.cull(|cell| sea_of[cell.index()] == largest)
    }
}

fn swap_if<T>(swap: bool, [first, second]: [T; 2]) -> [T; 2] {
    if swap { [second, first] } else { [first, second] }
}

/// The elements of one kind that remain.
struct Selection<L> {
    /// The old number of each new element.
    kept: Vec<Id<L>>,
    /// The new number of each old element.
    numbers: Vec<Option<Id<L>>>,
}

impl<L: Copy> Selection<L> {
    fn new(keep: impl IntoIterator<Item = bool>) -> Self {
        let mut kept = Vec::new();
        let numbers = keep.into_iter().enumerate().map(|(old, keep)| {
            keep.then(|| {
                kept.push(Id::new(old));
                Id::new(kept.len() - 1)
            })
        });
        Self { numbers: numbers.collect(), kept }
    }

    /// The elements of another kind that these list in `table`.
    fn touching<M: Copy>(&self, table: &Table<Id<M>>, points: &Points<M>) -> Selection<M> {
        let mut keep = vec![false; points.count()];
        self.kept.iter().flat_map(|old| &table[old.index()]).for_each(|element| keep[element.index()] = true);
        Selection::new(keep)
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
            global: (0..self.kept.len()).map(Id::new).collect(),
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
