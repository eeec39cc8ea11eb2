//! The CPU's values: eight SIMD lanes whatever the instruction set, or one plain number.

use crate::device;
use crate::language::Lanes;
use fearless_simd::{f32x8, f64x8, mask32x8, mask64x8, prelude::*};

/// The lanes of a SIMD pack.
pub const WIDTH: usize = 8;
/// Columns of up to this many layers take half a pack. The other lanes read the next column, and store nothing.
pub const HALF_PACK: usize = WIDTH / 2;

pub trait Pack: Lanes {
    type Scalar: Copy + Default;
    const LEN: usize;

    fn broadcast(value: Self::Scalar) -> Self;
    fn build(lane: impl Fn(usize) -> Self::Scalar) -> Self;
    fn lane(self, i: usize) -> Self::Scalar;
    fn integer(value: i32) -> Self::Scalar;
    /// Rounds towards zero and saturates. NaN gives 0.
    fn index(value: Self::Scalar) -> usize;
    fn bits(mask: Self::Mask) -> u64;

    /// # Safety
    ///
    /// `LEN` values must be readable.
    #[inline(always)]
    unsafe fn read(from: *const Self::Scalar) -> Self {
        unsafe { from.cast::<Self>().read_unaligned() }
    }
    /// # Safety
    ///
    /// `LEN` values must be writable.
    #[inline(always)]
    unsafe fn write(self, to: *mut Self::Scalar) {
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }
    #[inline(always)]
    fn number(value: i32) -> Self {
        Self::broadcast(Self::integer(value))
    }
}

/// An instruction set. Its packs are named in one place only, the dispatch of a job, after detection.
pub trait Detected: Simd {
    fn detected() -> Self;
}

macro_rules! detected {
    ($($arch:literal $Level:ident),*) => {$(
        #[cfg(target_arch = $arch)]
        #[device]
        impl Detected for fearless_simd::$Level {
            fn detected() -> Self {
                // SAFETY: see the trait.
                unsafe { Self::assume_supported() }
            }
        }
    )*};
}
detected!("x86_64" Avx2, "x86_64" Avx512, "aarch64" Neon);

macro_rules! packs {
    ($($Scalar:ident $Vector:ident $Mask:ident),*) => {$(
        #[device]
        impl<S: Detected> Lanes for $Vector<S> {
            type Mask = $Mask<S>;
            fn constant(value: f64) -> Self { Self::broadcast(value as $Scalar) }
            fn parameter(value: f64) -> Self { Self::constant(value) }
            fn root(self) -> Self { self.sqrt() }
            fn magnitude(self) -> Self { self.abs() }
            fn fused(self, factor: Self, term: Self) -> Self { self.mul_add_precise(factor, term) }
            fn less(self, other: Self) -> $Mask<S> { self.simd_lt(other) }
            fn less_or_equal(self, other: Self) -> $Mask<S> { self.simd_le(other) }
            fn equal(self, other: Self) -> $Mask<S> { self.simd_eq(other) }
            fn choose(mask: $Mask<S>, then: Self, otherwise: Self) -> Self { mask.select(then, otherwise) }
            fn when(mask: $Mask<S>, then: impl FnOnce() -> Self, otherwise: Self) -> Self {
                if mask.any_true() { mask.select(then(), otherwise) } else { otherwise }
            }
        }

        #[device]
        impl<S: Detected> Pack for $Vector<S> {
            type Scalar = $Scalar;
            const LEN: usize = WIDTH;
            fn broadcast(value: $Scalar) -> Self { Self::splat(S::detected(), value) }
            fn build(f: impl Fn(usize) -> $Scalar) -> Self {
                Self::load_array(S::detected(), [f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)])
            }
            fn lane(self, i: usize) -> $Scalar { self[i] }
            fn integer(value: i32) -> $Scalar { value as $Scalar }
            fn index(value: $Scalar) -> usize { value as usize }
            fn bits(mask: $Mask<S>) -> u64 { mask.to_bitmask() }
        }

        #[device]
        impl Lanes for $Scalar {
            type Mask = bool;
            fn constant(value: f64) -> Self { value as $Scalar }
            fn parameter(value: f64) -> Self { value as $Scalar }
            fn root(self) -> Self { self.sqrt() }
            fn magnitude(self) -> Self { self.abs() }
            fn fused(self, factor: Self, term: Self) -> Self { self.mul_add(factor, term) }
            fn less(self, other: Self) -> bool { self < other }
            fn less_or_equal(self, other: Self) -> bool { self <= other }
            fn equal(self, other: Self) -> bool { self == other }
            fn choose(mask: bool, then: Self, otherwise: Self) -> Self { if mask { then } else { otherwise } }
            fn when(mask: bool, then: impl FnOnce() -> Self, otherwise: Self) -> Self {
                if mask { then() } else { otherwise }
            }
        }

        #[device]
        impl Pack for $Scalar {
            type Scalar = Self;
            const LEN: usize = 1;
            fn broadcast(value: Self) -> Self { value }
            fn build(f: impl Fn(usize) -> Self) -> Self { f(0) }
            fn lane(self, _: usize) -> Self { self }
            fn integer(value: i32) -> Self { value as $Scalar }
            fn index(value: Self) -> usize { value as usize }
            fn bits(mask: bool) -> u64 { mask.into() }
        }
    )*};
}
packs!(f32 f32x8 mask32x8, f64 f64x8 mask64x8);
