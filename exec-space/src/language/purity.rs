//! The promise that a kernel does in its run what it did in its trace.

use std::marker::PhantomData;

/// Whether the kernels of a crate are known to be pure. A crate that vouches for its own has, in its root,
///
/// ```
/// // SAFETY: no kernel reads a static, an atomic or a lock, or asks for the type of its back end.
/// const KERNEL_PURITY: exec_space::Purity = unsafe { exec_space::Purity::promised() };
/// ```
///
/// Without that, a CPU checks each access of a kernel against its trace, and panics at one that the trace did not make.
#[derive(Clone, Copy)]
pub struct Purity(bool);

impl Purity {
    pub const UNKNOWN: Self = Self(false);

    /// # Safety
    ///
    /// Every call of a kernel with the same arguments must make the same accesses. So neither the kernel nor what it calls
    /// may depend on state that changes behind a shared reference, on the outside world, or on the type of its back end.
    pub const unsafe fn promised() -> Self {
        Self(true)
    }
}

/// The [`Purity`] of the kernel `K`, which no other kernel can borrow.
pub struct PurityOf<K: ?Sized>(pub(crate) bool, PhantomData<K>);

impl<K: ?Sized> PurityOf<K> {
    pub const fn new(purity: Purity) -> Self {
        Self(purity.0, PhantomData)
    }
}

/// What [`crate::kernel`] takes unless the root of the kernel's crate has a constant of the same name.
#[doc(hidden)]
pub mod unless_promised {
    pub const KERNEL_PURITY: super::Purity = super::Purity::UNKNOWN;
}
