//! The symbolic back end, which describes each step of a kernel to a recorder. One recorder keeps the steps as a trace,
//! and another hashes them into a signature.
//!
//! Only arithmetic is inlined into kernels, which keeps their symbolic copies quick to compile.

use super::node::{Address, Block, Item, Node, Operator, ScratchAddress};
use crate::array::Array;
use crate::device;
use crate::language::{Backend, Columns, Lanes, Real, Scratch};
use crate::layout::Contents;
use std::cell::RefCell;
use std::fmt::Debug;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};
use std::thread::LocalKey;

/// What stands for a value. Arithmetic is given no recorder, so any state that it needs is its thread's.
pub trait Operand: Copy + Debug + Eq {
    const OWN: Self;

    fn constant(value: f64) -> Self;
    fn parameter(value: f64) -> Self;
    fn apply(operator: Operator, operands: [Self; 3]) -> Self;
    fn when(mask: Self, then: impl FnOnce() -> Self, otherwise: Self) -> Self;
}

pub trait Recorder: Copy {
    type Operand: Operand;

    /// The number by which addresses name `array`. Arrays are numbered as they are first met.
    fn argument(self, array: &Array) -> usize;
    fn record(self, node: Node<Self::Operand>) -> Self::Operand;
    fn new_profile(self) -> usize;
    /// The first of `count` consecutive totals.
    fn new_totals(self, count: usize) -> usize;
    fn note_league_barrier(self) {}
}

/// Lends `state` to this thread while a kernel is recorded.
pub fn lend<T>(key: &'static LocalKey<RefCell<Option<T>>>, state: T, record: impl FnOnce()) -> T {
    struct ClearOnPanic<T: 'static>(&'static LocalKey<RefCell<Option<T>>>);
    impl<T> Drop for ClearOnPanic<T> {
        fn drop(&mut self) {
            self.0.take();
        }
    }
    let (outer, _clear) = (key.replace(Some(state)), ClearOnPanic(key));
    assert!(outer.is_none(), "a kernel cannot launch another");
    record();
    key.take().expect("set above")
}

#[derive(Clone, Copy, Debug)]
pub struct Expression<S>(S);

/// A method of the operands that applies an [`Operator`] to them.
macro_rules! apply {
    ($Operator:ident: $method:ident($($operand:ident),*)) => {
        #[inline(always)]
        fn $method(self $(, $operand: Self)*) -> Self {
            let [a, b, c, ..] = [self.0, $($operand.0,)* self.0, self.0];
            Self(S::apply(Operator::$Operator, [a, b, c]))
        }
    };
}

macro_rules! operators {
    ($($Trait:ident $Operator:ident: $method:ident $operands:tt,)*) => {$(
        impl<S: Operand> $Trait for Expression<S> {
            type Output = Self;
            apply!($Operator: $method $operands);
        }
    )*};
}
operators! {
    Add Add: add(term), Sub Subtract: sub(term), Mul Multiply: mul(factor), Div Divide: div(divisor), Neg Negate: neg(),
    BitAnd And: bitand(other), BitOr Or: bitor(other), Not Not: not(),
}

#[device]
impl<S: Operand> Lanes for Expression<S> {
    type Mask = Self;

    apply!(Root: root());
    apply!(Magnitude: magnitude());
    apply!(Fused: fused(factor, term));
    apply!(Less: less(other));
    apply!(LessOrEqual: less_or_equal(other));
    apply!(Equal: equal(other));

    fn constant(value: f64) -> Self {
        Self(S::constant(value))
    }
    fn parameter(value: f64) -> Self {
        Self(S::parameter(value))
    }
    fn choose(mask: Self, then: Self, otherwise: Self) -> Self {
        Self(S::apply(Operator::Select, [mask.0, then.0, otherwise.0]))
    }
    fn when(mask: Self, then: impl FnOnce() -> Self, otherwise: Self) -> Self {
        Self(S::when(mask.0, || then().0, otherwise.0))
    }
}

#[derive(Clone, Copy)]
pub struct Symbolic<R>(pub R);

type Value<R> = Expression<<R as Recorder>::Operand>;
type Values<R, const N: usize> = [Real<Value<R>>; N];
/// Takes the values of a loop and its counter, and gives the next values.
type LoopBody<'a, R, const N: usize> = &'a dyn Fn(Values<R, N>, <R as Recorder>::Operand) -> Values<R, N>;

impl<R: Recorder> Symbolic<R> {
    #[inline(never)]
    fn record(self, node: Node<R::Operand>) -> R::Operand {
        self.0.record(node)
    }

    #[inline(never)]
    fn load_item(self, array: &Array, element: R::Operand, item: Item<R::Operand>) -> Value<R> {
        Expression(self.0.record(Node::Load(Address { item, array: self.0.argument(array), element })))
    }

    #[inline(never)]
    fn store_item(self, array: &Array, item: Item<R::Operand>, value: Value<R>) {
        self.0.record(Node::Store(Address { item, array: self.0.argument(array), element: self.own() }, value.0));
    }

