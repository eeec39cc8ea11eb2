//! The oceans that are timed: a cellular flow on a doubly periodic f-plane with a flat bottom.

use crate::layer::{EVEN, Layer, STRETCHED};
use crate::{Error, field, require_room};
use libm::{cos, exp, sin};
use ndarray::Array1;
use omega_mesh::{Mesh, Points, Surface, generate};
use omega_physics::{Forcing, Input, SALINITY, State, TEMPERATURE, Tracer, VerticalGrid};
use std::f64::consts::TAU;

/// The distance between cell centres, in m.
const SPACING: f64 = 30e3;
/// f, in 1/s.
const CORIOLIS: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// 128 × 128 cells, 64 stretched layers in 4000 m.
    Layered,
    /// 128 × 128 cells, 96 even layers in 960 m, and three passive tracers.
    Stacked,
    /// 16 × 50 cells, 20 stretched layers in 4000 m.
    Tiny,
    /// 200 × 200 cells, one layer of 960 m.
    Single,
}

impl Workload {
    /// The workload on `size` × `size` cells, or at its own size.
    pub fn input(self, size: Option<usize>) -> Result<Input, Error> {
        self.input_on(self.mesh(size, 1)?)
    }

    /// Its own numbers of columns and rows, its depth, its layers, and its passive tracers.
    fn design(self) -> ((usize, usize), f64, Vec<Layer>, usize) {
        let (size, depth, layers, surface_share, passive_tracers) = match self {
            Self::Layered => ((128, 128), 4000.0, 64, STRETCHED, 0),
            Self::Stacked => ((128, 128), 960.0, 96, EVEN, 3),
            Self::Tiny => ((16, 50), 4000.0, 20, STRETCHED, 0),
            Self::Single => ((200, 200), 960.0, 1, EVEN, 0),
        };
        (size, depth, Layer::stack(layers, depth, surface_share), passive_tracers)
    }

    pub fn layers(self) -> usize {
        self.design().2.len()
    }

    /// Refused at once if a share of the workload among that many `ranks` would not fit in memory.
    pub fn mesh(self, size: Option<usize>, ranks: usize) -> Result<Mesh, Error> {
        let (own_size, _, layers, passive_tracers) = self.design();
        let (nx, ny) = size.map_or(own_size, |size| (size, size));
        require_room((nx as f64 * ny as f64 / ranks as f64).ceil(), layers.len(), 2 + passive_tracers)?;
        let mut mesh = generate::hexagons(nx, ny, SPACING)?;
        mesh.set_coriolis(|_| CORIOLIS);
        Ok(mesh)
    }

    /// The workload on its [`Self::mesh`], or on a part of that. With a = 2πx/Lx, b = 2πy/Ly, the depth z of a
    /// layer's middle and s = (k + ½)/K:
    ///
    /// ```text
    /// h = h⁰ (1 + 0.5 cos a cos b / H)
    /// u = (0.1 + 0.4 exp(−z/30)) (sin a cos b cos θ − cos a sin b sin θ)
    /// Θ = 2 + (18 + sin a cos b) exp(−z/1000)
    /// S = 35 − (0.5 + 0.1 cos a sin b) exp(−z/1000)
    /// Debug n = 1 + 0.5 sin na sin nb (1 − s/2)
    /// ```
    pub fn input_on(self, mesh: Mesh) -> Result<Input, Error> {
        let ((_, depth, layers, passive_tracers), cells) = (self.design(), mesh.cells.points.count());

        let Surface::Plane { x_period: Some(x_period), y_period: Some(y_period) } = mesh.surface else {
            return Err(omega_mesh::Error::parameter("the mesh", "not periodic", "a workload's own").into());
        };
        let periods = [x_period, y_period];
        let cell_phases = phases(&mesh.cells.points, periods);
        let pattern = |shape: &dyn Fn(f64, f64) -> f64| Vec::from_iter(cell_phases.iter().map(|&[a, b]| shape(a, b)));
        let profile = |shape: fn(&Layer) -> f64| Vec::from_iter(layers.iter().map(shape));

        let at_rest = profile(|layer| layer.thickness);
        let swell = pattern(&|a, b| 1.0 + 0.5 * cos(a) * cos(b) / depth);
        let flow = (phases(&mesh.edges.points, periods).into_iter().zip(&mesh.edges.angle))
            .map(|([a, b], &angle)| sin(a) * cos(b) * cos(angle) - cos(a) * sin(b) * sin(angle));
        let shear = profile(|layer| 0.1 + 0.4 * exp(-layer.depth / 30.0));

        let thermocline = profile(|layer| exp(-layer.depth / 1000.0));
        let warmth = pattern(&|a, b| 18.0 + sin(a) * cos(b));
        let freshness = pattern(&|a, b| 0.5 + 0.1 * cos(a) * sin(b));
        let active = [
            (TEMPERATURE.into(), field(&warmth, &thermocline, |warmth, decay| 2.0 + warmth * decay)),
            (SALINITY.into(), field(&freshness, &thermocline, |freshness, decay| 35.0 - freshness * decay)),
        ];
        let passive = (1..=passive_tracers).map(|n| {
            let wave = pattern(&|a, b| 0.5 * sin(n as f64 * a) * sin(n as f64 * b));
            (format!("Debug{n}"), field(&wave, &layers, |wave, layer| 1.0 + wave * (1.0 - layer.fraction / 2.0)))
        });
        let tracers = active.into_iter().chain(passive);

        let state = State {
            thickness: field(&swell, &at_rest, |swell, at_rest| swell * at_rest),
            velocity: field(&Vec::from_iter(flow), &shear, |flow, shear| flow * shear),
            tracers: tracers.map(|(name, values)| Tracer { name, values, restoring_target: None }).collect(),
            surface_pressure: Array1::zeros(cells),
        };
        let vertical = VerticalGrid {
            wet: vec![0..layers.len(); cells],
            bottom_depth: Array1::from_elem(cells, depth),
            reference_thickness: field(&swell, &at_rest, |_, at_rest| at_rest),
            movement_weights: Array1::ones(layers.len()),
        };
        Ok(Input { mesh, vertical, state, forcing: Forcing::default() })
    }
}

/// [a, b] at each point.
fn phases<L>(points: &Points<L>, [x_period, y_period]: [f64; 2]) -> Vec<[f64; 2]> {
    points.positions().map(|at| [TAU * at.x / x_period, TAU * at.y / y_period]).collect()
}
