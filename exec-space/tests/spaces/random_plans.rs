//! Random plans of random kernels give the same bits on one rank and on three, launch by launch or as a whole, the first
//! time and replayed.
//!
//! The mesh is a ring of nodes with a link between each two. The ranks are threads, and their messages go by channels.

use crate::noise;
use exec_space::*;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

enum Point {}

/// Each rank owns this many nodes, and as many links.
const OWNED: usize = 14;
const RANKS: usize = 3;
const COUNT: usize = OWNED * RANKS;
const INNERMOST: i32 = -4;
/// The lasting fields of each kind.
const STATE: usize = 3;

struct Channels {
    to: Vec<Sender<Vec<u8>>>,
    from: Vec<Mutex<Receiver<Vec<u8>>>>,
}

impl Transport for Channels {
    fn send(&self, messages: Vec<(usize, &[u8])>, meanwhile: &mut dyn FnMut() -> Result) -> Result {
        messages.into_iter().for_each(|(rank, bytes)| self.to[rank].send(bytes.into()).unwrap());
        meanwhile()
    }

    fn receive(&self, messages: Vec<(usize, &mut [u8])>, meanwhile: &mut dyn FnMut() -> Result) -> Result {
        meanwhile()?;
        for (rank, bytes) in messages {
            bytes.copy_from_slice(&self.from[rank].lock().unwrap().recv().unwrap());
        }
        Ok(())
    }
}

fn connect() -> Vec<Channels> {
    let mut ranks = Vec::from_iter((0..RANKS).map(|_| Channels { to: Vec::new(), from: Vec::new() }));
    for (from, to) in (0..RANKS * RANKS).map(|pair| (pair / RANKS, pair % RANKS)) {
        let (sender, receiver) = channel();
        ranks[from].to.push(sender);
        ranks[to].from.push(receiver.into());
    }
    ranks
}

/// The ring of a node, or of the link from it to the next. A link is in the lower ring of its two nodes.
fn ring(rank: usize, kind: usize, global: usize) -> i32 {
    let of_node = |node: usize| {
        let place = ((node + COUNT - rank * OWNED) % COUNT) as i32;
        let (last, count) = (OWNED as i32 - 1, COUNT as i32);
        if place <= last { (-place).max(place - last).max(INNERMOST) } else { (place - last).min(count - place) }
    };
    of_node(global).min(of_node((global + kind) % COUNT))
}

/// The nodes and the links that one rank has.
struct Mesh {
    /// By kind, the global number of each element.
    globals: [Vec<usize>; 2],
    domains: [Domain<Point>; 2],
    /// By kind: to the two of the other kind beside an element, and to those of its own kind up to two places away.
    across: [Links<Point, Point>; 2],
    along: [[Links<Point, Point>; 2]; 2],
}

impl Mesh {
    /// The whole mesh, or with its channels a rank's part with `depth` rings of nodes.
    fn new(space: &Space, layers: usize, part: Option<(usize, Channels)>, depth: i32) -> Self {
        let part = part.map(|(rank, channels)| (rank, Arc::new(channels)));
        let held = |rank: usize, kind: usize| {
            let mut globals = Vec::from_iter((0..COUNT).filter(|&global| ring(rank, kind, global) <= depth));
            globals.sort_by_key(|&global| ring(rank, kind, global));
            globals
        };
        let globals = [0, 1].map(|kind| part.as_ref().map_or_else(|| (0..COUNT).collect(), |part| held(part.0, kind)));
        let local = |kind: usize, global: usize| globals[kind].iter().position(|&other| other == global % COUNT);
        let halo = |kind: usize| {
            let (rank, channels) = part.clone()?;
            let depth = depth - kind as i32;
            let wanted = |by: usize, from: usize| {
                let is_wanted = move |&global: &usize| (1..=depth).contains(&ring(by, kind, global));
                (from * OWNED..(from + 1) * OWNED).filter(is_wanted)
            };
            let neighbour = |other: usize| Neighbour {
                rank: other,
                sent: wanted(other, rank).map(|it| (local(kind, it).unwrap(), ring(other, kind, it))).collect(),
                received: wanted(rank, other).map(|it| local(kind, it).unwrap()).collect(),
            };
            let end = |last: i32| globals[kind].partition_point(|&global| ring(rank, kind, global) <= last);
            Some(Arc::new(Halo {
                innermost: INNERMOST,
                ring_ends: (INNERMOST..=depth).map(end).collect(),
                neighbours: (0..RANKS).filter(|&other| other != rank).map(neighbour).collect(),
                transport: channels,
            }))
        };
        let domains = [0, 1].map(|kind| {
            let wet = |&global: &usize| if global % 11 == 4 { 0..0 } else { 0..1 + (global + kind) % layers };
            space.domain_with_halo("points", layers, globals[kind].iter().map(wet), halo(kind)).unwrap()
        });
        let links = |from: usize, to: usize, offsets: &[usize], width: u8| {
            let row = |n: usize| offsets.iter().map(|offset| local(to, globals[from][n] + offset)).collect::<Vec<_>>();
            space.links("links", (&domains[from], &domains[to]), row).unwrap().with_width(width)
        };
        let across = [links(0, 1, &[COUNT - 1, 0], 0), links(1, 0, &[0, 1], 1)];
        let along =
            [0, 1].map(|kind| [links(kind, kind, &[COUNT - 1, 1], 1), links(kind, kind, &[COUNT - 2, 1, 2], 2)]);
        Self { globals, domains, across, along }
    }
}

