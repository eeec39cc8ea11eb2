//! Which rings of a rank's mesh a sweep covers.
//!
//! Rings are those of [`omega_mesh::Rings`]: 0 is the outermost that the rank must get right, the halo
//! counts up from 1, and a mesh without a halo lies wholly below 0. In ring n, a cell has its neighbours
//! in n − 1 to n + 1 and its edges in n − 1 and n; an edge has its cells in n and n + 1.

/// The rings above `after`, up to and including `through`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Band {
    pub after: i32,
    pub through: i32,
}

/// Beyond any ring.
const FAR: i32 = 1 << 20;

impl Band {
    pub const ALL: Self = Self::up_to(FAR);

    pub const fn up_to(through: i32) -> Self {
        Self { after: -FAR, through }
    }

    /// For what this band needs from `rings` further out. The band before it has done the rest.
    pub fn further(self, rings: i32) -> Self {
        Self { after: self.after + rings, through: self.through + rings }
    }

    /// The one ring beyond this band.
    pub fn next_ring(self) -> Self {
        Self { after: self.through, through: self.through + 1 }
    }

    /// For what this band needs from around it, where nothing is left of the band before.
    pub fn widened(self, inward: i32, outward: i32) -> Self {
        Self { after: self.after - inward, through: self.through + outward }
    }
}
