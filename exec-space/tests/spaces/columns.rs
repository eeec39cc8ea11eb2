//! Column kernels: sweeps, profiles and totals.

use crate::{Node, agreed, everywhere, noise, opencl_spaces, ragged};
use exec_space::*;
use ndarray::Array2;
use std::ops::Range;

/// Gives each layer the sum down to it, plus twice that up to the layer below, plus the column's number of layers.
#[kernel]
fn scan(column: Column<Node>, x: &Field<Node>, out: &mut Field<Node>, total: &mut Flat<Node>) {
    let (down, up, private) = (column.profile(), column.profile(), column.profile());
    column.for_layers(|n| {
        down.set(n, x.at(n));
        up.set(n, x.at(n));
        private.set(n, 2.0 * x.at(n));
    });
    let [sum, count] = column.down(|layer, [above, count]| {
        down.set(layer, above + down.at(layer));
        [down.at(layer), count + 1.0]
    });
    column.up(|layer, [below]| {
        up.set(layer, below + up.at(layer));
        [up.at(layer)]
    });
    column.for_layers(|n| {
        out.set(n, down.at(n) + n.is_bottom().select(0.0, 2.0 * up.at(n.below())) + count.at(n));
        total.set(n, sum.at(n) + private.at(n));
    });
}

fn run_scan(space: &mut Space, layers: usize, wet: &[Range<usize>]) -> [Array2<f64>; 2] {
    let nodes = space.domain("nodes", layers, wet.iter().cloned()).unwrap();
    let x = space.field_from("x", &nodes, noise).unwrap();
    let (out, total) = (space.field("out", &nodes).unwrap(), space.field("total", &nodes).unwrap());
    let halves = [0..wet.len() / 2, wet.len() / 2..wet.len()];
    space.for_columns(nodes.over(&halves), scan(&x, &out, &total)).unwrap();
    [space.mirror(&out).unwrap(), space.mirror(&total).unwrap()]
}

fn check_scan([out, total]: [Array2<f64>; 2], wet: &[Range<usize>]) {
    for (n, wet) in wet.iter().enumerate() {
        let mut above = 0.0;
        let sum: f64 = wet.clone().map(|k| noise(n, k)).sum();
        for k in 0..out.ncols() {
            above += if wet.contains(&k) { noise(n, k) } else { 0.0 };
            let expected = if wet.contains(&k) { above + 2.0 * (sum - above) + wet.len() as f64 } else { 0.0 };
            assert_eq!(out[[n, k]], expected, "element {n}, layer {k}");
        }
        assert_eq!(total[[n, 0]], if wet.is_empty() { 0.0 } else { sum + 2.0 * noise(n, wet.start) });
    }
}

#[test]
fn sweeps_cover_the_wet_layers_of_any_column() {
    use Precision::{F32, F64};
    // Short columns are stored in their own ways, and many points take larger groups.
    for (precision, extent, layers) in [(F64, 301, 1), (F64, 301, 2), (F32, 301, 3), (F32, 301, 6), (F64, 7001, 37)] {
        let wet = ragged(extent, layers);
        check_scan(everywhere(precision, |space| run_scan(space, layers, &wet)), &wet);
    }
}

#[test]
fn columns_too_deep_for_local_memory_still_run() {
    let (layers, space) = (400_000, opencl_spaces(Precision::F64).swap_remove(1));
    let wet = [5..layers, 0..0, 0..17];
    check_scan(agreed([space], |space| run_scan(space, layers, &wet)), &wet);
}
