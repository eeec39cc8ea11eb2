//! Reductions are exact, so no order of their terms matters.

use crate::{Node, everywhere, noise, ragged};
use exec_space::*;
use proptest::prelude::*;

#[test]
fn reductions_have_the_same_bits_for_any_thread_count_and_skip_dry_points() {
    let (wet, value) = (ragged(40_000, 5), |n, k| 2.0 + noise(n, k));
    let found = everywhere(Precision::F64, |space| {
        let nodes = space.domain::<Node>("nodes", 5, wet.clone()).unwrap();
        let field: Field<Node> = space.field_from("x", &nodes, value).unwrap();
        let ranges = [7..30_000, 30_001..39_999];
        [Reduction::Sum, Reduction::Min, Reduction::Max]
            .map(|how| space.reduce(nodes.over(&ranges), &field, how).unwrap())
    });
    let values = (7..39_999).filter(|&n| n != 30_000).flat_map(|n| wet[n].clone().map(move |k| value(n, k)));
    assert_eq!(found, [values.clone().sum(), values.clone().fold(9.0, f64::min), values.fold(0.0, f64::max)]);
}

#[test]
fn a_sum_loses_nothing_to_cancellation_or_range() {
    assert_eq!(exact_sum([1e300, 1.0, -1e300, 5e-324, -1.0]), 5e-324);
    assert_eq!(exact_sum([f64::MAX, f64::MAX, -f64::MAX]), f64::MAX);
    assert_eq!(exact_sum([f64::INFINITY, -1.0]), f64::INFINITY);
    assert!(exact_sum([f64::INFINITY, f64::NEG_INFINITY]).is_nan());
}

#[test]
fn nan_survives_every_reduction() {
    let space = Space::serial(Precision::F64);
    let nodes = space.domain::<Node>("nodes", 1, vec![0..1; 3]).unwrap();
    let field: Field<Node> = space.field_from("x", &nodes, |n, _| if n == 1 { f64::NAN } else { 1.0 }).unwrap();
    for how in [Reduction::Sum, Reduction::Min, Reduction::Max] {
        assert!(space.reduce(&nodes, &field, how).unwrap().is_nan());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_sum_is_that_of_integers_in_any_order(terms in prop::collection::vec((any::<i32>(), 0u32..80), 0..50)) {
        let integers = terms.iter().map(|&(digits, shift)| i128::from(digits) << shift);
        let (sum, exact) = (exact_sum(integers.clone().map(|n| n as f64)), integers.clone().sum::<i128>() as f64);
        prop_assert_eq!(sum.to_bits(), exact_sum(integers.rev().map(|n| n as f64)).to_bits());
        prop_assert_eq!(sum, exact);
    }
}
