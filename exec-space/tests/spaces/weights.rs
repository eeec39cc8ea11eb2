//! Kernels that write weights.

use crate::{Node, everywhere, noise};
use exec_space::*;

#[kernel]
fn take_differences(n: At<Node>, links: &Links<Node, Node>, values: &Field<Node>, weights: &mut Weights<Node>) {
    links.fold(n, &mut [], |_, slot| weights.set(slot, values.at(links.at(slot)) - values.at(n)));
}

#[kernel]
fn weigh(
    n: At<Node>,
    links: &Links<Node, Node>,
    weights: &Weights<Node>,
    values: &Field<Node>,
    sums: &mut Field<Node>,
) {
    sums.set(n, links.sum(n, weights, |other| values.at(other)));
}

fn neighbours(n: usize) -> impl Iterator<Item = usize> {
    (0..n % 5).map(move |slot| (3 * n + slot) % 50)
}

/// Sets the weights of elements 3 to 40, and leaves the others at 2.
fn run(space: &mut Space, layers: usize) -> Vec<f64> {
    let nodes = space.domain("nodes", layers, vec![0..layers; 50]).unwrap();
    let links = space.links("links", (&nodes, &nodes), |n| neighbours(n).map(Some)).unwrap();
    let weights = space.weights("weights", &links, |_| [2.0; 4]).unwrap();
    let (values, sums) = (space.field_from("x", &nodes, noise).unwrap(), space.field("sums", &nodes).unwrap());
    space.parallel_for(nodes.over(&[3..20, 20..41]), take_differences(&links, &values, &weights)).unwrap();
    space.parallel_for(&nodes, weigh(&links, &weights, &values, &sums)).unwrap();
    Vec::from_iter(space.mirror(&sums).unwrap())
}

#[test]
fn a_kernel_on_one_layer_sets_the_weights_of_its_own_elements() {
    let weight = |n, other| if (3..41).contains(&n) { noise(other, 0) - noise(n, 0) } else { 2.0 };
    let expected = (0..50).map(|n| neighbours(n).map(|other| weight(n, other) * noise(other, 0)).sum::<f64>());
    assert_eq!(everywhere(Precision::F64, |space| run(space, 1)), Vec::from_iter(expected));
}

#[test]
#[should_panic(expected = "`take_differences` sets weights outside a fold on one layer")]
fn several_layers_cannot_set_one_weight() {
    run(&mut Space::serial(Precision::F64), 2);
}
