//! The tendencies on the sphere: their convergence, their invariants, and their values beside coasts, steps and ice.

use crate::support::case::shallow_water;
use crate::support::compare::{assert_cancels, assert_field};
use crate::support::rugged::{CASE, assert_quantity, field, flux, outflow, stencils};
use crate::support::spaces::On;
use crate::support::sphere::{self, SPHERES, assert_all_converge, potential, potential_gradient, thickness, velocity};
use exec_space::Precision;
use omega_mesh::Id;
use omega_mesh::sphere::DVec3;
use omega_physics::Quantity::*;
use omega_physics::processes::momentum::MomentumSettings;
use omega_physics::{BottomDrag, GRAVITY, Order, PressureForce, REFERENCE_DENSITY, TracerTerms};

#[test]
fn momentum_terms_converge() {
    assert_all_converge(|on| {
        let term = |spaces, set: fn(&mut MomentumSettings)| {
            let mut case = on.case();
            set(&mut case.settings.momentum);
            case.read(spaces, Precision::F64, NormalVelocityTend)
        };
        let vorticity_flux = on.tangential(|at| (sphere::vorticity(at) + at.z) * velocity(at));
        let slope = term(On::Host, |terms| terms.pressure_gradient = Some(PressureForce::SurfaceSlope));
        let drag = term(On::Host, |terms| terms.bottom_drag = Some(BottomDrag::Explicit(1.0)));
        vec![
            ("vorticity flux", 1.0, term(on.on, |terms| terms.vorticity_flux.is_on = true), vorticity_flux),
            ("surface slope", 2.0, slope, -GRAVITY * on.normal(potential_gradient)),
            ("drag", 1.0, drag, on.normal(|at| -velocity(at).length() * velocity(at) / thickness(at))),
        ]
    });
}

#[test]
fn transport_converges_at_every_order() {
    for order in [Order::Second, Order::Third, Order::Fourth] {
        assert_all_converge(|on| {
            let mut case = on.case();
            case.add_tracer("Dye", on.cells(potential));
            (case.settings.thickness.horizontal_advection, case.settings.tracers.horizontal_advection) = (true, true);
            case.settings.tracers.horizontal_order = order;
            let spaces = if order == Order::Fourth { on.on } else { On::Host };
            let found = case.run(spaces, 0, &[PseudoThicknessTend, TracerTend(0)]);
            let carried = |at| velocity(at).dot(potential_gradient(at));
            let growth = |at| -thickness(at) * sphere::divergence(at) - carried(at);
            let content = on.cells(|at| potential(at) * growth(at) - thickness(at) * carried(at));
            vec![
                ("thickness", 1.0, found[PseudoThicknessTend].clone(), on.cells(growth)),
                ("tracer", 1.0, found[TracerTend(0)].clone(), content),
            ]
        });
    }
}

/// Σ d l F ∂u/∂t + Σ A (K + g η) ∂h/∂t = 0 (Ringler et al. 2010).
#[test]
fn shallow_water_conserves_energy() {
    let mut case = SPHERES[1].case();
    case.settings = shallow_water();
    let found = case.run(
        On::Host,
        0,
        &[NormalVelocityTend, PseudoThicknessTend, FluxPseudoThickEdge, KineticEnergyCell, SshCell],
    );
    let work = &found[FluxPseudoThickEdge] * &case.input.state.velocity * &found[NormalVelocityTend];
    let gain = (&found[KineticEnergyCell] + GRAVITY * &found[SshCell]) * &found[PseudoThicknessTend];
    let (edges, cells) = (&case.input.mesh.edges, &case.input.mesh.cells);
    let work = &work.column(0) * &edges.spacing * &edges.length;
    assert_cancels("energy", work.into_iter().chain(&gain.column(0) * &cells.area));
}

#[test]
fn thickness_by_walls() {
    let ascent = field(TotalVerticalPseudoVelocity);
    assert_quantity(PseudoThicknessTend, |c, k| ascent(c, k + 1) - ascent(c, k) - outflow(c, k));
}