    /// Records `block` as a loop that starts from these `values`, and gives the last ones.
    #[inline(never)]
    fn repeat<const N: usize>(
        self,
        block: Block<R::Operand>,
        values: Values<R, N>,
        body: LoopBody<R, N>,
    ) -> Values<R, N> {
        let variables = values.map(|value| self.0.record(Node::Variable(value.0.0)));
        let read = || variables.map(|variable| Real(Expression(self.0.record(Node::Read(variable)))));
        let (counter, before) = (self.record(Node::Begin(block)), read());
        for ((variable, before), after) in variables.into_iter().zip(before).zip(body(before, counter)) {
            if before.0.0 != after.0.0 {
                self.0.record(Node::Assign { variable, value: after.0.0 });
            }
        }
        self.0.record(Node::End);
        read()
    }
}

impl<R: Recorder> Scratch for Symbolic<R> {
    type Value = Value<R>;

    fn load_profile(self, profile: usize, shift: isize) -> Value<R> {
        Expression(self.record(Node::LoadScratch(ScratchAddress::Shifted { profile, shift })))
    }
    fn store_profile(self, profile: usize, value: Value<R>) {
        self.record(Node::StoreScratch(ScratchAddress::Shifted { profile, shift: 0 }, value.0));
    }
}

impl<R: Recorder> Backend for Symbolic<R> {
    type Element = R::Operand;
    type Slot = R::Operand;

    fn own(self) -> R::Operand {
        R::Operand::OWN
    }
    fn element_number(self) -> Value<R> {
        Expression(self.record(Node::ElementNumber))
    }
    fn layer_number(self) -> Value<R> {
        Expression(self.record(Node::LayerNumber))
    }
    fn pick_profile(self, profile: usize, layer: Value<R>) -> Value<R> {
        Expression(self.record(Node::LoadScratch(ScratchAddress::Picked { profile, layer: layer.0 })))
    }
    fn is_wet(self, shift: isize) -> Value<R> {
        Expression(self.record(Node::Wet(shift)))
    }
    fn is_wet_in(self, ranges: &Array, element: R::Operand, shift: isize) -> Value<R> {
        self.load_item(ranges, element, Item::Wet(shift))
    }
    fn abort_if(self, mask: Value<R>, code: u8) {
        self.record(Node::Abort { mask: mask.0, code });
    }
    fn load(self, array: &Array, element: R::Operand, shift: isize) -> Value<R> {
        self.load_item(array, element, Item::Layer(shift))
    }
    fn load_flat(self, array: &Array, element: R::Operand) -> Value<R> {
        self.load_item(array, element, Item::Flat)
    }
    fn load_total(self, total: usize) -> Value<R> {
        Expression(self.record(Node::LoadScratch(ScratchAddress::Total(total))))
    }
    fn store(self, array: &Array, value: Value<R>) {
        self.store_item(array, Item::Layer(0), value);
    }
    fn store_flat(self, array: &Array, value: Value<R>) {
        self.store_item(array, Item::Flat, value);
    }
    fn slot(self, position: usize) -> R::Operand {
        self.record(Node::Slot(position))
    }
    fn neighbour(self, links: &Array, element: R::Operand, slot: R::Operand) -> R::Operand {
        self.load_item(links, element, Item::Neighbour(slot)).0
    }
    fn weight(self, weights: &Array, element: R::Operand, slot: R::Operand) -> Value<R> {
        self.load_item(weights, element, Item::Weight(slot))
    }
    fn store_weight(self, weights: &Array, slot: R::Operand, value: Value<R>) {
        self.store_item(weights, Item::Weight(slot), value);
    }
    fn fold<const N: usize>(
        self,
        links: &Array,
        element: R::Operand,
        totals: &mut Values<R, N>,
        step: impl Fn(&mut Values<R, N>, R::Operand),
    ) {
        let Contents::Links { rows, .. } = links.layout.contents else { unreachable!("only links have neighbours") };
        let block = Block::Neighbours { array: self.0.argument(links), element, rows };
        *totals = self.repeat(block, *totals, &|mut totals, slot| {
            step(&mut totals, slot);
            totals
        });
    }
}

impl<R: Recorder> Columns for Symbolic<R> {
    type Value = Value<R>;
    type Layers = Self;
    type Sweep = Self;

    fn new_profile(self) -> usize {
        self.0.new_profile()
    }
    fn note_league_barrier(self) {
        self.0.note_league_barrier();
    }
    fn for_layers(self, body: impl Fn(Self)) {
        self.record(Node::Begin(Block::Layers));
        body(self);
        self.record(Node::End);
    }
    fn sweep<const N: usize>(self, downward: bool, step: impl Fn(Self, Values<R, N>) -> Values<R, N>) -> usize {
        self.record(Node::Begin(Block::Columns));
        let carry = self.repeat(Block::Sweep { downward }, [Real::zero(); N], &|carry, _| step(self, carry));
        let first = self.0.new_totals(N);
        for (total, value) in (first..).zip(carry) {
            self.record(Node::StoreScratch(ScratchAddress::Total(total), value.0.0));
        }
        self.record(Node::End);
        first
    }
}
