//! How a running kernel reaches arrays and scratch. Unless it is pure, each access is checked against its trace.

use super::job::Task;
use super::pack::Pack;
use crate::array::{Array, Storage};
use crate::device;
use crate::layout::{MAX_SHIFT, position};
use crate::trace::Trace;
use std::sync::atomic::{AtomicU64, Ordering};

const PREFETCH_BYTES: usize = 192;

/// Tags a launch's arguments with a fresh mark, or with that mark plus one if written. Returns the mark.
pub fn mark_arguments<'a>(trace: &Trace, arguments: impl Iterator<Item = &'a Storage>) -> u64 {
    static LAUNCHES: AtomicU64 = AtomicU64::new(1);
    let mark = 2 * LAUNCHES.fetch_add(1, Ordering::Relaxed);
    for (argument, storage) in trace.arguments.iter().zip(arguments) {
        storage.mark.store(mark + u64::from(argument.written), Ordering::Relaxed);
    }
    mark
}

#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub task: &'a Task<'a>,
    /// Known at compile time once inlined, so a pure kernel has no checks.
    pub is_checked: bool,
}

/// An array that the launch has as an argument.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    array: &'a Array,
    access: Access<'a>,
}

#[device]
impl<'a> Access<'a> {
    pub fn require(self, is_traced: impl FnOnce() -> bool) {
        if self.is_checked && !is_traced() {
            self.task.trace.diverged();
        }
    }
    /// The wet ranges of the launch's own domain.
    pub fn wet(self) -> Values<'a> {
        Values { array: self.task.wet, access: Self { is_checked: false, ..self } }
    }
    /// For a read, which may be of an array that the launch writes only if it `is_own_point`.
    pub fn input(self, array: &'a Array, is_own_point: impl FnOnce() -> bool) -> Values<'a> {
        self.require(|| {
            let mark = array.storage.mark.load(Ordering::Relaxed);
            mark == self.task.mark || mark == self.task.mark + 1 && is_own_point()
        });
        Values { array, access: self }
    }
    /// For a read at any element.
    pub fn gathered(self, array: &'a Array) -> Values<'a> {
        self.input(array, || false)
    }
    pub fn output(self, array: &'a Array) -> Values<'a> {
        self.require(|| array.storage.mark.load(Ordering::Relaxed) == self.task.mark + 1);
        Values { array, access: self }
    }
    pub fn shift(self, shift: isize) -> isize {
        self.require(|| shift.unsigned_abs() <= MAX_SHIFT);
        shift
    }
    pub fn profile(self, profile: usize) -> usize {
        self.require(|| profile < self.task.trace.profiles.len());
        profile
    }
    /// The `first` of `count` consecutive totals.
    pub fn totals(self, first: usize, count: usize) -> usize {
        self.require(|| first + count <= self.task.trace.totals);
        first
    }
}

// SAFETY, here and in the two back ends: see the parent module.
#[device]
impl Values<'_> {
    /// The array's guard values keep a whole pack from `offset` in bounds, even if it is shifted.
    pub fn pointer<T>(self, offset: usize) -> *mut T {
        self.access.require(|| offset < self.array.shape.padded() * self.array.shape.stride);
        self.array.base.get().cast::<T>().wrapping_add(offset)
    }
    pub fn get<T>(self, offset: usize) -> T {
        unsafe { self.pointer::<T>(offset).read() }
    }
    /// The offset of one slot of an element's list, which is stored in blocks of `block` elements.
    pub fn slot(self, block: usize, element: usize, slot: usize) -> usize {
        self.access.require(|| slot < self.array.shape.stride);
        position(block, self.array.shape.stride, element, slot)
    }
    pub fn entry<T>(self, block: usize, element: usize, slot: usize) -> T {
        self.get(self.slot(block, element, slot))
    }
    /// The first wet layer, or with `slot` 1 the layer after the last.
    pub fn bound(self, block: usize, element: usize, slot: usize) -> i32 {
        self.get(position(block, 2, element, slot))
    }
    pub fn pack<V: Pack>(self, offset: usize, shift: isize) -> V {
        unsafe { V::read(self.pointer::<V::Scalar>(offset).wrapping_offset(self.access.shift(shift))) }
    }
    /// Prefetches a little further down the column, or the top of the next. A kernel gathers from too many short
    /// columns at once for the hardware prefetcher.
    pub fn prefetch<V: Pack>(self, offset: usize) {
        let _ahead = self.pointer::<V::Scalar>(offset).cast::<i8>().wrapping_add(PREFETCH_BYTES);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch may name any address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_ahead)
        };
    }
    pub fn set_pack<V: Pack>(self, offset: usize, value: V) {
        unsafe { value.write(self.pointer(offset)) }
    }
}
