//! The auxiliary variables on the sphere: their convergence, and their values beside coasts, steps and ice.

use crate::support::compare::assert_field;
use crate::support::rugged::{CASE, assert_quantity, field, outflow, stencils};
use crate::support::spaces::On;
use crate::support::sphere::{self, assert_all_converge, potential_gradient, thickness, velocity, vorticity};
use exec_space::Precision;
use omega_physics::Quantity::*;
use omega_physics::VertexThickness;

#[test]
fn variables_converge() {
    assert_all_converge(|on| {
        let mut case = on.case();
        case.add_tracer("Dye", on.cells(sphere::potential));
        let tracer_laplacian = |at| thickness(at) * sphere::divergence(at) + potential_gradient(at).length_squared();
        let exact = [
            ("K", 1.0, KineticEnergyCell, on.cells(|at| 0.5 * velocity(at).length_squared())),
            ("δ", 1.0, VelocityDivCell, on.cells(sphere::divergence)),
            ("h̄", 2.0, MeanPseudoThickEdge, on.edges(thickness)),
            ("ζ/h", 1.0, NormRelVortVertex, on.vertices(|at| vorticity(at) / thickness(at))),
            ("f/h", 1.0, NormPlanetVortVertex, on.vertices(|at| at.z / thickness(at))),
            ("ζ/h on edges", 1.0, NormRelVortEdge, on.edges(|at| vorticity(at) / thickness(at))),
            ("f/h on edges", 1.0, NormPlanetVortEdge, on.edges(|at| at.z / thickness(at))),
            ("Λ", 1.0, Del2TracerCell(0), on.cells(tracer_laplacian)),
        ];
        let found = case.run(on.on, 0, &exact.each_ref().map(|entry| entry.2));
        exact.map(|(name, order, quantity, exact)| (name, order, found[quantity].clone(), exact)).into()
    });
}

#[test]
fn energy_and_divergence_by_walls() {
    let (grid, u) = (stencils(), field(NormalVelocity));
    assert_quantity(KineticEnergyCell, |c, k| {
        grid.faces(c, k).map(|e| grid.share(e) * u(e, k).powi(2)).sum::<f64>() / CASE.input.mesh.cells.area[c]
    });
    assert_quantity(VelocityDivCell, |c, k| grid.div(u, c, k));
}

#[test]
fn thicknesses_by_walls() {
    let (grid, h, u) = (stencils(), field(PseudoThickness), field(NormalVelocity));
    assert_quantity(MeanPseudoThickEdge, |e, k| grid.mean(h, e, k));
    assert_quantity(FluxPseudoThickEdge, |e, k| h(grid.sides(e)[usize::from(u(e, k) < 0.0)], k));
    assert_quantity(ProvPseudoThickness, |c, k| h(c, k) - CASE.settings.time_step * outflow(c, k));
}

/// Dry cells count as no thickness over the vertex's whole area.
#[test]
fn vorticities_by_walls() {
    let (grid, vertices) = (stencils(), &CASE.input.mesh.vertices);
    let thickness = |v, k| {
        let wet = || grid.kites(v).filter(|&(c, _)| grid.wet(c, k));
        wet().map(|(c, area)| area * field(PseudoThickness)(c, k)).sum::<f64>() / wet().map(|kite| kite.1).sum::<f64>()
    };
    assert_quantity(RelVortVertex, |v, k| grid.curl(field(NormalVelocity), v, k));
    assert_quantity(NormRelVortVertex, |v, k| field(RelVortVertex)(v, k) / thickness(v, k));
    assert_quantity(NormPlanetVortVertex, |v, k| vertices.points.coriolis[v] / thickness(v, k));
    for (on_edges, on_vertices) in [(NormRelVortEdge, NormRelVortVertex), (NormPlanetVortEdge, NormPlanetVortVertex)] {
        assert_quantity(on_edges, |e, k| grid.ends(e).map(|v| 0.5 * field(on_vertices)(v, k)).iter().sum());
    }
}

/// In layers of one thickness h, f/h is the same beside steps and coasts as in open water. Omega's form has it larger by
/// the share of the triangle that is dry.
#[test]
fn bottom_steps_do_not_strengthen_the_coriolis_force() {
    let (mut case, grid, vertices) = (CASE.clone(), stencils(), &CASE.input.mesh.vertices);
    case.input.state.thickness.fill(100.0);
    for form in [VertexThickness::WetArea, VertexThickness::WholeArea] {
        case.settings.momentum.vorticity_flux.vertex_thickness = form;
        let found = case.read(On::All, Precision::F64, NormPlanetVortVertex);
        assert_field("f/h", &found, 1e-14, |v, k| {
            let wet: f64 = grid.kites(v).filter(|&(c, _)| grid.wet(c, k)).map(|kite| kite.1).sum();
            let excess = if form == VertexThickness::WetArea { 1.0 } else { vertices.area[v] / wet };
            grid.placeholder(NormPlanetVortVertex, v, k).unwrap_or(excess * vertices.points.coriolis[v] / 100.0)
        });
    }
}

#[test]
fn laplacians_by_walls() {
    let (grid, edges) = (stencils(), &CASE.input.mesh.edges);
    assert_quantity(VelDel2Edge, |e, k| {
        let rotational =
            grid.difference_along(field(RelVortVertex), e, k) / edges.length[e].max(0.25 * edges.spacing[e]);
        grid.grad(field(VelocityDivCell), e, k) - rotational
    });
    assert_quantity(VelDel2DivCell, |c, k| grid.div(field(VelDel2Edge), c, k));
    assert_quantity(VelDel2RelVortVertex, |v, k| grid.curl(field(VelDel2Edge), v, k));
    let flux = |e, k| field(MeanPseudoThickEdge)(e, k) * grid.grad(field(Tracer(0)), e, k);
    assert_quantity(Del2TracerCell(0), |c, k| grid.div(flux, c, k));
}
