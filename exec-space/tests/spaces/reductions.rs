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
        let tally = space.reduce(nodes.over(&ranges), &field).unwrap();
        [tally.sum(), tally.min(), tally.max()]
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
fn every_space_tallies_numbers_of_any_size_and_sign() {
    for (precision, range) in [(Precision::F64, 1070.0), (Precision::F32, 120.0)] {
        let value = move |n: usize, _| noise(n, 1) * 2f64.powi((range * noise(n, 2)).clamp(-1060.0, 1000.0) as i32);
        let found = everywhere(precision, |space| {
            let nodes = space.domain::<Node>("nodes", 1, ragged(5000, 1)).unwrap();
            let (flat, mut field): (Flat<Node>, Field<Node>) =
                (space.field_from("x", &nodes, value).unwrap(), space.field("x", &nodes).unwrap());
            let tally = space.reduce(&nodes, &flat).unwrap();
            space.fill(&mut field, |n, _| if n == 55 { f64::NAN } else { 1.0 }).unwrap();
            let spoilt = space.reduce(&nodes, &field).unwrap();
            assert!(spoilt.sum().is_nan() && spoilt.min().is_nan() && spoilt.max().is_nan());
            tally.to_words()
        });
        let wet = ragged(5000, 1).into_iter().enumerate().filter(|(_, wet)| !wet.is_empty());
        assert_eq!(found, wet.map(|(n, _)| value(n, 0)).collect::<Tally>().to_words());
    }
}

fn exact_sum(values: impl IntoIterator<Item = f64>) -> f64 {
    Tally::from_words(&Tally::from_iter(values).to_words()).sum()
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

/// Thousands of values with one exponent overflow a word.
#[test]
fn long_runs_of_wet_points_tally_as_their_values_do() {
    let value =
        |n: usize, _| if n.is_multiple_of(3) { noise(n, 1) * 2f64.powi((100.0 * noise(n, 2)) as i32) } else { -1.75 };
    for precision in [Precision::F64, Precision::F32] {
        let found = everywhere(precision, |space| {
            let nodes = space.domain::<Node>("nodes", 1, vec![0..1; 20_000]).unwrap();
            let field: Field<Node> = space.field_from("x", &nodes, value).unwrap();
            let ranges = [3..19_000, 19_500..19_500];
            (
                space.reduce(nodes.over(&ranges), &field).unwrap().to_words(),
                space.largest(nodes.over(&ranges), &field).unwrap(),
            )
        });
        let expected = Tally::from_iter((3..19_000).map(|n| value(n, 0)));
        assert_eq!(found, (expected.to_words(), expected.max().max(-expected.min())));
    }
}

#[test]
fn the_largest_magnitude_keeps_to_its_ranges_and_shows_a_nan() {
    let found = everywhere(Precision::F64, |space| {
        let nodes = space.domain::<Node>("nodes", 5, ragged(100, 5)).unwrap();
        let value = |n: usize, k: usize| if n == 90 { -f64::NAN } else { -((n + k) as f64) };
        let field: Field<Node> = space.field_from("x", &nodes, value).unwrap();
        [0..0, 0..51, 0..100].map(|range| space.largest(nodes.over(&[range]), &field).unwrap())
    });
    assert!(found[..2] == [0.0, 54.0] && found[2].is_nan());
}
