//! What the trace and the spaces refuse before any memory is touched.

use crate::Node;
use exec_space::*;

fn nodes(space: &Space, extent: usize) -> Domain<Node> {
    space.domain("nodes", 2, vec![0..2; extent]).unwrap()
}

#[kernel]
fn copy(n: At<Node>, from: &Field<Node>, to: &mut Field<Node>) {
    to.set(n, from.at(n));
}

/// Copies a field on `from` to one on `to`, over `to`.
fn launch_copy(space: &mut Space, from: &Field<Node>, to: &Domain<Node>) {
    let field = space.field("to", to).unwrap();
    space.parallel_for(to, copy(from, &field)).unwrap();
}

#[test]
#[should_panic(expected = "`from` has 3 elements, not 4")]
fn a_field_of_another_size() {
    let mut space = Space::serial(Precision::F64);
    let (from, to) = (space.field("from", &nodes(&space, 3)).unwrap(), nodes(&space, 4));
    launch_copy(&mut space, &from, &to);
}

#[test]
#[should_panic(expected = "`from` belongs to another space")]
fn a_field_of_another_space() {
    let (mut space, other) = (Space::serial(Precision::F64), Space::serial(Precision::F32));
    let (from, to) = (other.field("from", &nodes(&other, 3)).unwrap(), nodes(&space, 3));
    launch_copy(&mut space, &from, &to);
}

#[test]
#[should_panic(expected = "`links` has an index out of range")]
fn a_neighbour_that_does_not_exist() {
    let space = Space::serial(Precision::F64);
    let nodes = nodes(&space, 3);
    let _ = space.links("links", (&nodes, &nodes), |n| [Some(n + 1)]);
}

#[kernel]
fn write_above(n: At<Node>, to: &mut Field<Node>) {
    to.set(n.above(), Real::zero());
}

#[test]
#[should_panic(expected = "outputs can be used at the kernel's own point only")]
fn a_write_to_another_point() {
    let mut space = Space::serial(Precision::F64);
    let nodes = nodes(&space, 3);
    let field = space.field("to", &nodes).unwrap();
    let _ = space.parallel_for(&nodes, write_above(&field));
}

#[kernel]
fn smear(column: Column<Node>) {
    let profile = column.profile();
    column.for_layers(|n| profile.set(n, profile.at(n.above())));
}

#[test]
#[should_panic(expected = "`smear` reads another layer of a profile in the phase that sets it")]
fn a_race_between_layers() {
    let mut space = Space::serial(Precision::F64);
    let nodes = nodes(&space, 3);
    let _ = space.for_columns(&nodes, smear());
}

/// Host code, which the attribute cannot see into.
fn launch_on_a_new_space() {
    let mut space = Space::serial(Precision::F64);
    let nodes = nodes(&space, 3);
    let from = space.field("from", &nodes).unwrap();
    launch_copy(&mut space, &from, &nodes);
}

#[kernel]
fn outer(_n: At<Node>) {
    launch_on_a_new_space();
}

#[test]
#[should_panic(expected = "a kernel cannot launch another")]
fn a_launch_hidden_in_host_code() {
    let mut space = Space::serial(Precision::F64);
    let nodes = nodes(&space, 3);
    let _ = space.parallel_for(&nodes, outer());
}

#[test]
fn a_device_that_does_not_exist() {
    let error = Space::opencl(Precision::F64, DeviceChoice::Index(999)).err().unwrap().to_string();
    assert!(error.starts_with("there is no OpenCL device 999 with double precision. Devices found: 0: "), "{error}");
}
