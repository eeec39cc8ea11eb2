//! Repeated launches, and the account of their bytes and time.

use crate::everywhere;
use exec_space::{At, Field, Precision, kernel};

enum Node {}

#[kernel]
fn count(n: At<Node>, values: &mut Field<Node>) {
    values.set(n, values.at(n) + 1.0);
}

#[test]
fn a_sampled_profile_counts_every_launch() {
    everywhere(Precision::F64, |space| {
        let nodes = space.domain("nodes", 8, vec![0..8; 100]).unwrap();
        let values = space.field("values", &nodes).unwrap();
        space.start_sampled_profile();
        (0..1000).for_each(|_| space.parallel_for(&nodes, count(&values)).unwrap());
        space.fence().unwrap();
        let [kernel] = &space.profile()[..] else { panic!("one kernel ran") };
        assert_eq!((kernel.name, kernel.launches), ("count", 1000));
        assert!(kernel.seconds > 0.0 && kernel.bytes >= 1000 * 2 * 800 * 8, "{kernel:?}");
        space.mirror(&values).unwrap()
    });
}
