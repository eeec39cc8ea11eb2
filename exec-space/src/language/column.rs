//! Columns: phases of independent layers, sweeps along them, and the scratch memory between the two.

use super::{At, Backend, Columns, Lanes, Real, Scratch};
use crate::device;
use std::marker::PhantomData;

/// One column of kind `L`. Work on it is a series of phases, each of which sees all that came before.
pub struct Column<B: Columns, L>(pub(crate) B, pub(crate) PhantomData<fn(L)>);

copy_for_any_location!(Columns: Column);

/// The layer that a sweep has reached. It can use profiles, but no fields.
#[derive(Clone, Copy)]
pub struct Level<S>(S);

/// Scratch values for the layers of a [`Column`], in the L1 cache, registers or OpenCL local memory.
#[derive(Clone, Copy)]
pub struct Profile(pub(super) usize);

/// What a sweep carried out of a column's last layer.
#[derive(Clone, Copy)]
pub struct Total(pub(super) usize);

#[device]
impl<B: Columns, L> Column<B, L> {
    /// Runs `body` on each wet layer, in any order.
    pub fn for_layers(self, body: impl Fn(At<B::Layers, L>)) {
        self.0.for_layers(|backend| body(At::new(backend)));
    }
    /// A new profile. Its values are arbitrary until they are set.
    pub fn profile(self) -> Profile {
        Profile(self.0.new_profile())
    }
    /// Passes `N` values down the wet layers, starting from zero.
    pub fn down<const N: usize>(
        self,
        step: impl Fn(Level<B::Sweep>, [Real<B::Value>; N]) -> [Real<B::Value>; N],
    ) -> [Total; N] {
        totals(self.0.sweep(true, |layer, carry| step(Level(layer), carry)))
    }
    /// Passes `N` values up the wet layers, starting from zero.
    pub fn up<const N: usize>(
        self,
        step: impl Fn(Level<B::Sweep>, [Real<B::Value>; N]) -> [Real<B::Value>; N],
    ) -> [Total; N] {
        totals(self.0.sweep(false, |layer, carry| step(Level(layer), carry)))
    }
}

#[device]
fn totals<const N: usize>(first: usize) -> [Total; N] {
    std::array::from_fn(|n| Total(first + n))
}

/// A place in a kernel's own column: an [`At`] or a [`Level`].
pub trait InColumn: Copy {
    type Value: Lanes;
    fn load(self, profile: usize) -> Self::Value;
    fn store(self, profile: usize, value: Self::Value);
}

#[device]
impl<B: Backend, L> InColumn for At<B, L> {
    type Value = B::Value;
    fn load(self, profile: usize) -> B::Value {
        self.column().load_profile(profile, self.shift)
    }
    fn store(self, profile: usize, value: B::Value) {
        self.owner().store_profile(profile, value);
    }
}

#[device]
impl<S: Scratch> InColumn for Level<S> {
    type Value = S::Value;
    fn load(self, profile: usize) -> S::Value {
        self.0.load_profile(profile, 0)
    }
    fn store(self, profile: usize, value: S::Value) {
        self.0.store_profile(profile, value);
    }
}

#[device]
impl Profile {
    /// Another layer than the point's own can be read only in a phase that does not set this profile.
    pub fn at<P: InColumn>(self, place: P) -> Real<P::Value> {
        Real(place.load(self.0))
    }
    pub fn set<P: InColumn>(self, place: P, value: Real<P::Value>) {
        place.store(self.0, value.0);
    }
}

#[device]
impl Total {
    pub fn at<L>(self, point: At<L>) -> Real {
        Real(point.column().load_total(self.0))
    }
}
