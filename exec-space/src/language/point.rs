//! Points, and how a kernel reaches fields and neighbours from them.

use super::{Backend, Mask, Real};
use crate::{Domain, Field, Flat, Links, Output, Weights, device};
use std::marker::PhantomData;

/// One layer of one element of kind `L`.
pub struct At<B: Backend, L> {
    backend: B,
    element: B::Element,
    pub(super) shift: isize,
    /// Known at compile time once inlined, so the assertions on it cost nothing.
    own_column: bool,
    location: PhantomData<fn(L)>,
}

/// A position in the list of neighbours of a point of kind `L`.
pub struct Slot<B: Backend, L> {
    point: At<B, L>,
    position: B::Slot,
}

copy_for_any_location!(Backend: At, Slot);

#[device]
impl<B: Backend, L> At<B, L> {
    pub(crate) fn new(backend: B) -> Self {
        At { backend, element: backend.own(), shift: 0, own_column: true, location: PhantomData }
    }
    pub(super) fn column(self) -> B {
        assert!(self.own_column, "this is known for the kernel's own column only");
        self.backend
    }
    pub(super) fn owner(self) -> B {
        assert!(self.own_column && self.shift == 0, "outputs can be used at the kernel's own point only");
        self.backend
    }

    /// The layer above. Beyond the wet layers of a column, what is read is arbitrary: see [`Self::is_wet`].
    pub fn above(self) -> Self {
        At { shift: self.shift - 1, ..self }
    }
    pub fn below(self) -> Self {
        At { shift: self.shift + 1, ..self }
    }
    /// For a point of the kernel's own column. [`Domain::contains`] answers for any point.
    pub fn is_wet(self) -> Mask<B::Value> {
        Mask(self.column().is_wet(self.shift))
    }
    pub fn is_top(self) -> Mask<B::Value> {
        !self.above().is_wet()
    }
    pub fn is_bottom(self) -> Mask<B::Value> {
        !self.below().is_wet()
    }
    /// Makes [`crate::Space::fence`] fail with `code` and this point. The launch runs to its end.
    pub fn abort_if(self, condition: Mask<B::Value>, code: u8) {
        self.owner().abort_if(condition.0, code);
    }
}

#[device]
impl<L> Domain<L> {
    /// Whether `point` is wet in this domain.
    pub fn contains(&self, point: At<L>) -> Mask {
        Mask(point.backend.is_wet_in(&self.ranges, point.element, point.shift))
    }
}

#[device]
impl<L> Field<L> {
    pub fn at(&self, point: At<L>) -> Real {
        Real(point.backend.load(&self.array, point.element, point.shift))
    }
}

#[device]
impl<L> Flat<L> {
    pub fn at(&self, point: At<L>) -> Real {
        Real(point.backend.load_flat(&self.array, point.element))
    }
}

#[device]
impl<L> Output<Field<L>> {
    pub fn at(&self, point: At<L>) -> Real {
        self.0.at(At::new(point.owner()))
    }
    pub fn set(&self, point: At<L>, value: Real) {
        point.owner().store(&self.0.array, value.0);
    }
    /// The value at any point, as of the last league barrier. The field cannot be set again before the next.
    pub fn published(&self, point: At<L>) -> Real {
        self.0.at(point)
    }
}

#[device]
impl<L> Output<Flat<L>> {
    /// Gives the element the value that its top wet layer has.
    pub fn set(&self, point: At<L>, value: Real) {
        point.owner().store_flat(&self.0.array, value.0);
    }
    /// The value of any element, as of the last league barrier. The field cannot be set again before the next.
    pub fn published(&self, point: At<L>) -> Real {
        self.0.at(point)
    }
}

#[device]
impl<L> Weights<L> {
    pub fn at(&self, slot: Slot<L>) -> Real {
        Real(slot.point.backend.weight(&self.array, slot.point.element, slot.position))
    }
}

#[device]
impl<L> Output<Weights<L>> {
    /// For a kernel on one layer, within a fold over its own neighbours.
    pub fn set(&self, slot: Slot<L>, value: Real) {
        slot.point.owner().store_weight(&self.0.array, slot.position, value.0);
    }
}

#[device]
impl<From, To> Links<From, To> {
    /// The neighbour in `slot`, which may come from other links with rows of the same lengths.
    pub fn at(&self, slot: Slot<From>) -> At<To> {
        let At { backend, element, shift, .. } = slot.point;
        let element = backend.neighbour(&self.array, element, slot.position);
        At { backend, element, shift, own_column: false, location: PhantomData }
    }

    /// The first two neighbours, such as the two sides of an edge.
    pub fn pair(&self, point: At<From>) -> [At<To>; 2] {
        let nth = |position| self.at(Slot { point, position: point.backend.slot(position) });
        [nth(0), nth(1)]
    }

    /// Lets `step` update `totals` once for each neighbour, in the order of the list.
    pub fn fold<const N: usize>(
        &self,
        point: At<From>,
        totals: &mut [Real; N],
        step: impl Fn(&mut [Real; N], Slot<From>),
    ) {
        point
            .backend
            .fold(&self.array, point.element, totals, |totals, position| step(totals, Slot { point, position }));
    }

    /// Σ weight × `value(neighbour)`, in the order of the list.
    pub fn sum(&self, point: At<From>, weights: &Weights<From>, value: impl Fn(At<To>) -> Real) -> Real {
        let mut total = [Real::zero()];
        self.fold(point, &mut total, |[total], slot| *total = weights.at(slot).mul_add(value(self.at(slot)), *total));
        total[0]
    }
}
