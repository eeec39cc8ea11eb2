//! The tendencies on the plane: error norms, high-order advection and the manufactured solution.

use crate::support::case::{Case, shallow_water};
use crate::support::compare::{Norms, assert_converges, assert_field};
use crate::support::plane::TOLERANCE;
use crate::support::random::Random;
use crate::support::spaces::On;
use crate::support::sphere::sample;
use crate::support::stencils::Stencils;
use crate::support::terms::{Terms, test_terms};
use exec_space::Precision;
use omega_mesh::generate;
use omega_physics::Quantity::*;
use omega_physics::{FILL, GRAVITY, Manufactured, Order, Stepper};
use std::f64::consts::TAU;

test_terms!(Terms { precision: Precision::F64, tolerance: TOLERANCE });

/// On regular hexagons the stencil shrinks to four cells in line. Beside a wall, the flux has second order.
#[test]
fn high_order_advection_on_regular_hexagons() {
    let (mut case, mut random) = (Case::at_rest(generate::hexagons(10, 10, 1e3).unwrap(), 2, 1.0), Random(0));
    (case.input.vertical.wet[23], case.input.vertical.wet[67]) = (0..1, 0..0);
    case.input.state.velocity = random.field((300, 2));
    let mut tracer = random.field((100, 2));
    (tracer[[23, 1]], tracer[[67, 0]], tracer[[67, 1]]) = (f64::NAN, f64::NAN, f64::NAN);
    case.add_tracer("Dye", tracer.clone());
    case.settings.tracers.horizontal_advection = true;

    for (order, upwind_weight) in [(Order::Third, 0.25), (Order::Fourth, 0.0)] {
        case.settings.tracers.horizontal_order = order;
        let grid = Stencils(&case.input);
        let flux = |e: usize, k| {
            let ([first, second], velocity) = (grid.sides(e), case.input.state.velocity[[e, k]]);
            let beyond = |c: usize, turn: usize| case.input.mesh.cells.neighbours[c][e % 3 + turn].unwrap().index();
            let [behind, from, to, ahead] =
                [beyond(first, 3), first, second, beyond(second, 0)].map(|c| tracer[[c, k]]);
            if grid.faces(first, k).chain(grid.faces(second, k)).count() < 12 {
                return velocity * 0.5 * (from + to);
            }
            let third_difference = (ahead - behind) - 3.0 * (to - from);
            (velocity * (7.0 * (from + to) - (behind + ahead)) + upwind_weight * velocity.abs() * third_difference)
                / 12.0
        };
        let found = case.read(On::all_if(order == Order::Third), Precision::F64, TracerTend(0));
        assert_field("advection", &found, 1e-13, |c, k| if grid.wet(c, k) { -grid.div(flux, c, k) } else { FILL });
    }
}

/// The friction is strong enough to spoil the order if its source were wrong.
#[test]
fn manufactured_solution_converges() {
    let (wavelength_x, wavelength_y, depth, duration) = (5e6, 2.5e6 * 3_f64.sqrt(), 1000.0, 4000.0);
    let (kx, ky) = (TAU / wavelength_x, TAU / wavelength_y);
    let frequency = (GRAVITY * depth * (kx * kx + ky * ky)).sqrt();
    let errors = [16, 32, 64].map(|size| {
        let mut mesh = generate::hexagons(size, size, wavelength_x / size as f64).unwrap();
        mesh.set_coriolis(|_| 1e-4);
        let exact = |time: f64| {
            let thickness = sample(&mesh.cells.points, |at| (kx * at.x + ky * at.y - frequency * time).sin());
            let mut velocity = sample(&mesh.edges.points, |at| (kx * at.x + ky * at.y - frequency * time).cos());
            velocity.column_mut(0).zip_mut_with(&mesh.edges.angle, |u, angle| *u *= angle.cos() + angle.sin());
            (thickness, velocity)
        };
        let ((swell, velocity), steps) = (exact(0.0), size * size / 32);
        let mut case = Case::layer(&mesh, depth + swell, velocity);
        case.input.vertical.bottom_depth.fill(depth);
        case.settings = shallow_water();
        (case.settings.stepper, case.settings.time_step) = (Stepper::RungeKutta4, duration / steps as f64);
        (case.settings.momentum.friction.harmonic, case.settings.momentum.friction.biharmonic) = (5e6, 1e15);
        case.settings.momentum.manufactured = Some(Manufactured { wavelength_x, wavelength_y, amplitude: 1.0 });
        let (found, (swell, velocity)) = (case.run(On::all_if(size == 16), steps, &case.state()), exact(duration));
        [
            Norms::new(&mesh, &(&found[PseudoThickness] - depth), &swell),
            Norms::new(&mesh, &found[NormalVelocity], &velocity),
        ]
    });
    assert_converges("h", &errors.map(|norms| norms[0].mean), 2.0);
    assert_converges("u", &errors.map(|norms| norms[1].mean), 2.0);
}
