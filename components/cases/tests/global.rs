//! The global ocean is level, stable and connected as it says.

use omega_cases::GlobalOcean;
use omega_mesh::Mesh;
use omega_physics::{Eos, GRAVITY, Input, REFERENCE_DENSITY};

const LINEAR: Eos = Eos::Linear { density: 1000.0, per_degree: -0.2, per_salinity: 0.8 };

fn specific_volume(input: &Input, eos: Eos, at: [usize; 2], pressure: f64) -> f64 {
    eos.specific_volume_of(input.state.tracers[0].values[at], input.state.tracers[1].values[at], pressure)
}

/// The part of the ocean between two latitudes, in degrees.
fn belt(mesh: &Mesh, south: f64, north: f64) -> Mesh {
    mesh.cull(|cell| (south..north).contains(&mesh.cells.points.latitude[cell.index()].to_degrees()))
}

/// How many of the 36 sectors of longitude a connected sea reaches.
fn sectors(sea: &Mesh) -> usize {
    let reaches = |sector| sea.cells.points.longitude.iter().any(|east| (east.to_degrees() / 10.0) as usize == sector);
    (0..36).filter(|&sector| reaches(sector)).count()
}

fn input_of(ocean: GlobalOcean, eos: Eos) -> Result<Input, omega_cases::Error> {
    ocean.input_on(ocean.mesh()?, None, Default::default(), eos)
}

#[test]
fn the_surface_is_level_and_every_column_is_stable() {
    for eos in [Eos::Teos10, LINEAR] {
        let input = input_of(GlobalOcean::default(), eos).unwrap();
        for (cell, wet) in input.vertical.wet.iter().enumerate() {
            let (mut pressure, mut height) = (0.0, 0.0);
            for layer in wet.clone() {
                let mass = REFERENCE_DENSITY * input.state.thickness[[cell, layer]];
                let volume = |layer, pressure| specific_volume(&input, eos, [cell, layer], pressure);
                assert!(layer == 0 || volume(layer - 1, pressure) > volume(layer, pressure));
                height += mass * volume(layer, pressure + 0.5 * GRAVITY * mass);
                pressure += GRAVITY * mass;
            }
            assert!((height - input.vertical.bottom_depth[cell]).abs() < 1e-10);
        }
    }
}

#[test]
fn any_size_gives_one_valid_sea_with_layers_of_a_safe_thickness() {
    for (parts, layers) in [(1, 1), (2, 2), (4, 8), (4, 400), (7, 5), (8, 64)] {
        let input = input_of(GlobalOcean { parts, layers }, Eos::Teos10).unwrap();
        assert_eq!(input.mesh.validate(), Ok(()));
        assert_eq!(input.mesh.largest_sea(), input.mesh);
        for (cell, wet) in input.vertical.wet.iter().enumerate() {
            assert!(!wet.is_empty());
            assert!(wet.clone().all(|layer| (9.9..1000.0).contains(&input.state.thickness[[cell, layer]])));
        }
    }
}

#[test]
fn only_the_southern_channel_goes_round_the_globe() {
    let Input { mesh, vertical, .. } = input_of(GlobalOcean::default(), Eos::Constant).unwrap();
    assert_eq!(sectors(&belt(&mesh, -70.0, -50.0).largest_sea()), 36);
    assert!(sectors(&belt(&mesh, -30.0, 90.0).largest_sea()) < 30);
    // There is a step for each layer, from the shelves down.
    assert!((3..=16).all(|layers| vertical.wet.contains(&(0..layers))));
}

#[test]
fn the_ocean_starts_at_rest_under_trade_winds_and_westerlies() {
    let Input { mesh, state, forcing, .. } = input_of(GlobalOcean::default(), Eos::Constant).unwrap();
    assert!(state.velocity.iter().all(|&velocity| velocity == 0.0));
    for tracer in &state.tracers {
        assert_eq!(tracer.restoring_target, Some(tracer.values.column(0).to_owned()));
    }
    let [eastward, _] = forcing.wind_stress().unwrap();
    for (cell, latitude) in mesh.cells.points.latitude.iter().enumerate() {
        let temperature = state.tracers[0].values[[cell, 0]];
        match latitude.to_degrees().abs() {
            ..20.0 => assert!(eastward[cell] < 0.0 && temperature > 20.0),
            40.0.. => assert!(eastward[cell] > 0.0 && temperature < 13.0),
            _ => {}
        }
    }
}

#[test]
fn bad_sizes_are_refused() {
    for (parts, layers, cause) in [(4, 0, "layers is 0"), (4, 401, "layers is 401"), (1 << 20, 16, "cells is 1.1e13")] {
        let message = input_of(GlobalOcean { parts, layers }, Eos::Constant).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
