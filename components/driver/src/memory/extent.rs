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

impl Extent {
    pub fn of(mesh: &Mesh, layers: usize) -> Self {
        let counts = [mesh.cells.points.count(), mesh.edges.points.count(), mesh.vertices.points.count()];
        Self { counts: counts.map(|count| count as f64), layers, sides: mesh.cells.edges.width() }
    }

    /// From the case's parameters or the files' headers. What they do not tell is taken as small, and a file that
    /// cannot be opened is left for its reader to refuse. The second number is the root's peak while it reads or
    /// generates the mesh, land included, as the cells of a mesh that takes as much.
    pub fn of_config(config: &Config) -> (Self, f64) {
        let made = |cells: f64, sea: f64, layers, copies: f64| {
            (Self { counts: [1.0, 3.0, 2.0].map(|each| each * (sea * cells)), layers, sides: 6 }, cells * copies)
        };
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
            Ocean::Arrays(input) => (Self::of(&input.mesh, input.vertical.layers()), input.vertical.wet.len() as f64),
            Ocean::Files { mesh, vertical_grid, .. } => {
                let open = |source: &Source| Dataset::open(&source.locate().ok()?.path).ok();
                let (mesh, layers) = (open(mesh), length(&open(vertical_grid), Role::Layers).unwrap_or(1));
                let counts = Role::HORIZONTAL.map(|role| length(&mesh, role).unwrap_or(0) as f64);
                (Self { counts, layers, sides: 6 }, counts[0] * 1.3)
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

    /// The total of so many bytes for `each` cell, edge and vertex.
    pub fn bytes(&self, each: [f64; 3]) -> f64 {
        self.counts.iter().zip(each).map(|(count, each)| count * each).sum()
    }
}
