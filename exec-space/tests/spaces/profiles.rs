//! Repeated launches, and the account of their bytes and time.

use crate::everywhere;
use exec_space::{At, Field, Precision, Space, kernel};

enum Node {}

#[kernel]
fn count(n: At<Node>, values: &mut Field<Node>) {
    values.set(n, values.at(n) + 1.0);
}

#[test]
fn a_sampled_profile_counts_every_launch() {
    everywhere(Precision::F64, |space| {
        let nodes = space.domain("nodes", 8, vec![0..8; 100]).unwrap();
        let mut values = space.field("values", &nodes).unwrap();
        space.start_sampled_profile();
        (0..1000).for_each(|_| space.parallel_for(&nodes, count(&mut values)).unwrap());
        space.fence().unwrap();
        let [kernel] = &space.profile()[..] else { panic!("one kernel ran") };
        assert_eq!((kernel.name, kernel.launches), ("count", 1000));
        assert!(kernel.seconds > 0.0 && kernel.bytes >= 1000 * 2 * 800 * 8, "{kernel:?}");
        space.mirror(&values).unwrap()
    });
}

#[test]
fn a_recording_repeats_its_launches_on_the_same_arrays() {
    let found = everywhere(Precision::F64, |space| {
        let nodes = space.domain("nodes", 3, vec![0..3; 50]).unwrap();
        let [mut one, mut other] = [(); 2].map(|()| space.field("values", &nodes).unwrap());
        let mut work = |space: &mut Space| {
            space.parallel_for(nodes.over(&[0..10, 20..30]), count(&mut one))?;
            space.parallel_for(&nodes, count(&mut other))
        };
        let recording = space.record(&mut work).unwrap();
        assert_eq!(recording.is_some(), space.assignment().is_some());
        for _ in 0..4 {
            if let Some(recording) = &recording { space.replay(recording) } else { work(space) }.unwrap();
        }
        [one, other].map(|field| space.reduce(&nodes, &field).unwrap().sum())
    });
    assert_eq!(found, [5.0 * 60.0, 5.0 * 150.0]);
}
