//! Point kernels: arithmetic, neighbours, masks, sorting, ranges and aborts.

use crate::{Node, agreed, cpu_spaces, everywhere, noise, ragged};
use exec_space::*;
use proptest::prelude::*;

#[kernel]
fn arithmetic(n: At<Node>, x: &Field<Node>, out: &mut [Field<Node>], scale: Param) {
    let x = x.at(n);
    let results = [
        (x * scale - 0.1) / (2.0 + x),
        x.abs().sqrt().mul_add(x, -x),
        x * 0.1 + x,
        x.min(0.25).max(-0.5),
        (x.le(0.0) & !x.equals(-1.0) | x.gt(0.75)).then_or(|| 1.0 / x, 7.0),
        x.abs().pow(2.3),
        x.polynomial(&[1.0, 2.0, 3.0]),
    ];
    for (out, result) in out.each().iter().zip(results) {
        out.set(n, result);
    }
}

fn run_arithmetic(space: &mut Space) -> Vec<ndarray::Array2<f64>> {
    let nodes = space.domain("nodes", 11, vec![0..11; 19]).unwrap();
    let x = space.field_from("x", &nodes, noise).unwrap();
    let out: Vec<_> = (0..7).map(|_| space.field("out", &nodes).unwrap()).collect();
    space.parallel_for(&nodes, arithmetic(&x, &out, Param(1.0 / 3.0))).unwrap();
    out.iter().map(|field| space.mirror(field).unwrap()).collect()
}

#[test]
fn arithmetic_rounds_as_the_host_does_and_fuses_nothing() {
    let out = everywhere(Precision::F64, run_arithmetic);
    for ((n, k), _) in out[0].indexed_iter() {
        let (x, found) = (noise(n, k), |i: usize| out[i][[n, k]]);
        assert_eq!(found(0), (x * (1.0 / 3.0) - 0.1) / (2.0 + x));
        assert_eq!(found(1), x.abs().sqrt().mul_add(x, -x));
        assert_eq!(found(2), x * 0.1 + x);
        assert_eq!(found(3), x.clamp(-0.5, 0.25));
        assert_eq!(found(4), if x <= 0.0 && x != -1.0 || x > 0.75 { 1.0 / x } else { 7.0 });
        assert!((found(5) - x.abs().powf(2.3)).abs() <= 1e-14 * found(5));
        assert_eq!(found(6), 1.0 + 2.0 * x + 3.0 * x * x);
    }
}

#[test]
fn single_precision_computes_in_f32() {
    for ((n, k), &found) in everywhere(Precision::F32, run_arithmetic)[0].indexed_iter() {
        let x = noise(n, k) as f32;
        assert_eq!(found, f64::from((x * (1.0 / 3.0) - 0.1) / (2.0 + x)));
    }
}

#[kernel]
fn gather(
    n: At<Node>,
    (nodes, links, weights): (&Domain<Node>, &Links<Node, Node>, &Weights<Node>),
    (x, offset): (&Field<Node>, &Flat<Node>),
    out: &mut Field<Node>,
) {
    // A term that does not vanish at the ghost shows whether padding is summed.
    let two_rings = links.sum(n, weights, |m| links.sum(m, weights, |o| x.at(o)) + offset.at(m));
    let mut count = [Real::zero()];
    links.fold(n, &mut count, |[count], slot| *count = *count + nodes.contains(links.at(slot)).select(100.0, 1000.0));
    let vertical =
        n.is_top().select(0.0, x.at(n.above())) - n.below().below().is_wet().select(x.at(n.below().below()), 0.0);
    out.set(n, two_rings + count[0] + vertical);
}