/// A read of a field through a chain of at most two lists.
#[derive(Clone, Copy)]
struct Term<'a> {
    field: &'a Field<Point>,
    chain: [Option<&'a Links<Point, Point>>; 2],
}

#[device]
fn gather(n: At<Point>, links: Option<&Links<Point, Point>>, value: impl Fn(At<Point>) -> Real) -> Real {
    let Some(links) = links else { return value(n) };
    let mut sum = [Real::zero()];
    // The order of the neighbours counts.
    links.fold(n, &mut sum, |[sum], slot| *sum = 0.375 * *sum + 0.5 * value(links.at(slot)));
    sum[0]
}

#[kernel]
fn combine(n: At<Point>, terms: &[Term<'_>], is_added: bool, time: Param, outputs: &[&Output<Field<Point>>]) {
    let mut sum = Real::from(time);
    for &Term { field, chain } in terms {
        sum = 0.75 * sum + gather(n, chain[0], |n| gather(n, chain[1], |n| field.at(n)));
    }
    for output in outputs {
        sum = if is_added { 0.5 * sum + output.at(n) } else { -sum };
        output.set(n, sum);
    }
}

/// Random numbers that choose among what is possible where the operation stands.
#[derive(Clone, Debug)]
struct Choice {
    kind: usize,
    /// Below 6 a launch, and else a call or a swap.
    action: u8,
    terms: Vec<(usize, u8)>,
    /// Each is a known field, or else a new scratch field.
    outputs: Vec<Option<usize>>,
    is_added: bool,
}

fn choices() -> impl Strategy<Value = Vec<Choice>> {
    let terms = prop::collection::vec((0..100_usize, 0..6_u8), 0..4);
    let outputs = prop::collection::vec(prop::option::of(0..100_usize), 1..3);
    let choice = (0..2_usize, 0..8_u8, terms, outputs, any::<bool>());
    let choice =
        choice.prop_map(|(kind, action, terms, outputs, is_added)| Choice { kind, action, terms, outputs, is_added });
    prop::collection::vec(choice, 1..14)
}

/// Adds an operation. `known` has, by kind, the fields that hold values, and `new_field` makes another.
fn add<'a>(
    plan: &mut Plan<'a>,
    (mesh, time): (&'a Mesh, f64),
    choice: &Choice,
    known: &mut [Vec<&'a Field<Point>>; 2],
    mut new_field: impl FnMut(&Plan<'a>, usize) -> &'a Field<Point>,
) {
    let (kind, pick) = (choice.kind, |kind: usize, n: usize| known[kind][n % known[kind].len()]);
    let mut outputs =
        Vec::from_iter(choice.outputs.iter().map(|n| n.map_or_else(|| new_field(plan, kind), |n| pick(kind, n))));
    outputs.dedup_by(|a, b| std::ptr::eq(*a, *b));
    let are_known = choice.outputs.iter().all(Option::is_some);
    if let (7, true, &[one, other]) = (choice.action, are_known, &outputs[..]) {
        return plan.swap(one, other);
    }
    let term = |&(n, way): &(usize, u8)| {
        let (across, along) = ([kind, 1 - kind].map(|kind| Some(&mesh.across[kind])), &mesh.along[kind]);
        match way {
            0 => Term { field: pick(kind, n), chain: [None; 2] },
            1 | 2 => Term { field: pick(1 - kind, n), chain: [across[0], None] },
            3 => Term { field: pick(kind, n), chain: across },
            _ => Term { field: pick(kind, n), chain: [Some(&along[usize::from(way) - 4]), None] },
        }
    };
    let terms =
        choice.terms.iter().map(term).filter(|term| !outputs.iter().any(|&output| std::ptr::eq(output, term.field)));
    let (terms, written) = (plan.keep_all(terms), plan.keep_all(outputs.iter().map(|&output| Output::new(output))));
    let (domain, is_added) = (&mesh.domains[kind], choice.is_added && are_known);
    if choice.action == 6 {
        let reads = Vec::from_iter(terms.iter().map(|term| term.field as &dyn AnyField));
        let writes = Vec::from_iter(outputs.iter().map(|&output| output as &dyn AnyField));
        plan.call(&reads, &writes, move |space| {
            space.parallel_for(domain, combine(terms, is_added, Param(time), written))
        });
    } else {
        plan.parallel_for(domain, combine(terms, is_added, Param(time), written));
    }
    let new = outputs.into_iter().filter(|&output| !known[kind].iter().any(|&field| std::ptr::eq(field, output)));
    let new = Vec::from_iter(new);
    known[kind].extend(new);
}

const STEPS: u64 = 5;
/// From this step on the time stands still, so that a device can repeat its recording.
const LAST_TIME: u64 = 2;

/// The bits of the lasting fields after each step, by global number.
type Outcome = Vec<Vec<(usize, Vec<u64>)>>;

/// Each step is one plan or else, with a lasting field for every result, one for each operation.
fn simulate(space: &mut Space, mesh: &Mesh, choices: &[Choice], is_one_plan: bool) -> Outcome {
    let state = [0, 1].map(|kind| {
        let field = |n| space.field_from("x", &mesh.domains[kind], |it, k| noise(mesh.globals[kind][it] + 7 * n, k));
        Vec::from_iter((0..STATE).map(|n| field(n).unwrap()))
    });
    let spare = [0, 1]
        .map(|kind| Vec::from_iter((0..2 * choices.len()).map(|_| space.field("y", &mesh.domains[kind]).unwrap())));
    let (mut outcome, mut recording) = (Vec::new(), None);
    for step in 0..STEPS {
        let (arena, mut spare) = (Arena::default(), spare.each_ref().map(|fields| fields.iter()));
        let (mut plan, mut known) = (Plan::new(&arena), state.each_ref().map(|fields| fields.iter().collect()));
        for choice in choices {
            add(&mut plan, (mesh, step.min(LAST_TIME) as f64), choice, &mut known, |plan, kind| match is_one_plan {
                true => plan.scratch("y", &mesh.domains[kind]),
                false => spare[kind].next().unwrap(),
            });
            if !is_one_plan {
                space.run(std::mem::replace(&mut plan, Plan::new(&arena))).unwrap();
            }
        }
        if !(is_one_plan && step > LAST_TIME && recording.as_ref().is_some_and(|it| space.repeat(it).unwrap())) {
            recording = space.run_and_record(plan).unwrap();
        }
        for (kind, field) in (0..2).flat_map(|kind| state[kind].iter().map(move |field| (kind, field))) {
            let (values, halo) = (space.mirror(field).unwrap(), mesh.domains[kind].halo());
            let own = (0..values.nrows()).filter(|&n| halo.is_none_or(|halo| halo.ring_of(n) <= 0));
            outcome.push(own.map(|n| (mesh.globals[kind][n], values.row(n).map(|it| it.to_bits()).to_vec())).collect());
        }
    }
    outcome
}

/// What each rank gives, and its exchanges.
fn on_ranks(
    open: &(dyn Fn(usize) -> Space + Sync),
    shape: (usize, i32),
    choices: &[Choice],
    is_one_plan: bool,
) -> Vec<(Outcome, u64)> {
    std::thread::scope(|scope| {
        let rank = |(rank, channels)| {
            scope.spawn(move || {
                let mut space = open(rank);
                let mesh = Mesh::new(&space, shape.0, Some((rank, channels)), shape.1);
                (simulate(&mut space, &mesh, choices, is_one_plan), space.traffic().exchanges)
            })
        };
        let threads = Vec::from_iter(connect().into_iter().enumerate().map(rank));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn check(cases: u32, open: &(dyn Fn(usize) -> Space + Sync)) {
    let config =
        ProptestConfig { cases, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Default::default() };
    let outcome =
        TestRunner::new(config).run(&(choices(), prop_oneof![Just(1), Just(5)], 3..7), |(choices, layers, depth)| {
            let alone = |mut space: Space, is_one_plan| {
                let mesh = Mesh::new(&space, layers, None, 0);
                (simulate(&mut space, &mesh, &choices, is_one_plan), space.plans_scheduled())
            };
            let (expected, _) = alone(Space::serial(Precision::F64), false);
            let (planned, scheduled) = alone(open(0), true);
            prop_assert_eq!(&planned, &expected);
            // All steps but the first are replays.
            prop_assert!(scheduled <= 1 + choices.iter().filter(|choice| choice.action == 6).count() as u64);

            let [singly, together] =
                [false, true].map(|is_one_plan| on_ranks(open, (layers, depth), &choices, is_one_plan));
            for (found, _) in singly.iter().chain(&together) {
                for (own, whole) in found.iter().zip(&expected) {
                    prop_assert!(own.len() >= OWNED && own.iter().all(|column| *column == whole[column.0]));
                }
            }
            prop_assert!(together.iter().all(|rank| rank.1 == together[0].1));
            Ok(())
        });
    outcome.unwrap();
}

#[test]
fn random_plans_give_the_same_bits_on_one_rank_and_on_three() {
    check(400, &|rank| match rank {
        1 => Space::serial(Precision::F64),
        _ => Space::threads(Precision::F64, (1 + rank / 2).try_into().ok()).unwrap(),
    });
}

#[test]
fn random_plans_give_the_same_bits_with_a_device_among_the_ranks() {
    check(2, &|rank| {
        if rank == 0 { crate::opencl_spaces(Precision::F64).remove(0) } else { Space::serial(Precision::F64) }
    });
}

/// x ← S(x), twelve times over, through a stencil of width 1.
#[test]
fn one_exchange_serves_as_many_sweeps_as_the_halo_has_rings() {
    let sweep =
        |from, to| Choice { kind: 0, action: 0, terms: vec![(from, 4)], outputs: vec![Some(to)], is_added: false };
    let choices = Vec::from_iter((0..12).map(|n| sweep(n % 2, 1 - n % 2)));
    for (depth, exchanges_in_a_step) in [(3, 4), (4, 3), (6, 2)] {
        let ranks = on_ranks(&|_| Space::serial(Precision::F64), (5, depth), &choices, true);
        // The first values are right in the halo too.
        assert_eq!(ranks[0].1, STEPS * exchanges_in_a_step - 1);
    }
}

/// x ← S(S(x)) through a scratch field, with a device as the first rank.
#[test]
fn a_recording_repeats_with_its_exchanges() {
    let sweep = |from, to| Choice { kind: 0, action: 0, terms: vec![(from, 4)], outputs: vec![to], is_added: false };
    let choices = [sweep(0, None), sweep(STATE, Some(0))];
    let steps = |mut space: Space, part| {
        let mesh = Mesh::new(&space, 5, part, 3);
        let state = [(); STATE].map(|()| {
            space.field_from("x", &mesh.domains[0], |node, layer| noise(mesh.globals[0][node], layer)).unwrap()
        });
        let (mut recording, mut repeats) = (None, 0);
        for _ in 0..STEPS {
            if recording.as_ref().is_some_and(|it| space.repeat(it).unwrap()) {
                repeats += 1;
                continue;
            }
            let arena = Arena::default();
            let (mut plan, mut known) = (Plan::new(&arena), [state.iter().collect(), Vec::new()]);
            for choice in &choices {
                add(&mut plan, (&mesh, 0.0), choice, &mut known, |plan, _| plan.scratch("y", &mesh.domains[0]));
            }
            recording = space.run_and_record(plan).unwrap();
        }
        (repeats, mesh.globals[0].clone(), space.mirror(&state[0]).unwrap())
    };
    let (_, _, whole) = steps(Space::serial(Precision::F64), None);
    let (repeats, globals, own) = std::thread::scope(|scope| {
        let mut parts = connect().into_iter().enumerate();
        let first = parts.next();
        parts.for_each(|part| _ = scope.spawn(move || steps(Space::serial(Precision::F64), Some(part))));
        steps(crate::opencl_spaces(Precision::F64).remove(0), first)
    });
    // The first step finds the halo valid, and the second makes the schedule that lasts.
    assert_eq!(repeats, STEPS - 2);
    (0..OWNED).for_each(|node| assert_eq!(own.row(node), whole.row(globals[node])));
}
