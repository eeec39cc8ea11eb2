//! The recorder that tells whether a plan does what an earlier one did, several times faster than a trace could.
//!
//! A computed value is a hash of its operator and operands. Every other step is hashed into the signature, and its value
//! is the signature so far. An array counts by its layout and by the order in which the plan first meets it, and a
//! parameter by its position. So two plans have the same signature if they differ only in such arrays and in the values
//! of parameters. Any others have the same by a chance of about 2⁻⁶⁴.

use super::{Operation, Plan};
use crate::array::{Array, Storage};
use crate::memory::unique_id;
use crate::space::Space;
use crate::trace::{Node, Operand, Operator, Recorder, Symbolic, lend};
use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// What differs between plans with the same signature.
pub struct Bindings {
    pub signature: u64,
    /// Each array once. A position here is called a slot.
    pub arrays: Vec<Arc<Storage>>,
    /// The parameters of all launches, in order.
    pub parameters: Vec<f64>,
    signing: u64,
}

impl Bindings {
    /// The slot is valid only until another plan that uses the array is signed.
    pub fn slot_of(&self, array: &Storage) -> Option<usize> {
        slot_in(self.signing, array)
    }
}

#[inline(always)]
fn slot_in(signing: u64, array: &Storage) -> Option<usize> {
    (array.signed_in.load(Relaxed) == signing).then(|| array.slot.load(Relaxed))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(u64);

/// The two halves of a wide product, folded into one. The constants are digits of π.
#[inline(always)]
fn mix(tag: u8, a: u64, b: u64) -> u64 {
    let key = 0x243f_6a88_85a3_08d3_u64.wrapping_mul(2 * u64::from(tag) + 1);
    let product = u128::from(a ^ key) * u128::from(b ^ 0x1319_8a2e_0370_7345);
    product as u64 ^ (product >> 64) as u64
}

/// The tags of [`mix`], after those of the operators.
const CONSTANT: u8 = 32;
const PARAMETER: u8 = 33;
const WHEN: u8 = 34;
const WORD: u8 = 35;
const PROFILE: u8 = 36;

impl Hasher for Digest {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        self.0 = mix(WORD, self.0, u64::from_ne_bytes(word));
    }
    fn finish(&self) -> u64 {
        self.0
    }
}

thread_local!(static PARAMETERS: RefCell<Option<Vec<f64>>> = const { RefCell::new(None) });

struct Signing<'a> {
    space: &'a Space,
    id: u64,
    hash: Cell<u64>,
    arrays: RefCell<Vec<Arc<Storage>>>,
}

#[derive(Clone, Copy)]
pub struct Signer<'a>(&'a Signing<'a>);

impl Plan<'_> {
    pub(super) fn sign(&self, space: &Space) -> Bindings {
        let signing = Signing { space, id: unique_id(), hash: Cell::new(0), arrays: Vec::with_capacity(32).into() };
        let (signer, scratch) = (Signer(&signing), self.scratch.borrow());
        let sign_all = || self.operations.iter().for_each(|operation| signer.operation(operation));
        let parameters = lend(&PARAMETERS, Vec::new(), sign_all);
        signer.note((parameters.len(), scratch.len()));
        scratch.iter().for_each(|array| _ = signer.note(slot_in(signing.id, array)));
        Bindings { signature: signing.hash.get(), arrays: signing.arrays.take(), parameters, signing: signing.id }
    }
}

impl Signer<'_> {
    /// Hashes a value made of integers of up to 64 bits. Each value has its own digest, to shorten the dependency
    /// chain.
    #[inline(always)]
    fn note(self, value: impl Hash) -> Digest {
        let mut digest = Digest(0);
        value.hash(&mut digest);
        self.0.hash.set(mix(WORD, self.0.hash.get(), digest.0));
        Digest(self.0.hash.get())
    }

    fn operation(self, operation: &Operation) {
        self.note(std::mem::discriminant(operation));
        let note_all = |arrays: &[&Array]| arrays.iter().for_each(|array| _ = self.note(self.argument(array)));
        match operation {
            Operation::Launch { name, policy, teams, kernel } => {
                self.note((name.as_ptr(), self.argument(&policy.domain.ranges), teams, policy.ranges));
                kernel.sign(Symbolic(self));
            }
            Operation::Call { reads, writes, .. } => {
                self.note((reads.len(), writes.len()));
                note_all(reads);
                note_all(writes);
            }
            Operation::Swap(arrays) => note_all(arrays),
        }
    }

    #[cold]
    fn new_slot(self, array: &Array) -> usize {
        self.0.space.assert_own(array);
        let mut arrays = self.0.arrays.borrow_mut();
        array.signed_in.store(self.0.id, Relaxed);
        array.slot.store(arrays.len(), Relaxed);
        arrays.push(array.storage.clone());
        self.note((array.layout.id, array.valid_rings.load(Relaxed)));
        arrays.len() - 1
    }
}

impl Recorder for Signer<'_> {
    type Operand = Digest;

    #[inline(always)]
    fn argument(self, array: &Array) -> usize {
        slot_in(self.0.id, array).unwrap_or_else(|| self.new_slot(array))
    }
    #[inline(always)]
    fn record(self, node: Node<Digest>) -> Digest {
        self.note(node)
    }
    // Profiles and totals are numbered by the signature so far. Half of it leaves room for consecutive totals.
    fn new_profile(self) -> usize {
        self.note(PROFILE).0 as usize
    }
    fn new_totals(self, count: usize) -> usize {
        self.note(count).0 as usize / 2
    }
}

impl Operand for Digest {
    const OWN: Self = Self(0);

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self(mix(CONSTANT, value.to_bits(), 0))
    }
    #[inline(never)]
    fn parameter(value: f64) -> Self {
        PARAMETERS.with_borrow_mut(|parameters| {
            let parameters = parameters.as_mut().expect("a value outlived its launch");
            parameters.push(value);
            Self(mix(PARAMETER, parameters.len() as u64, 0))
        })
    }
    #[inline(always)]
    fn apply(operator: Operator, [a, b, c]: [Self; 3]) -> Self {
        let first_two = mix(operator as u8, a.0, b.0);
        Self(if matches!(operator, Operator::Fused | Operator::Select) { mix(WORD, first_two, c.0) } else { first_two })
    }
    #[inline(always)]
    fn when(mask: Self, then: impl FnOnce() -> Self, otherwise: Self) -> Self {
        Self(mix(WORD, mix(WHEN, mask.0, then().0), otherwise.0))
    }
}