/// Checks [`gather`] against plain loops. The inputs make every operation exact.
fn check_gather(spaces: Vec<Space>, layers: usize, wet: &[std::ops::Range<usize>], rows: &[Vec<Option<usize>>]) {
    let weight = |slot: usize| 0.5 * slot as f64 - 1.0;
    let found = agreed(spaces, |space| {
        let nodes = space.domain("nodes", layers, wet.iter().cloned()).unwrap();
        let links = space.links("links", (&nodes, &nodes), |n| rows[n].clone()).unwrap();
        let weights = space.weights("weights", &links, |_| (0..).map(weight)).unwrap();
        let (x, offset) = (space.field_from("x", &nodes, noise), space.field_from("offset", &nodes, |n, _| n as f64));
        let out = space.field("out", &nodes).unwrap();
        space.parallel_for(&nodes, gather((&nodes, &links, &weights), (&x.unwrap(), &offset.unwrap()), &out)).unwrap();
        space.mirror(&out).unwrap()
    });
    for ((n, k), &found) in found.indexed_iter() {
        let x = |n: usize, k: usize| if wet[n].contains(&k) { noise(n, k) } else { 0.0 };
        let sum = |n: usize, value: &dyn Fn(usize) -> f64| -> f64 {
            rows[n].iter().enumerate().map(|(slot, m)| weight(slot) * m.map_or(0.0, value)).sum()
        };
        let two_rings = sum(n, &|m| sum(m, &|o| x(o, k)) + if wet[m].is_empty() { 0.0 } else { m as f64 });
        let count: f64 = rows[n].iter().map(|m| if m.is_some_and(|m| wet[m].contains(&k)) { 100.0 } else { 1e3 }).sum();
        let expected = two_rings + count + (x(n, k.wrapping_sub(1)) - x(n, k + 2));
        assert_eq!(found, if wet[n].contains(&k) { expected } else { 0.0 }, "element {n}, layer {k}");
    }
}

