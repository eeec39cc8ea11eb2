//! Views: the fields, links and weights that kernels read and write.

use crate::array::Array;
use crate::layout::Contents;
use crate::memory::unique_id;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

/// A value for every layer of every element of a domain. Dry points hold zero, so sums over
/// neighbours need no masks.
#[repr(C)]
pub struct Field<L, const FLAT: bool = false> {
    pub(crate) array: Array,
    pub(crate) location: PhantomData<fn(L)>,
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
    /// A field of one layer, as kernels on any number of layers can read it.
    ///
    /// # Panics
    ///
    /// If it has more.
    pub fn flat(&self) -> &Flat<L> {
        assert!(self.layers() == 1, "`{}` has more than one layer", self.array.name);
        // SAFETY: the two types have the same fields in the same order, and with one layer the same shape.
        unsafe { &*(&raw const *self).cast() }
    }
}

impl<L, const FLAT: bool> Field<L, FLAT> {
    /// The layers of `element` that hold values: one, or none in a dry column, if the field is flat.
    pub fn wet_layers(&self, element: usize) -> Range<usize> {
        self.array.layout.wet_layers(element)
    }

    pub fn extent(&self) -> usize {
        self.array.shape.extent
    }

    pub fn layers(&self) -> usize {
        self.array.shape.layers
    }
}

/// For each `From` element, a list of `To` elements. A missing one is dry, and zero in every field.
pub struct Links<From, To> {
    pub(crate) array: Array,
    /// The length of each row, which is needed to build weights.
    pub(crate) lengths: Vec<u32>,
    pub(crate) locations: PhantomData<fn(From, To)>,
}

/// A number for each entry of some [`Links`].
pub struct Weights<From> {
    pub(crate) array: Array,
    pub(crate) location: PhantomData<fn(From)>,
}

impl<From, To> Links<From, To> {
    /// Declares the stencil's width: the most rings by which a neighbour lies further out than its element, on any rank.
    /// It is 1 otherwise. It counts only if both domains have halos.
    pub fn with_width(mut self, rings: u8) -> Self {
        let storage = Arc::get_mut(&mut self.array.storage).expect("no plan is running");
        let layout = Arc::get_mut(&mut storage.layout).expect("links have a layout of their own");
        if let Contents::Links { stencil: Some(stencil), .. } = &mut layout.contents {
            stencil.width = rings.into();
        }
        // Plans that were made with the old width are not to be replayed.
        layout.id = unique_id();
        self
    }
}
