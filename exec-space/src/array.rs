//! The arrays behind fields, domains and links, and copies to and from them.

use crate::error::{Error, Result};
use crate::layout::{Contents, GUARD, Layout, Shape, cut};
use crate::memory::{Allocation, Heap};
use crate::precision::Precision;
use bytemuck::Pod;
use std::cell::{Cell, UnsafeCell};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// The identity of an array, which outlasts any change of the memory behind it.
pub struct Storage {
    pub name: &'static str,
    pub layout: Arc<Layout>,
    /// The last ring of its domain in which the values are valid.
    pub valid_rings: AtomicI32,
    /// Twice the number of the latest launch on a CPU that had it as an argument, and one more if that writes it.
    pub mark: AtomicU64,
    /// The latest signing that has met it, and its position among the arrays of that.
    pub signed_in: AtomicU64,
    pub slot: AtomicUsize,
    /// A scratch field has one only while it is live.
    allocation: UnsafeCell<Option<Box<Allocation>>>,
}

/// Storage as kernels see it. It repeats what they need on the host, so that they follow no pointer to find that.
#[derive(derive_more::Deref)]
pub struct Array {
    /// The first value in host memory. It means nothing on a device.
    pub(crate) base: Cell<*mut u8>,
    pub(crate) shape: Shape,
    #[deref(forward)]
    pub(crate) storage: Arc<Storage>,
}

// SAFETY: the cells and the memory behind them change only under an exclusive borrow of the array or of its space,
// and are read only under a borrow of the space.
unsafe impl Sync for Storage {}
unsafe impl Send for Array {}
unsafe impl Sync for Array {}

impl Array {
    pub fn without_memory(name: &'static str, layout: Arc<Layout>) -> Self {
        let (shape, (mark, signed_in, slot, allocation)) = (layout.shape, Default::default());
        let storage = Storage { name, layout, valid_rings: i32::MAX.into(), mark, signed_in, slot, allocation };
        Self { base: Cell::default(), shape, storage: Arc::new(storage) }
    }

    pub fn zeros(name: &'static str, layout: Arc<Layout>) -> Result<Self> {
        let padded = (layout.shape.padded() as u128, "elements");
        Error::check_size(name, padded, (i32::MAX as u64, "the most that one array can hold"))?;
        let array = Self::without_memory(name, layout);
        // SAFETY: nothing else can reach it yet.
        unsafe {
            array.replace(Some(array.layout.allocate(name)?));
            array.follow_memory();
        }
        Ok(array)
    }

    /// An array of wet ranges or of a pack list's entries, which start with the first element.
    pub fn of_ranges(name: &'static str, heap: &Arc<Heap>, shape: Shape, values: &[u32]) -> Result<Self> {
        let array = Self::zeros(name, Layout::new(heap, shape, Contents::Ranges, None))?;
        // SAFETY: nothing else can reach it yet.
        unsafe { array.write(0, values) }?;
        Ok(array)
    }

    /// Points host code at the memory that the storage now has.
    ///
    /// # Safety
    ///
    /// The array must be new, or its space be borrowed exclusively.
    pub unsafe fn follow_memory(&self) {
        self.base.set(self.host_values());
    }
}

/// Changes of the memory. Before a kernel runs on the host, each must be followed by [`Array::follow_memory`].
///
/// # Safety
///
/// The array must be new, or its space be borrowed exclusively. No reference to its allocation may be left.
impl Storage {
    unsafe fn replace(&self, allocation: Option<Box<Allocation>>) -> Option<Box<Allocation>> {
        unsafe { self.allocation.get().replace(allocation) }
    }

    /// Gives a field spare memory, or else new. Either holds zero at the dry points. It takes the oldest, so that a
    /// replayed plan finds the same again.
    pub unsafe fn acquire(&self) -> Result {
        // SAFETY: the space is borrowed exclusively, and with it the spare memory.
        let spare = unsafe { &mut *self.layout.spare.get() }.pop();
        unsafe { self.replace(Some(spare.map_or_else(|| self.layout.allocate(self.name), Ok)?)) };
        Ok(())
    }

    /// Leaves a scratch field as it was made, which is how a recording expects to find it.
    pub unsafe fn release(&self) {
        self.valid_rings.store(i32::MAX, Relaxed);
        // SAFETY: the space is borrowed exclusively, and with it the spare memory.
        let (spare, freed) = unsafe { (&mut *self.layout.spare.get(), self.replace(None).expect("it was acquired")) };
        spare.insert(spare.partition_point(|other| other.id > freed.id), freed);
    }

    /// The two must have the same layout.
    pub unsafe fn swap(&self, other: &Self) {
        unsafe { self.replace(other.replace(self.replace(None))) };
        self.valid_rings.store(other.valid_rings.swap(self.valid_rings.load(Relaxed), Relaxed), Relaxed);
    }
}

