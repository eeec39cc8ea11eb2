//! Compiles each kernel for every instruction set, precision and direction of lanes, and picks one.

use super::access::Access;
use super::across::Across;
use super::along::Tile;
use super::pack::{Detected, Pack, WIDTH};
use crate::array::Array;
use crate::error::ABORT_CODES;
use crate::language::Functor;
use crate::layout::MAX_SHIFT;
use crate::precision::Precision;
use crate::trace::Trace;
use fearless_simd::{Level, f32x8, f64x8};
use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

/// The instructions that a CPU space computes with. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Instructions {
    #[display("AVX-512")]
    Avx512,
    #[display("AVX2")]
    Avx2,
    #[display("NEON")]
    Neon,
    #[display("no SIMD")]
    Scalar,
}

impl Instructions {
    /// The instruction sets that this processor has, the fastest first.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let sets = [Level::new().as_avx512().map(|_| Self::Avx512), Level::new().as_avx2().map(|_| Self::Avx2)];
        #[cfg(target_arch = "aarch64")]
        let sets = [Level::new().as_neon().map(|_| Self::Neon)];
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let sets: [Option<Self>; 0] = [];
        sets.into_iter().flatten().chain([Self::Scalar]).collect()
    }

    pub(crate) fn lanes(self) -> usize {
        if self == Self::Scalar { 1 } else { WIDTH }
    }
}

/// One thread's share of a launch.
pub struct Task<'a> {
    /// One of [`Instructions::available`].
    pub instructions: Instructions,
    pub trace: &'a Trace,
    /// The mark of the launch's read-only arrays. Written arrays have this plus one.
    pub mark: u64,
    pub wet: &'a Array,
    pub elements: Range<usize>,
    pub status: &'a [AtomicU32; ABORT_CODES],
}

impl Task<'_> {
    #[cold]
    pub(super) fn abort(&self, code: u8, offset: usize) {
        self.status[usize::from(code)].fetch_min(offset as u32, Ordering::Relaxed);
    }
}

/// What the kernel has taken of a tile's scratch memory so far.
#[derive(Default)]
pub struct Taken {
    pub profiles: Cell<usize>,
    pub totals: Cell<usize>,
}

/// A kernel's host loop. As a trait of the kernel's own type, rustc compiles it with the kernel's module, in parallel
/// with the others.
pub trait Job<Tag>: Functor<Tag> {
    #[inline(always)]
    fn tiles<V: Pack>(&self, task: &Task) {
        let access = Access { task, is_checked: !Self::IS_PURE };
        let (stride, profiles, totals) = (task.trace.shape.stride, task.trace.profiles.len(), task.trace.totals);
        // The gap after each column takes shifted reads, and spreads the columns over the cache's sets.
        let pitch = stride.next_multiple_of(V::LEN) + MAX_SHIFT;
        let mut scratch = vec![V::constant(0.0); totals + MAX_SHIFT + profiles * pitch];
        let totals_at = scratch.as_mut_ptr();
        let profiles_at = totals_at.wrapping_add(totals + MAX_SHIFT);

        if V::LEN > 1 && stride == 1 {
            for tile in task.elements.start / V::LEN..task.elements.end.div_ceil(V::LEN) {
                self.call(Across::new(access, tile * V::LEN, profiles_at, totals_at, &Taken::default()));
            }
        } else {
            let columns = if totals == 0 { 1 } else { V::LEN };
            for start in task.elements.clone().step_by(columns) {
                self.call(Tile::new(access, (start, columns), (profiles_at, pitch), totals_at, &Taken::default()));
            }
        }
    }

    #[inline(never)]
    fn scalar<V: Pack>(&self, task: &Task) {
        self.tiles::<V>(task);
    }

    #[inline(never)]
    fn vector<S: Detected, V: Pack>(&self, task: &Task) {
        S::detected().vectorize(
            #[inline(always)]
            || self.tiles::<V>(task),
        );
    }

    fn with_simd<S: Detected>(&self, task: &Task) {
        match task.trace.precision {
            Precision::F32 => self.vector::<S, f32x8<S>>(task),
            Precision::F64 => self.vector::<S, f64x8<S>>(task),
        }
    }

    fn dispatch(&self, task: &Task) {
        match (task.instructions, task.trace.precision) {
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx512, _) => self.with_simd::<fearless_simd::Avx512>(task),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx2, _) => self.with_simd::<fearless_simd::Avx2>(task),
            #[cfg(target_arch = "aarch64")]
            (Instructions::Neon, _) => self.with_simd::<fearless_simd::Neon>(task),
            (_, Precision::F32) => self.scalar::<f32>(task),
            (_, Precision::F64) => self.scalar::<f64>(task),
        }
    }
}

impl<Tag, K: Functor<Tag>> Job<Tag> for K {}
