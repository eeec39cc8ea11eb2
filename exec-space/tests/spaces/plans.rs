//! What a plan does on one rank: replay, scratch fields, swaps and calls.

use crate::{Node, everywhere, noise, ragged};
use exec_space::*;

#[kernel]
fn affine(n: At<Node>, from: &Field<Node>, factor: f64, term: Param, to: &mut Field<Node>) {
    to.set(n, from.at(n) * factor + term);
}

/// The two forms differ in one operator, or in the order of two operands.
#[kernel]
fn either(n: At<Node>, [a, b]: [&Field<Node>; 2], form: u8, to: &mut Field<Node>) {
    let (a, b) = (a.at(n), b.at(n));
    to.set(n, [a + b, a - b, b - a][usize::from(form)]);
}

fn nodes(space: &Space) -> Domain<Node> {
    space.domain("nodes", 5, ragged(40, 5)).unwrap()
}

/// The value in the top layer of the first column, which is wet.
fn first(space: &Space, field: &Field<Node>) -> f64 {
    space.mirror(field).unwrap()[[0, 0]]
}

#[test]
fn a_replay_takes_the_present_parameters_and_arrays() {
    everywhere(Precision::F64, |space| {
        let nodes = nodes(space);
        let mut fields = [1.0, 0.0].map(|value| space.field_from("x", &nodes, |_, _| value).unwrap());
        let mut expected = 1.0;
        for time in 0..6 {
            let arena = Arena::default();
            let mut plan = Plan::new(&arena);
            let between = plan.scratch("between", &nodes);
            plan.parallel_for(&nodes, affine(&fields[0], 2.0, Param(time.into()), between));
            plan.parallel_for(&nodes, affine(between, 1.0, Param(0.5), &fields[1]));
            space.run(plan).unwrap();
            fields.swap(0, 1);
            expected = 2.0 * expected + f64::from(time) + 0.5;
            assert_eq!(first(space, &fields[0]), expected);
        }
        assert_eq!(space.plans_scheduled(), 1);
    });
}

#[test]
fn a_recording_repeats_its_plan_on_its_own_device_while_its_schedule_lasts() {
    everywhere(Precision::F64, |space| {
        let nodes = nodes(space);
        let [x, next] = [1.0, 0.0].map(|value| space.field_from("x", &nodes, |_, _| value).unwrap());
        let arena = Arena::default();
        let mut plan = Plan::new(&arena);
        let between = plan.scratch("between", &nodes);
        plan.parallel_for(&nodes, affine(&x, 2.0, Param(0.0), between));
        plan.parallel_for(&nodes, affine(between, 1.0, Param(1.0), &next));
        plan.swap(&x, &next);
        let recording = space.run_and_record(plan).unwrap();
        drop(arena);
        assert_eq!(recording.is_some(), space.assignment().is_some());
        let Some(recording) = recording else { return };
        for expected in [7.0, 15.0, 31.0] {
            assert!(space.repeat(&recording).unwrap());
            assert_eq!(first(space, &x), expected);
        }
        assert!(!Space::serial(Precision::F64).repeat(&recording).unwrap());
        space.tune(Tuning { lanes: 1, group: 16, columns: 4 }).unwrap();
        assert!(!space.repeat(&recording).unwrap());
        assert_eq!(first(space, &x), 31.0);
    });
}

#[test]
fn a_plan_that_differs_in_a_constant_an_operator_or_an_operand_is_no_replay() {
    everywhere(Precision::F64, |space| {
        let nodes = nodes(space);
        let [a, b, out] = [5.0, 3.0, 0.0].map(|value| space.field_from("x", &nodes, |_, _| value).unwrap());
        for _ in 0..2 {
            for factor in [2.0, 3.0] {
                space.parallel_for(&nodes, affine(&a, factor, Param(0.0), &out)).unwrap();
                assert_eq!(first(space, &out), 5.0 * factor);
            }
            for (inputs, form, expected) in
                [([&a, &b], 0, 8.0), ([&a, &b], 1, 2.0), ([&a, &b], 2, -2.0), ([&a, &a], 0, 10.0)]
            {
                space.parallel_for(&nodes, either(inputs, form, &out)).unwrap();
                assert_eq!(first(space, &out), expected);
            }
        }
        assert_eq!(space.plans_scheduled(), 6);
    });
}