/// The values of an array. All slices of them start with an element, and include the padding.
impl Storage {
    #[inline]
    pub fn allocation(&self) -> &Allocation {
        // SAFETY: see the impl of `Sync`.
        let allocation = unsafe { &*self.allocation.get() }.as_ref();
        allocation
            .unwrap_or_else(|| panic!("the scratch field `{}` is used where its plan does not hold it", self.name))
    }

    /// The first value in the host's memory.
    pub fn host_values(&self) -> *mut u8 {
        self.allocation().buffer.host_start().wrapping_add(GUARD * self.layout.value_bytes())
    }

    /// Some elements of an array in the host's memory.
    pub fn on_host<T: Pod>(&self, elements: Range<usize>) -> &[T] {
        assert!(self.layout.heap.is_on_host, "`{}` is not on the host", self.name);
        let bytes = self.bytes_of::<T>(elements.start, elements.len() * self.layout.shape.stride);
        // SAFETY: the bytes lie within the array, and a launch that writes it borrows the space exclusively.
        bytemuck::cast_slice(unsafe { std::slice::from_raw_parts(self.host_values().add(bytes.start), bytes.len()) })
    }

    /// Where `len` values from the element `first` on would lie if the array had one part and no guards.
    fn bytes_of<T>(&self, first: usize, len: usize) -> Range<usize> {
        let (shape, size) = (self.layout.shape, self.layout.value_bytes());
        let (start, end) = (first * shape.stride, shape.padded() * shape.stride);
        assert!(size_of::<T>() == size && start + len <= end, "a copy overruns `{}`", self.name);
        start * size..(start + len) * size
    }

    /// Calls `copy` for each part that holds some of those values, with its number, their first byte in it and their
    /// number of bytes.
    fn by_parts<T>(&self, first: usize, len: usize, mut copy: impl FnMut(usize, usize, usize) -> Result) -> Result {
        if self.allocation().is_skipped {
            return Ok(());
        }
        self.allocation().commit()?;
        let part_bytes = self.layout.parts.elements * self.layout.shape.stride * size_of::<T>();
        let mut runs = cut(self.bytes_of::<T>(first, len), part_bytes);
        runs.try_for_each(|(part, run)| copy(part, GUARD * size_of::<T>() + run.start, run.len()))
    }

    /// # Safety
    ///
    /// Nothing else may be reading or writing these values.
    pub unsafe fn write<T: Pod>(&self, first: usize, values: &[T]) -> Result {
        let mut rest = bytemuck::cast_slice(values);
        // SAFETY: the bytes lie within the part, and the caller has them to itself.
        self.by_parts::<T>(first, values.len(), |part, start, len| unsafe {
            self.allocation().buffer.write(part, start, rest.split_off(..len).expect("the parts add up"))
        })
    }

    /// A dry run leaves the `values` as they are.
    fn read<T: Pod>(&self, first: usize, values: &mut [T]) -> Result {
        let (len, mut rest) = (values.len(), bytemuck::cast_slice_mut(values));
        // SAFETY: the bytes lie within the part, and a launch that writes them borrows the space exclusively.
        self.by_parts::<T>(first, len, |part, start, len| unsafe {
            self.allocation().buffer.read(part, start, rest.split_off_mut(..len).expect("the parts add up"))
        })
    }

    /// [`Self::write`] in the array's precision, and as unsafe.
    pub unsafe fn write_reals(&self, first: usize, values: &[f64]) -> Result {
        match self.layout.heap.precision {
            Precision::F64 => unsafe { self.write(first, values) },
            Precision::F32 => unsafe { self.write(first, &Vec::from_iter(values.iter().map(|&value| value as f32))) },
        }
    }

    /// Fills `values`, which must hold zeros in a dry run.
    pub fn read_reals(&self, first: usize, values: &mut [f64]) -> Result {
        if self.layout.heap.precision == Precision::F64 {
            return self.read(first, values);
        }
        let mut singles = vec![0.0_f32; values.len()];
        self.read(first, &mut singles)?;
        values.iter_mut().zip(singles).for_each(|(double, single)| *double = single.into());
        Ok(())
    }

    /// Shows `visit` each of the `elements` of a field with its layers.
    pub fn visit(&self, elements: Range<usize>, mut visit: impl FnMut(usize, &[f64])) -> Result {
        let (shape, mut values) = (self.layout.shape, Vec::new());
        for piece in shape.pieces(elements) {
            values.resize(piece.len() * shape.stride, 0.0);
            self.read_reals(piece.start, &mut values)?;
            piece
                .zip(values.chunks(shape.stride))
                .for_each(|(element, column)| visit(element, &column[..shape.layers]));
        }
        Ok(())
    }
}
