//! Views: the fields that kernels read and write, and their mirrors on the host.

use crate::array::{Array, Contents, Shape};
use crate::domain::Domain;
use crate::error::Result;
use crate::opencl::Scalar;
use crate::space::{Precision, Space};
use ndarray::{Array2, ArrayView2};
use std::marker::PhantomData;
use std::ops::Range;
use std::slice::from_raw_parts;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

/// Copies between host and space go in pieces of about this many values, which stay in the cache.
const PIECE: usize = 1 << 17;

/// A value for every layer of every element of a domain. Dry points hold zero, so sums over
/// neighbours need no masks.
#[repr(C)]
pub struct Field<L, const FLAT: bool = false> {
    pub(crate) array: Array,
    location: PhantomData<fn(L)>,
}

/// One value for each element, which reads the same in every layer.
pub type Flat<L> = Field<L, true>;

/// A kernel's view of what it writes: usable at the kernel's own point only.
#[repr(transparent)]
pub struct Output<T: ?Sized>(pub(crate) T);

impl<T: ?Sized> Output<T> {
    /// A kernel's `&mut` arguments go through this. Call it to put an output in a struct or an `Option`.
    ///
    /// A shared reference will do, as the launches of a plan must share their fields. Only the field's own space can
    /// reach its values, and a launch has that to itself.
    #[inline(always)]
    pub fn new(written: &T) -> &Self {
        // SAFETY: `Output` is a transparent wrapper.
        unsafe { &*(written as *const T as *const Self) }
    }
}

impl<T> Output<[T]> {
    #[inline(always)]
    pub fn each(&self) -> &[Output<T>] {
        // SAFETY: `Output` is a transparent wrapper.
        unsafe { &*(&raw const self.0 as *const [Output<T>]) }
    }
}

impl<L> Field<L> {
    /// With `is_flat`, it has the shape of a [`Flat`].
    pub(crate) fn without_memory(name: &'static str, on: &Domain<L>, is_flat: bool) -> Self {
        let shape = if is_flat { Shape { layers: 1, stride: 1, ..on.shape } } else { on.shape };
        let (heap, contents) = (&on.ranges.storage.heap, Contents::Field { domain: on.data.id });
        Self { array: heap.array_without_memory(name, (shape, contents), Some(&on.data)), location: PhantomData }
    }

    /// A field of one layer, as kernels on any number of layers can read it.
    ///
    /// # Panics
    ///
    /// If it has more.
    pub fn flat(&self) -> &Flat<L> {
        assert!(self.layers() == 1, "`{}` has more than one layer", self.array.storage.name);
        // SAFETY: the two types have the same fields in the same order, and with one layer the same shape.
        unsafe { &*(&raw const *self).cast() }
    }
}

impl<L, const FLAT: bool> Field<L, FLAT> {
    /// The layers of `element` that hold values: one, or none in a dry column, if the field is flat.
    pub fn wet_layers(&self, element: usize) -> Range<usize> {
        self.array.wet_layers(element)
    }

    pub fn extent(&self) -> usize {
        self.array.shape.extent
    }

    pub fn layers(&self) -> usize {
        self.array.shape.layers
    }

    pub(crate) fn is_on(&self, domain: &Domain<L>) -> bool {
        self.array.contents == Contents::Field { domain: domain.data.id }
    }

    pub(crate) fn visit(&self, elements: Range<usize>, mut visit: impl FnMut(usize, &[f64])) -> Result {
        let Shape { layers, stride, .. } = self.array.shape;
        let mut values = Vec::new();
        for piece in self.pieces(elements) {
            values.resize(piece.len() * stride, 0.0);
            self.read_reals(piece.start, &mut values)?;
            piece.zip(values.chunks(stride)).for_each(|(element, column)| visit(element, &column[..layers]));
        }
        Ok(())
    }

    /// The columns from the `first` on, padding included.
    fn read_reals(&self, first: usize, values: &mut [f64]) -> Result {
        let offset = first * self.array.shape.stride;
        if self.array.storage.heap.precision == Precision::F64 {
            return self.array.read(offset, values);
        }
        let mut singles = vec![0.0_f32; values.len()];
        self.array.read(offset, &mut singles)?;
        values.iter_mut().zip(singles).for_each(|(double, single)| *double = single.into());
        Ok(())
    }

    /// What the function for its precision makes of some elements of a field in host memory, padding included.
    pub(crate) fn on_host<T>(
        &self,
        elements: Range<usize>,
        singles: impl Fn(&[f32]) -> T,
        doubles: impl Fn(&[f64]) -> T,
    ) -> T {
        let (Array { shape, storage, .. }, base) = (&self.array, self.array.host_values());
        assert!(storage.heap.device.is_none() && elements.end <= shape.extent, "these are not on the host");
        let (first, len) = (elements.start * shape.stride, elements.len() * shape.stride);
        // SAFETY: checked above, and a launch that writes the field borrows the space exclusively.
        match storage.heap.precision {
            Precision::F32 => singles(unsafe { from_raw_parts(base.cast::<f32>().add(first), len) }),
            Precision::F64 => doubles(unsafe { from_raw_parts(base.cast::<f64>().add(first), len) }),
        }
    }

    /// Consecutive ranges of elements that cover `elements`.
    pub(crate) fn pieces(&self, elements: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        pieces(self.array.shape, elements)
    }
}

/// Each is whole blocks, if the first is.
fn pieces(shape: Shape, elements: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let size = PIECE.div_ceil(shape.stride).next_multiple_of(shape.block);
    elements.clone().step_by(size).map(move |start| start..elements.end.min(start + size))
}

