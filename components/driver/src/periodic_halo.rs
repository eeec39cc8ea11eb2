//! One rank as its own neighbour, so that one device can show what halo exchanges cost.

use crate::{Config, Result};
use omega_decomp::{Part, Partition, Ranks, Source};
use omega_mesh::{Id, Mesh, Points, Surface, generate};

/// The periodic hexagons of `mesh` with a halo of copies of themselves in place of the periodic boundary.
///
/// It is one quarter of a mesh twice as long and wide, with each element named after the one that it repeats.
pub(crate) fn wrap(mesh: &Mesh, config: &Config, ranks: &Ranks) -> Result<(Mesh, Part)> {
    let (Surface::Plane { x_period: Some(period), .. }, spacing) = (mesh.surface, mesh.edges.spacing[0]) else {
        return Err(config.error("Case.Name", "only a periodic plane can be its own neighbour"));
    };
    let nx = (period / spacing).round() as usize;
    let ny = mesh.cells.points.count() / nx;
    let tiling = generate::hexagons(2 * nx, 2 * ny, spacing).map_err(|problem| config.error("Case", problem))?;
    let place = |cell: usize| (cell % (2 * nx), cell / (2 * nx));
    let owners = (0..4 * nx * ny).map(place).map(|(i, j)| u32::from(i >= nx || j >= ny)).collect();
    let (mut wrapped, mut part) = Partition::from_owners(owners, 2).parts(&tiling, config.settings.halo_rings())(0);

    let original = |cell: usize| place(cell).1 % ny * nx + place(cell).0 % nx;
    part.cell_sources = rename(&mut wrapped.cells.points, &mesh.cells.points, original);
    part.edge_sources = rename(&mut wrapped.edges.points, &mesh.edges.points, |edge| 3 * original(edge / 3) + edge % 3);
    part.vertex_sources =
        rename(&mut wrapped.vertices.points, &mesh.vertices.points, |vertex| 2 * original(vertex / 2) + vertex % 2);
    Ok((Mesh { surface: mesh.surface, ..wrapped }, Part { ranks: ranks.clone(), ..part }))
}

/// Gives each point the number, the position and the f of its `original`. Returns the sources of the halo.
fn rename<L: Copy>(points: &mut Points<L>, originals: &Points<L>, original: impl Fn(usize) -> usize) -> Vec<Source<L>> {
    for (n, id) in points.global.iter_mut().enumerate() {
        let repeated = original(id.index());
        (*id, points.x[n], points.y[n]) = (Id::new(repeated), originals.x[repeated], originals.y[repeated]);
        points.coriolis[n] = originals.coriolis[repeated];
    }
    points.global[points.owned..].iter().map(|&id| Source { rank: 0, id }).collect()
}