#[test]
fn a_long_chain_of_scratch_fields_takes_two_buffers() {
    everywhere(Precision::F64, |space| {
        let nodes = nodes(space);
        let x = space.field_from("x", &nodes, noise).unwrap();
        let fields = |space: &Space| space.inventory().iter().find(|(form, _)| form.row == Row::Column).unwrap().1;
        for _ in 0..3 {
            let arena = Arena::default();
            let mut plan = Plan::new(&arena);
            let last = (0..20).fold(&x, |from, _| {
                let to = plan.scratch("link", &nodes);
                plan.parallel_for(&nodes, affine(from, 1.0, Param(1.0), to));
                to
            });
            plan.swap(&x, last);
            space.run(plan).unwrap();
            assert_eq!(fields(space), 1 + 2);
        }
        assert_eq!(first(space, &x), noise(0, 0) + 60.0);
        // Dry points hold zero in every buffer.
        space.mirror(&x).unwrap()
    });
}

#[test]
fn a_call_sees_the_launches_before_it_and_can_run_plans_of_its_own() {
    everywhere(Precision::F64, |space| {
        let nodes = nodes(space);
        let x = space.field_from("x", &nodes, |_, _| 1.0).unwrap();
        let arena = Arena::default();
        let mut plan = Plan::new(&arena);
        let (doubled, shifted) = (plan.scratch("doubled", &nodes), plan.scratch("shifted", &nodes));
        plan.parallel_for(&nodes, affine(&x, 2.0, Param(0.0), doubled));
        plan.call(&[doubled], &[shifted], |space| {
            let largest = space.largest(&nodes, doubled)?;
            space.parallel_for(&nodes, affine(doubled, 1.0, Param(largest), shifted))
        });
        plan.parallel_for(&nodes, affine(shifted, 10.0, Param(0.0), &x));
        plan.call(&[], &[], |_| Err(Error::Call("enough".into())));
        plan.parallel_for(&nodes, affine(shifted, 0.0, Param(0.0), &x));
        assert_eq!(space.run(plan).unwrap_err().to_string(), "enough");
        assert_eq!(first(space, &x), 40.0);
    });
}

#[test]
#[should_panic(expected = "the scratch field `stale` is read before it is set")]
fn a_scratch_field_that_nothing_sets_is_refused() {
    let mut space = Space::serial(Precision::F64);
    let (nodes, arena) = (nodes(&space), Arena::default());
    let mut plan = Plan::new(&arena);
    plan.parallel_for(&nodes, affine(plan.scratch("stale", &nodes), 1.0, Param(0.0), plan.scratch("out", &nodes)));
    space.run(plan).unwrap();
}

#[test]
#[should_panic(expected = "the scratch field `sum` is read before it is set")]
fn so_is_one_that_a_launch_adds_to() {
    let mut space = Space::serial(Precision::F64);
    let (nodes, arena) = (nodes(&space), Arena::default());
    let mut plan = Plan::new(&arena);
    let sum = plan.scratch("sum", &nodes);
    plan.parallel_for(&nodes, affine(sum, 1.0, Param(1.0), sum));
    space.run(plan).unwrap();
}

#[test]
#[should_panic(expected = "the scratch field `gone` is used where its plan does not hold it")]
fn a_scratch_field_ends_with_its_plan() {
    let mut space = Space::serial(Precision::F64);
    let (nodes, arena) = (nodes(&space), Arena::default());
    let x = space.field("x", &nodes).unwrap();
    let mut plan = Plan::new(&arena);
    let gone = plan.scratch("gone", &nodes);
    plan.parallel_for(&nodes, affine(&x, 1.0, Param(0.0), gone));
    space.run(plan).unwrap();
    space.parallel_for(&nodes, affine(gone, 1.0, Param(0.0), &x)).unwrap();
}
