//! Arrays larger than a device's largest buffer, or than 32 bits can count.

use crate::{Node, agreed, noise, opencl_spaces, ragged};
use exec_space::*;

#[kernel]
fn everything(
    column: Column<Node>,
    (nodes, links, weights): (&Domain<Node>, &Links<Node, Node>, &Weights<Node>),
    (x, offset): (&Field<Node>, &Flat<Node>),
    out: &mut Field<Node>,
    total: &mut Flat<Node>,
) {
    let term = column.profile();
    column.for_layers(|n| {
        let gathered = links.sum(n, weights, |m| {
            let shifted = |place| nodes.contains(place).select(x.at(place), 0.25);
            shifted(m.above()) - shifted(m.below()) + links.sum(m, weights, |o| x.at(o) / 3.0) + offset.at(m)
        });
        term.set(n, gathered);
        out.set(n, out.at(n) + gathered);
        n.abort_if(offset.at(n).gt(190.0), 3);
    });
    let [sum] = column.down(|layer, [above]| [above + term.at(layer)]);
    column.for_layers(|n| total.set(n, sum.at(n)));
}

/// Computes, tallies, and sends columns from all over one field to others.
pub fn exercise(space: &mut Space, layers: usize) -> impl std::fmt::Debug + use<> {
    let extent = 300;
    let nodes = space.domain("nodes", layers, ragged(extent, layers)).unwrap();
    let row = |n: usize| (0..n % 5).map(move |j| (j != 2).then_some((n * 13 + j * 97) % extent));
    let links = space.links("links", (&nodes, &nodes), row).unwrap();
    let weights = space.weights("weights", &links, |n| (0..).map(move |j| noise(j, n))).unwrap();
    let [x, mut out] = ["x", "out"].map(|name| space.field_from(name, &nodes, noise).unwrap());
    let [offset, total] = ["offset", "total"].map(|name| space.field_from(name, &nodes, |n, _| n as f64).unwrap());
    let some = [3..170, 171..299];
    let kernel = everything((&nodes, &links, &weights), (&x, &offset), &out, &total);
    space.for_columns(nodes.over(&some), kernel).unwrap();
    let aborts = space.fence().unwrap_err().to_string();

    // Every fifth column is full.
    let list =
        |step: usize| space.pack_list("list", (&nodes, 1), (0..60).map(|n| (n * step % 60 * 5, n * layers))).unwrap();
    let (from, to, mut buffer) = (list(1), list(7), space.halo_buffer("mail", 60 * layers).unwrap());
    space.pack(&x, &from, 0, &mut buffer).unwrap();
    space.unpack(&mut out, &to, 0, &mut buffer).unwrap();
    let tallies = [space.reduce(nodes.over(&some), &out), space.reduce(nodes.over(&some), &total)];
    (aborts, tallies.map(|tally| tally.unwrap().to_words()), space.mirror(&out).unwrap(), space.mirror(&total).unwrap())
}

#[test]
fn arrays_in_several_buffers_give_the_same_bits() {
    // At 900 bytes every array is split, the domain's and the pack lists' too.
    for (precision, layers, bytes) in [(Precision::F64, 7, 4000), (Precision::F32, 1, 900)] {
        let mut spaces = opencl_spaces(precision);
        spaces[1..].iter_mut().for_each(|space| space.limit_buffers(bytes));
        let split = std::cell::RefCell::new(Vec::new());
        agreed([Space::serial(precision)].into_iter().chain(spaces), |space| {
            let results = exercise(space, layers);
            split.borrow_mut().extend(space.source("everything").map(|source| source.contains("_out_1")));
            results
        });
        assert_eq!(split.take(), [false, true, true]);
    }
}

#[test]
fn a_column_larger_than_a_buffer_is_refused() {
    let mut space = opencl_spaces(Precision::F64).remove(0);
    space.limit_buffers(1000);
    let nodes = space.domain::<Node>("nodes", 100, [0..100, 0..0]).unwrap();
    let error = space.field_from::<_, false>("deep", &nodes, noise).err().unwrap();
    let device = space.assignment().unwrap().label();
    let cause = "`deep` needs 1312 bytes, but the device's largest buffer is 1000";
    assert_eq!(error.to_string(), format!("OpenCL on {device}: {cause}"));
}

#[kernel]
fn increment(n: At<Node>, counts: &mut Field<Node>, aborts: bool) {
    counts.set(n, counts.at(n) + 1.0);
    if aborts {
        n.abort_if(counts.at(n).gt(0.0), 0);
    }
}

/// Only the last column is wet, so the host touches few of the pages.
fn count_beyond_31_bits(mut space: Space) {
    let (layers, last) = (1 << 16, 1 << 15);
    let nodes = space.domain("nodes", layers, (0..=last).map(|n| if n == last { 5..9 } else { 0..0 })).unwrap();
    let counts = space.field("counts", &nodes).unwrap();
    space.parallel_for(&nodes, increment(&counts, true)).unwrap();
    let Err(Error::Aborted(aborts)) = space.fence() else { panic!("no abort") };
    assert_eq!(aborts, [Abort { code: 0, element: last, layer: 5 }]);
    let end = [last - 1..last, last..last + 1];
    assert_eq!(space.reduce(nodes.over(&end), &counts).unwrap().sum(), 4.0);
}

#[test]
fn a_host_array_can_pass_31_bits() {
    count_beyond_31_bits(Space::serial(Precision::F32));
}

#[test]
#[ignore = "takes 9 GB of a device's memory"]
fn a_device_array_can_pass_31_bits() {
    count_beyond_31_bits(opencl_spaces(Precision::F32).remove(1));
}

#[test]
fn an_abort_beyond_32_bits_is_refused() {
    let mut space = opencl_spaces(Precision::F32).remove(0);
    let nodes = space.domain("nodes", 1 << 20, vec![0..1; 4096]).unwrap();
    let error = space.parallel_for(&nodes, increment(&space.field("huge", &nodes).unwrap(), true)).unwrap_err();
    let expected = "`increment` needs 4294967296 points, but the most for a kernel that can abort is 4294967295";
    assert_eq!(error.to_string(), expected);
}
