//! The pressure force in an ocean at rest whose layers cut across its density surfaces.

use crate::support::case::Case;
use crate::support::compare::{assert_converges, assert_field, largest};
use crate::support::plane::{GRADIENT_NORMS, MESH, TOLERANCE, cells, gradient, norms};
use crate::support::spaces::On;
use exec_space::Precision;
use ndarray::Array2;
use omega_mesh::generate;
use omega_physics::Quantity::{NormalVelocityTend, SshCell};
use omega_physics::{Eos, PressureForce, REFERENCE_DENSITY, SALINITY, TEMPERATURE};
use std::f64::consts::{PI, TAU};

/// The largest force with `size` cells along 1000 km and `size` layers in 1000 m, which rise and fall by `tilt`.
fn spurious_force(on: On, size: usize, tilt: f64) -> f64 {
    let mut case = Case::at_rest(generate::hexagons(size, 4, 1e6 / size as f64).unwrap(), size, 1e3 / size as f64);
    let (shape, x) = (case.input.state.thickness.dim(), case.input.mesh.cells.points.x.clone());
    let height = |c: usize, k: usize| {
        let fraction = k as f64 / size as f64;
        -1e3 * fraction + tilt * (TAU * x[c] / 1e6).sin() * (PI * fraction).sin()
    };
    // ρ is linear in z, so each layer holds the mass that it has in the continuum.
    let temperature = Array2::from_shape_fn(shape, |(c, k)| 20.0 + 0.0075 * (height(c, k) + height(c, k + 1)));
    case.settings.eos = Eos::Linear { density: 1000.0, per_degree: -0.2, per_salinity: 0.8 };
    case.input.state.thickness = Array2::from_shape_fn(shape, |(c, k)| {
        (height(c, k) - height(c, k + 1)) * (1028.0 - 0.2 * temperature[[c, k]]) / REFERENCE_DENSITY
    });
    case.add_tracer(TEMPERATURE, temperature);
    case.add_tracer(SALINITY, Array2::from_elem(shape, 35.0));
    case.settings.momentum.pressure_gradient = Some(PressureForce::Centered);
    let found = case.run(on, 0, &[NormalVelocityTend, SshCell]);
    assert!(largest(&found[SshCell]) < 1e-11, "the surface must be level");
    largest(&found[NormalVelocityTend])
}

#[test]
fn spurious_force_of_tilted_layers_has_second_order() {
    assert_converges("the force", &[16, 32, 64].map(|size| spurious_force(On::all_if(size == 16), size, 100.0)), 2.0);
}

#[test]
fn level_layers_feel_no_force() {
    assert_eq!(spurious_force(On::Host, 16, 0.0), 0.0);
}

#[test]
fn surface_pressure_pushes_the_water() {
    let mut case = Case::at_rest(MESH.clone(), 1, 1.0);
    case.input.state.surface_pressure = cells(|at| REFERENCE_DENSITY * at.scalar()).column(0).into_owned();
    case.settings.momentum.pressure_gradient = Some(PressureForce::Centered);
    norms(&case.read(On::Host, Precision::F64, NormalVelocityTend), &-gradient()).assert(GRADIENT_NORMS, TOLERANCE);
}

#[test]
fn constant_density_feels_the_surface_slope_alone() {
    let mut case = Case::at_rest(MESH.clone(), 3, 2.0);
    case.input.state.thickness += &(cells(|at| at.scalar()) * ndarray::arr1(&[1.0, -0.5, 0.25]));
    let [centered, slope] = [PressureForce::Centered, PressureForce::SurfaceSlope].map(|force| {
        case.settings.momentum.pressure_gradient = Some(force);
        case.read(On::Host, Precision::F64, NormalVelocityTend)
    });
    assert_field("the force", &centered, 1e-13, |e, k| slope[[e, k]]);
}
