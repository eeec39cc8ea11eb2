//! The three kinds of mesh element, and indices that cannot be mixed up between them.

use serde::{Deserialize, Serialize};
use std::marker::PhantomData;

/// A Voronoi polygon. It holds thickness and tracers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cell {}

/// A side of a cell. It holds the velocity along its normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Edge {}

/// A corner of a cell. It holds vorticity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vertex {}

/// The position, from 0, of an element of kind `L`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Id<L>(u32, PhantomData<L>);

impl<L> Id<L> {
    /// # Panics
    ///
    /// If `index` needs more than 32 bits.
    pub fn new(index: usize) -> Self {
        Self(u32::try_from(index).expect("a mesh has fewer than 2³² elements of each kind"), PhantomData)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}
