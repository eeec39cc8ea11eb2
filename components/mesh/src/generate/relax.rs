//! Moves the nodes of an irregular triangulation of the unit sphere towards well-shaped cells.

use super::triangulation::Triangulation;
use crate::{Cell, Id};
use glam::DVec3;
use itertools::Itertools;

/// Each step goes this many times the way to the centroid, and adds this share of the last step (Polyak 1964).
const OVER_RELAXATION: f64 = 1.7;
const MOMENTUM: f64 = 0.8;
/// A triangle cannot turn over while each corner moves by less than half its least height.
const LONGEST_STEP: f64 = 0.4;

/// Lloyd's iteration for the density ρ = spacing⁻⁴, under which a centroidal Voronoi mesh has that spacing
/// (Ringler, Ju and Gunzburger 2008).
pub(super) fn lloyd(triangulation: &mut Triangulation, spacing: &impl Fn(DVec3) -> f64, iterations: usize) {
    let density = |&point: &DVec3| {
        let spacing = spacing(point);
        1.0 / (spacing * spacing * spacing * spacing)
    };
    let mut steps = vec![DVec3::ZERO; triangulation.nodes.len()];
    for _ in 0..iterations {
        let (offsets, limits) = (centroid_offsets(triangulation, density), step_limits(triangulation));
        for (((node, step), offset), limit) in triangulation.nodes.iter_mut().zip(&mut steps).zip(offsets).zip(limits) {
            let wanted = OVER_RELAXATION * offset + MOMENTUM * *step;
            *step = wanted.reject_from_normalized(*node).clamp_length_max(limit);
            *node = (*node + *step).normalize();
        }
        triangulation.restore_delaunay();
    }
}

/// From each node to the centroid of its cell. The cell is a fan of flat triangles, in each of which ρ is linear:
/// the mass is A Σρ / 3, and the moment A (Σρ Σx + Σρx) / 12.
fn centroid_offsets(triangulation: &Triangulation, density: impl Fn(&DVec3) -> f64) -> Vec<DVec3> {
    let Triangulation { nodes, corners, ends, adjacent, .. } = triangulation;
    let centres = triangulation.circumcentres();
    let at_nodes = Vec::from_iter(nodes.iter().map(density));
    let at_centres = Vec::from_iter(
        corners.iter().map(|corners| corners.iter().map(|node| at_nodes[node.index()] / 3.0).sum::<f64>()),
    );
    let mut sums = vec![(0.0, DVec3::ZERO); nodes.len()];
    for (ends, adjacent) in ends.iter().zip(adjacent) {
        let [right, left] = adjacent.map(Id::index);
        for (node, sign) in ends.map(Id::index).into_iter().zip([1.0, -1.0]) {
            let [from, to] = [centres[right] - nodes[node], centres[left] - nodes[node]];
            let area = sign * from.cross(to).dot(nodes[node]);
            let sum = at_nodes[node] + at_centres[right] + at_centres[left];
            sums[node].0 += area * 4.0 * sum;
            sums[node].1 += area * ((sum + at_centres[right]) * from + (sum + at_centres[left]) * to);
        }
    }
    sums.into_iter().map(|(mass, moment)| moment / mass).collect()
}

fn step_limits(triangulation: &Triangulation) -> Vec<f64> {
    let mut limits = vec![f64::INFINITY; triangulation.nodes.len()];
    for &corners in &triangulation.corners {
        let limit = step_limit(triangulation.at(corners));
        corners.iter().for_each(|node| limits[node.index()] = limits[node.index()].min(limit));
    }
    limits
}

fn step_limit([a, b, c]: [DVec3; 3]) -> f64 {
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    LONGEST_STEP * ((b - a).cross(c - a).length_squared() / longest).sqrt()
}

/// The cosine of the widest angle that is left alone, 78°. An edge between two triangles with no wider angle has dvEdge / dcEdge ≥ cot 78° = 0.21.
const WIDEST_COSINE: f64 = 0.208;
/// How far past that cosine an angle is pushed, so that the passes come to an end.
const OVERSHOOT: f64 = 0.02;
const MOST_PASSES: usize = 200;

/// Narrows the wide angles that remain beside pentagons and heptagons. They make edges short, and from 90° on they
/// put a vertex outside its triangle.
pub(super) fn narrow_angles(triangulation: &mut Triangulation) {
    let fans = triangulation.fans();
    let mut pending = Vec::from_iter((0..triangulation.corners.len()).map(Id::new));
    for _ in 0..MOST_PASSES {
        let mut moved: Vec<Id<Cell>> = Vec::new();
        for triangle in pending {
            let [a, b, c] = triangulation.corners[triangle.index()];
            for corners in [[a, b, c], [b, c, a], [c, a, b]] {
                if let Some(narrowed) = narrowed(triangulation.at(corners)) {
                    corners.iter().zip(narrowed).for_each(|(node, to)| triangulation.nodes[node.index()] = to);
                    moved.extend(corners);
                }
            }
        }
        pending = fans.union(&moved).into_iter().map(|(_, _, triangle)| triangle).sorted_unstable().dedup().collect();
    }
    triangulation.restore_delaunay();
}

/// If the angle at the first corner is too wide, the least move of the corners that corrects it, to first order.
fn narrowed([apex, b, c]: [DVec3; 3]) -> Option<[DVec3; 3]> {
    let ((u, to_b), (v, to_c)) = ((b - apex).normalize_and_length(), (c - apex).normalize_and_length());
    let cosine = u.dot(v);
    (cosine < WIDEST_COSINE).then(|| {
        let (at_b, at_c) = ((v - cosine * u) / to_b, (u - cosine * v) / to_c);
        let gradient = [-at_b - at_c, at_b, at_c];
        let squares: f64 = gradient.iter().map(|part| part.length_squared()).sum();
        let size = (WIDEST_COSINE + OVERSHOOT - cosine).min(5.0 * OVERSHOOT) / squares;
        [0, 1, 2].map(|corner| ([apex, b, c][corner] + size * gradient[corner]).normalize())
    })
}
