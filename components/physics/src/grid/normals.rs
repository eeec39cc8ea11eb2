//! The velocity vector at cell centres, from its normal components on the edges.

use crate::grid::Grid;
use exec_space::{At, Field, Real, Result, Space, Weights, device};
use omega_mesh::{Cell, Edge, Id, Mesh, Surface};

/// The normals of a cell's open edges span the plane if det M exceeds this share of (tr M)².
/// Two normals reach it at an angle of 30°.
const SPANNING: f64 = 1.0 / 16.0;

/// The eastward and the northward component, at a cell's centre, of the normal of each of its edges.
pub struct Normals([Weights<Cell>; 2]);

impl Normals {
    pub fn new(space: &Space, grid: &Grid, mesh: &Mesh) -> Result<Self> {
        let component = |name, axis: usize| {
            space.weights(name, &grid.edges_on_cell, |element| {
                let cell = grid.cells.index(element);
                let edges = mesh.cells.edges[cell].iter().filter(|&&edge| grid.edges.is_wet(edge));
                edges.map(move |&edge| normal(mesh, cell, edge)[axis])
            })
        };
        Ok(Self([component("normal_east", 0)?, component("normal_north", 1)?]))
    }
}

/// On a sphere the normal lies along the great circle through the edge's cells. Unlike `angleEdge`, which is measured
/// from east at the edge, this stays accurate at cells near the poles.
fn normal(mesh: &Mesh, cell: usize, edge: Id<Edge>) -> [f64; 2] {
    let (Surface::Sphere { .. }, [Some(from), Some(to)]) = (mesh.surface, mesh.edges.cells[edge.index()]) else {
        let (sine, cosine) = libm::sincos(mesh.edges.angle[edge.index()]);
        return [cosine, sine];
    };
    let points = &mesh.cells.points;
    let [x, y, z] = [&points.x, &points.y, &points.z].map(|axis| axis[to.index()] - axis[from.index()]);
    let (sin_latitude, cos_latitude) = libm::sincos(points.latitude[cell]);
    let (sin_longitude, cos_longitude) = libm::sincos(points.longitude[cell]);
    let east = cos_longitude * y - sin_longitude * x;
    let north = cos_latitude * z - sin_latitude * (cos_longitude * x + sin_longitude * y);
    [east, north].map(|component| component / libm::hypot(east, north))
}

#[device]
impl Normals {
    /// The eastward and northward 𝐮 that minimises Σ (𝐮·n̂ − u)² over the edges that are open in this layer:
    /// M 𝐮 = b, with M = Σ n̂ n̂ᵀ and b = Σ n̂ u. Where the normals lie along one line, as in a strait
    /// one cell wide, 𝐮 lies along it too.
    pub fn reconstruct(&self, grid: &Grid, velocity: &Field<Edge>, c: At<Cell>) -> [Real; 2] {
        let mut sums = [Real::zero(); 5];
        grid.edges_on_cell.fold(c, &mut sums, |[xx, xy, yy, bx, by], face| {
            let e = grid.edges_on_cell.at(face);
            let open = grid.edges.domain.contains(e);
            let (x, y) = (open.select(self.0[0].at(face), 0.0), open.select(self.0[1].at(face), 0.0));
            (*xx, *xy, *yy) = (x.mul_add(x, *xx), x.mul_add(y, *xy), y.mul_add(y, *yy));
            (*bx, *by) = (x.mul_add(velocity.at(e), *bx), y.mul_add(velocity.at(e), *by));
        });
        let [xx, xy, yy, bx, by] = sums;
        let (trace, determinant) = ((xx + yy).max(1.0), xx * yy - xy * xy);
        let spans = determinant.gt(SPANNING * trace.square());
        let divisor = spans.select(determinant, trace);
        [spans.select(yy * bx - xy * by, bx) / divisor, spans.select(xx * by - xy * bx, by) / divisor]
    }
}