impl Space {
    /// A field of zeros. It takes no memory until it is used. `name` appears in generated code and errors.
    pub fn field<L, const FLAT: bool>(&self, name: &'static str, on: &Domain<L>) -> Result<Field<L, FLAT>> {
        self.assert_own(&on.ranges);
        Ok(Field { array: Field::without_memory(name, on, FLAT).array.with_memory()?, location: PhantomData })
    }

    pub(crate) fn assert_own(&self, array: &Array) {
        assert!(Arc::ptr_eq(&array.storage.heap, &self.heap), "`{}` belongs to another space", array.storage.name);
    }

    /// A field of `value(element, layer)`, which is asked for wet points only.
    pub fn field_from<L, const FLAT: bool>(
        &self,
        name: &'static str,
        on: &Domain<L>,
        value: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Result<Field<L, FLAT>> {
        let mut field = self.field(name, on)?;
        self.fill(&mut field, value)?;
        Ok(field)
    }

    /// Sets every wet point to `value(element, layer)`. In a halo that must be what the neighbour sets.
    pub fn fill<L, const FLAT: bool>(
        &self,
        field: &mut Field<L, FLAT>,
        value: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Result {
        let (field, stride) = (&*field, field.array.shape.stride);
        let piece = |elements: Range<usize>| {
            let mut values = vec![0.0; elements.len() * stride];
            for (element, column) in elements.zip(values.chunks_mut(stride)) {
                field.wet_layers(element).for_each(|layer| column[layer] = value(element, layer));
            }
            values
        };
        field.array.storage.valid_rings.store(i32::MAX, Ordering::Relaxed);
        // SAFETY: the field is borrowed exclusively.
        unsafe { self.write_reals(&field.array, field.extent(), &piece) }
    }

    /// Sets the first `extent` elements of `array` to what `piece` gives for ranges of them, on all threads.
    ///
    /// # Safety
    ///
    /// Nothing else may be reading or writing the array.
    pub(crate) unsafe fn write_pieces<T: Scalar>(
        &self,
        array: &Array,
        extent: usize,
        piece: &(dyn Fn(Range<usize>) -> Vec<T> + Sync),
    ) -> Result {
        let allocation = array.storage.allocation();
        let pieces: Vec<_> = pieces(array.shape, 0..if allocation.is_skipped { 0 } else { extent }).collect();
        allocation.commit()?;
        self.workers.try_each(pieces.len(), &|n| {
            let values = piece(pieces[n].clone());
            assert!(values.len() == pieces[n].len() * array.shape.stride, "a piece has the values of its elements");
            // SAFETY: pieces do not overlap.
            unsafe { array.write(pieces[n].start * array.shape.stride, &values) }
        })
    }

    /// [`Self::write_pieces`] in the array's precision, and as unsafe.
    pub(crate) unsafe fn write_reals(
        &self,
        array: &Array,
        extent: usize,
        piece: &(dyn Fn(Range<usize>) -> Vec<f64> + Sync),
    ) -> Result {
        let narrowed = |elements| piece(elements).into_iter().map(|value| value as f32).collect();
        match array.storage.heap.precision {
            Precision::F64 => unsafe { self.write_pieces(array, extent, piece) },
            Precision::F32 => unsafe { self.write_pieces::<f32>(array, extent, &narrowed) },
        }
    }

    /// Copies the wet points of a host mirror, by element and layer, to the field.
    ///
    /// # Panics
    ///
    /// If the shapes differ.
    pub fn deep_copy<L, const FLAT: bool>(&self, field: &mut Field<L, FLAT>, mirror: ArrayView2<f64>) -> Result {
        assert_eq!(mirror.dim(), (field.extent(), field.layers()), "a mirror has the shape of its field");
        self.fill(field, |element, layer| mirror[[element, layer]])
    }

    /// A copy of the field on the host, by element and layer. It waits for the launches before it.
    pub fn mirror<L, const FLAT: bool>(&self, field: &Field<L, FLAT>) -> Result<Array2<f64>> {
        self.assert_own(&field.array);
        let Shape { extent, layers, stride, .. } = field.array.shape;
        let mut values = vec![0.0; extent * stride];
        field.read_reals(0, &mut values)?;
        if stride > layers {
            (1..extent).for_each(|n| values.copy_within(n * stride..n * stride + layers, n * layers));
            values.truncate(extent * layers);
        }
        Ok(Array2::from_shape_vec((extent, layers), values).expect("sized above"))
    }

    /// Shows `visit` each of the `elements` in turn with all its layers, without a copy of the whole field.
    pub fn read_columns<L, const FLAT: bool>(
        &self,
        field: &Field<L, FLAT>,
        elements: Range<usize>,
        visit: impl FnMut(usize, &[f64]),
    ) -> Result {
        self.assert_own(&field.array);
        field.visit(elements, visit)
    }

    /// Like [`Self::read_columns`] on all threads, for as many elements as there are `targets`, each with its own.
    pub fn read_columns_into<L, const FLAT: bool, T: Send>(
        &self,
        field: &Field<L, FLAT>,
        mut targets: &mut [T],
        visit: impl Fn(usize, &[f64], &mut T) + Sync,
    ) -> Result {
        let pieces = field.pieces(0..targets.len());
        let pieces = Vec::from_iter(pieces.map(|piece| (Mutex::new(targets.split_off_mut(..piece.len())), piece)));
        self.assert_own(&field.array);
        field.array.storage.allocation().commit()?;
        self.workers.try_each(pieces.len(), &|n| {
            let (targets, piece) = &pieces[n];
            let targets = targets.lock().expect("each task has its own").take().expect("the pieces cover them");
            field.visit(piece.clone(), |element, column| visit(element, column, &mut targets[element - piece.start]))
        })
    }
}
