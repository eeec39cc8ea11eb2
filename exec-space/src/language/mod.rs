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

mod column;
mod point;
mod purity;
mod real;
mod sort;
mod team;

pub use column::{Column, Level, Profile, Total};
pub use point::{At, Slot};
pub use purity::{Purity, PurityOf, unless_promised};
pub use real::{Mask, Param, Real};
pub use sort::sort_by_key;
pub(crate) use team::Stage;
pub use team::{Combine, Team};

use crate::backend::{Backend, Columns, Lanes};

/// Code for one point. Write it with [`crate::kernel`].
pub trait Kernel<L>: Sync {
    const NAME: &'static str;
    const PURITY: PurityOf<Self> = PurityOf::new(Purity::UNKNOWN);
    fn run<V: Lanes, B: Backend<Value = V>>(&self, point: At<B, L>);
}

/// Code for one team. Write it with [`crate::kernel`].
pub trait TeamKernel<L>: Sync {
    const NAME: &'static str;
    const PURITY: PurityOf<Self> = PurityOf::new(Purity::UNKNOWN);
    fn run<V: Lanes, B: Columns<Value = V>>(&self, team: Team<B, L>);
}

/// Code for one column. Write it with [`crate::kernel`].
pub trait ColumnKernel<L>: Sync {
    const NAME: &'static str;
    const PURITY: PurityOf<Self> = PurityOf::new(Purity::UNKNOWN);
    fn run<V: Lanes, B: Columns<Value = V>>(&self, column: Column<B, L>);
}
