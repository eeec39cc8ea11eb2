//! A triangulation of the unit sphere, and its dual: nodes are cells, sides are edges and triangles are vertices.

use crate::{Cell, Edge, Id, Table, Vertex, sphere};
use glam::DVec3;

pub(super) struct Triangulation {
    pub nodes: Vec<DVec3>,
    /// The corners of each triangle, anticlockwise.
    pub corners: Vec<[Id<Cell>; 3]>,
    /// The sides of each triangle. Side j joins corners j − 1 and j.
    pub sides: Vec<[Id<Edge>; 3]>,
    /// The ends of each side.
    pub ends: Vec<[Id<Cell>; 2]>,
    /// The triangles to the right and to the left of each side, seen from its first end.
    pub adjacent: Vec<[Id<Vertex>; 2]>,
}

impl Triangulation {
    /// The triangles must cover the sphere.
    pub fn new(nodes: Vec<DVec3>, corners: Vec<[Id<Cell>; 3]>) -> Self {
        // Sorting by their ends brings the two triangles of each side together, the right one first.
        let mut halves = Vec::with_capacity(3 * corners.len());
        for (triangle, corners) in corners.iter().enumerate() {
            for slot in 0..3_u8 {
                let (from, to) = (corners[usize::from(slot + 2) % 3], corners[usize::from(slot)]);
                halves.push(([from.min(to), from.max(to)], from < to, Id::<Vertex>::new(triangle), slot));
            }
        }
        halves.sort_unstable();

        let mut sides = vec![[Id::new(0); 3]; corners.len()];
        for (half, &(_, _, triangle, slot)) in halves.iter().enumerate() {
            sides[triangle.index()][usize::from(slot)] = Id::new(half / 2);
        }
        let (ends, adjacent) = halves.chunks_exact(2).map(|pair| (pair[0].0, [pair[0].2, pair[1].2])).unzip();
        Self { nodes, corners, sides, ends, adjacent }
    }

    /// Splits each triangle into four at the midpoints of its sides.
    pub fn bisect(self) -> Self {
        let nodes = self.nodes.iter().copied().chain(self.midpoints()).collect();
        let quarters = self.corners.iter().zip(&self.sides).flat_map(|(&[a, b, c], sides)| {
            let [ca, ab, bc] = sides.map(|side| Id::new(self.nodes.len() + side.index()));
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        });
        Self::new(nodes, quarters.collect())
    }

    /// Flips sides until no node lies within the circle through the corners of a triangle (Lawson 1977).
    pub fn restore_delaunay(&mut self) {
        let mut pending = Vec::new();
        for side in 0..self.ends.len() {
            pending.push(Id::new(side));
            while let Some(side) = pending.pop() {
                pending.extend(self.flip_if_not_delaunay(side).into_iter().flatten());
            }
        }
    }

    /// Makes the side from a to b join the far corners of its triangles instead. Returns the four sides round them.
    fn flip_if_not_delaunay(&mut self, side: Id<Edge>) -> Option<[Id<Edge>; 4]> {
        let ([a, b], [right, left]) = (self.ends[side.index()], self.adjacent[side.index()]);
        // Going anticlockwise from `side`: the next side, the far corner, and the last side.
        let [(ar, r, rb), (bl, l, la)] = [right, left].map(|triangle| {
            let (sides, corners) = (self.sides[triangle.index()], self.corners[triangle.index()]);
            let slot = sides.iter().position(|&other| other == side).expect("a side belongs to its triangles");
            (sides[(slot + 1) % 3], corners[(slot + 1) % 3], sides[(slot + 2) % 3])
        });
        let [to_b, to_l, to_r] = self.at([b, l, r]).map(|node| node - self.nodes[a.index()]);
        // The margin keeps round-off from flipping a side back and forth between four nodes on one circle.
        let is_in_circle = to_b.cross(to_l).dot(to_r) > 1e-13 * to_b.length_squared();
        if !is_in_circle {
            return None;
        }
        self.ends[side.index()] = [r, l];
        (self.corners[left.index()], self.sides[left.index()]) = ([r, l, a], [ar, side, la]);
        (self.corners[right.index()], self.sides[right.index()]) = ([l, r, b], [bl, side, rb]);
        for (moved, from, to) in [(ar, right, left), (bl, left, right)] {
            let adjacent = &mut self.adjacent[moved.index()];
            adjacent[usize::from(adjacent[1] == from)] = to;
        }
        Some([ar, rb, bl, la])
    }

    pub fn at<const N: usize>(&self, nodes: [Id<Cell>; N]) -> [DVec3; N] {
        nodes.map(|node| self.nodes[node.index()])
    }

    pub fn midpoints(&self) -> impl Iterator<Item = DVec3> {
        self.ends.iter().map(|&ends| self.at(ends)).map(|[from, to]| sphere::midpoint(from, to))
    }

    pub fn circumcentres(&self) -> Vec<DVec3> {
        self.corners.iter().map(|&corners| sphere::circumcentre(self.at(corners))).collect()
    }

    /// The centroid of each node's Voronoi cell, from ∫ x dA = ½ Σ (arc length)(unit normal of the arc's plane).
    pub fn centroids(&self) -> impl Iterator<Item = DVec3> + use<> {
        let centres = self.circumcentres();
        let mut moments = vec![DVec3::ZERO; self.nodes.len()];
        for (&[first, second], adjacent) in self.ends.iter().zip(&self.adjacent) {
            let [from, to] = adjacent.map(|triangle| centres[triangle.index()]);
            let moment = sphere::arc(from, to) * from.cross(to - from).normalize_or_zero();
            moments[first.index()] += moment;
            moments[second.index()] -= moment;
        }
        moments.into_iter().map(DVec3::normalize)
    }

    /// Round each node, anticlockwise: a side, the node at its other end, and the triangle that follows it.
    pub fn fans(&self) -> Table<(Id<Edge>, Id<Cell>, Id<Vertex>)> {
        let mut first_sides = vec![Id::new(0); self.nodes.len()];
        for (side, ends) in self.ends.iter().enumerate().rev() {
            ends.iter().for_each(|node| first_sides[node.index()] = Id::new(side));
        }
        let fans = first_sides.into_iter().enumerate().map(|(node, first)| {
            let spoke = move |side: Id<Edge>| {
                let far = usize::from(self.ends[side.index()][0].index() == node);
                (side, self.ends[side.index()][far], self.adjacent[side.index()][far])
            };
            std::iter::successors(Some(spoke(first)), move |&(side, _, triangle)| {
                let sides = self.sides[triangle.index()];
                let next = sides[(sides.iter().position(|&other| other == side)? + 2) % 3];
                (next != first).then(|| spoke(next))
            })
        });
        fans.collect()
    }
}
