//! The recorder that makes a trace, with the checks that make the other back ends safe.

use super::node::{Address, Block, Item, Node, Operator, ScratchAddress, Symbol};
use super::symbolic::{Operand, Recorder, Symbolic, lend};
use super::{Argument, ProfileUse, Teams, Trace};
use crate::array::{Array, Storage};
use crate::domain::Domain;
use crate::error::ABORT_CODES;
use crate::language::LOST_TOTAL;
use crate::layout::{Contents, Layout, MAX_SHIFT};
use std::cell::RefCell;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Tracer(());

struct Recording {
    trace: Trace,
    /// The contents of the domain's fields, which identify the domain.
    contents: Contents,
    /// The array of each argument.
    arrays: Vec<Arc<Storage>>,
    open_blocks: Vec<(Symbol, Block)>,
}

thread_local!(static CURRENT: RefCell<Option<Recording>> = const { RefCell::new(None) });

fn with<T>(action: impl FnOnce(&mut Recording) -> T) -> T {
    CURRENT.with_borrow_mut(|recording| action(recording.as_mut().expect("a symbol outlived its trace")))
}

impl Trace {
    /// Traces a kernel. Returns the trace and the array of each argument.
    pub fn record(
        name: &'static str,
        domain: &Domain<()>,
        teams: Option<Teams>,
        kernel: &dyn Fn(Symbolic<Tracer>),
    ) -> (Self, Vec<Arc<Storage>>) {
        let Layout { shape, contents, ref heap, .. } = *domain.layout;
        let trace = Trace {
            name,
            nodes: vec![Node::Own],
            arguments: Vec::new(),
            parameters: 0,
            profiles: Vec::new(),
            totals: 0,
            aborts: false,
            league_barriers: 0,
            teams,
            shape,
            is_all_wet: domain.is_all_wet,
            precision: heap.precision,
        };
        let recording = Recording { trace, contents, arrays: Vec::new(), open_blocks: Vec::new() };
        let Recording { mut trace, arrays, .. } = lend(&CURRENT, recording, || {
            Tracer(()).argument(&domain.ranges);
            kernel(Symbolic(Tracer(())));
        });
        if let Some(argument) = trace.arguments.iter().find(|argument| argument.written && argument.gathered) {
            panic!("`{name}` sets `{}` and reads other points of it with no league barrier between", argument.name);
        }
        trace.arguments[0].read = true;
        trace.nodes.shrink_to_fit();
        (trace, arrays)
    }
}

impl Recording {
    fn push(&mut self, node: Node) -> Symbol {
        let (name, symbol) = (self.trace.name, Symbol(self.trace.nodes.len() as u32));
        match node {
            Node::Apply(..) => {
                assert!(!self.open_blocks.is_empty(), "`{name}` computes outside `for_layers`, `down` and `up`");
            }
            Node::Wet(shift) => check_shift(shift),
            Node::Load(address) => self.load(address),
            Node::Store(address, _) => self.store(address),
            Node::LoadScratch(address) => self.use_scratch(address, false),
            Node::StoreScratch(address, _) => {
                self.use_scratch(address, true);
                self.check_unconditional();
            }
            Node::Abort { code, .. } => {
                assert!(usize::from(code) < ABORT_CODES, "abort codes must be below {ABORT_CODES}");
                self.check_unconditional();
                self.trace.aborts = true;
            }
            Node::Begin(block) => {
                let is_phase = matches!(block, Block::Layers | Block::Columns);
                assert!(
                    is_phase == self.open_blocks.is_empty(),
                    "`{name}` starts a phase within another, or works outside one"
                );
                if let Block::Neighbours { array, element, .. } = block {
                    self.load(Address { item: Item::Layer(0), array, element });
                }
                self.open_blocks.push((symbol, block));
            }
            Node::End => drop(self.open_blocks.pop()),
            _ => {}
        }
        self.trace.nodes.push(node);
        symbol
    }

    /// Panics if a store or an abort is inside a loop over neighbours or under a mask.
    fn check_unconditional(&self) {
        let speculative = |(_, block): &(Symbol, Block)| matches!(block, Block::Neighbours { .. } | Block::Where(_));
        let is_conditional = self.open_blocks.iter().any(speculative);
        assert!(!is_conditional, "`{}` stores or aborts in a sum or under a mask", self.trace.name);
    }

    /// Checks that the address lies within its array, at every point of the launch.
    fn check_bounds(&self, Address { item, array, element }: Address) {
        let Trace { arguments, nodes, shape: own, .. } = &self.trace;
        let Argument { name, shape, .. } = arguments[array];
        let extent = match nodes[element.0 as usize] {
            Node::Load(Address { array: links, .. })
                if let Contents::Links { target, .. } = arguments[links].contents =>
            {
                target
            }
            _ => own.extent,
        };
        assert!(shape.extent == extent, "`{name}` has {} elements, not {extent}", shape.extent);
        assert!(item == Item::Flat || shape.layers == own.layers, "`{name}` lacks the launch's {} layers", own.layers);
        // A row of links has its length before its slots.
        let check_slot = |slot: Symbol, stride_of_links| {
            if let Node::Begin(Block::Neighbours { array: links, .. }) = nodes[slot.0 as usize] {
                assert!(arguments[links].shape.stride == stride_of_links, "`{name}` has rows of another length");
            }
        };
        match item {
            Item::Layer(shift) | Item::Wet(shift) => check_shift(shift),
            Item::Neighbour(slot) => check_slot(slot, shape.stride),
            Item::Weight(slot) => check_slot(slot, shape.stride + 1),
            Item::Flat => {}
        }
    }

