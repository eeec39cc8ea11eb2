//! How large an ocean is, as far as that is known before it is read or made.

use crate::Config;
use omega_config::{Ocean, Source};
use omega_mesh::Mesh;
use omega_mesh::generate::geodesic_cells;
use omega_streams::inspect::{Dataset, Role};
use serde::{Deserialize, Serialize};

/// The share of the globe's cells that the idealised continents leave.
const IDEALISED_SEA: f64 = 0.72;

/// Of a whole mesh, or of a rank's part with its halo. The counts are floats so that no request overflows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Extent {
    /// Cells, edges and vertices.
    pub counts: [f64; 3],
    pub layers: usize,
    /// The most that any cell has.
    pub sides: usize,
}

/// How the root comes by the whole mesh.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Origin {
    /// Those of the mesh that it reads or makes, land included.
    pub cells: f64,
    /// The most meshes of that size that its memory meanwhile amounts to.
    pub copies: f64,
}

impl Extent {
    fn of_hexagons(cells: f64, layers: usize) -> Self {
        Self { counts: [cells, 3.0 * cells, 2.0 * cells], layers, sides: 6 }
    }

    pub fn of(mesh: &Mesh, layers: usize) -> Self {
        let counts = [mesh.cells.points.count(), mesh.edges.points.count(), mesh.vertices.points.count()];
        Self { counts: counts.map(|count| count as f64), layers, sides: mesh.cells.edges.width() }
    }

    /// From the case's parameters or the files' headers. What they do not tell is taken as small, and a file that
    /// cannot be opened is left for its reader to refuse.
    pub fn foreseen(config: &Config) -> (Self, Origin) {
        let made = |cells, sea: f64, layers, copies| (Self::of_hexagons(sea * cells, layers), Origin { cells, copies });
        let length = |file: &Option<Dataset>, role| file.as_ref().and_then(|file| file.length(role));
        match &config.ocean {
            Ocean::Workload(workload) => made(workload.cells(), 1.0, workload.layers, 1.0),
            Ocean::Idealised(case) if case.kind.is_spherical() => made(case.cells(), 1.0, case.layers(), 1.2),
            Ocean::Idealised(case) => made(case.cells(), 1.0, case.layers(), 2.6),
            Ocean::Global(ocean) => {
                let (globe, layers) = (geodesic_cells(ocean.idealised.parts), ocean.idealised.layers);
                let file = ocean.mesh.as_ref().map(|path| Dataset::open(path).ok());
                let cells = file.as_ref().map_or(globe, |file| length(file, Role::Cells).unwrap_or(0) as f64);
                match (&ocean.topography, file) {
                    (Some(_), _) => made(cells, 0.0, layers, 2.0),
                    (None, Some(file)) => made(cells, 1.0, length(&file, Role::Layers).unwrap_or(1), 1.3),
                    (None, None) => made(cells, IDEALISED_SEA, layers, 2.9),
                }
            }
            Ocean::Arrays(input) => {
                let extent = Self::of(&input.mesh, input.vertical.layers());
                (extent, Origin { cells: extent.counts[0], copies: 1.0 })
            }
            Ocean::Files { mesh, vertical_grid, .. } => {
                let open = |source: &Source| Dataset::open(&source.locate().ok()?.path).ok();
                let (mesh, layers) = (open(mesh), length(&open(vertical_grid), Role::Layers).unwrap_or(1));
                let counts = Role::HORIZONTAL.map(|role| length(&mesh, role).unwrap_or(0) as f64);
                (Self { counts, layers, sides: 6 }, Origin { cells: counts[0], copies: 1.3 })
            }
        }
    }

    /// An even share among that many `ranks`, with `rings` of halo around a compact patch.
    pub fn part(self, ranks: f64, rings: usize) -> Self {
        if ranks == 1.0 || self.counts[0] == 0.0 {
            return self;
        }
        // A hexagonal patch of radius r has about 3r² cells.
        let radius = (self.counts[0] / ranks / 3.0).sqrt() + rings as f64;
        let share = (3.0 * radius * radius / self.counts[0]).min(1.0);
        Self { counts: self.counts.map(|count| share * count), ..self }
    }

    /// The sum of so much for each cell, edge and vertex.
    pub fn weigh(&self, each: [f64; 3]) -> f64 {
        self.counts.iter().zip(each).map(|(count, each)| count * each).sum()
    }
}
