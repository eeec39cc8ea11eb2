//! The back end that tells whether a plan does what an earlier one did, several times faster than a trace could.
//!
//! Each value is a hash of the operation and the operands that gave it, and each effect is hashed into the signature.
//! An array counts by its layout and by the order in which the plan first meets it, and a parameter by its position.
//! So two plans have the same signature if they differ only in such arrays and in the values of parameters. Any others
//! have the same by a chance of about 2⁻⁶⁴.

use super::{Operation, Plan};
use crate::array::Array;
use crate::backend::{Backend, Columns, Lanes, Scratch};
use crate::language::Real;
use crate::storage::{Heap, unique_id};
use std::cell::{Cell, RefCell};
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// What differs between plans with the same signature.
pub struct Bindings {
    pub signature: u64,
    /// Each array once. A position here is called a slot.
    pub arrays: Vec<Array>,
    /// Those of all launches in turn.
    pub parameters: Vec<f64>,
    /// For each operation, the position after its last parameter.
    pub parameter_ends: Vec<usize>,
    run: u64,
}

impl Bindings {
    pub fn slot_of(&self, array: &Array) -> Option<usize> {
        let (run, slot) = &array.storage.seen;
        (run.load(Relaxed) == self.run).then(|| slot.load(Relaxed))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hash(u64);

/// The two halves of a wide product, folded into one. The constants are digits of π.
#[inline(always)]
fn mix(tag: u8, a: u64, b: u64) -> Hash {
    let key = 0x243f_6a88_85a3_08d3_u64.wrapping_mul(2 * u64::from(tag) + 1);
    let product = u128::from(a ^ key) * u128::from(b ^ 0x1319_8a2e_0370_7345);
    Hash(product as u64 ^ (product >> 64) as u64)
}

thread_local!(static PARAMETERS: RefCell<Option<Vec<f64>>> = const { RefCell::new(None) });

fn with_parameters<T>(action: impl FnOnce(&mut Vec<f64>) -> T) -> T {
    PARAMETERS.with_borrow_mut(|parameters| action(parameters.as_mut().expect("a value outlived its launch")))
}

struct Notes<'a> {
    heap: &'a Arc<Heap>,
    run: u64,
    signature: Cell<u64>,
    arrays: RefCell<Vec<Array>>,
    /// Of the present launch.
    profiles: Cell<usize>,
    totals: Cell<usize>,
}

#[derive(Clone, Copy)]
pub struct Signer<'a>(&'a Notes<'a>);

impl Plan<'_> {
    pub(super) fn sign(&self, heap: &Arc<Heap>) -> Bindings {
        struct ClearOnPanic;
        impl Drop for ClearOnPanic {
            fn drop(&mut self) {
                PARAMETERS.take();
            }
        }
        let outer = PARAMETERS.replace(Some(Vec::new()));
        let _clear = ClearOnPanic;
        assert!(outer.is_none(), "a kernel cannot launch another");
        let (signature, profiles, totals) = Default::default();
        let notes =
            Notes { heap, run: unique_id(), signature, arrays: Vec::with_capacity(32).into(), profiles, totals };
        let signer = Signer(&notes);
        let sign = |operation| {
            signer.operation(operation);
            with_parameters(|parameters| parameters.len())
        };
        let parameter_ends = Vec::from_iter(self.operations.iter().map(sign));
        parameter_ends.iter().for_each(|&end| signer.note(0, end as u64));
        let mut bindings = Bindings {
            signature: 0,
            arrays: notes.arrays.take(),
            parameters: PARAMETERS.take().expect("set above"),
            parameter_ends,
            run: notes.run,
        };
        for scratch in self.scratch.borrow().iter() {
            signer.note(1, bindings.slot_of(scratch).map_or(u64::MAX, |slot| slot as u64));
        }
        bindings.signature = notes.signature.get();
        bindings
    }
}