    fn load(&mut self, address: Address) {
        self.check_bounds(address);
        let argument = &mut self.trace.arguments[address.array];
        argument.read = true;
        argument.gathered |=
            address.element != Symbol::OWN || !matches!(address.item, Item::Layer(0) | Item::Weight(_));
    }

    fn store(&mut self, address: Address) {
        let (name, Argument { name: output, contents, .. }) = (self.trace.name, self.trace.arguments[address.array]);
        if let Item::Weight(slot) = address.item {
            let in_fold = matches!(self.open_blocks[..], [_, (own, Block::Neighbours { .. })] if own == slot);
            assert!(in_fold && self.trace.shape.layers == 1, "`{name}` sets weights outside a fold on one layer");
        } else {
            assert!(contents == self.contents, "`{name}` writes `{output}`, which is on another domain");
            self.check_unconditional();
        }
        self.check_bounds(address);
        self.trace.arguments[address.array].written = true;
    }

    /// Notes a use of scratch, and refuses one whose result would depend on the order of the layers.
    fn use_scratch(&mut self, address: ScratchAddress, is_write: bool) {
        let (profile, shift) = match address {
            ScratchAddress::Shifted { profile, shift } => (profile, shift),
            // A picked layer may be any layer, so it counts as a shifted access.
            ScratchAddress::Picked { profile, .. } => (profile, 1),
            ScratchAddress::Total(total) => {
                let is_known = total < self.trace.totals || total == LOST_TOTAL && self.trace.teams.is_some();
                return assert!(is_known, "this total belongs to another launch");
            }
        };
        check_shift(shift);
        let (phase, block) = self.open_blocks[0];
        let usage = self.trace.profiles.get_mut(profile).expect("this profile belongs to another launch");
        usage.shared |= shift != 0 || block == Block::Columns;
        usage.written_in = if is_write { Some(phase) } else { usage.written_in };
        usage.shifted_in = if shift != 0 { Some(phase) } else { usage.shifted_in };
        let race = usage.written_in == Some(phase) && usage.shifted_in == Some(phase);
        assert!(!race, "`{}` reads another layer of a profile in the phase that sets it", self.trace.name);
    }
}

fn check_shift(shift: isize) {
    assert!(shift.unsigned_abs() <= MAX_SHIFT, "a shift of {shift} layers is too far");
}

impl Recorder for Tracer {
    type Operand = Symbol;

    fn argument(self, array: &Array) -> usize {
        let (name, &Layout { shape, parts, contents, .. }) = (array.name, &*array.layout);
        let unused = Argument { name, shape, parts, contents, read: false, written: false, gathered: false };
        with(|Recording { trace, arrays, .. }| {
            arrays.iter().position(|known| Arc::ptr_eq(known, &array.storage)).unwrap_or_else(|| {
                trace.arguments.push(unused);
                arrays.push(array.storage.clone());
                arrays.len() - 1
            })
        })
    }
    #[inline(never)]
    fn record(self, node: Node) -> Symbol {
        with(|recording| recording.push(node))
    }
    fn new_profile(self) -> usize {
        with(|Recording { trace, open_blocks, .. }| {
            assert!(open_blocks.is_empty(), "`{}` makes a profile within a phase", trace.name);
            trace.profiles.push(ProfileUse::default());
            trace.profiles.len() - 1
        })
    }
    fn new_totals(self, count: usize) -> usize {
        with(|Recording { trace, .. }| {
            trace.totals += count;
            trace.totals - count
        })
    }
    fn note_league_barrier(self) {
        with(|recording| recording.trace.league_barriers += 1);
    }
}

impl Operand for Symbol {
    /// The first node of every trace.
    const OWN: Self = Self(0);

    #[inline(never)]
    fn constant(value: f64) -> Self {
        Tracer(()).record(Node::Constant(value.to_bits()))
    }
    #[inline(never)]
    fn parameter(_: f64) -> Self {
        with(|recording| {
            recording.trace.parameters += 1;
            recording.push(Node::Parameter(recording.trace.parameters - 1))
        })
    }
    #[inline(never)]
    fn apply(operator: Operator, operands: [Self; 3]) -> Self {
        Tracer(()).record(Node::Apply(operator, operands))
    }
    fn when(mask: Self, then: impl FnOnce() -> Self, otherwise: Self) -> Self {
        let push = |node| Tracer(()).record(node);
        let variable = push(Node::Variable(otherwise));
        push(Node::Begin(Block::Where(mask)));
        push(Node::Assign { variable, value: then() });
        push(Node::End);
        push(Node::Read(variable))
    }
}
