//! Plans: launches that are collected first and run together, so that the space knows all that each reads and writes.
//!
//! Running a plan has three parts. [`signature`] sums up what its kernels do in one number. The first time that the
//! space meets that number, it traces the kernels and works out a [`schedule`]: the halo exchanges, the rings of each
//! launch and the life of each scratch field. Then, and every later time, [`execution`] follows the schedule with the
//! plan's own arrays and parameters.

mod access;
mod execution;
mod placement;
mod schedule;
mod signature;

pub use execution::Recording;

use crate::array::Array;
use crate::domain::{Domain, RangePolicy};
use crate::engine::HostKernel;
use crate::error::Result;
use crate::language::{ColumnKernel, Functor, Kernel, OnColumns, OnPoints};
use crate::simd::{Job, Task};
use crate::space::Space;
use crate::trace::{Symbolic, Teams, Tracer};
use crate::view::Field;
use signature::Signer;
use std::cell::RefCell;
use std::marker::PhantomData;

/// Holds what a [`Plan`] borrows: its scratch fields, and the arguments of its kernels.
#[derive(Default)]
pub struct Arena {
    values: bumpalo::Bump,
    fields: typed_arena::Arena<Field<()>>,
}

/// Launches that [`Space::run`] runs as if in this order. Adding one runs nothing.
pub struct Plan<'a> {
    arena: &'a Arena,
    operations: Vec<Operation<'a>>,
    scratch: RefCell<Vec<&'a Array>>,
}

/// A field of any kind.
pub trait AnyField {
    #[doc(hidden)]
    fn array(&self) -> &Array;
}

impl<L, const FLAT: bool> AnyField for Field<L, FLAT> {
    fn array(&self) -> &Array {
        &self.array
    }
}

type HostCode<'a> = Box<dyn FnMut(&mut Space) -> Result + 'a>;

