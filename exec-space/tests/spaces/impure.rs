//! Kernels that do one thing in their trace and another in their run. Each must panic, and none may touch memory that
//! is not its own.

use crate::{Node, cpu_spaces};
use exec_space::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

const MANY: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Escape {
    None,
    ReadAnotherField,
    ReadThroughOtherLinks,
    ReadFarBelow,
    ReadAnotherSpace,
    WeighWithOtherSlots,
    WriteAnotherField,
    ReadWhatOthersWrite,
    TakeMoreScratch,
    SweepMore,
}

struct Arrays {
    big: Field<Node>,
    small: Field<Node>,
    foreign: Field<Node>,
    /// From the big domain to the small one, and to itself.
    to_small: Links<Node, Node>,
    to_big: Links<Node, Node>,
    weights: Weights<Node>,
}

#[kernel]
fn fickle(
    column: Column<Node>,
    calls: &AtomicUsize,
    escape: Escape,
    arrays: &Arrays,
    out: &mut Field<Node>,
    spare: &mut Field<Node>,
) {
    // The first call gives the signature, and the second the trace.
    let escape = if calls.fetch_add(1, Ordering::Relaxed) >= 2 { escape } else { Escape::None };
    let mut scratch = column.profile();
    if escape == Escape::TakeMoreScratch {
        for _ in 0..1000 {
            scratch = column.profile();
        }
    }
    column.for_layers(|n| {
        let [far, _] = arrays.to_big.pair(n);
        let value = match escape {
            Escape::ReadAnotherField => spare.at(n),
            Escape::ReadThroughOtherLinks => arrays.small.at(far),
            Escape::ReadFarBelow => arrays.big.at((0..MANY).fold(n, |n, _| n.below())),
            Escape::ReadAnotherSpace => arrays.foreign.at(n),
            Escape::WeighWithOtherSlots => arrays.to_big.sum(n, &arrays.weights, |n| arrays.big.at(n)),
            Escape::ReadWhatOthersWrite => out.published(far),
            _ => arrays.to_small.sum(n, &arrays.weights, |n| arrays.small.at(n)) + arrays.big.at(far),
        };
        scratch.set(n, value);
        if escape == Escape::WriteAnotherField { spare } else { out }.set(n, value);
    });
    if escape == Escape::SweepMore {
        column.down(|_, carry: [Real; 64]| carry);
    }
}

fn launch(space: &mut Space, layers: usize, escape: Escape) -> f64 {
    let nodes = |space: &Space, extent| space.domain::<Node>("nodes", layers, vec![0..layers; extent]).unwrap();
    let (big, small, other) = (nodes(space, MANY), nodes(space, 1), Space::serial(Precision::F32));
    let to_small = space.links("to_small", (&big, &small), |_| [Some(0)]).unwrap();
    let arrays = Arrays {
        big: space.field_from("big", &big, |_, _| 1.0).unwrap(),
        small: space.field_from("small", &small, |_, _| 2.0).unwrap(),
        foreign: other.field("foreign", &nodes(&other, MANY)).unwrap(),
        to_big: space.links("to_big", (&big, &big), |n| [Some(MANY - 1 - n); 5]).unwrap(),
        weights: space.weights("weights", &to_small, |_| [3.0]).unwrap(),
        to_small,
    };
    let (out, spare) = (space.field("out", &big).unwrap(), space.field("spare", &small).unwrap());
    space.for_columns(&big, fickle(&AtomicUsize::new(0), escape, &arrays, &out, &spare)).unwrap();
    space.reduce(&big, &out).unwrap().max()
}

#[test]
fn a_kernel_cannot_escape_its_trace() {
    use Escape::*;
    for (mut space, layers) in
        [1, 3].into_iter().flat_map(|n| cpu_spaces(Precision::F64).into_iter().map(move |it| (it, n)))
    {
        assert_eq!(launch(&mut space, layers, None), 7.0);
        let always = [
            ReadAnotherField,
            ReadThroughOtherLinks,
            ReadAnotherSpace,
            WeighWithOtherSlots,
            WriteAnotherField,
            ReadWhatOthersWrite,
            TakeMoreScratch,
            SweepMore,
        ];
        // With one layer, a pack reads nothing from another.
        for escape in always.into_iter().chain((layers > 1).then_some(ReadFarBelow)) {
            let panic = catch_unwind(AssertUnwindSafe(|| launch(&mut space, layers, escape)))
                .expect_err(&format!("{escape:?}"));
            let message = panic.downcast_ref::<String>().unwrap();
            assert!(message.starts_with("`fickle` makes an access that its trace did not"), "{escape:?}: {message}");
        }
    }
}
