//! The schemes that work on whole columns, one after another, once the explicit terms have taken their step.

use super::process::processes;
use super::{Ocean, Process};
use crate::fields::{Time, Variables};
use exec_space::Plan;

pub trait ColumnScheme: Process {
    /// Adds the launches that take the `state` through one step of the scheme. The `time` is that of the step's end.
    fn apply<'a>(&'a self, plan: &mut Plan<'a>, ocean: &'a Ocean, state: Variables<'a>, time: Time<'a>);
}

/// Makes a list of schemes into a set of processes that are applied in this order.
macro_rules! column_schemes {
    ($($scheme:ident::$Scheme:ident,)*) => {
        processes!(ColumnSchemes, ColumnSettings: $($scheme::$Scheme)*);

        impl ColumnSchemes {
            pub fn apply<'a>(&'a self, plan: &mut Plan<'a>, ocean: &'a Ocean, state: Variables<'a>, time: Time<'a>) {
                $(self.$scheme.iter().for_each(|scheme| scheme.apply(plan, ocean, state, time));)*
            }
        }
    };
}

column_schemes! {
    mixing::VerticalMixing,
}
