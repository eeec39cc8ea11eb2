//! Checks that lengths, areas and weights describe the same mesh, in the same units.
//!
//! The bounds are far wider than the errors of real meshes, whether obtuse, in single precision or packed. What they
//! find is a variable that was not rescaled with the others, or that belongs to another mesh.

use super::{is_number, require};
use crate::error::ensure;
use crate::{Edge, Error, Id, Mesh, Surface};
use glam::DVec3;

/// How far two measures of one thing may differ, as a factor.
const TOLERANCE: f64 = 4.0;
/// The tolerance of the weights' antisymmetry, as a share of a cell's area. A missing weight of a regular hexagon leaves at least 0.096.
const ASYMMETRY: f64 = 0.05;
/// Enough edges to tell the scale of a sphere.
const SAMPLE: usize = 1000;

pub(super) fn check(mesh: &Mesh) -> Result<(), Error> {
    check_kites(mesh)?;
    check_lengths(mesh)?;
    check_weights(mesh)?;
    check_radius(mesh)
}

fn is_near(one: f64, other: f64) -> bool {
    one <= TOLERANCE * other && other <= TOLERANCE * one
}

/// The kites tile both the cells and the triangles.
fn check_kites(mesh: &Mesh) -> Result<(), Error> {
    let Mesh { cells, vertices, .. } = mesh;
    let check = |name: &str, row: usize, area: f64, sum: f64| {
        require!(is_near(area, sum), name, row, "{area:.3e}, but its kiteAreasOnVertex add up to {sum:.3e}");
        Ok(())
    };
    mesh.kite_sums().into_iter().enumerate().try_for_each(|(row, sum)| check("areaCell", row, cells.area[row], sum))?;
    // On the coast, a triangle may or may not include its land.
    let mut interior = (0..vertices.points.count()).filter(|&row| vertices.is_interior(row));
    interior
        .try_for_each(|row| check("areaTriangle", row, vertices.area[row], vertices.kites(row).map(|it| it.1).sum()))
}

/// A = ¼ Σ d l, of which the edges on the coast may lack their part.
fn check_lengths(Mesh { cells, edges, .. }: &Mesh) -> Result<(), Error> {
    for (row, (&area, sides)) in cells.area.iter().zip(cells.edges.rows()).enumerate() {
        let open = sides.iter().filter(|&&edge| edges.is_interior(edge)).map(|edge| edge.index());
        let (sum, count) =
            open.fold((0.0, 0), |(sum, count), e| (sum + 0.25 * edges.spacing[e] * edges.length[e], count + 1));
        let fits = is_near(area, sum) || count < sides.len() && sum < area;
        require!(fits, "areaCell", row, "{area:.3e}, but the dcEdge and dvEdge of its edges make it {sum:.3e}");
    }
    Ok(())
}

/// The Coriolis force does no work if d l w(e,e′) + d′ l′ w(e′,e) = 0. The sum of that over e′ takes one pass.
fn check_weights(mesh: &Mesh) -> Result<(), Error> {
    let Mesh { cells, edges, .. } = mesh;
    let mut sums = vec![0.0; edges.points.count()];
    for (row, stencil) in edges.neighbours.rows().enumerate().filter(|&(row, _)| edges.is_interior(Id::new(row))) {
        let area = edges.spacing[row] * edges.length[row];
        for &(other, weight) in stencil.iter().filter(|(other, _)| edges.is_interior(*other)) {
            sums[row] += area * weight;
            sums[other.index()] += area * weight;
        }
    }
    let shares = sums.iter().zip(&edges.cells).map(|(sum, pair)| {
        sum.abs() / pair.iter().flatten().map(|cell| cells.area[cell.index()]).fold(f64::MIN_POSITIVE, f64::max)
    });
    let (row, worst) = shares.enumerate().fold((0, 0.0), |worst, next| if next.1 > worst.1 { next } else { worst });
    if worst <= ASYMMETRY { Ok(()) } else { Err(asymmetry(mesh, Id::new(row))) }
}

/// Names the pair of weights that does most to unbalance an interior edge.
fn asymmetry(Mesh { cells, edges, .. }: &Mesh, edge: Id<Edge>) -> Error {
    let area = |edge: Id<Edge>| edges.spacing[edge.index()] * edges.length[edge.index()];
    let needed = |other| 0.0 - edges.weight(other, edge) * area(other) / area(edge);
    let error = |&other: &Id<Edge>| (edges.weight(edge, other) - needed(other)).abs();
    let around = edges.cells[edge.index()].into_iter().flatten().flat_map(|cell| &cells.edges[cell.index()]);
    let others = around.copied().filter(|&other| edges.is_interior(other));
    let other = others.max_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(edge);
    let (found, needed, other) = (edges.weight(edge, other), needed(other), other.index() + 1);
    let problem = format!(
        "with edgesOnEdge it gives edge {other} the weight {found:.3}, but row {other} with dcEdge and dvEdge \
         makes it {needed:.3}"
    );
    Error::Row { variable: "weightsOnEdge".into(), row: edge.index() + 1, problem }
}

/// Each interior edge's row, with the distance between its cells on a unit sphere, unless a coordinate is missing.
fn chords(Mesh { cells, edges, .. }: &Mesh) -> impl Iterator<Item = (usize, f64)> {
    let direction =
        |cell| Some(cells.points.position(cell)).filter(|at| is_number(at.length())).map(DVec3::normalize_or_zero);
    let chord = move |[first, second]: [Option<_>; 2]| Some(direction(first?)?.distance(direction(second?)?));
    edges.cells.iter().enumerate().filter_map(move |(row, &pair)| Some((row, chord(pair)?)))
}

pub(super) fn check_distances(mesh: &Mesh) -> Result<(), Error> {
    let Surface::Sphere { radius } = mesh.surface else { return Ok(()) };
    for (row, chord) in chords(mesh) {
        let (spacing, apart, edge) = (mesh.edges.spacing[row], radius * chord, mesh.edges.points.global[row].index());
        let fits = is_near(spacing, apart);
        require!(fits, "dcEdge", edge, "{spacing:.3e}, but xCell, yCell and zCell make it {apart:.3e}");
    }
    Ok(())
}

fn check_radius(mesh: &Mesh) -> Result<(), Error> {
    let Surface::Sphere { radius } = mesh.surface else { return Ok(()) };
    let spans = chords(mesh).map(|(row, chord)| (mesh.edges.spacing[row], chord));
    let (length, angle) = spans.take(SAMPLE).fold((0.0, 0.0), |sums, span| (sums.0 + span.0, sums.1 + span.1));
    let requirement = format!("that of the sphere on which dcEdge was measured, about {:.1e}", length / angle);
    ensure(angle == 0.0 || is_near(length, radius * angle), "sphere_radius", radius, requirement)
}