#[test]
fn momentum_by_walls() {
    let (grid, terms, edges) = (stencils(), CASE.settings.momentum.friction, &CASE.input.mesh.edges);
    let (u, energy, thickness) = (field(NormalVelocity), field(KineticEnergyCell), field(FluxPseudoThickEdge));
    let q = |e, k| field(NormRelVortEdge)(e, k) + field(NormPlanetVortEdge)(e, k);
    let along = |vorticity, e, k| grid.difference_along(field(vorticity), e, k) / edges.length[e];
    let advected_shear = |e, k| {
        if !(grid.open_above(e, k) && grid.open(e, k)) {
            return 0.0;
        }
        let distance = 0.5 * (thickness(e, k - 1) + thickness(e, k));
        grid.mean(field(TotalVerticalPseudoVelocity), e, k) * (u(e, k - 1) - u(e, k)) / distance
    };
    let stress = |e: usize| {
        let kites =
            || grid.ends(e).into_iter().flat_map(|v| grid.kites(v)).filter(|&(c, _)| !grid.column(c).is_empty());
        let ([eastward, northward], cells) = (CASE.input.forcing.wind_stress().unwrap(), &CASE.input.mesh.cells.points);
        let [from, to] = edges.cells[e].map(|cell| cells.position(cell.unwrap()));
        let vector = |c: usize| {
            let east = DVec3::new(-cells.longitude[c].sin(), cells.longitude[c].cos(), 0.0);
            eastward[c] * east + northward[c] * cells.position(Id::new(c)).normalize().cross(east)
        };
        kites().map(|(c, area)| area * vector(c).dot((to - from).normalize())).sum::<f64>()
            / kites().map(|(_, area)| area).sum::<f64>()
    };
    let Some(BottomDrag::Explicit(drag)) = CASE.settings.momentum.bottom_drag else { unreachable!() };

    assert_quantity(NormalVelocityTend, |e, k| {
        let wind = if grid.open_above(e, k) { 0.0 } else { stress(e) / REFERENCE_DENSITY };
        let drag = if grid.open(e, k + 1) { 0.0 } else { drag * (2.0 * grid.mean(energy, e, k)).sqrt() * u(e, k) };
        let divergent = terms.divergence_factor * grid.grad(field(VelDel2DivCell), e, k);
        grid.tangential(|other, k| flux(other, k) * 0.5 * (q(e, k) + q(other, k)), e, k)
            - grid.grad(energy, e, k)
            - grid.mean(field(SpecVol), e, k) * grid.grad(field(PressureMid), e, k)
            - GRAVITY * grid.grad(field(GeomZMid), e, k)
            + terms.harmonic * (grid.grad(field(VelocityDivCell), e, k) - along(RelVortVertex, e, k))
            - terms.biharmonic * (divergent - along(VelDel2RelVortVertex, e, k))
            - 0.5 * (advected_shear(e, k) + advected_shear(e, k + 1))
            + (wind - drag) / field(MeanPseudoThickEdge)(e, k)
    });
}

/// S, which is restored. Vertical advection has its own suite.
#[test]
fn tracer_by_walls() {
    let mut case = CASE.clone();
    case.settings.tracers.vertical_advection = false;
    let (grid, salinity, laplacian) = (stencils(), field(Tracer(1)), field(Del2TracerCell(1)));
    let TracerTerms { diffusivity, hyperdiffusivity, .. } = &case.settings.tracers;
    let restoring = &case.settings.sources.restoring;
    let target = case.input.state.tracers[1].restoring_target.as_ref().unwrap();
    let found = case.read(On::Host, Precision::F64, TracerTend(1));
    assert_field("∂(hS)/∂t", &found, 1e-13, |c, k| {
        grid.placeholder(TracerTend(1), c, k).unwrap_or_else(|| {
            let piston = if k == grid.column(c).start { restoring.as_ref().unwrap().piston_velocity } else { 0.0 };
            -grid.div(|e, k| flux(e, k) * grid.mean(salinity, e, k), c, k) + diffusivity * laplacian(c, k)
                - hyperdiffusivity * grid.div(|e, k| grid.grad(laplacian, e, k), c, k)
                + piston * (target[c] - salinity(c, k))
        })
    });
}