impl Signer<'_> {
    #[inline(always)]
    fn note(self, tag: u8, value: u64) {
        self.0.signature.set(mix(tag, self.0.signature.get(), value).0);
    }

    fn operation(self, operation: &Operation) {
        match operation {
            Operation::Launch { name, policy, teams, kernel } => {
                self.note(2, name.as_ptr().addr() as u64);
                self.note(3, self.array(&policy.domain.ranges));
                self.note(4, teams.map_or(0, |teams| 1 + teams.sub_group_width.unwrap_or(0) as u64));
                self.note(5, policy.ranges.map_or(u64::MAX, |ranges| ranges.len() as u64));
                for range in policy.ranges.unwrap_or_default() {
                    self.note(6, mix(7, range.start as u64, range.end as u64).0);
                }
                [&self.0.profiles, &self.0.totals].into_iter().for_each(|count| count.set(0));
                kernel.sign(self);
            }
            Operation::Call { reads, writes, .. } => {
                self.note(8, reads.len() as u64);
                reads.iter().chain(writes).for_each(|array| self.note(9, self.array(array)));
            }
            Operation::Swap(arrays) => arrays.iter().for_each(|array| self.note(10, self.array(array))),
        }
    }

    /// The slot of `array`.
    #[inline(never)]
    fn array(self, array: &Array) -> u64 {
        let (storage, (run, slot)) = (&array.storage, &array.storage.seen);
        assert!(Arc::ptr_eq(&storage.heap, self.0.heap), "`{}` belongs to another space", storage.name);
        if run.load(Relaxed) != self.0.run {
            let mut arrays = self.0.arrays.borrow_mut();
            run.store(self.0.run, Relaxed);
            slot.store(arrays.len(), Relaxed);
            arrays.push(array.clone());
            self.note(11, storage.layout);
            self.note(12, storage.valid_rings.load(Relaxed) as u64);
        }
        slot.load(Relaxed) as u64
    }

    /// A read of `array`. It counts even if its value is never used, since the access is made.
    #[inline(never)]
    fn access(self, tag: u8, array: &Array, element: Hash, detail: u64) -> Hash {
        let value = mix(tag, mix(13, self.array(array), detail).0, element.0);
        self.note(14, value.0);
        value
    }

    /// Something that has no array, but changes or depends on the scratch of the launch.
    #[inline(always)]
    fn effect(self, tag: u8, a: u64, b: u64) -> Hash {
        self.note(tag, mix(tag, a, b).0);
        Hash(self.0.signature.get())
    }

    /// A loop in which `step` updates `values`.
    fn repeat(self, values: &mut [Real<Hash>], step: &dyn Fn(&mut [Real<Hash>], Hash)) {
        let record = |tag, values: &mut [Real<Hash>]| {
            values.iter_mut().for_each(|value| value.0 = self.effect(tag, value.0.0, 0));
            self.effect(tag, values.len() as u64, 1)
        };
        let counter = record(15, values);
        step(values, counter);
        record(16, values);
    }
}

macro_rules! operators {
    ($($Op:ident $op:ident($($right:ident)?) $tag:literal,)*) => {$(
        impl $Op for Hash {
            type Output = Self;
            #[inline(always)]
            fn $op(self $(, $right: Self)?) -> Self {
                mix($tag, self.0, [self $(, $right)?, self][1].0)
            }
        }
    )*};
}
operators! {
    Add add(right) 20, Sub sub(right) 21, Mul mul(right) 22, Div div(right) 23, Neg neg() 24,
    BitAnd bitand(right) 25, BitOr bitor(right) 26, Not not() 27,
}

#[crate::device]
impl Lanes for Hash {
    type Mask = Self;

    fn constant(value: f64) -> Self {
        mix(28, value.to_bits(), 0)
    }
    fn parameter(value: f64) -> Self {
        mix(29, add_parameter(value), 0)
    }
    fn root(self) -> Self {
        mix(30, self.0, 0)
    }
    fn magnitude(self) -> Self {
        mix(31, self.0, 0)
    }
    fn fused(self, factor: Self, term: Self) -> Self {
        mix(32, mix(33, self.0, factor.0).0, term.0)
    }
    fn less(self, other: Self) -> Self {
        mix(34, self.0, other.0)
    }
    fn less_or_equal(self, other: Self) -> Self {
        mix(35, self.0, other.0)
    }
    fn equal(self, other: Self) -> Self {
        mix(36, self.0, other.0)
    }
    fn choose(mask: Self, then: Self, otherwise: Self) -> Self {
        mix(37, mix(38, mask.0, then.0).0, otherwise.0)
    }
    fn when(mask: Self, then: impl FnOnce() -> Self, otherwise: Self) -> Self {
        mix(39, mix(40, mask.0, then().0).0, otherwise.0)
    }
}

