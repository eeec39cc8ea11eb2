//! Arithmetic on symbols.

use super::tracer::{begin, end, push};
use super::{Block, Node, Operator, Symbol, with};
use crate::backend::Lanes;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

#[inline(never)]
fn apply(operator: Operator, operands: [Symbol; 3]) -> Symbol {
    with(|trace| {
        assert!(!trace.blocks.is_empty(), "`{}` computes outside `for_layers`, `down` and `up`", trace.name);
        trace.push(Node::Apply(operator, operands))
    })
}

macro_rules! operators {
    ($($Op:ident $op:ident($($right:ident)?) $operator:ident,)*) => {$(
        impl $Op for Symbol {
            type Output = Self;
            fn $op(self $(, $right: Self)?) -> Self {
                let operands = [self $(, $right)?, self];
                apply(Operator::$operator, [self, operands[1], self])
            }
        }
    )*};
}
operators! {
    Add add(right) Add, Sub sub(right) Subtract, Mul mul(right) Multiply, Div div(right) Divide, Neg neg() Negate,
    BitAnd bitand(right) And, BitOr bitor(right) Or, Not not() Not,
}

impl Lanes for Symbol {
    type Mask = Self;

    fn constant(value: f64) -> Self {
        push(Node::Constant(value.to_bits()))
    }
    #[inline(never)]
    fn parameter(_: f64) -> Self {
        with(|trace| {
            trace.parameters += 1;
            trace.push(Node::Parameter(trace.parameters as u32 - 1))
        })
    }
    fn root(self) -> Self {
        apply(Operator::Root, [self; 3])
    }
    fn magnitude(self) -> Self {
        apply(Operator::Magnitude, [self; 3])
    }
    fn fused(self, factor: Self, term: Self) -> Self {
        apply(Operator::Fused, [self, factor, term])
    }
    fn less(self, other: Self) -> Self {
        apply(Operator::Less, [self, other, self])
    }
    fn less_or_equal(self, other: Self) -> Self {
        apply(Operator::LessOrEqual, [self, other, self])
    }
    fn equal(self, other: Self) -> Self {
        apply(Operator::Equal, [self, other, self])
    }
    fn choose(mask: Self, then: Self, otherwise: Self) -> Self {
        apply(Operator::Select, [mask, then, otherwise])
    }
    fn when(mask: Self, then: impl FnOnce() -> Self, otherwise: Self) -> Self {
        let variable = push(Node::Variable(otherwise));
        begin(Block::Where(mask));
        push(Node::Assign { variable, value: then() });
        end();
        push(Node::Read(variable))
    }
}