#[test]
fn neighbours_are_summed_over_rows_of_any_length() {
    let row = |n: usize| (0..n % 9).map(|j| (j != 4).then_some((n * 13 + j * 29) % 203)).collect();
    let rows: Vec<_> = (0..203).map(row).collect();
    for layers in [1, 13] {
        let spaces = cpu_spaces(Precision::F64).into_iter().chain(crate::opencl_spaces(Precision::F64));
        check_gather(spaces.collect(), layers, &ragged(203, layers), &rows);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_graph_gives_the_sums_of_plain_loops(
        layers in 1usize..20,
        nodes in prop::collection::vec((0usize..20, 0usize..21, prop::collection::vec(prop::option::of(0usize..99), 0..8)), 0..70),
    ) {
        let wet: Vec<_> = nodes.iter().map(|node| node.0 % layers..node.1 % (layers + 1)).collect();
        let rows: Vec<_> = nodes.iter().map(|node| node.2.iter().map(|m| m.map(|m| m % nodes.len())).collect()).collect();
        check_gather(cpu_spaces(Precision::F64), layers, &wet, &rows);
    }
}

#[kernel]
fn sort(n: At<Node>, keys: &[Field<Node>], order: &mut [Field<Node>]) {
    let mut entries = Vec::new();
    for (position, key) in keys.iter().enumerate() {
        entries.push((key.at(n), Real::from(position as f64)));
    }
    sort_by_key(&mut entries);
    for (order, (_, position)) in order.each().iter().zip(entries) {
        order.set(n, position);
    }
}

#[test]
fn sort_by_key_is_a_stable_sort() {
    let key = |n: usize, i: usize| (4.0 * noise(n, i)).round();
    let order = everywhere(Precision::F64, |space| {
        let nodes = space.domain("nodes", 1, vec![0..1; 50]).unwrap();
        let keys: Vec<_> = (0..10).map(|i| space.field_from("key", &nodes, |n, _| key(n, i)).unwrap()).collect();
        let order: Vec<_> = (0..10).map(|_| space.field("order", &nodes).unwrap()).collect();
        space.parallel_for(&nodes, sort(&keys, &order)).unwrap();
        order.iter().map(|field| space.mirror(field).unwrap()).collect::<Vec<_>>()
    });
    for n in 0..50 {
        let mut expected: Vec<_> = (0..10).collect();
        expected.sort_by(|&a, &b| key(n, a).partial_cmp(&key(n, b)).unwrap());
        assert_eq!(order.iter().map(|order| order[[n, 0]] as usize).collect::<Vec<_>>(), expected);
    }
}

#[kernel]
fn increment(n: At<Node>, counts: &mut Field<Node>) {
    counts.set(n, counts.at(n) + 1.0);
}

#[test]
fn a_range_policy_covers_its_ranges_and_nothing_else() {
    let ranges = [3..5, 5..6, 9..9, 21..90_001, 90_003..90_010];
    for layers in [1, 3] {
        let counts = everywhere(Precision::F64, |space| {
            let nodes = space.domain("nodes", layers, vec![0..layers; 90_013]).unwrap();
            let counts = space.field_from("counts", &nodes, |_, _| 10.0).unwrap();
            space.parallel_for(nodes.over(&ranges), increment(&counts)).unwrap();
            let counts = space.mirror(&counts).unwrap();
            let expected = |n| if ranges.iter().any(|range| range.contains(&n)) { 11.0 } else { 10.0 };
            counts.indexed_iter().filter(|&((n, _), &count)| count != expected(n)).count()
        });
        assert_eq!(counts, 0);
    }
}

#[kernel]
fn check(n: At<Node>, x: &Field<Node>) {
    n.abort_if(x.at(n).le(0.0), 7);
    n.abort_if(!x.at(n).is_finite(), 2);
}

#[test]
fn aborts_report_the_lowest_wet_point_of_each_code_once() {
    for (layers, layer) in [(1, 0), (300, 277)] {
        let aborts = everywhere(Precision::F64, |space| {
            // Dry points hold zero, which must not abort.
            let nodes =
                space.domain("nodes", layers, (0..900).map(|n| if n == 3 { 0..0 } else { layer / 2..layers })).unwrap();
            let value = |n, k| match n {
                41 | 800 if k >= layer => -1.0,
                555 if k == layer => f64::NAN,
                _ => 1.0,
            };
            space.parallel_for(&nodes, check(&space.field_from("x", &nodes, value).unwrap())).unwrap();
            let Err(Error::Aborted(aborts)) = space.fence() else { panic!("no abort") };
            space.fence().unwrap();
            aborts
        });
        assert_eq!(aborts, [Abort { code: 2, element: 555, layer }, Abort { code: 7, element: 41, layer }]);
    }
}

#[test]
fn mirrors_round_trip_and_dry_points_hold_zero() {
    let (wet, mirror) = (ragged(40, 6), ndarray::Array2::from_shape_fn((40, 6), |(n, k)| noise(n, k)));
    let back = everywhere(Precision::F32, |space| {
        let nodes = space.domain::<Node>("nodes", 6, wet.clone()).unwrap();
        let mut field: Field<Node> = space.field("x", &nodes).unwrap();
        space.deep_copy(&mut field, mirror.view()).unwrap();
        space.mirror(&field).unwrap()
    });
    assert!(back.indexed_iter().all(|((n, k), &x)| x == if wet[n].contains(&k) { noise(n, k) } else { 0.0 }));
}

#[test]
fn a_name_never_becomes_code_and_an_unused_field_takes_no_memory() {
    let space = &mut crate::opencl_spaces(Precision::F64)[0];
    let nodes = space.domain("nodes", 4, vec![0..4; 1000]).unwrap();
    let before = space.peak_bytes();
    let counts = space.field("x) { é */ \n", &nodes).unwrap();
    assert_eq!(space.peak_bytes(), before);
    space.parallel_for(&nodes, increment(&counts)).unwrap();
    assert_eq!(space.reduce(&nodes, &counts).unwrap().sum(), 4000.0);
    assert!(space.peak_bytes() >= before + 32_000);
    assert!(!space.source("increment").unwrap().contains("*/"));
}