#[inline(never)]
fn add_parameter(value: f64) -> u64 {
    with_parameters(|parameters| {
        parameters.push(value);
        parameters.len() as u64
    })
}

impl Scratch for Signer<'_> {
    type Value = Hash;

    fn load_profile(self, profile: usize, shift: isize) -> Hash {
        self.effect(41, profile as u64, shift as u64)
    }
    fn store_profile(self, profile: usize, value: Hash) {
        self.effect(42, profile as u64, value.0);
    }
}

impl Backend for Signer<'_> {
    type Element = Hash;
    type Slot = Hash;

    fn own(self) -> Hash {
        mix(43, 0, 0)
    }
    fn element_number(self) -> Hash {
        mix(44, 0, 0)
    }
    fn layer_number(self) -> Hash {
        mix(45, 0, 0)
    }
    fn pick_profile(self, profile: usize, layer: Hash) -> Hash {
        self.effect(46, profile as u64, layer.0)
    }
    fn is_wet(self, shift: isize) -> Hash {
        mix(47, shift as u64, 0)
    }
    fn is_wet_in(self, ranges: &Array, element: Hash, shift: isize) -> Hash {
        self.access(48, ranges, element, shift as u64)
    }
    fn abort_if(self, mask: Hash, code: u8) {
        self.effect(49, mask.0, code.into());
    }
    fn load(self, array: &Array, element: Hash, shift: isize) -> Hash {
        self.access(50, array, element, shift as u64)
    }
    fn load_flat(self, array: &Array, element: Hash) -> Hash {
        self.access(51, array, element, 0)
    }
    fn load_total(self, total: usize) -> Hash {
        self.effect(52, total as u64, 0)
    }
    fn store(self, array: &Array, value: Hash) {
        self.access(53, array, value, 0);
    }
    fn store_flat(self, array: &Array, value: Hash) {
        self.access(54, array, value, 0);
    }
    fn slot(self, links: &Array, position: usize) -> Hash {
        mix(55, position as u64, links.shape.stride as u64)
    }
    fn neighbour(self, links: &Array, element: Hash, slot: Hash) -> Hash {
        self.access(56, links, element, slot.0)
    }
    fn weight(self, weights: &Array, element: Hash, slot: Hash) -> Hash {
        self.access(57, weights, element, slot.0)
    }
    fn store_weight(self, weights: &Array, slot: Hash, value: Hash) {
        self.access(58, weights, value, slot.0);
    }
    fn fold<const N: usize>(
        self,
        links: &Array,
        element: Hash,
        totals: &mut [Real<Hash>; N],
        step: impl Fn(&mut [Real<Hash>; N], Hash),
    ) {
        self.access(59, links, element, 0);
        self.repeat(totals, &|totals, slot| step(totals.try_into().expect("as many as were given"), slot));
    }
}

impl Columns for Signer<'_> {
    type Value = Hash;
    type Layers = Self;
    type Sweep = Self;

    fn new_profile(self) -> usize {
        self.note(60, 0);
        self.0.profiles.replace(self.0.profiles.get() + 1)
    }
    fn for_layers(self, body: impl Fn(Self)) {
        self.note(61, 0);
        body(self);
        self.note(62, 0);
    }
    fn sweep<const N: usize>(self, downward: bool, step: impl Fn(Self, [Real<Hash>; N]) -> [Real<Hash>; N]) -> usize {
        self.note(63, downward.into());
        self.repeat(&mut [Real::zero(); N], &|carry, _| {
            let next = step(self, (*carry).try_into().expect("as many as were given"));
            carry.copy_from_slice(&next);
        });
        self.0.totals.replace(self.0.totals.get() + N)
    }
}
