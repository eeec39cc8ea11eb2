//! Masks and operators by their definitions, in plain loops over the mesh, to hold the kernels against.
//! The indices are cell c, edge e, vertex v and layer or interface k.

use omega_mesh::Id;
use omega_physics::Quantity::{self, *};
use omega_physics::{FILL, Input};
use std::ops::Range;

/// A value by element and layer.
pub trait Values: Fn(usize, usize) -> f64 {}
impl<F: Fn(usize, usize) -> f64> Values for F {}

#[derive(Clone, Copy)]
pub struct Stencils<'a>(pub &'a Input);

impl Stencils<'_> {
    pub fn column(self, c: usize) -> Range<usize> {
        self.0.vertical.wet[c].clone()
    }

    pub fn wet(self, c: usize, k: usize) -> bool {
        self.column(c).contains(&k)
    }

    /// Whether an interface lies between two wet layers.
    pub fn inner(self, c: usize, k: usize) -> bool {
        k > 0 && self.wet(c, k - 1) && self.wet(c, k)
    }

    /// The inner interface that is, or is next to, interface k of a column of two layers or more.
    pub fn nearest_inner(self, c: usize, k: usize) -> usize {
        k.clamp(self.column(c).start + 1, self.column(c).end - 1)
    }

    fn wet_sides(self, e: usize, k: usize) -> usize {
        self.0.mesh.edges.cells[e].iter().flatten().filter(|cell| self.wet(cell.index(), k)).count()
    }

    /// Whether both of an edge's cells are wet.
    pub fn open(self, e: usize, k: usize) -> bool {
        self.wet_sides(e, k) == 2
    }

    pub fn open_above(self, e: usize, k: usize) -> bool {
        k > 0 && self.open(e, k - 1)
    }

    /// What output holds at a point where the quantity is not computed.
    pub fn placeholder(self, quantity: Quantity, element: usize, k: usize) -> Option<f64> {
        let interface = || self.wet(element, k) || k > 0 && self.wet(element, k - 1);
        let defined = match quantity {
            NormalVelocity | NormalVelocityTend | VelDel2Edge if self.wet_sides(element, k) == 1 => return Some(0.0),
            NormalVelocity | NormalVelocityTend | VelDel2Edge | MeanPseudoThickEdge | FluxPseudoThickEdge => {
                self.open(element, k)
            }
            NormRelVortEdge | NormPlanetVortEdge => self.wet_sides(element, k) > 0,
            RelVortVertex | NormRelVortVertex | NormPlanetVortVertex | VelDel2RelVortVertex => {
                self.kites(element).any(|(c, _)| self.wet(c, k))
            }
            SshCell => !self.column(element).is_empty(),
            BruntVaisalaFreqSq => interface() && self.column(element).len() > 1,
            PressureInterface | GeomZInterface | GradRichNum | GradRichNumSmoothed => interface(),
            VerticalPseudoVelocity
            | TotalVerticalPseudoVelocity
            | VertFlux(_)
            | LowOrderVertFlux(_)
            | VertDiff
            | VertVisc => {
                if interface() && !self.inner(element, k) {
                    return Some(0.0);
                }
                interface()
            }
            _ => self.wet(element, k),
        };
        (!defined).then_some(FILL)
    }

    pub fn sides(self, e: usize) -> [usize; 2] {
        self.0.mesh.edges.cells[e].map(|cell| cell.unwrap().index())
    }

    pub fn ends(self, e: usize) -> [usize; 2] {
        self.0.mesh.edges.vertices[e].map(Id::index)
    }

    /// A cell's open edges.
    pub fn faces(self, c: usize, k: usize) -> impl Iterator<Item = usize> {
        self.0.mesh.cells.edges[c].iter().map(|edge| edge.index()).filter(move |&e| self.open(e, k))
    }

    /// A vertex's cells, each with the area that the two share.
    pub fn kites(self, v: usize) -> impl Iterator<Item = (usize, f64)> {
        self.0.mesh.vertices.cells[v].iter().filter_map(|&(cell, area)| Some((cell?.index(), area)))
    }

    /// ¼ d l
    pub fn share(self, e: usize) -> f64 {
        0.25 * self.0.mesh.edges.spacing[e] * self.0.mesh.edges.length[e]
    }

    pub fn div(self, vector: impl Values, c: usize, k: usize) -> f64 {
        let edges = &self.0.mesh.edges;
        let outflow = |e| edges.outward_sign(Id::new(c), Id::new(e)) * edges.length[e] * vector(e, k);
        self.faces(c, k).map(outflow).sum::<f64>() / self.0.mesh.cells.area[c]
    }

    pub fn curl(self, vector: impl Values, v: usize, k: usize) -> f64 {
        let mesh = &self.0.mesh;
        let sides = mesh.vertices.edges[v].iter().flatten().map(|edge| edge.index()).filter(|&e| self.open(e, k));
        let along = |e| if self.ends(e)[0] == v { -1.0 } else { 1.0 } * mesh.edges.spacing[e] * vector(e, k);
        sides.map(along).sum::<f64>() / mesh.vertices.area[v]
    }

    pub fn grad(self, scalar: impl Values, e: usize, k: usize) -> f64 {
        let [first, second] = self.sides(e);
        (scalar(second, k) - scalar(first, k)) / self.0.mesh.edges.spacing[e]
    }

    pub fn difference_along(self, scalar: impl Values, e: usize, k: usize) -> f64 {
        let [first, second] = self.ends(e);
        scalar(second, k) - scalar(first, k)
    }

    pub fn tangential(self, vector: impl Values, e: usize, k: usize) -> f64 {
        let open = self.0.mesh.edges.neighbours[e].iter().filter(|(other, _)| self.open(other.index(), k));
        open.map(|(other, weight)| weight * vector(other.index(), k)).sum()
    }

    pub fn mean(self, scalar: impl Values, e: usize, k: usize) -> f64 {
        self.sides(e).map(|c| 0.5 * scalar(c, k)).iter().sum()
    }
}
