//! Topology and geometry. Each field's comment names its MPAS variable; `None` is a missing neighbour.

use crate::{Cell, Edge, Id, Table, Vertex};
use glam::DVec3;
use ndarray::Array1;
use serde::{Deserialize, Serialize};

/// The mean radius of the Earth, in m.
pub const EARTH_RADIUS: f64 = 6_371_008.771_4;
/// Ω, in 1/s.
pub const EARTH_ROTATION_RATE: f64 = 7.292_115e-5;

/// A whole mesh, or one rank's part of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub surface: Surface,
    pub cells: Cells,
    pub edges: Edges,
    pub vertices: Vertices,
}

/// Lengths are in m.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Surface {
    Plane { x_period: Option<f64>, y_period: Option<f64> },
    Sphere { radius: f64 },
}

/// What cells, edges and vertices have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Points<L> {
    /// Each element's position in the mesh file.
    pub global: Vec<Id<L>>,
    /// The elements before this one are owned, and the rest are the halo. A whole mesh has no halo.
    pub owned: usize,
    /// `xCell` and so on, in m.
    pub x: Array1<f64>,
    pub y: Array1<f64>,
    pub z: Array1<f64>,
    /// `latCell` and so on, in radians.
    pub latitude: Array1<f64>,
    pub longitude: Array1<f64>,
    /// `fCell` and so on, in 1/s.
    pub coriolis: Array1<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cells {
    pub points: Points<Cell>,
    /// `areaCell`, in m².
    pub area: Array1<f64>,
    /// `meshDensity`, which the scheme does not use.
    pub density: Array1<f64>,
    /// `edgesOnCell`, anticlockwise and without padding.
    pub edges: Table<Id<Edge>>,
    /// `cellsOnCell`: neighbour `j` lies across edge `j`.
    pub neighbours: Table<Option<Id<Cell>>>,
    /// `verticesOnCell`.
    pub vertices: Table<Id<Vertex>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edges {
    pub points: Points<Edge>,
    /// `dcEdge`, the distance between the two cells, in m.
    pub spacing: Array1<f64>,
    /// `dvEdge`, in m.
    pub length: Array1<f64>,
    /// `angleEdge`, from local east to the normal, anticlockwise, in radians.
    pub angle: Array1<f64>,
    /// `cellsOnEdge`: the normal points from the first to the second.
    pub cells: Vec<[Option<Id<Cell>>; 2]>,
    /// `verticesOnEdge`: the tangent ẑ × n̂ points from the first to the second.
    pub vertices: Vec<[Id<Vertex>; 2]>,
    /// `edgesOnEdge` with `weightsOnEdge`, without padding or missing edges.
    pub neighbours: Table<(Id<Edge>, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vertices {
    pub points: Points<Vertex>,
    /// `areaTriangle`, in m².
    pub area: Array1<f64>,
    /// `cellsOnVertex` with `kiteAreasOnVertex`; every row has `vertexDegree` entries.
    pub cells: Table<(Option<Id<Cell>>, f64)>,
    /// `edgesOnVertex`; every row has `vertexDegree` entries.
    pub edges: Table<Option<Id<Edge>>>,
}

impl Mesh {
    /// Sets the Coriolis parameter of cells, edges and vertices from their position (x, y, z).
    pub fn set_coriolis(&mut self, parameter: impl Fn(DVec3) -> f64) {
        self.cells.points.coriolis = self.cells.points.positions().map(&parameter).collect();
        self.edges.points.coriolis = self.edges.points.positions().map(&parameter).collect();
        self.vertices.points.coriolis = self.vertices.points.positions().map(&parameter).collect();
    }

    /// On a sphere, sets f = 2Ω sin(latitude).
    pub fn rotate_with_earth(&mut self) {
        if let Surface::Sphere { radius } = self.surface {
            self.set_coriolis(|position| 2.0 * EARTH_ROTATION_RATE * position.z / radius);
        }
    }

    /// The area that the kites give each cell.
    pub(crate) fn kite_sums(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.cells.points.count()];
        (0..self.vertices.points.count())
            .flat_map(|row| self.vertices.kites(row))
            .for_each(|(cell, kite)| sums[cell.index()] += kite);
        sums
    }

    /// Gives a sphere another radius, in m.
    pub fn set_radius(&mut self, new: f64) {
        let Surface::Sphere { radius } = &mut self.surface else { return };
        let factor = new / std::mem::replace(radius, new);
        let Self { cells, edges, vertices, .. } = self;
        let coordinates = [cells.points.axes(), edges.points.axes(), vertices.points.axes()].into_iter().flatten();
        coordinates.chain([&mut edges.spacing, &mut edges.length]).for_each(|lengths| *lengths *= factor);
        cells.area *= factor * factor;
        vertices.area *= factor * factor;
        vertices.cells.entries_mut().for_each(|kite| kite.1 = kite.1 * factor * factor);
    }
}

impl Surface {
    /// `None` for a plane.
    pub fn radius(self) -> Option<f64> {
        if let Self::Sphere { radius } = self { Some(radius) } else { None }
    }

    /// The unit vector that points up at a position.
    pub(crate) fn up(self, at: DVec3) -> DVec3 {
        self.radius().map_or(DVec3::Z, |_| at.normalize())
    }

    /// The vector from one position to another, the short way round a periodic plane.
    #[inline]
    pub fn displacement(self, from: DVec3, to: DVec3) -> DVec3 {
        let step = to - from;
        let Self::Plane { x_period, y_period } = self else { return step };
        let wrap = |step: f64, period: Option<f64>| match period {
            Some(period) if step.abs() > 0.4 * period => step - period * (step / period).round(),
            _ => step,
        };
        DVec3::new(wrap(step.x, x_period), wrap(step.y, y_period), step.z)
    }
}

impl<L> Points<L> {
    pub fn count(&self) -> usize {
        self.global.len()
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = Id<L>> + Clone + use<L> {
        (0..self.count()).map(Id::new)
    }

    /// (x, y, z) of each element, in m.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = DVec3> + Clone {
        self.ids().map(|element| self.position(element))
    }

    pub fn position(&self, element: Id<L>) -> DVec3 {
        let row = element.index();
        DVec3::new(self.x[row], self.y[row], self.z[row])
    }

    pub(crate) fn shift(&mut self, offset: DVec3) {
        self.axes().into_iter().zip(offset.to_array()).for_each(|(coordinates, offset)| *coordinates += offset);
    }

    fn axes(&mut self) -> [&mut Array1<f64>; 3] {
        [&mut self.x, &mut self.y, &mut self.z]
    }
}

impl<L: Ord> Points<L> {
    /// The position of the element with this `global` number, if this rank owns it. The owned numbers must ascend.
    pub fn owned_position(&self, global: Id<L>) -> Option<usize> {
        self.global[..self.owned].binary_search(&global).ok()
    }
}

impl Edges {
    /// n(i,e): +1 if the normal of `edge` points out of `cell`, else −1.
    pub fn outward_sign(&self, cell: Id<Cell>, edge: Id<Edge>) -> f64 {
        if self.cells[edge.index()][0] == Some(cell) { 1.0 } else { -1.0 }
    }

    /// w(e,e′): the weight of the edge `other` in the tangential velocity of `edge`.
    pub(crate) fn weight(&self, edge: Id<Edge>, other: Id<Edge>) -> f64 {
        self.neighbours[edge.index()].iter().filter(|entry| entry.0 == other).fold(0.0, |sum, entry| sum + entry.1)
    }

    /// Whether `edge` lies between two cells, so that water may cross it.
    pub fn is_interior(&self, edge: Id<Edge>) -> bool {
        self.cells[edge.index()].iter().all(Option::is_some)
    }
}

impl Vertices {
    /// The cells around the vertex in this `row`, each with the area of its kite. Missing cells are left out.
    pub fn kites(&self, row: usize) -> impl Iterator<Item = (Id<Cell>, f64)> + Clone {
        self.cells[row].iter().filter_map(|&(cell, area)| Some((cell?, area)))
    }

    /// Whether the vertex in this `row` lacks none of its cells.
    pub(crate) fn is_interior(&self, row: usize) -> bool {
        self.cells[row].iter().all(|kite| kite.0.is_some())
    }
}
