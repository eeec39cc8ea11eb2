//! The symbolic back end, with the checks that make the others safe.
//!
//! Nothing here is inlined into kernels, which keeps their symbolic copies quick to compile.

use super::{Argument, Block, LOST_TOTAL, Node, OWN, ProfileUse, Symbol, Trace, with};
use crate::array::{Array, Contents, MAX_SHIFT};
use crate::backend::{Backend, Columns, Scratch};
use crate::error::ABORT_CODES;
use crate::language::Real;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Tracer(());

/// A symbolic element or slot, with the number of elements or slots that it is one of.
type Index = (Symbol, usize);

impl Trace {
    pub(super) fn push(&mut self, node: Node) -> Symbol {
        self.nodes.push(node);
        Symbol(self.nodes.len() as u32 - 1)
    }

    /// Adds a node that changes memory.
    fn effect(&mut self, node: Node) {
        let speculative = |(_, block): &(u32, Block)| matches!(block, Block::Neighbours { .. } | Block::Where(_));
        assert!(!self.blocks.iter().any(speculative), "`{}` stores or aborts in a sum or under a mask", self.name);
        self.push(node);
    }

    /// Checks that `array` can be indexed by `element` in this launch, and makes it an argument.
    fn bind(&mut self, array: &Array, (_, extent): Index, flat: bool) -> u32 {
        let (name, shape) = (array.storage.name, array.shape);
        assert!(Arc::ptr_eq(&array.storage.heap, &self.heap), "`{name}` belongs to another space");
        assert!(shape.extent == extent, "`{name}` has {} elements, not {extent}", shape.extent);
        assert!(flat || shape.layers == self.shape.layers, "`{name}` lacks the launch's {} layers", self.shape.layers);
        let known = self.arrays.iter().position(|known| Arc::ptr_eq(&known.storage, &array.storage));
        known.unwrap_or_else(|| {
            let (parts, contents) = (array.parts, array.contents);
            self.arrays.push(array.clone());
            self.arguments.push(Argument {
                name,
                shape,
                parts,
                contents,
                read: false,
                written: false,
                gathered: false,
            });
            self.arguments.len() - 1
        }) as u32
    }

    fn input(&mut self, array: &Array, element: Index, flat: bool) -> u32 {
        let position = self.bind(array, element, flat);
        self.arguments[position as usize].read = true;
        self.arguments[position as usize].gathered |= flat || element.0 != OWN;
        position
    }

    fn output(&mut self, array: &Array, flat: bool) -> u32 {
        let own_domain = array.contents == Contents::Field { domain: self.domain };
        assert!(own_domain, "`{}` writes `{}`, which is on another domain", self.name, array.storage.name);
        let position = self.bind(array, (OWN, self.shape.extent), flat);
        self.arguments[position as usize].written = true;
        position
    }

    /// Notes a use of `profile`, and refuses one whose result would depend on the order of the layers.
    fn use_profile(&mut self, profile: usize, shift: isize, write: bool) -> u32 {
        let (phase, block) = self.blocks[0];
        let usage = self.profiles.get_mut(profile).expect("this profile belongs to another launch");
        usage.shared |= shift != 0 || block == Block::Columns;
        usage.written_in = if write { Some(phase) } else { usage.written_in };
        usage.shifted_in = if shift != 0 { Some(phase) } else { usage.shifted_in };
        let race = usage.written_in == Some(phase) && usage.shifted_in == Some(phase);
        assert!(!race, "`{}` reads another layer of a profile in the phase that sets it", self.name);
        profile as u32
    }
}

#[inline(never)]
pub(super) fn push(node: Node) -> Symbol {
    with(|trace| trace.push(node))
}

#[inline(never)]
pub(super) fn begin(block: Block) -> Symbol {
    with(|trace| {
        let phase = matches!(block, Block::Layers | Block::Columns);
        assert!(
            phase == trace.blocks.is_empty(),
            "`{}` starts a phase within another, or works outside one",
            trace.name
        );
        let symbol = trace.push(Node::Begin(block));
        trace.blocks.push((symbol.0, block));
        symbol
    })
}

