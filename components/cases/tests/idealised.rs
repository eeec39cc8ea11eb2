//! Polaris's cases have its sizes, stand as high as they say, and the exact solutions solve their equations.

use omega_cases::exact::{ekman_spiral, layer_accelerations, munk_streamfunction};
use omega_cases::{Coordinate, Gradient, Idealised, Kind, Parameters};
use omega_physics::{Eos, GRAVITY, Input, REFERENCE_DENSITY, Settings};
use std::f64::consts::PI;

fn input(kind: Kind, parameters: Parameters) -> Input {
    Idealised::new(kind, &parameters).unwrap().input(&Settings::default()).unwrap()
}

fn on(coordinate: Coordinate) -> Parameters {
    Parameters { coordinate: Some(coordinate), ..Parameters::default() }
}

#[test]
fn the_cases_have_polariss_cells_and_wet_points() {
    for (kind, parameters, cells, wet_points) in [
        (Kind::BaroclinicChannel, Parameters::default(), 928, 928 * 20),
        (Kind::Overflow, Parameters::default(), 2400, 122_412),
        (Kind::Overflow, on(Coordinate::PStar), 2400, 124_128),
        (Kind::Seamount, on(Coordinate::ZStar), 2900, 89_052),
        (Kind::BarotropicGyre, Parameters::default(), 11_600, 11_600),
        (Kind::TwoColumns(Gradient::Salinity), Parameters::default(), 2, 2 * 126),
    ] {
        let Input { mesh, vertical, .. } = input(kind, parameters);
        assert_eq!(mesh.validate(), Ok(()));
        assert_eq!(
            (vertical.wet.len(), vertical.wet.iter().map(|wet| wet.len()).sum()),
            (cells, wet_points),
            "{kind:?}"
        );
    }
}

#[test]
fn every_coordinate_puts_the_surface_where_its_pressure_holds_it() {
    let mut cases = vec![(Kind::TwoColumns(Gradient::SurfacePressure), Parameters::default())];
    for coordinate in [Coordinate::ZStar, Coordinate::Sigma, Coordinate::PStar] {
        for layers in [1, 7, 40] {
            let parameters = Parameters { resolution: Some(11e3), layers: Some(layers), ..on(coordinate) };
            cases.extend([(Kind::Overflow, parameters), (Kind::Seamount, parameters)]);
        }
    }
    for (kind, parameters) in cases {
        let Input { vertical, state, .. } = input(kind, parameters);
        for (cell, wet) in vertical.wet.iter().enumerate() {
            let (mut pressure, mut height) = (state.surface_pressure[cell], -vertical.bottom_depth[cell]);
            for layer in wet.clone() {
                let mass = REFERENCE_DENSITY * state.thickness[[cell, layer]];
                let [temperature, salinity] = [0, 1].map(|tracer| state.tracers[tracer].values[[cell, layer]]);
                height += mass * Eos::Teos10.specific_volume_of(temperature, salinity, pressure + 0.5 * GRAVITY * mass);
                pressure += GRAVITY * mass;
                assert!(mass > 0.0);
            }
            let depressed = -state.surface_pressure[cell] / (REFERENCE_DENSITY * GRAVITY);
            assert!(!wet.is_empty() && (height - depressed).abs() < 1e-8, "{kind:?}, {parameters:?}: {height}");
        }
    }
}

/// β ψ′ − ν ψ⁗ = curl τ/ρ₀, with ψ = ψ′ = 0 at both walls.
#[test]
fn munks_solution_balances_the_wind_and_does_not_slip() {
    let (viscosity, beta, side, step) = (400.0, 1e-10, 1e6, 2e-4);
    let stencil = |x: f64, weights: [f64; 5], power: i32| {
        let terms = weights
            .iter()
            .zip(-2..)
            .map(|(weight, at)| weight * munk_streamfunction(viscosity, [x + f64::from(at) * step, 0.5]));
        terms.sum::<f64>() / (step * side).powi(power)
    };
    let slope = |x| stencil(x, [0.0, -0.5, 0.0, 0.5, 0.0], 1);
    let curl = -0.1 * PI / (side * REFERENCE_DENSITY);
    for x in [0.005, 0.03, 0.1, 0.5, 0.99] {
        let balance = beta * slope(x) - viscosity * stencil(x, [1.0, -4.0, 6.0, -4.0, 1.0], 4);
        assert!((balance / curl - 1.0).abs() < 1e-2, "{x}: {balance}");
    }
    for wall in [0.0, 1.0] {
        assert!(munk_streamfunction(viscosity, [wall, 0.5]).abs() < 1e-6 && (beta * slope(wall) / curl).abs() < 1e-2);
    }
}

/// ν u″ = −f v and ν v″ = f u, with ρ ν u′ = τ at the surface.
#[test]
fn the_spiral_balances_friction_with_rotation() {
    let (viscosity, coriolis, density, step) = (1e-3, 1e-4, 1000.0, 1e-3);
    let around = |z: f64| [-step, 0.0, step].map(|offset| ekman_spiral(viscosity, coriolis, density, z + offset));
    for z in [-1.0, -7.0] {
        let [below, at, above] = around(z);
        let friction = [0, 1].map(|axis| viscosity * (below[axis] - 2.0 * at[axis] + above[axis]) / (step * step));
        assert!((friction[0] + coriolis * at[1]).abs() < 1e-9 && (friction[1] - coriolis * at[0]).abs() < 1e-9);
    }
    let [below, _, above] = around(0.0);
    let stress = [0, 1].map(|axis| density * viscosity * (above[axis] - below[axis]) / (2.0 * step));
    assert!((stress[0] - 10.26).abs() < 1e-5 && stress[1].abs() < 1e-5, "{stress:?}");
}

/// In uniform water, a surface that floats under its load drives no flow, and nor do sloping layers.
#[test]
fn the_exact_force_vanishes_where_it_must() {
    let interfaces = [-90.0, -100.0, -300.0];
    assert_eq!(layer_accelerations(Gradient::Layers, Eos::Teos10, &interfaces), [0.0; 2]);
    assert!(
        layer_accelerations(Gradient::SurfacePressure, Eos::Constant, &interfaces)
            .iter()
            .all(|force| force.abs() < 1e-17)
    );
    // Saltier water to the east pushes westward, and more so with depth.
    let forces = layer_accelerations(Gradient::Salinity, Eos::Teos10, &[0.0, -10.0, -20.0]);
    assert!(forces[1] < forces[0] && forces[0] < 0.0);
}
