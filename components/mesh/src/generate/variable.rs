//! Centroidal Voronoi meshes of the sphere whose resolution varies.

use super::voronoi::voronoi;
use super::{relax, seeds};
use crate::{EARTH_RADIUS, Error, Mesh, Spacing};
use glam::DVec3;
use ndarray::Array1;

/// Lloyd's iterations on the scattered mesh, and after each bisection. A third bisection would leave the cells beside
/// pentagons and heptagons a fifth off their size.
const ITERATIONS: [usize; 3] = [200, 40, 16];

/// The Earth in cells that are `spacing` apart, with f = 2Ω sin(latitude).
///
/// A scattered mesh of a wider spacing is smoothed, then bisected and smoothed again. Bisection adds only hexagons.
pub fn variable(spacing: &Spacing) -> Result<Mesh, Error> {
    let widened = |bisections: usize| move |point: DVec3| spacing.at(point) / EARTH_RADIUS * f64::from(1 << bisections);
    let widest = EARTH_RADIUS * seeds::widest_spacing(&widened(0))?;
    let bisections = (1..ITERATIONS.len()).filter(|level| widest * f64::from(1 << level) <= Spacing::COARSEST).count();

    let mut triangulation = seeds::scatter(&widened(bisections));
    for (level, &iterations) in ITERATIONS[..=bisections].iter().enumerate() {
        if level > 0 {
            triangulation = triangulation.bisect();
        }
        relax::lloyd(&mut triangulation, &widened(bisections - level), iterations);
    }
    relax::narrow_angles(&mut triangulation);

    let mut mesh = voronoi(&triangulation, EARTH_RADIUS);
    // MPAS's density is 1 where the cells are smallest.
    let wanted = Array1::from_iter(triangulation.nodes.iter().map(|&node| spacing.at(node)));
    let finest = wanted.fold(f64::INFINITY, |least, &spacing| least.min(spacing));
    mesh.cells.density = wanted.mapv(|spacing| libm::pow(finest / spacing, 4.0));
    Ok(mesh)
}
