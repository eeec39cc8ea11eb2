//! The vocabulary of kernels. Nothing here reveals how many points are computed at once.
//!
//! A Rust `if` or `for` in a kernel can depend on the configuration only, because no value here
//! converts to a `bool`. Data chooses through [`Mask`], and loops through [`crate::Links`] and [`Column`].

/// `derive` would ask the location to be `Copy` as well.
macro_rules! copy_for_any_location {
    ($Bound:ident: $($Type:ident),*) => {$(
        impl<B: $Bound, L> Copy for $Type<B, L> {}
        impl<B: $Bound, L> Clone for $Type<B, L> {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}

mod backend;
mod column;
mod point;
mod purity;
mod real;
mod sort;
mod team;

pub use backend::{Backend, Columns, Lanes, Scratch};
pub use column::{Column, Level, Profile, Total};
pub use point::{At, Slot};
pub use purity::{Purity, PurityOf, unless_promised};
pub use real::{Mask, Param, Real};
pub use sort::sort_by_key;
pub use team::{Combine, LOST_TOTAL, Stage, Team};

use crate::device;
use std::marker::PhantomData;

/// Code for one point. Write it with [`crate::kernel`].
pub trait Kernel<L>: Copy + Sync {
    const NAME: &'static str;
    const PURITY: PurityOf<Self> = PurityOf::new(Purity::UNKNOWN);
    fn run<V: Lanes, B: Backend<Value = V>>(&self, point: At<B, L>);
}

/// Code for one team. Write it with [`crate::kernel`].
pub trait TeamKernel<L>: Copy + Sync {
    const NAME: &'static str;
    const PURITY: PurityOf<Self> = PurityOf::new(Purity::UNKNOWN);
    fn run<V: Lanes, B: Columns<Value = V>>(&self, team: Team<B, L>);
}

/// Code for one column. Write it with [`crate::kernel`].
pub trait ColumnKernel<L>: Copy + Sync {
    const NAME: &'static str;
    const PURITY: PurityOf<Self> = PurityOf::new(Purity::UNKNOWN);
    fn run<V: Lanes, B: Columns<Value = V>>(&self, column: Column<B, L>);
}

/// A kernel of any of the three kinds, as the back ends call it. The `Tag` tells which, and on what elements.
pub trait Functor<Tag>: Copy + Sync {
    const NAME: &'static str;
    const IS_PURE: bool;
    fn call<B: Columns>(&self, columns: B);
}

pub struct OnPoints<L>(PhantomData<L>);
pub struct OnColumns<L>(PhantomData<L>);
pub struct OnTeams<L>(PhantomData<L>);

#[device]
impl<L, K: Kernel<L>> Functor<OnPoints<L>> for K {
    const NAME: &'static str = <K as Kernel<L>>::NAME;
    const IS_PURE: bool = K::PURITY.0;

    fn call<B: Columns>(&self, columns: B) {
        columns.for_layers(|point| self.run(At::new(point)));
    }
}

#[device]
impl<L, K: ColumnKernel<L>> Functor<OnColumns<L>> for K {
    const NAME: &'static str = <K as ColumnKernel<L>>::NAME;
    const IS_PURE: bool = K::PURITY.0;

    fn call<B: Columns>(&self, columns: B) {
        self.run(Column(columns, PhantomData));
    }
}