#[inline(never)]
pub(super) fn end() {
    with(|trace| {
        trace.blocks.pop();
        trace.push(Node::End);
    });
}

/// Records `block` as a loop in which `step` updates `values`.
fn repeat(block: Block, values: &mut [Real<Symbol>], step: &dyn Fn(&mut [Real<Symbol>], Symbol)) {
    let variables: Vec<_> = values.iter().map(|value| push(Node::Variable(value.0))).collect();
    let read = || variables.iter().map(|&variable| Real(push(Node::Read(variable)))).collect::<Vec<_>>();
    let counter = begin(block);
    let before = read();
    values.copy_from_slice(&before);
    step(values, counter);
    for ((&variable, before), after) in variables.iter().zip(before).zip(&*values) {
        if before.0 != after.0 {
            push(Node::Assign { variable, value: after.0 });
        }
    }
    end();
    values.copy_from_slice(&read());
}

fn checked(shift: isize) -> i32 {
    assert!(shift.unsigned_abs() <= MAX_SHIFT, "a shift of {shift} layers is too far");
    shift as i32
}

impl Tracer {
    pub(super) fn start(ranges: &Array) -> Self {
        with(|trace| {
            let own = trace.push(Node::Own);
            trace.input(ranges, (own, trace.shape.extent), false);
        });
        Self(())
    }

    #[inline(never)]
    fn neighbours(links: &Array, element: Index) -> Block {
        let Contents::Links { rows, .. } = links.contents else { unreachable!("only links have neighbours") };
        Block::Neighbours { array: with(|trace| trace.input(links, element, false)), element: element.0, rows }
    }
}

