//! The frequency that the fastest gravity wave really has, which on an uneven mesh is below its bound.

use crate::Input;
use exec_space::Tally;
use omega_decomp::{HostHalo, Part};

const ITERATIONS: usize = 60;
/// A safety factor: on a uniform mesh, with no spectral gap, the [`ITERATIONS`] underestimate by up to this much.
const SHORTFALL: f64 = 1.01;

/// The greatest frequency ω of ∂²η/∂t² = ∇·(c²∇η), in 1/s, from the speeds c of the owned cells. It is
/// the Rayleigh quotient after some power iterations, with the lesser c at each edge. Collective.
pub fn greatest_frequency(part: &Part, Input { mesh, vertical, .. }: &Input, speeds: &[f64]) -> f64 {
    let (cells, edges) = (&mesh.cells, &mesh.edges);
    let halo = HostHalo::new(part, &cells.points);
    let speeds = halo.extend(speeds);
    let apply = |heights: &[f64], cell: usize| {
        let outflow = |edge: usize| match edges.cells[edge] {
            sides @ [Some(first), Some(second)] if !vertical.wet_in_all(sides).is_empty() => {
                let across = first.index() + second.index() - cell;
                let conductance = speeds[cell].min(speeds[across]).powi(2) * edges.length[edge] / edges.spacing[edge];
                conductance * (heights[cell] - heights[across])
            }
            _ => 0.0,
        };
        cells.edges[cell].iter().map(|edge| outflow(edge.index())).sum::<f64>() / cells.area[cell]
    };
    let product = |first: &[f64], second: &[f64]| {
        Tally::from_iter(first.iter().zip(second).zip(&cells.area).map(|((first, second), area)| first * second * area))
    };

    // Noise that depends on the cell alone, and not on the partition.
    let noise = |id: &omega_mesh::Id<_>| libm::sin((id.index() as f64 + 1.0).powi(2));
    let (mut heights, mut square) = (Vec::from_iter(cells.points.global[..cells.points.owned].iter().map(noise)), 0.0);
    for _ in 0..ITERATIONS {
        let extended = halo.extend(&heights);
        let next = Vec::from_iter((0..heights.len()).map(|cell| apply(&extended, cell)));
        let [energy, norm] = part.ranks.sums([product(&heights, &next), product(&heights, &heights)]);
        if energy <= 0.0 {
            break;
        }
        square = energy / norm;
        heights = Vec::from_iter(next.iter().map(|height| height / square));
    }
    SHORTFALL * square.sqrt()
}