enum Operation<'a> {
    Launch { name: &'static str, policy: RangePolicy<'a, ()>, teams: Option<Teams>, kernel: &'a dyn Body },
    Call { reads: &'a [&'a Array], writes: &'a [&'a Array], code: HostCode<'a> },
    Swap([&'a Array; 2]),
}

/// A kernel with its arguments, on each back end that a plan needs.
trait Body: HostKernel {
    fn sign(&self, signer: Symbolic<Signer>);
    fn trace(&self, tracer: Symbolic<Tracer>);
}

struct Tagged<K, Tag>(K, PhantomData<fn(Tag)>);

impl<Tag, K: Functor<Tag>> Body for Tagged<K, Tag> {
    fn sign(&self, signer: Symbolic<Signer>) {
        self.0.call(signer);
    }
    fn trace(&self, tracer: Symbolic<Tracer>) {
        self.0.call(tracer);
    }
}

impl<Tag, K: Functor<Tag>> HostKernel for Tagged<K, Tag> {
    fn run(&self, task: &Task) {
        self.0.dispatch(task);
    }
}

impl<'a> Plan<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, operations: Vec::new(), scratch: RefCell::default() }
    }

    /// An empty plan in the same arena, for launches that are known before those that must precede them.
    pub fn for_later(&self) -> Self {
        Self::new(self.arena)
    }

    /// Adds all that `later` holds.
    pub fn append(&mut self, later: Self) {
        self.operations.extend(later.operations);
        self.scratch.get_mut().extend(later.scratch.into_inner());
    }

    /// A field for an intermediate result. It has a buffer only from the launch that first sets it to the last that
    /// reads it, and shares that with the other scratch fields of its domain.
    pub fn scratch<L, const FLAT: bool>(&self, name: &'static str, on: &Domain<L>) -> &'a Field<L, FLAT> {
        let array = Array::without_memory(name, on.field_layout(FLAT));
        let field = self.arena.fields.alloc(Field { array, location: PhantomData });
        self.scratch.borrow_mut().push(&field.array);
        // SAFETY: fields of all kinds have the same members in the same order, and this one has the shape of its kind.
        unsafe { &*(&raw const *field).cast() }
    }

    /// Keeps a kernel's argument for as long as the plan.
    pub fn keep<T: Copy>(&self, value: T) -> &'a T {
        self.arena.values.alloc(value)
    }

    /// Keeps a list of arguments for as long as the plan.
    pub fn keep_all<T: Copy>(&self, values: impl IntoIterator<Item = T>) -> &'a [T] {
        bumpalo::collections::Vec::from_iter_in(values, &self.arena.values).into_bump_slice()
    }

    /// Adds a launch of `kernel` at every wet point of the policy. One that neither writes nor aborts is skipped.
    pub fn parallel_for<L: 'a, K: Kernel<L> + 'a>(&mut self, policy: impl Into<RangePolicy<'a, L>>, kernel: K) {
        self.launch::<OnPoints<L>, K>(policy.into().erased(), None, kernel);
    }

    /// Adds a launch of `kernel` on every column of the policy.
    pub fn for_columns<L: 'a, K: ColumnKernel<L> + 'a>(&mut self, policy: impl Into<RangePolicy<'a, L>>, kernel: K) {
        self.launch::<OnColumns<L>, K>(policy.into().erased(), None, kernel);
    }

    pub(crate) fn launch<Tag: 'a, K: Functor<Tag> + 'a>(
        &mut self,
        policy: RangePolicy<'a, ()>,
        teams: Option<Teams>,
        kernel: K,
    ) {
        let kernel = self.arena.values.alloc(Tagged(kernel, PhantomData));
        self.operations.push(Operation::Launch { name: K::NAME, policy, teams, kernel });
    }

    /// Gives each of two fields the values of the other, without a copy.
    ///
    /// # Panics
    ///
    /// If they are not two fields of one domain.
    pub fn swap<L, const FLAT: bool>(&mut self, one: &'a Field<L, FLAT>, other: &'a Field<L, FLAT>) {
        let (one, other) = (&one.array, &other.array);
        let is_pair = one.layout.id == other.layout.id && !std::ptr::eq(one, other);
        assert!(is_pair, "`{}` and `{}` are not two fields of one domain", one.name, other.name);
        self.operations.push(Operation::Swap([one, other]));
    }

    /// Adds code for the host, such as a solver that has to look at a residual before it knows what to launch next.
    /// It may reduce fields and run other plans. It lists the scratch fields that it `reads`, and all the fields that it
    /// `writes` and the rest of this plan uses. An error ends the plan.
    pub fn call(
        &mut self,
        reads: &[&'a dyn AnyField],
        writes: &[&'a dyn AnyField],
        code: impl FnMut(&mut Space) -> Result + 'a,
    ) {
        let [reads, writes] = [reads, writes].map(|fields| self.keep_all(fields.iter().map(|&field| field.array())));
        self.operations.push(Operation::Call { reads, writes, code: Box::new(code) });
    }
}

impl Space {
    /// Runs `kernel` at every wet point of the policy, as a plan of its own.
    pub fn parallel_for<'a, L: 'a, K: Kernel<L>>(
        &mut self,
        policy: impl Into<RangePolicy<'a, L>>,
        kernel: K,
    ) -> Result {
        self.launch::<OnPoints<L>, K>(policy.into().erased(), kernel)
    }

    /// Runs `kernel` on every column of the policy, as a plan of its own.
    pub fn for_columns<'a, L: 'a, K: ColumnKernel<L>>(
        &mut self,
        policy: impl Into<RangePolicy<'a, L>>,
        kernel: K,
    ) -> Result {
        self.launch::<OnColumns<L>, K>(policy.into().erased(), kernel)
    }

    fn launch<Tag, K: Functor<Tag>>(&mut self, policy: RangePolicy<()>, kernel: K) -> Result {
        let arena = Arena::default();
        let mut plan = Plan::new(&arena);
        plan.launch(policy, None, kernel);
        self.run(plan)
    }
}
