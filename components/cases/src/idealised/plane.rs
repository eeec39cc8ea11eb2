//! Rows of regular hexagons, placed as MPAS-Tools places them.

use omega_mesh::{Error, Mesh, Surface, generate};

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
    /// The even numbers of cells, at least 4, that come nearest to a size in m.
    pub fn counts_in([length, width]: [f64; 2], spacing: f64) -> [usize; 2] {
        [length / spacing, width / (spacing * ROW_HEIGHT)].map(|cells| (2.0 * (cells / 2.0).round()).max(4.0) as usize)
    }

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
        // Walls are made by taking a margin from a periodic plane, whose number of rows is even.
        let margins = self.has_walls.map(usize::from);
        let [nx, ny] = [0, 1].map(|axis| self.counts[axis] + 2 * margins[axis]);
        let whole = generate::hexagons(nx, ny.next_multiple_of(2), self.spacing)?;
        let is_inside = |axis: usize, index| (margins[axis]..margins[axis] + self.counts[axis]).contains(&index);
        let mut mesh = match self.has_walls {
            [false, false] => whole,
            _ => whole.cull(|cell| is_inside(0, cell.index() % nx) && is_inside(1, cell.index() / nx)),
        };
        if let Surface::Plane { x_period, y_period } = &mut mesh.surface {
            x_period.take_if(|_| self.has_walls[0]);
            y_period.take_if(|_| self.has_walls[1]);
        }
        let Mesh { cells, edges, vertices, .. } = &mut mesh;
        for x in [&mut cells.points.x, &mut edges.points.x, &mut vertices.points.x] {
            *x += 0.5 * self.spacing;
        }
        for y in [&mut cells.points.y, &mut edges.points.y, &mut vertices.points.y] {
            *y += ROW_HEIGHT * self.spacing;
        }
        mesh.set_coriolis(|at| self.coriolis[0] + self.coriolis[1] * at.y);
        Ok(mesh)
    }
}