/// Makes each method a call into this crate.
macro_rules! outlined {
    ($($method:item)*) => {$(#[inline(never)] $method)*};
}

impl Scratch for Tracer {
    type Value = Symbol;

    outlined! {
        fn load_profile(self, profile: usize, shift: isize) -> Symbol {
            let profile = with(|trace| trace.use_profile(profile, shift, false));
            push(Node::LoadProfile { profile, shift: checked(shift) })
        }
        fn store_profile(self, profile: usize, value: Symbol) {
            let profile = with(|trace| trace.use_profile(profile, 0, true));
            with(|trace| trace.effect(Node::StoreProfile { profile, value }));
        }
    }
}

impl Backend for Tracer {
    type Element = Index;
    type Slot = Index;

    outlined! {
        fn own(self) -> Index {
            (OWN, with(|trace| trace.shape.extent))
        }
        fn element_number(self) -> Symbol {
            push(Node::ElementNumber)
        }
        fn layer_number(self) -> Symbol {
            push(Node::LayerNumber)
        }
        fn pick_profile(self, profile: usize, layer: Symbol) -> Symbol {
            // It is as much another layer as the next one is.
            let profile = with(|trace| trace.use_profile(profile, 1, false));
            push(Node::PickProfile { profile, layer })
        }
        fn is_wet(self, shift: isize) -> Symbol {
            push(Node::Wet { shift: checked(shift) })
        }
        fn is_wet_in(self, ranges: &Array, element: Index, shift: isize) -> Symbol {
            let array = with(|trace| trace.input(ranges, element, false));
            push(Node::WetIn { array, element: element.0, shift: checked(shift) })
        }
        fn abort_if(self, mask: Symbol, code: u8) {
            assert!(usize::from(code) < ABORT_CODES, "abort codes must be below {ABORT_CODES}");
            with(|trace| {
                trace.aborts = true;
                trace.effect(Node::Abort { mask, code });
            });
        }
        fn load(self, array: &Array, element: Index, shift: isize) -> Symbol {
            let array = with(|trace| trace.input(array, element, false));
            with(|trace| trace.arguments[array as usize].gathered |= shift != 0);
            push(Node::Load { array, element: element.0, shift: checked(shift) })
        }
        fn load_flat(self, array: &Array, element: Index) -> Symbol {
            push(Node::LoadFlat { array: with(|trace| trace.input(array, element, true)), element: element.0 })
        }
        fn load_total(self, total: usize) -> Symbol {
            let known = with(|trace| total < trace.totals || total == LOST_TOTAL as usize && trace.teams.is_some());
            assert!(known, "this total belongs to another launch");
            push(Node::LoadTotal(total as u32))
        }
        fn store(self, array: &Array, value: Symbol) {
            let array = with(|trace| trace.output(array, false));
            with(|trace| trace.effect(Node::Store { array, value }));
        }
        fn store_flat(self, array: &Array, value: Symbol) {
            let array = with(|trace| trace.output(array, true));
            with(|trace| trace.effect(Node::StoreFlat { array, value }));
        }
        fn slot(self, links: &Array, position: usize) -> Index {
            let slots = links.shape.stride - 1;
            assert!(position < slots, "`{}` has too few neighbours", links.storage.name);
            (push(Node::Slot(position as u32)), slots)
        }
        fn neighbour(self, links: &Array, element: Index, (slot, slots): Index) -> Index {
            assert!(links.shape.stride == slots + 1, "`{}` has rows of another length", links.storage.name);
            let Contents::Links { target, .. } = links.contents else { unreachable!("only links have neighbours") };
            let array = with(|trace| trace.input(links, element, false));
            (push(Node::Neighbour { array, element: element.0, slot }), target)
        }
        fn weight(self, weights: &Array, element: Index, (slot, slots): Index) -> Symbol {
            assert!(weights.shape.stride == slots, "`{}` has rows of another length", weights.storage.name);
            let array = with(|trace| trace.input(weights, element, false));
            push(Node::Weight { array, element: element.0, slot })
        }
        fn store_weight(self, weights: &Array, (slot, slots): Index, value: Symbol) {
            assert!(weights.shape.stride == slots, "`{}` has rows of another length", weights.storage.name);
            with(|trace| {
                let in_fold = matches!(trace.blocks[..], [_, (own, Block::Neighbours { .. })] if own == slot.0);
                assert!(in_fold && trace.shape.layers == 1, "`{}` sets weights outside a fold on one layer", trace.name);
                let array = trace.bind(weights, (OWN, trace.shape.extent), false);
                trace.arguments[array as usize].written = true;
                trace.push(Node::StoreWeight { array, slot, value });
            });
        }
    }

    fn fold<const N: usize>(
        self,
        links: &Array,
        element: Index,
        totals: &mut [Real<Symbol>; N],
        step: impl Fn(&mut [Real<Symbol>; N], Index),
    ) {
        repeat(Self::neighbours(links, element), totals, &|totals, slot| {
            step(totals.try_into().expect("as many as were given"), (slot, links.shape.stride - 1));
        });
    }
}

impl Columns for Tracer {
    type Value = Symbol;
    type Layers = Self;
    type Sweep = Self;

    #[inline(never)]
    fn new_profile(self) -> usize {
        with(|trace| {
            assert!(trace.blocks.is_empty(), "`{}` makes a profile within a phase", trace.name);
            trace.profiles.push(ProfileUse::default());
            trace.profiles.len() - 1
        })
    }
    fn note_league_barrier(self) {
        with(|trace| trace.league_barriers += 1);
    }
    fn for_layers(self, body: impl Fn(Self)) {
        begin(Block::Layers);
        body(self);
        end();
    }
    fn sweep<const N: usize>(
        self,
        downward: bool,
        step: impl Fn(Self, [Real<Symbol>; N]) -> [Real<Symbol>; N],
    ) -> usize {
        begin(Block::Columns);
        let mut carry = [Real::zero(); N];
        repeat(Block::Sweep { downward }, &mut carry, &|carry, _| {
            let next = step(self, (*carry).try_into().expect("as many as were given"));
            carry.copy_from_slice(&next);
        });
        let first = with(|trace| trace.totals);
        with(|trace| trace.totals = first + N);
        for (total, value) in (first as u32..).zip(carry) {
            push(Node::StoreTotal { total, value: value.0 });
        }
        end();
        first
    }
}
