//! Meshes to test on.

use omega_mesh::{Mesh, Region, Spacing, generate};
use proptest::prelude::*;

#[path = "../../../../ctests/tests/suites/support/quick.rs"]
mod quick;
pub use quick::quick;

/// Small planes and spheres without land.
pub fn closed_mesh() -> impl Strategy<Value = Mesh> {
    prop_oneof![
        (3..12_usize, 2..6_usize, 1e-2..1e5).prop_map(|(nx, pairs, d)| generate::hexagons(nx, 2 * pairs, d).unwrap()),
        (0..4_u32, 1.0..1e7).prop_map(|(subdivisions, radius)| generate::icosahedral(subdivisions, radius).unwrap()),
        (1..12_usize, 1.0..1e7).prop_map(|(parts, radius)| generate::geodesic(parts, radius).unwrap()),
        (7e5..2e6, -90.0..=90.0, -180.0..360.0, 1e5..2e6, 2e5..7e5).prop_map(
            |(coarsest, latitude, longitude, radius, spacing)| {
                let mut demands = Spacing::new(coarsest, Spacing::STEEPEST_GROWTH).unwrap();
                demands.refine(Region { latitude, longitude, radius, spacing }).unwrap();
                generate::variable(&demands).unwrap()
            }
        ),
    ]
}

/// A closed mesh, and which of its cells are sea. The first always is.
pub fn mesh_with_land() -> impl Strategy<Value = (Mesh, Vec<bool>)> {
    (closed_mesh(), 0.3..1.0).prop_flat_map(|(mesh, share_of_sea)| {
        let others = prop::collection::vec(prop::bool::weighted(share_of_sea), mesh.cells.points.count() - 1);
        (Just(mesh), others.prop_map(|others| [vec![true], others].concat()))
    })
}
