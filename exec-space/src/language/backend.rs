//! What a back end provides. Kernels never hold one: they see it through the rest of the language.

use super::Real;
use crate::array::Array;
use std::fmt::Debug;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// One number for each of several points. Only correctly rounded operations belong here.
pub trait Lanes:
    Copy + Debug + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    fn constant(value: f64) -> Self;
    fn parameter(value: f64) -> Self;
    fn root(self) -> Self;
    fn magnitude(self) -> Self;
    fn fused(self, factor: Self, term: Self) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn less_or_equal(self, other: Self) -> Self::Mask;
    fn equal(self, other: Self) -> Self::Mask;
    fn choose(mask: Self::Mask, then: Self, otherwise: Self) -> Self;
    /// `then()` where the mask holds, and `otherwise` elsewhere. `then` is not called if no lane needs it.
    fn when(mask: Self::Mask, then: impl FnOnce() -> Self, otherwise: Self) -> Self;
}

pub type MaskOf<B> = <<B as Scratch>::Value as Lanes>::Mask;

/// Points that can reach the scratch memory of their columns.
pub trait Scratch: Copy {
    type Value: Lanes;

    fn load_profile(self, profile: usize, shift: isize) -> Self::Value;
    fn store_profile(self, profile: usize, value: Self::Value);
}

/// The points that one call of a kernel works on, and the memory around them.
///
/// Some lanes may be dry. They compute anything, and their results are dropped.
pub trait Backend: Scratch {
    type Element: Copy;
    /// A position in a list of neighbours.
    type Slot: Copy;

    fn own(self) -> Self::Element;
    /// Used by teams only, as are `layer_number` and `pick_profile`. On a device a team's work-item has one lane.
    fn element_number(self) -> Self::Value;
    fn layer_number(self) -> Self::Value;
    /// The value in the wet layer nearest to `layer` rounded down, or in the top one for NaN.
    fn pick_profile(self, profile: usize, layer: Self::Value) -> Self::Value;
    /// Whether the layer `shift` below a wet point is wet too.
    fn is_wet(self, shift: isize) -> MaskOf<Self>;
    fn is_wet_in(self, ranges: &Array, element: Self::Element, shift: isize) -> MaskOf<Self>;
    fn abort_if(self, mask: MaskOf<Self>, code: u8);

    fn load(self, array: &Array, element: Self::Element, shift: isize) -> Self::Value;
    fn load_flat(self, array: &Array, element: Self::Element) -> Self::Value;
    fn load_total(self, total: usize) -> Self::Value;
    fn store(self, array: &Array, value: Self::Value);
    /// Stores the value of the top wet layer.
    fn store_flat(self, array: &Array, value: Self::Value);

    /// Only for positions 0 and 1, for which every list has room.
    fn slot(self, position: usize) -> Self::Slot;
    fn neighbour(self, links: &Array, element: Self::Element, slot: Self::Slot) -> Self::Element;
    fn weight(self, weights: &Array, element: Self::Element, slot: Self::Slot) -> Self::Value;
    /// Only in a kernel on one layer, within a fold over its own neighbours.
    fn store_weight(self, weights: &Array, slot: Self::Slot, value: Self::Value);
    /// Calls `step` for each neighbour of `element`, in the order of the list.
    fn fold<const N: usize>(
        self,
        links: &Array,
        element: Self::Element,
        totals: &mut [Real<Self::Value>; N],
        step: impl Fn(&mut [Real<Self::Value>; N], Self::Slot),
    );
}

/// A few whole columns with fast scratch memory: a SIMD tile, or an OpenCL work-group.
pub trait Columns: Copy {
    type Value: Lanes;
    /// Independent points of the columns.
    type Layers: Backend<Value = Self::Value>;
    /// One layer of the columns.
    type Sweep: Scratch<Value = Self::Value>;

    fn new_profile(self) -> usize;
    /// Only a trace records league barriers: the kernel is split into launches at them.
    #[inline(always)]
    fn note_league_barrier(self) {}
    fn for_layers(self, body: impl Fn(Self::Layers));
    /// Keeps the last values of the carry as `N` consecutive totals, and returns the first's number.
    fn sweep<const N: usize>(
        self,
        downward: bool,
        step: impl Fn(Self::Sweep, [Real<Self::Value>; N]) -> [Real<Self::Value>; N],
    ) -> usize;
}
