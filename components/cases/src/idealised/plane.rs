//! Rows of regular hexagons, placed as MPAS-Tools places them.

use omega_mesh::{Error, Mesh, generate};

/// The distance between rows, over the spacing.
pub const ROW_HEIGHT: f64 = 0.866_025_403_784_438_6;

/// Cell i of row j lies at x = (i + ½ + ½ (j mod 2)) d and y = (j + 1) d √3/2. In a periodic direction the index
/// starts at 0, and between walls at 1. Pairs are for x and y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub counts: [usize; 2],
    pub has_walls: [bool; 2],
    /// d, in m.
    pub spacing: f64,
    /// f₀ and β of f = f₀ + βy.
    pub coriolis: [f64; 2],
}

impl Plane {
    /// The least and the greatest x of the cell centres.
    pub fn x_span(&self) -> [f64; 2] {
        let first = usize::from(self.has_walls[0]);
        // A lone row is an odd one.
        let stagger = if self.counts[1] > 1 { 0.5 } else { 1.0 };
        [(first as f64 + stagger) * self.spacing, (first + self.counts[0]) as f64 * self.spacing]
    }

    pub fn y_span(&self) -> [f64; 2] {
        let first = usize::from(self.has_walls[1]);
        [first + 1, first + self.counts[1]].map(|rows| rows as f64 * self.spacing * ROW_HEIGHT)
    }

    pub fn centre(&self) -> [f64; 2] {
        [self.x_span(), self.y_span()].map(|[least, greatest]| 0.5 * (least + greatest))
    }

    pub fn mesh(&self) -> Result<Mesh, Error> {
        let mut mesh = generate::plane(self.counts, self.spacing, self.has_walls.map(|walls| !walls))?;
        mesh.set_coriolis(|at| self.coriolis[0] + self.coriolis[1] * at.y);
        Ok(mesh)
    }
}
