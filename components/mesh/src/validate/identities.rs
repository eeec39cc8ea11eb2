//! Checks that the kites tile the cells and the triangles, and that the TRiSK weights follow from the kites.

use super::require;
use crate::error::ensure;
use crate::{Cell, Edge, Error, Id, Mesh};
use itertools::Itertools;

/// The tools that make meshes treat the kites of an obtuse triangle in several ways, so the sum of one row may be far off.
const ROW_TOLERANCE: f64 = 0.2;
const TOTAL_TOLERANCE: f64 = 0.01;
/// The tolerance of an edge's tangential velocity in the test flow. The least weight of a regular hexagon is 0.096.
const WEIGHT_TOLERANCE: f64 = 0.02;

pub(super) fn check(mesh: &Mesh) -> Result<(), Error> {
    let Mesh { cells, vertices, .. } = mesh;
    check_sums("areaCell", cells.area.iter().copied().zip(mesh.kite_sums()).enumerate())?;
    let triangles = vertices.area.iter().enumerate().filter_map(|(row, &area)| {
        let sum: f64 = vertices.kites(row).map(|kite| kite.1).sum1()?;
        // On the coast, a triangle may include its land.
        Some((row, (area, if vertices.is_interior(row) { sum } else { sum.max(area) })))
    });
    check_sums("areaTriangle", triangles)?;
    check_weights(mesh)
}

/// Each row comes with its area and the sum of its kites.
fn check_sums(name: &'static str, rows: impl Iterator<Item = (usize, (f64, f64))>) -> Result<(), Error> {
    let (mut areas, mut kites) = (0.0, 0.0);
    for (row, (area, sum)) in rows {
        let fits = (sum / area - 1.0).abs() <= ROW_TOLERANCE;
        require!(fits, name, row, "{area:.3e}, but its kiteAreasOnVertex add up to {sum:.3e}");
        (areas, kites) = (areas + area, kites + sum);
    }
    let is_off = (kites / areas - 1.0).abs() > TOTAL_TOLERANCE;
    ensure(!is_off, name, format!("{areas:.4e} in all"), format!("the sum of kiteAreasOnVertex, {kites:.4e}"))
}

/// Compares the tangential velocity of an irregular flow with that from the weights of [`crate::generate`].
fn check_weights(mesh: &Mesh) -> Result<(), Error> {
    let Mesh { cells, edges, .. } = mesh;
    let flow = Vec::from_iter(edges.points.ids().map(|edge| {
        // From 1 to 2, by the multiples of the golden ratio.
        let irregular = 1.0 + f32::from((edge.index() as u16).wrapping_mul(40_503)) / 65_536.0;
        if edges.is_interior(edge) { irregular } else { 0.0 }
    }));
    // For each edge, d Σ w u as it should be, and how uncertain the kites leave that.
    let mut expected = vec![[0.0_f32; 2]; edges.points.count()];
    let (mut kites, mut outflows) = (Vec::new(), Vec::new());
    for cell in cells.points.ids() {
        let ring = &cells.edges[cell.index()];
        kites.clear();
        kites.extend(ring.iter().circular_tuple_windows().map(|(&edge, &next)| kite_between(mesh, cell, [edge, next])));
        outflows.clear();
        outflows.extend(ring.iter().map(|&edge| match flow[edge.index()] {
            0.0 => 0.0,
            velocity => edges.outward_sign(cell, edge) * edges.length[edge.index()] * f64::from(velocity),
        }));
        let area: f64 = kites.iter().sum();
        let uncertainty =
            (area / cells.area[cell.index()] - 1.0).abs() * outflows.iter().map(|flux| flux.abs()).sum::<f64>();
        for (start, &edge) in ring.iter().enumerate() {
            let (mut passed, mut sum) = (0.0, 0.0);
            for side in (start..ring.len()).chain(0..start).take(ring.len() - 1) {
                passed += kites[side];
                sum += (0.5 * area - passed) * outflows[if side + 1 == ring.len() { 0 } else { side + 1 }];
            }
            let [total, uncertainties] = &mut expected[edge.index()];
            (*total, *uncertainties) =
                (*total + (edges.outward_sign(cell, edge) * sum / area) as f32, *uncertainties + uncertainty as f32);
        }
    }
    for (row, stencil) in edges.neighbours.rows().enumerate().filter(|&(row, _)| flow[row] != 0.0) {
        let found: f64 = stencil.iter().map(|&(other, weight)| weight * f64::from(flow[other.index()])).sum();
        let [needed, uncertainty] = expected[row].map(|sum| f64::from(sum) / edges.spacing[row]);
        let is_off = (found - needed).abs() > WEIGHT_TOLERANCE + uncertainty;
        require!(
            !is_off,
            "weightsOnEdge",
            row,
            "they are not the TRiSK weights of kiteAreasOnVertex, dcEdge and dvEdge"
        );
    }
    Ok(())
}

/// The cell's kite at the vertex where two of its sides meet. It is NaN if they do not meet, as may happen on a coast.
fn kite_between(Mesh { edges, vertices, .. }: &Mesh, cell: Id<Cell>, sides: [Id<Edge>; 2]) -> f64 {
    let (ends, others) = (edges.vertices[sides[0].index()], edges.vertices[sides[1].index()]);
    let corner = ends.into_iter().find(|end| others.contains(end));
    let kite = corner.and_then(|corner| vertices.kites(corner.index()).find(|kite| kite.0 == cell));
    kite.map_or(f64::NAN, |kite| kite.1)
}
