//! Second derivatives at a cell, from a quadratic fitted to it and its neighbours by least squares.

use omega_mesh::sphere::{DVec3, arc, midpoint};
use omega_mesh::{Cell, Id, Mesh, Points, Surface};

/// The terms of the quadratic: 1, x, y, x², xy, y².
const TERMS: usize = 6;
/// Fewer neighbours than this do not determine the quadratic.
pub const FEWEST_NEIGHBOURS: usize = TERMS - 1;

/// A neighbour, projected on the tangent plane at the cell.
struct Bearing {
    position: [f64; 2],
    /// The unit vector towards the edge between the cell and the neighbour.
    edge: [f64; 2],
}

fn direction<L: Copy>(points: &Points<L>, id: Id<L>) -> DVec3 {
    DVec3::new(points.x[id.index()], points.y[id.index()], points.z[id.index()]).normalize()
}

fn bearings(mesh: &Mesh, cell: Id<Cell>, neighbours: &[Id<Cell>]) -> Vec<Bearing> {
    let edges = mesh.cells.edges[cell.index()].iter().map(|edge| edge.index());
    let Surface::Sphere { radius } = mesh.surface else {
        let on_plane = |edge: usize| {
            let (sine, cosine) = libm::sincos(mesh.edges.angle[edge]);
            let outward = if mesh.edges.cells[edge][0] == Some(cell) { [cosine, sine] } else { [-cosine, -sine] };
            Bearing { position: outward.map(|x| x * mesh.edges.spacing[edge]), edge: outward }
        };
        return edges.map(on_plane).collect();
    };
    let origin = direction(&mesh.cells.points, cell);
    let (first, second) = origin.any_orthonormal_pair();
    let towards = |to: DVec3| {
        let (x, y) = ((to - origin).dot(first), (to - origin).dot(second));
        [x, y].map(|component| component / libm::hypot(x, y))
    };
    let on_sphere = |(edge, &neighbour): (usize, &Id<Cell>)| {
        let there = direction(&mesh.cells.points, neighbour);
        let [a, b] = mesh.edges.vertices[edge].map(|vertex| direction(&mesh.vertices.points, vertex));
        Bearing { position: towards(there).map(|x| x * radius * arc(origin, there)), edge: towards(midpoint(a, b)) }
    };
    edges.zip(neighbours).map(on_sphere).collect()
}

/// The Cholesky factor L of a symmetric matrix, unless that is close to singular.
fn factorise(matrix: [[f64; TERMS]; TERMS]) -> Option<[[f64; TERMS]; TERMS]> {
    let mut lower = [[0.0; TERMS]; TERMS];
    for (i, j) in (0..TERMS).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let rest = matrix[i][j] - (0..j).map(|k| lower[i][k] * lower[j][k]).sum::<f64>();
        lower[i][j] =
            if i == j { Some(rest).filter(|&rest| rest > 1e-12 * matrix[i][i])?.sqrt() } else { rest / lower[j][j] };
    }
    Some(lower)
}

/// Solves L Lᵀ x = b.
fn solve(lower: &[[f64; TERMS]; TERMS], mut b: [f64; TERMS]) -> [f64; TERMS] {
    for i in 0..TERMS {
        b[i] = (b[i] - (0..i).map(|k| lower[i][k] * b[k]).sum::<f64>()) / lower[i][i];
    }
    for i in (0..TERMS).rev() {
        b[i] = (b[i] - (i + 1..TERMS).map(|k| lower[k][i] * b[k]).sum::<f64>()) / lower[i][i];
    }
    b
}

/// For each edge of the cell in turn, the weights of the cell and then of its neighbours in the second
/// derivative across that edge, in 1/m². `None` if the points do not determine a quadratic.
pub fn second_derivatives(mesh: &Mesh, cell: Id<Cell>, neighbours: &[Id<Cell>]) -> Option<Vec<f64>> {
    let bearings = bearings(mesh, cell, neighbours);
    // Lengths near 1 keep the normal equations well conditioned.
    let scale = bearings.iter().map(|b| libm::hypot(b.position[0], b.position[1])).sum::<f64>() / bearings.len() as f64;
    let points = [[0.0; 2]].into_iter().chain(bearings.iter().map(|bearing| bearing.position.map(|x| x / scale)));
    let rows: Vec<_> = points.map(|[x, y]| [1.0, x, y, x * x, x * y, y * y]).collect();
    let lower =
        factorise(std::array::from_fn(|i| std::array::from_fn(|j| rows.iter().map(|row| row[i] * row[j]).sum())))?;
    let fits: Vec<_> = rows.into_iter().map(|row| solve(&lower, row)).collect();
    let across = |&Bearing { edge: [x, y], .. }: &Bearing| {
        fits.iter().map(move |fit| 2.0 * (x * x * fit[3] + x * y * fit[4] + y * y * fit[5]) / (scale * scale))
    };
    Some(bearings.iter().flat_map(across).collect())
}
