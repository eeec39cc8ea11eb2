//! A climatology reaches the cells, whatever its coasts and its sea floor.

use ndarray::Array2;
use omega_cases::{Climatology, GlobalOcean, Profiles};
use omega_mesh::{EARTH_RADIUS, Floor, Raster, generate};
use omega_physics::eos::temperature::conservative_of_in_situ;
use omega_physics::{Eos, TemperatureKind};

fn level(value: impl Fn(f64) -> f64) -> Raster {
    let latitudes = Vec::from_iter((-90..=90).step_by(2).map(f64::from));
    let values = Array2::from_shape_fn((91, 4), |(row, _)| value(latitudes[row]) as f32);
    Raster::new(latitudes, vec![0.0, 90.0, 180.0, 270.0], values)
}

/// The example in the manual of the GSW toolbox.
#[test]
fn in_situ_temperature_becomes_conservative() {
    for (salinity, in_situ, decibars, conservative) in
        [(34.7118, 28.7856, 10.0, 28.80992), (34.8472, 10.26, 250.0, 10.22619), (34.7324, 4.4036, 1000.0, 4.32358)]
    {
        assert!((conservative_of_in_situ(salinity, in_situ, 1e4 * decibars) - conservative).abs() < 1e-3);
    }
}

#[test]
fn gaps_are_filled_from_the_side_at_the_surface_and_from_above_at_depth() {
    let mesh = generate::geodesic(8, EARTH_RADIUS).unwrap();
    let mut profiles = Profiles::default();
    // Land lies north of 60° N, and the southern hemisphere is shallow.
    profiles.push(&mesh, 0.0, level(|north| if north > 60.0 { f64::NAN } else { 20.0 + 0.1 * north })).unwrap();
    profiles.push(&mesh, 200.0, level(|north| if north < 0.0 { f64::NAN } else { 4.0 })).unwrap();
    let floor = Floor { bottoms: vec![100.0, 500.0], wet_layers: vec![2; mesh.cells.points.count()] };
    let climatology =
        Climatology { temperature: Some((profiles, TemperatureKind::Conservative)), ..Default::default() };
    let input = GlobalOcean::default().input_on(mesh, Some(&floor), climatology, Eos::Teos10).unwrap();

    assert!(input.vertical.bottom_depth.iter().all(|&depth| depth == 500.0));
    for (latitude, column) in input.mesh.cells.points.latitude.iter().zip(input.state.tracers[0].values.rows()) {
        let north = latitude.to_degrees();
        let surface = 20.0 + 0.1 * north.min(60.0);
        let deep = match north {
            -4.0.. => 4.0,
            ..-6.0 => surface,
            _ => continue,
        };
        assert!(
            (column[0] - (0.75 * surface + 0.25 * deep)).abs() + (column[1] - deep).abs() < 1e-5,
            "{north} {column}"
        );
    }
}
