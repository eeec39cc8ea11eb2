//! Planes with walls, and spheres of any even or varying resolution.

use ndarray::Array2;
use omega_mesh::sphere::{self, DVec3};
use omega_mesh::{EARTH_RADIUS, Mesh, Quality, Raster, Region, Spacing, Surface, generate};
use proptest::prelude::*;

fn place(latitude: f64, longitude: f64) -> DVec3 {
    sphere::point(latitude.to_radians(), longitude.to_radians())
}

/// That the cells have the sizes that were asked for, and sound shapes.
fn check_variable(spacing: &Spacing) -> Mesh {
    let mesh = generate::variable(spacing).unwrap();
    assert_eq!(mesh.validate(), Ok(()));
    let ratios = Vec::from_iter(
        (mesh.cells.points.positions().zip(&mesh.cells.area))
            .map(|(at, area)| (area / 0.75_f64.sqrt()).sqrt() / spacing.at(at.normalize())),
    );
    assert!(ratios.iter().all(|ratio| (0.8..1.25).contains(ratio)));
    assert!((ratios.iter().sum::<f64>() / ratios.len() as f64 - 1.0).abs() < 0.02);
    let quality = Quality::of(&mesh);
    assert!(quality.widest_angle.most < 78.1 && quality.aspect.least > 0.2 && quality.skew.most < 0.1, "{quality:?}");
    mesh
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_plane_has_walls_where_it_is_not_periodic(nx in 3..9_usize, pairs in 2..5_usize, periodic: [bool; 2]) {
        let ny = 2 * pairs;
        let mesh = generate::plane([nx, ny], 2.0, periodic).unwrap();
        prop_assert_eq!(mesh.validate(), Ok(()));
        let periods = [2.0 * nx as f64, 3_f64.sqrt() * ny as f64];
        let [x_period, y_period] = [0, 1].map(|axis| periodic[axis].then_some(periods[axis]));
        prop_assert_eq!(mesh.surface, Surface::Plane { x_period, y_period });
        let quality = Quality::of(&mesh);
        let coast = match periodic {
            [true, true] => 0,
            [true, false] => 4 * nx,
            [false, true] => 4 * ny,
            [false, false] => 4 * (nx + ny) - 2,
        };
        prop_assert_eq!((quality.area.count, quality.coastal_edges), (nx * ny, coast));
        prop_assert!(quality.kite_error.max(quality.weight_error).max(quality.off_centre.most) < 1e-13);
        prop_assert!((quality.widest_angle.most - 60.0).abs().max(quality.skew.most) < 1e-11);
    }

    #[test]
    fn any_number_of_parts_gives_a_centroidal_sphere(parts in 2..30_usize) {
        let quality = Quality::of(&generate::geodesic(parts, 1.0).unwrap());
        prop_assert_eq!(Vec::from_iter(quality.polygons), [(5, 12), (6, 10 * parts * parts - 10)]);
        prop_assert!(quality.off_centre.most < 1e-3 && quality.aspect.least > 0.39);
    }

    #[test]
    fn a_region_is_refined_wherever_it_lies(
        coarsest in 3e5..2e6, latitude in -90.0..=90.0, longitude in -180.0..360.0, spacing in 1e2..2e5, cells in 0.1..10.0
    ) {
        let mut demands = Spacing::new(coarsest, Spacing::STEEPEST_GROWTH).unwrap();
        demands.refine(Region { latitude, longitude, radius: cells * spacing, spacing }).unwrap();
        prop_assert_eq!(demands.at(place(latitude, longitude)), spacing);
        prop_assert_eq!(demands.at(-place(latitude, longitude)), coarsest);
        check_variable(&demands);
    }
}

#[test]
fn resolutions_give_the_usual_counts() {
    let parts = [1e9, 480e3, 100e3, 60e3].map(|spacing| generate::geodesic_parts(spacing, EARTH_RADIUS).unwrap());
    assert_eq!(parts, [1, 16, 77, 128]);
    assert_eq!(generate::hexagons_across([160e3, 500e3], 10e3), [16, 58]);
}

#[test]
fn latitudes_are_mirrored_unless_one_is_southern() {
    let spacing = |pairs: &[(f64, f64)]| {
        let mut spacing = Spacing::new(2e6, 0.1).unwrap();
        spacing.follow_latitudes(pairs).unwrap();
        spacing
    };
    let (mirrored, lopsided) = (spacing(&[(60.0, 4e5), (0.0, 2e5)]), spacing(&[(-60.0, 2e5), (60.0, 4e5)]));
    for (latitude, both) in [(-90.0, [4e5, 2e5]), (-30.0, [3e5, 2.5e5]), (0.0, [2e5, 3e5]), (75.0, [4e5, 4e5])] {
        for (spacing, expected) in [&mirrored, &lopsided].into_iter().zip(both) {
            assert!((spacing.at(place(latitude, 200.0)) - expected).abs() < 1.0, "{latitude}");
        }
    }
    assert!(Quality::of(&check_variable(&mirrored)).polygons[&6] > 7000);
}

#[test]
fn a_step_in_a_map_is_spread_over_its_coarse_side() {
    let latitudes = Vec::from_iter((-90..=90).map(f64::from));
    let longitudes = Vec::from_iter((0..360).map(f64::from));
    // A box across Greenwich, and one value that is missing.
    let mut values = Array2::from_shape_fn((181, 360), |(row, column)| {
        if (85..=95).contains(&row) && !(6..355).contains(&column) { 6e4 } else { 9e5 }
    });
    values[[20, 100]] = f32::NAN;
    let mut spacing = Spacing::new(9e5, 0.1).unwrap();
    spacing.follow_map(Raster::new(latitudes, longitudes, values)).unwrap();
    let ten_degrees_out = 6e4 + 0.1 * EARTH_RADIUS * 10_f64.to_radians();
    for (latitude, longitude, expected) in
        [(0.0, -0.5, 6e4), (-15.0, 0.0, ten_degrees_out), (0.0, -15.0, ten_degrees_out), (-70.0, 100.0, 9e5)]
    {
        assert!((spacing.at(place(latitude, longitude)) / expected - 1.0).abs() < 0.01, "{latitude} {longitude}");
    }
    check_variable(&spacing);
}

#[test]
fn impossible_spacings_are_refused_by_name() {
    let region =
        |latitude, spacing| Spacing::new(1e5, 0.1)?.refine(Region { latitude, longitude: 0.0, radius: 1.0, spacing });
    for (result, culprit) in [
        (Spacing::new(3e6, 0.1).map(drop), "at most 2000 km"),
        (Spacing::new(1e5, f64::NAN).map(drop), "growth is NaN"),
        (region(91.0, 1e3), "latitude is 91"),
        (region(0.0, 1.0), "at least 100 m"),
        (generate::geodesic_parts(1.0, EARTH_RADIUS).map(drop), "number of cells"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(culprit), "{message}");
    }
}
